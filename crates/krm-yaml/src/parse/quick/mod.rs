//! A scanner for the YAML that hosts and most people write, several times faster than the full parser.
//!
//! It never refuses. At anything else (an anchor, a tag, a `?` key, CRLF, a tab between tokens, any fault) it gives up
//! with `None`, and the full parser starts afresh. A debug build checks every tape against that parser's.

mod flow;
mod scalars;
#[cfg(test)]
mod tests;

use super::builder::Builder;
use crate::source::{Shape, Tape};
use crate::{text, words};

/// YAML allows 1,024 characters from the start of a key to its colon.
const MAX_KEY_BYTES: usize = 1_000;

/// The column of a block collection. `None`, which is less than any, is outside them all.
type Column = Option<usize>;

struct Scanner<'a> {
    text: &'a str,
    builder: Builder<'a>,
    /// The next token.
    at: usize,
    /// Its column, or `None` at the end of a document.
    column: Column,
    decoded: String,
}

pub(super) fn build_tape(text: &str) -> Option<Tape> {
    if has_rare_character(text) {
        return None;
    }
    let mut scanner = Scanner {
        text,
        builder: Builder::for_scanner(text),
        at: 0,
        column: None,
        decoded: String::new(),
    };
    scanner.seek(0)?;
    while scanner.at < text.len() {
        scanner.document()?;
    }
    Some(scanner.builder.finish())
}

fn has_rare_character(text: &str) -> bool {
    // With no early exit it compiles to vector instructions.
    let is_control = |byte: u8| (byte < b' ') & (byte != b'\n') & (byte != b'\t') | (byte == 0x7f);
    let is_rare = |c: char| c.is_control() || matches!(c, '\u{feff}' | '\u{fffe}' | '\u{ffff}');
    let controls = text.bytes().map(|byte| u8::from(is_control(byte)));
    controls.fold(0, |found, control| found | control) != 0
        || memchr::memchr2_iter(0xc2, 0xef, text.as_bytes())
            .any(|at| text[at..].starts_with(is_rare))
}

impl Scanner<'_> {
    /// The text ends as if with a line break.
    fn byte(&self, at: usize) -> u8 {
        self.text.as_bytes().get(at).copied().unwrap_or(b'\n')
    }

    fn past_spaces(&self, at: usize) -> usize {
        words::past_spaces(self.text, at)
    }

    fn is_indicator(&self, at: usize, indicator: u8) -> bool {
        self.byte(at) == indicator && matches!(self.byte(at + 1), b' ' | b'\n')
    }

    /// Goes to the first token from the start of a line on.
    #[inline(always)]
    fn seek(&mut self, mut line: usize) -> Option<()> {
        while line < self.text.len() {
            let at = self.past_spaces(line);
            match self.byte(at) {
                b'\n' => line = at + 1,
                b'#' => {
                    self.builder.comment_line(at);
                    line = text::next_line(self.text, at);
                }
                b'\t' => return None,
                _ => {
                    let ends_document = at == line && text::is_document_marker(&self.text[at..]);
                    (self.at, self.column) = (at, (!ends_document).then_some(at - line));
                    return Some(());
                }
            }
        }
        (self.at, self.column) = (self.text.len(), None);
        Some(())
    }

    /// The start of the next line, if only spaces and a comment are left on this one.
    #[inline(always)]
    fn line_after(&self, end: usize) -> Option<usize> {
        if self.byte(end) == b'\n' {
            return Some(end + 1);
        }
        let at = self.past_spaces(end);
        match self.byte(at) {
            b'\n' => Some(at + 1),
            b'#' if at > end => Some(text::next_line(self.text, at)),
            _ => None,
        }
    }

    #[inline(always)]
    fn finish_line(&mut self, end: usize) -> Option<()> {
        self.seek(self.line_after(end)?)
    }

    fn document(&mut self) -> Option<()> {
        let marker = self.column.is_none().then_some(self.at);
        self.builder.start_document(marker);
        if let Some(marker) = marker {
            (self.byte(marker) == b'-').then_some(())?;
            self.finish_line(marker + "---".len())?;
        }
        self.below(None)?;
        self.column.is_none().then_some(())
    }

    /// The node that starts at the next token, or a null if that is not inside `parent`.
    fn below(&mut self, parent: Column) -> Option<()> {
        if self.column <= parent {
            self.builder.omitted();
            Some(())
        } else if self.is_indicator(self.at, b'-') {
            self.sequence()
        } else if let Some(colon) = self.colon() {
            self.mapping(colon)
        } else {
            self.value(parent)
        }
    }

    /// Where the next token ends, if it is a key.
    #[inline(always)]
    fn colon(&self) -> Option<usize> {
        let end = self.end_in_line(self.at)?;
        (self.is_indicator(end, b':') && end - self.at <= MAX_KEY_BYTES).then_some(end)
    }

    fn sequence(&mut self) -> Option<()> {
        let own = self.column;
        (self.builder.open_at(Shape::BlockSequence, self.at, own?)).ok()?;
        while self.column == own && self.is_indicator(self.at, b'-') {
            let dash = self.at;
            if let Some(next_line) = self.line_after(dash + 1) {
                self.seek(next_line)?;
            } else {
                self.at = self.past_spaces(dash + 1);
                self.column = own.map(|column| column + self.at - dash);
            }
            self.below(own)?;
        }
        self.builder.close(self.at);
        (self.column <= own).then_some(())
    }

    fn mapping(&mut self, mut colon: usize) -> Option<()> {
        let own = self.column;
        (self.builder.open_at(Shape::BlockMapping, self.at, own?)).ok()?;
        loop {
            self.emit(self.at..colon)?;
            if let Some(next_line) = self.line_after(colon + 1) {
                self.seek(next_line)?;
                if self.column == own && self.is_indicator(self.at, b'-') {
                    self.sequence()
                } else {
                    self.below(own)
                }?;
            } else {
                self.at = self.past_spaces(colon + 1);
                self.value(own)?;
            }
            if self.column != own {
                self.builder.close(self.at);
                return (self.column < own).then_some(());
            }
            colon = self.colon()?;
        }
    }

    /// A node that is no block collection.
    fn value(&mut self, parent: Column) -> Option<()> {
        match self.byte(self.at) {
            b'[' | b'{' => self
                .flow(self.at, parent)
                .and_then(|end| self.finish_line(end)),
            b'"' | b'\'' => self
                .quoted(self.at, parent)
                .and_then(|end| self.finish_line(end)),
            b'|' | b'>' => self.block_scalar(parent?),
            _ => self.plain(parent?),
        }
    }
}
