//! Merges values files and inline values. Each scalar keeps its spelling, for helm to interpret.

use std::collections::HashMap;

use krm_sdk::yaml::{Mapping, Node, NodeRef, Path};
use krm_sdk::{Code, Results};

use crate::config::{Chart, MergeMode};

/// The values to give helm. `files` are in the config's order, each with its name.
pub(crate) fn merge(chart: &Chart, files: &[(&str, Node)], results: &mut Results) -> Node {
    let empty = Node::from(Mapping::new());
    let inline = chart.inline_values.as_ref().unwrap_or(&empty);
    match chart.mode {
        MergeMode::Replace => inline.clone(),
        MergeMode::Merge => files_over_inline(chart, inline, files, results),
        MergeMode::Override => first_file_wins(chart, inline, files, results),
        MergeMode::Helm => {
            let sources = files.iter().map(|(_, file)| file).chain([inline]);
            sources.fold(empty.clone(), |weaker, source| {
                overlay(source.view(), weaker.view(), MergeMode::Helm)
            })
        }
    }
}

fn first_file_wins(
    chart: &Chart,
    inline: &Node,
    files: &[(&str, Node)],
    results: &mut Results,
) -> Node {
    let mut earlier = Node::from(Mapping::new());
    for (name, file) in files {
        let mut lost = disagreements(&earlier, file);
        lost.retain(|path| inline.at(path).is_none());
        if !lost.is_empty() {
            let facts = format!(
                "an earlier values file wins over `{name}` for {}",
                list(&lost)
            );
            if chart.names_mode {
                results.info(format!(
                    "{facts}; `valuesMerge: helm` would let the later file win"
                ));
            } else {
                let advice = "set `valuesMerge: helm` to let the later file win, as `helm -f` does, or \
                              `valuesMerge: override` if you mean this";
                results.fault(Code::BadValue, format!("{facts}; {advice}"));
            }
        }
        earlier = overlay(earlier.view(), file.view(), MergeMode::Override);
    }
    overlay(inline.view(), earlier.view(), MergeMode::Override)
}

fn files_over_inline(
    chart: &Chart,
    inline: &Node,
    files: &[(&str, Node)],
    results: &mut Results,
) -> Node {
    let inline = without_nulls(inline.view());
    let (mut merged, mut as_written) = (inline.clone(), inline.clone());
    for (_, file) in files {
        merged = overlay(file.view(), merged.view(), MergeMode::Merge);
        as_written = overlay(file.view(), as_written.view(), MergeMode::Override);
    }
    // With no file named, the one file is the chart's own. Only what the user has written can be a mistake.
    let written = if chart.options.values.values_files.is_empty() {
        inline
    } else {
        as_written
    };
    let mut ignored = disagreements(&written, &merged);
    ignored.retain(|path| {
        written
            .at(path)
            .is_some_and(|it| gives_way(it, MergeMode::Merge))
    });
    if !ignored.is_empty() {
        let message = format!(
            "`valuesMerge: merge` would ignore the false or empty value of {}; use `valuesMerge: helm`, \
             or remove the value",
            list(&ignored)
        );
        results.fault(Code::BadValue, message);
    }
    merged
}

fn list(keys: &[Path]) -> String {
    let quoted: Vec<_> = keys.iter().map(|path| format!("`{path}`")).collect();
    quoted.join(", ")
}

fn disagreements(stronger: &Node, weaker: &Node) -> Vec<Path> {
    let mut found = Vec::new();
    find_disagreements(stronger.view(), weaker.view(), &mut Path::new(), &mut found);
    found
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
    let is_empty_map = value.is_mapping() && value.is_empty();
    match mode {
        MergeMode::Helm => false,
        MergeMode::Merge => is_empty_map || is_zero,
        MergeMode::Override | MergeMode::Replace => is_empty_map,
    }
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
