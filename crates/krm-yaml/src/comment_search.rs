//! Quick tests that let a search for comments or words pass over most of a tree.

use crate::layout::Layout;
use crate::source::Shape;
use crate::view::View;
use crate::{EntryRef, NodeRef};

impl NodeRef<'_> {
    /// Whether a comment on or inside it could hold this text. It is quick, and `false` is certain, so a search for
    /// comments can pass over most of a tree.
    pub fn may_have_comment(self, text: &str) -> bool {
        self.may_have_comment_in(&|written| has_after_a_hash(written, text))
    }

    /// As [`may_have_comment`](Self::may_have_comment), where `test` looks for the comment in the text
    /// of a value. That text runs to the end of the value's last line.
    pub fn may_have_comment_in(self, test: &impl Fn(&str) -> bool) -> bool {
        match self.0 {
            View::Parsed(source, id) => {
                let slot = source.slot(id);
                let mut end = slot.end();
                // The comment on the last line lies past the end of the value. If another value
                // comes first, the line is not read: in JSON it can be the whole input.
                let ends_its_line = slot.shape.is_block_collection();
                let is_gap = |byte: &u8| matches!(byte, b' ' | b'\t' | b',' | b']' | b'}');
                let next = || {
                    source.text.as_bytes()[end..]
                        .iter()
                        .copied()
                        .find(|byte| !is_gap(byte))
                };
                let is_closed = slot.shape.is_inline() && slot.shape != Shape::FlowPair;
                if !ends_its_line && (!is_closed || matches!(next(), Some(b'#' | b':'))) {
                    end += crate::text::rest_of_line(&source.text, end).len();
                }
                test(&source.text[slot.start()..end])
            }
            View::Overlay(overlay) => {
                let mut values = overlay.changes.iter().map(|change| change.value().view());
                overlay.base().may_have_comment_in(test)
                    || values.any(|value| value.text().is_none() && value.may_have_comment_in(test))
            }
            _ => true,
        }
    }

    /// Whether a key or a scalar in it could hold a word. `test` looks for that word in a text, which
    /// may be YAML. `false` is certain, unless the word has white space or a quote.
    pub fn may_have_word(self, test: &impl Fn(&str) -> bool) -> bool {
        let text = match self.0 {
            View::Parsed(source, id) if source.is_ordinary => Some(source.raw(id)),
            _ => self.text(),
        };
        // An escape can spell any word, also in a file that a string holds.
        text.is_none_or(|text| test(text) || text.contains('\\'))
    }

    /// Whether one of its own entries, as opposed to those further down, could have a comment on its
    /// line, or above it unless it is the first. `false` is certain, and then each key is there once.
    pub fn may_have_own_comment(self) -> bool {
        let (View::Parsed(..) | View::Overlay(_), Some((source, id))) = (self.0, self.origin())
        else {
            return true;
        };
        let own = source.slot(id);
        let has_odd_keys = own.shape.is_mapping() && !own.has_simple_keys;
        if !source.is_ordinary || !own.shape.is_block_collection() || has_odd_keys {
            return true;
        }
        let has_hash = |start: usize, end: usize| {
            memchr::memchr(b'#', &source.text.as_bytes()[start..end]).is_some()
        };
        let mut start = own.start();
        for child in source.children(id).map(|child| source.slot(child)) {
            if child.shape.is_block_collection() {
                if has_hash(start, child.start()) {
                    return true;
                }
                start = child.end();
            }
        }
        has_hash(start, own.end())
    }
}

impl EntryRef<'_> {
    /// Whether it could have a comment above it, on it or inside it. `false` is certain.
    pub fn may_have_comments(self) -> bool {
        self.comments.is_some()
            || self.layout.is_some_and(Layout::may_have_head_comment)
            || self.value.may_have_comment("")
    }
}

fn has_after_a_hash(written: &str, text: &str) -> bool {
    let Some(hash) = memchr::memchr(b'#', written.as_bytes()) else {
        return false;
    };
    let rest = &written.as_bytes()[hash..];
    let Some(&first) = text.as_bytes().first() else {
        return true;
    };
    memchr::memchr_iter(first, rest).any(|at| rest[at..].starts_with(text.as_bytes()))
}
