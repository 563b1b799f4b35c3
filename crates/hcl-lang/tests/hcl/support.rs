//! Evaluating text.

use hcl_lang::functions::to_json;
use hcl_lang::limits::STACK_BYTES;
use hcl_lang::{Evaluator, Scope, Sources, Type, Value};

/// What an expression gives: JSON, `unknown TYPE`, `partly unknown`, or `syntax: `, `error: ` or `stopped: ` and why.
/// The variable `u` is unknown.
pub(crate) fn show(expression: &str) -> String {
    show_after(&[], expression)
}

/// As [`show`], where each of the `earlier` expressions, and the last, sees the value of the one before it as `x`.
pub(crate) fn show_after(earlier: &[&str], expression: &str) -> String {
    let (mut evaluator, mut scope, mut shown) = (Evaluator::new(), Scope::new(), String::new());
    scope.define("u", Value::UNKNOWN);
    for (position, text) in earlier.iter().chain([&expression]).enumerate() {
        let body = match Sources::default().parse("test", &format!("a = {text}\n")) {
            Ok(body) => body,
            Err(fault) => return format!("syntax: {}", fault.summary),
        };
        let (value, errors) = evaluator.evaluate(&body.attributes[0].value, &scope);
        shown = match (evaluator.aborted(), errors.first(), &value) {
            (Some(limit), ..) => return format!("stopped: {}", limit.detail),
            _ if position < earlier.len() => String::new(),
            (_, Some(error), _) => format!("error: {}", error.summary),
            (.., Value::Unknown(Type::Any, _)) => "unknown".to_owned(),
            (.., Value::Unknown(ty, _)) => format!("unknown {ty}"),
            _ if !value.is_wholly_known() => "partly unknown".to_owned(),
            _ => to_json(&value).unwrap_or_else(|reason| reason),
        };
        scope.define("x", value);
    }
    shown
}

/// Each line is `EXPRESSION  ->  RESULT`, where `⏎` stands for a line break.
#[track_caller]
pub(crate) fn check(table: &str) {
    let wrong = table.trim().lines().filter_map(|line| {
        let (expression, expected) = line.trim().split_once("  ->  ").unwrap();
        let actual = show(&expression.replace('⏎', "\n"));
        (actual != expected).then(|| format!("{line}, but got {actual}\n"))
    });
    let wrong: String = wrong.collect();
    assert!(wrong.is_empty(), "\n{wrong}");
}

pub(crate) fn on_large_stack(test: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn(test)
        .unwrap()
        .join()
        .unwrap();
}
