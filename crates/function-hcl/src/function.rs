//! One call: from Crossplane's request to its response.

use hcl_compose::{Matcher, Observed, Outcome, Ready, Request, Secrets, Selector, overlay};
use hcl_lang::{Sources, Value};

use crate::cache::Programs;
use crate::dump;
use crate::input::Input;
use crate::proto::{self, RunFunctionRequest, RunFunctionResponse, Severity, resource_selector};
use crate::wire::{self, Decoded};

/// A `Duration` whose first field, the seconds, is 60.
const TTL: [u8; 2] = [1 << 3, 60];
const SUCCESS: &str = "hcl module executed successfully";
const ON_COMPOSITE: Option<i32> = Some(proto::Target::Composite as i32);

pub(crate) fn run(
    mut call: RunFunctionRequest,
    programs: &Programs,
    is_cancelled: &dyn Fn() -> bool,
) -> RunFunctionResponse {
    let (request, tag) = (
        read_request(&mut call),
        call.meta.map(|meta| meta.tag).unwrap_or_default(),
    );
    let composite = request
        .as_ref()
        .map_or(Value::NULL, |request| request.composite.resource.clone());
    let field = |path: &[&str]| {
        path.iter()
            .try_fold(&composite, |parent, key| parent.get(key))
            .and_then(Value::as_str)
            .unwrap_or_default()
    };
    let (version, kind, name) = (
        field(&["apiVersion"]),
        field(&["kind"]),
        field(&["metadata", "name"]),
    );
    let log = |message: &str| {
        tracing::info!(
            tag,
            "xr-version" = version,
            "xr-kind" = kind,
            "xr-name" = name,
            "{message}"
        )
    };
    log("Running Function");

    let meta = Some(proto::ResponseMeta {
        tag: tag.clone(),
        ttl: Some(TTL.into()),
    });
    let mut response = RunFunctionResponse {
        meta,
        desired: call.desired,
        context: call.context,
        ..Default::default()
    };
    let answered = request.map_err(str::to_owned).and_then(|request| {
        let input = Input::read(&wire::decode(&call.input.unwrap_or_default())?)?;
        let dumps = input.debug
            || input.debug_new && request.resources.is_empty()
            || field(&["metadata", "annotations", "hcl.fn.crossplane.io/debug"]) == "true";
        if dumps {
            dump::request(&request, &Secrets::of(&request, [], &Sources::default()));
        }
        let failed = |fatal| format!("evaluate hcl: {fatal}");
        let program = programs.get(&input.hcl).map_err(failed)?;
        let outcome = program
            .evaluate_until(&request, is_cancelled)
            .map_err(failed)?;
        write_outcome(&outcome, &mut response)?;
        if dumps {
            dump::response(
                &composite,
                &outcome,
                &response,
                &Secrets::of(&request, outcome.connection.values(), &Sources::default()),
            );
        }
        Ok(())
    });
    log(answered.as_ref().err().map_or(SUCCESS, String::as_str));
    response.results.push(match answered {
        Ok(()) => result(Severity::Normal, None, SUCCESS.to_owned()),
        Err(message) => result(Severity::Fatal, None, message),
    });
    response
}

fn read_request(call: &mut RunFunctionRequest) -> Decoded<Request> {
    let observed = |own: proto::Resource| -> Decoded<Observed> {
        Ok(Observed {
            resource: wire::decode(own.resource())?,
            connection: own.connection_details,
        })
    };
    let (state, mut request) = (call.observed.take().unwrap_or_default(), Request::default());
    request.composite = observed(state.composite.unwrap_or_default())?;
    request.resources = state
        .resources
        .into_iter()
        .map(|(name, own)| Ok((name, observed(own)?)))
        .collect::<Decoded<_>>()?;
    for entry in wire::entries(call.context.as_deref().unwrap_or_default()) {
        let (key, value) = entry?;
        request
            .context
            .insert(key.to_owned(), wire::decode_value(value, 0)?);
    }
    for (name, found) in std::mem::take(&mut call.extra_resources) {
        request.extra_resources.insert(
            name,
            found
                .items
                .iter()
                .map(|item| wire::decode(item.resource()))
                .collect::<Decoded<_>>()?,
        );
    }
    Ok(request)
}

fn result(severity: Severity, reason: Option<&str>, message: String) -> proto::Result {
    proto::Result {
        severity: severity.into(),
        message,
        reason: reason.map(str::to_owned),
        target: ON_COMPOSITE,
    }
}

fn write_outcome(outcome: &Outcome, response: &mut RunFunctionResponse) -> Decoded<()> {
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
    for (name, own) in &outcome.requirements {
        response
            .requirements
            .get_or_insert_default()
            .extra_resources
            .insert(name.to_string(), selector(own));
    }

    response.results.extend(
        outcome
            .deferred
            .iter()
            .map(|item| result(Severity::Warning, Some(item.reason), item.message.clone())),
    );
    response.results.push(match &outcome.warnings[..] {
        [] => result(
            Severity::Normal,
            Some("HclDiagnostics"),
            "no warnings".to_owned(),
        ),
        warnings => result(
            Severity::Warning,
            Some("HclDiagnostics"),
            format!("warnings: [{}]", warnings.join("; ")),
        ),
    });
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
    Ok(())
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
    }
}
