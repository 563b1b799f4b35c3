//! Connection details stay out of every message.

use hcl_compose::Secrets;
use hcl_lang::Sources;
use hcl_lang::functions::names;

use crate::support::{request, run, unfold};

const OBSERVED: &str =
    r#"{"resource": {"db": {}, "tr0ub4dor": {}}, "connection": {"db": {"pass": "tr0ub4dor"}}}"#;
const FORMS: [&str; 2] = ["tr0ub4dor", "dHIwdWI0ZG9y"];

/// All that a run says, with `s` for the secret, plain and then encoded.
fn messages(source: &str) -> String {
    let said = [
        "base64decode(req.connection.db.pass)",
        "req.connection.db.pass",
    ]
    .map(|secret| {
        let prelude = format!(
            "locals {{; s = {secret}; late = req.context.p; }}; function g {{ body = 1 }};"
        );
        match run(&unfold(&format!("{prelude}{source}")), OBSERVED) {
            Ok(outcome) => format!(
                "{:?}",
                (&outcome.deferred, &outcome.warnings, outcome.conditions())
            ),
            Err(fatal) => format!("{fatal} {:?}", fatal.errors),
        }
    });
    let said = said.concat();
    assert!(
        FORMS.iter().all(|form| !said.contains(form)),
        "{source}\n{said}"
    );
    said
}

#[test]
fn no_error_quotes_a_value() {
    let operations = [
        "s + 1",
        "!s",
        "s.p",
        "{}[s]",
        "[1][s]",
        "s ? 1 : 2",
        "{for k in [s, s] : k => 1}",
        "true ? s : [s]",
    ];
    let calls = names().flat_map(|name| {
        ["s", "s, s", "[s], s", "{(s) = s}, s, s"].map(|list| format!("{name}({list})"))
    });
    let all: Vec<_> = operations
        .map(String::from)
        .into_iter()
        .chain(calls)
        .collect();
    let blocks = all
        .iter()
        .enumerate()
        .map(|(n, one)| format!("resource r{n} {{ body = {{v = [{one}, late]}} }};"));
    assert!(messages(&blocks.collect::<String>()).contains("Invalid function argument"));
    assert!(messages("resource db { body = {v = tonumber(s)} }").contains("existing resource db"));
    assert!(
        messages(r#"composite connection { body = {k = "${s}!"} }"#)
            .contains("not in base64 format")
    );
    assert!(messages("resource r {; body = {}; ready { value = s }; }").contains("READY_TRUE"));
}

#[test]
fn names_and_keys_made_of_a_secret_are_hidden() {
    let member = |name: &str, inside: &str| {
        format!("resources c {{; for_each = [1, 2]; name = {name}; template {{; {inside}; }}; }}")
    };
    for source in [
        &member("s", "body = {}"),
        &member("s", "body = late"),
        &member(r#""${s}-new""#, "body = late"),
        &member("s", "body = 1"),
        &member("s", "body = {metadata = 1}"),
        &member("s", "body = {}; ready { value = 1 }"),
        &member(r#""${s}${each.key}""#, "body = {}; ready { value = late }"),
        "locals { h = [{(s) = late}, tomap({(s) = late})] }; resource r { body = {v = h} }",
        "locals { h = {(s) = late} }; resource db { body = h }",
        r#"resource r { body = {(s) = 1}["${s}x"] }"#,
        "resource r { body = invoke(s, {}) }",
        r#"resource r { body = invoke("g", {(s) = 1}) }"#,
        "composite status { body = {(s) = 1} }; composite status { body = {(s) = 2} }",
        "context {; key = s; value = 1; }; context {; key = s; value = []; }",
        "composite connection { body = {(s) = 1} }",
        r#"composite connection { body = {(s) = "!"} }"#,
        r#"composite connection { body = {(s) = ""} }; composite connection { body = {(s) = "eA=="} }"#,
        r#"requirement q {; select {; apiVersion = "v1"; kind = "K"; matchLabels = {(s) = 1}; }; }"#,
    ] {
        assert!(messages(source).contains("<redacted>"), "{source}");
    }
}

#[test]
fn a_secret_that_is_a_common_word_leaves_messages_whole() {
    let observed = r#"{"composite_connection": {"p": "values", "q": "discarded"}}"#;
    let message = &run("resource r { body = req.context.p }", observed)
        .unwrap()
        .deferred[0]
        .message;
    assert!(
        message.contains("discarded resource r") && message.contains("unknown values"),
        "{message}"
    );
}

#[test]
fn scrubbing_takes_the_longest_secret_and_each_line() {
    let request = request(
        r#"{"composite_connection": {"p": "abcd", "q": "abcdef", "r": "line one\nline two", "s": "no"}}"#,
    );
    let text = "é abcdef abcde abcdz abc, line two, no";
    let text = Secrets::of(&request, [], &Sources::default()).hide(text);
    assert_eq!(
        text,
        "é <redacted> <redacted>e <redacted>z abc, <redacted>, no"
    );
}

#[test]
fn a_credential_is_hidden_as_a_connection_detail_is() {
    let source = "resources r {
        for_each = toset([base64decode(req.credentials.api.key), req.credentials.api.key])
        template { body = { a = req.composite.absent } }
    }";
    let request = r#"{"credentials": {"api": {"key": "tidewater"}}}"#;
    let deferred = crate::support::run(source, request).unwrap().deferred;
    let names: Vec<&str> = deferred.iter().map(|own| &*own.name).collect();
    assert_eq!(names, ["r-<redacted>", "r-<redacted>"]);
}
