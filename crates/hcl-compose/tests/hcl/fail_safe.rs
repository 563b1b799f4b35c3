//! Crossplane deletes what an answer leaves out, so a resource that exists is never deferred.

use std::cell::Cell;

use hcl_compose::Program;

use crate::support::{assert_fatal, assert_gives, on_large_stack, request, run, unfold};

const EXISTS: &str = r#"{"resource": {"disk-a": {}}}"#;

const PRELUDE: &str = r#"
    locals {; late = req.composite.zone; half = {now = 1, later = [{zone = late}]}; }
    function same {; arg v {}; body = v; }
    function broken {; body = {}.zone; }
    function broken_local {; locals { v = {}.zone }; body = v; }
    function cut_local {; locals { v = "zone ${null}" }; body = v; }
    function endless {; body = invoke("endless", {}); }
"#;

/// The ways to declare `disk-a`, with the body `@`.
const PLACES: [&str; 5] = [
    "resource disk-a { body = @ }",
    "group {; group {; condition = true; resource disk-a { body = @ }; }; }",
    "resource disk-a {; locals { whole = @ }; body = whole; }",
    "resources disk {; for_each = {a = 1}; template { body = @ }; }",
    r#"group {; resources other {; for_each = ["a"]; name = "disk-${each.value}"; template { body = @ }; }; }"#,
];

const INCOMPLETE: [&str; 25] = [
    r#"{v = "zone ${null}/a"}"#,
    r#"{v = "zone ${[1]}/a"}"#,
    r#"{v = "zone %{ if true }${null}%{ endif }/a"}"#,
    r#"{v = "zone %{ for z in [1, null] }${z}%{ endfor }"}"#,
    r#"{v = [for z in [null] : "zone ${z}"]}"#,
    "{v = <<-END;  zone ${null};END;}",
    "{for k in [1, 2] : \"same\" => k}",
    "req.composite.spec",
    "{v = req.composite.zone}",
    "{v = late}",
    "half",
    "{v = [[{w = [half.later]}]]}",
    "{(late) = 1}",
    "{v = try(late, 1)}",
    "{v = can(late)}",
    "{v = try(req.composite.zone, req.context.zone)}",
    "{v = late ? 1 : 2}",
    "{v = jsonencode(half)}",
    "{for k in [1] : k => k if late}",
    r#"{v = invoke("cut_local", {})}"#,
    "{v = misspelt()}",
    r#"invoke("same", {v = half})"#,
    r#"{v = invoke("broken", {})}"#,
    r#"{v = invoke("broken_local", {})}"#,
    r#"{v = invoke("endless", {})}"#,
];

fn programs(body: &str) -> impl Iterator<Item = String> {
    PLACES
        .iter()
        .map(move |place| format!("{PRELUDE}{}", place.replace('@', body)))
}

#[test]
fn an_incomplete_body_waits_if_it_is_new_and_is_fatal_if_it_exists() {
    on_large_stack(|| {
        for source in INCOMPLETE.into_iter().flat_map(programs) {
            assert_gives(
                &source,
                r#"{"resource": {"other": {}}}"#,
                &["deferred resource disk-a"],
            );
            assert_fatal(
                &source,
                EXISTS,
                "existing resource disk-a could not be evaluated, abort (unknown values: ",
            );
        }
    });
}

#[test]
fn an_error_is_enough_even_if_the_value_is_known() {
    assert_fatal(
        "resource disk-a { body = {v = [1, {}.zone][0]} }",
        EXISTS,
        "existing resource disk-a",
    );
}

#[test]
fn the_message_has_the_unknowns_and_every_error() {
    let fatal = run(
        "resource disk-a { body = {p = req.composite.p, q = req.context.q} }",
        EXISTS,
    )
    .unwrap_err();
    assert_eq!(
        fatal.to_string().lines().collect::<Vec<_>>(),
        [
            "f:1,26-66: existing resource disk-a could not be evaluated, abort \
             (unknown values: req.composite.p, req.context.q); It has errors.",
            r#"f:1,44-46: Unsupported attribute; This object does not have an attribute named "p"."#,
            r#"f:1,63-65: Unsupported attribute; This object does not have an attribute named "q"."#,
        ]
    );
}

