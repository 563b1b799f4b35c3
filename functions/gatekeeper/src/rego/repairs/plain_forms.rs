//! Spellings that `regorus` gets wrong, each rewritten as OPA's compiler has it:
//!
//! - `parts.spec`, after `import data.lib.parts`, evaluates every rule of that library. It becomes
//!   `data.lib.parts.spec`.
//! - `[path, value] := walk(x)` yields nothing. It becomes `walk(x, __pair1); [path, value] := __pair1`.
//! - `names()`, for a rule that is no function, is refused. It becomes `names`.
//! - `f(x, result)` is refused for a built-in of ours. It becomes `result = f(x)`.
//! - `{"app": _} = x.labels` matches a larger object. It gains a test of the number of keys.

use std::ops::Range;

use regorus::unstable::{AssignOp, Expr, Literal, Module, Rule, Span};

use super::negated_calls::{covering, is_body_without_braces};
use crate::rego::builtins::numbers::RANGES;
use crate::rego::module::Syntax;
use crate::rego::tokens::{replace, tokens};
use crate::rego::tree::{self, Node};

/// `None` if nothing is left to rewrite. A form inside another one is left for the next call.
pub(in crate::rego) fn repair(source: &str, module: &Module, syntax: Syntax) -> Option<String> {
    let tokens = tokens(source);
    let range = |span: &Span| -> Range<usize> {
        let tokens = covering(&tokens, span);
        tokens[0].start..tokens[tokens.len() - 1].end()
    };
    let mut pairs = source.matches("__pair").count();
    let mut edits = Vec::new();
    for rule in &module.policy {
        for node in tree::nodes(rule) {
            match node {
                Node::Expression(Expr::RefDot { refr, .. } | Expr::RefBrack { refr, .. }) => {
                    if let Expr::Var { span, .. } = &**refr
                        && let Some(import) = import_named(module, span.text())
                        && !declares(rule, span.text())
                    {
                        edits.push((range(span), source[range(import.span())].to_owned()));
                    }
                }
                Node::Expression(Expr::Call {
                    fcn, params, span, ..
                }) if params.is_empty() && is_plain_rule(module, fcn) => {
                    edits.push((range(span), tree::path(fcn).join(".")));
                }
                Node::Statement(statement)
                    if let Literal::Expr { expr, .. } | Literal::NotExpr { expr, .. } =
                        &statement.literal
                        && let Expr::Call { fcn, params, .. } = &**expr
                        && let Some((result, arguments)) = params.split_last()
                        && own_argument_count(module, fcn, syntax) == Some(arguments.len()) =>
                {
                    let text = |part: &Expr| &source[range(part.span())];
                    let arguments: Vec<_> = arguments.iter().map(|part| text(part)).collect();
                    let call = format!("{}({})", text(fcn), arguments.join(", "));
                    edits.push((range(expr.span()), format!("{} = {call}", text(result))));
                }
                Node::Statement(statement)
                    if statement.with_mods.is_empty()
                        && let Literal::Expr { expr, .. } = &statement.literal
                        && let Expr::AssignExpr { lhs, rhs, op, .. } = &**expr
                        && let Some((pattern, keys, matched)) = object_pattern(lhs, rhs, op) =>
                {
                    pairs += 1;
                    let (pattern, matched) = (
                        &source[range(pattern.span())],
                        &source[range(matched.span())],
                    );
                    let operator = if *op == AssignOp::Eq { "=" } else { ":=" };
                    let name = format!("__pair{pairs}");
                    let mut text = format!(
                        "{name} := ({matched}); count({name}) == {keys}; {pattern} {operator} {name}"
                    );
                    if is_body_without_braces(rule, statement) {
                        text = format!("{{ {text} }}");
                    }
                    edits.push((range(&statement.span), text));
                }
                Node::Statement(statement) if statement.with_mods.is_empty() => {
                    if let Literal::Expr { expr, .. } = &statement.literal
                        && let Expr::AssignExpr { lhs, rhs, op, .. } = &**expr
                        && let Expr::Call { fcn, params, .. } = &**rhs
                        && let ([walked], ["walk"]) = (&params[..], &tree::path(fcn)[..])
                    {
                        pairs += 1;
                        let (pattern, walked) =
                            (&source[range(lhs.span())], &source[range(walked.span())]);
                        let operator = if *op == AssignOp::Eq { "=" } else { ":=" };
                        let mut text = format!(
                            "walk({walked}, __pair{pairs}); {pattern} {operator} __pair{pairs}"
                        );
                        if is_body_without_braces(rule, statement) {
                            text = format!("{{ {text} }}");
                        }
                        edits.push((range(&statement.span), text));
                    }
                }
                _ => {}
            }
        }
    }
    for (range, text) in &mut edits {
        let lines = source[range.clone()].lines().count();
        *text += &"\n".repeat(lines.saturating_sub(text.lines().count()));
    }
    edits.sort_by_key(|(range, _)| range.start);
    edits.dedup_by(|(inner, _), (outer, _)| inner.start < outer.end);
    (!edits.is_empty()).then(|| replace(source, edits))
}

