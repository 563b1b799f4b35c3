//! Answers that must be OPA's, since any other would lose a violation.

use serde_json::json;

use crate::{assert_one_error, for_pods, pod, rego_template, results, template};

fn run(rules: &str) -> Vec<String> {
    results(&[rego_template(rules), for_pods(), pod()])
}

#[test]
fn a_head_that_is_undefined_once_keeps_the_other_solutions() {
    let items = r#"items := [{}, {"name": "a"}, {}]"#;
    for rules in [
        "violation[{\n\"msg\": c.name}] { c := items[_] }",
        r#"names[items[_].name]
           violation[{"msg": m}] { names[m] }"#,
        r#"names[i] = c.name { c := items[i] }
           violation[{"msg": m}] { m := names[_] }"#,
        r#"violation[{"msg": concat("", [c.name | c := items[_]])}] { true }"#,
    ] {
        assert_eq!(run(&format!("{items}\n{rules}")), ["error: a"], "{rules}");
    }
}

#[test]
fn statements_hold_as_in_opa() {
    for body in [
        r#"[_, value] := walk(input.review.object); value == "web""#,
        r#"sum([1, 2], total); total == 3; not sum([1], 2)"#,
        r#"json.patch({"a": [1]}, [{"op": "add", "path": "/a/-", "value": 2}]) == {"a": [1, 2]}"#,
        r#"count([1 | input.review.kind = {"kind": _}]) == 0; {"name": n} := {"name": 1}; n == 1"#,
        r#"{"group": _, "version": _, "kind": kind} := input.review.kind; kind == "Pod""#,
        r#"names()[_] == "web""#,
        r#"glob.match("a/**:x", ["/"], "a/b/c:x"); glob.match("{a,[b-c]}?", [], "cd")"#,
        r#"semver.compare("v1.2.3", "1.5.0") == -1"#,
        r#"base64.decode("YQ==\n") == "a"; yaml.unmarshal("a: yes").a == true"#,
        r#"sprintf("<%-*s>", [3, "a"]) == "<a  >""#,
        r#"sum([units.parse("100m"), units.parse("200m")]) == units.parse("300m")"#,
        r#"time.parse_duration_ns("1d2h") == time.parse_duration_ns("26h")"#,
        r#"crypto.md5("") == "d41d8cd98f00b204e9800998ecf8427e""#,
        r#"urlquery.decode_object(urlquery.encode_object({"a": "b c"})) == {"a": ["b c"]}"#,
        r#"net.cidr_merge(["192.0.2.0/25", "192.0.2.128/25"]) == {"192.0.2.0/24"}"#,
    ] {
        let rules = format!(
            "names = [input.review.name] {{ true }}\nviolation[{{\"msg\": \"m\"}}] {{ {body} }}"
        );
        assert_eq!(run(&rules), ["error: m"], "{body}");
    }
}

#[test]
fn an_unused_rule_of_a_library_is_not_evaluated() {
    let source = json!({
        "libs": ["package lib.parts\nname := input.review.name\nclash = 1 { true }\nclash = 2 { true }"],
        "rego": "package rule\nimport data.lib.parts\nviolation[{\"msg\": m}] { m := parts.name }",
    });
    assert_eq!(
        results(&[template(source), for_pods(), pod()]),
        ["error: web"]
    );
}

#[test]
fn a_range_past_its_limit_is_an_error() {
    let rules = r#"violation[{"msg": "m"}] { count(numbers.range(1, 3000000000)) > 1 }"#;
    assert_one_error(&[rego_template(rules), for_pods(), pod()], "limit");
}

#[test]
fn an_import_that_gatekeeper_refuses_is_refused() {
    for path in ["rego.v1", "input.review", "data.inventory"] {
        let rules = format!("import {path}\nviolation := set()");
        assert_one_error(
            &[rego_template(&rules)],
            &format!("refuses the import of {path}"),
        );
    }
}
