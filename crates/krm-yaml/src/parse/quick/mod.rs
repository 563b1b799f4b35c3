//! A scanner for the YAML that hosts and most people write, several times faster than the full parser.
//!
//! It never refuses. At anything else (an anchor, a tag, `<<`, a `?` key, CRLF, a tab between tokens, any fault) it gives up
//! with `None`, and the full parser starts afresh. A debug build checks every tape against that parser's.

mod flow;
mod scalars;
#[cfg(test)]
mod tests;

use std::ops::Range;

use super::builder::{Builder, Keys, past_foot_comments};
use crate::limits::MAX_DEPTH;
use crate::lookup::bit_of_key;
use crate::source::{Shape, SlotId, Tape};
use crate::{text, words};

/// YAML allows 1,024 characters from the start of a key to its colon.
const MAX_KEY_BYTES: usize = 1_000;

/// The column of a block collection.
type Column = isize;
/// Outside all collections, and less than any column.
const OUTSIDE: Column = -1;

struct Scanner<'a> {
    text: &'a str,
    builder: Builder<'a>,
    /// The next token.
    at: usize,
    /// Its column, which is [`OUTSIDE`] at the end of a document.
    column: Column,
    /// Just past the last line of the latest node in a block.
    end: usize,
    /// No comment line has been read past this offset.
    last_comment: usize,
    depth: usize,
    decoded: String,
}

/// Where a node stands.
#[derive(Clone, Copy)]
struct Parent {
    column: Column,
    is_mapping: bool,
}

pub(super) fn build_tape(text: &str) -> Option<Tape> {
    if has_rare_character(text) {
        return None;
    }
    let mut scanner = Scanner {
        text,
        builder: Builder::for_scanner(text),
        at: 0,
        column: OUTSIDE,
        end: 0,
        last_comment: 0,
        depth: 0,
        decoded: String::new(),
    };
    scanner.seek(0)?;
    while scanner.at < text.len() {
        scanner.document()?;
    }
    Some(scanner.builder.finish())
}

fn has_rare_character(text: &str) -> bool {
    let has_one = |part: Range<usize>| {
        let bytes = &text.as_bytes()[part.clone()];
        // With no early exit it compiles to vector instructions.
        let is_control =
            |byte: u8| (byte < b' ') & (byte != b'\n') & (byte != b'\t') | (byte == 0x7f);
        // Each rare character beyond ASCII starts with one of these.
        let mut starts = memchr::memchr3_iter(0xc2, 0xe2, 0xef, bytes);
        bytes
            .iter()
            .fold(false, |found, &byte| found | is_control(byte))
            || starts.any(|at| text[part.start + at..].starts_with(crate::quoting::needs_escape))
    };
    let (blocks, rest) = text.as_bytes().as_chunks();
    let mut start = 0;
    for block in blocks {
        if !words::is_printable(block) && has_one(start..start + block.len()) {
            return true;
        }
        start += block.len();
    }
    let mut last = [b' '; _];
    last[..rest.len()].copy_from_slice(rest);
    !words::is_printable(&last) && has_one(start..text.len())
}

