//! Writing an outcome into the response.

use hcl_compose::{Matcher, Outcome, Ready, Selector, overlay};
use hcl_lang::Value;

use crate::proto::{self, RunFunctionResponse, Severity, resource_selector};
use crate::wire::{self, Decoded};

const ON_COMPOSITE: Option<i32> = Some(proto::Target::Composite as i32);

pub(crate) fn result(severity: Severity, reason: Option<&str>, message: String) -> proto::Result {
    proto::Result {
        severity: severity.into(),
        message,
        reason: reason.map(str::to_owned),
        target: ON_COMPOSITE,
    }
}

/// Adds what the program desires to what the earlier steps of the pipeline desire.
pub(crate) fn write_state(outcome: &Outcome, response: &mut RunFunctionResponse) -> Decoded<()> {
    let desired = response.desired.get_or_insert_default();
    if let Some(status) = &outcome.status {
        let composite = desired
            .composite
            .get_or_insert_default()
            .resource
            .get_or_insert_default();
        let earlier = wire::decode(composite)?
            .get("status")
            .cloned()
            .unwrap_or(Value::NULL);
        *composite = wire::with_keys(
            composite,
            &Value::object([("status", overlay(&earlier, status))]),
        )?;
    }
    for (key, bytes) in &outcome.connection {
        desired
            .composite
            .get_or_insert_default()
            .connection_details
            .insert(key.to_string(), bytes.clone());
    }
    for (name, own) in &outcome.resources {
        let ready = match own.ready {
            Ready::Unspecified => proto::Ready::Unspecified,
            Ready::True => proto::Ready::True,
            Ready::False => proto::Ready::False,
        };
        desired.resources.insert(
            name.to_string(),
            proto::Resource {
                resource: Some(wire::encode(&own.body)),
                ready: ready.into(),
                ..Default::default()
            },
        );
    }
    if !outcome.context.is_empty() {
        response.context = Some(wire::with_keys(
            response.context.as_deref().unwrap_or_default(),
            &Value::object(outcome.context.clone()),
        )?);
    }
    Ok(())
}

/// Crossplane would otherwise call the composite ready once the resources that it has are ready.
pub(crate) fn hold_readiness(response: &mut RunFunctionResponse) {
    let desired = response.desired.get_or_insert_default();
    desired
        .composite
        .get_or_insert_default()
        .set_ready(proto::Ready::False);
}

/// Every host knows `extra_resources`, so `resources` is only for a host that announces it.
pub(crate) fn write_requirements(
    outcome: &Outcome,
    meta: &proto::RequestMeta,
    response: &mut RunFunctionResponse,
) {
    if outcome.requirements.is_empty() {
        return;
    }
    let requirements = response.requirements.get_or_insert_default();
    let is_announced = meta
        .capabilities()
        .any(|own| own == proto::Capability::RequiredResources);
    let selectors = if is_announced {
        &mut requirements.resources
    } else {
        &mut requirements.extra_resources
    };
    for (name, own) in &outcome.requirements {
        selectors.insert(name.to_string(), selector(own));
    }
}

/// Crossplane v2 drops the connection details of its own kind of composite without a word. Only
/// that kind has `spec.crossplane`, unless an older one's schema defines such a field.
pub(crate) fn warn_of_unused_connection(
    outcome: &Outcome,
    composite: &Value,
    response: &mut RunFunctionResponse,
) {
    if !outcome.connection.is_empty() && composite.at(&["spec", "crossplane"]).is_some() {
        let message = "a v2 composite has no connection details, so `composite connection` has no \
                       effect; compose a Secret instead";
        let warning = result(
            Severity::Warning,
            Some("unused-connection"),
            message.to_owned(),
        );
        response.results.push(warning);
    }
}

/// Adds the results and the conditions.
pub(crate) fn write_report(outcome: &Outcome, response: &mut RunFunctionResponse) {
    for own in &outcome.deferred {
        let warning = result(Severity::Warning, Some(own.reason), own.message.clone());
        response.results.push(warning);
    }
    let (severity, message) = match &outcome.warnings[..] {
        [] => (Severity::Normal, "no warnings".to_owned()),
        all => (Severity::Warning, format!("warnings: [{}]", all.join("; "))),
    };
    let summary = result(severity, Some("HclDiagnostics"), message);
    response.results.push(summary);
    response.conditions.extend(outcome.conditions().map(|own| {
        proto::Condition {
            r#type: own.kind.to_owned(),
            status: if own.holds {
                proto::Status::ConditionTrue
            } else {
                proto::Status::ConditionFalse
            }
            .into(),
            reason: own.reason.to_owned(),
            message: Some(own.message),
            target: ON_COMPOSITE,
        }
    }));
}

fn selector(own: &Selector) -> proto::ResourceSelector {
    let matcher = match own.matcher.clone() {
        Matcher::Name(name) => resource_selector::Match::MatchName(name),
        Matcher::Labels(labels) => {
            resource_selector::Match::MatchLabels(proto::MatchLabels { labels })
        }
    };
    proto::ResourceSelector {
        api_version: own.api_version.clone(),
        kind: own.kind.clone(),
        r#match: Some(matcher),
        namespace: own.namespace.clone(),
    }
}
