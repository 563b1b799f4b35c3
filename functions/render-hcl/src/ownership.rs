//! Which items are this config's outputs, and when that cannot be told safely.

use std::collections::{BTreeMap, HashMap, HashSet};

use krm_sdk::annotations::GENERATED_BY;
use krm_sdk::generated::{Outputs, OwnPackage};
use krm_sdk::{Error, KubeObject, Result};

/// No name has a colon, so no other generator's config can claim these outputs.
const PREFIX: &str = "render-hcl:";

pub(crate) fn outputs(config: &KubeObject, items: &[KubeObject]) -> Outputs {
    Outputs::of(
        &format!("{PREFIX}{}", config.name()),
        OwnPackage::of(config, items),
        items,
        |_| true,
    )
}

/// The config and the resource that an item is marked with.
fn mark_of(item: &KubeObject) -> Option<(&str, &str)> {
    item.annotation(GENERATED_BY)?
        .strip_prefix(PREFIX)?
        .split_once('/')
}

fn configs<'a>(
    items: &'a [KubeObject],
    package: &'a OwnPackage,
) -> impl Iterator<Item = &'a KubeObject> {
    items
        .iter()
        .filter(|item| item.is("fn.kpt.dev", "RenderHcl") && package.has(item))
}

pub(crate) fn place_of(item: &KubeObject) -> String {
    item.file().map_or_else(
        || item.reference().to_string(),
        |file| format!("{} in {file}", item.reference()),
    )
}

/// Refuses what would make a run overwrite or remove something that is not its own.
pub(crate) fn check(config: &KubeObject, items: &[KubeObject], outputs: &Outputs) -> Result<()> {
    let package = outputs.package();
    let is_render = items.iter().any(|item| item.package().is_some());
    if is_render
        && !items
            .iter()
            .any(|item| item.is_kptfile() && package.has(item))
    {
        return Err(Error::new(
            "the step's selectors hide the Kptfile, so its package cannot be told from a subpackage; \
             remove them, and use `compositeSelector`",
        ));
    }
    if let Some(second) = configs(items, package)
        .filter(|other| other.name() == config.name())
        .nth(1)
    {
        let message =
            "two configs of this package have this name, so each would remove the other's outputs";
        return Err(Error::new(message).at(second, "metadata.name"));
    }
    let mut seen = HashMap::new();
    for item in outputs.stale().iter().map(|&position| &items[position]) {
        if let Some(first) = seen.insert(outputs.key_of(item), item) {
            let message = format!(
                "{} has this mark too; remove the annotation from the copy",
                place_of(first)
            );
            return Err(Error::new(message).at(item, ["metadata", "annotations", GENERATED_BY]));
        }
    }
    Ok(())
}

/// What this config generated before a later step gave it a prefix or a suffix.
pub(crate) fn under_earlier_name(
    config: &KubeObject,
    items: &[KubeObject],
    package: &OwnPackage,
) -> Vec<usize> {
    let names: HashSet<&str> = configs(items, package).map(KubeObject::name).collect();
    let was_ours = |owner| {
        names.contains(config.name()) && !names.contains(owner) && config.name().contains(owner)
    };
    let is_ours =
        |item| package.has(item) && mark_of(item).is_some_and(|(owner, _)| was_ours(owner));
    (0..items.len())
        .filter(|&position| is_ours(&items[position]))
        .collect()
}

/// Marks anew the earlier outputs that live on under another block name or config name, so that they keep their files and
/// comments.
pub(crate) fn follow_renames(
    config: &KubeObject,
    items: &mut [KubeObject],
    renamed: &[usize],
    desired: &BTreeMap<&str, KubeObject>,
) -> Result<()> {
    let outputs = outputs(config, items);
    let new = || {
        desired
            .iter()
            .filter(|(name, _)| outputs.previous(name).is_none())
    };
    let identity = |item: &KubeObject| [item.group(), item.kind(), item.name()].map(str::to_owned);
    let by_identity: HashMap<_, &str> = new().map(|(name, item)| (identity(item), *name)).collect();
    let mut unclaimed: HashMap<&str, &KubeObject> =
        new().map(|(name, item)| (*name, item)).collect();
    for &position in renamed.iter().chain(outputs.stale()) {
        let item = &mut items[position];
        let name = match mark_of(item) {
            Some((owner, name)) if owner != config.name() => unclaimed
                .get_key_value(name)
                .filter(|(_, new)| item.is(new.group(), new.kind()))
                .map(|(name, _)| *name),
            Some((_, name)) if !desired.contains_key(name) => {
                by_identity.get(&identity(item)).copied()
            }
            _ => None,
        };
        if let Some(name) = name.filter(|name| unclaimed.remove(name).is_some()) {
            item.set_annotation(GENERATED_BY, &format!("{PREFIX}{}/{name}", config.name()))?;
        }
    }
    Ok(())
}
