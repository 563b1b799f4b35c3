//! Schema files. They may use all of JSON Schema, so the `jsonschema` crate checks against them.

mod cost;
mod errors;
mod read;

use std::path::Path;

use jsonschema::{Draft, Registry, Validator};
use krm_sdk::Result;
use krm_sdk::yaml::NodeRef;

use self::cost::Outline;
use self::read::LocalFiles;
use crate::budget::Budget;
use crate::fault::{self, Fault};
use crate::json;

pub(crate) struct SchemaFile {
    validator: Validator,
    outline: Outline,
}

impl SchemaFile {
    /// Gives `None` if there is no such file, and the reason if it cannot be used.
    pub(crate) fn load(path: &Path) -> Result<Option<Self>, String> {
        let Some(mut schema) = read::document(path)? else {
            return Ok(None);
        };
        let draft = match Draft::Draft4.detect(&schema) {
            // The address without a number, which generators of Kubernetes schemas write, stands for the newest.
            Draft::Unknown if schema["$schema"].as_str().is_some_and(is_unnumbered) => {
                Draft::Draft202012
            }
            Draft::Unknown => {
                return Err("its $schema is not a known draft of JSON Schema".to_owned());
            }
            draft => draft,
        };
        // The crate would look up the unnumbered address as a schema of its own.
        if let Some(keywords) = schema.as_object_mut() {
            keywords.remove("$schema");
        }
        let uri = read::uri(path)?;
        let registry = Registry::new()
            .retriever(LocalFiles)
            .draft(draft)
            .add(&uri, draft.create_resource_ref(&schema));
        let registry = registry
            .and_then(|registry| registry.prepare())
            .map_err(|error| error.to_string())?;
        let options = jsonschema::options()
            .with_draft(draft)
            .with_base_uri(&uri)
            .with_registry(&registry);
        let validator = options
            .with_retriever(LocalFiles)
            .build(&schema)
            .map_err(|error| {
                let reason = fault::clipped(&error.masked().to_string());
                format!(
                    "it is not a valid schema at #{}: {reason}",
                    error.instance_path()
                )
            })?;
        let outline = Outline::of(&registry, &uri).map_err(|error| error.to_string())?;
        Ok(Some(Self { validator, outline }))
    }

    pub(crate) fn faults(
        &self,
        resource: NodeRef<'_>,
        budget: &mut Budget<'_>,
    ) -> Result<Vec<Fault>> {
        let resource = match json::convert(resource) {
            Ok(resource) => resource,
            Err(fault) => return Ok(vec![fault]),
        };
        self.outline.pay_for(&resource, budget)?;
        let errors: Vec<_> = self.validator.iter_errors(&resource).collect();
        Ok(errors::faults(&errors, &resource))
    }
}

fn is_unnumbered(uri: &str) -> bool {
    uri.trim_end_matches('#')
        .ends_with("://json-schema.org/schema")
}