#[test]
fn a_complete_body_is_rendered_whatever_is_unknown_around_it() {
    let bodies = [
        "{v = null}",
        "{v = half.now}",
        "{v = try(req.composite.zone, 1)}",
        "{v = true ? 1 : late}",
    ];
    for source in bodies.into_iter().flat_map(programs) {
        assert!(
            run(&unfold(&source), EXISTS)
                .unwrap()
                .resources
                .contains_key("disk-a"),
            "{source}"
        );
    }
    assert_gives(
        "resource disk-a {; body = {}; ready { value = self.resource.phase }; composite status { body = self.resource.status }; }",
        EXISTS,
        &[
            "resource disk-a: {}",
            "deferred resource-ready disk-a",
            "deferred composite-status",
        ],
    );
}

#[test]
fn names_match_in_any_unicode_form() {
    let observed = r#"{"resource": {"zo\u0308ne": {}}}"#;
    assert_fatal(
        r#"resource "z\u00f6ne" { body = req.context.p }"#,
        observed,
        "existing resource",
    );
}

#[test]
fn a_collection_whose_members_are_not_known_is_fatal() {
    for (attributes, part) in [
        (
            "for_each = req.composite.disks",
            "unable to evaluate for_each for resource collection disk",
        ),
        (
            "for_each = half",
            "unable to extract iterations for resource collection disk",
        ),
        (
            "for_each = [1]; name = late",
            "unable to evaluate name expression for resource collection disk",
        ),
    ] {
        assert_fatal(
            &format!("{PRELUDE}resources disk {{; {attributes}; template {{ body = {{}} }}; }}"),
            EXISTS,
            part,
        );
    }
}

#[test]
fn a_condition_drops_what_exists_only_if_it_is_false() {
    for (block, deferral) in [
        (
            "resource disk-a {; condition = @; body = {}; }",
            "deferred resource disk-a",
        ),
        (
            "group {; condition = @; resource disk-a { body = {} }; }",
            "deferred group",
        ),
        (
            "resources disk {; condition = @; for_each = {a = 1}; template { body = {} }; }",
            "deferred resources disk",
        ),
    ] {
        assert_gives(&block.replace('@', "false"), EXISTS, &[]);
        let incomplete = block.replace('@', "req.composite.wanted");
        assert_gives(&incomplete, "{}", &[deferral]);
        assert_fatal(&incomplete, EXISTS, "existing resource disk-a");
    }
}

#[test]
fn a_limit_is_fatal_wherever_it_is_reached() {
    on_large_stack(|| {
        let deep = format!(
            "function deep {{; body = {}invoke(\"deep\", {{}}){}; }}",
            "[".repeat(50),
            "]".repeat(50)
        );
        let limits = [
            (r#"indent(1e9, "\n")"#, "larger than 64 MiB"),
            (
                r#"[for s in [indent(1e6, "\n")] : [for i in range(1000) : s == s]]"#,
                "steps",
            ),
            (r#"invoke("deep", {})"#, "nested more than 4000 deep"),
        ];
        let places = [
            "resource disk-a { body = {v = try(@, 1)} }",
            "resource disk-a {; condition = can(@); body = {}; }",
            "resource new { body = {v = @} }",
            "locals { unused = @ }",
            "group {; condition = false && can(@); }",
            "resources disk {; for_each = try(@, []); template { body = {} }; }",
            "resources disk {; for_each = {a = 1}; template { body = {v = true ? 1 : @} }; }",
        ];
        for (expression, part) in limits {
            // A function that is called only for its type does not call itself.
            let reaches = |place: &&str| {
                !expression.contains("deep") || !place.contains("false &&") && !place.contains('?')
            };
            for place in places.into_iter().filter(reaches) {
                assert_fatal(
                    &format!("{deep};{}", place.replace('@', expression)),
                    EXISTS,
                    part,
                );
            }
        }
    });
}

#[test]
fn a_run_that_is_cancelled_at_any_point_gives_nothing() {
    let source = "-- f --;resources disk {; for_each = range(200); condition = can([for i in range(900) : i + 1]); \
                  template { body = {v = try([for i in range(5) : i], 0)} }; }";
    let (program, request) = (
        Program::from_txtar(&unfold(source)).unwrap(),
        request(EXISTS),
    );
    for patience in 0.. {
        let asked = Cell::new(0);
        match program.evaluate(&request, &|_| asked.replace(asked.get() + 1) == patience) {
            Err(fatal) => assert!(fatal.to_string().contains("cancelled"), "{fatal}"),
            Ok(outcome) => {
                assert!(asked.get() == patience && patience > 3, "{patience}");
                return assert_eq!(outcome.resources.len(), 200);
            }
        }
    }
}
