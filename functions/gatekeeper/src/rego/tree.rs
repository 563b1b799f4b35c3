//! Walks the syntax tree of `regorus`.

use regorus::unstable::{Expr, Literal, LiteralStmt, Query, Rule, RuleHead, Span};

#[derive(Clone, Copy)]
pub(super) enum Node<'a> {
    Statement(&'a LiteralStmt),
    Expression(&'a Expr),
}

/// Every statement and expression of a rule but its name. A node comes before its children.
pub(super) fn nodes(rule: &Rule) -> Vec<Node<'_>> {
    let mut nodes: Vec<_> = parameters(rule)
        .unwrap_or_default()
        .into_iter()
        .map(Node::Expression)
        .collect();
    match rule {
        Rule::Default { value, .. } => nodes.push(Node::Expression(value)),
        Rule::Spec { head, bodies, .. } => {
            if let Expr::RefBrack { index, .. } = rule_name(rule) {
                nodes.push(Node::Expression(index));
            }
            nodes.extend(match head {
                RuleHead::Set { key, .. } => key.as_deref().map(Node::Expression),
                RuleHead::Compr { assign, .. } | RuleHead::Func { assign, .. } => assign
                    .as_ref()
                    .map(|assign| Node::Expression(&assign.value)),
            });
            for body in bodies {
                nodes.extend(
                    body.assign
                        .iter()
                        .map(|assign| Node::Expression(&assign.value)),
                );
                nodes.extend(statements(&body.query));
            }
        }
    }
    let mut next = 0;
    while let Some(&node) = nodes.get(next) {
        nodes.extend(children(node));
        next += 1;
    }
    nodes
}

fn statements(query: &Query) -> impl Iterator<Item = Node<'_>> {
    query.stmts.iter().map(Node::Statement)
}

/// The name of a called function is not among the children of the call.
pub(super) fn children(node: Node<'_>) -> Vec<Node<'_>> {
    let (expressions, query): (Vec<&Expr>, Option<&Query>) = match node {
        Node::Statement(statement) => {
            let mut parts: Vec<&Expr> =
                statement.with_mods.iter().map(|with| &*with.r#as).collect();
            let mut inner = None;
            match &statement.literal {
                Literal::SomeVars { .. } => {}
                Literal::SomeIn {
                    key,
                    value,
                    collection,
                    ..
                } => {
                    parts.extend(key.as_deref().into_iter().chain([&**value, &**collection]));
                }
                Literal::Expr { expr, .. } | Literal::NotExpr { expr, .. } => parts.push(expr),
                Literal::Every { domain, query, .. } => {
                    parts.push(domain);
                    inner = Some(&**query);
                }
            }
            (parts, inner)
        }
        Node::Expression(expression) => match expression {
            Expr::Array { items, .. }
            | Expr::Set { items, .. }
            | Expr::Call { params: items, .. } => {
                (items.iter().map(|item| &**item).collect(), None)
            }
            Expr::Object { fields, .. } => (
                fields
                    .iter()
                    .flat_map(|(_, key, value)| [&**key, &**value])
                    .collect(),
                None,
            ),
            Expr::ArrayCompr { term, query, .. } | Expr::SetCompr { term, query, .. } => {
                (vec![term], Some(query))
            }
            Expr::ObjectCompr {
                key, value, query, ..
            } => (vec![key, value], Some(query)),
            Expr::UnaryExpr { expr: inner, .. } | Expr::RefDot { refr: inner, .. } => {
                (vec![inner], None)
            }
            Expr::RefBrack {
                refr: lhs,
                index: rhs,
                ..
            }
            | Expr::BinExpr { lhs, rhs, .. }
            | Expr::BoolExpr { lhs, rhs, .. }
            | Expr::ArithExpr { lhs, rhs, .. }
            | Expr::AssignExpr { lhs, rhs, .. } => (vec![lhs, rhs], None),
            Expr::Membership {
                key,
                value,
                collection,
                ..
            } => (
                key.as_deref()
                    .into_iter()
                    .chain([&**value, &**collection])
                    .collect(),
                None,
            ),
            _ => (Vec::new(), None),
        },
    };
    let expressions = expressions.into_iter().map(Node::Expression);
    expressions
        .chain(query.into_iter().flat_map(statements))
        .collect()
}

/// The expressions directly inside an expression.
pub(super) fn operands(expression: &Expr) -> Vec<&Expr> {
    let children = children(Node::Expression(expression)).into_iter();
    let operands = children.filter_map(|child| match child {
        Node::Expression(operand) => Some(operand),
        Node::Statement(_) => None,
    });
    operands.collect()
}

pub(super) fn rule_name(rule: &Rule) -> &Expr {
    match rule {
        Rule::Default { refr, .. } => refr,
        Rule::Spec { head, .. } => match head {
            RuleHead::Compr { refr, .. }
            | RuleHead::Set { refr, .. }
            | RuleHead::Func { refr, .. } => refr,
        },
    }
}

/// `None` for a rule that is not a function.
pub(super) fn parameters(rule: &Rule) -> Option<Vec<&Expr>> {
    let parameters = match rule {
        Rule::Spec {
            head: RuleHead::Func { args, .. },
            ..
        } => args,
        Rule::Default { args, .. } if !args.is_empty() => args,
        _ => return None,
    };
    Some(parameters.iter().map(|parameter| &**parameter).collect())
}

/// The parts of a reference such as `a.b["c"]`. An index that is computed is `*`.
pub(super) fn path(expression: &Expr) -> Vec<&str> {
    let (base, last) = match expression {
        Expr::Var { span, .. } => return vec![span.text()],
        Expr::RefDot { refr, field, .. } => (refr, field.0.text()),
        Expr::RefBrack { refr, index, .. } => match &**index {
            Expr::String { span, .. } => (refr, span.text()),
            _ => (refr, "*"),
        },
        _ => return vec!["*"],
    };
    let mut path = path(base);
    path.push(last);
    path
}

/// A message with its place.
pub(super) fn fault(span: &Span, message: &str) -> String {
    format!("line {} of {}: {message}", span.line, span.source.file())
}
