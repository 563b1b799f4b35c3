//! A path that borrows its keys. Most fields that a scan passes are never reported or edited.

use krm_core::yaml::{Path, Step};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Turn<'a> {
    Key(&'a str),
    Index(usize),
}

pub(super) fn to_path(trail: &[Turn<'_>]) -> Path {
    let steps = trail.iter().map(|turn| match *turn {
        Turn::Key(key) => Step::from(key),
        Turn::Index(index) => Step::Index(index),
    });
    steps.collect()
}

/// The keys without the indexes, which still name the field after its list was reordered.
pub(super) fn keys<'a>(trail: &[Turn<'a>]) -> impl DoubleEndedIterator<Item = &'a str> {
    trail.iter().filter_map(|turn| match *turn {
        Turn::Key(key) => Some(key),
        Turn::Index(_) => None,
    })
}
