//! Edits that aliases follow.

use crate::emit::Emitter;
use crate::view::View;
use crate::{Document, Entry, NodeRef, Result};

impl Entry {
    /// Runs an edit after which every alias in the value has the new value of its anchor, as in a text editor. The
    /// aliases of an anchor that was edited before still keep the old value.
    pub fn edit_shared<R>(&mut self, edit: impl FnOnce(&mut Self) -> R) -> Result<R> {
        if !has_links(self.value.view()) {
            return Ok(edit(self));
        }
        self.reparse_if_edited(false)?;
        let outcome = edit(self);
        self.reparse_if_edited(true).map(|()| outcome)
    }

    /// An alias reads its source, so only a new source can change what it holds.
    fn reparse_if_edited(&mut self, aliases_follow: bool) -> Result<()> {
        if self.value.view().is_edited() {
            let document = Document::from(self.clone());
            let mut emitter = Emitter::new("\n", false, None);
            if aliases_follow {
                emitter.let_aliases_follow();
            }
            emitter.document(&document, true)?;
            *self = Self {
                key: self.key.clone(),
                ..Document::parse(emitter.finish())?.into_entry()
            };
        }
        Ok(())
    }
}

fn has_links(node: NodeRef<'_>) -> bool {
    match node.0 {
        View::Parsed(source, id) => source.is_linked(id),
        View::Overlay(overlay) => overlay
            .changes
            .iter()
            .any(|change| has_links(change.value().view())),
        _ => node.anchor().is_some() || node.entries().any(|entry| has_links(entry.value())),
    }
}
