//! One document: its root, and the markers and comments around it.

use std::io;
use std::ops::Range;
use std::sync::Arc;

use crate::emit::Emitter;
use crate::layout::{self, Layout};
use crate::source::{DocumentSpan, Shape, SlotId, Source};
use crate::view::View;
use crate::{Entry, EntryRef, Error, Input, Node, NodeRef, Result, parse, text};

/// The text of a document that is not part of its root.
#[derive(Clone, Debug)]
pub(crate) struct Frame {
    pub(crate) source: Arc<Source>,
    /// Comments and directives, through `---`.
    pub(crate) opening: Range<usize>,
    /// Blank lines and comments, and `...`.
    pub(crate) closing: Range<usize>,
    pub(crate) has_end_marker: bool,
}

impl Frame {
    pub(crate) fn opening(&self) -> &str {
        &self.source.text[self.opening.clone()]
    }

    pub(crate) fn has_directives(&self) -> bool {
        self.opening().lines().any(|line| line.starts_with('%'))
    }
}

/// A YAML document. Prefer [`Stream`](crate::Stream) for a file that may hold several.
#[derive(Clone, Debug)]
pub struct Document {
    pub(crate) root: Entry,
    pub(crate) frame: Option<Frame>,
}

impl Document {
    /// A document with this root.
    pub fn new(root: impl Into<Node>) -> Self {
        Entry::new(root).into()
    }

    /// Parses text that has one document at most. Empty ones around it do not count, and no text at all is null.
    pub fn parse(input: impl Into<Input>) -> Result<Self> {
        Self::only_one_of(&parse::parse(input.into())?)
    }

    pub(crate) fn only_one_of(source: &Arc<Source>) -> Result<Self> {
        let spans = &source.tape.documents;
        let mut filled = spans
            .iter()
            .filter(|span| !is_nothing(NodeRef::parsed(source, span.root)));
        let span = filled.next().unwrap_or(&spans[0]);
        if let Some(second) = filled.next() {
            let at = source.position(second.marker.unwrap_or(second.start));
            let message = "expected one YAML document, but a second starts here";
            return Err(Error::at(at, message));
        }
        let mut document = Self::of_span(source, span);
        if let Some(frame) = &mut document.frame {
            (frame.opening.start, frame.closing.end) = (0, source.text.len());
        }
        Ok(document)
    }

    pub(crate) fn of_span(source: &Arc<Source>, span: &DocumentSpan) -> Self {
        let layout = Layout::of_root(source, span);
        let frame = Frame {
            source: source.clone(),
            opening: span.start..layout.start(),
            closing: layout.end()..span.end,
            has_end_marker: span.has_end_marker,
        };
        Self {
            root: EntryRef::parsed(layout).to_entry(),
            frame: Some(frame),
        }
    }

    /// Drops the empty documents that [`parse`](Self::parse) kept around it, for a reader that takes only one.
    pub fn drop_empty_neighbours(&mut self) {
        let Some(frame) = &mut self.frame else { return };
        let spans = &frame.source.tape.documents;
        if let Some(own) = spans.iter().rfind(|span| span.start <= frame.opening.end) {
            (frame.opening.start, frame.closing.end) = (own.start, own.end);
        }
    }

    /// Its value.
    pub fn root(&self) -> NodeRef<'_> {
        self.root.value().view()
    }

    /// Its value, to edit.
    pub fn root_mut(&mut self) -> &mut Node {
        self.root.value_mut()
    }

    /// Its value with the comments that head it.
    pub fn entry(&self) -> &Entry {
        &self.root
    }

    /// Its value with the comments that head it, to edit or replace.
    pub fn entry_mut(&mut self) -> &mut Entry {
        &mut self.root
    }

    /// Its value with the comments that head it, to move elsewhere.
    pub fn into_entry(self) -> Entry {
        self.root
    }

    /// Whether it holds nothing but comments.
    pub fn is_empty(&self) -> bool {
        is_nothing(self.root())
    }

    /// Its text. This fails only for a tree nested deeper than [`MAX_DEPTH`](crate::limits::MAX_DEPTH).
    pub fn to_yaml(&self) -> Result<String> {
        self.emit(None, false)
    }

    /// Writes its text in pieces, without holding all of it. It needs no buffer of yours.
    pub fn write(&self, sink: impl io::Write) -> io::Result<()> {
        self.write_to(sink, false)
    }

    /// Whether lines such as `key: value` after its text would be further keys of its root.
    #[doc(hidden)]
    pub fn can_be_continued(&self) -> bool {
        let root = self.root();
        let ends_with_its_root =
            |frame: &Frame| frame.closing.is_empty() && frame.source.newline == "\n";
        let is_at_the_margin = |(source, id): (&Arc<Source>, SlotId)| {
            source.slot(id).shape == Shape::BlockMapping
                && text::at_line_start(&source.text, source.slot(id).start())
                && layout::foot(source, id).is_empty()
        };
        root.is_mapping()
            && !root.is_flow()
            && !root.is_empty()
            && self.frame.as_ref().is_none_or(ends_with_its_root)
            && root.origin().is_none_or(is_at_the_margin)
    }

    /// As [`write`](Self::write), but the last line always ends, so that the text can be continued.
    #[doc(hidden)]
    pub fn write_whole_lines(&self, sink: impl io::Write) -> io::Result<()> {
        self.write_to(sink, true)
    }

    fn write_to(&self, mut sink: impl io::Write, ends_line: bool) -> io::Result<()> {
        let mut failure = None;
        let mut write_piece = |piece: &str| {
            if failure.is_none() {
                failure = sink.write_all(piece.as_bytes()).err();
            }
        };
        let rest = self.emit(Some(&mut write_piece), ends_line);
        failure.map_or(Ok(()), Err)?;
        sink.write_all(rest.map_err(io::Error::other)?.as_bytes())?;
        sink.flush()
    }

    fn emit(&self, sink: Option<&mut dyn FnMut(&str)>, ends_line: bool) -> Result<String> {
        let frame = self.frame.as_ref();
        let newline = frame.map_or("\n", |frame| frame.source.newline);
        let has_bom = frame.is_some_and(|frame| frame.source.has_bom && frame.opening.start == 0);
        let mut emitter = Emitter::new(newline, has_bom, sink);
        emitter.document(self, true)?;
        if ends_line {
            emitter.end_line();
        }
        Ok(emitter.finish())
    }
}

fn is_nothing(root: NodeRef<'_>) -> bool {
    let View::Parsed(source, id) = root.0 else {
        return false;
    };
    source.slot(id).shape == Shape::Omitted && !source.slot(id).has_properties
}

impl From<Entry> for Document {
    fn from(root: Entry) -> Self {
        Self { root, frame: None }
    }
}
