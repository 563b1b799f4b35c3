//! `ownOutput: true`: the resources of the last run are updated, or removed.

use std::collections::HashMap;

use krm_sdk::annotations::GENERATED_BY;
use krm_sdk::generated::{Outputs, OwnPackage};
use krm_sdk::{Error, KubeObject, Result};

use crate::config::non_empty;
use crate::output::{has_same_data, identity, source_comment};

/// The items, with `resources` in the place of what `owner` made before.
pub(crate) fn replace(
    config: &KubeObject,
    owner: &str,
    items: &[KubeObject],
    resources: Vec<KubeObject>,
) -> Result<Vec<KubeObject>> {
    let resources = with_keys(resources);
    let package = OwnPackage::of(config, items);
    let mut items = items.to_vec();
    adopt(&mut items, &package, owner, &resources)?;
    let mut outputs = Outputs::of(owner, package, &items, |_| true);
    for (key, resource) in resources {
        let file = file_for(&resource, outputs.package());
        outputs.put(&mut items, &key, resource, &file)?;
    }
    outputs.remove_stale(&mut items);
    Ok(items)
}

/// Gives each resource the key by which the next run finds it. Of two with one name, the first
/// counts. Those without a name are numbered.
fn with_keys(resources: Vec<KubeObject>) -> Vec<(String, KubeObject)> {
    let mut counts = HashMap::<_, usize>::new();
    let mut keyed = Vec::new();
    for resource in resources {
        let identity = identity(&resource);
        let count = counts.entry(identity.clone()).or_default();
        *count += 1;
        if *count == 1 {
            keyed.push((identity, resource));
        } else if resource.name().is_empty() {
            keyed.push((format!("{identity}{count}"), resource));
        }
    }
    keyed
}

/// Takes over the items that the chart gave before `ownOutput` was set. Any other item with the
/// identity of a resource is somebody else's, and must be neither overwritten nor doubled.
fn adopt(
    items: &mut [KubeObject],
    package: &OwnPackage,
    owner: &str,
    resources: &[(String, KubeObject)],
) -> Result<()> {
    let by_key: HashMap<_, _> = resources
        .iter()
        .map(|(key, resource)| (key, resource))
        .collect();
    let prefix = format!("{owner}/");
    for item in items
        .iter_mut()
        .filter(|item| package.has(item) && !item.is_local_config())
    {
        let key = identity(item);
        let Some(resource) = by_key.get(&key) else {
            continue;
        };
        let is_from_the_chart = has_same_data(item, resource)
            || source_comment(item).is_some_and(|line| Some(line) == source_comment(resource));
        let problem = match item.annotation(GENERATED_BY) {
            Some(mark) if mark.starts_with(&prefix) => continue,
            None if is_from_the_chart => {
                item.set_annotation(GENERATED_BY, &format!("{prefix}{key}"))?;
                continue;
            }
            _ if item.name().is_empty() => continue,
            Some(mark) => format!("another config has generated it (`{mark}`)"),
            None => "it did not come from the chart".to_owned(),
        };
        let message =
            format!("the chart has this resource too, but {problem}; remove or rename it");
        return Err(Error::new(message).about(item));
    }
    Ok(())
}

/// The file that a host would choose, unless the namespace's folder is a subpackage.
fn file_for(resource: &KubeObject, package: &OwnPackage) -> String {
    let name = match resource.name() {
        "" => resource.generate_name().unwrap_or_default(),
        name => name,
    };
    let file = format!("{}_{name}.yaml", resource.kind().to_lowercase());
    let namespace = resource.namespace().and_then(non_empty);
    let in_folder = namespace.map(|namespace| format!("{namespace}/{file}"));
    in_folder
        .filter(|path| package.has_file(path))
        .unwrap_or(file)
}
