//! An input's text and its tape: every node as a span, in document order. Neither changes after parsing.

use std::ops::Range;

use crate::Position;
use crate::lookup::Indexes;

/// An index into the tape.
pub(crate) type SlotId = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    /// A null written as nothing. Its empty span follows the colon, dash, anchor or tag.
    Omitted,
    Plain,
    SingleQuoted,
    DoubleQuoted,
    Literal,
    Folded,
    Alias,
    BlockMapping,
    BlockSequence,
    FlowMapping,
    FlowSequence,
    /// A mapping without braces, as in `[key: value]`.
    FlowPair,
}

impl Shape {
    pub(crate) fn is_mapping(self) -> bool {
        matches!(
            self,
            Self::BlockMapping | Self::FlowMapping | Self::FlowPair
        )
    }

    pub(crate) fn is_sequence(self) -> bool {
        matches!(self, Self::BlockSequence | Self::FlowSequence)
    }

    pub(crate) fn is_collection(self) -> bool {
        self.is_mapping() || self.is_sequence()
    }

    pub(crate) fn is_block_collection(self) -> bool {
        matches!(self, Self::BlockMapping | Self::BlockSequence)
    }

    pub(crate) fn is_block_scalar(self) -> bool {
        matches!(self, Self::Literal | Self::Folded)
    }

    /// Whether its span ends in mid-line.
    pub(crate) fn is_inline(self) -> bool {
        !self.is_block_collection() && !self.is_block_scalar()
    }
}

/// One node, in 16 bytes.
///
/// The span leaves out the anchor and tag. A block scalar runs from its header through its last line. A block
/// collection runs from its first key or dash through the comment lines indented under it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Slot {
    pub(crate) shape: Shape,
    pub(crate) has_properties: bool,
    /// A short mapping whose keys are plain texts that all differ, and none of them `<<`.
    pub(crate) has_simple_keys: bool,
    /// A scalar whose value is in [`Source::decoded`], or a collection that is a mapping's value.
    pub(crate) is_marked: bool,
    pub(crate) start: u32,
    pub(crate) end: u32,
    /// A collection's first slot past its subtree, an alias's target, or a scalar's index in [`Source::decoded`].
    pub(crate) link: u32,
}

impl Slot {
    pub(crate) fn start(self) -> usize {
        self.start as usize
    }

    pub(crate) fn end(self) -> usize {
        self.end as usize
    }

    pub(crate) fn span(self) -> Range<usize> {
        self.start()..self.end()
    }

    /// The length of its value, if that is its text.
    pub(crate) fn plain_length(self) -> Option<usize> {
        (self.shape == Shape::Plain && !self.is_marked).then(|| self.end() - self.start())
    }
}

/// A scalar whose value is not a slice of the text.
#[derive(Debug, PartialEq)]
pub(crate) struct Decoded {
    pub(crate) value: Range<usize>,
    /// For a block scalar: a later line indented this far would become content.
    pub(crate) content_indent: usize,
    /// For a block scalar: later blank lines would become content.
    pub(crate) keeps_blank_lines: bool,
}

/// A node's anchor and tag.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Properties {
    pub(crate) slot: SlotId,
    /// The span of `&name`.
    pub(crate) anchor: Option<Range<usize>>,
    pub(crate) tag: Option<Tag>,
}

#[derive(Debug, PartialEq)]
pub(crate) struct Tag {
    pub(crate) span: Range<usize>,
    /// With its handle resolved, such as `tag:yaml.org,2002:str`.
    pub(crate) name: String,
    pub(crate) needs_directive: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct DocumentSpan {
    pub(crate) start: usize,
    /// Where its `---` is.
    pub(crate) marker: Option<usize>,
    pub(crate) root: SlotId,
    pub(crate) end: usize,
    pub(crate) has_end_marker: bool,
}

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Tape {
    pub(crate) slots: Vec<Slot>,
    pub(crate) decoded: Vec<Decoded>,
    pub(crate) decoded_text: String,
    /// Sorted by slot.
    pub(crate) properties: Vec<Properties>,
    /// The slots that are [linked](Source::is_linked), in order.
    pub(crate) linked: Vec<SlotId>,
    pub(crate) documents: Vec<DocumentSpan>,
    /// The header of a block scalar that ends the input with no line break, and would gain one from more text.
    pub(crate) unterminated_header: Option<Range<usize>>,
    pub(crate) indexes: Indexes,
}

#[derive(Debug)]
pub(crate) struct Source {
    pub(crate) name: Option<String>,
    /// Without its byte order mark.
    pub(crate) text: String,
    pub(crate) has_bom: bool,
    pub(crate) newline: &'static str,
    pub(crate) tape: Tape,
    /// The scanner read it, so it has no anchor, tag, `<<`, `?` key or CRLF, and no tab between tokens.
    pub(crate) is_ordinary: bool,
    /// If this is false, no mapping has a `<<` key.
    pub(crate) may_merge: bool,
    /// Made when the first position is asked for, so that many findings in one file stay cheap.
    pub(crate) line_starts: std::sync::OnceLock<Vec<usize>>,
}

impl Source {
    #[inline]
    pub(crate) fn slot(&self, id: SlotId) -> Slot {
        self.tape.slots[id as usize]
    }

