//! A file of any number of documents.

use std::sync::Arc;

use crate::emit::Emitter;
use crate::layout::comments_in;
use crate::source::Source;
use crate::{Document, Entry, Input, Result, parse};

/// A file: its documents, with their separators and the parts that hold only comments.
///
/// The byte order mark, the line ends and the comments above the first `---`, such as a licence, belong to the file.
/// They stay when its first document is removed.
#[derive(Clone, Debug, Default)]
pub struct Stream {
    documents: Vec<Document>,
    source: Option<Arc<Source>>,
    header_end: usize,
}

/// How much an input holds. Keys count as values.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Size {
    pub values: usize,
    pub documents: usize,
}

impl Stream {
    /// A file with no documents.
    pub fn new() -> Self {
        Self::default()
    }

    /// Parses a file. One that is blank, or all comments, has one [empty](Document::is_empty) document.
    pub fn parse(input: impl Into<Input>) -> Result<Self> {
        parse::parse(input.into()).map(Self::of_source)
    }

    /// As [`parse`](Self::parse), for a host that bounds its memory. It also tells the size of the
    /// input, or a size over a limit, in which case the result is an error.
    #[doc(hidden)]
    pub fn parse_within(
        input: Input,
        max_values: usize,
        max_documents: usize,
    ) -> (Size, Result<Self>) {
        let source = match parse::parse_up_to(input, max_values) {
            Ok(source) => source,
            Err(error) => return (Size::default(), Err(error)),
        };
        let size = Size {
            values: source.tape.slots.len(),
            documents: source.tape.documents.len(),
        };
        if size.values > max_values || size.documents > max_documents {
            return (size, Err(crate::Error::new("the input is too large")));
        }
        (size, Ok(Self::of_source(source)))
    }

    fn of_source(source: Arc<Source>) -> Self {
        let spans = &source.tape.documents;
        let mut documents: Vec<Document> = spans
            .iter()
            .map(|span| Document::of_span(&source, span))
            .collect();
        let mut header_end = 0;
        if let Some(frame) = &mut documents[0].frame
            && !frame.has_directives()
        {
            header_end = spans[0].marker.unwrap_or(0);
            frame.opening.start = header_end;
        }
        Self {
            documents,
            source: Some(source),
            header_end,
        }
    }

    /// Its documents, empty ones included.
    pub fn documents(&self) -> &[Document] {
        &self.documents
    }

    /// Its documents, to edit, add, remove or reorder. Separators are supplied where they are needed.
    pub fn documents_mut(&mut self) -> &mut Vec<Document> {
        &mut self.documents
    }

    /// The roots of the documents that are not empty or null, to be put in one list. Comments that belong to no root
    /// head the next one, or else the last.
    pub fn into_entries(self) -> Vec<Entry> {
        let owned = |text: &str| comments_in(text).map(str::to_owned).collect::<Vec<_>>();
        let mut loose = owned(self.header());
        let mut entries: Vec<Entry> = Vec::new();
        for document in self.documents {
            let is_empty = document.root().is_null();
            let Document { mut root, frame } = document;
            loose.extend(frame.iter().flat_map(|frame| owned(frame.opening())));
            loose.extend(root.view().head_comment());
            if is_empty {
                loose.extend(root.view().line_comment().map(str::to_owned));
            } else {
                root.set_head_comment(Some(&std::mem::take(&mut loose).join("\n")));
                entries.push(root);
            }
            if let Some(frame) = frame {
                loose.extend(owned(&frame.source.text[frame.closing]));
            }
        }
        if let Some(last) = entries.last_mut().filter(|_| !loose.is_empty()) {
            loose.splice(..0, last.view().head_comment());
            last.set_head_comment(Some(&loose.join("\n")));
        }
        entries
    }

    /// What [`Document::parse`] gives for the text that this was parsed from, without parsing it
    /// again. Edits of the stream are left out.
    #[doc(hidden)]
    pub fn into_document(self) -> Result<Document> {
        match self.source {
            Some(source) => Document::only_one_of(&source),
            None => Document::parse(""),
        }
    }

    /// The text that it was parsed from, without a byte order mark.
    pub fn source_text(&self) -> &str {
        self.source.as_ref().map_or("", |source| &source.text)
    }

    /// Its text. This fails only for a tree nested deeper than [`MAX_DEPTH`](crate::limits::MAX_DEPTH).
    pub fn to_yaml(&self) -> Result<String> {
        let source = self.source.as_deref();
        let newline = source.map_or("\n", |source| source.newline);
        let has_bom = source.is_some_and(|source| source.has_bom);
        let mut emitter = Emitter::new(newline, has_bom, None);
        let starts_with_marker =
            source.is_some_and(|source| source.tape.documents[0].marker.is_some());
        emitter.stream(self.header(), starts_with_marker, &self.documents)?;
        Ok(emitter.finish())
    }

    fn header(&self) -> &str {
        &self.source_text()[..self.header_end]
    }
}

impl FromIterator<Document> for Stream {
    fn from_iter<I: IntoIterator<Item = Document>>(documents: I) -> Self {
        Self {
            documents: documents.into_iter().collect(),
            ..Self::default()
        }
    }
}
