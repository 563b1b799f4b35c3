//! Pods of workloads, and other API versions.

use serde_json::{Value as Json, json};

use crate::{assert_one, item, results, rules_for, saying, with_policy};

fn check(mut policy: Json, rules: Json, others: &[Json]) -> Vec<String> {
    policy["matchConstraints"] = rules;
    results(&with_policy(policy, json!({}), others))
}

fn deployment() -> Json {
    let mut deployment = item("apps/v1", "Deployment", &json!({"name": "web"}));
    deployment["spec"] = json!({"template": {"spec": {"hostNetwork": true}}});
    deployment
}

#[test]
fn a_policy_for_pods_checks_the_pod_of_a_workload() {
    let kind = || saying("request.kind.kind");
    let for_pods = check(kind(), rules_for("", "v1", "pods"), &[deployment()]);
    assert_eq!(for_pods, ["error: denied: Pod"]);
    let for_all = check(kind(), rules_for("*", "*", "*"), &[deployment()]);
    assert_eq!(for_all, ["error: denied: Deployment"]);
}

#[test]
fn a_workload_that_passes_while_its_pod_would_not_is_a_warning() {
    let policy = json!({"validations": [{"expression": "!has(object.spec.hostNetwork)"}]});
    assert_one(
        &with_policy(policy, json!({}), &[deployment()]),
        "warning: apps/v1/Deployment/web passes p, but its Pods would not: denied",
    );
}

#[test]
fn another_version_is_converted_unless_the_rule_is_exact() {
    let mut scaler = item(
        "autoscaling/v1",
        "HorizontalPodAutoscaler",
        &json!({"name": "h"}),
    );
    scaler["spec"] = json!({"maxReplicas": 2, "targetCPUUtilizationPercentage": 50});
    let policy = saying("string(object.spec.metrics[0].resource.target.averageUtilization)");
    let mut rules = rules_for("autoscaling", "v2", "horizontalpodautoscalers");
    let others = [scaler];
    assert_eq!(
        check(policy.clone(), rules.clone(), &others),
        ["error: denied: 50"]
    );
    rules["matchPolicy"] = json!("Exact");
    assert_eq!(check(policy, rules, &others), [""; 0]);
}

#[test]
fn a_version_that_only_a_cluster_can_convert_is_an_error() {
    let fleet = item("example.com/v1beta1", "Fleet", &json!({"name": "f"}));
    let definition = |strategy: &str| {
        let mut definition = item(
            "apiextensions.k8s.io/v1",
            "CustomResourceDefinition",
            &json!({"name": "d"}),
        );
        definition["spec"] = json!({
            "group": "example.com",
            "names": {"kind": "Fleet", "plural": "fleets"},
            "versions": [{"name": "v1", "served": true}, {"name": "v1beta1", "served": true}],
            "conversion": {"strategy": strategy},
        });
        definition
    };
    let verdict = |others: &[Json]| {
        let rules = rules_for("example.com", "v1", "fleets");
        check(saying("string(object.apiVersion)"), rules, others).join(" ")
    };
    let converted = verdict(&[fleet.clone(), definition("None")]);
    assert_eq!(converted, "error: denied: example.com/v1");
    for others in [vec![fleet.clone(), definition("Webhook")], vec![fleet]] {
        assert!(
            verdict(&others).starts_with("error: ValidatingAdmissionPolicy 'p' has no verdict")
        );
    }
}

#[test]
fn a_match_condition_gets_no_namespace_object() {
    let mut policy = saying("namespaceObject.metadata.name");
    policy["matchConditions"] = json!([{"name": "c", "expression": "namespaceObject == null"}]);
    assert_one(
        &with_policy(policy, json!({}), &[deployment()]),
        "error: denied: default",
    );
}

#[test]
fn a_match_condition_for_pods_checks_the_pod_of_a_workload() {
    let mut policy = crate::saying("'no'");
    policy["matchConditions"] =
        json!([{"name": "pods", "expression": "request.kind.kind == 'Pod'"}]);
    let mut workload = crate::item("apps/v1", "Deployment", &json!({"name": "web"}));
    workload["spec"] = json!({"template": {"spec": {"containers": [{"name": "web"}]}}});
    crate::assert_one(
        &crate::with_policy(policy, json!({}), &[workload]),
        "error: denied",
    );
}
