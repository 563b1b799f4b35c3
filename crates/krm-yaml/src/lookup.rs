//! Indexes of long collections, so that a loop over their paths is not quadratic. Each is built when first needed.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use crate::Entry;
use crate::source::{SlotId, Source};

/// Below this, a search is quicker than an index.
const LONG: usize = 64;

/// The elements of the long sequences of one source.
#[derive(Debug, Default)]
pub(crate) struct Elements(Mutex<HashMap<SlotId, Vec<SlotId>>>);

/// It follows from the slots, so it cannot make two tapes differ.
impl PartialEq for Elements {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Source {
    pub(crate) fn element(&self, sequence: SlotId, index: usize) -> Option<SlotId> {
        if index < LONG {
            return self.children(sequence).nth(index);
        }
        let mut known = self
            .tape
            .elements
            .0
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        known
            .entry(sequence)
            .or_insert_with(|| self.children(sequence).collect())
            .get(index)
            .copied()
    }
}

/// Where the keys of an opened mapping are. Whatever can move or rename an entry must reset it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Keys {
    searches: usize,
    places: Option<Box<Places>>,
}

#[derive(Clone, Debug, Default)]
struct Places(HashMap<String, usize>);

impl Keys {
    /// Counts a search. An index pays only after many, and cannot stand for duplicate keys or a `<<`.
    pub(crate) fn prepare(&mut self, entries: &[Entry]) {
        if entries.len() < LONG {
            return;
        }
        self.searches += 1;
        if self.searches == LONG {
            self.places = Some(Box::default());
            entries
                .iter()
                .enumerate()
                .for_each(|(index, entry)| self.add(entry, index));
        }
    }

    pub(crate) fn add(&mut self, entry: &Entry, index: usize) {
        let Some(places) = &mut self.places else {
            return;
        };
        let key = entry
            .key()
            .and_then(|key| key.text())
            .filter(|&key| key != "<<");
        if key.is_none_or(|key| places.0.insert(key.to_owned(), index).is_some()) {
            self.places = None;
        }
    }

    /// `None` without an index, and otherwise the only place of the key, if it has one.
    pub(crate) fn find(&self, key: &str) -> Option<Option<usize>> {
        self.places
            .as_ref()
            .map(|places| places.0.get(key).copied())
    }
}
