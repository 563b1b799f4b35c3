//! What a cluster would refuse. tests/hosts/test_policy_view.py asks a real one about more cases.

use serde_json::{Value as Json, json};

use crate::{assert_one, results, saying, with_policy};

fn validating(expression: &str) -> Vec<Json> {
    let variables = json!([{"name": "maybe", "expression": "object.?spec"}]);
    let policy = json!({"variables": variables, "validations": [{"expression": expression}]});
    with_policy(policy, json!({}), &[])
}

#[test]
fn a_validation_must_be_known_to_be_a_bool() {
    for expression in [
        "object.spec.paused",
        "object.?spec.?paused.orValue(false)",
        "request.name",
    ] {
        let expected = "error: a cluster refuses this expression: it must have the type bool";
        assert_one(&validating(expression), expected);
    }
    for expression in [
        "object.spec.paused == true",
        "!object.spec.paused",
        "request.dryRun",
    ] {
        assert_eq!(results(&validating(expression)), [""; 0]);
    }
}

#[test]
fn a_literal_must_have_one_type() {
    for literal in ["[1, 'a']", "[object.kind, 'a']", "{'a': 1, 'b': null}"] {
        let expected = "error: a cluster refuses this expression: expected type";
        assert_one(&validating(&format!("size({literal}) > 0")), expected);
    }
    for literal in [
        "[dyn(1), dyn('a')]",
        "'%s %d'.format(['a', 1])",
        "['a', ?optional.of('b')]",
    ] {
        assert_eq!(
            results(&validating(&format!("size({literal}) > 0"))),
            [""; 0]
        );
    }
}

#[test]
fn a_field_of_an_optional_variable_is_a_warning() {
    let expected = "warning: Kubernetes 1.34 finds no field with `variables.maybe.?`";
    assert_one(&validating("variables.maybe.?paused.hasValue()"), expected);
}

#[test]
fn a_binding_or_a_policy_that_a_cluster_refuses_is_an_error() {
    for (binding, what) in [
        (
            json!({"paramRef": {"name": "a"}}),
            "a paramRef without parameterNotFoundAction",
        ),
        (
            json!({"validationActions": ["Deny", "Warn"]}),
            "Deny and Warn together",
        ),
        (
            json!({"validationActions": ["Deny", "Deny"]}),
            "an action that is listed twice",
        ),
    ] {
        let items = with_policy(saying("'no'"), binding, &[]);
        assert_one(&items, &format!("error: a cluster refuses {what}"));
    }
    let mut policy = saying("'no'");
    policy["matchConstraints"] = json!({});
    let expected = "error: a cluster refuses a policy without resourceRules";
    assert_one(&with_policy(policy, json!({}), &[]), expected);
}

#[test]
fn a_comparison_of_different_types_is_refused() {
    for expression in [
        "has(object.spec) != 'true'",
        "size(object.spec) != '1'",
        "!(1 in ['a'])",
        "request.kind == 'Pod'",
        "request.name != null",
        "type(object.kind) == 'string'",
    ] {
        assert_one(
            &validating(expression),
            "error: a cluster refuses this expression: `",
        );
    }
    assert_eq!(
        results(&validating("size(object.spec) < 1.5 && object.kind != 1")),
        [""; 0]
    );
}

#[test]
fn a_name_or_a_reason_that_a_cluster_refuses_is_an_error() {
    let condition = |name| json!({"name": name, "expression": "true"});
    for (key, list, what) in [
        (
            "variables",
            json!([condition("my-var")]),
            "this name of a variable",
        ),
        ("matchConditions", json!([condition("a b")]), "this name"),
        (
            "matchConditions",
            json!([condition("a"), condition("a")]),
            "a match condition with the name of another",
        ),
        (
            "auditAnnotations",
            json!([{"valueExpression": "'a'"}]),
            "an audit annotation without a key",
        ),
        (
            "validations",
            json!([{"expression": "true", "reason": "Denied"}]),
            "this reason",
        ),
    ] {
        let mut policy = json!({"validations": [{"expression": "true"}]});
        policy[key] = list;
        assert_one(
            &with_policy(policy, json!({}), &[]),
            &format!("error: a cluster refuses {what}"),
        );
    }
}

#[test]
fn an_unknown_field_a_bad_pattern_and_absent_params_are_refused() {
    for expression in [
        "has(request.object)",
        "true || object.kind.matches('(?!a)')",
        "params == null",
    ] {
        assert_one(
            &validating(expression),
            "error: a cluster refuses this expression",
        );
    }
    let selector =
        json!({"matchExpressions": [{"key": "a", "operator": "NotIn", "values": ["kube-*"]}]});
    let binding = json!({"matchResources": {"namespaceSelector": selector}});
    let items = with_policy(
        json!({"validations": [{"expression": "true"}]}),
        binding,
        &[],
    );
    assert_one(&items, "error: a cluster refuses `kube-*` in a selector");
}
