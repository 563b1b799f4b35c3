//! Indexes of long collections, so that a loop over their paths is not quadratic. Each is built
//! when first needed.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};

use crate::Entry;
use crate::source::{Slot, SlotId, Source};

/// Below this, a search is quicker than an index.
pub(crate) const LONG: usize = 64;

/// The indexes of one source.
#[derive(Debug, Default)]
pub(crate) struct Indexes {
    /// The elements of each long sequence in their order, and the keys of each long mapping in the
    /// order of their text.
    children: Mutex<HashMap<SlotId, Vec<SlotId>>>,
}

/// They follow from the text and the slots, so they cannot make two tapes differ.
impl PartialEq for Indexes {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// The keys of a mapping that ends with `slots`, with their values' slots. No key may be a collection.
#[derive(Clone)]
pub(crate) struct KeySlots<'a> {
    slots: &'a [Slot],
    next: usize,
}

impl<'a> Iterator for KeySlots<'a> {
    type Item = (&'a Slot, SlotId);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let at = self.next;
        let (value, key) = (self.slots.get(at + 1)?, self.slots.get(at)?);
        self.next = if value.shape.is_collection() {
            value.link as usize
        } else {
            at + 2
        };
        Some((key, at as SlotId + 1))
    }
}

/// Keys that have different bits differ. There are [`LONG`] bits.
#[inline(always)]
pub(crate) fn bit_of_key(length: usize, first: u8) -> u64 {
    1 << ((length * 5 + usize::from(first)) % LONG)
}

/// Works out [`Slot::has_simple_keys`] for the mapping that has just ended.
pub(crate) fn are_simple_keys(text: &str, slots: &[Slot], mapping: SlotId) -> bool {
    let keys = KeySlots {
        slots,
        next: mapping as usize + 1,
    };
    let name_of = |key: &Slot| &text.as_bytes()[key.start()..key.end()];
    // A key is compared with the others only if an earlier one has its bit.
    let mut seen = 0_u64;
    for (count, (key, value)) in keys.clone().enumerate() {
        let (Some(length), Some(&first)) = (key.plain_length(), text.as_bytes().get(key.start()))
        else {
            return false;
        };
        let bit = bit_of_key(length, first);
        let mut earlier = keys.clone().take_while(|(_, other)| *other < value);
        if first == b'<'
            || count == LONG
            || seen & bit != 0 && earlier.any(|(other, _)| name_of(other) == name_of(key))
        {
            return false;
        }
        seen |= bit;
    }
    true
}

/// As `==`. For the short texts that keys are, two words are quicker than a call of `memcmp`.
#[inline(always)]
fn is_same_name(a: &[u8], b: &[u8]) -> bool {
    match a.len() {
        4..=8 => a.first_chunk::<4>() == b.first_chunk() && a.last_chunk::<4>() == b.last_chunk(),
        9..=16 => a.first_chunk::<8>() == b.first_chunk() && a.last_chunk::<8>() == b.last_chunk(),
        // Long keys often share their start, as `config.kubernetes.io/` is.
        _ => a.last() == b.last() && a == b,
    }
}

