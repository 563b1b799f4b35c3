//! Checks one item, and the Pod that it would create, against every binding.

use std::collections::HashSet;

use krm_sdk::{Context, Finding, Result, Results, Severity};

use crate::binding::Binding;
use crate::matching::Doubt;
use crate::request::Request;

pub(crate) struct Checker<'a> {
    context: &'a Context,
    bindings: &'a [Binding<'a>],
    results: &'a mut Results,
    /// So that a policy warns of each doubt once.
    reported_doubts: HashSet<String>,
}

/// Why a request is checked.
#[derive(Clone, Copy, PartialEq)]
enum Origin {
    Item,
    /// It is the item again, as it would be if its kind were namespaced.
    IfNamespaced,
    /// It is the Pod of a workload that had this outcome.
    PodOf(Outcome),
}

/// What one binding says of one request.
#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    /// It does not match for certain.
    Unmatched,
    Passed,
    Violated,
}

impl<'a> Checker<'a> {
    pub(crate) fn new(
        context: &'a Context,
        bindings: &'a [Binding<'a>],
        results: &'a mut Results,
    ) -> Self {
        Self {
            context,
            bindings,
            results,
            reported_doubts: HashSet::new(),
        }
    }

    /// Fails only if a limit is passed. The next item would pass it too, so the run ends then.
    pub(crate) fn check(&mut self, request: &Request<'_>) -> Result<()> {
        let (pod, namespaced) = (request.pod(), request.if_namespaced());
        for binding in self.bindings {
            let outcome = self.check_request(binding, request, Origin::Item)?;
            // One fault is reported once: for the item, or else for what it may lead to.
            if outcome == Outcome::Violated {
                continue;
            }
            if let Some(pod) = &pod {
                self.check_request(binding, pod, Origin::PodOf(outcome))?;
            }
            if let Some(namespaced) = &namespaced {
                self.check_request(binding, namespaced, Origin::IfNamespaced)?;
            }
        }
        Ok(())
    }

    fn check_request(
        &mut self,
        binding: &Binding<'_>,
        request: &Request<'_>,
        origin: Origin,
    ) -> Result<Outcome> {
        let Some(found) = binding.test(request) else {
            return Ok(Outcome::Unmatched);
        };
        let (policy, item) = (binding.policy.object, request.resource.item);
        let (name, reference) = (policy.name(), item.reference());
        let activity = format!("cannot check {reference} against the policy {name}");
        krm_watch::begin(activity.clone())?;
        let findings = binding
            .check(self.context, request, found.version)
            .map_err(|limit| limit.context(activity).about(policy))?;
        let of_scope =
            (origin == Origin::IfNamespaced).then_some(Doubt::ScopeOf(request.resource.kind));
        match (found.doubt.or(of_scope), findings.first()) {
            // A match condition may have passed over a workload, and not its Pod.
            (None, None) if binding.policy.validator.has_conditions() => Ok(Outcome::Unmatched),
            (None, None) => Ok(Outcome::Passed),
            (Some(_), None) => Ok(Outcome::Unmatched),
            (Some(doubt), Some(first)) => {
                if self.reported_doubts.insert(format!("{name} {doubt}")) {
                    let message = format!("{reference} may violate {name} if {doubt}");
                    self.results.push(caution(first, message)).about(policy);
                }
                Ok(Outcome::Unmatched)
            }
            (None, Some(first)) if origin == Origin::PodOf(Outcome::Passed) => {
                let said = &first.message;
                let message = format!("{reference} passes {name}, but its Pods would not: {said}");
                self.results.push(caution(first, message)).about(policy);
                Ok(Outcome::Violated)
            }
            (None, Some(_)) => {
                for finding in findings {
                    self.results.push(finding).at(item, &request.resource.path);
                }
                Ok(Outcome::Violated)
            }
        }
    }
}

/// A warning in the place of a violation, unless that would be milder.
fn caution(violation: &Finding, message: String) -> Finding {
    // Errors sort first, so the greater is the milder.
    Finding::new(violation.severity.max(Severity::Warning), message)
}
