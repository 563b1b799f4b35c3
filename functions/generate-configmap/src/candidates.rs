//! The ConfigMaps that an entry can clash with, merge into or replace.

use std::collections::HashMap;

use krm_sdk::annotations::GENERATED_BY;
use krm_sdk::generated::Outputs;
use krm_sdk::{Error, KubeObject, Result};

use crate::config::Entry;
use crate::configmap::{effective, is_config_map};

/// A ConfigMap as the entries so far have left it. It joins the items only at the end, in one edit.
pub(crate) struct Candidate {
    pub(crate) object: KubeObject,
    pub(crate) base_name: String,
    /// It belongs to a subpackage.
    pub(crate) is_foreign: bool,
    pub(crate) origin: Origin,
}

pub(crate) enum Origin {
    Item(usize),
    Created { key: String, file: String },
}

/// The name of a ConfigMap without the hash that a generator gave it.
pub(crate) fn base_name(item: &KubeObject) -> &str {
    item.annotation(GENERATED_BY)
        .and_then(|marker| marker.rsplit('/').next())
        .unwrap_or(item.name())
}

#[derive(Default)]
pub(crate) struct Candidates {
    pub(crate) all: Vec<Candidate>,
    /// Indexes into `all`, by base name and then by namespace.
    by_name: HashMap<String, HashMap<String, Vec<usize>>>,
}

impl Candidates {
    pub(crate) fn among(items: &[KubeObject], outputs: &Outputs) -> Self {
        let mut candidates = Self::default();
        for (position, item) in items.iter().enumerate() {
            if is_config_map(item)
                && !item.is_local_config()
                && !outputs.stale().contains(&position)
            {
                candidates.add(Candidate {
                    object: item.clone(),
                    base_name: base_name(item).to_owned(),
                    is_foreign: !outputs.package().has(item),
                    origin: Origin::Item(position),
                });
            }
        }
        candidates
    }

    /// Returns the index of the new candidate.
    pub(crate) fn add(&mut self, candidate: Candidate) -> usize {
        let namespace = effective(candidate.object.namespace()).to_owned();
        let namesakes = self.by_name.entry(candidate.base_name.clone()).or_default();
        namesakes.entry(namespace).or_default().push(self.all.len());
        self.all.push(candidate);
        self.all.len() - 1
    }

    fn in_namespace_of(&self, entry: &Entry) -> &[usize] {
        let namesakes = self.by_name.get(&entry.name);
        let found = namesakes.and_then(|all| all.get(effective(Some(&entry.namespace))));
        found.map_or(&[], Vec::as_slice)
    }

    /// A ConfigMap of this package that has the entry's name and namespace.
    pub(crate) fn own_namesake(&self, entry: &Entry) -> Option<&Candidate> {
        let mut namesakes = self.in_namespace_of(entry).iter().map(|&at| &self.all[at]);
        namesakes.find(|other| !other.is_foreign)
    }

    /// The index of the one ConfigMap that an entry merges into or replaces.
    pub(crate) fn target_of(&self, entry: &Entry) -> Result<usize> {
        let mut found = self.in_namespace_of(entry).to_vec();
        if found.is_empty() && entry.namespace.is_empty() {
            let namesakes = self.by_name.get(&entry.name).into_iter();
            found.extend(namesakes.flat_map(HashMap::values).flatten());
            found.sort_unstable();
        }
        match found[..] {
            [index] => Ok(index),
            [] => Err(Error::new(format!(
                "ConfigMap {} does not exist; cannot merge or replace",
                entry.name
            ))),
            _ => {
                let several: Vec<_> = found
                    .iter()
                    .map(|&index| self.all[index].object.reference().to_string())
                    .collect();
                Err(Error::new(format!(
                    "ConfigMap {} is ambiguous, since multiple match: {}; give the entry a `namespace` that tells them apart",
                    entry.name,
                    several.join(", ")
                )))
            }
        }
    }
}
