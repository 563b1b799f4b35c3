//! Reading YAML as kubectl does. It follows YAML 1.1, where kpt and our own tree follow 1.2.

use std::collections::HashSet;

use krm_sdk::yaml::{Kind, NodeRef, Path, Step};

use crate::fault::Fault;

/// The type of a value. A `yes`, `no`, `on` or `off` without quotes is a boolean.
pub(crate) fn kind(value: NodeRef<'_>) -> Kind {
    match value.kind() {
        Kind::String if value.as_yaml_1_1_bool().is_some() => Kind::Bool,
        kind => kind,
    }
}

/// The name that a key has in the JSON that kubectl sends: a bare `on` becomes `true`.
pub(crate) fn key_name(key: NodeRef<'_>) -> Option<&str> {
    match key.as_yaml_1_1_bool() {
        Some(true) => Some("true"),
        Some(false) => Some("false"),
        None => key.text(),
    }
}

/// A fault for each key that a map has more than once. Only its last value would reach a cluster.
pub(crate) fn duplicate_keys(resource: NodeRef<'_>) -> Vec<Fault> {
    let mut faults = Vec::new();
    find_duplicates(resource, &mut Path::new(), &mut faults);
    faults
}

fn find_duplicates(collection: NodeRef<'_>, path: &mut Path, faults: &mut Vec<Fault>) {
    let (mut seen, mut reported) = (HashSet::new(), HashSet::new());
    for (index, entry) in collection.entries().enumerate() {
        let key = entry.key().and_then(key_name);
        if let Some(key) = key
            && !entry.is_merge()
            && !seen.insert(key)
            && reported.insert(key)
        {
            let message = format!("duplicate key '{key}'; only its last value would count");
            faults.push(Fault::at(path.clone().with(key), message));
        }
        // An alias has the faults of its anchor, which are reported there.
        if entry.value().text().is_none() && !entry.value().is_alias() {
            path.push(key.map_or(Step::Index(index), Step::from));
            find_duplicates(entry.value(), path, faults);
            path.pop();
        }
    }
}