/// The pattern, its number of keys, and the value that it is matched with. A plain variable beside
/// `=` is left alone, since the statement may be what gives it its value.
fn object_pattern<'a>(
    left: &'a Expr,
    right: &'a Expr,
    operator: &AssignOp,
) -> Option<(&'a Expr, usize, &'a Expr)> {
    let is_assignment = *operator == AssignOp::ColEq;
    let (pattern, matched) = match left {
        Expr::Object { .. } => (left, right),
        _ if is_assignment => return None,
        _ => (right, left),
    };
    let Expr::Object { fields, .. } = pattern else {
        return None;
    };
    let has_value = match matched {
        Expr::RefDot { .. } | Expr::RefBrack { .. } | Expr::Call { .. } => true,
        Expr::Var { span, .. } => is_assignment && !span.text().starts_with("__pair"),
        _ => false,
    };
    has_value.then_some((pattern, fields.len(), matched))
}

/// An import named `data` is left alone, since its own path would be rewritten without end.
fn import_named<'a>(module: &'a Module, name: &str) -> Option<&'a Expr> {
    let import = module.imports.iter().find(|import| {
        let path = tree::path(&import.refr);
        let alias = import
            .r#as
            .as_ref()
            .map_or(path[path.len() - 1], Span::text);
        path[0] == "data" && alias == name && name != "data"
    })?;
    Some(&import.refr)
}

/// `None` unless the name is that of a built-in of ours, which no rule hides.
fn own_argument_count(module: &Module, function: &Expr, syntax: Syntax) -> Option<usize> {
    let path = tree::path(function);
    if module
        .policy
        .iter()
        .any(|rule| tree::path(tree::rule_name(rule)) == path)
    {
        return None;
    }
    let mut counts = super::builtins(syntax)
        .map(|&(name, count, _)| (name, count))
        .chain(RANGES);
    let (_, count) = counts.find(|(name, _)| name.split('.').eq(path.iter().copied()))?;
    Some(count.into())
}

fn is_plain_rule(module: &Module, name: &Expr) -> bool {
    let has_the_name = |rule: &Rule| tree::path(tree::rule_name(rule)) == tree::path(name);
    module
        .policy
        .iter()
        .any(|rule| has_the_name(rule) && tree::parameters(rule).is_none())
}

/// Whether a variable of this name hides the import anywhere in the rule.
fn declares(rule: &Rule, name: &str) -> bool {
    let mut patterns = tree::parameters(rule).unwrap_or_default();
    let mut names: Vec<&Span> = Vec::new();
    for node in tree::nodes(rule) {
        match node {
            Node::Expression(Expr::AssignExpr {
                lhs,
                op: AssignOp::ColEq,
                ..
            }) => patterns.push(lhs),
            Node::Expression(_) => {}
            Node::Statement(statement) => match &statement.literal {
                Literal::SomeVars { vars, .. } => names.extend(vars),
                Literal::SomeIn { key, value, .. } => {
                    patterns.extend(key.as_deref().into_iter().chain([&**value]))
                }
                Literal::Every { key, value, .. } => names.extend(key.iter().chain([value])),
                _ => {}
            },
        }
    }
    while let Some(pattern) = patterns.pop() {
        match pattern {
            Expr::Var { span, .. } => names.push(span),
            _ => patterns.extend(tree::operands(pattern)),
        }
    }
    names.iter().any(|declared| declared.text() == name)
}
