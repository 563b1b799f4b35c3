//! Bindings, which put a policy to work and say what follows from a failure.

use std::collections::HashSet;

use krm_admission::Cluster;
use krm_cel::Value;
use krm_fields::typos::report_unknown_keys;
use krm_sdk::{Code, Context, Error, Finding, KubeObject, Result, Results, Severity};
use serde::Deserialize;

use crate::matching::{Match, Matcher};
use crate::parameters::Parameters;
use crate::policy::{Policies, Policy};
use crate::request::Request;
use crate::{BINDING, GROUP, POLICY, refusals};

const SPEC_KEYS: &[&str] = &[
    "matchResources",
    "paramRef",
    "policyName",
    "validationActions",
];

pub(crate) struct Binding<'a> {
    name: &'a str,
    pub(crate) policy: &'a Policy<'a>,
    pub(crate) matcher: Matcher<'a>,
    parameters: Option<Parameters<'a>>,
    severity: Severity,
}

/// From the gravest to the mildest.
#[derive(Deserialize, PartialEq, Eq, PartialOrd, Ord)]
enum Action {
    Deny,
    Warn,
    Audit,
}

/// The bindings that have a policy. Each faulty one is reported and left out.
pub(crate) fn load<'a>(
    items: &'a [KubeObject],
    policies: &'a Policies<'a>,
    cluster: &'a Cluster<'a>,
    results: &mut Results,
) -> Vec<Binding<'a>> {
    let mut bindings = Vec::new();
    let mut seen = HashSet::new();
    for object in items.iter().filter(|item| item.is(GROUP, BINDING)) {
        // Several subpackages may carry a copy of one binding.
        let spec = object
            .at("spec")
            .map(|spec| krm_cel::to_json(spec).to_string());
        if !seen.insert((object.name(), spec)) {
            continue;
        }
        report_unknown_keys(object, &"spec".into(), SPEC_KEYS, results);
        refusals::report_binding(object, results);
        let place = ["spec", "policyName"];
        let name = object
            .at(place)
            .and_then(|name| name.as_str())
            .unwrap_or_default();
        match policies.get(name) {
            None => {
                let message = format!(
                    "this binding checks nothing, since the {POLICY} '{name}' is not among the items"
                );
                results.warning(message).at(object, place);
            }
            // The policy's own error has been reported.
            Some(None) => {}
            Some(Some(policy)) => match Binding::read(object, policy, items, cluster) {
                Ok(binding) => {
                    if binding
                        .parameters
                        .as_ref()
                        .is_some_and(Parameters::turn_the_policy_off)
                    {
                        let message = "this binding checks nothing, since its parameters are not \
                                       among the items and may be absent";
                        results.info(message).at(object, "spec.paramRef");
                    }
                    bindings.push(binding);
                }
                Err(error) => drop(results.push(error)),
            },
        }
    }
    bindings
}

impl<'a> Binding<'a> {
    fn read(
        object: &'a KubeObject,
        policy: &'a Policy<'a>,
        items: &'a [KubeObject],
        cluster: &'a Cluster<'a>,
    ) -> Result<Self> {
        let place = ["spec", "validationActions"];
        let actions: Option<Vec<Action>> = object.get(place)?;
        let severity = match actions.into_iter().flatten().min() {
            Some(Action::Deny) => Severity::Error,
            Some(Action::Warn) => Severity::Warning,
            Some(Action::Audit) => Severity::Info,
            None => {
                return Err(
                    Error::new("a binding needs validationActions: Deny, Warn or Audit")
                        .at(object, place),
                );
            }
        };
        let parameters = match &policy.parameter_kind {
            Some(kind) => Parameters::find(object, kind, items, cluster)?,
            None => None,
        };
        Ok(Self {
            name: object.name(),
            policy,
            matcher: Matcher::read(object, "matchResources")?,
            parameters,
            severity,
        })
    }

    /// `None` if the policy or the binding does not match.
    pub(crate) fn test<'r>(&'r self, request: &Request<'r>) -> Option<Match<'r>> {
        let of_policy = self.policy.matcher.test(request)?;
        let of_binding = self.matcher.test(request)?;
        Some(Match {
            version: of_policy.version,
            doubt: of_policy.doubt.or(of_binding.doubt),
        })
    }

    /// A result for each failure of the resource, when it is converted to `version`. The call
    /// itself fails only if the policy passes a limit.
    pub(crate) fn check(
        &self,
        context: &Context,
        request: &Request<'_>,
        version: &str,
    ) -> Result<Vec<Finding>> {
        let validator = &self.policy.validator;
        let log_ignored = |error: &str| {
            let (policy, item) = (self.policy.object.name(), request.resource.item.reference());
            context.log(format_args!(
                "{policy} ignores an error for {item}: {error}"
            ));
        };
        let null = Value::null();
        let all_parameters = match self.parameters.as_ref().map(|all| all.for_request(request)) {
            None => vec![&null],
            Some(Ok(found)) => found,
            Some(Err(fault)) => {
                let message = format!("failed to configure binding: {fault}");
                if validator.ignores_errors() {
                    log_ignored(&message);
                    return Ok(Vec::new());
                }
                return Ok(vec![self.finding(Severity::Error, &message)]);
            }
        };
        let Some(values) = request.values_in(version) else {
            return Ok(vec![self.undecided(&format!(
                "its rule is for {version}, and only a cluster can convert this resource; write it \
                 in {version}, add {} to the rule, or add a CRD that needs no webhook",
                request.resource.version
            ))]);
        };
        let mut findings = Vec::new();
        for parameters in all_parameters {
            let verdict = validator.evaluate(&[
                ("object", &values.object),
                ("oldObject", &null),
                ("request", &values.request),
                ("params", parameters),
                ("namespaceObject", &values.namespace_object),
            ])?;
            for error in &verdict.ignored_errors {
                log_ignored(error);
            }
            for failure in verdict.failures {
                findings.push(self.finding(self.severity, &failure.message));
            }
            for error in &verdict.audit_errors {
                findings.push(self.finding(Severity::Error, error));
            }
            for message in verdict.undecided {
                findings.push(self.undecided(&format!(
                    "the `authorizer` decides by who deploys it, and may say: {message}"
                )));
            }
        }
        Ok(findings)
    }

    /// Only a binding that could deny the resource fails the run for lack of a verdict.
    fn undecided(&self, reason: &str) -> Finding {
        let policy = self.policy.object.name();
        let message = format!("{POLICY} '{policy}' has no verdict here: {reason}");
        match self.severity {
            Severity::Error => Finding::fault(Code::UndecidedPolicy, message),
            milder => Finding::new(milder, message),
        }
    }

    /// A result in the API server's words.
    fn finding(&self, severity: Severity, message: &str) -> Finding {
        let names = format!(
            "{POLICY} '{}' with binding '{}'",
            self.policy.object.name(),
            self.name
        );
        let message = match severity {
            Severity::Error => format!("{names} denied request: {message}"),
            _ => format!("Validation failed for {names}: {message}"),
        };
        Finding::new(severity, message)
    }
}
