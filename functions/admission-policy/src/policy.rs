//! ValidatingAdmissionPolicies.

use std::collections::{BTreeMap, HashSet};

use krm_cel::{PolicyKind, Validator};
use krm_fields::typos::report_unknown_keys;
use krm_sdk::yaml::NodeRef;
use krm_sdk::{Error, KubeObject, Result, Results};

use crate::matching::Matcher;
use crate::parameters::ParameterKind;
use crate::{BINDING, GROUP, POLICY, refusals};

const SPEC_KEYS: &[&str] = &[
    "auditAnnotations",
    "failurePolicy",
    "matchConditions",
    "matchConstraints",
    "paramKind",
    "validations",
    "variables",
];

pub(crate) struct Policy<'a> {
    pub(crate) object: &'a KubeObject,
    pub(crate) matcher: Matcher<'a>,
    pub(crate) parameter_kind: Option<ParameterKind>,
    pub(crate) validator: Validator,
}

/// The policies by name. One that does not compile is `None`.
pub(crate) type Policies<'a> = BTreeMap<&'a str, Option<Policy<'a>>>;

/// Compiles each policy once, and reports each that is faulty or has no binding.
pub(crate) fn load<'a>(items: &'a [KubeObject], results: &mut Results) -> Result<Policies<'a>> {
    let bindings = items.iter().filter(|item| item.is(GROUP, BINDING));
    let bound: HashSet<_> = bindings
        .filter_map(|binding| binding.at(["spec", "policyName"])?.as_str())
        .collect();
    let mut policies = Policies::new();
    for object in items.iter().filter(|item| item.is(GROUP, POLICY)) {
        let name = object.name();
        krm_watch::begin(format!("cannot compile the policy {name}"))?;
        if let Some(Some(earlier)) = policies.get(name) {
            let spec = |policy: &KubeObject| policy.at("spec").map(krm_cel::to_json);
            if spec(earlier.object) == spec(object) {
                continue;
            }
            results
                .warning("this policy replaces an earlier, different one of the same name")
                .about(object);
        }
        report_unknown_keys(object, &"spec".into(), SPEC_KEYS, results);
        let policy = read(object);
        if let Ok(policy) = &policy {
            refusals::report_policy(object, results);
            results.extend(policy.validator.refusals().iter().cloned());
        }
        match &policy {
            Err(error) => drop(results.push(error.finding().clone())),
            Ok(_) if !bound.contains(name) => {
                let message =
                    format!("the policy {name} checks nothing, since no {BINDING} names it");
                results.warning(message).about(object);
            }
            Ok(_) => {}
        }
        policies.insert(name, policy.ok());
    }
    Ok(policies)
}

fn read(object: &KubeObject) -> Result<Policy<'_>> {
    let lacks = |key| object.at(["spec", key]).is_none_or(NodeRef::is_empty);
    if lacks("validations") && lacks("auditAnnotations") {
        return Err(Error::new("the policy has no validations").at(object, ["spec", "validations"]));
    }
    Ok(Policy {
        object,
        matcher: Matcher::read(object, "matchConstraints")?,
        parameter_kind: object.get(["spec", "paramKind"])?,
        validator: Validator::compile(object, &"spec".into(), PolicyKind::Admission)?,
    })
}
