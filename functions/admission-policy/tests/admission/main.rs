//! Policies and bindings, from the items to the results. tests/hosts/test_admission_policy.py
//! compares the match rules with a real API server.

mod golden;
mod refusals;
mod typos;
mod view;

use krm_sdk::{Context, KubeObject, Processor, ResourceList};
use serde_json::{Value as Json, json};

fn item(api_version: &str, kind: &str, metadata: &Json) -> Json {
    json!({"apiVersion": api_version, "kind": kind, "metadata": metadata})
}

fn pod() -> Json {
    item("v1", "Pod", &json!({"name": "web"}))
}

/// The `matchConstraints` for one kind in one version. Each may be `*`.
fn rules_for(group: &str, version: &str, resource: &str) -> Json {
    let rule = json!({"apiGroups": [group], "apiVersions": [version], "resources": [resource], "operations": ["*"]});
    json!({"resourceRules": [rule]})
}

/// A policy and its binding, followed by `others`. Without rules of its own, it matches everything.
fn with_policy(mut policy_spec: Json, mut binding_spec: Json, others: &[Json]) -> Vec<Json> {
    let api_version = "admissionregistration.k8s.io/v1";
    let mut policy = item(
        api_version,
        "ValidatingAdmissionPolicy",
        &json!({"name": "p"}),
    );
    let mut binding = item(
        api_version,
        "ValidatingAdmissionPolicyBinding",
        &json!({"name": "b"}),
    );
    if policy_spec["matchConstraints"].is_null() {
        policy_spec["matchConstraints"] = rules_for("*", "*", "*");
    }
    binding_spec["policyName"] = json!("p");
    if binding_spec["validationActions"].is_null() {
        binding_spec["validationActions"] = json!(["Deny"]);
    }
    (policy["spec"], binding["spec"]) = (policy_spec, binding_spec);
    [&[policy, binding], others].concat()
}

/// A policy that always fails, with a computed message.
fn saying(message: &str) -> Json {
    json!({"validations": [{"expression": "false", "messageExpression": message}]})
}

fn results(items: &[Json]) -> Vec<String> {
    let items = items.iter().map(|item| KubeObject::encode(item).unwrap());
    let mut list = ResourceList::new(items.collect());
    admission_policy::FUNCTION
        .process(&Context::new(), &mut list)
        .unwrap();
    let denied = "ValidatingAdmissionPolicy 'p' with binding 'b' denied request";
    let lines = list.results.iter();
    lines
        .map(|result| {
            format!(
                "{}: {}",
                result.severity,
                result.message.replace(denied, "denied")
            )
        })
        .collect()
}

#[track_caller]
fn assert_one(items: &[Json], start: &str) {
    let results = results(items);
    assert!(
        results.len() == 1 && results[0].starts_with(start),
        "{results:?}"
    );
}

#[test]
fn the_actions_give_the_severity_and_the_words() {
    let failed = "Validation failed for ValidatingAdmissionPolicy 'p' with binding 'b': no";
    for (actions, expected) in [
        (json!(["Audit", "Deny"]), "error: denied: no".to_owned()),
        (json!(["Warn", "Audit"]), format!("warning: {failed}")),
        (json!(["Audit"]), format!("info: {failed}")),
    ] {
        let items = with_policy(
            saying("'no'"),
            json!({"validationActions": actions}),
            &[pod()],
        );
        assert_eq!(results(&items), [expected]);
    }
}

#[test]
fn what_only_a_cluster_knows_is_settled_from_the_items() {
    let mut definition = item(
        "apiextensions.k8s.io/v1",
        "CustomResourceDefinition",
        &json!({"name": "d"}),
    );
    definition["spec"] = json!({"group": "example.com", "scope": "Namespaced", "names": {"kind": "Mouse", "plural": "mice"}});
    let local = json!({"name": "l", "annotations": {"config.kubernetes.io/local-config": "true"}});
    let others = [
        definition,
        item("example.com/v1", "Mouse", &json!({"name": "m"})),
        item(
            "example.com/v1",
            "Proxy",
            &json!({"name": "p", "namespace": "shop"}),
        ),
        item("v1", "Endpoints", &json!({"name": "e"})),
        item("v1", "ConfigMap", &local),
    ];
    let message = "request.resource.resource + ' in ' + (namespaceObject == null ? 'none' : \
                   namespaceObject.metadata.labels['kubernetes.io/metadata.name'])";
    let expected = [
        "customresourcedefinitions in none",
        "endpoints in default",
        "mice in default",
        "proxies in shop",
    ];
    let found = results(&with_policy(saying(message), json!({}), &others));
    assert_eq!(
        found,
        expected.map(|message| format!("error: denied: {message}"))
    );
}

