//! Templates in Rego. `krm-rego` has the tests of the language itself.

use serde_json::json;

use crate::{assert_one_error, for_pods, pod, rego_template, results, template};

fn run(rules: &str) -> Vec<String> {
    results(&[rego_template(rules), for_pods(), pod()])
}

#[track_caller]
fn assert_body(body: &str, holds: bool) {
    let rules = format!(
        "import future.keywords\nnever(x) {{ x == \"never\" }}\n\
         violation[{{\"msg\": \"m\"}}] {{\n{body}\n}}"
    );
    assert_eq!(run(&rules), vec!["error: m"; usize::from(holds)], "{body}");
}

#[test]
fn sprintf_never_drops_a_violation() {
    for (arguments, expected) in [
        (r#""%v and %v", ["a"]"#, "a and %!v(MISSING)"),
        (r#""%v", ["a", 2]"#, "a%!(EXTRA int=2)"),
        (r#""%d %s", ["a", 2]"#, "%!d(string=a) %!s(int=2)"),
        (
            r#""%v %v %v", [{"b", "a"}, set(), {"k": [1, null]}]"#,
            r#"{"a", "b"} set() {"k": [1, null]}"#,
        ),
        (
            r#""%.2f|%03d|%-3s|%q|%x|100%%", [1.5, 7, "a", "b", 255]"#,
            r#"1.50|007|a  |"b"|ff|100%"#,
        ),
        (r#""%[2]v %[1]v", [1.5, true]"#, "true 1.5"),
    ] {
        let rules = format!(r#"violation[{{"msg": sprintf({arguments})}}] {{ true }}"#);
        assert_eq!(run(&rules), [format!("error: {expected}")]);
    }
}

#[test]
fn the_arguments_of_a_negated_call_are_evaluated_first() {
    for body in [
        "not never(input.absent)",
        "not startswith(\"é\", # why\n input[\"absent\"])",
        "not never([input.absent])",
        "not never((input.absent + 1) * 2)",
        "not count(input.absent) == 0",
        "not input.absent > 1",
        "not \"a\" in input.absent",
        "not input.review[input.absent]",
        "count([1 | not never(input.absent)]) == 1",
        "not never([[1 | not never(input.absent)][0]])",
    ] {
        assert_body(body, false);
    }
    for body in [
        "not never(input.review.name)",
        "not input.absent",
        "not input.absent == 1",
        "not (input.absent == 1)",
        "x := input.review.name; not never(x); not never(lower(x))",
        "not never(input.absent) with input as {\"absent\": 1}",
        "every x in [1, 2] { not never(x) }",
        "x := [\"a\", \"never\"][_]; not never(x)",
        "not {\"a\"}[input.review.name]",
    ] {
        assert_body(body, true);
    }
}

#[test]
fn a_body_without_braces_can_be_a_negated_call() {
    let rego = "package rule\nfine if not startswith(input.review.name, \"x\")\n\
                wrong if not startswith(input.absent, \"x\")\n\
                violation contains {\"msg\": \"m\"} if { fine; not wrong }";
    let code = json!({"code": [{"engine": "Rego", "source": {"version": "v1", "rego": rego}}]});
    assert_eq!(results(&[template(code), for_pods(), pod()]), ["error: m"]);
}

#[test]
fn a_line_starts_a_new_statement() {
    assert_body("x := input.review.name # a comment\n(x == \"web\")", true);
    assert_body(
        "x := input.review.name\n[a, _] := [x, 1]\na == \"web\"",
        true,
    );
    assert_body("x := 1 +\n(2 * 3)\nx == 7", true);
}

#[test]
fn a_rule_can_have_several_bodies() {
    let rules = "f(x) = {\"v\": y} { x == 1; y := \"a\" } { x == 2; y := \"b\" }\n\
                 violation[{ # head\n\"msg\": m}] { m := f(1).v } { m := 1; false }\n{ m := f(2).v }";
    assert_eq!(run(rules), ["error: a", "error: b"]);
    let rules = "import future.keywords\nx := \"c\" if input.absent { input.review }\n\
                 violation[{\"msg\": x}] { true }";
    assert_eq!(run(rules), ["error: c"]);
}

#[test]
fn the_built_ins_of_older_templates_work() {
    for body in [
        r#"re_match("^w", "web"); any([false, true]); all({true}); not all([1])"#,
        r#"set_diff({1, 2}, {2}) == {1}; cast_array({1}) == [1]; cast_set([1, 1]) == {1}"#,
        r#"cast_string("a") == "a"; cast_boolean(true); cast_null(null) == null"#,
        r#"cast_object({}) == {}; not cast_string(1)"#,
        r#"net.cidr_overlap("192.0.2.0/24", "192.0.2.1"); yaml.unmarshal("a: 1") == {"a": 1}"#,
        r#"not regex.match(`\d`, "٣"); not regex.is_valid("("); not regex.match("(", "a")"#,
        r#"regex.split(",", "a,b,") == ["a", "b", ""]; regex.split("", "ab") == ["a", "b"]"#,
        r#"regex.find_n(`\d`, "123", 2) == ["1", "2"]; regex.replace("ab", "(a)", "${1}x") == "axb""#,
        r#"regex.find_all_string_submatch_n("a(.)", "ab", -1) == [["ab", "b"]]"#,
        r#"regex.template_match("a.{[0-9]{2}}", "a.12", "{", "}")"#,
        r#"glob.match("*.com", ["."], "a.com"); units.parse_bytes("1Ki") == 1024"#,
        r#"semver.compare("1.0.0", "2.0.0") == -1; base64.decode("YQ==") == "a""#,
        r#"to_number("007") == 7; to_number(".5") == 0.5; not to_number("1Gi"); not to_number("inf")"#,
    ] {
        assert_body(body, true);
    }
}

#[test]
fn a_long_line_is_accepted() {
    assert_body(&format!("count(\"{}\") == 5000", "a".repeat(5000)), true);
}

#[test]
fn a_fault_is_refused_before_it_is_reached() {
    for (statement, said) in [
        ("nowhere(1)", "line 4 of rego: undefined function nowhere"),
        ("io.jwt.decode(\"a\")", "undefined function io.jwt.decode"),
        ("http.send({})", "http.send is not offered"),
        ("lower()", "lower takes 1 arguments, not 0"),
        ("unbound > 1", "unbound"),
        ("data.other.x", "only data.inventory and data.lib"),
        ("data[input.x]", "only data.inventory and data.lib"),
    ] {
        let rules =
            format!("violation[{{\"msg\": \"m\"}}] {{\nnot lower(input.x)\n{statement}\n}}");
        assert_one_error(&[rego_template(&rules)], said);
    }
}

#[test]
fn a_policy_that_fails_does_not_pass() {
    for (rules, said) in [
        ("violation[\"text\"] { true }", "a string `msg`"),
        ("violation = true", "must be a set"),
        (
            "x = 1 { true }\nx = 2 { true }\nviolation[{\"msg\": \"m\"}] { x == 3 }",
            "cannot check",
        ),
        (
            "f(x) { f(x) }\nviolation[{\"msg\": \"m\"}] { f(1) }",
            "does not compile: line 2 of rego: a rule cannot be recursive",
        ),
    ] {
        assert_one_error(&[rego_template(rules), for_pods(), pod()], said);
    }
}

#[test]
fn a_policy_sees_its_libraries_the_inventory_and_the_namespace() {
    let source = json!({
        "libs": ["package lib.text\nshout(x) = upper(x)"],
        "rego": r#"package rule
            import data.lib.text
            violation[{"msg": concat(" ", [text.shout(name), data.lib.text.shout(space)])}] {
                data.inventory.namespace.shop.v1.Pod[name] == input.review.object
                data.inventory.cluster.v1.Namespace[space] == input.review.namespaceObject
                input.parameters == {}
                input.review.operation == "CREATE"
            }"#,
    });
    let namespace = json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "shop"}});
    assert_eq!(
        results(&[template(source), for_pods(), pod(), namespace]),
        ["error: WEB SHOP"]
    );
}

#[test]
fn a_deep_resource_is_checked() {
    let mut pod = pod();
    pod["spec"] = (0..100).fold(json!(1), |inner, _| json!({"in": inner}));
    let rules = r#"violation[{"msg": "m", "details": spec}] {
        spec := input.review.object.spec
        spec == data.inventory.namespace.shop.v1.Pod.web.spec
    }"#;
    assert_eq!(
        results(&[rego_template(rules), for_pods(), pod]),
        ["error: m"]
    );
}

#[test]
fn a_policy_can_define_a_function_named_contains() {
    let rules = r#"
violation[{"msg": "m"}] { not contains(["db"], input.review.name) }
contains(list, element) { list[_] == element }
"#;
    assert_eq!(run(rules), ["error: m"]);
    assert_eq!(run(&rules.replace("db", "web")), [""; 0]);
}

#[test]
fn a_negated_operand_can_touch_a_keyword() {
    assert_body(r#"not "other" in[input.review.name]"#, true);
    assert_body("not input.review.name in[input.review.name]", false);
    assert_body(r#"not[input.review.name]in[["other"]]"#, true);
    assert_body(r#"not lower(input.review.name)in{"other"}"#, true);
}
