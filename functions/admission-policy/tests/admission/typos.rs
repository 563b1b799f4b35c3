//! Slips that make a policy check less than it seems to.

use serde_json::{Value as Json, json};

use crate::{assert_one, item, pod, results, rules_for, saying, with_policy};

fn with_rule(group: &str, resource: &str) -> Vec<Json> {
    let mut policy = saying("'no'");
    policy["matchConstraints"] = rules_for(group, "*", resource);
    let deployment = item("apps/v1", "Deployment", &json!({"name": "web"}));
    with_policy(policy, json!({}), &[deployment])
}

#[test]
fn a_kind_that_is_nearly_matched_is_a_warning() {
    for (group, resource) in [
        ("apps", "Deployment"),
        ("apps", "deployment"),
        ("apps/v1", "deployments"),
        ("", "deployments"),
    ] {
        let expected = "warning: no Deployment is checked against p; to match them, write \
                        `apiGroups: [\"apps\"]` and `resources: [deployments]`";
        assert_eq!(results(&with_rule(group, resource)), [expected]);
    }
    for (group, resource) in [
        ("apps", "deployments/scale"),
        ("example.com", "deployments"),
    ] {
        assert_eq!(results(&with_rule(group, resource)), [""; 0]);
    }
}

#[test]
fn a_misspelt_key_is_an_error_unless_the_right_one_is_there() {
    let mut policy = saying("'no'");
    policy["matchCondition"] = json!([]);
    let binding = json!({"matchResource": {}, "matchResources": {"objectSelectors": {}}});
    let mut found = results(&with_policy(policy, binding, &[]));
    found.sort();
    let expected = [
        "error: unknown field `spec.matchCondition`; did you mean `matchConditions`?",
        "error: unknown field `spec.matchResources.objectSelectors`; did you mean `objectSelector`?",
        "warning: unknown field `spec.matchResource`; did you mean `matchResources`?",
    ];
    assert_eq!(found, expected);
}

#[test]
fn an_input_without_a_policy_is_a_warning() {
    assert_one(&[pod()], "warning: nothing was checked");
}

#[test]
fn a_selector_that_needs_an_absent_namespace_is_a_warning() {
    let selecting = |labels: Json, others: &[Json]| {
        let binding = json!({"matchResources": {"namespaceSelector": {"matchLabels": labels}}});
        with_policy(saying("'no'"), binding, others)
    };
    // A Pod that names no namespace may go to one that is selected.
    assert_one(
        &selecting(json!({"env": "prod"}), &[pod()]),
        "error: denied",
    );
    let pod = || item("v1", "Pod", &json!({"name": "web", "namespace": "default"}));
    assert_one(
        &selecting(json!({"env": "prod"}), &[pod(), pod()]),
        "warning: v1/Pod/default/web may violate p if the Namespace default has the labels",
    );
    let namespace = item("v1", "Namespace", &json!({"name": "default"}));
    for items in [
        selecting(json!({"env": "prod"}), &[pod(), namespace]),
        selecting(
            json!({"env": "prod", "kubernetes.io/metadata.name": "shop"}),
            &[pod()],
        ),
    ] {
        assert_eq!(results(&items), [""; 0]);
    }
}

#[test]
fn a_misspelt_key_of_a_rule_does_not_exclude_everything() {
    let mut policy = saying("'no'");
    policy["matchConstraints"] = rules_for("", "v1", "pods");
    let mut excluded = policy["matchConstraints"]["resourceRules"].clone();
    excluded[0]["resourceName"] = json!(["legacy"]);
    policy["matchConstraints"]["excludeResourceRules"] = excluded;
    assert_one(&with_policy(policy, json!({}), &[pod()]), "error: ");
}
