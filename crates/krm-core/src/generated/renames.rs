//! Finding the outputs that a config made under an earlier name.

use std::collections::HashSet;

use super::{Outputs, Record};
use crate::KubeObject;
use crate::context::ARGUMENTS_NAME;

/// An output of another config of the same function.
#[derive(Clone, Debug)]
pub(super) struct Foreign {
    pub(super) owner: String,
    pub(super) key: String,
    pub(super) position: usize,
}

/// A function keeps its owners apart from other functions' by a prefix, as in `helm:web`.
pub(super) fn prefix_and_name(owner: &str) -> (&str, &str) {
    owner.split_once(':').unwrap_or(("", owner))
}

impl Outputs {
    /// Whether no config of the package has the name of this owner. A config that is written inside
    /// a Kptfile has no name, so it never counts as gone.
    pub fn is_gone(&self, owner: &str) -> bool {
        let (_, name) = prefix_and_name(owner);
        name != ARGUMENTS_NAME && !name.contains(':') && !self.package.config_names.contains(name)
    }

    /// Counts the outputs of a config that `is_gone` as this one's, if it made any of the `keys` that
    /// this one is about to put. [`put`](Self::put) does so by itself for an output that keeps its name.
    pub fn follow_rename(
        &mut self,
        items: &[KubeObject],
        keys: &HashSet<&str>,
        is_gone: impl Fn(&Self, &str) -> bool,
    ) {
        let is_wanted = |other: &Foreign| keys.contains(&*other.key);
        let overlapping = self.foreign.iter().filter(|other| is_wanted(other));
        let mut owners = Vec::from_iter(overlapping.map(|other| other.owner.clone()));
        owners.sort();
        owners.dedup();
        for owner in owners {
            // A config that is out of sight may still exist, so then nothing of it may be removed.
            let mut outputs = self.foreign.iter().filter(|other| other.owner == owner);
            if is_gone(self, &owner) && (self.package.shows_configs || outputs.all(is_wanted)) {
                self.inherit(items, &owner, is_wanted);
            }
        }
    }

    /// Whether the item at a position was made by a config that is known to be gone.
    pub fn is_orphan(&self, position: usize) -> bool {
        let found = self
            .foreign
            .binary_search_by_key(&position, |it| it.position);
        self.package.shows_configs && found.is_ok_and(|at| self.is_gone(&self.foreign[at].owner))
    }

    /// Follows a rename if a config that is gone has made the resource that is about to be put.
    pub(super) fn follow_rename_to(&mut self, items: &[KubeObject], key: &str, new: &KubeObject) {
        let is_same = |other: &&Foreign| {
            items.get(other.position).is_some_and(|old| {
                // A later step may have moved it, or added to its name.
                old.is(new.group(), new.kind())
                    && old.name().contains(new.name())
                    && (other.key == key || old.id() == new.id())
                    && self.is_orphan(other.position)
            })
        };
        if let Some(same) = self.foreign.iter().find(is_same).cloned() {
            self.inherit(items, &same.owner, |other| other.position == same.position);
            self.previous.retain(|_, old| *old != [same.position]);
            self.previous.insert(key.to_owned(), vec![same.position]);
        }
    }

    fn inherit(&mut self, items: &[KubeObject], owner: &str, is_wanted: impl Fn(&Foreign) -> bool) {
        for other in self.foreign.extract_if(.., |other| other.owner == owner) {
            // What a step left behind when it was taken out is not to be removed any more.
            let record = items.get(other.position).and_then(Record::of);
            let is_ordinary = record.is_some_and(|it| it.step.is_none() && !it.is_draft);
            if is_wanted(&other) || !is_ordinary {
                self.stale.insert(other.position);
                self.previous
                    .entry(other.key)
                    .or_default()
                    .push(other.position);
            }
        }
    }
}
