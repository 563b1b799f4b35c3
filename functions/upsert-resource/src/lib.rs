//! Adds a resource, or replaces the one with its identity.
//!
//! ```
//! let input = "
//! kind: ResourceList
//! items:
//! - {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {type: ClusterIP}}
//! functionConfig: {apiVersion: v1, kind: Service, metadata: {name: web}}
//! ";
//! let output = krm_sdk::run(&upsert_resource::FUNCTION, &krm_sdk::Context::new(), input);
//! assert!(output.text.contains("items:\n- {apiVersion: v1, kind: Service, metadata: {name: web}}\n"));
//! ```

mod index;

use krm_sdk::{Context, Error, Function, KubeObject, ResourceList, Result};

use crate::index::Index;

const TARGET_PATH: &str = "config.kubernetes.io/target-path";
const FUNCTION_ANNOTATIONS: [&str; 2] = ["config.kubernetes.io/function", "config.k8s.io/function"];

/// The function, with its docs and what it needs from a host.
pub const FUNCTION: Function = Function::new(
    krm_sdk::docs!().with_schema(include_str!("../schema.json")),
    process,
);

fn process(context: &Context, list: &mut ResourceList) -> Result<()> {
    let config = context
        .config()
        .ok_or_else(|| Error::new("functionConfig is missing; it is the resource to upsert"))?;
    let mut index = Index::of(config, &list.items);
    if config.kind() != "List" {
        return upsert(config, &mut list.items, &mut index);
    }
    let resources = config.at("items").filter(|items| !items.is_null());
    if let Some(other) = resources.filter(|items| !items.is_sequence()) {
        return Err(Error::new(format!(
            "functionConfig: `items` must be a list, but is {}",
            other.kind()
        ))
        .at(config, "items"));
    }
    for entry in resources.into_iter().flat_map(|items| items.entries()) {
        context.check_deadline()?;
        let resource = KubeObject::from_entry(entry.to_entry())
            .map_err(|error| error.context("functionConfig"))?;
        upsert(&resource, &mut list.items, &mut index)?;
    }
    Ok(())
}

fn upsert(resource: &KubeObject, items: &mut Vec<KubeObject>, index: &mut Index) -> Result<()> {
    let identity = [
        ("apiVersion", resource.api_version()),
        ("kind", resource.kind()),
        ("metadata.name", resource.name()),
    ];
    if let Some((field, _)) = identity.into_iter().find(|(_, value)| value.is_empty()) {
        let message = format!("the resource in functionConfig has no `{field}`");
        return Err(Error::new(message).at(resource, field));
    }
    let target = resource
        .annotation(TARGET_PATH)
        .filter(|path| !path.is_empty());
    let mut copy = resource.copy_as_new();
    for key in FUNCTION_ANNOTATIONS.into_iter().chain([TARGET_PATH]) {
        copy.remove_annotation(key);
    }

    let positions = index.find(resource, target);
    for &position in positions {
        let old = std::mem::replace(&mut items[position], copy.clone());
        items[position].take_place_of(&old);
    }
    if positions.is_empty() {
        if let Some(file) = target {
            copy.set_file(file, index.take_place_in(file));
        }
        index.add(&copy, items.len());
        items.push(copy);
    }
    Ok(())
}

#[test]
fn the_schema_file_is_current() {
    let schema = krm_sdk::schema::of_any_resource();
    krm_sdk::schema::assert_file_is_current("schema.json", &schema);
}
