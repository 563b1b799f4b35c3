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

mod actions;
mod checker;
mod constraint;
mod expansion;
mod matching;
mod rego;
mod review;
mod schema;
mod structure;
mod template;
mod typos;

use std::collections::HashSet;

use krm_admission::{Cluster, Items, Resource};
use krm_sdk::{Context, Finding, Function, KubeObject, Need, ResourceList, Result, Results};
use krm_watch::Watch;

use crate::checker::Checker;
use crate::template::Templates;

/// The function, with its docs and what it needs from a host.
///
/// A policy that passes a limit may leave a thread running for a while. A server that runs other
/// people's policies should do so in a child process.
pub const FUNCTION: Function = Function::new(krm_sdk::docs!(), process)
    .with_list_members()
    .needing(&[Need::OwnProcess, Need::Unselected]);

fn process(context: &Context, list: &mut ResourceList) -> Result<()> {
    let (own_context, items) = (context.clone(), Items::new(context, &list.items)?);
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

fn check(context: &Context, items: &Items) -> Result<Results> {
    let mut results = Results::new();
    let cluster = Cluster::of(items.all());
    let resources: Vec<_> = items
        .all()
        .iter()
        .map(|item| Resource::new(item, &cluster))
        .collect();
    let inventory = inventory(items.all(), &resources)?;
    let mut templates = Templates::load(items.all(), &inventory, &mut results)?;
    let constraints = constraint::load(items.all(), &templates, &mut results);
    let expansions = expansion::load(items.all(), &mut results);
    typos::warn(items, &templates, &constraints, &mut results);
    if constraints.is_empty() {
        // The Go function gives no result here, and pipelines that share one Kptfile rely on that.
        if !results.has_errors() {
            context.log(
                "nothing was checked, since the input has no constraint to enforce; outside krm, a \
                 step's selectors must select the templates and constraints too",
            );
        }
        return Ok(results);
    }
    let namespaces = review::namespaces_of(&resources, &cluster);
    let mut checker = Checker {
        context,
        templates: &mut templates,
        constraints: &constraints,
        expansions: &expansions,
        namespaces: &namespaces,
        results: &mut results,
        reported_doubts: HashSet::new(),
    };
    let mut selected = resources.into_iter().take(items.selected().len());
    if let Err(limit) = selected.try_for_each(|resource| checker.check(resource)) {
        results.push(limit);
    }
    Ok(results)
}

/// Every resource as the cluster would hold it, or none if no template can read the inventory.
fn inventory(items: &[KubeObject], resources: &[Resource<'_>]) -> Result<Vec<KubeObject>> {
    if !items.iter().any(template::mentions_inventory) {
        return Ok(Vec::new());
    }
    let stored = resources.iter().map(|resource| {
        let mut object = resource.object().as_ref().clone();
        // A request to create a resource has no status, but one that exists has.
        if let Some(status) = resource.item.root().get("status")
            && let Some(fields) = object.as_object_mut()
        {
            fields.insert("status".to_owned(), krm_admission::as_sent(status));
        }
        KubeObject::encode(&object)
    });
    stored.collect()
}
