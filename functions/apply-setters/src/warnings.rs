//! Slips after which a run would pass, and a placeholder would be shipped.

use std::cell::LazyCell;
use std::collections::BTreeSet;

use krm_sdk::secrets::is_sensitive;
use krm_sdk::yaml::nearest_name;
use krm_sdk::{Code, Context, KubeObject, Results, slips};
use krm_setters::{near_marks, visit_marks};

use crate::Setters;

/// Each of these unused setters is compared with every marked one.
const MAX_NAMES_TO_COMPARE: usize = 200;
const MAX_NAMES_TO_SHOW: usize = 20;

/// Reports a config that gives no setters, or has some under a misspelling of `data`.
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
    let finding = match (misspelt, other_keys.next()) {
        (Some(key), _) => {
            let message = format!("the config's key `{key}` is ignored; did you mean `data`?");
            // With no `data` at all, the step is certainly useless.
            match has_data {
                true => results.warning(message).coded(Code::UnknownKey),
                false => results.fault(Code::NearMiss, message),
            }
        }
        _ if has_data => return,
        (None, Some(key)) => {
            let message =
                format!("the config has no `data`, so it gives no setters; `{key}` is ignored");
            results.fault(Code::NearMiss, message)
        }
        (None, None) => results.info("the config has no `data`, so it gives no setters"),
    };
    finding.about(config);
}

/// A setter that no mark refers to is usual, since packages share a config. It is a fault if it is a
/// slip for a marked setter that has no value.
pub(crate) fn about_unused_setters(
    context: &Context,
    setters: &Setters<'_>,
    marked: &BTreeSet<String>,
    items: &[KubeObject],
    results: &mut Results,
) {
    let secret = LazyCell::new(|| secret_setters(items));
    let without_value = marked
        .iter()
        .map(String::as_str)
        .filter(|name| !setters.contains_key(name));
    let without_value: Vec<_> = without_value.collect();
    let mut unused = Vec::new();
    for (number, name) in setters
        .keys()
        .filter(|name| !marked.contains(**name))
        .enumerate()
    {
        let candidates = without_value
            .iter()
            .copied()
            .filter(|_| number < MAX_NAMES_TO_COMPARE);
        let Some(meant) = slips::meant_by(name, candidates) else {
            unused.push(format!("`{name}`"));
            continue;
        };
        let fault = results.fault(
            Code::NearMiss,
            format!("no field uses the setter `{name}`; did you mean `{meant}`?"),
        );
        // A host shows the line that a result points at, and no Secret has this value yet to hide it by.
        if let Some(config) = context.config().filter(|config| config.file().is_some())
            && !secret.contains(meant)
        {
            fault.at(config, ["data", name]);
        }
    }
    let noun = if unused.len() == 1 {
        "setter"
    } else {
        "setters"
    };
    if unused.len() > MAX_NAMES_TO_SHOW {
        let rest = unused.split_off(MAX_NAMES_TO_SHOW);
        unused.push(format!("and {} more", rest.len()));
    }
    if !unused.is_empty() {
        results.info(format!("no field uses the {noun} {}", unused.join(", ")));
    }
}

/// The setters of the fields whose values are secret.
fn secret_setters(items: &[KubeObject]) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for item in items {
        // These marks have been visited before, without an error.
        drop(visit_marks(&mut item.clone(), |trail, _, pattern| {
            let path = trail.to_string();
            if is_sensitive(item, pattern.names().chain([path.as_str()])) {
                names.extend(pattern.names().map(str::to_owned));
            }
            Ok(())
        }));
    }
    names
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
