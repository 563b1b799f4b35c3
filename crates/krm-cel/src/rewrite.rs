//! Changes to the syntax tree that give the `cel` crate the behaviour of Kubernetes. They call
//! functions whose names start with `@`, which no expression can spell.

use std::collections::HashMap;

use cel::IdedExpr;
use cel::common::ast::{CallExpr, ComprehensionExpr, Expr, ListExpr, LiteralValue};

use crate::check::is_type_name;
use crate::syntax::{children, name_of, node, wrap_in_call};

/// Turns each macro with two variables, such as `m.all(k, v, p)`, into a loop over pairs.
pub(crate) fn expand_two_variable_macros(expression: &mut IdedExpr) -> Result<(), String> {
    for child in children(expression) {
        expand_two_variable_macros(child)?;
    }
    let Expr::Call(call) = &mut expression.expr else {
        return Ok(());
    };
    let template = match (call.func_name.as_str(), call.args.len()) {
        _ if call.target.is_none() => return Ok(()),
        ("all", 3) => "PAIRS.all(pair__, BODY)",
        ("exists", 3) => "PAIRS.exists(pair__, BODY)",
        ("existsOne" | "exists_one", 3) => "PAIRS.exists_one(pair__, BODY)",
        ("transformList" | "transformMapEntry", 3 | 4) => "PAIRS.map(pair__, FILTER, BODY)",
        ("transformMap", 3 | 4) => "PAIRS.map(pair__, FILTER, {pair__[0]: BODY})",
        _ => return Ok(()),
    };
    let makes_a_map = call.func_name.starts_with("transformMap");
    let mut parts = take_parts(call)?;
    *expression = parse(template);
    fill(expression, &mut parts);
    if makes_a_map {
        wrap_in_call("@merge", expression);
    }
    Ok(())
}

fn parse(template: &str) -> IdedExpr {
    let parsed = cel::parser::Parser::new().parse(template);
    parsed.expect("the templates in this file are valid")
}

/// What stands for the words in capitals in a template.
type Parts = HashMap<&'static str, IdedExpr>;

fn take_parts(call: &mut CallExpr) -> Result<Parts, String> {
    let (key, value) = match (name_of(&call.args[0]), name_of(&call.args[1])) {
        (Some(key), Some(value)) if key != value => (key.to_owned(), value.to_owned()),
        _ => return Err(format!("{} needs two different names", call.func_name)),
    };
    let mut with_names = call.args.drain(2..).rev().map(|inner| {
        let inner = bind(&value, parse("pair__[1]"), inner);
        bind(&key, parse("pair__[0]"), inner)
    });
    let body = with_names.next().unwrap_or_default();
    let filter = with_names.next().unwrap_or_else(|| boolean(true));
    let mut pairs = *call.target.take().unwrap_or_default();
    wrap_in_call("@pairs", &mut pairs);
    Ok([("PAIRS", pairs), ("FILTER", filter), ("BODY", body)].into())
}

fn fill(template: &mut IdedExpr, parts: &mut Parts) {
    if let Some(part) = name_of(template).and_then(|word| parts.remove(word)) {
        *template = part;
        return;
    }
    for child in children(template) {
        fill(child, parts);
    }
}

fn boolean(value: bool) -> IdedExpr {
    node(Expr::Literal(LiteralValue::Boolean(value.into())))
}

/// CEL has no `let`. A loop over nothing, whose accumulator is `name`, has the same effect.
fn bind(name: &str, value: IdedExpr, body: IdedExpr) -> IdedExpr {
    node(Expr::Comprehension(Box::new(ComprehensionExpr {
        iter_range: node(Expr::List(ListExpr::default())),
        iter_var: "#unused".to_owned(),
        iter_var2: None,
        accu_var: name.to_owned(),
        accu_init: value,
        loop_cond: boolean(false),
        loop_step: boolean(false),
        result: body,
    })))
}

/// Counts the passes of each loop, and lets `null` and scalars act as values with no fields, so
/// that `has(x.f)` is false for them.
pub(crate) fn add_guards(expression: &mut IdedExpr) {
    if is_type_name(expression) {
        return;
    }
    for child in children(expression) {
        add_guards(child);
    }
    match &mut expression.expr {
        Expr::Select(select) => wrap_in_call("@fields", &mut select.operand),
        // `map` and `filter` never end early. The interpreter knows them by their constant
        // condition, and would take quadratic time if it were wrapped.
        Expr::Comprehension(fold) if matches!(fold.loop_cond.expr, Expr::Literal(_)) => {
            wrap_in_call("@countElements", &mut fold.iter_range);
        }
        Expr::Comprehension(fold) => wrap_in_call("@countPass", &mut fold.loop_cond),
        _ => {}
    }
}

/// Makes `'%s'.format([['a']])` give `["a"]`. The crate follows a later CEL, which gives `[a]`.
pub(crate) fn quote_inside_format(expression: &mut IdedExpr) {
    for child in children(expression) {
        quote_inside_format(child);
    }
    if let Expr::Call(call) = &mut expression.expr
        && call.func_name == "format"
        && let [values] = call.args.as_mut_slice()
    {
        wrap_in_call("@printCollections", values);
    }
}