#[test]
fn the_policy_runs_once_for_each_parameter() {
    let mut policy = saying("string(params.metadata.name)");
    policy["paramKind"] = json!({"apiVersion": "v1", "kind": "ConfigMap"});
    let parameter = |name, namespace| {
        let annotations = json!({"config.kubernetes.io/local-config": "true"});
        item(
            "v1",
            "ConfigMap",
            &json!({"name": name, "namespace": namespace, "annotations": annotations}),
        )
    };
    let parameters = [
        parameter("a", "default"),
        parameter("b", "default"),
        parameter("c", "shop"),
        parameter("d", ""),
    ];
    let check = |namespace: &str, mut reference: Json, action: &str| {
        reference["parameterNotFoundAction"] = json!(action);
        let pod = item("v1", "Pod", &json!({"name": "web", "namespace": namespace}));
        let others = [&parameters[..], &[pod]].concat();
        results(&with_policy(
            policy.clone(),
            json!({"paramRef": reference}),
            &others,
        ))
        .join(" ")
    };
    assert_eq!(
        check("default", json!({"selector": {}}), "Deny"),
        "error: denied: a error: denied: b error: denied: d"
    );
    let named = |name: &str| json!({"name": name});
    assert_eq!(
        check("default", json!({"name": "c", "namespace": "shop"}), "Deny"),
        "error: denied: c"
    );
    let missing = check("default", named("c"), "Deny");
    assert!(missing.starts_with("error: denied: failed to configure binding: no params"));
    assert_eq!(check("default", named("c"), "Allow"), "");
    // A resource or a parameter that names no namespace may go to that of the other.
    assert_eq!(check("", named("c"), "Allow"), "error: denied: c");
    assert_eq!(check("shop", named("d"), "Allow"), "error: denied: d");
    assert!(check("shop", named("e"), "Allow").starts_with("info: this binding checks nothing"));
}

#[test]
fn nothing_goes_unchecked_in_silence() {
    let items = with_policy(saying("'no'"), json!({}), &[]);
    assert_one(
        &[items[0].clone(), pod()],
        "warning: the policy p checks nothing",
    );
    assert_one(
        &[items[1].clone(), pod()],
        "warning: this binding checks nothing",
    );
    let asking = |expression| {
        let policy = json!({
            "variables": [{"name": "may", "expression": "authorizer.group('').resource('pods').check('get').allowed()"}],
            "validations": [{"expression": expression}],
        });
        with_policy(policy, json!({}), &[pod()])
    };
    assert_one(
        &asking("variables.may"),
        "error: ValidatingAdmissionPolicy 'p' has no verdict here: the `authorizer`",
    );
    assert_eq!(
        results(&asking("object.kind == 'Pod' || variables.may")),
        [""; 0]
    );
    assert_one(
        &asking("nowhere()"),
        "error: the expression does not compile",
    );
    assert_one(
        &asking("object.spec.replicas < 3"),
        "error: denied: expression 'object.spec.replicas < 3' resulted in error: no such key",
    );
}

#[test]
fn an_error_in_an_audit_annotation_denies_whatever_the_actions() {
    let mut policy =
        json!({"auditAnnotations": [{"key": "a", "valueExpression": "string(object.absent)"}]});
    let items = |policy| with_policy(policy, json!({"validationActions": ["Audit"]}), &[pod()]);
    assert_one(&items(policy.clone()), "error: denied: expression");
    policy["failurePolicy"] = json!("Ignore");
    assert_eq!(results(&items(policy)), [""; 0]);
}
