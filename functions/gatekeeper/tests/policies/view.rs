//! What a policy is told. crates/krm-admission tests the conversion of the object itself.

use krm_sdk::{Context, KubeObject, Processor, ResourceList};
use serde_json::{Value as Json, json};

use crate::{constraint, for_pods, pod, rego_template, results, template};

/// A template that reports a value.
fn printing(value: &str) -> Json {
    rego_template(&format!(
        r#"violation[{{"msg": json.marshal({value})}}] {{ true }}"#
    ))
}

fn loose_pod() -> Json {
    json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web"}})
}

#[test]
fn a_resource_is_reviewed_as_a_new_one_in_default() {
    let fields = "[input.review.operation, input.review.userInfo, input.review.oldObject, \
                  input.review.namespace, input.review.object.metadata.namespace, \
                  input.review.object.spec.restartPolicy, input.review.resource.resource, \
                  input.review.requestKind.kind, input.review.dryRun]";
    assert_eq!(
        results(&[printing(fields), for_pods(), loose_pod()]),
        [
            r#"error: ["CREATE",{"groups":[],"username":""},null,"default","default","Always","pods","Pod",false]"#
        ]
    );
    let validation = json!({
        "expression": "request.operation != 'CREATE' || oldObject != null",
        "messageExpression": "namespaceObject.metadata.labels['kubernetes.io/metadata.name']",
    });
    let code = json!({"engine": "K8sNativeValidation", "source": {"validations": [validation]}});
    let items = [template(json!({"code": [code]})), for_pods(), loose_pod()];
    assert_eq!(results(&items), ["error: default"]);
}

#[test]
fn parameters_get_the_defaults_of_the_schema() {
    let mut template = printing("input.parameters");
    template["spec"]["crd"]["spec"]["validation"] = json!({"legacySchema": true, "openAPIV3Schema": {"properties": {
        "most": {"default": 3},
        "ports": {"items": {"properties": {"protocol": {"default": "TCP"}}}},
    }}});
    for (parameters, expected) in [
        (json!({}), r#"error: {"most":3}"#),
        (json!({"most": 0}), r#"error: {"most":0}"#),
        (
            json!({"most": null, "ports": [{}]}),
            r#"error: {"most":3,"ports":[{"protocol":"TCP"}]}"#,
        ),
    ] {
        let spec = json!({"match": {"name": "web"}, "parameters": parameters});
        assert_eq!(
            results(&[template.clone(), constraint(&spec), pod()]),
            [expected]
        );
    }
}

#[test]
fn unselected_resources_give_policies_but_are_not_checked() {
    let encode = |item: &Json| KubeObject::encode(item).unwrap();
    let mut other = pod();
    other["metadata"]["name"] = json!("other");
    let unselected = [printing("input.review.name"), for_pods(), other];
    let context = Context::new().with_unselected(unselected.iter().map(encode));
    let mut list = ResourceList::new(vec![encode(&pod())]);
    gatekeeper::FUNCTION.process(&context, &mut list).unwrap();
    let messages: Vec<_> = list.results.iter().map(|result| &result.message).collect();
    assert_eq!(messages, ["\"web\"\nviolatedConstraint: c"]);
    assert_eq!(list.items.len(), 1);
}

#[test]
fn an_input_without_a_constraint_has_no_result() {
    assert_eq!(results(&[printing("1"), pod()]), [""; 0]);
}

#[test]
fn an_exemption_for_system_users_exempts_nobody() {
    let rule =
        r#"violation[{"msg": "no"}] { not startswith(input.review.userInfo.username, "system:") }"#;
    assert_eq!(
        results(&[rego_template(rule), for_pods(), pod()]),
        ["error: no"]
    );
}

#[test]
fn a_kind_of_unknown_scope_is_reviewed_in_a_namespace_too() {
    let route =
        json!({"apiVersion": "example.com/v1", "kind": "Route", "metadata": {"name": "web"}});
    let for_routes = constraint(&json!({"match": {"kinds": [{"kinds": ["Route"]}]}}));
    assert_eq!(
        results(&[
            printing("input.review.object.metadata.namespace"),
            for_routes,
            route
        ]),
        [
            "warning: example.com/v1/Route/web violates c if a Route is namespaced; give it a namespace, or add its CRD"
        ]
    );
}

#[test]
fn a_match_condition_for_pods_takes_those_of_a_workload() {
    let source = json!({
        "matchCondition": [{"name": "pods", "expression": "request.kind.kind == 'Pod'"}],
        "validations": [{"expression": "!has(object.spec.hostPID)", "message": "no"}],
    });
    let policy = template(json!({"code": [{"engine": "K8sNativeValidation", "source": source}]}));
    let workload = json!({
        "apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web"},
        "spec": {"template": {"spec": {"hostPID": true}}},
    });
    assert_eq!(
        results(&[policy, constraint(&json!({})), workload]),
        ["error: no"]
    );
}
