//! Constraints: a template's policy with parameters, match rules and a severity.

use std::collections::HashSet;

use krm_sdk::{Error, KubeObject, Result, Results, Severity};
use serde::Deserialize;
use serde_json::json;

use crate::matching::Rules;
use crate::review::{self, Input};
use crate::schema;
use crate::template::{Template, Templates};

pub(crate) const GROUP: &str = "constraints.gatekeeper.sh";

pub(crate) struct Constraint<'a> {
    pub(crate) object: &'a KubeObject,
    pub(crate) rules: Rules,
    pub(crate) severity: Severity,
    /// `spec.parameters`, or an empty map.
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
        match read(object, template) {
            Ok(constraint) => constraints.extend(constraint),
            Err(error) => drop(results.push(error)),
        }
    }
    constraints
}

/// `None` for a constraint that is meant for other enforcement points.
fn read<'a>(object: &'a KubeObject, template: &Template<'_>) -> Result<Option<Constraint<'a>>> {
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
    let rules = Rules::read(object)?;
    Ok(severity(object)?.map(|severity| Constraint {
        object,
        rules,
        severity,
        parameters: Input::new(parameters.map_or_else(|| json!({}), krm_cel::to_json)),
        whole: Input::new(review::to_json(object)),
    }))
}

fn is_valid_name(name: &str) -> bool {
    let is_label = |label: &str| {
        let is_allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
        !label.is_empty() && label.chars().all(is_allowed) && label.trim_matches('-') == label
    };
    name.len() <= 63 && name.split('.').all(is_label)
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ScopedAction {
    action: Option<String>,
    enforcement_points: Option<Vec<EnforcementPoint>>,
}

#[derive(Deserialize)]
struct EnforcementPoint {
    name: String,
}

fn severity(object: &KubeObject) -> Result<Option<Severity>> {
    let severity_of = |action: Option<&str>| match action {
        Some("warn") => Severity::Warning,
        Some("dryrun") => Severity::Info,
        _ => Severity::Error,
    };
    let action = object.get(["spec", "enforcementAction"])?;
    if action != Some("scoped") {
        return Ok(Some(severity_of(action)));
    }
    let scoped: Option<Vec<ScopedAction>> = object.get(["spec", "scopedEnforcementActions"])?;
    let for_us = scoped.iter().flatten().filter(|scoped| {
        let mut points = scoped.enforcement_points.iter().flatten();
        points.any(|point| matches!(point.name.as_str(), "gator.gatekeeper.sh" | "*"))
    });
    // Errors sort first, so the least is the gravest.
    Ok(for_us
        .map(|scoped| severity_of(scoped.action.as_deref()))
        .min())
}
