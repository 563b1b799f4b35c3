//! Fills in a missing Google Cloud project ID, in setters and annotations.
//!
//! ```
//! let input = "
//! kind: ResourceList
//! items:
//! - {apiVersion: kpt.dev/v1, kind: Kptfile, metadata: {name: harbour}}
//! - {apiVersion: storage.cnrm.cloud.google.com/v1beta1, kind: StorageBucket}
//! functionConfig: {apiVersion: v1, kind: ConfigMap, data: {project-id: tides}}
//! ";
//! let output = krm_sdk::run(&set_project_id::FUNCTION, &krm_sdk::Context::new(), input);
//! assert!(output.text.contains("cnrm.cloud.google.com/project-id: tides"));
//! ```

mod setters;

use krm_sdk::{Context, Error, Function, KubeObject, Result, Results, Runner};
use serde::Deserialize;

const ANNOTATION: &str = "cnrm.cloud.google.com/project-id";

/// The function, with its docs and what it needs from a host.
pub const FUNCTION: Function = Function::of_runner::<SetProjectId>(
    krm_sdk::docs!().with_schema(include_str!("../schema.json")),
)
.with_list_members();

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct SetProjectId {
    /// The Google Cloud project to fill in.
    #[serde(rename = "project-id")]
    project_id: String,
}

impl Runner for SetProjectId {
    fn run(&self, context: &Context, items: &mut [KubeObject], _: &mut Results) -> Result<()> {
        if self.project_id.trim().is_empty() {
            return Err(Error::new("invalid functionConfig: `project-id` is empty"));
        }
        setters::fill_in(context, items, &self.project_id)?;
        for item in items {
            context.check_deadline()?;
            if belongs_to_a_project(item) && item.annotation(ANNOTATION).is_none() {
                item.set_annotation(ANNOTATION, &self.project_id)?;
            }
        }
        Ok(())
    }
}

/// Whether it is a resource of Config Connector. The group `core` configures the connector itself.
fn belongs_to_a_project(item: &KubeObject) -> bool {
    let is_word = |text: &str| {
        !text.is_empty()
            && text
                .chars()
                .all(|each| each.is_ascii_alphanumeric() || each == '_')
    };
    let service = item.group().strip_suffix(".cnrm.cloud.google.com");
    service.is_some_and(|service| is_word(service) && service != "core") && is_word(item.version())
}

#[test]
fn the_schema_file_is_current() {
    let schema = krm_sdk::schema::of_runner::<SetProjectId>();
    krm_sdk::schema::assert_file_is_current("schema.json", &schema);
}