impl Source {
    /// The keys of a mapping that [has simple ones](Slot::has_simple_keys).
    #[inline(always)]
    pub(crate) fn simple_keys(&self, id: SlotId) -> Option<KeySlots<'_>> {
        let slot = self
            .tape
            .slots
            .get(id as usize)
            .filter(|slot| slot.has_simple_keys)?;
        Some(KeySlots {
            slots: self.tape.slots.get(..slot.link as usize)?,
            next: id as usize + 1,
        })
    }

    /// The value of one of those keys.
    #[inline(always)]
    pub(crate) fn simple_value(&self, mut keys: KeySlots<'_>, name: &str) -> Option<SlotId> {
        let has_name = |key: &Slot| {
            key.end() - key.start() == name.len()
                && (self
                    .text
                    .as_bytes()
                    .get(key.start()..key.start() + name.len()))
                .is_some_and(|written| is_same_name(written, name.as_bytes()))
        };
        keys.find(|(key, _)| has_name(key)).map(|(_, value)| value)
    }

    /// Whether a collection has more than [`LONG`] entries.
    #[inline]
    pub(crate) fn is_long(&self, collection: SlotId) -> bool {
        if self.slot(collection).has_simple_keys {
            return false;
        }
        let most = if self.slot(collection).shape.is_mapping() {
            2 * LONG
        } else {
            LONG
        };
        let slots = (self.after(collection) - collection) as usize;
        slots > most && self.children(collection).nth(most).is_some()
    }

    pub(crate) fn element(&self, sequence: SlotId, index: usize) -> Option<SlotId> {
        if index < LONG {
            return self.children(sequence).nth(index);
        }
        let children = &self.tape.indexes.children;
        let mut known = children.lock().unwrap_or_else(PoisonError::into_inner);
        known
            .entry(sequence)
            .or_insert_with(|| self.children(sequence).collect())
            .get(index)
            .copied()
    }

    /// The value of the last key of a mapping that has this text, even if that key is a `<<`.
    pub(crate) fn last_value(&self, mapping: SlotId, name: &str) -> Option<SlotId> {
        let last = match self.is_long(mapping) {
            true => self.keys_named(mapping, name).pop(),
            false => self
                .children(mapping)
                .step_by(2)
                .filter(|&key| self.has_text(key, name))
                .last(),
        };
        last.map(|key| self.after(key))
    }

    /// The keys of a mapping that have this text, in the order in which they are written.
    pub(crate) fn keys_named(&self, mapping: SlotId, name: &str) -> Vec<SlotId> {
        if !self.is_long(mapping) {
            let keys = self.children(mapping).step_by(2);
            return keys.filter(|&key| self.has_text(key, name)).collect();
        }
        let text_of = |key: &SlotId| self.scalar_text(self.resolve(*key));
        let children = &self.tape.indexes.children;
        let mut known = children.lock().unwrap_or_else(PoisonError::into_inner);
        let sorted = known.entry(mapping).or_insert_with(|| {
            let mut keys: Vec<_> = self.children(mapping).step_by(2).collect();
            keys.sort_by_key(text_of);
            keys
        });
        let first = sorted.partition_point(|key| text_of(key) < Some(name));
        let named = sorted[first..].iter().copied();
        named.take_while(|key| text_of(key) == Some(name)).collect()
    }
}

/// Where the keys of an opened mapping are. Whatever can move or rename an entry must reset it.
#[derive(Debug, Default)]
pub(crate) struct Keys {
    searches: AtomicUsize,
    places: OnceLock<Box<Places>>,
}

/// A copy starts without an index, since most copies are searched only a few times.
impl Clone for Keys {
    fn clone(&self) -> Self {
        Self::default()
    }
}

/// The positions of the entries that have each key. There are several for a duplicate key.
#[derive(Debug, Default)]
struct Places(HashMap<String, Vec<usize>>);

impl Places {
    fn add(&mut self, entry: &Entry, position: usize) {
        if let Some(key) = entry.key().and_then(|key| key.text()) {
            self.0.entry(key.to_owned()).or_default().push(position);
        }
    }
}

impl Keys {
    /// The positions, in order, of the entries that may have this key. That is all of them until
    /// a long mapping has been searched often enough for an index to pay.
    pub(crate) fn candidates(
        &self,
        entries: &[Entry],
        key: &str,
    ) -> impl DoubleEndedIterator<Item = usize> + use<'_> {
        let uses_index =
            entries.len() >= LONG && self.searches.fetch_add(1, Ordering::Relaxed) >= LONG;
        let (unindexed, indexed) = if uses_index {
            let places = self.places.get_or_init(|| {
                let mut places = Box::<Places>::default();
                for (position, entry) in entries.iter().enumerate() {
                    places.add(entry, position);
                }
                places
            });
            (0..0, places.0.get(key).map_or(&[][..], Vec::as_slice))
        } else {
            (0..entries.len(), &[][..])
        };
        unindexed.chain(indexed.iter().copied())
    }

    pub(crate) fn add(&mut self, entry: &Entry, position: usize) {
        if let Some(places) = self.places.get_mut() {
            places.add(entry, position);
        }
    }
}

#[test]
fn a_long_mapping_is_searched_through_its_index_whatever_it_holds() {
    let keys: String = (0..1000).map(|number| format!("k{number}: 1\n")).collect();
    let mut node = crate::Node::parse(format!("<<: {{base: 1}}\n{keys}k7: 2\n")).unwrap();
    let mapping = node.as_mapping_mut().unwrap();
    for number in 0..LONG {
        mapping.insert(&format!("k{number}"), 3);
    }
    mapping.insert("new", 3);
    let compared = |key| Vec::from_iter(mapping.1.candidates(mapping.entries(), key));
    assert_eq!(compared("k7"), [8, 1001]);
    assert_eq!(compared("new"), [1002]);
    assert_eq!(compared("absent"), []);
}
