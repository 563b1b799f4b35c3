//! Constraints: a template's policy with parameters, match rules and a severity.

use std::collections::HashSet;

use krm_admission::{apply_schema, as_sent};
use krm_sdk::{Error, KubeObject, Result, Results, Severity};
use serde_json::json;

use crate::matching::Rules;
use crate::review::Input;
use crate::template::{Template, Templates};
use crate::{actions, schema};

pub(crate) const GROUP: &str = "constraints.gatekeeper.sh";

pub(crate) struct Constraint<'a> {
    pub(crate) object: &'a KubeObject,
    pub(crate) rules: Rules,
    pub(crate) severity: Severity,
    /// `spec.parameters` with the defaults of the template's schema, or an empty map.
    pub(crate) parameters: Input,
    pub(crate) whole: Input,
}

/// The constraints that are to be enforced. Each faulty one is reported and left out.
pub(crate) fn load<'a>(
    items: &'a [KubeObject],
    templates: &Templates<'_>,
    results: &mut Results,
) -> Vec<Constraint<'a>> {
    let mut constraints = Vec::new();
    let mut seen = HashSet::new();
    for object in items.iter().filter(|item| item.group() == GROUP) {
        if !templates.is_declared(object.kind()) {
            let message = format!("Constraint kind {} is not recognized", object.kind());
            results.error(message).at(object, "kind");
        }
        let Some(template) = templates.get(object.kind()) else {
            continue;
        };
        // Several subpackages may carry a copy of one constraint.
        let spec = object
            .at("spec")
            .map(|spec| krm_cel::to_json(spec).to_string());
        if !seen.insert((object.kind(), object.name(), spec)) {
            continue;
        }
        match read(object, template, results) {
            Ok(constraint) => constraints.push(constraint),
            Err(error) => drop(results.push(error)),
        }
    }
    constraints
}

fn read<'a>(
    object: &'a KubeObject,
    template: &Template<'_>,
    results: &mut Results,
) -> Result<Constraint<'a>> {
    if !is_valid_name(object.name()) {
        let message = "the name of a constraint must be a DNS subdomain of at most 63 characters";
        return Err(Error::new(message).at(object, ["metadata", "name"]));
    }
    let parameters = object
        .at(["spec", "parameters"])
        .filter(|node| !node.is_null());
    if let (Some(parameters), Some(schema)) = (parameters, template.schema()) {
        schema::check(schema, parameters, &mut ["spec", "parameters"].into()).map_err(
            |(path, fault)| {
                Error::new(format!(
                    "{path} does not fit the template's schema: {fault}"
                ))
                .at(object, path)
            },
        )?;
    }
    let mut parameters = parameters.map(as_sent);
    if let Some(schema) = template.schema() {
        parameters = parameters.or_else(|| schema.get("default").map(as_sent));
        if let Some(parameters) = &mut parameters {
            apply_schema(schema, parameters);
        }
    }
    let mut whole = as_sent(object.without_host_annotations().root());
    if let Some(parameters) = &parameters
        && let Some(spec) = whole.get_mut("spec").and_then(|spec| spec.as_object_mut())
    {
        spec.insert("parameters".to_owned(), parameters.clone());
    }
    Ok(Constraint {
        object,
        rules: Rules::read(object, results)?,
        severity: actions::of_constraint(object, results)?,
        parameters: Input::new(parameters.unwrap_or_else(|| json!({}))),
        whole: Input::new(whole),
    })
}

fn is_valid_name(name: &str) -> bool {
    let is_label = |label: &str| {
        let is_allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
        !label.is_empty() && label.chars().all(is_allowed) && label.trim_matches('-') == label
    };
    name.len() <= 63 && name.split('.').all(is_label)
}
