//! Editing a mapping.

use std::collections::hash_map::Entry as Seen;
use std::collections::{HashMap, HashSet};

use crate::collection::Collection;
use crate::entry::Role;
use crate::lookup::Keys;
use crate::{Entry, Node, NodeRef};

/// A mapping opened for editing. [`Node::as_mapping_mut`] and [`Node::make_mapping`] give one.
///
/// Keys match by their text. An edit of a duplicate key leaves only the last, and an edit of a key inherited through
/// `<<` overrides it here.
#[derive(Clone, Debug, Default)]
pub struct Mapping(pub(crate) Collection, pub(crate) Keys);

impl Mapping {
    /// An empty mapping.
    pub fn new() -> Self {
        Self::default()
    }

    /// The value of a key.
    pub fn get(&self, key: &str) -> Option<NodeRef<'_>> {
        self.position(key)
            .map(|index| self.0.entries[index].value.view())
            .or_else(|| self.inherited(key))
    }

    /// The value of a key, to edit. Asking for it changes nothing.
    pub fn get_mut(&mut self, key: &str) -> Option<&mut Node> {
        let index = self.claim(key)?;
        Some(&mut self.0.entries[index].value)
    }

    /// The entry of a key, to edit its comments.
    pub fn entry_mut(&mut self, key: &str) -> Option<&mut Entry> {
        let index = self.claim(key)?;
        Some(&mut self.rearrange()[index])
    }

    /// The value of a key, which is added last as null if it is absent.
    pub fn get_or_insert(&mut self, key: &str) -> &mut Node {
        self.get_or_insert_as(key, || key.into())
    }

    pub(crate) fn get_or_insert_as(
        &mut self,
        key: &str,
        new_key: impl FnOnce() -> Node,
    ) -> &mut Node {
        let index = self
            .claim(key)
            .unwrap_or_else(|| self.append(Entry::new(Node::null()).with_key(new_key())));
        &mut self.0.entries[index].value
    }

    /// Sets a key as [`Node::set`] does. A new key goes last.
    pub fn insert(&mut self, key: &str, value: impl Into<Node>) {
        match self.claim(key) {
            Some(index) => self.0.entries[index].value.set(value),
            None => _ = self.append(Entry::new(value).with_key(key)),
        }
    }

    /// Puts an entry, with its comments, at `index` or else last. It replaces any entry with the same key. An entry
    /// with no key gets the key `null`.
    pub fn insert_entry(&mut self, index: usize, mut entry: Entry) {
        let key = entry.key.get_or_insert_with(Node::null).clone();
        if let Some(text) = key.view().text()
            && !entry.view().is_merge()
            && self.position(text).is_some()
        {
            self.rearrange().retain(|old| !old.view().has_key(text));
        }
        entry.role = Role::Own;
        if index < self.0.entries.len() {
            self.rearrange().insert(index, entry);
        } else {
            self.append(entry);
        }
    }

    /// Removes a key with its comments. If a `<<` supplies it, the other inherited keys are written out instead.
    /// Prefer [`remove_keys`](Self::remove_keys) in a loop.
    pub fn remove(&mut self, key: &str) -> Option<Entry> {
        let index = self.claim(key)?;
        let mut removed = self.rearrange().remove(index);
        self.0
            .entries
            .retain(|duplicate| !duplicate.view().has_key(key));
        if self.inherited(key).is_some() {
            self.inline_merges_without(&HashSet::from([key]));
        }
        removed.role = Role::Own;
        Some(removed)
    }

    /// Removes several keys as [`remove`](Self::remove) does, in one pass over the mapping.
    pub fn remove_keys<'k>(&mut self, keys: impl IntoIterator<Item = &'k str>) {
        let dropped: HashSet<&str> = keys.into_iter().collect();
        if dropped.is_empty() {
            return;
        }
        self.rearrange().retain(|entry| {
            let key = entry.key().and_then(NodeRef::text);
            entry.view().is_merge() || key.is_none_or(|key| !dropped.contains(key))
        });
        if dropped.iter().any(|key| self.inherited(key).is_some()) {
            self.inline_merges_without(&dropped);
        }
    }

    /// Where a key is among the [`entries`](Self::entries).
    pub fn position(&self, key: &str) -> Option<usize> {
        self.positions(key).next_back()
    }

    /// Where a key is, and its duplicates.
    fn positions(&self, key: &str) -> impl DoubleEndedIterator<Item = usize> {
        let entries = &self.0.entries;
        let candidates = self.1.candidates(entries, key);
        candidates.filter(move |&position| has_key(&entries[position], key))
    }

    /// Its entries as written: duplicate keys and `<<` too.
    pub fn entries(&self) -> &[Entry] {
        &self.0.entries
    }

    /// Its entries as written, to edit or reorder.
    pub fn entries_mut(&mut self) -> &mut [Entry] {
        self.rearrange()
    }

    /// Chooses between `{key: value}` and a line for each key. Inside a flow collection it stays flow.
    pub fn set_flow(&mut self, is_flow: bool) {
        self.0.is_flow = is_flow;
    }

    /// The entries, for a change that may move or rename one.
    pub(crate) fn rearrange(&mut self) -> &mut Vec<Entry> {
        self.1 = Keys::default();
        &mut self.0.entries
    }

    pub(crate) fn append(&mut self, entry: Entry) -> usize {
        self.1.add(&entry, self.0.entries.len());
        self.0.entries.push(entry);
        self.0.entries.len() - 1
    }

    /// The index of the entry that an edit of `key` must go to.
    fn claim(&mut self, key: &str) -> Option<usize> {
        let mut positions = self.positions(key);
        let (last, duplicates) = (positions.next_back(), Vec::from_iter(positions));
        for duplicate in duplicates {
            self.0.entries[duplicate].role = Role::Shadowed;
        }
        last.or_else(|| {
            let inherited = Entry::new(self.inherited(key)?).with_key(key);
            Some(self.append(Entry {
                role: Role::Inherited,
                ..inherited
            }))
        })
    }

    pub(crate) fn inherited(&self, key: &str) -> Option<NodeRef<'_>> {
        (self.1.candidates(&self.0.entries, "<<"))
            .map(|position| &self.0.entries[position])
            .filter(|entry| has_text_as_key(entry, "<<") && entry.view().is_merge())
            .find_map(|merge| merge.value.view().get_merged(key))
    }

    fn inline_merges_without(&mut self, dropped: &HashSet<&str>) {
        let whole = Node::from(self.clone());
        let inherited: Vec<Entry> = (whole.view().pairs())
            .filter(|(key, _)| {
                key.text()
                    .is_none_or(|key| !dropped.contains(key) && self.position(key).is_none())
            })
            .map(|(key, value)| Entry::new(value).with_key(key))
            .collect();
        let entries = self.rearrange();
        let is_merge = |entry: &Entry| entry.view().is_merge();
        let first = entries.iter().position(is_merge).unwrap_or(0);
        let merges: Vec<Entry> = entries.extract_if(.., |entry| is_merge(entry)).collect();
        entries.splice(first..first, inherited);
        // The comments of `<<` go to the entry that takes its place.
        if let Some(heir) = entries.get_mut(first) {
            let mut lines = Vec::new();
            for merge in merges.iter().map(Entry::view) {
                lines.extend(merge.head_lines().chain(merge.line_comment()));
            }
            lines.extend(heir.view().head_lines());
            heir.set_head_comment(Some(&lines.join("\n")));
        }
    }
}

