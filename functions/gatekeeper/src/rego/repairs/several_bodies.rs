//! `regorus` refuses `violation[x] { … } { … }`. OPA makes one rule of each body, and so do we, by
//! writing the head again.

use crate::rego::tokens::{on_one_line, replace, tokens};

/// After one of these, a `{` starts a value and not a body.
const BEFORE_A_VALUE: [&str; 7] = ["=", "|", "&", "-", ",", "contains", "in"];
const WITHIN_A_RULE: [&str; 3] = ["contains", "else", "if"];

pub(in crate::rego) fn repair(source: &str) -> String {
    let tokens = tokens(source);
    let mut edits = Vec::new();
    let (mut depth, mut rule_start) = (0, 0);
    // The head of the current rule, once its first body has begun.
    let mut head: Option<String> = None;
    for (index, token) in tokens.iter().enumerate() {
        let previous = index
            .checked_sub(1)
            .map_or("", |before| tokens[before].text);
        if depth == 0 && !BEFORE_A_VALUE.contains(&previous) {
            let may_start_rule = token.starts_line || previous == "}";
            if may_start_rule && token.is_word() && !WITHIN_A_RULE.contains(&token.text) {
                (rule_start, head) = (index, None);
            } else if token.text == "else" {
                // What follows has a value of its own, so the head does not hold for it.
                head = Some(String::new());
            } else if token.text == "{" {
                match &head {
                    None => head = Some(on_one_line(&tokens[rule_start..index])),
                    Some(head) => edits.push((token.start..token.start, format!(" {head} "))),
                }
            }
        }
        depth += token.nesting();
    }
    replace(source, edits)
}
