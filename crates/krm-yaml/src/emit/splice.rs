//! Printing an overlay as the text of its source, with the new values spliced in.
//!
//! This is a shortcut for the commonest edits. `block.rs` writes the same text entry by entry, and a
//! debug build checks that for every document.

use super::flow::is_simple_key;
use super::scalar::{Syntax, block_style};
use super::{Emitter, INDENT};
use crate::entry::Role;
use crate::layout::{self, Layout, Setting};
use crate::overlay::{Change, Overlay};
use crate::source::Shape;
use crate::view::View;
use crate::{Entry, EntryRef, Mapping, NodeRef, Result, text};

/// A new value that is deeper than this is left to `block.rs`, which limits the depth.
const MAX_NEW_DEPTH: usize = 4;

/// Whether no change can alter the meaning of the text around it.
pub(super) fn can_splice(overlay: &Overlay) -> bool {
    let source = &overlay.source;
    overlay.changes.iter().all(|change| match change {
        Change::Added(key, value) => is_new(key.view(), 0) && is_new(value.view(), MAX_NEW_DEPTH),
        Change::Value(slot, value) => {
            let (value, old) = (value.view(), source.slot(*slot).shape);
            let is_in_place = value.came_from(source, *slot);
            match value.0 {
                View::Overlay(inner) => is_in_place && can_splice(inner),
                View::Scalar(_) => {
                    let was_inline = matches!(
                        old,
                        Shape::Plain | Shape::SingleQuoted | Shape::DoubleQuoted
                    );
                    is_in_place && was_inline && block_style(value).is_none()
                }
                _ => value.settled().is_slot(source, *slot),
            }
        }
    })
}

/// Whether code made all of a value, and none of it is a block scalar, which could swallow a comment below it.
fn is_new(node: NodeRef<'_>, depth: usize) -> bool {
    let is_new_entry =
        |entry: EntryRef<'_>| entry.layout.is_none() && is_new(entry.value, depth - 1);
    node.origin().is_none()
        && match node.0 {
            View::Scalar(_) => block_style(node).is_none(),
            _ => depth > 0 && node.entries().all(is_new_entry),
        }
}

/// Whether a new mapping is written as a block of new keys, with no comments.
fn is_bare_block(mapping: &Mapping) -> bool {
    let is_bare = |entry: &Entry| {
        entry.role == Role::Own
            && !entry.has_new_comments()
            && entry.key().is_some_and(|key| is_new(key, 0))
    };
    !mapping.0.is_flow && !mapping.entries().is_empty() && mapping.entries().iter().all(is_bare)
}

impl<'a> Emitter<'a, '_> {
    /// Writes the entry of an overlay that [`can_splice`], from `start` in its source.
    pub(super) fn spliced_entry(
        &mut self,
        overlay: &'a Overlay,
        layout: Layout<'a>,
        start: usize,
    ) -> Result<()> {
        let mut cursor = start;
        self.splice(overlay, &mut cursor)?;
        if cursor < layout.end() {
            self.out.copy_through(layout, cursor..layout.end(), 0);
        }
        Ok(())
    }

    /// Writes the text from `cursor` through the overlay's last change, and moves `cursor` past that.
    fn splice(&mut self, overlay: &'a Overlay, cursor: &mut usize) -> Result<()> {
        let source = &overlay.source;
        self.nested(|emitter| {
            for change in &overlay.changes {
                match (change, change.value().view().0) {
                    (Change::Value(..), View::Overlay(inner)) => emitter.splice(inner, cursor)?,
                    (Change::Value(slot, value), View::Scalar(_)) => {
                        let old = source.slot(*slot);
                        emitter.out.copy(source, *cursor..old.start(), 0);
                        emitter.one_line_scalar(value.view(), Syntax::Block);
                        *cursor = old.end();
                    }
                    (Change::Value(..), _) => {}
                    (Change::Added(key, value), _) => {
                        let end = layout::foot(source, overlay.id).start;
                        emitter.out.copy(source, *cursor..end, 0);
                        *cursor = end;
                        let column = text::column(&source.text, source.slot(overlay.id).start());
                        emitter.new_entry(key.view(), value.view(), column)?;
                    }
                }
            }
            Ok(())
        })
    }

    /// Writes an entry that [is new](is_new) in a block mapping.
    fn new_entry(&mut self, key: NodeRef<'a>, value: NodeRef<'a>, column: usize) -> Result<()> {
        match value.0 {
            View::Scalar(_) if is_simple_key(key) => self.scalar_entry(key, value, column),
            View::Mapping(mapping)
                if is_simple_key(key) && is_bare_block(mapping) && !self.is_json =>
            {
                self.out.start_line(column);
                self.one_line_scalar(key, Syntax::Block);
                self.out.push(":");
                for entry in mapping.entries() {
                    let key = entry.key().unwrap_or(key);
                    self.nested(|emitter| {
                        emitter.new_entry(key, entry.value().view(), column + INDENT)
                    })?;
                }
            }
            _ => self.block_entry(
                EntryRef::bare(Some(key), value),
                Setting::BlockMapping,
                column,
            )?,
        }
        Ok(())
    }

    /// Writes `key: value` and returns true, if code made both and they fit on one line.
    pub(super) fn new_scalar_entry(&mut self, entry: EntryRef<'a>, column: usize) -> bool {
        let (None, None, Some(key)) = (entry.layout, entry.comments, entry.key) else {
            return false;
        };
        if !is_new(entry.value, 0) || !is_new(key, 0) || !is_simple_key(key) {
            return false;
        }
        self.scalar_entry(key, entry.value, column);
        true
    }

    fn scalar_entry(&mut self, key: NodeRef<'a>, value: NodeRef<'a>, column: usize) {
        self.out.start_line(column);
        self.one_line_scalar(key, Syntax::Block);
        self.out.push(": ");
        self.one_line_scalar(value, Syntax::Block);
        self.out.newline();
        self.out.wrote_new_value();
    }
}
