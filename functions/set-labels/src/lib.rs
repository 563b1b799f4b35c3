//! Sets labels on resources, and in the selectors and templates that must agree with them.
//!
//! ```
//! let input = "
//! kind: ResourceList
//! items: [{kind: Kiln, metadata: {name: k}}]
//! functionConfig: {apiVersion: v1, kind: ConfigMap, data: {tier: web}}
//! ";
//! let output = krm_sdk::run(&set_labels::function(), &krm_sdk::Context::new(), input);
//! assert!(output.text.contains("{name: k, labels: {tier: web}}"));
//! ```

mod plan;
mod services;

use std::collections::BTreeMap;

use krm_fields::FieldSpec;
use krm_fields::labels::Write;
use krm_sdk::yaml::{Node, NodeRef, Path};
use krm_sdk::{
    ConfigMapData, ConfigRules, Context, Docs, Error, KubeObject, Processor, Result, Results,
    Runner,
};
use serde::Deserialize;

use crate::plan::{Plan, Rules};
use crate::services::ManualServices;

/// The README and metadata.yaml.
pub const DOCS: Docs = krm_sdk::docs!();

/// The function with its docs and needs, for a host's registry.
pub const FUNCTION: krm_sdk::Function =
    krm_sdk::Function::new(DOCS, |context, list| function().process(context, list));

/// The function.
pub fn function() -> impl Processor + Send + Sync {
    krm_sdk::runner::<SetLabels>()
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct SetLabels {
    labels: BTreeMap<String, Option<String>>,
    additional_label_fields: Vec<FieldSpec>,
    field_specs: Vec<FieldSpec>,
    options: Options,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Options {
    set_selector_labels: Option<bool>,
}

impl Runner for SetLabels {
    fn config_rules() -> ConfigRules {
        let wrong_kind = |config: &KubeObject| {
            let found = format!("{}.{}", config.kind(), config.group());
            format!(
                "unknown FunctionConfig `{}`, expect `SetLabels.fn.kpt.dev` or `ConfigMap.v1`",
                found.trim_end_matches('.')
            )
        };
        let rules = ConfigRules::new()
            .kinds(&["SetLabels", "SetLabelConfig"])
            .wrong_kind_message(wrong_kind);
        rules.config_map(ConfigMapData::Into("labels"))
    }

    fn run(
        &self,
        context: &Context,
        items: &mut [KubeObject],
        results: &mut Results,
    ) -> Result<()> {
        let rules = Rules {
            is_kustomize: context.tag_is_in("v0.1"),
            sets_selectors: self.options.set_selector_labels.unwrap_or(true),
            specs: FieldSpec::from_either(
                "additionalLabelFields",
                &self.additional_label_fields,
                &self.field_specs,
            )?,
            manual_services: ManualServices::among(items),
        };
        let mut items = items
            .iter_mut()
            .filter(|item| rules.is_kustomize || !item.is_local_config())
            .peekable();
        if rules.is_kustomize && self.labels.is_empty() {
            return Err(Error::new("input label list cannot be empty"));
        } else if items.peek().is_none() {
            results.info("no input resources");
            return Ok(());
        } else if context.config().is_none() {
            return Err(Error::new(
                "`FunctionConfig` is not given; give the labels as key=value, or in a config",
            ));
        } else if self.labels.is_empty() {
            results.warning("no `labels` arguments are given in FunctionConfig");
            return Ok(());
        }

        let labels = self
            .labels
            .iter()
            .map(|(key, value)| Label::new(key, value.as_deref().unwrap_or_default()));
        let labels: Vec<Label<'_>> = labels.collect();
        let mut weight = 0;
        for item in items {
            let labelled = Plan::of(item, &rules).and_then(|plan| {
                weight += plan.weight;
                plan.maps
                    .iter()
                    .try_for_each(|(path, write)| write_labels(item, path, *write, &labels))
            });
            if let Err(error) = labelled {
                results.push(error.context("cannot set labels"));
            }
        }
        if !results.has_errors() {
            results.info(format!("set {} labels in total", labels.len() * weight));
        }
        Ok(())
    }
}

struct Label<'a> {
    key: &'a str,
    value: &'a str,
    /// Shared by all the maps that gain the label.
    entry: krm_sdk::yaml::Entry,
}

impl<'a> Label<'a> {
    fn new(key: &'a str, value: &'a str) -> Self {
        Self {
            key,
            value,
            entry: krm_sdk::yaml::Entry::new(value).with_key(key),
        }
    }
}

fn write_labels(
    item: &mut KubeObject,
    path: &Path,
    write: Write,
    labels: &[Label<'_>],
) -> Result<()> {
    let has_any = |map: NodeRef<'_>| labels.iter().any(|label| map.get(label.key).is_some());
    if write == Write::Overwrite && !item.at(path).is_some_and(has_any) {
        return Ok(());
    }
    item.edit_tree(|root| {
        let map = root.make_at(path).and_then(Node::make_mapping)?;
        for label in labels {
            match map.get_mut(label.key) {
                Some(old) => old.set_string(label.value),
                None if write == Write::Overwrite => {}
                None => map.insert_entry(usize::MAX, label.entry.clone()),
            }
        }
        Ok(())
    })
}
