//! Finding items by a label, so that one replacement for each of many items is not quadratic.

use std::collections::{BTreeSet, HashMap};

use krm_sdk::KubeObject;
use krm_sdk::query::LabelSelector;

/// For each key that a selector has asked about, the items with each value. It keeps the values
/// that an item has lost, so a hit must still be matched.
#[derive(Default)]
pub(crate) struct LabelIndex(HashMap<String, ByValue>);

type ByValue = HashMap<String, BTreeSet<usize>>;

impl LabelIndex {
    /// The positions of the items that may meet a selector, or `None` if any item may.
    pub(crate) fn candidates(
        &mut self,
        selector: &LabelSelector,
        items: &[KubeObject],
    ) -> Option<Vec<usize>> {
        for (key, _) in selector.equalities() {
            self.0.entry(key.to_owned()).or_insert_with(|| {
                let mut by_value = ByValue::new();
                for (position, item) in items.iter().enumerate() {
                    add(&mut by_value, item.label(key), position);
                }
                by_value
            });
        }
        let hits = selector
            .equalities()
            .map(|(key, value)| self.0[key].get(value));
        let fewest = hits.min_by_key(|hits| hits.map_or(0, BTreeSet::len))?;
        Some(fewest.into_iter().flatten().copied().collect())
    }

    /// Reads an item again, after an edit that may have changed its labels.
    pub(crate) fn refresh(&mut self, position: usize, item: &KubeObject) {
        for (key, by_value) in &mut self.0 {
            add(by_value, item.label(key), position);
        }
    }
}

fn add(by_value: &mut ByValue, value: Option<&str>, position: usize) {
    if let Some(value) = value {
        let positions = by_value.entry(value.to_owned()).or_default();
        positions.insert(position);
    }
}
