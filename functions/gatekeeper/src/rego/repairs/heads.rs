//! In `regorus`, a head that is undefined for one solution drops all the others. So, as OPA's
//! compiler does, we make what a head computes the last statement of its body:
//! `names[c.name] { … }` becomes `names[__head1] { …; __head1 := (c.name) }`.

use std::ops::Range;

use regorus::unstable::{Expr, Module, Query, Rule, RuleHead, Span};

use super::negated_calls::covering;
use crate::rego::module::Syntax;
use crate::rego::tokens::{Token, on_one_line, replace, tokens};
use crate::rego::tree::{self, Node};

const PREFIX: &str = "__head";

/// `None` if nothing is left to move. A head inside another one is left for the next call.
pub(in crate::rego) fn repair(source: &str, module: &Module, syntax: Syntax) -> Option<String> {
    let tokens = tokens(source);
    let count = tokens
        .iter()
        .filter(|token| token.text.starts_with(PREFIX))
        .count();
    let mut mover = Mover {
        source,
        tokens: &tokens,
        count,
        moved: Vec::new(),
        edits: Vec::new(),
    };
    for rule in &module.policy {
        mover.rule(rule, syntax);
        for node in tree::nodes(rule) {
            let (terms, query) = match node {
                Node::Expression(
                    Expr::ArrayCompr { term, query, .. } | Expr::SetCompr { term, query, .. },
                ) => (vec![&**term], query),
                Node::Expression(Expr::ObjectCompr {
                    key, value, query, ..
                }) => (vec![&**key, &**value], query),
                _ => continue,
            };
            let start = query.span.start as usize;
            if !mover.moved.iter().any(|moved| moved.contains(&start)) {
                mover.move_into(&terms, query);
            }
        }
    }
    let mut edits = mover.edits;
    edits.sort_by_key(|(range, _)| (range.start, range.end));
    (!edits.is_empty()).then(|| replace(source, edits))
}

struct Mover<'a> {
    source: &'a str,
    tokens: &'a [Token<'a>],
    count: usize,
    moved: Vec<Range<usize>>,
    edits: Vec<(Range<usize>, String)>,
}

impl Mover<'_> {
    fn range(&self, span: &Span) -> Range<usize> {
        let tokens = covering(self.tokens, span);
        tokens[0].start..tokens[tokens.len() - 1].end()
    }

    fn insert(&mut self, at: usize, text: String) {
        self.edits.push((at..at, text));
    }

    /// Only a rule that builds a set or an object has other solutions to lose.
    fn rule(&mut self, rule: &Rule, syntax: Syntax) {
        let Rule::Spec { head, bodies, span } = rule else {
            return;
        };
        let mut terms: Vec<&Expr> = Vec::new();
        if let Expr::RefBrack { index, .. } = tree::rule_name(rule) {
            terms.push(index);
        }
        match head {
            RuleHead::Set { key, .. } => terms.extend(key.as_deref()),
            RuleHead::Compr { assign, .. } if !terms.is_empty() => {
                terms.extend(assign.as_ref().map(|assign| &*assign.value));
            }
            _ => return,
        }
        match &bodies[..] {
            [] => {
                if let Some(bindings) = self.take(&terms) {
                    let keyword = if syntax == Syntax::V1 { " if" } else { "" };
                    self.insert(self.range(span).end, format!("{keyword} {{ {bindings} }}"));
                }
            }
            [body] => {
                let first = &body.query.stmts[0].span;
                if let Some(end) = self.move_into(&terms, &body.query)
                    && body.query.span.start == first.start
                {
                    // A body without braces has no room for a second statement.
                    self.insert(self.range(first).start, "{ ".to_owned());
                    self.insert(end, " }".to_owned());
                }
            }
            _ => {}
        }
    }

    /// Returns where the body ended, if it got new statements.
    fn move_into(&mut self, terms: &[&Expr], body: &Query) -> Option<usize> {
        let end = self.range(&body.stmts.last()?.span).end;
        let bindings = self.take(terms)?;
        self.insert(end, format!("; {bindings}"));
        Some(end)
    }

    /// Replaces each computed term with a variable, and returns the statements that set those.
    fn take(&mut self, terms: &[&Expr]) -> Option<String> {
        let mut bindings = Vec::new();
        for term in terms.iter().filter(|term| contains(term, is_computed)) {
            self.count += 1;
            let (name, range) = (format!("{PREFIX}{}", self.count), self.range(term.span()));
            let written = &self.source[range.clone()];
            // In a comprehension, a line break can part two statements.
            let text = if contains(term, is_comprehension) {
                written.to_owned()
            } else {
                on_one_line(covering(self.tokens, term.span()))
            };
            let lost_lines = written.lines().count().saturating_sub(text.lines().count());
            bindings.push(format!("{name} := ({text})"));
            self.edits
                .push((range.clone(), "\n".repeat(lost_lines) + &name));
            self.moved.push(range);
        }
        (!bindings.is_empty()).then(|| bindings.join("; "))
    }
}

fn contains(term: &Expr, test: fn(&Expr) -> bool) -> bool {
    test(term)
        || tree::operands(term)
            .into_iter()
            .any(|part| contains(part, test))
}

fn is_computed(term: &Expr) -> bool {
    matches!(
        term,
        Expr::RefDot { .. }
            | Expr::RefBrack { .. }
            | Expr::Call { .. }
            | Expr::ArithExpr { .. }
            | Expr::BinExpr { .. }
    )
}

fn is_comprehension(term: &Expr) -> bool {
    matches!(
        term,
        Expr::ArrayCompr { .. } | Expr::SetCompr { .. } | Expr::ObjectCompr { .. }
    )
}
