//! Enforcement actions, which give a violation its severity.

use krm_sdk::yaml::Path;
use krm_sdk::{Code, KubeObject, Result, Results, Severity};
use serde::Deserialize;

const AUDIT: &str = "audit.gatekeeper.sh";

/// Where a violation can stop a resource before it is created.
const GATES: [&str; 4] = [
    "*",
    "gator.gatekeeper.sh",
    "validation.gatekeeper.sh",
    "vap.k8s.io",
];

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

/// The severity of a constraint's violations. If its actions are faulty, they are errors.
pub(crate) fn of_constraint(object: &KubeObject, results: &mut Results) -> Result<Severity> {
    let place = Path::from(["spec", "enforcementAction"]);
    match object.get(&place)? {
        None | Some("") => Ok(Severity::Error),
        Some("scoped") => of_scoped(object, results),
        Some(action) => Ok(severity_of(action, object, place, results)),
    }
}

fn of_scoped(object: &KubeObject, results: &mut Results) -> Result<Severity> {
    let place = Path::from(["spec", "scopedEnforcementActions"]);
    let entries: Vec<ScopedAction> = object.get(&place)?.unwrap_or_default();
    if entries.is_empty() {
        let message = "Gatekeeper refuses `scoped` without scopedEnforcementActions";
        results
            .fault(Code::RefusedPolicy, message)
            .at(object, &place);
    }
    let mut severities = Vec::new();
    for (index, entry) in entries.iter().enumerate() {
        let at = |key: &str| place.clone().with(index).with(key);
        let action = entry.action.as_deref().unwrap_or_default();
        let severity = severity_of(action, object, at("action"), results);
        let points = entry.enforcement_points.as_deref().unwrap_or_default();
        let is_gate = |point: &EnforcementPoint| GATES.contains(&point.name.as_str());
        let is_known = |point: &EnforcementPoint| is_gate(point) || point.name == AUDIT;
        if points.is_empty() || !points.iter().all(is_known) {
            let message = format!(
                "Gatekeeper refuses these enforcementPoints; name one or more of {}, {AUDIT}",
                GATES.join(", ")
            );
            results
                .fault(Code::RefusedPolicy, message)
                .at(object, at("enforcementPoints"));
        }
        // The audit only lists violations, whatever its action.
        let is_enforced = points.iter().any(is_gate);
        severities.push(if is_enforced {
            severity
        } else {
            Severity::Info
        });
    }
    // Errors sort first, so the least is the gravest.
    Ok(severities.into_iter().min().unwrap_or(Severity::Error))
}

/// Reports an action that Gatekeeper does not know, and then takes it for `deny`.
pub(crate) fn severity_of(
    action: &str,
    object: &KubeObject,
    place: Path,
    results: &mut Results,
) -> Severity {
    match action {
        "deny" => Severity::Error,
        "warn" => Severity::Warning,
        "dryrun" => Severity::Info,
        _ => {
            let message =
                format!("Gatekeeper refuses the action `{action}`; write deny, warn or dryrun");
            results
                .fault(Code::RefusedPolicy, message)
                .at(object, place);
            Severity::Error
        }
    }
}
