//! A resource that exists is deleted only by an expression that is complete.

use crate::support::{assert_fatal, run, unfold};

const LIVE: &str = r#"{"resource": {"db": {}, "disk-0": {"metadata": {"annotations": {
    "hcl.fn.crossplane.io/collection-base-name": "disk"}}}}}"#;
const ABSENT: &str = "condition = req.composite.absent";
const DB: &str = "resource db { body = {} }";
const DISKS: &str = "resources disk {; for_each = [1]; template { body = {} }; }";
const ASKS: &str =
    r#"requirement r {; select {; apiVersion = "v1"; kind = "K"; matchName = "n"; }; }"#;

/// A block with one more attribute.
fn with(attribute: &str, block: &str) -> String {
    block.replacen(';', &format!("; {attribute};"), 1)
}

/// The resources that the fatal message names. There are none if the run succeeds.
fn protected(source: &str) -> Vec<String> {
    let Err(fatal) = run(&unfold(source), LIVE) else {
        return Vec::new();
    };
    assert!(fatal.to_string().contains("with try("), "{source}\n{fatal}");
    let summaries = fatal.errors.iter().map(|error| &error.summary);
    summaries
        .filter_map(|summary| {
            summary
                .strip_prefix("existing resource ")?
                .split(' ')
                .next()
        })
        .map(str::to_owned)
        .collect()
}

#[test]
fn each_resource_under_an_incomplete_condition_is_protected() {
    assert_eq!(
        protected(&format!("resource db {{; {ABSENT}; body = {{}}; }}")),
        ["db"]
    );
    assert_eq!(protected(&with(ABSENT, DISKS)), ["disk-0"]);
    assert_eq!(
        protected(&format!(
            "group {{; {ABSENT}; {DB}; group {{; condition = true; {DISKS}; }}; }}"
        )),
        ["db", "disk-0"]
    );
    for condition in [
        "late",
        "try(late, true)",
        "self.resource.up",
        r#""a${null}" == "a""#,
        "cut != \"a\"",
    ] {
        let source = format!(
            r#"locals {{; late = req.composite.absent; cut = "a${{null}}b"; }}
               resource db {{; condition = {condition}; body = {{}}; }}"#
        );
        assert_eq!(protected(&source), ["db"], "{condition}");
    }
}

#[test]
fn a_member_is_known_by_its_annotation_or_by_its_name() {
    let unknown_members = DISKS.replace("[1]", "req.composite.disks");
    assert_eq!(protected(&with(ABSENT, &unknown_members)), ["disk-0"]);
    let renamed = with(r#"name = "${self.basename}b""#, &DISKS.replace("disk", "d"));
    assert_eq!(
        protected(&format!("group {{; {ABSENT}; {renamed}; }}")),
        ["db"]
    );
    assert_fatal(
        &with(ABSENT, DISKS),
        r#"{"resource": {"disk-0": {}}}"#,
        "existing resource disk-0",
    );
}

#[test]
fn the_message_has_the_condition_the_remedy_and_the_cause() {
    let source = unfold(&format!("group {{; {ABSENT}; {DB}; }}"));
    assert_eq!(
        run(&source, LIVE)
            .unwrap_err()
            .to_string()
            .lines()
            .collect::<Vec<_>>(),
        [
            "f:2,14-34: existing resource db could not be evaluated, abort (its condition is \
             incomplete); Crossplane would delete it. Give what is missing a default with \
             try(VALUE, DEFAULT), in the expression or the local that reads it. Unknown values: \
             req.composite.absent.",
            r#"f:2,27-34: Unsupported attribute; This object does not have an attribute named "absent"."#,
        ]
    );
}

#[test]
fn a_requirement_that_cannot_be_asked_deletes_nothing_that_depends_on_it() {
    let if_found = "condition = can(req.extra_resources.r[0])";
    let second = with(if_found, &ASKS.replace(" r ", " second "));
    for unasked in [
        with(ABSENT, ASKS),
        ASKS.replace(r#""n""#, "req.composite.absent"),
        format!("group {{; {ABSENT}; {ASKS}; }}"),
    ] {
        for (dependent, name) in [
            (format!("group {{; {if_found}; {DB}; }}"), "db"),
            (
                format!("group {{; condition = length(req.extra_resources) > 0; {DB}; }}"),
                "db",
            ),
            (
                format!(
                    "{second}; group {{; condition = can(req.extra_resources.second); {DB}; }}"
                ),
                "db",
            ),
            (
                DISKS.replace("[1]", "try(req.extra_resources.r, [])"),
                "disk-0",
            ),
            (
                with(r#"name = try(req.extra_resources.r[0].id, "x")"#, DISKS),
                "disk-0",
            ),
        ] {
            let source = format!("{unasked}; {dependent}");
            assert_eq!(protected(&source), [name], "{source}");
            assert_fatal(&source, LIVE, "is incomplete); Crossplane would delete it");
        }
        let unrelated = format!(
            "{unasked}; group {{; condition = false; {DB}; }}; {}",
            DISKS.replace("[1]", "[]")
        );
        assert!(protected(&unrelated).is_empty(), "{unrelated}");
    }
}

#[test]
fn a_resource_that_stays_or_goes_on_purpose_is_no_error() {
    let undecided = format!("group {{; {ABSENT}; {DB}; }}");
    let waits = "composite status { body = req.composite.absent }";
    for source in [
        format!("group {{; condition = false; {undecided}; }}; {waits}"),
        format!("group {{; {ABSENT}; resource db {{; condition = false; body = {{}}; }}; }}"),
        format!("group {{; condition = try(req.composite.absent, false); {DB}; }}; {waits}"),
        format!("{}; {waits}", DISKS.replace("[1]", "{ a = 1 }")),
        format!(
            "{}; group {{; condition = can(req.extra_resources.r); {DB}; }}; {waits}",
            with("condition = false", ASKS)
        ),
        format!("{undecided}; {DB}"),
        format!("{undecided}; {ASKS}"),
        undecided.replace("db", "new"),
        with(ABSENT, &DISKS.replace("disk", "other")),
        format!("group {{; {ABSENT}; resources broken {{}}; requirement empty {{}}; }}"),
    ] {
        assert!(protected(&source).is_empty(), "{source}");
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
