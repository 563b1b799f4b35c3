//! Merges values files and inline values. Each scalar keeps its spelling, for helm to interpret.

use std::collections::HashMap;

use krm_sdk::Results;
use krm_sdk::yaml::{Mapping, Node, NodeRef, Path};

use crate::config::MergeMode;

/// The values to give helm. `files` are in the config's order, each with its name.
pub(crate) fn merge(
    mode: MergeMode,
    inline: Option<&Node>,
    files: &[(&str, Node)],
    results: &mut Results,
) -> Node {
    let inline = inline.cloned().unwrap_or_else(|| Mapping::new().into());
    match mode {
        MergeMode::Replace => inline,
        MergeMode::Merge => files
            .iter()
            .fold(without_nulls(inline.view()), |weaker, (_, file)| {
                overlay(file.view(), weaker.view(), mode)
            }),
        MergeMode::Override => {
            let mut earlier = Node::from(Mapping::new());
            for (name, file) in files {
                let mut lost = Vec::new();
                find_disagreements(earlier.view(), file.view(), &mut Path::new(), &mut lost);
                lost.retain(|path| inline.at(path).is_none());
                if !lost.is_empty() {
                    let keys: Vec<_> = lost.iter().map(|path| format!("`{path}`")).collect();
                    results.warning(format!(
                        "an earlier values file wins over `{name}` for {}; `helm -f` would let the \
                         later file win, as does `valuesMerge: merge`",
                        keys.join(", ")
                    ));
                }
                earlier = overlay(earlier.view(), file.view(), mode);
            }
            overlay(inline.view(), earlier.view(), mode)
        }
    }
}

/// Lays one value over another. Maps merge key by key, and all else is taken whole.
pub(crate) fn overlay(stronger: NodeRef<'_>, weaker: NodeRef<'_>, mode: MergeMode) -> Node {
    if !stronger.is_mapping() || !weaker.is_mapping() {
        let takes_weaker = gives_way(stronger, mode);
        return if takes_weaker { weaker } else { stronger }.to_node();
    }
    let mut unmatched = by_key(weaker);
    let mut pairs = Vec::new();
    for (key, value) in stronger.pairs() {
        pairs.push(match unmatched.remove(&key.text()) {
            Some(below) => (key, overlay(value, below, mode)),
            None => (key, value.to_node()),
        });
    }
    let rest = weaker
        .pairs()
        .filter(|(key, _)| unmatched.contains_key(&key.text()));
    pairs.extend(rest.map(|(key, value)| (key, value.to_node())));
    Mapping::from_iter(pairs).into()
}

/// Whether a value counts as absent when there is a weaker one.
fn gives_way(value: NodeRef<'_>, mode: MergeMode) -> bool {
    let is_zero = value.is_null()
        || value.as_f64() == Some(0.0)
        || value.as_str() == Some("")
        || value.as_yaml_1_1_bool() == Some(false)
        || value.is_sequence() && value.is_empty();
    value.is_mapping() && value.is_empty() || mode == MergeMode::Merge && is_zero
}

fn without_nulls(value: NodeRef<'_>) -> Node {
    if !value.is_mapping() {
        return value.to_node();
    }
    let present = value.pairs().filter(|(_, value)| !value.is_null());
    Mapping::from_iter(present.map(|(key, value)| (key, without_nulls(value)))).into()
}

/// Finds the keys at which `weaker` has a value that `stronger` replaces by another.
fn find_disagreements(
    stronger: NodeRef<'_>,
    weaker: NodeRef<'_>,
    path: &mut Path,
    found: &mut Vec<Path>,
) {
    if stronger.is_mapping() && weaker.is_mapping() {
        let below = by_key(weaker);
        for (key, value) in stronger.pairs() {
            if let Some(&other) = below.get(&key.text()) {
                path.push(key.text().unwrap_or_default());
                find_disagreements(value, other, path, found);
                path.pop();
            }
        }
    } else if stronger != weaker && !gives_way(stronger, MergeMode::Override) {
        found.push(path.clone());
    }
}

fn by_key(map: NodeRef<'_>) -> HashMap<Option<&str>, NodeRef<'_>> {
    map.pairs()
        .map(|(key, value)| (key.text(), value))
        .collect()
}
