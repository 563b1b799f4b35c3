//! `regorus` refuses `violation[x] { … } { … }`. OPA makes one rule of each body, and so do we, by
//! writing the head again.

use regorus::unstable::{Module, Rule};

use crate::rego::tokens::{on_one_line, replace, tokens};

/// After one of these, a `{` starts a value and not a body.
const BEFORE_A_VALUE: [&str; 15] = [
    "=", "<", ">", "|", "&", "+", "-", "*", "/", "%", ",", "as", "contains", "in", "not",
];

pub(in crate::rego) fn repair(source: &str) -> String {
    let tokens = tokens(source);
    let mut edits = Vec::new();
    let (mut depth, mut rule_start) = (0, 0);
    // The head of the current rule, once its first body has begun.
    let mut head: Option<String> = None;
    for (index, token) in tokens.iter().enumerate() {
        let previous = match &tokens[..index] {
            // A field, as in `input.not`, is no keyword.
            [.., dot, field] if dot.text == "." && field.is_word() => "",
            [.., last] => last.text,
            [] => "",
        };
        if depth == 0 && !BEFORE_A_VALUE.contains(&previous) {
            // A rule can follow the path of an import on the same line.
            let follows_path = matches!(tokens[rule_start].text, "import" | "package")
                && !matches!(previous, "." | "import" | "package")
                && token.text != "as";
            let may_start_rule =
                (token.starts_line && previous != "if") || previous == "}" || follows_path;
            // In v0 these two are keywords only if imported, and policies often define `contains(a, b)`.
            let is_name = match token.text {
                "contains" | "if" => {
                    let next = tokens.get(index + 1);
                    head.as_ref().is_some_and(|head| !head.is_empty())
                        || follows_path
                        || next.is_some_and(|next| next.text == "(" && next.start == token.end())
                }
                word => token.is_word() && word != "else",
            };
            if may_start_rule && is_name {
                (rule_start, head) = (index, None);
            } else if token.text == "else" {
                // What follows has a value of its own, so the head does not hold for it.
                head = Some(String::new());
            } else if token.text == "{" {
                match &head {
                    None => head = Some(on_one_line(&tokens[rule_start..index])),
                    Some(head) if head.is_empty() => {}
                    Some(head) => edits.push((token.start..token.start, format!(" {head} "))),
                }
            }
        }
        depth += token.nesting();
    }
    replace(source, edits)
}

/// The line of a body that `repair` could not give a head, as in `x := 2 if a { b }`. There only
/// the parser can tell where the first body ends.
pub(in crate::rego) fn line_without_head(module: &Module) -> Option<u32> {
    let mut later_bodies = module.policy.iter().flat_map(|rule| match &**rule {
        Rule::Spec { bodies, .. } => bodies.get(1..).unwrap_or_default(),
        Rule::Default { .. } => &[],
    });
    let body = later_bodies.find(|body| !body.is_else)?;
    Some(body.span.line)
}

#[test]
fn the_body_of_an_else_is_left_as_it_is() {
    let rule = "f(x) = 1 { x } else = 2 { true }";
    assert_eq!(repair(rule), rule);
}

#[test]
fn a_repeated_head_adds_no_line() {
    let repaired = repair("v[`a\nb`] { x } { y }");
    assert_eq!(repaired, "v[`a\nb`] { x }  v[\"a\\nb\"] { y }");
}

#[test]
fn a_brace_after_an_operator_starts_no_body() {
    for rule in [
        "ok if not {1} < {2}",
        "ok if {1} > {2}",
        "ok if f({}) with input as {} with data.a as {}",
    ] {
        assert_eq!(repair(rule), rule);
    }
}

#[test]
fn a_line_starts_a_rule_unless_a_keyword_ends_the_line_before() {
    let repaired = repair("v if\nready { x } { y }");
    assert_eq!(repaired, "v if\nready { x }  v if ready { y }");
    for field in ["if", "in", "not"] {
        let repaired = repair(&format!("a := input.{field}\nv {{ x }} {{ y }}"));
        assert!(repaired.ends_with("\nv { x }  v { y }"), "{repaired}");
    }
}

#[test]
fn an_import_is_no_part_of_a_head() {
    for import in ["import data.lib\n", "import data.lib as l ", "package p "] {
        let repaired = repair(&format!("{import}contains[x] {{ a }} {{ b }}"));
        assert!(repaired.ends_with("{ a }  contains[x] { b }"), "{repaired}");
    }
}
