//! Policies that Gatekeeper would refuse, or would not read as they are meant.

use serde_json::json;

use crate::{assert_one_error, constraint, for_pods, pod, rego_template, results, template};

const NEVER: &str = "violation[x] { x := input.absent }";

#[test]
fn a_constraint_that_gatekeeper_refuses_is_an_error() {
    let scoped = |action, point| {
        let entry = json!({"action": action, "enforcementPoints": [{"name": point}]});
        json!({"enforcementAction": "scoped", "scopedEnforcementActions": [entry]})
    };
    for (spec, said) in [
        (json!({"match": {"name": "a*b"}}), "`a*b` in name"),
        (
            json!({"match": {"namespaces": ["a", "*a*b"]}}),
            "in namespaces",
        ),
        (
            json!({"match": {"excludedNamespaces": ["a*b*"]}}),
            "in excludedNamespaces",
        ),
        (json!({"match": {"scope": "namespaced"}}), "this scope"),
        (json!({"enforcementAction": "block"}), "the action `block`"),
        (
            json!({"enforcementAction": "scoped"}),
            "without scopedEnforcementActions",
        ),
        (scoped("block", "*"), "the action `block`"),
        (scoped("deny", "webhook"), "these enforcementPoints"),
    ] {
        assert_one_error(&[rego_template(NEVER), constraint(&spec)], said);
    }
}

#[test]
fn an_unknown_action_still_denies() {
    let template = rego_template(r#"violation[{"msg": "m"}] { input.review.name == "web" }"#);
    let found = results(&[
        template,
        constraint(&json!({"enforcementAction": "block"})),
        pod(),
    ]);
    assert!(found.contains(&"error: m".to_owned()), "{found:?}");
}

#[test]
fn an_unknown_parameter_is_an_error_unless_the_schema_is_open() {
    let with = |version: &str, validation| {
        let mut template = rego_template(NEVER);
        template["apiVersion"] = json!(format!("templates.gatekeeper.sh/{version}"));
        template["spec"]["crd"]["spec"]["validation"] = validation;
        [template, constraint(&json!({"parameters": {"unknown": 1}}))]
    };
    let closed = json!({"type": "object", "properties": {"size": {"type": "integer"}}});
    let said = "unknown field `spec.parameters.unknown`";
    assert_one_error(&with("v1", json!({"openAPIV3Schema": closed})), said);
    for items in [
        with("v1beta1", json!({"openAPIV3Schema": closed})),
        with(
            "v1",
            json!({"openAPIV3Schema": closed, "legacySchema": true}),
        ),
        with(
            "v1",
            json!({"openAPIV3Schema": {"x-kubernetes-preserve-unknown-fields": true}}),
        ),
    ] {
        assert_eq!(results(&items), [""; 0]);
    }
}

#[test]
fn match_conditions_in_the_plural_exempt_nothing() {
    let source = json!({
        "matchConditions": [{"name": "never", "expression": "false"}],
        "validations": [{"expression": "false", "message": "m"}],
    });
    let code = json!({"code": [{"engine": "K8sNativeValidation", "source": source}]});
    let expected = [
        "error: m",
        "error: Gatekeeper ignores `matchConditions`, so these exempt nothing; did you mean \
         `matchCondition`?",
    ];
    let mut found = results(&[template(code), for_pods(), pod()]);
    found.sort_by_key(String::len);
    assert_eq!(found, expected);
}
