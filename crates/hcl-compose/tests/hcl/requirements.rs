//! Requirements: the faults that wait for their answers, and answering them offline.

use hcl_compose::Program;
use hcl_lang::functions::from_json;

use crate::support::{assert_fatal, assert_gives, lines, request, run, unfold};

const ASKS: &str =
    r#"requirement env {; select {; apiVersion = "v1"; kind = "K"; matchName = "n"; }; }"#;
const READS: &str = "resource db { body = req.extra_resources.env[0] }";
const LIVE: &str = r#"{"resource": {"db": {}}}"#;

#[test]
fn a_fault_waits_for_a_requirement_wherever_that_is_declared() {
    let answered = r#"{"resource": {"db": {}}, "extra_resources": {"env": []}}"#;
    for faulty in [
        READS,
        "resources r {; for_each = req.extra_resources.env; template { body = {} }; }",
        "resources r {; for_each = [1]; name = req.extra_resources.env[0]; template { body = {} }; }",
        "context {; key = req.extra_resources.env[0]; value = 1; }",
        "group { condition = try(req.extra_resources.env[0].on, null) }",
        "composite status { body = { a = 1 } }; composite status { body = { a = try(req.extra_resources.env[0].a, 2) } }",
    ] {
        for source in [
            format!("{ASKS}; {faulty}"),
            format!("group {{; {faulty}; }}; group {{; {ASKS}; }}"),
        ] {
            let source = unfold(&source);
            assert_eq!(run(&source, LIVE).unwrap().unanswered, ["env".into()]);
            assert!(run(&source, answered).is_err(), "{source}");
        }
    }
}

#[test]
fn no_fault_waits_for_a_requirement_that_will_not_be_fetched() {
    for asks in [
        ASKS.replace(r#""n""#, "req.composite.absent"),
        ASKS.replacen(';', "; condition = false;", 1),
        format!("group {{; condition = req.composite.absent; {ASKS}; }}"),
    ] {
        assert_fatal(&format!("{asks}; {READS}"), LIVE, "existing resource db");
    }
}

#[test]
fn a_fault_that_no_answer_can_mend_does_not_wait() {
    assert_fatal(
        &format!("{ASKS}; resource r {{}}"),
        "{}",
        "Missing required",
    );
    assert_fatal(&format!("{ASKS}; {ASKS}"), "{}", "multiple requirements");
}

#[test]
fn a_namespace_is_a_string_or_null() {
    let with = |value| ASKS.replace("kind", &format!("namespace = {value}; kind"));
    assert_gives(
        &with(r#""team""#),
        "{}",
        &["requirement env: v1 K n in team"],
    );
    assert_gives(&with("null"), "{}", &["requirement env: v1 K n"]);
    assert_gives(
        &with("req.composite.absent"),
        "{}",
        &["deferred requirement env"],
    );
    assert_fatal(
        &with("7"),
        "{}",
        "namespace in requirement selector was not a string",
    );
}

#[test]
fn settling_follows_a_chain_within_a_namespace_and_keeps_what_was_supplied() {
    let source = r#"-- f --
        resource db { body = { found = req.extra_resources.last[*].id, given = req.extra_resources.given[0] } }
        requirement last {; select {
          apiVersion = "v1"; kind = "K"; matchLabels = { on = "yes" }
          namespace = req.extra_resources.env[0].next
        }; }
        "#;
    let candidates = from_json(
        r#"[{"apiVersion": "v1", "kind": "K", "metadata": {"name": "n"}, "next": "b"},
            {"apiVersion": "v1", "kind": "K", "metadata": {"namespace": "a", "labels": {"on": "yes"}}, "id": 1},
            {"apiVersion": "v1", "kind": "K", "metadata": {"namespace": "b", "labels": {"on": "yes"}}, "id": 2},
            {"apiVersion": "v1", "kind": "K", "metadata": {"namespace": "b"}, "id": 3}]"#,
    )
    .unwrap();
    let request = request(r#"{"resource": {"db": {}}, "extra_resources": {"given": [{}]}}"#);
    let program = Program::from_txtar(&unfold(&format!("{source}{ASKS}"))).unwrap();
    let outcome = program
        .settle(request, candidates.items().unwrap(), &|| false)
        .unwrap();
    assert_eq!(
        lines(&outcome)[0],
        r#"resource db: {"found":[2],"given":{}}"#
    );
}
