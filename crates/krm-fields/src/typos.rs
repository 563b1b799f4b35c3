//! Finds the slips that make a function pass over something in silence.

use krm_core::host::Mismatch;
use krm_core::yaml::{Path, nearest_name};
use krm_core::{Code, KubeObject, Results, Scope, Selector, slips};

use crate::FieldSpec;

/// Reports each key of the map at `path` that is not among `known`.
pub fn report_unknown_keys(
    object: &KubeObject,
    path: &Path,
    known: &[&str],
    results: &mut Results,
) {
    for key in unknown_keys(object, path, known) {
        report_key(object, path, key, known, results);
    }
}

/// For a map that may have other keys: reports only one that is close to a known key which the map
/// lacks.
pub fn report_misspelt_keys(
    object: &KubeObject,
    path: &Path,
    known: &[&str],
    results: &mut Results,
) {
    for key in unknown_keys(object, path, known) {
        if nearest_absent(object, path, key, known).is_some() {
            report_key(object, path, key, known, results);
        }
    }
}

fn nearest_absent<'a>(
    object: &KubeObject,
    map: &Path,
    key: &str,
    known: &[&'a str],
) -> Option<&'a str> {
    let is_absent = |key: &&str| object.at(map.clone().with(*key)).is_none();
    nearest_name(key, known.iter().copied().filter(is_absent))
}

/// Says which slip keeps a selector from matching, if it matches none of the items.
pub fn slip_in(selector: &Selector, items: &[KubeObject]) -> Option<String> {
    if items.iter().any(|item| selector.matches(item)) {
        return None;
    }
    items
        .iter()
        .find_map(|item| Mismatch::advice(&selector.mismatches(item)))
}

/// Reports each field spec whose kind is a slip for the kind of an item.
pub fn report_misspelt_kinds(specs: &[FieldSpec], items: &[KubeObject], results: &mut Results) {
    for spec in specs {
        if let Some(advice) = slip_in(&Selector::new().kind(&spec.kind), items) {
            results.fault(
                Code::NearMiss,
                format!("in the field spec for `{}`, {advice}", spec.path),
            );
        }
    }
}

fn unknown_keys<'a>(object: &'a KubeObject, path: &Path, known: &[&str]) -> Vec<&'a str> {
    let pairs = object.at(path).into_iter().flat_map(|map| map.pairs());
    let keys = pairs.filter_map(|(key, _)| key.text());
    keys.filter(|key| !known.contains(key)).collect()
}

fn report_key(object: &KubeObject, map: &Path, key: &str, known: &[&str], results: &mut Results) {
    let path = map.clone().with(key);
    let nearest = nearest_absent(object, map, key, known);
    let hint = nearest
        .or(nearest_name(key, known.to_vec()))
        .map(|nearest| format!("; did you mean `{nearest}`?"));
    let message = format!("unknown field `{path}`{}", hint.unwrap_or_default());
    results
        .push(slips::unknown_key(message, key, nearest))
        .at(object, path);
}

/// Whether a policy's rule, with these API groups and these kinds or resource names, seems to be
/// meant for `item`. The rule may confuse `Deployment` with `deployments`, or the group with the
/// API version, or give a built-in kind the wrong group.
pub fn rule_is_meant_for(item: &KubeObject, groups: &[&str], names: &[&str]) -> bool {
    let singular = item.kind().to_lowercase();
    let plural = english_plural(&singular);
    let is_its_name =
        |name: &&str| name.eq_ignore_ascii_case(&singular) || name.eq_ignore_ascii_case(&plural);
    let is_its_group = |group: &&str| ["*", item.group(), item.api_version()].contains(group);
    // A custom resource may share its kind with a built-in one, but its group always has a dot.
    let can_mean_no_other = Scope::of(item.group(), item.kind()).is_some()
        && !groups.iter().any(|group| group.contains('.'));
    names.iter().any(is_its_name)
        && (groups.is_empty() || groups.iter().any(is_its_group) || can_mean_no_other)
}

/// The resource name of a kind that is given in lower case. Of the built-in kinds, only Endpoints
/// is irregular.
pub fn english_plural(word: &str) -> String {
    let ends_in = |endings: &[&str]| endings.iter().any(|ending| word.ends_with(ending));
    match word.strip_suffix('y') {
        _ if word == "endpoints" => word.to_owned(),
        Some(stem) if !stem.ends_with(['a', 'e', 'i', 'o', 'u']) => format!("{stem}ies"),
        _ if ends_in(&["s", "x", "z", "ch", "sh"]) => format!("{word}es"),
        _ => format!("{word}s"),
    }
}
