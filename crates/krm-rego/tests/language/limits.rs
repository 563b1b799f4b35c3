//! Passing a limit is an error, even under `not`.

use std::time::Duration;

use krm_rego::Version::V1;
use krm_rego::{ErrorKind, Query};

use crate::{compile, evaluate, query};

/// As large as the stack that `krm-watch` gives.
const STACK: usize = 64 << 20;

#[track_caller]
fn assert_limit(rules: String, said: &str) {
    let thread = std::thread::Builder::new().stack_size(STACK);
    let error = thread
        .spawn(move || evaluate(&rules, V1).err())
        .unwrap()
        .join()
        .unwrap()
        .expect(said);
    assert!(
        error.kind() == ErrorKind::Limit && error.to_string().contains(said),
        "{error}"
    );
}

/// `r` is the last of a chain of rules, in each of which `X` stands for the one before.
fn chain(first: &str, next: &str, length: usize) -> String {
    let link = |number: usize| {
        format!(
            "x{} := {}\n",
            number + 1,
            next.replace('X', &format!("x{number}"))
        )
    };
    format!(
        "x0 := {first}\n{}r := x{length}",
        (0..length).map(link).collect::<String>()
    )
}

#[test]
fn deep_nesting_does_not_overflow_the_stack() {
    assert_limit(format!("r := {}", "[".repeat(100_000)), "200 levels");
    assert_limit(format!("r := 1{}", " + 1".repeat(100_000)), "200 levels");
    assert_limit(format!("r := input{}", ".a".repeat(100_000)), "200 levels");
    assert_limit(chain("1", "X", 3_000), "2,000 nested");
    assert_limit(
        format!("r if {{\n{}}}", "input.list[_]\n".repeat(3_000)),
        "2,000 nested",
    );
    assert_limit(chain("1", "[[X]]", 600), "1,000 levels");
    assert_limit(
        format!("r := json.unmarshal(`{}`)", "[".repeat(5_000)),
        "1,000 levels",
    );
    assert_limit(
        format!("r := yaml.is_valid(`{}a`)", "- ".repeat(300)),
        "limit of YAML",
    );
    assert_limit(
        format!(
            "r := yaml.is_valid(`{}{}`)",
            "[".repeat(300),
            "]".repeat(300)
        ),
        "limit of YAML",
    );
}

#[test]
fn a_huge_value_is_an_error() {
    assert_limit(chain("1", "[X, X]", 60), "100,000,000 values");
    assert_limit(chain("`ab`", "concat(``, [X, X])", 40), "64 MiB");
    for (call, said) in [
        ("numbers.range(1, 1e12)", "4,000,000 items"),
        ("net.cidr_expand(`::/0`)", "4,000,000 items"),
        ("bits.lsh(1, 1e12)", "40,000 digits"),
        ("units.parse(`1e999999999`)", "40,000 digits"),
        ("regex.match(`((a{1000}){1000}){1000}`, `a`)", "10 MiB"),
    ] {
        assert_limit(format!("r if not {call}"), said);
    }
}

#[test]
fn text_that_is_read_again_and_again_ends() {
    assert_limit(
        format!("r := {}1{}", "[a | ".repeat(40), ", 1]".repeat(40)),
        "20,000,000 steps",
    );
}

#[test]
fn an_endless_policy_ends_at_its_time_or_when_it_is_told() {
    let program = compile(
        "r if { n := numbers.range(1, 1000); n[_] + n[_] + n[_] + n[_] < 0 }",
        V1,
    )
    .unwrap();
    for (query, said) in [
        (
            Query {
                time_limit: Duration::from_millis(10),
                ..query()
            },
            "time limit",
        ),
        (
            Query {
                is_stopped: || true,
                ..query()
            },
            "told to stop",
        ),
    ] {
        let error = program.evaluate(&["p", "r"], &query).unwrap_err();
        assert!(error.to_string().contains(said), "{error}");
    }
}
