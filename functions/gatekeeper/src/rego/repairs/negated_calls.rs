//! In `regorus`, `not f(input.absent)` is true, which invents a violation. OPA evaluates the
//! arguments outside the `not`, so there the body fails. We rewrite the statement as OPA does:
//! `__argument1 := (input.absent); not f(__argument1)`.

use std::ops::Range;

use regorus::unstable::{BoolOp, Expr, Literal, LiteralStmt, Module, Rule, Span};

use crate::rego::tokens::{Token, on_one_line, replace, tokens};
use crate::rego::tree::{self, Node};

const PREFIX: &str = "__argument";

/// `None` if nothing is left to repair. A negation inside another one is left for the next call.
pub(in crate::rego) fn repair(source: &str, module: &Module) -> Option<String> {
    let tokens = tokens(source);
    let mut count = tokens
        .iter()
        .filter(|token| token.text.starts_with(PREFIX))
        .count();
    let mut edits = Vec::new();
    for rule in &module.policy {
        for node in tree::nodes(rule) {
            if let Node::Statement(statement) = node
                && let Literal::NotExpr { expr, .. } = &statement.literal
                && let arguments = evaluated_first(expr)
                && !arguments.is_empty()
            {
                let (range, mut text) = rewrite(source, &tokens, statement, &arguments, &mut count);
                if is_body_without_braces(rule, statement) {
                    text = format!("{{ {text} }}");
                }
                edits.push((range, text));
            }
        }
    }
    edits.sort_by_key(|(range, _)| range.start);
    edits.dedup_by(|(inner, _), (outer, _)| inner.start < outer.end);
    (!edits.is_empty()).then(|| replace(source, edits))
}

/// The parts of a negated expression that OPA evaluates outside the `not`, in their order.
fn evaluated_first(negated: &Expr) -> Vec<&Expr> {
    let operands = tree::operands(negated).into_iter();
    let mut parts: Vec<_> = match negated {
        // A reference on either side of `==` or `=` stays inside.
        Expr::BoolExpr { op: BoolOp::Eq, .. } | Expr::AssignExpr { .. } => {
            operands.flat_map(computed_parts).collect()
        }
        Expr::Call { .. } | Expr::BoolExpr { .. } | Expr::Membership { .. } => operands.collect(),
        Expr::RefDot { .. } | Expr::RefBrack { .. } => computed_parts(negated),
        _ => Vec::new(),
    };
    parts.retain(|part| can_be_undefined(part));
    parts
}

/// The calls in a term, and the references that it uses as an index.
fn computed_parts(term: &Expr) -> Vec<&Expr> {
    match term {
        Expr::RefDot { refr, .. } => computed_parts(refr),
        Expr::RefBrack { refr, index, .. } => {
            let mut parts = computed_parts(refr);
            match &**index {
                Expr::RefDot { .. } | Expr::RefBrack { .. } => parts.push(index),
                other => parts.extend(computed_parts(other)),
            }
            parts
        }
        Expr::Call { .. } | Expr::ArithExpr { .. } | Expr::BinExpr { .. } => vec![term],
        _ => Vec::new(),
    }
}

fn can_be_undefined(term: &Expr) -> bool {
    match term {
        Expr::Var { span, .. } => span.text() != "_" && !span.text().starts_with(PREFIX),
        Expr::RefDot { .. } | Expr::RefBrack { .. } | Expr::Call { .. } => true,
        Expr::ArrayCompr { .. } | Expr::SetCompr { .. } | Expr::ObjectCompr { .. } => false,
        _ => tree::operands(term).into_iter().any(can_be_undefined),
    }
}

/// The statement's place and its new text. Text is moved and not copied, so no line is added.
fn rewrite(
    source: &str,
    tokens: &[Token<'_>],
    statement: &LiteralStmt,
    arguments: &[&Expr],
    count: &mut usize,
) -> (Range<usize>, String) {
    let whole = covering(tokens, &statement.span);
    let (start, end) = (whole[0].start, whole[whole.len() - 1].end());
    let modifiers = match statement.with_mods.first() {
        Some(first) => on_one_line(
            &whole[whole.partition_point(|token| token.start < first.span.start as usize)..],
        ),
        None => String::new(),
    };
    let (mut bindings, mut edits) = (String::new(), Vec::new());
    for argument in arguments {
        let argument = covering(tokens, argument.span());
        let range = argument[0].start..argument[argument.len() - 1].end();
        *count += 1;
        let name = format!("{PREFIX}{count}");
        bindings.push_str(&format!(
            "{name} := ({}) {modifiers}; ",
            &source[range.clone()]
        ));
        edits.push((range.start - start..range.end - start, name));
    }
    (start..end, bindings + &replace(&source[start..end], edits))
}

/// The tokens of a span, which may lack the quotes of a string or an outer parenthesis.
pub(super) fn covering<'a>(tokens: &'a [Token<'a>], span: &Span) -> &'a [Token<'a>] {
    let first = tokens.partition_point(|token| token.end() <= span.start as usize);
    let end = tokens.partition_point(|token| token.start < span.end as usize);
    let (mut depth, mut lowest) = (0, 0);
    for token in &tokens[first..end] {
        depth += token.nesting();
        lowest = lowest.min(depth);
    }
    &tokens[first - lowest.unsigned_abs()..end + (depth - lowest).unsigned_abs()]
}

/// As in `allowed if not f(x)`, which has no room for a second statement.
pub(super) fn is_body_without_braces(rule: &Rule, statement: &LiteralStmt) -> bool {
    let Rule::Spec { bodies, .. } = rule else {
        return false;
    };
    bodies
        .iter()
        .any(|body| body.query.span.start == statement.span.start)
}