    /// The slot itself or, for an alias, its target.
    #[inline]
    pub(crate) fn resolve(&self, id: SlotId) -> SlotId {
        let slot = self.slot(id);
        if slot.shape == Shape::Alias {
            slot.link
        } else {
            id
        }
    }

    /// The first slot past the subtree of `id`.
    #[inline]
    pub(crate) fn after(&self, id: SlotId) -> SlotId {
        let slot = self.slot(id);
        if slot.shape.is_collection() {
            slot.link
        } else {
            id + 1
        }
    }

    /// The elements of a sequence, or the keys and values of a mapping in turn.
    #[inline]
    pub(crate) fn children(&self, id: SlotId) -> Children<'_> {
        Children {
            source: self,
            next: id + 1,
            end: self.after(id),
        }
    }

    /// Whether it or a descendant has an anchor, an alias or a `%TAG` handle, so that its text depends
    /// on what surrounds it.
    pub(crate) fn is_linked(&self, id: SlotId) -> bool {
        self.tape.linked.binary_search(&id).is_ok()
    }

    pub(crate) fn raw(&self, id: SlotId) -> &str {
        &self.text[self.slot(id).span()]
    }

    pub(crate) fn decoded(&self, slot: Slot) -> &Decoded {
        &self.tape.decoded[slot.link as usize]
    }

    /// A scalar's value; `None` for anything else.
    #[inline(always)]
    pub(crate) fn scalar_text(&self, id: SlotId) -> Option<&str> {
        let slot = self.slot(id);
        match slot.shape {
            Shape::Plain if !slot.is_marked => self.text.get(slot.span()),
            shape if shape.is_collection() => None,
            _ => self.text_of(slot),
        }
    }

    /// The value of a slot that is no collection.
    #[inline(never)]
    pub(crate) fn text_of(&self, slot: Slot) -> Option<&str> {
        match slot.shape {
            Shape::Alias => None,
            _ if slot.is_marked => Some(&self.tape.decoded_text[self.decoded(slot).value.clone()]),
            Shape::SingleQuoted | Shape::DoubleQuoted => {
                Some(&self.text[slot.start() + 1..slot.end() - 1])
            }
            _ => Some(&self.text[slot.span()]),
        }
    }

    /// Whether a slot is a scalar with this text, or an alias of one. It is the innermost step of
    /// most functions, and a key's length rules out nearly all.
    #[inline(always)]
    pub(crate) fn has_text(&self, id: SlotId, text: &str) -> bool {
        let slot = self.slot(id);
        match slot.plain_length() {
            Some(length) => {
                length == text.len()
                    && self.text.as_bytes()[slot.start()..].starts_with(text.as_bytes())
            }
            None => self.has_decoded_text(id, text),
        }
    }

    #[cold]
    fn has_decoded_text(&self, id: SlotId, text: &str) -> bool {
        self.scalar_text(self.resolve(id)) == Some(text)
    }

    #[inline]
    pub(crate) fn properties(&self, id: SlotId) -> Option<&Properties> {
        if !self.slot(id).has_properties {
            return None;
        }
        let all = &self.tape.properties;
        let index = all.binary_search_by_key(&id, |properties| properties.slot);
        Some(&all[index.ok()?])
    }

    pub(crate) fn anchor(&self, id: SlotId) -> Option<&str> {
        let span = self.properties(id)?.anchor.as_ref()?;
        Some(&self.text[span.start + 1..span.end])
    }

    pub(crate) fn tag(&self, id: SlotId) -> Option<&Tag> {
        self.properties(id)?.tag.as_ref()
    }

    /// Where the node starts, its anchor and tag included.
    pub(crate) fn outer_start(&self, id: SlotId) -> usize {
        let start = self.slot(id).start();
        let Some(Properties { anchor, tag, .. }) = self.properties(id) else {
            return start;
        };
        anchor
            .iter()
            .chain(tag.iter().map(|tag| &tag.span))
            .map(|span| span.start)
            .fold(start, usize::min)
    }

    pub(crate) fn position(&self, offset: usize) -> Position {
        let line_starts = self.line_starts.get_or_init(|| {
            let breaks = memchr::memchr_iter(b'\n', self.text.as_bytes());
            [0].into_iter().chain(breaks.map(|at| at + 1)).collect()
        });
        let line = line_starts.partition_point(|&start| start <= offset);
        let start = line_starts[line - 1];
        Position {
            line,
            ..Position::of(self.name.as_deref(), &self.text[start..], offset - start)
        }
    }
}

#[derive(Clone)]
pub(crate) struct Children<'a> {
    source: &'a Source,
    next: SlotId,
    end: SlotId,
}

impl Iterator for Children<'_> {
    type Item = SlotId;

    #[inline]
    fn next(&mut self) -> Option<SlotId> {
        let id = self.next;
        (id < self.end).then(|| {
            self.next = self.source.after(id);
            id
        })
    }
}
