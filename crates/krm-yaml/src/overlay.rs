//! A parsed collection with a few new values or keys, kept as the list of those changes.
//!
//! Opening a collection costs 80 bytes and some parsing for each of its entries, while most edits
//! only pass through it on their way to one field. An overlay leaves the other entries in the source.
//! It reads as the opened collection would, and any edit that it cannot hold opens it.

use std::sync::Arc;

use smallvec::SmallVec;

use crate::collection::Collection;
use crate::entry::Role;
use crate::node::Repr;
use crate::source::{Children, SlotId, Source};
use crate::{Node, NodeRef};

/// Changes are searched one by one, so a collection with more is opened.
const MAX_CHANGES: usize = 8;

#[derive(Clone)]
pub(crate) enum Change {
    /// The value in this slot, which may have been edited since it was handed out.
    Value(SlotId, Node),
    /// A new key, with its value.
    Added(Node, Node),
}

#[derive(Clone)]
pub(crate) struct Overlay {
    pub(crate) source: Arc<Source>,
    pub(crate) id: SlotId,
    /// The values in the order of their slots, and then the new keys in the order of their adding.
    /// Most overlays have one.
    pub(crate) changes: SmallVec<[Change; 1]>,
}

/// Whether a collection is simple enough for an overlay: a short block, with no anchor and no `<<`.
#[inline]
fn can_overlay(source: &Source, id: SlotId) -> bool {
    source.is_ordinary && source.slot(id).shape.is_block_collection() && !source.is_long(id)
}

impl Overlay {
    /// The collection without the changes.
    pub(crate) fn base(&self) -> NodeRef<'_> {
        NodeRef::parsed(&self.source, self.id)
    }

    pub(crate) fn is_mapping(&self) -> bool {
        self.source.slot(self.id).shape.is_mapping()
    }

    /// What now stands in the place of a value of the source.
    #[inline]
    pub(crate) fn value(&self, slot: SlotId) -> NodeRef<'_> {
        for change in &self.changes {
            if let Change::Value(own, value) = change
                && *own == slot
            {
                return value.view();
            }
        }
        NodeRef::parsed(&self.source, slot)
    }

    pub(crate) fn get(&self, key: &str) -> Option<NodeRef<'_>> {
        if !self.is_mapping() {
            return None;
        }
        match self.source.last_value(self.id, key) {
            Some(slot) => Some(self.value(slot)),
            None => self.added_value(key),
        }
    }

    pub(crate) fn added_value(&self, key: &str) -> Option<NodeRef<'_>> {
        Some(self.changes[self.position_of_added(key)?].value().view())
    }

    fn position_of_added(&self, key: &str) -> Option<usize> {
        let has_key =
            |change: &Change| matches!(change, Change::Added(own, _) if own.has_text(key));
        self.changes.iter().position(has_key)
    }

    /// The new keys and their values.
    pub(crate) fn added(&self) -> Added<'_> {
        Added(self.changes.iter())
    }

    pub(crate) fn contents(&self) -> OverlayContents<'_> {
        OverlayContents {
            overlay: self,
            children: self.source.children(self.id),
            added: self.added(),
        }
    }

    pub(crate) fn is_unchanged(&self) -> bool {
        self.changes.iter().all(|change| match change {
            Change::Value(slot, value) => value.view().settled().is_slot(&self.source, *slot),
            Change::Added(..) => false,
        })
    }

    fn value_mut(&mut self, slot: SlotId) -> &mut Node {
        let is_earlier = |change: &Change| matches!(change, Change::Value(own, _) if *own < slot);
        let position = self.changes.partition_point(is_earlier);
        if !matches!(self.changes.get(position), Some(Change::Value(own, _)) if *own == slot) {
            let value = Node(Repr::Parsed(self.source.clone(), slot));
            self.changes.insert(position, Change::Value(slot, value));
        }
        self.changes[position].value_mut()
    }

    fn added_mut(&mut self, key: &str, new_key: impl FnOnce() -> Node) -> &mut Node {
        let position = self.position_of_added(key).unwrap_or(self.changes.len());
        if position == self.changes.len() {
            self.changes
                .insert(position, Change::Added(new_key(), Node::null()));
        }
        self.changes[position].value_mut()
    }
}

impl Change {
    pub(crate) fn value(&self) -> &Node {
        let (Self::Value(_, value) | Self::Added(_, value)) = self;
        value
    }

    fn value_mut(&mut self) -> &mut Node {
        let (Self::Value(_, value) | Self::Added(_, value)) = self;
        value
    }
}

/// Where an edit of a key or an element can go without opening the collection.
#[derive(Clone, Copy)]
pub(crate) enum Spot {
    Slot(SlotId),
    /// A key that the source lacks. The overlay may have it already.
    NewKey,
}

