//! What a mapping and a sequence share once they are opened for editing.

use std::sync::Arc;

use crate::source::{SlotId, Source};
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
    pub(crate) fn open(source: &Arc<Source>, id: SlotId) -> Self {
        let node = NodeRef::parsed(source, id);
        let count =
            source.children(source.resolve(id)).count() / if node.is_mapping() { 2 } else { 1 };
        let mut entries = Vec::with_capacity(count);
        entries.extend(node.entries().map(EntryRef::to_entry));
        Self {
            entries,
            origin: Some((source.clone(), id)),
            is_flow: node.is_flow(),
            keeps_entries_apart: false,
        }
    }
}

impl<'a> NodeRef<'a> {
    /// For a collection that was opened and then left as it was, the slot that it came from; otherwise itself.
    pub(crate) fn settled(self) -> NodeRef<'a> {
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