#[inline]
fn has_key(entry: &Entry, key: &str) -> bool {
    has_text_as_key(entry, key) && (key != "<<" || !entry.view().is_merge())
}

#[inline]
fn has_text_as_key(entry: &Entry, text: &str) -> bool {
    entry.key.as_ref().is_some_and(|key| key.has_text(text))
}

/// Of equal keys the last value counts, in the place of the first.
impl FromIterator<Entry> for Mapping {
    fn from_iter<I: IntoIterator<Item = Entry>>(entries: I) -> Self {
        /// So few are quicker to compare than to hash.
        const FEW: usize = 12;
        let own = |entry: Entry| Entry {
            role: Role::Own,
            key: entry.key.or_else(|| Some(Node::null())),
            ..entry
        };
        let entries: Vec<Entry> = entries.into_iter().map(own).collect();
        let key = |at: usize| entries[at].key().and_then(NodeRef::text);
        let mut mapping = Self::new();
        if entries.len() <= FEW
            && (0..entries.len()).all(|at| (0..at).all(|earlier| key(earlier) != key(at)))
        {
            mapping.0.entries = entries;
            return mapping;
        }
        let mut places = HashMap::new();
        for entry in entries {
            let text = entry.key().and_then(NodeRef::text).map(str::to_owned);
            match text.map(|text| places.entry(text)) {
                Some(Seen::Occupied(place)) => mapping.0.entries[*place.get()] = entry,
                Some(Seen::Vacant(place)) => _ = place.insert(mapping.append(entry)),
                None => _ = mapping.append(entry),
            }
        }
        mapping
    }
}

impl<K: Into<Node>, V: Into<Node>> FromIterator<(K, V)> for Mapping {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(pairs: I) -> Self {
        pairs
            .into_iter()
            .map(|(key, value)| Entry::new(value).with_key(key))
            .collect()
    }
}