impl Scanner<'_> {
    /// The text ends as if with a line break.
    #[inline(always)]
    fn byte(&self, at: usize) -> u8 {
        self.text.as_bytes().get(at).copied().unwrap_or(b'\n')
    }

    #[inline(always)]
    fn past_spaces(&self, at: usize) -> usize {
        words::past_spaces(self.text, at)
    }

    #[inline(always)]
    fn is_indicator(&self, at: usize, indicator: u8) -> bool {
        self.byte(at) == indicator && matches!(self.byte(at + 1), b' ' | b'\n')
    }

    /// Goes to the first token from the start of a line on.
    #[inline(always)]
    fn seek(&mut self, line: usize) -> Option<()> {
        let at = self.past_spaces(line);
        if at == line || self.byte(at) <= b'#' {
            return self.seek_past_trivia(line);
        }
        (self.at, self.column) = (at, (at - line) as Column);
        Some(())
    }

    #[inline(never)]
    fn seek_past_trivia(&mut self, mut line: usize) -> Option<()> {
        while line < self.text.len() {
            let at = self.past_spaces(line);
            match self.byte(at) {
                b'\n' => line = at + 1,
                b'#' => {
                    self.last_comment = at;
                    line = text::next_line(self.text, at);
                }
                b'\t' => return None,
                _ => {
                    let ends_document = at == line && text::is_document_marker(&self.text[at..]);
                    self.column = if ends_document {
                        OUTSIDE
                    } else {
                        (at - line) as Column
                    };
                    self.at = at;
                    return Some(());
                }
            }
        }
        (self.at, self.column) = (self.text.len(), OUTSIDE);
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
        self.end = self.line_after(end)?;
        self.seek(self.end)
    }

    fn document(&mut self) -> Option<()> {
        let marker = (self.column == OUTSIDE).then_some(self.at);
        self.builder.start_document(marker);
        let start = marker.map_or(self.at, |marker| marker + "---".len());
        if let Some(marker) = marker {
            (self.byte(marker) == b'-').then_some(())?;
            self.finish_line(start)?;
        }
        self.below(
            Parent {
                column: OUTSIDE,
                is_mapping: false,
            },
            start,
        )?;
        (self.column == OUTSIDE).then_some(())
    }

    /// The node that starts at the next token. If that is not inside `parent`, it is a null at `label_end`.
    #[inline(always)]
    fn below(&mut self, parent: Parent, label_end: usize) -> Option<()> {
        if self.column <= parent.column {
            self.builder.verbatim(Shape::Omitted, label_end..label_end);
            Some(())
        } else if self.is_indicator(self.at, b'-') {
            self.sequence(parent)
        } else if let Some(colon) = self.colon() {
            self.mapping(colon, parent)
        } else {
            self.value(parent)
        }
    }

    /// Where the next token ends, if it is a key.
    #[inline(always)]
    fn colon(&self) -> Option<usize> {
        let start = self.at;
        let mut end = words::plain_stop(self.text, start);
        // Nearly every key is a word that has its colon at once.
        let is_word =
            self.starts_word(start) && self.is_indicator(end, b':') && self.byte(end - 1) != b' ';
        if !is_word {
            end = self
                .end_in_line(start)
                .filter(|&end| self.is_indicator(end, b':'))?;
        }
        (end - start <= MAX_KEY_BYTES).then_some(end)
    }

    #[inline(always)]
    fn open(&mut self, shape: Shape, start: usize, is_value: bool) -> Option<SlotId> {
        self.depth += 1;
        (self.depth <= MAX_DEPTH).then(|| self.builder.start(shape, start, is_value))
    }

    #[inline(always)]
    fn close_block(&mut self, id: SlotId, parent: Parent, keys: Keys) {
        self.depth -= 1;
        self.end = self.end.min(self.text.len());
        if self.last_comment >= self.end {
            self.end = past_foot_comments(self.text, self.end, (parent.column + 1) as usize);
        }
        self.builder.end(id, self.end, keys);
    }

    fn sequence(&mut self, parent: Parent) -> Option<()> {
        let own = Parent {
            column: self.column,
            is_mapping: false,
        };
        let id = self.open(Shape::BlockSequence, self.at, parent.is_mapping)?;
        while self.column == own.column && self.is_indicator(self.at, b'-') {
            let dash = self.at;
            if self.starts_word(dash + 2) && self.byte(dash + 1) == b' ' {
                (self.at, self.column) = (dash + 2, own.column + 2);
            } else if self.line_after(dash + 1).is_some() {
                self.finish_line(dash + 1)?;
            } else {
                self.at = self.past_spaces(dash + 1);
                self.column += (self.at - dash) as Column;
            }
            self.below(own, dash + 1)?;
        }
        self.close_block(id, parent, Keys::None);
        (self.column <= own.column).then_some(())
    }

    fn mapping(&mut self, mut colon: usize, parent: Parent) -> Option<()> {
        let own = Parent {
            column: self.column,
            is_mapping: true,
        };
        let id = self.open(Shape::BlockMapping, self.at, parent.is_mapping)?;
        let (mut seen, mut doubts) = (0, 0);
        loop {
            let first = self.byte(self.at);
            if self.starts_word(self.at) {
                let bit = bit_of_key(colon - self.at, first);
                (seen, doubts) = (seen | bit, doubts | seen & bit);
                self.builder.verbatim(Shape::Plain, self.at..colon);
            } else {
                doubts = 1;
                self.key(self.at..colon)?;
            }
            self.after_colon(colon, own)?;
            if self.column != own.column {
                self.close_block(
                    id,
                    parent,
                    if doubts == 0 {
                        Keys::Simple
                    } else {
                        Keys::Unknown
                    },
                );
                return (self.column < own.column).then_some(());
            }
            colon = self.colon()?;
        }
    }

    /// The value of a key of `mapping`.
    #[inline(always)]
    fn after_colon(&mut self, colon: usize, mapping: Parent) -> Option<()> {
        if self.byte(colon + 1) == b' ' && self.starts_word(colon + 2) {
            return self.plain(colon + 2, mapping.column);
        }
        let Some(next_line) = self.line_after(colon + 1) else {
            self.at = self.past_spaces(colon + 1);
            return self.value(mapping);
        };
        self.end = next_line;
        self.seek(next_line)?;
        if self.column == mapping.column && self.is_indicator(self.at, b'-') {
            self.sequence(mapping)
        } else {
            self.below(mapping, colon + 1)
        }
    }

    /// A node that is no block collection.
    fn value(&mut self, parent: Parent) -> Option<()> {
        let end = match self.byte(self.at) {
            b'[' | b'{' => self.flow(self.at, parent)?,
            b'"' | b'\'' => self.quoted(self.at, parent.column)?,
            _ if parent.column == OUTSIDE => return None,
            b'|' | b'>' => return self.block_scalar(parent.column as usize),
            _ if self.starts_plain(self.at) => return self.plain(self.at, parent.column),
            _ => return None,
        };
        self.finish_line(end)
    }
}
