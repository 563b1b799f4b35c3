//! Sets annotations on resources and their pod templates.
//!
//! ```
//! let input = "
//! kind: ResourceList
//! items:
//! - {kind: Kiln, metadata: {name: k}}
//! functionConfig: {apiVersion: v1, kind: ConfigMap, data: {owner: tides}}
//! ";
//! let output = krm_sdk::run(&set_annotations::FUNCTION, &krm_sdk::Context::new(), input);
//! assert!(output.text.contains("{name: k, annotations: {owner: tides}}"));
//! ```

use std::collections::{BTreeMap, HashSet};

use krm_fields::{FieldSpec, pods};
use krm_sdk::yaml::{Path, Step};
use krm_sdk::{
    ConfigMapData, ConfigRules, Context, Error, Finding, Function, KubeObject, Result, Results,
    Runner, Severity,
};
use serde::Deserialize;

/// The function, with its docs and what it needs from a host.
pub const FUNCTION: Function = Function::of_runner::<SetAnnotations>(
    krm_sdk::docs!().with_schema(include_str!("../schema.json")),
)
.with_list_members();

const WRONG_KIND: &str =
    "failed to configure function: `functionConfig` must be a `ConfigMap` or `SetAnnotations`";

#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
struct SetAnnotations {
    /// The annotations to set.
    annotations: BTreeMap<String, String>,
    /// Further maps that get the annotations.
    additional_annotation_fields: Vec<FieldSpec>,
    /// The older name of `additionalAnnotationFields`.
    field_specs: Vec<FieldSpec>,
}

impl Runner for SetAnnotations {
    fn config_rules() -> ConfigRules {
        ConfigRules::new()
            .kinds(&["SetAnnotations", "SetAnnotationConfig"])
            .config_map(ConfigMapData::Into("annotations"))
            .wrong_kind_message(|_| WRONG_KIND.to_owned())
            .invalid_prefix("failed to configure function: invalid functionConfig")
    }

    fn run(
        &self,
        context: &Context,
        items: &mut [KubeObject],
        results: &mut Results,
    ) -> Result<()> {
        context.raw_config().ok_or_else(|| Error::new(WRONG_KIND))?;
        let refuse = |error: Error| error.context("failed to configure function");
        let (annotations, specs) = (&self.annotations, &self.additional_annotation_fields);
        let specs = FieldSpec::from_either("additionalAnnotationFields", specs, &self.field_specs)
            .map_err(refuse)?;
        if annotations.is_empty() {
            return Err(refuse(Error::new("input annotation list cannot be empty")));
        }
        krm_fields::typos::report_misspelt_kinds(specs, items, results);
        let message = format!("set annotations: {}", serde_json::to_string(annotations)?);
        let own = FieldSpec::new("metadata/annotations").creating();
        let mut findings = Vec::new();
        for item in items
            .iter_mut()
            .filter(|item| !item.is_bare_kustomization())
        {
            context.check_deadline()?;
            // Only the specs of the config can name a map twice.
            let mut seen = HashSet::new();
            for spec in [&own]
                .into_iter()
                .chain(&pods::template_annotations(item))
                .chain(specs)
            {
                for site in spec
                    .sites(item)?
                    .into_iter()
                    .filter(|site| specs.is_empty() || seen.insert(site.clone()))
                {
                    item.set_strings(
                        &site,
                        annotations
                            .iter()
                            .map(|(key, value)| (key.as_str(), value.as_str())),
                    )?;
                    findings.push(finding(&message, item, &site));
                }
            }
        }
        if findings.is_empty() {
            results.info("no annotations applied");
        }
        findings.sort_by_cached_key(|finding| {
            (
                finding.file.clone(),
                finding.field.as_ref().map(|field| field.path.clone()),
            )
        });
        for finding in findings {
            results.push(finding);
        }
        Ok(())
    }
}

fn finding(message: &str, item: &KubeObject, site: &Path) -> Finding {
    let keys = site.steps().iter().filter_map(|step| {
        if let Step::Key(key) = step {
            Some(key.as_str())
        } else {
            None
        }
    });
    let mut finding = Finding::new(Severity::Info, message);
    finding
        .about(item)
        .field(keys.collect::<Vec<_>>().join("."));
    finding
}

#[test]
fn the_schema_file_is_current() {
    let schema = krm_sdk::schema::of_runner::<SetAnnotations>();
    krm_sdk::schema::assert_file_is_current("schema.json", &schema);
}
