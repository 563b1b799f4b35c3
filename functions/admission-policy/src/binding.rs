//! Bindings, which put a policy to work and say what follows from a failure.

use std::collections::HashSet;

use krm_cel::Value;
use krm_fields::typos::report_unknown_keys;
use krm_sdk::{Context, Error, Finding, KubeObject, Result, Results, Severity};
use serde::Deserialize;

use crate::cluster::Cluster;
use crate::matching::{Match, Matcher};
use crate::parameters::Parameters;
use crate::policy::{Policies, Policy};
use crate::request::Request;
use crate::{BINDING, GROUP, POLICY};

const SPEC_KEYS: &[&str] = &[
    "matchResources",
    "paramRef",
    "policyName",
    "validationActions",
];

const NO_DEFAULTS: &str = "a cluster may fill this field in with a default, which is not done here";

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
    cluster: &Cluster<'_>,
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
                Ok(binding) => bindings.push(binding),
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
        cluster: &Cluster<'_>,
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

    pub(crate) fn test(&self, request: &Request<'_>) -> Match {
        self.policy
            .matcher
            .test(request)
            .min(self.matcher.test(request))
    }

    /// Adds a result for each failure. The call itself fails only if the policy passes a limit.
    pub(crate) fn check(
        &self,
        context: &Context,
        request: &Request<'_>,
        results: &mut Results,
    ) -> Result<()> {
        let (validator, item) = (&self.policy.validator, request.item);
        let log_ignored = |error: &str| {
            let policy = self.policy.object.name();
            context.log(format_args!(
                "{policy} ignores an error for {}: {error}",
                item.reference()
            ));
        };
        let null = Value::null();
        let all_parameters = match self.parameters.as_ref().map(|all| all.for_request(request)) {
            None => std::slice::from_ref(&null),
            Some(Ok(found)) => found,
            Some(Err(fault)) => {
                let message = format!("failed to configure binding: {fault}");
                if validator.ignores_errors() {
                    log_ignored(&message);
                } else {
                    results
                        .push(self.finding(Severity::Error, &message))
                        .about(item);
                }
                return Ok(());
            }
        };
        let values = request.values();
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
                let mut message = failure.message;
                if failure.is_missing_field {
                    message = format!("{message} ({NO_DEFAULTS})");
                }
                results
                    .push(self.finding(self.severity, &message))
                    .about(item);
            }
        }
        Ok(())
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
