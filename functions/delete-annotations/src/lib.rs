//! Removes annotations by their keys.
//!
//! ```
//! let input = "
//! kind: ResourceList
//! items: [{apiVersion: v1, kind: Service, metadata: {name: web, annotations: {draft: 'yes'}}}]
//! functionConfig: {apiVersion: v1, kind: ConfigMap, data: {annotationKeys: draft}}
//! ";
//! let output = krm_sdk::run(&delete_annotations::FUNCTION, &krm_sdk::Context::new(), input);
//! assert!(output.text.contains("metadata: {name: web}"));
//! ```

use std::collections::HashSet;

use krm_sdk::yaml::Node;
use krm_sdk::{Context, Error, Function, KubeObject, Result, Results, Runner, annotations};
use serde::Deserialize;

/// The function, with its docs and what it needs from a host.
pub const FUNCTION: Function = Function::of_runner::<DeleteAnnotations>(
    krm_sdk::docs!().with_schema(include_str!("../schema.json")),
)
.with_list_members();

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
struct DeleteAnnotations {
    /// The keys to remove, separated by commas.
    annotation_keys: String,
}

impl Runner for DeleteAnnotations {
    fn run(
        &self,
        context: &Context,
        items: &mut [KubeObject],
        results: &mut Results,
    ) -> Result<()> {
        let keys = self.keys()?;
        let mut edited = Vec::new();
        for item in items {
            context.check_deadline()?;
            let is_resource = ![item.api_version(), item.kind(), item.name()].contains(&"");
            let found: Vec<&str> = item
                .annotations()
                .filter_map(|(key, _)| keys.get(key).copied())
                .collect();
            if is_resource && !found.is_empty() {
                remove(item, &found);
                edited.push((item, found));
            }
        }
        results.info(match edited.len() {
            0 => "None of the resources had the provided annotations to delete".to_owned(),
            count => format!("The provided annotations were deleted from {count} resource(s)"),
        });
        for (item, found) in edited {
            for key in found {
                let message = format!("Annotation [{key}] removed from resource [{}]", item.name());
                results.info(message).about(item);
            }
        }
        Ok(())
    }
}

impl DeleteAnnotations {
    fn keys(&self) -> Result<HashSet<&str>> {
        let keys = self
            .annotation_keys
            .split(',')
            .map(str::trim)
            .filter(|key| !key.is_empty());
        if let Some(key) = keys.clone().find(|key| annotations::is_host(key)) {
            return Err(Error::new(format!(
                "`annotationKeys` has `{key}`, which the host needs in order to write each \
                 resource back, and removes by itself; take that key out"
            )));
        }
        let keys: HashSet<_> = keys.collect();
        if keys.is_empty() {
            return Err(Error::new("`annotationKeys` must list at least one key"));
        }
        Ok(keys)
    }
}

/// Removes annotations that the item has, and the map itself if they were all that it held.
fn remove(item: &mut KubeObject, keys: &[&str]) {
    let Some((last, others)) = keys.split_last() else {
        return;
    };
    // This takes one pass for any number of keys, and the next call drops an emptied map.
    if let Some(map) = item
        .at_mut("metadata.annotations")
        .and_then(Node::as_mapping_mut)
    {
        map.remove_keys(others.iter().copied());
    }
    item.remove_annotation(last);
}

#[test]
fn the_schema_file_is_current() {
    let schema = krm_sdk::schema::of_runner::<DeleteAnnotations>();
    krm_sdk::schema::assert_file_is_current("schema.json", &schema);
}
