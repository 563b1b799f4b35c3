//! Telling a new resource from an old one that a script has rebuilt, as `dict(item)` does.

use std::collections::{HashMap, HashSet};

use krm_sdk::{KubeObject, ResourceId};

/// The items whose own dicts are no longer in the list.
#[derive(Default)]
pub(super) struct Vacancies {
    by_id: HashMap<ResourceId, usize>,
    by_place: HashMap<(String, usize), usize>,
    filled: HashSet<usize>,
}

impl Vacancies {
    pub(super) fn of(sent: &[KubeObject], kept: impl Iterator<Item = usize>) -> Self {
        let (mut vacancies, kept) = (Self::default(), HashSet::<usize>::from_iter(kept));
        for (position, item) in sent.iter().enumerate() {
            if !kept.contains(&position) {
                vacancies.by_id.insert(item.id(), position);
                vacancies
                    .by_place
                    .extend(place_of(item).map(|place| (place, position)));
            }
        }
        vacancies
    }

    /// Whether the object is the first to have the identity, or the file and index, of such an item.
    pub(super) fn fill_with(&mut self, object: &KubeObject) -> bool {
        let by_place = || self.by_place.get(&place_of(object)?);
        let position = self.by_id.get(&object.id()).or_else(by_place);
        position.is_some_and(|&position| self.filled.insert(position))
    }
}

fn place_of(object: &KubeObject) -> Option<(String, usize)> {
    Some((object.file()?.to_owned(), object.index()?))
}
