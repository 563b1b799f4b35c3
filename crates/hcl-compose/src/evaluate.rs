//! One evaluation: its state, its scopes and conditions, and its report.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use hcl_lang::syntax::{Expression, Reference};
use hcl_lang::{Diagnostic, Evaluator, Scope, Sources, Span, Type, Value};

use crate::schema::Node;
use crate::user_functions::Invoker;
use crate::{Deferral, Fatal, Outcome, Program, Request, Secrets, merge};

/// So that a fault in a large loop does not make a message of megabytes.
pub(crate) const MAX_LISTED: usize = 100;

pub(crate) type Done<T = ()> = Result<T, Vec<Diagnostic>>;

pub(crate) struct Run<'a> {
    pub(crate) sources: &'a Sources,
    pub(crate) secrets: &'a Secrets<'a>,
    pub(crate) evaluator: Evaluator<'a>,
    pub(crate) req: Value,
    pub(crate) outcome: Outcome,
    pub(crate) warnings: Vec<Diagnostic>,
    pub(crate) statuses: Vec<Value>,
    pub(crate) contexts: Vec<Value>,
    /// Whether the answer to a requirement might yet mend a fault.
    pub(crate) can_wait: bool,
    /// The first fault that waits for such an answer.
    pub(crate) held: Option<Vec<Diagnostic>>,
}

/// An expression's value and errors.
pub(crate) struct Evaluated<'e> {
    pub(crate) expression: &'e Expression,
    scope: &'e Scope<'e>,
    pub(crate) value: Value,
    pub(crate) errors: Vec<Diagnostic>,
}

impl Evaluated<'_> {
    pub(crate) fn is_complete(&self) -> bool {
        self.errors.is_empty() && self.value.is_wholly_known()
    }

    /// A fatal fault of this expression, with its errors after it.
    pub(crate) fn fatal<T>(&self, summary: impl Into<String>) -> Done<T> {
        let detail = match &self.value {
            _ if !self.errors.is_empty() => "It has errors.".to_owned(),
            value if !value.is_wholly_known() => "It is not known yet.".to_owned(),
            Value::Null(_) => "It is null.".to_owned(),
            value => format!("Its type is {}.", value.kind()),
        };
        Err([Diagnostic::new(self.expression.span, summary, detail)]
            .into_iter()
            .chain(self.errors.iter().cloned())
            .collect())
    }
}

impl Program {
    /// Evaluates it. If a requirement is [unanswered](Outcome::unanswered), answer it and evaluate
    /// again, as [`settle`](Self::settle) does.
    ///
    /// It gives up soon after `is_cancelled` holds. That is told how many steps the run has taken,
    /// since the memory that a run holds grows with that number.
    pub fn evaluate(
        &self,
        request: &Request,
        is_cancelled: &dyn Fn(usize) -> bool,
    ) -> Result<Outcome, Fatal> {
        let secrets = Secrets::of(request, [], &self.sources);
        let invoker = Invoker {
            functions: &self.functions,
            secrets: &secrets,
            is_cancelled,
            stack: Default::default(),
        };
        let evaluated = request
            .to_value(&secrets, &self.sources)
            .map_err(|fault| vec![fault])
            .and_then(|req| {
                let mut scope = Scope::new();
                scope.define("req", req.clone());
                let (outcome, warnings, statuses, contexts) = Default::default();
                let mut run = Run {
                    sources: &self.sources,
                    secrets: &secrets,
                    evaluator: Evaluator::with(&invoker),
                    req,
                    outcome,
                    warnings,
                    statuses,
                    contexts,
                    can_wait: self.top.contains("requirement"),
                    held: None,
                };
                run.group(&self.top, &scope)?;
                run.finish(&self.top, request)
            });
        evaluated.map_err(|errors| Fatal::new(Arc::clone(&self.sources), errors))
    }
}

