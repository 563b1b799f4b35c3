//! One call: from Crossplane's request to its response.

use hcl_lang::Value;

use crate::cache::Programs;
use crate::input::{DEFAULT_TTL, Input};
use crate::memory::Budget;
use crate::proto::{self, RunFunctionRequest, RunFunctionResponse, Severity};
use crate::response::{self, result};
use crate::{asked, dump, request, wire};

const SUCCESS: &str = "hcl module executed successfully";

pub(crate) fn run(
    mut call: RunFunctionRequest,
    programs: &Programs,
    budget: &Budget,
    is_cancelled: &(dyn Fn() -> bool + Sync),
) -> RunFunctionResponse {
    let request = request::read(&mut call);
    let meta = call.meta.unwrap_or_default();
    let composite = request
        .as_ref()
        .map_or(Value::NULL, |request| request.composite.resource.clone());
    let field = |path: &[&str]| composite.text_at(path).unwrap_or_default();
    let (version, kind, name) = (
        field(&["apiVersion"]),
        field(&["kind"]),
        field(&["metadata", "name"]),
    );
    let log = |message: &str| {
        tracing::info!(
            tag = meta.tag,
            "xr-version" = version,
            "xr-kind" = kind,
            "xr-name" = name,
            "{message}"
        )
    };
    log("Running Function");

    let mut ttl = DEFAULT_TTL;
    let mut response = RunFunctionResponse {
        desired: call.desired,
        context: call.context,
        ..Default::default()
    };
    let answered = request.map_err(str::to_owned).and_then(|request| {
        asked::forget(&mut response)?;
        let input = Input::read(&wire::decode(&call.input.unwrap_or_default())?)?;
        ttl = input.ttl;
        let dumps = input.debug
            || input.debug_new && request.resources.is_empty()
            || field(&["metadata", "annotations", "hcl.fn.crossplane.io/debug"]) == "true";
        if dumps {
            dump::request(&request);
        }
        let failed = |reason: String| format!("evaluate hcl: {reason}");
        let program = programs
            .get(&input.hcl)
            .map_err(|fatal| failed(fatal.to_string()))?;
        let mut outcome = budget
            .evaluate(&program, &request, is_cancelled)
            .map_err(failed)?;
        response::write_state(&outcome, &mut response)?;
        asked::write(&mut outcome, &request, &mut response)?;
        response::write_requirements(&outcome, &meta, &mut response);
        response::warn_of_unused_connection(&outcome, &composite, &mut response);
        response::write_report(&outcome, &mut response);
        if input.hold_readiness && program.is_unfinished(&outcome) {
            response::hold_readiness(&mut response);
        }
        if dumps {
            dump::response(&request, &outcome, &response);
        }
        Ok(())
    });
    log(answered.as_ref().err().map_or(SUCCESS, String::as_str));
    response.results.push(match answered {
        Ok(()) => result(Severity::Normal, None, SUCCESS.to_owned()),
        Err(message) => result(Severity::Fatal, None, message),
    });
    response.meta = Some(proto::ResponseMeta {
        tag: meta.tag,
        ttl: Some(wire::encode_duration(ttl)),
    });
    response
}
