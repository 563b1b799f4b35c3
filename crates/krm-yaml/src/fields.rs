//! The iterator of [`NodeRef::fields`].

use std::sync::Arc;

use crate::NodeRef;
use crate::lookup::KeySlots;
use crate::overlay::{Added, Overlay};
use crate::source::Source;

pub(crate) enum Fields<'a> {
    /// Read from the source, with no list in between.
    Simple(&'a Arc<Source>, KeySlots<'a>, Option<&'a Overlay>),
    /// The new keys of an overlay, which follow those of its source.
    Added(Added<'a>),
    Listed(std::vec::IntoIter<(NodeRef<'a>, NodeRef<'a>)>),
    None,
}

impl<'a> Fields<'a> {
    #[inline]
    pub(crate) fn of(node: NodeRef<'a>) -> Self {
        match node.simple_keys() {
            Some((source, keys, overlay)) => Self::Simple(source, keys, overlay),
            None if node.is_mapping() => Self::Listed(node.pairs()),
            None => Self::None,
        }
    }

    #[inline(never)]
    fn next_of_the_rest(&mut self) -> Option<(&'a str, NodeRef<'a>)> {
        let with_text = |(key, value): (NodeRef<'a>, _)| Some((key.text()?, value));
        if let Self::Simple(_, _, Some(overlay)) = self {
            *self = Self::Added(overlay.added());
        }
        match self {
            Self::Added(pairs) => pairs.find_map(with_text),
            Self::Listed(pairs) => pairs.find_map(with_text),
            _ => None,
        }
    }
}

impl<'a> Iterator for Fields<'a> {
    type Item = (&'a str, NodeRef<'a>);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        match self {
            Self::Simple(source, keys, overlay) => {
                if let Some((key, slot)) = keys.next() {
                    let value = overlay.map_or(NodeRef::parsed(source, slot), |it| it.value(slot));
                    return Some((source.text.get(key.start()..key.end())?, value));
                }
                overlay.as_ref()?;
                self.next_of_the_rest()
            }
            Self::None => None,
            _ => self.next_of_the_rest(),
        }
    }
}