impl Node {
    /// The collection in the source, if this node is an overlay with room, or could become one.
    fn overlay_base(&self) -> Option<(&Source, SlotId)> {
        match &self.0 {
            Repr::Parsed(source, id) if can_overlay(source, *id) => Some((source, *id)),
            Repr::Overlay(overlay) if overlay.changes.len() < MAX_CHANGES => {
                Some((&overlay.source, overlay.id))
            }
            _ => None,
        }
    }

    /// `None` if the mapping must be opened, as it must to drop the earlier of duplicate keys.
    pub(crate) fn spot_of_key(&self, key: &str) -> Option<Spot> {
        let (source, id) = self.overlay_base()?;
        if !source.slot(id).shape.is_mapping() || key == "<<" {
            return None;
        }
        if let Some(keys) = source.simple_keys(id) {
            let value = source.simple_value(keys, key);
            return Some(value.map_or(Spot::NewKey, Spot::Slot));
        }
        let mut spot = Spot::NewKey;
        let mut children = source.children(id);
        while let (Some(name), Some(value)) = (children.next(), children.next()) {
            match (source.has_text(name, key), spot) {
                (true, Spot::Slot(_)) => return None,
                (true, Spot::NewKey) => spot = Spot::Slot(value),
                (false, _) => {}
            }
        }
        Some(spot)
    }

    pub(crate) fn spot_of_element(&self, index: usize) -> Option<Spot> {
        let (source, id) = self.overlay_base()?;
        let element = source.children(id).nth(index);
        element
            .filter(|_| source.slot(id).shape.is_sequence())
            .map(Spot::Slot)
    }

    /// The value at a spot of this node. A new key is added as null, with the node that `new_key` makes.
    pub(crate) fn spot_mut(
        &mut self,
        spot: Spot,
        key: &str,
        new_key: impl FnOnce() -> Node,
    ) -> Option<&mut Node> {
        if let Repr::Parsed(source, id) = &self.0 {
            self.0 = Repr::Overlay(Arc::new(Overlay {
                source: source.clone(),
                id: *id,
                changes: SmallVec::new(),
            }));
        }
        let Repr::Overlay(overlay) = &mut self.0 else {
            return None;
        };
        let overlay = Arc::make_mut(overlay);
        Some(match spot {
            Spot::Slot(slot) => overlay.value_mut(slot),
            Spot::NewKey => overlay.added_mut(key, new_key),
        })
    }

    /// Frees the memory that opening a collection took, if only a few of its values have changed
    /// since. What it reads as and prints as stays the same.
    pub fn compact(&mut self) {
        if let Some(overlay) = self.view().opened().and_then(as_overlay) {
            self.0 = Repr::Overlay(Arc::new(overlay));
        }
    }
}

fn as_overlay(opened: &Collection) -> Option<Overlay> {
    let (source, id) = opened.origin.as_ref()?;
    if !can_overlay(source, *id) || opened.is_flow || opened.keeps_entries_apart {
        return None;
    }
    let (mut changes, mut next) = (SmallVec::new(), id + 1);
    for entry in &opened.entries {
        let layout = entry.view().layout?;
        let is_as_parsed = layout.is_child_of(source, *id)
            && layout.slots().start == next
            && entry.view().has_original_key()
            && entry.role == Role::Own
            && !entry.has_new_comments();
        if !is_as_parsed {
            return None;
        }
        next = layout.slots().end;
        if !entry.value.view().is_value_of(layout) {
            changes.push(Change::Value(layout.value(), entry.value.clone()));
        }
    }
    (next == source.after(*id) && changes.len() <= MAX_CHANGES).then(|| Overlay {
        source: source.clone(),
        id: *id,
        changes,
    })
}

#[derive(Clone)]
pub(crate) struct Added<'a>(std::slice::Iter<'a, Change>);

impl<'a> Iterator for Added<'a> {
    type Item = (NodeRef<'a>, NodeRef<'a>);

    fn next(&mut self) -> Option<Self::Item> {
        self.0.find_map(|change| match change {
            Change::Added(key, value) => Some((key.view(), value.view())),
            Change::Value(..) => None,
        })
    }
}

/// The keys and values of an overlay, in their order.
#[derive(Clone)]
pub(crate) struct OverlayContents<'a> {
    overlay: &'a Overlay,
    children: Children<'a>,
    added: Added<'a>,
}

impl<'a> Iterator for OverlayContents<'a> {
    type Item = (Option<NodeRef<'a>>, NodeRef<'a>);

    fn next(&mut self) -> Option<Self::Item> {
        let Some(first) = self.children.next() else {
            return self.added.next().map(|(key, value)| (Some(key), value));
        };
        if !self.overlay.is_mapping() {
            return Some((None, self.overlay.value(first)));
        }
        let key = NodeRef::parsed(&self.overlay.source, first);
        Some((Some(key), self.overlay.value(self.children.next()?)))
    }
}
