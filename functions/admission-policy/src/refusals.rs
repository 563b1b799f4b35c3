//! What a cluster would refuse in a policy or a binding that we could still evaluate.

use krm_sdk::yaml::{NodeRef, Path};
use krm_sdk::{Code, KubeObject, Results};

pub(crate) fn report_policy(policy: &KubeObject, results: &mut Results) {
    let rules = "spec.matchConstraints.resourceRules";
    if lacks(policy, rules) {
        refuse(policy, rules, "a policy without resourceRules", results);
    }
    for entry in entries(policy, "spec.matchConditions") {
        let name = entry.with("name");
        if lacks(policy, &name) {
            refuse(policy, name, "a match condition without a name", results);
        }
    }
    for entry in entries(policy, "spec.validations") {
        let message = entry.with("message");
        let text = policy.at(&message).and_then(NodeRef::text);
        if text.is_some_and(|text| text.trim().contains('\n')) {
            refuse(policy, message, "a message of several lines", results);
        }
    }
    report_rules(policy, "spec.matchConstraints", results);
}

pub(crate) fn report_binding(binding: &KubeObject, results: &mut Results) {
    let action = "spec.paramRef.parameterNotFoundAction";
    // Only the first version had a default.
    if !lacks(binding, "spec.paramRef") && lacks(binding, action) && binding.version() != "v1alpha1"
    {
        let what = "a paramRef without parameterNotFoundAction; write Allow or Deny";
        refuse(binding, action, what, results);
    }
    let actions = "spec.validationActions";
    let listed = texts(binding, actions);
    if listed.contains(&"Deny") && listed.contains(&"Warn") {
        refuse(binding, actions, "Deny and Warn together", results);
    }
    if (1..listed.len()).any(|index| listed[..index].contains(&listed[index])) {
        refuse(binding, actions, "an action that is listed twice", results);
    }
    report_rules(binding, "spec.matchResources", results);
}

fn report_rules(object: &KubeObject, matcher: &str, results: &mut Results) {
    for list in ["resourceRules", "excludeResourceRules"] {
        for rule in entries(object, &format!("{matcher}.{list}")) {
            for key in ["apiGroups", "apiVersions", "operations"] {
                let place = rule.clone().with(key);
                let listed = texts(object, &place);
                if listed.len() > 1 && listed.contains(&"*") {
                    refuse(object, place, "`*` beside other entries", results);
                }
            }
        }
    }
}

fn refuse(object: &KubeObject, place: impl Into<Path>, what: &str, results: &mut Results) {
    results
        .fault(Code::RefusedPolicy, format!("a cluster refuses {what}"))
        .at(object, place);
}

fn lacks(object: &KubeObject, place: impl Into<Path>) -> bool {
    object.at(place).is_none_or(|node| match node.text() {
        Some(text) => node.is_null() || text.is_empty(),
        None => node.is_empty(),
    })
}

fn entries(object: &KubeObject, list: &str) -> Vec<Path> {
    let count = object.at(list).map_or(0, |list| list.items().count());
    (0..count)
        .map(|index| Path::from(list).with(index))
        .collect()
}

fn texts(object: &KubeObject, list: impl Into<Path>) -> Vec<&str> {
    let elements = object.at(list).into_iter().flat_map(NodeRef::items);
    elements.filter_map(NodeRef::text).collect()
}
