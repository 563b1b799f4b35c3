//! Finding the items that a resource replaces, without reading all of them for each resource.

use std::collections::HashMap;

use krm_sdk::KubeObject;
use krm_sdk::generated::OwnPackage;

use crate::FUNCTION_ANNOTATIONS;

/// A group, kind, namespace and name, and optionally a file.
type Key = ([String; 4], Option<String>);

#[derive(Default)]
pub(crate) struct Index {
    /// Each item is here without its file, and again with it.
    positions: HashMap<Key, Vec<usize>>,
    /// For each file of the package, the index that a new document at its end gets.
    file_ends: HashMap<String, usize>,
}

impl Index {
    pub(crate) fn of(config: &KubeObject, items: &[KubeObject]) -> Self {
        let (mut index, package) = (Self::default(), OwnPackage::of(config, items));
        for (position, item) in items.iter().enumerate() {
            index.add(item, position);
            if let Some(file) = item.file().filter(|_| package.has(item)) {
                let end = index.file_ends.entry(file.to_owned()).or_default();
                *end = (*end).max(item.index().unwrap_or(0)).saturating_add(1);
            }
        }
        index
    }

    /// An item that declares a function is never replaced, so it is left out.
    pub(crate) fn add(&mut self, item: &KubeObject, position: usize) {
        let is_set = |key| item.annotation(key).is_some_and(|value| !value.is_empty());
        if FUNCTION_ANNOTATIONS.into_iter().any(is_set) {
            return;
        }
        for file in std::iter::once(None).chain(item.file().map(Some)) {
            self.positions
                .entry(key(item, file))
                .or_default()
                .push(position);
        }
    }

    /// The positions of the items with the resource's identity, in one file or in any.
    pub(crate) fn find(&self, resource: &KubeObject, file: Option<&str>) -> &[usize] {
        self.positions
            .get(&key(resource, file))
            .map_or(&[], Vec::as_slice)
    }

    /// The index for one more document at the end of a file.
    pub(crate) fn take_place_in(&mut self, file: &str) -> usize {
        let end = self.file_ends.entry(file.to_owned()).or_default();
        std::mem::replace(end, end.saturating_add(1))
    }
}

fn key(item: &KubeObject, file: Option<&str>) -> Key {
    let namespace = item.namespace().unwrap_or_default();
    let identity = [item.group(), item.kind(), namespace, item.name()];
    (identity.map(str::to_owned), file.map(str::to_owned))
}
