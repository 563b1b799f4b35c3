//! Flow collections, which include JSON. Comments, omitted values and pairs without braces are the full parser's.

use super::{Column, MAX_KEY_BYTES, Scanner};
use crate::source::Shape;

impl Scanner<'_> {
    /// Any node in flow. Returns its end.
    pub(super) fn flow(&mut self, start: usize, parent: Column) -> Option<usize> {
        let (shape, closer) = match self.byte(start) {
            b'[' => (Shape::FlowSequence, b']'),
            b'{' => (Shape::FlowMapping, b'}'),
            b'"' | b'\'' => return self.quoted(start, parent),
            _ => return self.flow_plain(start),
        };
        self.builder.open(shape, start).ok()?;
        let mut at = self.past_gap(start + 1, parent)?;
        while self.byte(at) != closer {
            if shape == Shape::FlowMapping {
                at = self.flow_key(at)?;
            }
            let end = self.flow(at, parent)?;
            at = self.past_gap(end, parent)?;
            if self.byte(at) != closer {
                at = self.past_gap((self.byte(at) == b',').then_some(at + 1)?, parent)?;
            }
        }
        self.builder.close(at);
        Some(at + 1)
    }

    /// Returns the start of its value.
    fn flow_key(&mut self, start: usize) -> Option<usize> {
        let colon = if let b'"' | b'\'' = self.byte(start) {
            self.end_in_line(start)
                .and_then(|end| self.emit(start..end).map(|()| end))?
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
