//! Where the parts of an entry lie in its source: the comments above it, its key or dash, its value and its tail.

use std::ops::Range;
use std::sync::Arc;

use crate::source::{Children, DocumentSpan, Shape, SlotId, Source};
use crate::text;

const NO_SLOT: SlotId = SlotId::MAX;

/// What an entry was part of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Setting {
    Root,
    BlockMapping,
    BlockSequence,
    Flow,
}

/// The few offsets from which [`Layout`] finds the rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Place {
    parent: SlotId,
    key: SlotId,
    value: SlotId,
    lead: u32,
    start: u32,
}

#[derive(Clone, Copy)]
pub(crate) struct Layout<'a> {
    pub(crate) source: &'a Arc<Source>,
    pub(crate) place: Place,
}

/// What follows the value of an entry in a flow collection.
pub(crate) struct FlowTail<'a> {
    /// The text before its comma, if it has one.
    pub(crate) before_comma: Option<Range<usize>>,
    /// The comment that ends its line, with the white space before it.
    pub(crate) comment: Option<&'a str>,
    pub(crate) end: usize,
}

impl<'a> Layout<'a> {
    pub(crate) fn of_root(source: &'a Arc<Source>, document: &DocumentSpan) -> Self {
        let start = document
            .marker
            .map_or(document.start, |marker| marker + "---".len()) as u32;
        Self {
            source,
            place: Place {
                parent: NO_SLOT,
                key: NO_SLOT,
                value: document.root,
                lead: start,
                start,
            },
        }
    }

    pub(crate) fn text(self) -> &'a str {
        &self.source.text
    }

    pub(crate) fn key(self) -> Option<SlotId> {
        (self.place.key != NO_SLOT).then_some(self.place.key)
    }

    pub(crate) fn value(self) -> SlotId {
        self.place.value
    }

    pub(crate) fn value_shape(self) -> Shape {
        self.source.slot(self.value()).shape
    }

    /// The slots of its key and its value, with their subtrees.
    pub(crate) fn slots(self) -> Range<SlotId> {
        self.key().unwrap_or(self.value())..self.source.after(self.value())
    }

    pub(crate) fn is_child_of(self, source: &Arc<Source>, collection: SlotId) -> bool {
        Arc::ptr_eq(self.source, source) && self.place.parent == collection
    }

    pub(crate) fn is_first(self) -> bool {
        self.slots().start == self.place.parent.wrapping_add(1)
    }

    pub(crate) fn setting(self) -> Setting {
        if self.place.parent == NO_SLOT {
            return Setting::Root;
        }
        match self.source.slot(self.place.parent).shape {
            Shape::BlockMapping => Setting::BlockMapping,
            Shape::BlockSequence => Setting::BlockSequence,
            _ => Setting::Flow,
        }
    }

    /// The comments and blank lines above it; in a flow collection, the gap before it.
    pub(crate) fn lead(self) -> Range<usize> {
        let lead = self.place.lead as usize;
        match self.setting() {
            Setting::Flow => lead..self.start(),
            _ => lead..text::line_start(self.text(), self.start()).max(lead),
        }
    }

    /// Its key or dash; for a root, just past `---`.
    pub(crate) fn start(self) -> usize {
        self.place.start as usize
    }

    pub(crate) fn column(self) -> usize {
        if self.setting() == Setting::Root {
            0
        } else {
            text::column(self.text(), self.start())
        }
    }

    /// Just past its colon or dash. `None` for a key with no colon.
    pub(crate) fn label_end(self) -> Option<usize> {
        let Some(key) = self.key() else {
            return Some(self.start() + usize::from(self.setting() == Setting::BlockSequence));
        };
        let colon = text::skip_trivia(self.text(), self.source.slot(key).end());
        (colon < self.value_end()).then_some(colon + 1)
    }

    /// From just past its colon or dash to its value's anchor, tag or text.
    pub(crate) fn gap(self) -> Option<Range<usize>> {
        Some(self.label_end()?..self.source.outer_start(self.value()))
    }

    pub(crate) fn value_end(self) -> usize {
        self.source.slot(self.value()).end()
    }

    /// Just past its last line. For entries of block collections, and roots.
    pub(crate) fn end(self) -> usize {
        text::finish_line(self.text(), self.value_end())
    }

    pub(crate) fn flow_tail(self) -> FlowTail<'a> {
        let text = self.text();
        let next = text::skip_trivia(text, self.value_end());
        let (before_comma, end) = if text[next..].starts_with(',') {
            (Some(self.value_end()..next), next + 1)
        } else {
            (None, self.value_end())
        };
        let comment = text::is_comment(&text[end..]).then(|| text::rest_of_line(text, end));
        FlowTail {
            before_comma,
            comment,
            end: end + comment.map_or(0, str::len),
        }
    }

    /// Whether the comments between its dash or `---` and its first key head the whole value.
    fn is_headed(self) -> bool {
        self.key().is_none() && self.value_shape().is_block_collection()
    }

    /// The comment on its own line, with the white space before it.
    pub(crate) fn line_comment(self) -> Option<&'a str> {
        if self.setting() == Setting::Flow {
            return self.flow_tail().comment;
        }
        let value = self.source.slot(self.value());
        let rest = match value.shape {
            _ if self.is_headed() => return None,
            shape if shape.is_block_collection() => {
                let header = &self.text()[self.label_end()?..value.start()];
                text::rest_of_line(header, 0)
            }
            shape if shape.is_block_scalar() => text::rest_of_line(self.text(), value.start())
                .trim_start_matches(|c: char| !" \t#".contains(c)),
            _ if text::at_line_start(self.text(), value.end()) => return None,
            _ => text::rest_of_line(self.text(), value.end()),
        };
        if rest.is_empty() {
            return None;
        }
        text::spaced_comment(rest)
    }

    /// A quick test for [`head_comments`](Self::head_comments). `false` is certain.
    pub(crate) fn may_have_head_comment(self) -> bool {
        let before_value = self.place.lead as usize..self.source.slot(self.value()).start();
        memchr::memchr(b'#', &self.text().as_bytes()[before_value]).is_some()
    }

    /// The comments in its lead.
    pub(crate) fn lead_comments(self) -> impl Iterator<Item = &'a str> {
        comments_in(&self.text()[self.lead()])
    }

    /// The comments between its colon or dash and its value, other than its line comment.
    pub(crate) fn inner_comments(self) -> impl Iterator<Item = &'a str> {
        let value = self.source.slot(self.value());
        let mut start = self
            .label_end()
            .or(self.key().map(|key| self.source.slot(key).end()))
            .unwrap_or(0);
        let mut end = value.start();
        if value.shape.is_block_collection() {
            end = body_start(self.source, self.value());
            if !self.is_headed() && self.label_end().is_some() {
                start = text::next_line(self.text(), start);
            }
        }
        comments_in(&self.text()[start.min(end)..end])
    }

    /// The comment lines that describe it: those above it and, for an element or a root, those above its first key.
    pub(crate) fn head_comments(self) -> impl Iterator<Item = &'a str> {
        let inner = self
            .inner_comments_are_head()
            .then(|| self.inner_comments());
        self.lead_comments().chain(inner.into_iter().flatten())
    }

    pub(crate) fn inner_comments_are_head(self) -> bool {
        self.is_headed() || self.setting() == Setting::Root
    }
}

