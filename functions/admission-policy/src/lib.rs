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
//!     matchConstraints:
//!       resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE]}]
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
mod checker;
mod matching;
mod parameters;
mod policy;
mod refusals;
mod request;

use std::collections::HashSet;

use krm_admission::{Cluster, Items, Resource};
use krm_sdk::{Context, Function, KubeObject, Need, ResourceList, Result, Results};
use krm_watch::Watch;

use crate::checker::Checker;
use crate::request::{Namespaces, Request};

const GROUP: &str = "admissionregistration.k8s.io";
const POLICY: &str = "ValidatingAdmissionPolicy";
const BINDING: &str = "ValidatingAdmissionPolicyBinding";

/// The function, with its docs and what it needs from a host.
///
/// A policy that passes a limit may leave a thread running for a while. A server that runs other
/// people's policies should do so in a child process.
pub const FUNCTION: Function = Function::new(krm_sdk::docs!(), process)
    .with_list_members()
    .needing(&[Need::OwnProcess, Need::Unselected]);

fn process(context: &Context, list: &mut ResourceList) -> Result<()> {
    let (own_context, items) = (context.clone(), Items::new(context, &list.items)?);
    let mut results =
        Watch::new("the policy").run(context, move |_stop| check(&own_context, &items))?;
    results.sort();
    for finding in results {
        list.results.push(finding);
    }
    Ok(())
}

fn check(context: &Context, items: &Items) -> Result<Results> {
    let mut results = Results::new();
    let cluster = Cluster::of(items.all());
    let namespaces = Namespaces::default();
    let policies = policy::load(items.all(), &mut results)?;
    let bindings = binding::load(items.all(), &policies, &cluster, &mut results);
    if policies.is_empty() && results.is_empty() {
        results.warning(format!(
            "nothing was checked, since the input has no {POLICY}; outside krm, a step's selectors \
             must select the policies and bindings too"
        ));
    }
    let sent = || {
        items
            .selected()
            .iter()
            .filter(|item| is_sent_to_a_cluster(item))
    };
    let request_for = |item| Request::new(Resource::new(item, &cluster), &namespaces);

    let mut seen = HashSet::new();
    let one_of_each_kind: Vec<_> = sent()
        .filter(|item| seen.insert((item.group(), item.kind())))
        .map(request_for)
        .collect();
    let of_policies = policies.values().flatten().map(|policy| &policy.matcher);
    for matcher in of_policies.chain(bindings.iter().map(|binding| &binding.matcher)) {
        matcher.warn_of_typos(&one_of_each_kind, &mut results);
    }

    let mut checker = Checker::new(context, &bindings, &mut results);
    if let Err(limit) = sent().try_for_each(|item| checker.check(&request_for(item))) {
        results.push(limit);
    }
    Ok(results)
}

/// Policies and bindings are sent too, but no policy applies to them.
fn is_sent_to_a_cluster(item: &KubeObject) -> bool {
    let is_local = item.is_local_config() || item.is_kptfile() || item.is_bare_kustomization();
    !is_local && !item.is(GROUP, POLICY) && !item.is(GROUP, BINDING)
}
