//! What a mapping and a sequence share once they are opened for editing.

use std::sync::Arc;

use crate::source::{SlotId, Source};
use crate::view::View;
use crate::{Entry, EntryRef, NodeRef};

#[derive(Clone, Debug, Default)]
pub(crate) struct Collection {
    pub(crate) entries: Vec<Entry>,
    /// The slot that it was opened from. For an alias that is the alias, not its target.
    pub(crate) origin: Option<(Arc<Source>, SlotId)>,
    pub(crate) is_flow: bool,
    /// Its entries are about to be split into documents, so no new alias may lead from one to another.
    pub(crate) keeps_entries_apart: bool,
}

impl Collection {
    /// Opens a collection of a source, or an overlay on one.
    pub(crate) fn open(node: NodeRef<'_>) -> Self {
        let origin = node.origin();
        let children = origin.map_or(0, |(source, id)| {
            source.children(source.resolve(id)).count()
        });
        let mut entries = Vec::with_capacity(children / if node.is_mapping() { 2 } else { 1 });
        entries.extend(node.entries().map(EntryRef::to_entry));
        Self {
            entries,
            origin: origin.map(|(source, id)| (source.clone(), id)),
            is_flow: node.is_flow(),
            keeps_entries_apart: false,
        }
    }
}

impl<'a> NodeRef<'a> {
    /// For a collection that was opened and then left as it was, the slot that it came from; otherwise itself.
    #[inline]
    pub(crate) fn settled(self) -> NodeRef<'a> {
        match self.0 {
            View::Overlay(overlay) if overlay.is_unchanged() => overlay.base(),
            View::Mapping(_) | View::Sequence(_) => self.opened_or_original(),
            _ => self,
        }
    }

    fn opened_or_original(self) -> NodeRef<'a> {
        let (Some(open), Some((source, id))) = (self.opened(), self.origin()) else {
            return self;
        };
        let (original, target) = (NodeRef::parsed(source, id), source.resolve(id));
        let mut next = target + 1;
        let is_unchanged = open.is_flow == original.is_flow()
            && self.entries().all(|entry| {
                let in_order = entry.layout.is_some_and(|layout| {
                    layout.is_child_of(source, target)
                        && layout.slots().start == std::mem::replace(&mut next, layout.slots().end)
                });
                in_order && entry.is_untouched()
            })
            && next == source.after(target);
        if is_unchanged { original } else { self }
    }
}
