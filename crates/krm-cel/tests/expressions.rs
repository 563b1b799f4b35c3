//! Expressions in the dialects of Kubernetes and of kpt.

use krm_cel::{PolicyKind, Validator, Value, Verdict, step_condition};
use krm_core::{Context, KubeObject, Result};
use krm_watch::Watch;
use serde_json::{Value as Json, json};

fn evaluate(spec: &Json) -> Result<Verdict> {
    let policy = KubeObject::encode(&json!({"spec": spec}))?;
    Watch::new("the policy").run(&Context::new(), move |_stop| {
        let object = json!({"labels": {"b": "2", "a": "1"}, "size": 3, "items": [{"n": 1}]});
        let inputs = [
            ("object", &Value::from(&object)),
            ("params", &Value::null()),
        ];
        Validator::compile(&policy, &"spec".into(), PolicyKind::Admission)?.evaluate(&inputs)
    })
}

fn messages(spec: &Json) -> Vec<String> {
    let failures = evaluate(spec).unwrap().failures;
    failures
        .into_iter()
        .map(|failure| failure.message)
        .collect()
}

fn refusal(expression: &str) -> String {
    let spec = json!({"failurePolicy": "Ignore", "validations": [{"expression": expression}]});
    evaluate(&spec).unwrap_err().to_string()
}

/// tests/hosts/test_admission_policy.py gives the same lines to a real API server.
#[test]
fn the_libraries_give_the_answers_of_kubernetes() {
    let lines = include_str!("true-in-kubernetes.cel").lines();
    let validations: Vec<_> = lines.map(|line| json!({"expression": line})).collect();
    assert_eq!(messages(&json!({"validations": validations})), [""; 0]);
}

#[test]
fn inputs_act_as_ordinary_values() {
    for expression in [
        "!has(params.limit) && !has(object.size.unit)",
        "object.labels == {'a': '1', 'b': '2'} && {'a': '1', 'b': '2'} == object.labels",
        "object.labels.map(key, key) == ['a', 'b'] && type(object.labels) == map",
        "[object.labels][0].a == '1' && object.items.exists(item, item.n == 1)",
        "object.?labels.?c.orValue('none') == 'none' && {'n': 1} in object.items",
        "'%s'.format([object.items]) != '' && object.size + 1 == 4 && object.size < 3.5",
        "quantity(object.size) == quantity('3')",
    ] {
        assert_eq!(
            messages(&json!({"validations": [{"expression": expression}]})),
            [""; 0]
        );
    }
}

#[test]
fn an_unknown_name_is_refused_before_it_is_reached() {
    for (expression, name) in [
        (
            "true || jsonpatch.escapeKey('a') == ''",
            "'jsonpatch.escapeKey'",
        ),
        ("true || object.size.frobnicate()", "frobnicate'"),
        ("true || 'a'.startsWith()", "'startsWith'"),
        ("true || objekt.size == 1", "'objekt'"),
        ("true || variables.later", "'later'"),
    ] {
        assert!(
            refusal(expression).contains(name),
            "{}",
            refusal(expression)
        );
    }
}

#[test]
fn a_limit_cannot_be_ignored_or_swallowed() {
    let endless = "lists.range(2000).all(a, lists.range(2000).map(b, b).size() > 0) || true";
    assert!(refusal(endless).contains("cost limit"));
    assert!(refusal(&"1 + ".repeat(30_000)).contains("100,000 characters"));
    let nested = format!("{}true{}", "(".repeat(300), ")".repeat(300));
    assert!(refusal(&nested).contains("does not compile"));
}

#[test]
fn the_error_of_a_variable_counts_only_where_it_is_used() {
    let spec = json!({
        "variables": [
            {"name": "bad", "expression": "object.absent"},
            {"name": "limit", "expression": "[quantity('1'), optional.of(2), duration('1s')]"},
        ],
        "validations": [
            {"expression": "variables.limit[0] == quantity('1') || variables.bad"},
            {"expression": "variables.limit[1].value() == 2 && variables.limit[2] == duration('1s')"},
            {"expression": "variables.bad"},
        ],
    });
    let expected = "expression 'variables.bad' resulted in error: composited variable \"bad\" \
                    fails to evaluate: no such key: absent";
    assert_eq!(messages(&spec), [expected]);
}

#[test]
fn the_message_is_the_first_usable_one() {
    let spec = json!({"validations": [
        {"expression": "false", "messageExpression": "' computed '", "message": "plain"},
        {"expression": "false", "messageExpression": "'a\\nb'", "message": "plain"},
        {"expression": "object.size", "messageExpression": "object.absent"},
    ]});
    assert_eq!(
        messages(&spec),
        ["computed", "plain", "failed expression: object.size"]
    );
}

#[test]
fn a_false_match_condition_wins_over_an_error_in_another() {
    let spec = |second| {
        json!({
            "matchConditions": [{"expression": "object.absent"}, {"expression": second}],
            "validations": [{"expression": "false"}],
        })
    };
    assert_eq!(messages(&spec("false")), [""; 0]);
    let expected = "expression 'object.absent' resulted in error: no such key: absent";
    assert_eq!(messages(&spec("true")), [expected]);
}

fn when(source: &str) -> Result<bool> {
    let item = KubeObject::parse("spec: {paused: true}")?;
    step_condition(&Context::new(), source, &[item])
}

#[test]
fn a_condition_has_the_language_of_kpt() {
    for source in [
        "resources.all(r, r.kind + r.apiVersion + r.metadata.name + r.metadata.namespace == '')",
        "resources.all(i, r, i == 0 && r.spec.paused)",
        "resources.existsOne(i, r, r.spec.paused)",
        "resources.map(r, r.kind == '')[0]",
        "[3, 1, 3].distinct().sort() == [1, 3] && [[1], [2]].flatten().reverse() == [2, 1]",
        "lists.range(3).slice(1, 2) == [1] && ['bb', 'a'].sortBy(s, size(s)) == ['a', 'bb']",
        "size(resources) > 0.5 ? has(resources[0].spec) : false",
        "sets.contains(resources.map(r, r.kind).distinct(), [''])",
    ] {
        assert!(when(source).unwrap(), "{source}");
    }
    for (source, said) in [
        ("resources[0].spec.paused", "not dyn"),
        ("size(resources)", "not int"),
        ("size([1, 'a']) == 2", "must have one type"),
        ("isQuantity('1')", "undeclared reference to 'isQuantity'"),
        ("math.abs(1) == 1", "undeclared reference to 'math.abs'"),
        (
            "resources[0].metadata.labels.a == 'b'",
            "no such key: labels",
        ),
    ] {
        let error = when(source).unwrap_err().to_string();
        assert!(error.contains(said), "{source}: {error}");
    }
}
