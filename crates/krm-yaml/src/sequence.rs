//! Editing a sequence.

use crate::collection::Collection;
use crate::{Entry, Node};

/// A sequence opened for editing. [`Node::as_sequence_mut`] and [`Node::make_sequence`] give one.
#[derive(Clone, Debug, Default)]
pub struct Sequence(pub(crate) Collection);

impl Sequence {
    /// An empty sequence.
    pub fn new() -> Self {
        Self::default()
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.0.entries.len()
    }

    /// Whether it has no elements.
    pub fn is_empty(&self) -> bool {
        self.0.entries.is_empty()
    }

    /// The element at an index, to edit.
    pub fn get_mut(&mut self, index: usize) -> Option<&mut Node> {
        self.0.entries.get_mut(index).map(Entry::value_mut)
    }

    /// Every element, to edit.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Node> {
        self.0.entries.iter_mut().map(Entry::value_mut)
    }

    /// Adds an element last, and returns it.
    pub fn push(&mut self, value: impl Into<Node>) -> &mut Node {
        self.0.entries.push_mut(Entry::new(value)).value_mut()
    }

    /// Its elements with their comments.
    pub fn entries(&self) -> &[Entry] {
        &self.0.entries
    }

    /// Its elements with their comments, to insert, remove or reorder. The key of an entry put here is ignored.
    pub fn entries_mut(&mut self) -> &mut Vec<Entry> {
        &mut self.0.entries
    }

    /// Chooses between `[a, b]` and a line for each element. Inside a flow collection it stays flow.
    pub fn set_flow(&mut self, is_flow: bool) {
        self.0.is_flow = is_flow;
    }

    /// Says that the reader will make a document of each element, as kpt does. An alias from one element into another
    /// is then written only if the input had it; any other is expanded.
    pub fn keep_elements_apart(&mut self) {
        self.0.keeps_entries_apart = true;
    }
}

impl FromIterator<Entry> for Sequence {
    fn from_iter<I: IntoIterator<Item = Entry>>(entries: I) -> Self {
        Self(Collection {
            entries: entries.into_iter().collect(),
            ..Collection::default()
        })
    }
}

impl<T: Into<Node>> FromIterator<T> for Sequence {
    fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Self {
        values.into_iter().map(Entry::new).collect()
    }
}