impl Run<'_> {
    pub(crate) fn evaluate<'e>(
        &mut self,
        expression: &'e Expression,
        scope: &'e Scope<'e>,
    ) -> Done<Evaluated<'e>> {
        let (value, errors) = self.evaluator.evaluate(expression, scope);
        Ok(Evaluated {
            expression,
            scope,
            value,
            errors: self.reportable(errors)?,
        })
    }

    /// An expression's errors without repeats or secrets, unless it has reached a limit.
    fn reportable(&self, mut errors: Vec<Diagnostic>) -> Done<Vec<Diagnostic>> {
        let mut seen = BTreeSet::new();
        errors.retain(|error| {
            seen.len() < MAX_LISTED
                && seen.insert((error.span, error.summary.clone(), error.detail.clone()))
        });
        self.hide_suggestions(&mut errors);
        self.check_limits().map(|()| errors)
    }

    /// A suggestion is a key of some value, which a program may have made of a secret.
    fn hide_suggestions(&self, errors: &mut [Diagnostic]) {
        for key in errors.iter_mut().flat_map(|error| &mut error.nearest) {
            *key = self.secrets.hide(key);
        }
    }

    /// A limit must not pass for something incomplete, or a resource could be left out for it.
    pub(crate) fn check_limits(&self) -> Done {
        self.evaluator
            .aborted()
            .map_or(Ok(()), |limit| Err(vec![limit.clone()]))
    }

    /// The value of an attribute that goes into the answer, and so counts against the limits.
    pub(crate) fn attribute<'e>(
        &mut self,
        node: &'e Node,
        name: &str,
        scope: &'e Scope<'e>,
    ) -> Done<Evaluated<'e>> {
        let evaluated = self.evaluate(&node.attributes[name].value, scope)?;
        self.evaluator
            .charge_for(&evaluated.value, evaluated.expression.span);
        Ok(evaluated)
    }

    /// Raises a block's faults, and adds its locals to a scope.
    pub(crate) fn enter<'s>(&mut self, node: &Node, mut scope: Scope<'s>) -> Done<Scope<'s>> {
        let of_parts = node
            .children
            .iter()
            .filter(|child| matches!(&*child.kind, "template" | "select"))
            .flat_map(|part| &part.schema_faults);
        let faults: Vec<_> = node
            .schema_faults
            .iter()
            .chain(of_parts)
            .chain(&node.scope_faults)
            .cloned()
            .collect();
        if !faults.is_empty() {
            return self.refuse(faults);
        }
        self.define_locals(node, &mut scope)?;
        Ok(scope)
    }

    pub(crate) fn define_locals(&mut self, node: &Node, scope: &mut Scope<'_>) -> Done {
        for local in &node.locals {
            let (value, errors) = self.evaluator.evaluate(&local.value, scope);
            self.warnings.extend(self.reportable(errors)?);
            scope.define(local.name.clone(), value);
        }
        Ok(())
    }

    /// As [`enter`](Self::enter), but `None` if the block's condition is false or incomplete.
    pub(crate) fn enter_if<'s>(
        &mut self,
        node: &Node,
        kind: &'static str,
        scope: Scope<'s>,
    ) -> Done<Option<Scope<'s>>> {
        let mark = self.warnings.len();
        let scope = self.enter(node, scope)?;
        let Some(attribute) = node.attributes.get("condition") else {
            return Ok(Some(scope));
        };
        let condition = self.evaluate(&attribute.value, &scope)?;
        match condition.value {
            _ if !condition.is_complete() => {
                let span = attribute.name_span.to(attribute.value.span);
                let lines = self.error_lines(&condition);
                self.defer(kind, &node.label, span, &lines, &condition);
            }
            Value::Bool(true) => return Ok(Some(scope)),
            Value::Bool(false) | Value::Null(Type::Bool) => {}
            _ => {
                return condition.fatal(format!(
                    "unable to evaluate condition for {kind} {}: it is not a bool",
                    node.label
                ));
            }
        }
        if matches!(kind, "group" | "resource") {
            self.warnings.truncate(mark);
        }
        Ok(None)
    }

    pub(crate) fn error_lines(&self, evaluated: &Evaluated<'_>) -> Vec<String> {
        let line = |error: &Diagnostic| {
            format!(
                "{}, {}",
                self.sources
                    .text(error.expression.unwrap_or(evaluated.expression.span)),
                self.sources.describe(error)
            )
        };
        evaluated.errors.iter().map(line).collect()
    }

    pub(crate) fn defer(
        &mut self,
        kind: &'static str,
        name: &str,
        span: Span,
        lines: &[String],
        evaluated: &Evaluated<'_>,
    ) -> &mut Deferral {
        let (expression, scope) = (evaluated.expression, evaluated.scope);
        // Finding the references reads all of the expression, even what was not evaluated.
        self.evaluator
            .charge(self.sources.text(expression.span).len() / 64, span);
        let mut references = expression.references();
        references.retain(|reference| !self.evaluator.follow(reference, scope).0.is_wholly_known());
        let name = self.secrets.hide(name);
        let first = format!("{}:discarded {kind} {name}", self.sources.range(span));
        let message = [&[first], lines].concat().join("\n");
        self.evaluator.charge_for(&message.as_str().into(), span);
        self.warnings.extend(evaluated.errors.iter().cloned());
        self.outcome.deferred.push_mut(Deferral {
            kind,
            name,
            reason: "incomplete",
            message,
            span: expression.span,
            errors: evaluated.errors.clone(),
            unknown: references.iter().map(Reference::span).collect(),
        })
    }

    /// Lists what is unknown among an expression's references, and warns of those that fail, even under `try`.
    pub(crate) fn unknown_values(&mut self, evaluated: &Evaluated<'_>) -> String {
        let mut found = Vec::new();
        for reference in evaluated.expression.references() {
            let (value, mut errors) = self.evaluator.follow(&reference, evaluated.scope);
            self.hide_suggestions(&mut errors);
            let span = reference.span();
            self.find_unknowns(&value, span, self.sources.text(span), &mut found);
            self.warnings.extend(errors);
        }
        found.join(", ")
    }

    fn find_unknowns(&mut self, value: &Value, span: Span, path: &str, found: &mut Vec<String>) {
        if value.is_wholly_known()
            || found.len() >= MAX_LISTED
            || self.evaluator.aborted().is_some()
        {
            return;
        }
        let Some(children) = value.iterate() else {
            return found.push(path.to_owned());
        };
        self.evaluator.charge(children.len(), span);
        for (position, (key, child)) in children
            .iter()
            .enumerate()
            .filter(|(_, (_, child))| !child.is_wholly_known())
        {
            let step = match (value, key.as_str()) {
                (Value::Object(_), Some(name)) => format!(".{}", self.secrets.hide(name)),
                (Value::Map(_), Some(key)) => format!("[{}]", self.secrets.hide(key)),
                _ => format!("[{position}]"),
            };
            self.evaluator.charge((path.len() + step.len()) / 64, span);
            self.find_unknowns(child, span, &format!("{path}{step}"), found);
        }
    }

    /// Merges the blocks that set the composite's status, and those that set the context.
    fn merge_blocks(&mut self) -> Done {
        let unify = |values: &[Value], what: &str| {
            merge::unify(&Vec::from_iter(values), "", self.secrets).map_err(|reason| {
                vec![Diagnostic::new(None, format!("unify {what}: {reason}"), "")]
            })
        };
        if !self.statuses.is_empty() {
            self.outcome.status = Some(unify(&self.statuses, "composite status")?);
        }
        self.outcome.context = unify(&self.contexts, "context")?
            .entries()
            .cloned()
            .unwrap_or_default();
        Ok(())
    }

    fn finish(mut self, top: &Node, request: &Request) -> Done<Outcome> {
        self.check_limits()?;
        self.merge_blocks().or_else(|errors| self.hold(errors))?;
        if self.held.is_none() {
            self.check_deletions(top, request)
                .or_else(|errors| self.hold(errors))?;
        }
        self.raise_held(top, request)?;
        let mut distinct = BTreeMap::new();
        for warning in &self.warnings {
            let file = warning.span.map(|span| self.sources.file_name(span));
            let key = (file, warning.span, &warning.summary);
            distinct.entry(key).or_insert(warning);
        }
        for warning in distinct.into_values() {
            let line = format!("{}: {}", self.sources.range(warning.span), warning.summary);
            self.outcome.warnings.push(line);
            self.outcome.diagnostics.push(warning.clone());
        }
        Ok(self.outcome)
    }
}
