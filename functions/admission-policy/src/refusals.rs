//! What a cluster would refuse in a policy or a binding that we could still evaluate.

use std::collections::HashSet;

use krm_fields::typos::report_unknown_keys;
use krm_sdk::yaml::{NodeRef, Path};
use krm_sdk::{Code, KubeObject, Results};

const ENTRY_KEYS: [(&str, &[&str]); 4] = [
    ("spec.auditAnnotations", &["key", "valueExpression"]),
    ("spec.matchConditions", &["expression", "name"]),
    (
        "spec.validations",
        &["expression", "message", "messageExpression", "reason"],
    ),
    ("spec.variables", &["expression", "name"]),
];
const PARAM_REF_KEYS: &[&str] = &["name", "namespace", "parameterNotFoundAction", "selector"];
const REASONS: [&str; 3] = ["Forbidden", "Invalid", "RequestEntityTooLarge"];

pub(crate) fn report_policy(policy: &KubeObject, results: &mut Results) {
    let rules = "spec.matchConstraints.resourceRules";
    if lacks(policy, rules) {
        refuse(policy, rules, "a policy without resourceRules", results);
    }
    for (list, known) in ENTRY_KEYS {
        for entry in entries(policy, list) {
            report_unknown_keys(policy, &entry, known, results);
        }
    }
    report_unknown_keys(
        policy,
        &"spec.paramKind".into(),
        &["apiVersion", "kind"],
        results,
    );
    report_names(policy, results);
    for entry in entries(policy, "spec.validations") {
        let message = entry.clone().with("message");
        let text = policy.at(&message).and_then(NodeRef::text);
        if text.is_some_and(|text| text.trim().contains('\n')) {
            refuse(policy, message, "a message of several lines", results);
        }
        let reason = entry.with("reason");
        let text = policy.at(&reason).and_then(NodeRef::as_str);
        if text.is_some_and(|text| !REASONS.contains(&text)) {
            let what = format!("this reason; write one of {}", REASONS.join(", "));
            refuse(policy, reason, &what, results);
        }
    }
    report_rules(policy, "spec.matchConstraints", results);
}

fn report_names(policy: &KubeObject, results: &mut Results) {
    let name_at = |place: &Path| {
        policy
            .at(place)
            .and_then(NodeRef::as_str)
            .unwrap_or_default()
    };
    for (list, key, what) in [
        ("spec.matchConditions", "name", "a match condition"),
        ("spec.auditAnnotations", "key", "an audit annotation"),
    ] {
        let mut seen = HashSet::new();
        for place in entries(policy, list)
            .into_iter()
            .map(|entry| entry.with(key))
        {
            let name = name_at(&place);
            let fault = if name.is_empty() {
                format!("{what} without a {key}")
            } else if !krm_cel::is_qualified_name(name) || (key == "key" && name.contains('/')) {
                format!("this {key}; write up to 63 letters, digits, `-`, `_` and `.`")
            } else if !seen.insert(name) {
                format!("{what} with the {key} of another")
            } else {
                continue;
            };
            refuse(policy, place, &fault, results);
        }
    }
    for place in entries(policy, "spec.variables")
        .into_iter()
        .map(|entry| entry.with("name"))
    {
        if !krm_cel::is_identifier(name_at(&place)) {
            let what = "this name of a variable; write letters, digits and `_`, and no keyword";
            refuse(policy, place, what, results);
        }
    }
}

pub(crate) fn report_binding(binding: &KubeObject, results: &mut Results) {
    report_unknown_keys(binding, &"spec.paramRef".into(), PARAM_REF_KEYS, results);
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
    for key in ["namespaceSelector", "objectSelector"] {
        krm_cel::report_invalid_labels(object, &Path::from(matcher).with(key), results);
    }
    for list in ["resourceRules", "excludeResourceRules"] {
        for rule in entries(object, &format!("{matcher}.{list}")) {
            for key in ["apiGroups", "apiVersions", "operations", "resources"] {
                let place = rule.clone().with(key);
                let mut listed = texts(object, &place);
                // `*` does not cover subresources.
                listed.retain(|entry| !entry.contains('/'));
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
