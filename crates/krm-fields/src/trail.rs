//! A path that borrows its keys. Most fields that a scan passes are never reported or edited.

use krm_core::yaml::{NodeRef, Path, Step};

/// A trail with room for this many turns seldom has to grow.
pub(crate) const USUAL_DEPTH: usize = 12;

/// One step of a trail.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Turn<'a> {
    /// A key of a map.
    Key(&'a str),
    /// An element of a list.
    Index(usize),
}

impl Turn<'_> {
    pub(crate) fn is(self, step: &Step) -> bool {
        match (self, step) {
            (Self::Key(own), Step::Key(key)) => own == key,
            (Self::Index(own), Step::Index(index)) => own == *index,
            _ => false,
        }
    }
}

impl From<Turn<'_>> for Step {
    fn from(turn: Turn<'_>) -> Self {
        match turn {
            Turn::Key(key) => key.into(),
            Turn::Index(index) => index.into(),
        }
    }
}

/// The trail as a path that owns its keys.
pub fn to_path(trail: &[Turn<'_>]) -> Path {
    trail.iter().copied().collect()
}

/// The keys without the indexes, which still name the field after its list was reordered.
pub(crate) fn keys<'a>(trail: &[Turn<'a>]) -> impl DoubleEndedIterator<Item = &'a str> {
    trail.iter().filter_map(|turn| match *turn {
        Turn::Key(key) => Some(key),
        Turn::Index(_) => None,
    })
}

/// Calls `visit` on each map and list right below a node.
pub fn for_each_collection<'a>(node: NodeRef<'a>, mut visit: impl FnMut(Turn<'a>, NodeRef<'a>)) {
    if node.is_sequence() {
        for (index, element) in node
            .items()
            .enumerate()
            .filter(|(_, each)| each.text().is_none())
        {
            visit(Turn::Index(index), element);
        }
    } else {
        for (key, value) in node.fields().filter(|(_, value)| value.text().is_none()) {
            visit(Turn::Key(key), value);
        }
    }
}
