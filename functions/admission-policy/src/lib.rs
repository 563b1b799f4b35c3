//! Checks resources against the ValidatingAdmissionPolicies that are among them, with no cluster.
//!
//! ```
//! let input = "
//! kind: ResourceList
//! items:
//! - apiVersion: admissionregistration.k8s.io/v1
//!   kind: ValidatingAdmissionPolicy
//!   metadata: {name: no-pods}
//!   spec:
//!     validations: [{expression: object.kind != 'Pod', message: use a Deployment}]
//! - apiVersion: admissionregistration.k8s.io/v1
//!   kind: ValidatingAdmissionPolicyBinding
//!   metadata: {name: everywhere}
//!   spec: {policyName: no-pods, validationActions: [Deny]}
//! - {apiVersion: v1, kind: Pod, metadata: {name: web}}
//! ";
//! let output = krm_sdk::run(&admission_policy::FUNCTION, &krm_sdk::Context::new(), input);
//! assert!(output.errors[0].ends_with("denied request: use a Deployment"));
//! ```

mod binding;
mod cluster;
mod matching;
mod parameters;
mod policy;
mod request;

use std::collections::HashSet;

use krm_sdk::{Context, Function, KubeObject, Need, ResourceList, Result, Results};
use krm_watch::Watch;

use crate::cluster::Cluster;
use crate::matching::Match;
use crate::request::Request;

const GROUP: &str = "admissionregistration.k8s.io";
const POLICY: &str = "ValidatingAdmissionPolicy";
const BINDING: &str = "ValidatingAdmissionPolicyBinding";

/// The function, with its docs and what it needs from a host.
///
/// A policy that passes a limit may leave a thread running for a while. A server that runs other
/// people's policies should do so in a child process.
pub const FUNCTION: Function = Function::new(krm_sdk::docs!(), process)
    .with_list_members()
    .needing(&[Need::OwnProcess]);

fn process(context: &Context, list: &mut ResourceList) -> Result<()> {
    let (own_context, items) = (context.clone(), list.items.clone());
    let mut results =
        Watch::new("the policy").run(context, move |_stop| check(&own_context, &items))?;
    results.sort();
    for finding in results {
        list.results.push(finding);
    }
    Ok(())
}

fn check(context: &Context, items: &[KubeObject]) -> Result<Results> {
    let mut results = Results::new();
    let cluster = Cluster::of(items);
    let policies = policy::load(items, &mut results)?;
    let bindings = binding::load(items, &policies, &cluster, &mut results);
    if policies.is_empty() && results.is_empty() {
        results.warning(format!(
            "nothing was checked, since the input has no {POLICY}; if the step has selectors, they \
             must select the policies and bindings too"
        ));
    }
    let sent = || items.iter().filter(|item| is_sent_to_a_cluster(item));

    let mut seen = HashSet::new();
    let one_of_each_kind: Vec<_> = sent()
        .filter(|item| seen.insert((item.group(), item.kind())))
        .map(|item| Request::new(item, &cluster))
        .collect();
    let of_policies = policies.values().flatten().map(|policy| &policy.matcher);
    for matcher in of_policies.chain(bindings.iter().map(|binding| &binding.matcher)) {
        matcher.warn_of_typos(&one_of_each_kind, &mut results);
    }

    let mut reported_namespaces = HashSet::new();
    for item in sent() {
        let request = Request::new(item, &cluster);
        for binding in &bindings {
            let policy = binding.policy.object;
            match binding.test(&request) {
                Match::Yes => {}
                Match::No => continue,
                Match::NeedsNamespace => {
                    let namespace = request.namespace.unwrap_or_default();
                    if reported_namespaces.insert((policy.name(), namespace)) {
                        let message = format!(
                            "the resources in the namespace {namespace} may not be checked against \
                             {}: a namespaceSelector needs that Namespace among the items",
                            policy.name()
                        );
                        results.warning(message).about(policy);
                    }
                    continue;
                }
            }
            let activity = format!(
                "cannot check {} against the policy {}",
                item.reference(),
                policy.name()
            );
            krm_watch::begin(activity.clone())?;
            if let Err(limit) = binding.check(context, &request, &mut results) {
                // The next resource would take as long, so the run ends here.
                results.push(limit.context(activity).about(policy));
                return Ok(results);
            }
        }
    }
    Ok(results)
}

/// Policies and bindings are sent too, but no policy applies to them.
fn is_sent_to_a_cluster(item: &KubeObject) -> bool {
    let is_local = item.is_local_config() || item.is_kptfile() || item.is_bare_kustomization();
    !is_local && !item.is(GROUP, POLICY) && !item.is(GROUP, BINDING)
}
