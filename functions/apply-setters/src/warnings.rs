//! Slips after which a run would pass, and a placeholder would be shipped.

use std::collections::BTreeSet;

use krm_sdk::yaml::nearest_name;
use krm_sdk::{Context, KubeObject, Results};
use krm_setters::near_marks;

use crate::Setters;

/// Each of these unused setters is compared with every marked one.
const MAX_NAMES_TO_COMPARE: usize = 200;
const MAX_NAMES_TO_SHOW: usize = 20;

/// Warns of a config that gives no setters, or has some under a misspelling of `data`.
pub(crate) fn about_config(context: &Context, results: &mut Results) {
    let Some(config) = context.config() else {
        return;
    };
    let has_data = config
        .root()
        .get("data")
        .is_some_and(|data| !data.is_empty());
    let keys = config.root().pairs().filter_map(|(key, _)| key.text());
    let mut other_keys = keys.filter(|key| {
        !matches!(
            *key,
            "apiVersion" | "kind" | "metadata" | "data" | "immutable"
        )
    });
    let misspelt = other_keys
        .clone()
        .find(|key| nearest_name(key, ["data"]).is_some());
    let message = match (misspelt, other_keys.next()) {
        (Some(key), _) => format!("the config's key `{key}` is ignored; did you mean `data`?"),
        _ if has_data => return,
        (None, Some(key)) => {
            format!("the config has no `data`, so it gives no setters; `{key}` is ignored")
        }
        (None, None) => "the config has no `data`, so it gives no setters".to_owned(),
    };
    results.warning(message).about(config);
}

/// Gives one warning for all the setters that no mark refers to, since several packages may share
/// a config. Those that look like a marked setter without a value come first.
pub(crate) fn about_unused_setters(
    context: &Context,
    setters: &Setters<'_>,
    marked: &BTreeSet<String>,
    results: &mut Results,
) {
    let unused: Vec<_> = setters
        .keys()
        .filter(|name| !marked.contains(**name))
        .collect();
    if unused.is_empty() {
        return;
    }
    let without_value = marked
        .iter()
        .map(String::as_str)
        .filter(|name| !setters.contains_key(name));
    let without_value: Vec<_> = without_value.collect();
    let (mut described, mut others) = (Vec::new(), Vec::new());
    for name in unused.iter().take(MAX_NAMES_TO_COMPARE) {
        match nearest_name(name, without_value.iter().copied()) {
            Some(nearest) => described.push(format!("`{name}` (did you mean `{nearest}`?)")),
            None => others.push(format!("`{name}`")),
        }
    }
    described.append(&mut others);
    described.truncate(MAX_NAMES_TO_SHOW);
    if unused.len() > described.len() {
        described.push(format!("and {} more", unused.len() - described.len()));
    }
    let noun = if unused.len() == 1 {
        "setter"
    } else {
        "setters"
    };
    let warning = results.warning(format!("no field uses the {noun} {}", described.join(", ")));
    if let Some(config) = context.config().filter(|config| config.file().is_some()) {
        warning.about(config);
    }
}

pub(crate) fn about_near_marks(item: &KubeObject, results: &mut Results) {
    for near in near_marks(item) {
        let message = format!(
            "a comment here looks like a `kpt-set` mark, but sets nothing: {}",
            near.advice
        );
        results.warning(message).at(item, near.path);
    }
}
