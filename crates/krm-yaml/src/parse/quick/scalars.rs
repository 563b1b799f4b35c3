//! Scalars. One in quotes that has a rare escape or a line break is decoded by the full parser.

use std::ops::Range;

use super::{Column, Scanner};
use crate::parse::builder::BlockHeader;
use crate::parse::granit;
use crate::source::Shape;
use crate::words;

impl Scanner<'_> {
    /// A quick test for the usual start of a plain scalar.
    #[inline(always)]
    pub(super) fn starts_word(&self, at: usize) -> bool {
        crate::quoting::starts_word(self.byte(at))
    }

    pub(super) fn starts_plain(&self, at: usize) -> bool {
        match self.byte(at) {
            b'-' => {
                self.byte(at + 1).is_ascii_alphanumeric()
                    || matches!(self.byte(at + 1), b'-' | b'.' | b'/')
            }
            b'?' | b':' | b',' | b'[' | b']' | b'{' | b'}' | b'#' | b'&' | b'*' | b'!' | b'|'
            | b'>' | b'\'' | b'"' | b'%' | b'@' | b'`' | b'\t' | b'\n' => false,
            _ => true,
        }
    }

    /// The end of a line's plain text, without the spaces after it. It stops at a tab, where every caller gives up.
    #[inline(never)]
    fn plain_end(&self, start: usize) -> usize {
        let mut at = start;
        loop {
            at = words::plain_stop(self.text, at);
            match self.byte(at) {
                b'\n' | b'\t' => break,
                b':' if matches!(self.byte(at + 1), b' ' | b'\n') => break,
                b'#' if self.byte(at - 1) == b' ' => break,
                _ => at += 1,
            }
        }
        while at > start && self.byte(at - 1) == b' ' {
            at -= 1;
        }
        at
    }

    fn quoted_end(&self, start: usize) -> Option<usize> {
        let (quote, mut at) = (self.byte(start), start + 1);
        loop {
            at += memchr::memchr2(quote, b'\\', self.text.as_bytes().get(at..)?)?;
            at += match (self.byte(at), quote) {
                (b'\\', b'"') => 2,
                (b'\\', _) => 1,
                (b'\'', _) if self.byte(at + 1) == b'\'' => 2,
                _ => return Some(at + 1),
            };
        }
    }

    /// The end of a scalar that could be a key.
    #[inline(never)]
    pub(super) fn end_in_line(&self, start: usize) -> Option<usize> {
        match self.byte(start) {
            b'"' | b'\'' => self
                .quoted_end(start)
                .filter(|&end| !self.text[start..end].contains('\n')),
            _ => self.starts_plain(start).then(|| self.plain_end(start)),
        }
    }

    /// Adds a key, unless it is `<<`.
    pub(super) fn key(&mut self, span: Range<usize>) -> Option<()> {
        match self.byte(span.start) {
            b'"' | b'\'' => self.emit_quoted(span)?,
            _ if &self.text[span.clone()] == "<<" => return None,
            _ => self.builder.verbatim(Shape::Plain, span),
        }
        Some(())
    }

    fn emit_quoted(&mut self, span: Range<usize>) -> Option<()> {
        let (shape, escape) = match self.byte(span.start) {
            b'"' => (Shape::DoubleQuoted, b'\\'),
            _ => (Shape::SingleQuoted, b'\''),
        };
        let inside = &self.text[span.start + 1..span.end - 1];
        if memchr::memchr2(escape, b'\n', inside.as_bytes()).is_none() {
            self.builder.verbatim(shape, span);
        } else if unescape(inside, escape, &mut self.decoded).is_some() {
            self.builder.flow_scalar(shape, span, &self.decoded);
        } else {
            let value = granit::decode_quoted(&self.text[span.clone()])?;
            self.builder.flow_scalar(shape, span, &value);
        }
        Some(())
    }

    /// Returns its end.
    pub(super) fn quoted(&mut self, start: usize, parent: Column) -> Option<usize> {
        // Most have no escape and no line break.
        let quote = self.byte(start);
        let stop = words::quoted_stop(self.text, start + 1, quote);
        if self.byte(stop) == quote && self.byte(stop + 1) != quote {
            let shape = match quote {
                b'"' => Shape::DoubleQuoted,
                _ => Shape::SingleQuoted,
            };
            self.builder.verbatim(shape, start..stop + 1);
            return Some(stop + 1);
        }
        let end = self.quoted_end(start)?;
        let mut breaks = memchr::memchr_iter(b'\n', &self.text.as_bytes()[start..end]);
        breaks
            .all(|at| self.continues(start + at + 1, parent))
            .then_some(())?;
        self.emit_quoted(start..end).map(|()| end)
    }

    /// Whether a line is empty, or indented enough to go on with a value in `parent`.
    pub(super) fn continues(&self, line: usize, parent: Column) -> bool {
        let first = self.past_spaces(line);
        match self.byte(first) {
            b'\n' => true,
            b'\t' | b'-' | b'.' | b'%' if first == line => false,
            byte => byte != b'\t' && (first - line) as Column > parent,
        }
    }

    /// A plain scalar, and the rest of its last line.
    #[inline(always)]
    pub(super) fn plain(&mut self, start: usize, parent: Column) -> Option<()> {
        let mut end = words::plain_stop(self.text, start);
        if self.byte(end) == b'\n' && self.byte(end - 1) != b' ' {
            self.end = end + 1;
            self.seek(end + 1)?;
        } else {
            end = self.plain_end(start);
            self.finish_line(end)?;
        }
        if self.column > parent {
            return self.plain_of_several_lines(start, end, parent);
        }
        self.builder.verbatim(Shape::Plain, start..end);
        Some(())
    }

    /// `end` is that of its first line.
    #[inline(never)]
    fn plain_of_several_lines(
        &mut self,
        start: usize,
        mut end: usize,
        parent: Column,
    ) -> Option<()> {
        self.decoded.replace_range(.., &self.text[start..end]);
        while self.column > parent {
            let between = &self.text.as_bytes()[end..self.at];
            memchr::memchr(b'#', between).is_none().then_some(())?;
            match memchr::memchr_iter(b'\n', between).count() {
                1 => self.decoded.push(' '),
                breaks => self.push_breaks(breaks - 1),
            }
            end = self.plain_end(self.at);
            self.decoded.push_str(&self.text[self.at..end]);
            self.finish_line(end)?;
        }
        self.builder
            .flow_scalar(Shape::Plain, start..end, &self.decoded);
        Some(())
    }

    fn block_header(&self, parent: usize) -> Option<(BlockHeader, usize)> {
        let digit = Some(self.byte(self.at + 1)).filter(|digit| matches!(digit, b'1'..=b'9'));
        let chomping = self.at + 1 + usize::from(digit.is_some());
        let (keeps, strips) = (self.byte(chomping) == b'+', self.byte(chomping) == b'-');
        let end = chomping + usize::from(keeps || strips);
        let body = self.line_after(end)?;
        let rest = self.text.get(body..)?;
        let first = body + rest.bytes().take_while(|&byte| byte == b'\n').count();
        let indent = self.past_spaces(first) - first;
        let content_indent = digit.map_or(indent, |digit| parent + usize::from(digit - b'0'));
        let has_content = !matches!(self.byte(first + indent), b'\n' | b'\t')
            && indent >= content_indent.max(parent + 1);
        let header = BlockHeader {
            span: self.at..end,
            content_indent,
            keeps,
            strips,
        };
        has_content.then_some((header, body))
    }

    pub(super) fn block_scalar(&mut self, parent: usize) -> Option<()> {
        let (header, mut line) = self.block_header(parent)?;
        let is_folded = self.byte(self.at) == b'>';
        let (mut breaks, mut may_fold) = (0, false);
        self.decoded.clear();
        while line < self.text.len() {
            let first = self.past_spaces(line);
            if first - line < header.content_indent && self.byte(first) != b'\n' {
                break;
            }
            let end = words::line_end(self.text, first);
            (end < self.text.len()).then_some(())?;
            let (content, next) = (
                self.text
                    .get(line + header.content_indent..end)
                    .unwrap_or_default(),
                end + 1,
            );
            if !content.is_empty() {
                let is_foldable = is_folded && !content.starts_with([' ', '\t']);
                match (may_fold && is_foldable, breaks) {
                    (true, 1) => self.decoded.push(' '),
                    (folds, _) => self.push_breaks(breaks - usize::from(folds)),
                }
                self.decoded.push_str(content);
                (breaks, may_fold) = (0, is_foldable);
            }
            (breaks, line) = (breaks + 1, next);
        }
        let last_break = usize::from(!header.strips);
        self.push_breaks(if header.keeps { breaks } else { last_break });
        self.end = self.builder.block_scalar(&header, line, &self.decoded);
        self.seek(line)
    }

    #[inline(always)]
    fn push_breaks(&mut self, count: usize) {
        for _ in 0..count {
            self.decoded.push('\n');
        }
    }
}

/// Decodes the inside of a quoted scalar, if that is one line with only the usual escapes.
fn unescape(inside: &str, escape: u8, decoded: &mut String) -> Option<()> {
    decoded.clear();
    let mut rest = inside;
    while let Some(at) = memchr::memchr2(escape, b'\n', rest.as_bytes()) {
        decoded.push_str(&rest[..at]);
        decoded.push(match rest.as_bytes()[at..] {
            [b'\\', b'n', ..] => '\n',
            [b'\\', b't', ..] => '\t',
            [b'\\', same @ (b'"' | b'\\'), ..] | [b'\'', same @ b'\'', ..] => char::from(same),
            _ => return None,
        });
        rest = &rest[at + 2..];
    }
    decoded.push_str(rest);
    Some(())
}