pub(crate) fn comments_in(trivia: &str) -> impl Iterator<Item = &str> {
    trivia
        .lines()
        .filter_map(text::spaced_comment)
        .map(text::trim_start)
}

/// Where the entries of a block collection start, the first one's lead included.
///
/// Only under a key does the first entry own the comments above it. After a dash or at the root they head the
/// whole value, and stay when its first field goes.
pub(crate) fn body_start(source: &Source, collection: SlotId) -> usize {
    let (text, slot) = (&source.text, source.slot(collection));
    let mut start = text::line_start(text, slot.start());
    if !text::is_blank(&text[start..slot.start()]) {
        return slot.start();
    }
    while slot.is_marked && start > 0 {
        let above = text::line_start(text, start - 1);
        if !text::is_blank(&text[above..start]) && !text::is_comment(&text[above..start]) {
            break;
        }
        start = above;
    }
    start
}

/// The entries of a collection in its source.
#[derive(Clone)]
pub(crate) struct Layouts<'a> {
    source: &'a Arc<Source>,
    collection: SlotId,
    children: Children<'a>,
    cursor: usize,
}

impl<'a> Layouts<'a> {
    pub(crate) fn of(source: &'a Arc<Source>, collection: SlotId) -> Self {
        let slot = source.slot(collection);
        let cursor = match slot.shape {
            Shape::BlockMapping | Shape::BlockSequence => body_start(source, collection),
            Shape::FlowPair => slot.start(),
            _ => slot.start() + 1,
        };
        Self {
            source,
            collection,
            children: source.children(collection),
            cursor,
        }
    }
}

impl<'a> Iterator for Layouts<'a> {
    type Item = Layout<'a>;

    fn next(&mut self) -> Option<Layout<'a>> {
        let shape = self.source.slot(self.collection).shape;
        let key = if shape.is_mapping() {
            self.children.next()?
        } else {
            NO_SLOT
        };
        let value = self.children.next()?;
        let start = text::skip_trivia(&self.source.text, self.cursor) as u32;
        let place = Place {
            parent: self.collection,
            key,
            value,
            lead: self.cursor as u32,
            start,
        };
        let layout = Layout {
            source: self.source,
            place,
        };
        self.cursor = if shape.is_block_collection() {
            layout.end()
        } else {
            layout.flow_tail().end
        };
        Some(layout)
    }
}

/// The comment lines that close a block collection.
pub(crate) fn foot(source: &Source, collection: SlotId) -> Range<usize> {
    let end = source.slot(collection).end();
    let last = source
        .children(collection)
        .last()
        .map_or(end, |last| source.slot(last).end());
    text::finish_line(&source.text, last)..end
}
