//! The kinds of rules, and how their values combine.

use krm_rego::ErrorKind;
use krm_rego::Version::{V0, V1};

use crate::{assert_values, evaluate};

#[test]
fn an_undefined_head_drops_only_its_own_solution() {
    assert_values(
        V1,
        &[
            (
                r#"r contains c.name if some c in [{}, {"name": 1}, {}]"#,
                "{1}",
            ),
            ("r contains x if some x in input.absent", "set()"),
            ("r := input.absent if true else := 3", "3"),
        ],
    );
}

#[test]
fn else_and_default_apply_only_to_what_is_undefined() {
    assert_values(
        V1,
        &[
            ("r := false if true else := 3", "false"),
            ("default r := 1\nr := input.none", "null"),
            ("default r := 1\nr := input.absent", "1"),
            (
                "default f(_) := 1\nf(x) := 2 if x == 1\nr := [f(1), f(2)]",
                "[2, 1]",
            ),
            ("default f(_) := 1\nr := f(input.absent)", "undefined"),
        ],
    );
}

#[test]
fn heads_with_keys_build_one_object() {
    assert_values(
        V1,
        &[
            ("r.a.b contains 1 if false", r#"{"a": {"b": set()}}"#),
            (
                "r[x].a contains 1 if x := \"k\"\nr.k.a contains 2",
                r#"{"k": {"a": {1, 2}}}"#,
            ),
            ("z[k].s contains 1 if k := \"b\"\nr := z.b.s[1]", "1"),
            ("r[x] if some x in input.list", "{1: true, 2: true}"),
        ],
    );
}

#[test]
fn version_0_has_sets_without_keywords() {
    assert_values(
        V0,
        &[
            ("r[x] { x := input.list[_] } { x := 3 }", "{1, 2, 3}"),
            ("r.a { true }", r#"{"a"}"#),
            ("r = in { in := 1 }", "1"),
            (r#"r = re_match("a", "a")"#, "true"),
        ],
    );
}

#[test]
fn a_loop_over_rules_evaluates_only_those_that_it_names() {
    let rules = "z.a.ok := 1\nz.b.ok := 2\nz.b.clash := input.list[_]\nr := {k: v | v := z[k].ok}";
    assert_values(V1, &[(rules, r#"{"a": 1, "b": 2}"#)]);
}

#[test]
fn two_values_are_an_error_at_their_line() {
    for (rules, line) in [
        ("r := 1\nr := 2", 3),
        ("r := input.list[_]", 2),
        ("r := f(input.list)\nf(x) := y if some y in x", 3),
        ("r[k] := v if { some v in input.list; k := 1 }", 2),
        ("r := {1: v | some v in input.list}", 2),
    ] {
        let error = evaluate(rules, V1).unwrap_err();
        assert_eq!(
            (error.kind(), error.place().unwrap().line),
            (ErrorKind::Conflict, line),
            "{rules}"
        );
    }
}
