//! The input is the rules of a Rego module. It must be refused with a line, or evaluate without a
//! panic. The input is also tried as a format of `sprintf`.
#![no_main]

use std::time::Duration;

use krm_rego::{Module, Program, Query, Result, Value, Version};
use serde_json::json;

libfuzzer_sys::fuzz_target!(|input: &str| {
    let input = input.to_owned();
    // The limits on nesting are chosen for a stack of this size.
    let thread = std::thread::Builder::new().stack_size(64 << 20);
    let checks = thread.spawn(move || {
        check_module(&input, Version::V0);
        check_module(&input, Version::V1);
        check_format(&input);
    });
    checks.unwrap().join().unwrap();
});

fn compile(rules: &str, version: Version) -> Result<Program> {
    let text = format!("package rule\nimport future.keywords\n{rules}");
    Program::compile(&[Module::parse(0, &text, version)?])
}

fn check_module(rules: &str, version: Version) {
    match compile(rules, version) {
        Ok(program) => {
            let query = Query {
                time_limit: Duration::from_millis(100),
                ..Query::new(Value::from(&json!({"a": [1, "é", null, {"b": 1.5}]})))
            };
            drop(program.evaluate(&["rule"], &query));
        }
        Err(error) => {
            let line = error.place().expect("a refusal has a place").line;
            assert!(line <= rules.split('\n').count() + 2, "{error}");
        }
    }
}

fn check_format(format: &str) {
    let program = compile("text := sprintf(input[0], input[1])", Version::V1).unwrap();
    let sprintf = |input| program.evaluate(&["rule", "text"], &Query::new(Value::from(&input)));
    let printed = sprintf(json!([format, ["é", -7, 1.5, null]]));
    assert!(
        !matches!(printed, Ok(None)),
        "an undefined message drops a violation"
    );
    let printed = sprintf(json!([format.replace('%', "%%"), []]));
    assert_eq!(printed.unwrap(), Some(format.into()), "escaped");
}
