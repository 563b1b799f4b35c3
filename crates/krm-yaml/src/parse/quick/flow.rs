//! Flow collections, which include JSON. Comments, omitted values and pairs without braces are the full parser's.

use super::{Column, MAX_KEY_BYTES, Parent, Scanner};
use crate::parse::builder::Keys;
use crate::source::Shape;

impl Scanner<'_> {
    /// Any node in flow. Returns its end.
    pub(super) fn flow(&mut self, start: usize, parent: Parent) -> Option<usize> {
        let (shape, closer) = match self.byte(start) {
            b'[' => (Shape::FlowSequence, b']'),
            b'{' => (Shape::FlowMapping, b'}'),
            b'"' | b'\'' => return self.quoted(start, parent.column),
            _ => return self.flow_plain(start),
        };
        let id = self.open(shape, start, parent.is_mapping)?;
        let (column, is_mapping) = (parent.column, shape == Shape::FlowMapping);
        let mut at = self.past_gap(start + 1, column)?;
        while self.byte(at) != closer {
            if is_mapping {
                at = self.flow_key(at)?;
            }
            let end = self.flow(at, Parent { column, is_mapping })?;
            at = self.past_gap(end, column)?;
            if self.byte(at) != closer {
                at = self.past_gap((self.byte(at) == b',').then_some(at + 1)?, column)?;
            }
        }
        self.depth -= 1;
        self.builder.end(
            id,
            at + 1,
            if is_mapping {
                Keys::Unknown
            } else {
                Keys::None
            },
        );
        Some(at + 1)
    }

    /// Returns the start of its value.
    fn flow_key(&mut self, start: usize) -> Option<usize> {
        let colon = if let b'"' | b'\'' = self.byte(start) {
            self.end_in_line(start)
                .and_then(|end| self.key(start..end).map(|()| end))?
        } else if self.byte(start) == b'<' {
            return None;
        } else {
            self.flow_plain(start)?
        };
        (self.byte(colon) == b':' && colon - start <= MAX_KEY_BYTES)
            .then(|| self.past_spaces(colon + 1))
    }

    fn flow_plain(&mut self, start: usize) -> Option<usize> {
        let mut at = self.starts_plain(start).then_some(start)?;
        loop {
            match (self.byte(at), self.byte(at + 1)) {
                (b',' | b']' | b'}' | b'\n', _) | (b':', b' ') => break,
                (b'[' | b'{' | b'#' | b'?' | b'\t', _)
                | (b':', b',' | b']' | b'}' | b'\n')
                | (b' ', b'-') => {
                    return None;
                }
                _ => at += 1,
            }
        }
        let end = start + self.text[start..at].trim_ascii_end().len();
        self.builder.verbatim(Shape::Plain, start..end);
        Some(end)
    }

    fn past_gap(&self, mut at: usize, parent: Column) -> Option<usize> {
        loop {
            at = self.past_spaces(at);
            if self.byte(at) != b'\n' {
                return Some(at);
            }
            at += 1;
            (at < self.text.len() && self.continues(at, parent)).then_some(())?;
        }
    }
}
