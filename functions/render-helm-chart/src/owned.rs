//! The function owns its output: the resources of the last run are updated, or removed.

use std::collections::{HashMap, HashSet};

use krm_sdk::annotations::GENERATED_BY;
use krm_sdk::generated::{self, Outputs, OwnPackage};
use krm_sdk::{Code, Error, KubeObject, Result, Results};

use crate::config::{Config, Ownership, inline_owner};
use crate::resource::{Resource, identity};
use crate::{earlier, random};

const ASK_FOR_OWN_OUTPUT: &str = "set `ownOutput: true` to take the chart's version, or \
                                  `ownOutput: false` to keep yours and add only what is missing";
const NOT_FROM_THE_CHART: &str = "it did not come from the chart; remove or rename it, or set \
                                  `ownOutput: false` to keep it";

/// The items, with `resources` in the place of what the config made before.
pub(crate) fn replace(
    config: &Config,
    items: &[KubeObject],
    mut resources: Vec<Resource>,
    results: &mut Results,
) -> Result<Vec<KubeObject>> {
    let mut items = items.to_vec();
    let adopted = mark_earlier(config, &mut items, &resources)?;
    let mut outputs = outputs_of(config, &items, &resources);
    leave_shared_to_their_owners(&items, &outputs, &mut resources)?;
    random::keep_first_draws(&mut resources, |key| Some(&items[outputs.previous(key)?]))?;
    for resource in resources {
        let file = resource.file(outputs.package());
        let position = outputs.put(&mut items, &resource.key, resource.object, &file)?;
        if let Some(advice) = adopted.get(&position) {
            match config.ownership {
                Ownership::Take => generated::mark_as_taken_over(&mut items[position]),
                _ => generated::mark_as_adopted(&mut items[position], advice),
            }
        }
    }
    for removed in outputs.remove_stale(&mut items) {
        results.info(format!("removed {} {}", removed.kind(), removed.name()));
    }
    Ok(items)
}

/// What the config has made, under its present name or an earlier one.
fn outputs_of(config: &Config, items: &[KubeObject], resources: &[Resource]) -> Outputs {
    let package = OwnPackage::of(&config.object, items);
    let inline_owners = inline_owners(items, &package);
    let mut outputs = Outputs::of(&config.owner(), package, items, |_| true);
    let keys = resources.iter().map(|resource| &*resource.key).collect();
    outputs.follow_rename(items, &keys, |outputs, owner| {
        let is_inline = owner.matches(':').count() > 1;
        match &inline_owners {
            Some(owners) if is_inline => !owners.contains(owner),
            _ => outputs.is_gone(owner),
        }
    });
    outputs
}

/// The owners of the steps that have their config inside the Kptfile. Only a render tells them.
fn inline_owners(items: &[KubeObject], package: &OwnPackage) -> Option<HashSet<String>> {
    let is_own_kptfile = |item: &&KubeObject| item.is_kptfile() && package.has(item);
    let kptfile = items
        .iter()
        .find(is_own_kptfile)
        .filter(|it| it.package().is_some())?;
    let owners = kptfile.at("pipeline.mutators")?.items().map(|step| {
        let text = |key| {
            step.at(["configMap", key])
                .and_then(|it| it.text())
                .unwrap_or_default()
        };
        inline_owner(text("name"), text("namespace"), text("releaseName"))
    });
    Some(owners.collect())
}

/// Marks the items that are the chart's resources, but have no mark or one with an older key. Returns
/// the positions of those that had no owner, each with the advice for when its data would change.
fn mark_earlier(
    config: &Config,
    items: &mut [KubeObject],
    resources: &[Resource],
) -> Result<HashMap<usize, &'static str>> {
    let outputs = outputs_of(config, items, resources);
    let keys: HashSet<_> = resources.iter().map(|resource| &*resource.key).collect();
    let new = Vec::from_iter(
        resources
            .iter()
            .filter(|it| outputs.previous(&it.key).is_none()),
    );
    let found = earlier::find(items, outputs.package(), &new, |item| {
        let has_older_key = outputs.key_of(item).is_some_and(|key| !keys.contains(key));
        outputs.package().has(item) && has_older_key || is_unowned(item, outputs.package())
    });
    let mut adopted = HashMap::new();
    for (resource, position) in new.into_iter().zip(found) {
        let Some(position) = position else {
            continue;
        };
        let item = &mut items[position];
        let is_from_the_chart = earlier::is_from_the_chart(item, resource);
        if !is_from_the_chart && config.ownership == Ownership::Take {
            let message = format!("the chart has this resource too, but {NOT_FROM_THE_CHART}");
            return Err(Error::new(message)
                .with_code(Code::NotGenerated)
                .about(item));
        }
        if item.annotation(GENERATED_BY).is_none() {
            let advice = match is_from_the_chart {
                true => ASK_FOR_OWN_OUTPUT,
                false => NOT_FROM_THE_CHART,
            };
            adopted.insert(position, advice);
        }
        item.set_annotation(
            GENERATED_BY,
            &format!("{}/{}", config.owner(), resource.key),
        )?;
    }
    Ok(adopted)
}

pub(crate) fn is_unowned(item: &KubeObject, package: &OwnPackage) -> bool {
    package.has(item) && item.annotation(GENERATED_BY).is_none() && !item.is_local_config()
}

/// Two configs may give one resource, such as a CRD, but only if they agree about it.
fn leave_shared_to_their_owners(
    items: &[KubeObject],
    outputs: &Outputs,
    resources: &mut Vec<Resource>,
) -> Result<()> {
    let mut foreign = HashMap::new();
    for (position, item) in items.iter().enumerate() {
        if let Some(mark) = item.annotation(GENERATED_BY)
            && outputs.package().has(item)
            && !outputs.stale().contains(&position)
            && !item.name().is_empty()
        {
            foreign.insert(identity(item), (item, mark));
        }
    }
    let is_shared = |resource: &mut Resource| {
        outputs.previous(&resource.key).is_none() && foreign.contains_key(&resource.key)
    };
    for resource in resources.extract_if(.., is_shared) {
        let (item, mark) = foreign[&resource.key];
        if !resource.is_equal_to(item) {
            let message = format!(
                "the chart has this resource too, but another config has generated it (`{mark}`); \
                 remove or rename it"
            );
            return Err(Error::new(message)
                .with_code(Code::NotGenerated)
                .about(item));
        }
    }
    Ok(())
}
