//! Checks resources against the Gatekeeper constraints that are among them.
//!
//! ```
//! let input = r#"
//! kind: ResourceList
//! items:
//! - apiVersion: templates.gatekeeper.sh/v1
//!   kind: ConstraintTemplate
//!   metadata: {name: nopods}
//!   spec:
//!     crd: {spec: {names: {kind: NoPods}}}
//!     targets:
//!     - target: admission.k8s.gatekeeper.sh
//!       rego: |
//!         package nopods
//!         violation[{"msg": "use a Deployment"}] { input.review.kind.kind == "Pod" }
//! - {apiVersion: constraints.gatekeeper.sh/v1beta1, kind: NoPods, metadata: {name: all}}
//! - {apiVersion: v1, kind: Pod, metadata: {name: web}}
//! "#;
//! let output = krm_sdk::run(&gatekeeper::FUNCTION, &krm_sdk::Context::new(), input);
//! assert!(output.errors[0].contains("use a Deployment"));
//! ```

mod constraint;
mod matching;
mod rego;
mod review;
mod schema;
mod template;
mod typos;

use std::collections::HashSet;

use krm_sdk::{Context, Finding, Function, KubeObject, Need, ResourceList, Result, Results};
use krm_watch::Watch;

use crate::matching::Match;
use crate::review::Review;
use crate::template::Templates;

/// The function, with its docs and what it needs from a host.
///
/// A policy that passes a limit may leave a thread running for a while. A server that runs other
/// people's policies should do so in a child process.
pub const FUNCTION: Function = Function::new(krm_sdk::docs!(), process)
    .with_list_members()
    .needing(&[Need::OwnProcess]);

fn process(context: &Context, list: &mut ResourceList) -> Result<()> {
    let (own_context, items) = (context.clone(), list.items.clone());
    let mut findings = Watch::new("the policy").run(context, move |_stop| {
        Ok(check(&own_context, &items)?.into_iter().collect::<Vec<_>>())
    })?;
    findings.sort_by_cached_key(order);
    for finding in findings {
        list.results.push(finding);
    }
    Ok(())
}

fn order(finding: &Finding) -> impl Ord + use<> {
    let resource = finding.resource_ref.as_ref().map(ToString::to_string);
    (
        finding.file.clone(),
        finding.severity,
        resource,
        finding.message.clone(),
    )
}

fn check(context: &Context, items: &[KubeObject]) -> Result<Results> {
    let mut results = Results::new();
    let mut templates = Templates::load(items, &mut results)?;
    let constraints = constraint::load(items, &templates, &mut results);
    typos::warn(items, &templates, &constraints, &mut results);
    if constraints.is_empty() {
        // The Go function gives no result here, and pipelines that share one Kptfile rely on that.
        if !results.has_errors() {
            context.log("nothing was checked, since the input has no constraint to enforce");
        }
        return Ok(results);
    }
    let namespaces = review::namespaces_among(items);
    let mut reported_namespaces = HashSet::new();
    for item in items {
        if item.is("expansion.gatekeeper.sh", "ExpansionTemplate") {
            let message = "ExpansionTemplates are not run, so the resources that this one would \
                           generate are not checked";
            results.warning(message).about(item);
        }
        let review = Review::new(item, &namespaces);
        for (position, constraint) in constraints.iter().enumerate() {
            let name = constraint.object.name();
            match constraint.rules.test(&review) {
                Match::Yes => {}
                Match::No => continue,
                Match::NeedsNamespace(namespace) => {
                    if reported_namespaces.insert((position, namespace)) {
                        let message = format!(
                            "the resources in the namespace {namespace} are not checked against \
                             {name}: its namespaceSelector needs that Namespace among the items"
                        );
                        results
                            .warning(message)
                            .at(constraint.object, ["spec", "match", "namespaceSelector"]);
                    }
                    continue;
                }
            }
            let activity = format!(
                "cannot check {} against the constraint {name}",
                item.reference()
            );
            krm_watch::begin(activity.clone())?;
            let violations = match templates.evaluate(context, constraint, &review) {
                Ok(violations) => violations,
                Err(template::Fault::Evaluation(message)) => {
                    results.error(format!("{activity}: {message}")).about(item);
                    continue;
                }
                // The next resource would take as long, so the run ends here.
                Err(template::Fault::Limit(error)) => {
                    results.push(error.context(activity).about(constraint.object));
                    return Ok(results);
                }
            };
            for violation in violations {
                let message = format!("{violation}\nviolatedConstraint: {name}");
                results
                    .push(Finding::new(constraint.severity, message))
                    .about(item);
            }
        }
    }
    Ok(results)
}
