//! Finds the slips that make a function pass over something in silence.

use krm_core::yaml::{Path, nearest_name};
use krm_core::{KubeObject, Results, Scope};

/// Warns of each key of the map at `path` that is not among `known`.
pub fn warn_of_unknown_keys(
    object: &KubeObject,
    path: &Path,
    known: &[&str],
    results: &mut Results,
) {
    for key in unknown_keys(object, path, known) {
        warn_of_key(
            object,
            path,
            key,
            nearest_name(key, known.to_vec()),
            results,
        );
    }
}

/// For a map that may have other keys: warns only of one that is close to a known key which the map
/// lacks.
pub fn warn_of_misspelt_keys(
    object: &KubeObject,
    path: &Path,
    known: &[&str],
    results: &mut Results,
) {
    let is_absent = |key: &&str| object.at(path.clone().with(*key)).is_none();
    for key in unknown_keys(object, path, known) {
        if let Some(nearest) = nearest_name(key, known.iter().copied().filter(is_absent)) {
            warn_of_key(object, path, key, Some(nearest), results);
        }
    }
}

fn unknown_keys<'a>(object: &'a KubeObject, path: &Path, known: &[&str]) -> Vec<&'a str> {
    let pairs = object.at(path).into_iter().flat_map(|map| map.pairs());
    let keys = pairs.filter_map(|(key, _)| key.text());
    keys.filter(|key| !known.contains(key)).collect()
}

fn warn_of_key(
    object: &KubeObject,
    map: &Path,
    key: &str,
    nearest: Option<&str>,
    results: &mut Results,
) {
    let path = map.clone().with(key);
    let hint = nearest.map(|nearest| format!("; did you mean `{nearest}`?"));
    let message = format!("unknown field `{path}`{}", hint.unwrap_or_default());
    results.warning(message).at(object, path);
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
