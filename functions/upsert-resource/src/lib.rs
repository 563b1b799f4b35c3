//! Adds a resource, or replaces the one with its identity.
//!
//! ```
//! let input = "
//! kind: ResourceList
//! items:
//! - {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {type: ClusterIP}}
//! functionConfig: {apiVersion: v1, kind: Service, metadata: {name: web}}
//! ";
//! let output = krm_sdk::run(&upsert_resource::function(), &krm_sdk::Context::new(), input);
//! assert!(output.text.contains("items:\n- {apiVersion: v1, kind: Service, metadata: {name: web}}\n"));
//! ```

use krm_sdk::generated::OwnPackage;
use krm_sdk::{Context, Docs, Error, KubeObject, Processor, ResourceList, Result};

const TARGET_PATH: &str = "config.kubernetes.io/target-path";
const FUNCTION_ANNOTATIONS: [&str; 2] = ["config.kubernetes.io/function", "config.k8s.io/function"];

/// The README and metadata.yaml.
pub const DOCS: Docs = krm_sdk::docs!();

/// The function with its docs and needs, for a host's registry.
pub const FUNCTION: krm_sdk::Function =
    krm_sdk::Function::new(DOCS, |context, list| function().process(context, list));

/// The function.
pub fn function() -> impl Processor + Send + Sync {
    |context: &Context, list: &mut ResourceList| {
        let config = context
            .config()
            .ok_or_else(|| Error::new("functionConfig is missing; it is the resource to upsert"))?;
        if config.kind() != "List" {
            return upsert(config, &mut list.items);
        }
        let resources = config.at("items").filter(|items| !items.is_null());
        if let Some(other) = resources.filter(|items| !items.is_sequence()) {
            return Err(Error::new(format!(
                "functionConfig: `items` must be a list, but is {}",
                other.kind()
            ))
            .at(config, "items"));
        }
        resources
            .into_iter()
            .flat_map(|items| items.entries())
            .try_for_each(|entry| {
                upsert(
                    &KubeObject::from_entry(entry.to_entry())
                        .map_err(|error| error.context("functionConfig"))?,
                    &mut list.items,
                )
            })
    }
}

fn upsert(resource: &KubeObject, items: &mut Vec<KubeObject>) -> Result<()> {
    let identity = [
        ("apiVersion", resource.api_version()),
        ("kind", resource.kind()),
        ("metadata.name", resource.name()),
    ];
    if let Some((field, _)) = identity.into_iter().find(|(_, value)| value.is_empty()) {
        return Err(
            Error::new(format!("the resource in functionConfig has no `{field}`"))
                .at(resource, field),
        );
    }
    let target = resource
        .annotation(TARGET_PATH)
        .filter(|path| !path.is_empty());
    let mut copy = resource.copy_as_new();
    for key in FUNCTION_ANNOTATIONS.into_iter().chain([TARGET_PATH]) {
        copy.remove_annotation(key);
    }

    let mut is_new = true;
    for item in items.iter_mut().filter(|item| {
        is_same(item, resource) && target.is_none_or(|path| item.file() == Some(path))
    }) {
        let old = std::mem::replace(item, copy.clone());
        item.take_place_of(&old);
        is_new = false;
    }
    match target {
        Some(path) if is_new => {
            _ = OwnPackage::of(resource, items).place(items, None, copy, path)?
        }
        None if is_new => items.push(copy),
        _ => {}
    }
    Ok(())
}

fn is_same(item: &KubeObject, resource: &KubeObject) -> bool {
    item.is(resource.group(), resource.kind())
        && item.name() == resource.name()
        && item.namespace().unwrap_or_default() == resource.namespace().unwrap_or_default()
        && FUNCTION_ANNOTATIONS
            .iter()
            .all(|key| item.annotation(key).is_none_or(str::is_empty))
}
