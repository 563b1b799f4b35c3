//! The language, from text to a value. The expected values are those of `opa` 1.17.

mod builtins;
mod limits;
mod refusals;
mod rules;
mod statements;

use krm_rego::{Module, Program, Query, Result, Value, Version};
use serde_json::json;

fn compile(rules: &str, version: Version) -> Result<Program> {
    Program::compile(&[Module::parse(0, &format!("package p\n{rules}"), version)?])
}

fn query() -> Query<'static> {
    Query::new(Value::from(
        &json!({"list": [1, 2], "text": "x", "none": null}),
    ))
}

/// The value of the rule `r`.
fn evaluate(rules: &str, version: Version) -> Result<Option<Value>> {
    compile(rules, version)?.evaluate(&["p", "r"], &query())
}

/// Each case has rules, and the value of `r` as a Rego literal or `undefined`.
#[track_caller]
fn assert_values(version: Version, cases: &[(&str, &str)]) {
    for (rules, expected) in cases {
        let expected = (*expected != "undefined").then(|| {
            evaluate(&format!("r := {expected}"), version)
                .unwrap()
                .unwrap()
        });
        let found = evaluate(rules, version).unwrap_or_else(|error| panic!("{rules}: {error}"));
        assert_eq!(found, expected, "{rules}");
    }
}
