//! Printing an overlay as the text of its source, with the new values spliced in.
//!
//! This is a shortcut for the commonest edits. `block.rs` writes the same text entry by entry, and a
//! debug build checks that for every document.

use super::Emitter;
use super::flow::is_simple_key;
use super::scalar::{Syntax, block_style};
use crate::layout::{self, Layout, Setting};
use crate::overlay::{Change, Overlay};
use crate::source::Shape;
use crate::view::View;
use crate::{EntryRef, NodeRef, Result, text};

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
                        let entry = EntryRef::bare(Some(key.view()), value.view());
                        emitter.block_entry(entry, Setting::BlockMapping, column)?;
                    }
                }
            }
            Ok(())
        })
    }

    /// Writes `key: value` and returns true, if code made both and they fit on one line.
    pub(super) fn new_scalar_entry(&mut self, entry: EntryRef<'a>, column: usize) -> bool {
        let (None, None, Some(key)) = (entry.layout, entry.comments, entry.key) else {
            return false;
        };
        if !is_new(entry.value, 0) || !is_new(key, 0) || !is_simple_key(key) {
            return false;
        }
        self.out.start_line(column);
        self.one_line_scalar(key, Syntax::Block);
        self.out.push(": ");
        self.one_line_scalar(entry.value, Syntax::Block);
        self.out.newline();
        self.out.wrote_new_value();
        true
    }
}
