//! Sets annotations on resources and their pod templates.
//!
//! ```
//! let input = "
//! kind: ResourceList
//! items:
//! - {kind: Kiln, metadata: {name: k}}
//! functionConfig: {apiVersion: v1, kind: ConfigMap, data: {owner: tides}}
//! ";
//! let output = krm_sdk::run(&set_annotations::function(), &krm_sdk::Context::new(), input);
//! assert!(output.text.contains("{name: k, annotations: {owner: tides}}"));
//! ```

use std::collections::{BTreeMap, HashSet};

use krm_fields::{FieldSpec, pods};
use krm_sdk::yaml::{Path, Step};
use krm_sdk::{
    ConfigMapData, ConfigRules, Context, Docs, Error, Finding, KubeObject, Processor, ResourceList,
    Result, Severity,
};
use serde::Deserialize;

/// The README and metadata.yaml.
pub const DOCS: Docs = krm_sdk::docs!();

/// The function with its docs and needs, for a host's registry.
pub const FUNCTION: krm_sdk::Function =
    krm_sdk::Function::new(DOCS, |context, list| function().process(context, list));

/// The function.
pub fn function() -> impl Processor + Send + Sync {
    krm_sdk::with_list_members(|context: &Context, list: &mut ResourceList| {
        let (annotations, specs) = configure(context, list)
            .map_err(|error| error.context("failed to configure function"))?;
        let message = format!("set annotations: {}", serde_json::to_string(&annotations)?);
        let own = FieldSpec::new("metadata/annotations").creating();
        let mut findings = Vec::new();
        for item in list
            .items
            .iter_mut()
            .filter(|item| !item.is_bare_kustomization())
        {
            context.check_deadline()?;
            let mut seen = HashSet::new();
            for spec in [&own]
                .into_iter()
                .chain(&pods::template_annotations(item))
                .chain(&specs)
            {
                for site in spec
                    .sites(item)?
                    .into_iter()
                    .filter(|site| seen.insert(site.clone()))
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
            list.results.info("no annotations applied");
        }
        findings.sort_by_cached_key(|finding| {
            (
                finding.file.clone(),
                finding.field.as_ref().map(|field| field.path.clone()),
            )
        });
        findings
            .into_iter()
            .for_each(|finding| _ = list.results.push(finding));
        Ok(())
    })
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Config {
    annotations: BTreeMap<String, String>,
    additional_annotation_fields: Vec<FieldSpec>,
    field_specs: Vec<FieldSpec>,
}

fn configure(
    context: &Context,
    list: &mut ResourceList,
) -> Result<(BTreeMap<String, String>, Vec<FieldSpec>)> {
    const WRONG_KIND: &str = "`functionConfig` must be a `ConfigMap` or `SetAnnotations`";
    if list
        .function_config
        .as_ref()
        .is_none_or(|config| config.root().is_empty())
    {
        return Err(Error::new(WRONG_KIND));
    }
    let rules = ConfigRules::new()
        .kinds(&["SetAnnotations", "SetAnnotationConfig"])
        .wrong_kind_message(|_| WRONG_KIND.to_owned());
    let config: Config = rules
        .config_map(ConfigMapData::Into("annotations"))
        .bind(context, &mut list.results)?;
    let specs = FieldSpec::from_either(
        "additionalAnnotationFields",
        &config.additional_annotation_fields,
        &config.field_specs,
    )?
    .to_vec();
    if config.annotations.is_empty() {
        Err(Error::new("input annotation list cannot be empty"))
    } else {
        Ok((config.annotations, specs))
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
