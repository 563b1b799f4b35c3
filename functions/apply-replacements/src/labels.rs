//! Finding items by a label, so that one replacement for each of many items is not quadratic.

use std::collections::{BTreeSet, HashMap};

use krm_sdk::KubeObject;
use krm_sdk::query::LabelSelector;

/// For each key that a selector has asked about, the items with each value. It keeps the values
/// that an item has lost, so a hit must still be matched.
#[derive(Default)]
pub(crate) struct LabelIndex(HashMap<String, HashMap<String, BTreeSet<usize>>>);

impl LabelIndex {
    /// The positions of the items that may meet a selector, or `None` if any item may.
    pub(crate) fn candidates(
        &mut self,
        selector: &LabelSelector,
        items: &[KubeObject],
    ) -> Option<Vec<usize>> {
        for (key, _) in selector.equalities() {
            self.0.entry(key.to_owned()).or_insert_with(|| {
                let mut by_value = HashMap::<_, BTreeSet<_>>::new();
                for (position, item) in items.iter().enumerate() {
                    if let Some(value) = item.label(key) {
                        by_value
                            .entry(value.to_owned())
                            .or_default()
                            .insert(position);
                    }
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
            if let Some(value) = item.label(key) {
                by_value
                    .entry(value.to_owned())
                    .or_default()
                    .insert(position);
            }
        }
    }
}
