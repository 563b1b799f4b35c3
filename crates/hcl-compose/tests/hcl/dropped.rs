//! Which observed resources an incomplete condition deletes, and which it must not.

use crate::support::{run, unfold};

const LIVE: &str = r#"{"resource": {"db": {}, "disk-0": {"metadata": {"annotations": {
    "hcl.fn.crossplane.io/collection-base-name": "disk"}}}}}"#;
const DB: &str = "resource db { body = {} }";
const DISKS: &str = "resources disk {; for_each = [1]; template { body = {} }; }";

fn dropped(source: &str) -> Vec<String> {
    let outcome = run(&unfold(source), LIVE).unwrap();
    outcome.dropped.into_iter().map(|own| own.name).collect()
}

#[test]
fn each_resource_under_an_incomplete_condition_is_named() {
    let absent = "condition = req.composite.absent";
    assert_eq!(
        dropped(&format!("resource db {{; {absent}; body = {{}}; }}")),
        ["db"]
    );
    assert_eq!(
        dropped(&DISKS.replacen(';', &format!("; {absent};"), 1)),
        ["disk-0"]
    );
    assert_eq!(
        dropped(&format!(
            "group {{; {absent}; {DB}; group {{; {DISKS}; }}; }}"
        )),
        ["db", "disk-0"]
    );
}

#[test]
fn a_resource_that_stays_or_goes_on_purpose_is_not_named() {
    let undecided = format!("group {{; condition = req.composite.absent; {DB}; }}");
    let asks = r#"requirement r {; select {; apiVersion = "v1"; kind = "K"; matchName = "n"; }; }"#;
    for source in [
        format!("group {{; condition = false; {DB}; }}"),
        format!("{undecided}; {DB}"),
        format!("{undecided}; {asks}"),
        undecided.replace("db", "new"),
    ] {
        assert!(dropped(&source).is_empty(), "{source}");
    }
}

#[test]
fn what_is_known_of_an_unknown_passes_through_locals_and_functions() {
    let source = r#"
        function same {; arg n {}; locals { copy = n }; body = copy; }
        locals {
          count = req.composite.absent ? 3 : 1
          names = req.resources.disk[*].status.name
          both  = { count = invoke("same", { n = count }), arn = "arn:${req.composite.absent}" }
        }
        resource db {; condition = both.count > 0 && both.arn != null && length(names) == 1; body = {}; }"#;
    assert!(
        run(&unfold(source), LIVE)
            .unwrap()
            .resources
            .contains_key("db")
    );
}
