//! Printing a tree. What is untouched is copied from its source, and the rest is written to match its neighbours.

mod anchors;
mod block;
mod flow;
mod scalar;
mod splice;
mod writer;

use self::anchors::Anchors;
use self::writer::Writer;
use crate::document::Frame;
use crate::layout::Setting;
use crate::limits::{MAX_DEPTH, too_deep};
use crate::{Document, Result, text};

/// The columns by which a new level is indented.
const INDENT: usize = 2;

pub(crate) struct Emitter<'a, 's> {
    out: Writer<'s>,
    anchors: Anchors<'a>,
    depth: usize,
    /// The current document is JSON, which has no comments.
    is_json: bool,
    /// False only to check those of `splice.rs`.
    takes_shortcuts: bool,
}

impl<'a, 's> Emitter<'a, 's> {
    pub(crate) fn new(
        newline: &'static str,
        has_bom: bool,
        sink: Option<&'s mut dyn FnMut(&str)>,
    ) -> Self {
        Self {
            out: Writer::new(newline, has_bom, sink),
            anchors: Anchors::default(),
            depth: 0,
            is_json: false,
            takes_shortcuts: true,
        }
    }

    pub(crate) fn let_aliases_follow(&mut self) {
        self.anchors.aliases_follow = true;
    }

    /// The text that the sink, if there is one, has not been given yet.
    pub(crate) fn finish(self) -> String {
        self.out.finish()
    }

    pub(crate) fn stream(
        &mut self,
        header: &str,
        starts_with_marker: bool,
        documents: &'a [Document],
    ) -> Result<()> {
        self.out.push(header);
        let mut previous: Option<&Document> = None;
        for document in documents {
            let frame = document.frame.as_ref();
            let opening = frame.map_or("", Frame::opening);
            if let Some(previous) = previous.filter(|_| !self.out.is_empty()) {
                let is_closed = previous.frame.as_ref().is_some_and(|it| it.has_end_marker);
                self.out.end_line();
                if !is_closed && frame.is_some_and(Frame::has_directives) {
                    self.out.line("...");
                } else if !opening.ends_with("---") && (!is_closed || frame.is_none()) {
                    self.out.line("---");
                }
            }
            // A separator is not needed once the document before it is gone.
            let is_spare = previous.is_none()
                && !starts_with_marker
                && opening == "---"
                && !document.is_empty();
            self.document(document, !is_spare)?;
            previous = Some(document);
        }
        Ok(())
    }

    pub(crate) fn document(&mut self, document: &'a Document, with_opening: bool) -> Result<()> {
        debug_assert_eq!(
            text_of(document, true),
            text_of(document, false),
            "a shortcut of the printer changes the text"
        );
        self.unchecked_document(document, with_opening)
    }

    /// Ends the last line, so that more text can follow.
    pub(crate) fn end_line(&mut self) {
        self.out.end_line();
    }

    fn unchecked_document(&mut self, document: &'a Document, with_opening: bool) -> Result<()> {
        let (root, frame) = (document.root.view(), document.frame.as_ref());
        self.is_json = flow::looks_like_json(root.value()) == Some(true);
        let directives = frame
            .filter(|frame| frame.has_directives())
            .map(|frame| &*frame.source);
        self.anchors = Anchors::in_document(directives, self.anchors.aliases_follow);
        if let Some(frame) = frame.filter(|_| with_opening) {
            self.out.copy(&frame.source, frame.opening.clone(), 0);
        }
        self.block_entry(root, Setting::Root, 0)?;
        if let Some(frame) = frame {
            self.out
                .copy_trivia(&frame.source, frame.closing.clone(), 0, 0);
        }
        self.out.leave_document();
        Ok(())
    }

    fn nested(&mut self, write: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        if self.depth == MAX_DEPTH {
            return Err(too_deep());
        }
        self.depth += 1;
        write(self)?;
        self.depth -= 1;
        Ok(())
    }

    /// Writes a comment after a value, with the spaces that it came with. A tab becomes a space,
    /// since libyaml refuses one after a dash, and PyYAML anywhere.
    fn trailing_comment(&mut self, comment: Option<&str>) {
        let Some(comment) = comment else { return };
        let words = text::trim_start(comment);
        let at_least = usize::from(!self.out.at_line_start());
        self.out.spaces((comment.len() - words.len()).max(at_least));
        self.out.push(words);
    }
}

fn text_of(document: &Document, takes_shortcuts: bool) -> Option<String> {
    let mut emitter = Emitter::new("\n", false, None);
    emitter.takes_shortcuts = takes_shortcuts;
    emitter.unchecked_document(document, true).ok()?;
    Some(emitter.finish())
}

fn shift_between(old_column: usize, new_column: usize) -> isize {
    new_column as isize - old_column as isize
}
