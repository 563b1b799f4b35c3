//! What is said about blocks that wait.

use crate::support::{run, unfold};

const NO_P: &str = r#"Unsupported attribute; This object does not have an attribute named "p"."#;

#[track_caller]
fn assert_message(source: &str, expected: &[&str]) {
    let outcome = run(&unfold(source), "{}").unwrap();
    assert_eq!(
        outcome
            .deferred
            .iter()
            .flat_map(|item| item.message.lines())
            .collect::<Vec<_>>(),
        expected
    );
}

fn warnings(source: &str) -> Vec<String> {
    run(&unfold(source), "{}").unwrap().warnings
}

#[test]
fn a_resource_lists_errors_and_unknowns_but_not_its_blocks() {
    assert_message(
        "locals {;u = req.context.p;h = {k = [1, u], m = tomap({z = u})};};\
         resource r {;body = {v = req.context.p.q, w = h};ready { value = nobody };}",
        &[
            "f:6,8-36:discarded resource r",
            &format!("req.context.p.q, f:6,24-26: {NO_P}"),
            "unknown values: req.context.p.q, h.k[1], h.m[z]",
        ],
    );
}

#[test]
fn each_other_block_has_its_place() {
    assert_message(
        "group {;condition = req.context.p;}",
        &[
            "f:2,1-26:discarded group ",
            &format!("req.context.p, f:2,24-26: {NO_P}"),
        ],
    );
    assert_message(
        "composite connection {;body = req.composite_connection[0];}",
        &[
            "f:2,8-35:discarded composite-connection ",
            "req.composite_connection[0], f:2,32-35: Attempt to index null value; \
             This value is null, so it does not have any indices.",
        ],
    );
    assert_message(
        r#"context {;value = req.context.p;key = "k";}"#,
        &["f:2,9-22:discarded context "],
    );
    assert_message(
        "resource r {;ready { value = nobody };body = {};}",
        &["f:2,17-23:discarded resource-ready r"],
    );
    assert_message(
        r#"requirement q {;select {;apiVersion = "v1";kind = nobody;matchName = abs(1);};}"#,
        &["f:2,1-7:discarded requirement q"],
    );
}

#[test]
fn warnings_are_distinct_and_sorted_by_file() {
    assert_eq!(
        warnings(
            "-- z --;locals { p = req.context.p };-- a --;resources c {;for_each = [1, 2];\
             template { body = {v = p, w = try(self.resource.q, 1)} };}"
        ),
        [
            "a:3,48-50: Attempt to get attribute from null value",
            "z:1,25-27: Unsupported attribute"
        ]
    );
}

#[test]
fn a_skipped_group_or_resource_drops_its_warnings() {
    let inside = "locals { p = req.context.p }; condition = req.context.q";
    assert_eq!(
        warnings(&format!(
            "group {{;{inside};}}; resource r {{;{inside}; body = {{}};}}"
        ))
        .len(),
        0
    );
    assert_eq!(
        warnings(&format!(
            "resources c {{;{inside}; for_each = []; template {{ body = {{}} }};}}"
        ))
        .len(),
        2
    );
}

#[test]
fn the_two_conditions_are_independent() {
    let conditions = |source: &str| {
        run(&unfold(source), "{}")
            .unwrap()
            .conditions()
            .map(|condition| (condition.holds, condition.message))
    };
    assert_eq!(
        conditions("locals { p = nobody() }"),
        [
            (true, "all items complete".into()),
            (
                false,
                "hcl.Diagnostics contains 1 warnings; f:1,14-22: Call to unknown function".into()
            )
        ]
    );
    let waiting: String = (1..=5)
        .map(|n| format!("resource r{n} {{; condition = nobody; body = {{}}; }};"))
        .collect();
    assert_eq!(
        conditions(&waiting),
        [
            (
                false,
                "resource r1, resource r2, resource r3 and 2 more items incomplete".into()
            ),
            (true, "hcl.Diagnostics contains no warnings".into())
        ]
    );
}
