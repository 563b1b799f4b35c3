//! Sets labels on resources, and in the selectors and templates that must agree with them.
//!
//! ```
//! let input = "
//! kind: ResourceList
//! items: [{kind: Kiln, metadata: {name: k}}]
//! functionConfig: {apiVersion: v1, kind: ConfigMap, data: {tier: web}}
//! ";
//! let output = krm_sdk::run(&set_labels::FUNCTION, &krm_sdk::Context::new(), input);
//! assert!(output.text.contains("{name: k, labels: {tier: web}}"));
//! ```

mod plan;
mod selectors;
mod services;
mod verify;

use std::collections::BTreeMap;

use krm_fields::FieldSpec;
use krm_fields::labels::Write;
use krm_fields::links::Selection;
use krm_sdk::yaml::{Mapping, Node, NodeRef};
use krm_sdk::{
    ConfigMapData, ConfigRules, Context, Error, Function, KubeObject, Result, Results, Runner,
};
use serde::Deserialize;

use crate::plan::{CommonPaths, Plan, PlannedMap, Rules};
use crate::selectors::Selectors;
use crate::services::ManualServices;

/// The function, with its docs and what it needs from a host.
pub const FUNCTION: Function =
    Function::of_runner::<SetLabels>(krm_sdk::docs!().with_schema(include_str!("../schema.json")))
        .with_list_members();

#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
struct SetLabels {
    /// The labels to set.
    labels: BTreeMap<String, Option<String>>,
    /// Further maps that get the labels.
    additional_label_fields: Vec<FieldSpec>,
    /// The older name of `additionalLabelFields`.
    field_specs: Vec<FieldSpec>,
    /// With `false`, only the resources' own metadata gets the labels, so that no pod restarts.
    include_templates: Option<bool>,
    options: Options,
}

#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
struct Options {
    /// Whether selectors get the labels too. They do by default.
    set_selector_labels: Option<bool>,
    /// The same as the `includeTemplates` beside `options`.
    include_templates: Option<bool>,
}

const OPTIONS: [&str; 2] = ["includeTemplates", "setSelectorLabels"];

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
        let sets_templates = self
            .include_templates
            .or(self.options.include_templates)
            .unwrap_or(true);
        if !sets_templates && self.options.set_selector_labels == Some(true) {
            return Err(Error::new(
                "with `includeTemplates: false` no pod gets the labels, so a selector that did would match none; remove `setSelectorLabels`",
            ));
        } else if let Some(key) = OPTIONS
            .into_iter()
            .find(|key| self.labels.contains_key(*key))
        {
            return Err(Error::new(format!(
                "`{key}` would become a label here; to use the option, give a `SetLabels` config with it under `options`"
            )));
        }
        let rules = Rules {
            sets_templates,
            is_kustomize: context.tag_is_in("v0.1"),
            sets_selectors: self.options.set_selector_labels.unwrap_or(sets_templates),
            specs: FieldSpec::from_either(
                "additionalLabelFields",
                &self.additional_label_fields,
                &self.field_specs,
            )?,
            manual_services: ManualServices::among(items),
            common_paths: CommonPaths::default(),
        };
        if rules.is_kustomize && self.labels.is_empty() {
            return Err(Error::new("input label list cannot be empty"));
        } else if !items.iter().any(|item| rules.sees(item)) {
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
        krm_fields::typos::report_misspelt_kinds(rules.specs, items, results);
        let mut plans = Vec::with_capacity(items.len());
        for item in &*items {
            context.check_deadline()?;
            plans.push(Plan::of(item, &rules).unwrap_or_else(|error| {
                results.push(error.context("cannot set labels"));
                Plan::default()
            }));
        }

        let mut warnings = Results::new();
        // The selection ends with this block, so that the edits can reuse its memory.
        let to_verify = {
            let selectors = Selectors {
                context,
                items,
                selection: &Selection::of(items),
                labels: &labels,
                rules: &rules,
            };
            selectors.adjust(&mut plans, &mut warnings)?;
            verify::is_needed(selectors.selection, &labels).then(|| items.to_vec())
        };
        let pairs = labels.iter().map(|label| (label.key, label.value));
        let new_map = Node::from(Mapping::from_iter(pairs));
        let weight: usize = plans.iter().map(|plan| plan.weight).sum();
        for (item, plan) in items.iter_mut().zip(plans) {
            context.check_deadline()?;
            if let Err(error) = carry_out(&plan, item, &labels, &new_map) {
                results.push(error.context("cannot set labels"));
            }
        }
        if results.has_errors() {
            return Ok(());
        }
        if let Some(before) = to_verify {
            let selection = Selection::of(&before);
            verify::report_changed_matches(context, &selection, items, &labels, &mut warnings)?;
        }
        results.info(format!("set {} labels in total", labels.len() * weight));
        results.extend(warnings);
        Ok(())
    }
}

struct Label<'a> {
    key: &'a str,
    value: &'a str,
    /// The key and the value as nodes, which all the maps that gain the label share.
    key_node: Node,
    value_node: Node,
}

impl<'a> Label<'a> {
    fn new(key: &'a str, value: &'a str) -> Self {
        Self {
            key,
            value,
            key_node: key.into(),
            value_node: value.into(),
        }
    }
}

/// The value that a key gets, if it is one of the labels. They are sorted by key.
fn new_value<'a>(labels: &[Label<'a>], key: &str) -> Option<&'a str> {
    let position = labels.binary_search_by_key(&key, |label| label.key);
    Some(labels[position.ok()?].value)
}

/// `new_map` has all the labels, and is shared by the resources that have none yet.
fn carry_out(
    plan: &Plan,
    item: &mut KubeObject,
    labels: &[Label<'_>],
    new_map: &Node,
) -> Result<()> {
    for map in plan.maps() {
        write_labels(item, map, labels, new_map)?;
    }
    for (values, value) in &plan.further_values {
        item.edit_tree(|root| {
            root.make_at(values)?.make_sequence()?.push(value.as_str());
            Ok(())
        })?;
    }
    Ok(())
}

fn write_labels(
    item: &mut KubeObject,
    planned: &PlannedMap,
    labels: &[Label<'_>],
    new_map: &Node,
) -> Result<()> {
    let PlannedMap {
        path,
        write,
        spared_keys,
        ..
    } = planned;
    let has_any = |map: NodeRef<'_>| labels.iter().any(|label| map.get(label.key).is_some());
    if *write == Write::Overwrite && !item.follow(path).is_some_and(has_any) {
        return Ok(());
    }
    item.edit_tree(|root| {
        let map = root.make_along(path.steps())?;
        if map.view().is_null() && spared_keys.is_empty() {
            *map = new_map.clone();
            return Ok(());
        } else if !map.view().is_mapping() {
            map.make_mapping()?;
        }
        for label in labels
            .iter()
            .filter(|label| !spared_keys.contains(label.key))
        {
            match map.get(label.key) {
                Some(_) => map.make_field(&label.key_node)?.set_string(label.value),
                None if *write == Write::Overwrite => {}
                None => *map.make_field(&label.key_node)? = label.value_node.clone(),
            }
        }
        Ok(())
    })
}

#[test]
fn the_schema_file_is_current() {
    let schema = krm_sdk::schema::of_runner::<SetLabels>();
    krm_sdk::schema::assert_file_is_current("schema.json", &schema);
}
