//! Faulty templates and constraints.

use serde_json::json;

use crate::{assert_one_error, constraint, for_pods, pod, rego_template, results, template};

const ALWAYS: &str = r#"violation[{"msg": "m"}] { true }"#;

#[test]
fn a_faulty_template_is_an_error_even_without_a_constraint() {
    let mut misnamed = rego_template(ALWAYS);
    misnamed["metadata"]["name"] = json!("other");
    let mut untargeted = rego_template(ALWAYS);
    untargeted["spec"]["targets"] = json!([]);
    let library = json!({"rego": format!("package a\n{ALWAYS}"), "libs": ["package library"]});
    for (template, said) in [
        (misnamed, "must be rule"),
        (untargeted, "exactly one target"),
        (template(json!({})), "needs `rego`"),
        (template(library), "under `lib`"),
        (rego_template("allow = true"), "no rule named `violation`"),
        (
            rego_template(&format!("{ALWAYS}\n\0{ALWAYS}")),
            "line 3 of rego: a NUL character",
        ),
        (
            template(json!({
                "rego": format!("package a\n{ALWAYS}"),
                "libs": ["package lib.a", "package lib.b\n\nx { y }"],
            })),
            "line 3 of libs[1]: var y is unsafe",
        ),
        (
            rego_template("violation[x] {"),
            "does not compile: line 2 of rego",
        ),
    ] {
        assert_one_error(&[template], said);
    }
}

#[test]
fn a_faulty_constraint_is_an_error() {
    assert_one_error(&[for_pods()], "Constraint kind Rule is not recognized");
    let mut misnamed = for_pods();
    misnamed["metadata"]["name"] = json!("Not_A_Name");
    assert_one_error(&[rego_template(ALWAYS), misnamed], "DNS subdomain");
    let selector = json!({"matchExpressions": [{"key": "a", "operator": "Equals"}]});
    let spec = json!({"match": {"labelSelector": selector}});
    assert_one_error(
        &[rego_template(ALWAYS), constraint(&spec)],
        "the operator must be",
    );
}

#[test]
fn parameters_must_fit_the_schema() {
    let mut template = rego_template("violation[x] { x := input.absent }");
    template["spec"]["crd"]["spec"]["validation"] = json!({"legacySchema": true, "openAPIV3Schema": {"properties": {
        "old": {"type": "array", "items": "string"},
        "ports": {"items": {"type": "integer", "maximum": 9}},
        "mode": {"enum": ["a"]},
        "range": {"required": ["min"]},
    }}});
    let with = |parameters| {
        [
            template.clone(),
            constraint(&json!({"parameters": parameters})),
        ]
    };
    assert_eq!(results(&with(json!({"old": ["a"], "ports": [9]}))), [""; 0]);
    assert_one_error(&with(json!({"ports": [1, "2"]})), "ports[1] does not fit");
    assert_one_error(&with(json!({"ports": [10]})), "maximum: 9");
    assert_one_error(&with(json!({"mode": "b"})), "one of [\"a\"]");
    assert_one_error(&with(json!({"range": {}})), "min is required");
}

#[test]
fn copies_of_a_policy_count_once_and_copies_of_a_resource_each() {
    let template = rego_template(ALWAYS);
    let items = [
        for_pods(),
        template.clone(),
        template,
        for_pods(),
        pod(),
        pod(),
    ];
    assert_eq!(results(&items), ["error: m", "error: m"]);
}

#[test]
fn the_members_of_a_list_are_checked() {
    let list = json!({"apiVersion": "v1", "kind": "List", "items": [pod()]});
    assert_eq!(
        results(&[rego_template(ALWAYS), for_pods(), list]),
        ["error: m"]
    );
}
