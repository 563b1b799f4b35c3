//! Telling which selectors the required resources of a request were fetched for.
//!
//! A request does not say so, and Crossplane after v2.3.4 starts a reconcile with the answers to
//! the selectors of the last one that succeeded. But it passes a response's context on to the next
//! call of the same reconcile. So a response that needs such a call records its selectors there.

use hcl_compose::{Answers, Matcher, Outcome, Request, Selector};
use hcl_lang::Value;

use crate::proto::RunFunctionResponse;
use crate::wire::{self, Decoded};

/// The key of the record in the context. Neither the program nor a later step sees it.
const RECORD: &str = "hcl.fn.crossplane.io/asked";
/// A requirement whose only purpose is to make Crossplane call again.
const CALL_AGAIN: &str = "hcl.fn.crossplane.io/call-again";

/// Takes what [`write`] has added out of the next request, and notes what that tells of its answers.
pub(crate) fn read(request: &mut Request) {
    let was_called_again = request.extra_resources.remove(CALL_AGAIN).is_some();
    request.answers = match request.context.remove(RECORD) {
        Some(selectors) => {
            keep_to_namespaces(request, &selectors);
            Answers::To(selectors)
        }
        // A host that drops the context must not be asked twice: it would take the repeated
        // requirements for a final response.
        None if was_called_again => Answers::Current,
        None => Answers::PerhapsStale,
    };
}

/// Crossplane v1 does not know a selector's namespace, and matches labels in all of them.
fn keep_to_namespaces(request: &mut Request, selectors: &Value) {
    for (name, items) in &mut request.extra_resources {
        if let Some(wanted) = selectors.text_at(&[name, "namespace"]) {
            items.retain(|item| {
                let namespace = item.text_at(&["metadata", "namespace"]);
                namespace.is_none_or(|own| own.is_empty() || own == wanted)
            });
        }
    }
}

/// Removes the last call's record from the context that the response passes on.
pub(crate) fn forget(response: &mut RunFunctionResponse) -> Decoded<()> {
    if let Some(context) = &mut response.context {
        *context = wire::without_key(context, RECORD)?;
    }
    Ok(())
}

/// Records the selectors of an outcome that is not final, and makes sure that another call follows.
pub(crate) fn write(
    outcome: &mut Outcome,
    request: &Request,
    response: &mut RunFunctionResponse,
) -> Decoded<()> {
    if outcome.unanswered.is_empty() {
        return Ok(());
    }
    let record = Value::object([(RECORD, outcome.selectors())]);
    let context = response.context.as_deref().unwrap_or_default();
    response.context = Some(wire::with_keys(context, &record)?);

    // If the answers were current after all, Crossplane would see the requirements that it knows,
    // apply this response, and delete what it lacks. One more requirement rules that out.
    let is_doubted = |name: &hcl_lang::Text| request.extra_resources.contains_key(&**name);
    if request.answers == Answers::PerhapsStale && outcome.unanswered.iter().all(is_doubted) {
        let selector = selector_of(&request.composite.resource);
        outcome.requirements.insert(CALL_AGAIN.into(), selector);
    }
    Ok(())
}

/// The composite is the one resource that Crossplane is sure to be allowed to read.
fn selector_of(composite: &Value) -> Selector {
    let field = |path: &[&str]| composite.text_at(path).map(str::to_owned);
    Selector {
        api_version: field(&["apiVersion"]).unwrap_or_default(),
        kind: field(&["kind"]).unwrap_or_default(),
        matcher: Matcher::Name(field(&["metadata", "name"]).unwrap_or_default()),
        namespace: field(&["metadata", "namespace"]),
    }
}
