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

#[test]
fn a_v1_template_needs_a_structural_schema_and_a_name_in_lower_case() {
    let with_schema = |schema| {
        let mut template = rego_template("violation[x] { x := input.absent }");
        template["spec"]["crd"]["spec"]["validation"] = json!({"openAPIV3Schema": schema});
        [template]
    };
    let with_field = |field| with_schema(json!({"type": "object", "properties": {"a": field}}));
    assert_one_error(&with_schema(json!({"properties": {}})), "give it a `type`");
    assert_one_error(&with_field(json!({"type": "int"})), "give it a `type`");
    assert_one_error(
        &with_field(json!({"type": "array"})),
        "give the array `items`",
    );
    assert_one_error(
        &with_field(json!({"type": "array", "items": "string"})),
        "write a map",
    );
    for fine in [
        json!({"x-kubernetes-int-or-string": true}),
        json!({"type": "object", "additionalProperties": true}),
    ] {
        assert_eq!(results(&with_field(fine)), [""; 0]);
    }
    let [mut template] = with_schema(json!({"type": "object"}));
    template["metadata"]["name"] = json!("Rule");
    assert_one_error(&[template], "must be rule");
}

#[test]
fn a_statement_whose_types_can_never_hold_is_refused() {
    let with = |statement| {
        [rego_template(&format!(
            "most := 3\nviolation[1] {{ {statement} }}"
        ))]
    };
    for (statement, said) in [
        (
            r#"startswith(input.a, ["a"])"#,
            "argument 2 of startswith must have the type string, not array of string",
        ),
        (
            r#"count(input.a) == "1""#,
            "their types are number and string",
        ),
        (
            r#"x := split(input.a, "/")[0]; not x == 1"#,
            "their types are string and number",
        ),
        (
            r#"concat(",", [most])"#,
            "array or set of string, not array of number",
        ),
        ("most.a", "the type number has no fields"),
        (r#"split(input.a, "/")["1"]"#, "the index of an array"),
        (
            r#"names := {"a"}; names[name]; name.image"#,
            "the type string has no fields",
        ),
    ] {
        assert_one_error(&with(statement), said);
    }
    for statement in [
        r#"count(input.a) != "1""#,
        r#"[1, "a"][input.i] == 1"#,
        "concat(input.a, [])",
        "a := [v | v = lower(input.a)]; b := [p | walk(input.a, [p, v]); v.x]; a != b",
    ] {
        assert_eq!(results(&with(statement)), [""; 0]);
    }
}
