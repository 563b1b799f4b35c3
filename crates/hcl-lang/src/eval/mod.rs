//! Evaluating expressions. What fails gives an unknown and an error, and the rest goes on.

mod calls;
mod collections;
mod operators;
mod traversal;

use std::collections::BTreeMap;

use crate::functions::CallError;
use crate::limits::{BYTES_PER_STEP, MAX_DEPTH, MAX_EVALUATION_DEPTH, MAX_STEPS, MAX_WEIGHT};
use crate::syntax::{Expression, Form, Reference};
use crate::value::Extent;
use crate::{Diagnostic, Span, Text, Type, Value};

const STEPS_PER_ERROR: usize = 50;
const STEPS_BETWEEN_CHECKS: usize = 1_000;

/// The variables that an expression sees.
#[derive(Debug, Default)]
pub struct Scope<'a> {
    parent: Option<&'a Scope<'a>>,
    variables: BTreeMap<Text, Value>,
}

impl Scope<'_> {
    /// No variables.
    pub fn new() -> Self {
        Self::default()
    }

    /// A scope inside this one, whose names hide its own.
    pub fn child(&self) -> Scope<'_> {
        Scope {
            parent: Some(self),
            variables: BTreeMap::new(),
        }
    }

    /// Sets a variable.
    pub fn define(&mut self, name: impl Into<Text>, value: Value) {
        self.variables.insert(name.into(), value);
    }

    /// The value of a variable.
    fn get(&self, name: &str) -> Option<&Value> {
        self.chain().find_map(|scope| scope.variables.get(name))
    }

    fn chain(&self) -> impl Iterator<Item = &Scope<'_>> {
        std::iter::successors(Some(self), |scope| scope.parent)
    }
}

/// What a program adds to the language.
pub trait Extension {
    /// Calls a function that is not built in, or answers [`CallError::Undefined`].
    fn call(
        &self,
        name: &str,
        arguments: &[Value],
        evaluator: &mut Evaluator<'_>,
    ) -> Result<Value, CallError>;

    /// Whether [`call`](Self::call) may answer to a name. If not, a misspelt name is reported before any argument fails.
    fn may_define(&self, name: &str) -> bool;

    /// Whether the answer is no longer wanted, after so many steps. The evaluator asks about once
    /// in a thousand steps.
    fn is_cancelled(&self, steps: usize) -> bool;
}

/// Evaluates the expressions of one run, within one set of [`limits`](crate::limits).
#[derive(Default)]
pub struct Evaluator<'a> {
    extension: Option<&'a dyn Extension>,
    errors: Vec<Diagnostic>,
    steps: usize,
    next_check: usize,
    depth: usize,
    is_for_type_only: bool,
    abort: Option<Diagnostic>,
}

impl<'a> Evaluator<'a> {
    /// An evaluator with the built-in functions.
    pub fn new() -> Self {
        Self::default()
    }

    /// An evaluator with more.
    pub fn with(extension: &'a dyn Extension) -> Self {
        Self {
            extension: Some(extension),
            ..Self::default()
        }
    }

    /// The value of an expression, and its errors. Check [`aborted`](Self::aborted) before you trust either.
    pub fn evaluate(
        &mut self,
        expression: &Expression,
        scope: &Scope<'_>,
    ) -> (Value, Vec<Diagnostic>) {
        self.apart(|evaluator| evaluator.value(expression, scope))
    }

    /// As [`evaluate`](Self::evaluate), for one of an expression's references.
    pub fn follow(
        &mut self,
        reference: &Reference<'_>,
        scope: &Scope<'_>,
    ) -> (Value, Vec<Diagnostic>) {
        self.apart(|evaluator| {
            let root = evaluator.variable(reference.root, reference.root_span, scope);
            evaluator.traverse(root, reference.root_span, reference.steps, scope)
        })
    }

    /// The limit that has ended the run, if one has. From then on every value is unknown, and `try` catches nothing.
    pub fn aborted(&self) -> Option<&Diagnostic> {
        self.abort.as_ref()
    }

    /// Whether the expression at hand matters only for its type, as a branch that is not taken does.
    pub fn is_for_type_only(&self) -> bool {
        self.is_for_type_only
    }

    /// Counts work that is done with a value outside any expression, such as keeping it.
    pub fn charge_for(&mut self, value: &Value, span: Span) {
        self.charge(value.weight() / BYTES_PER_STEP, span);
    }

    /// Counts other work that is done outside any expression.
    pub fn charge(&mut self, steps: usize, span: Span) {
        self.steps = self.steps.saturating_add(steps);
        if self.steps >= self.next_check {
            self.next_check = self
                .steps
                .saturating_add(STEPS_BETWEEN_CHECKS)
                .min(MAX_STEPS + 1);
            if self.steps > MAX_STEPS {
                self.give_up(
                    span,
                    format!("It takes more than {MAX_STEPS} steps. Is a recursion endless?"),
                );
            } else if self
                .extension
                .is_some_and(|extension| extension.is_cancelled(self.steps))
            {
                self.give_up(
                    span,
                    "The call was cancelled, or ran past its deadline.".to_owned(),
                );
            }
        }
    }

    fn give_up(&mut self, span: Span, detail: String) -> Value {
        self.abort
            .get_or_insert_with(|| Diagnostic::new(span, "Evaluation stopped", detail));
        Value::UNKNOWN
    }

    fn too_large(&mut self, span: Span) -> Value {
        self.give_up(
            span,
            format!(
                "A value is larger than {} MiB, or nested more than {MAX_DEPTH} levels deep.",
                MAX_WEIGHT >> 20
            ),
        )
    }

    fn apart<T>(&mut self, evaluate: impl FnOnce(&mut Self) -> T) -> (T, Vec<Diagnostic>) {
        let mark = self.errors.len();
        (evaluate(self), self.errors.split_off(mark))
    }

    fn report(&mut self, error: Diagnostic) -> Value {
        let steps = STEPS_PER_ERROR + error.detail.len() / BYTES_PER_STEP;
        if let Some(span) = error.span {
            self.charge(steps, span);
        }
        self.errors.push(error);
        Value::UNKNOWN
    }

    fn fail(&mut self, span: Span, summary: &str, detail: impl Into<String>) -> Value {
        self.report(Diagnostic::new(span, summary, detail))
    }

    /// A value of a primitive type, perhaps unknown. `None` after an error, which null is too.
    fn convert(
        &mut self,
        value: &Value,
        target: &Type,
        span: Span,
        summary: &str,
    ) -> Option<Value> {
        let converted = if value.is_null() {
            Err(format!("{target} is required, but this is null"))
        } else {
            value.convert(target)
        };
        // Digits take time to find, and to read.
        if let (Value::Number(_), Type::String) | (Value::String(_), Type::Number) = (value, target)
        {
            self.charge(
                (value.weight() + converted.as_ref().map_or(0, Value::weight)) / 16,
                span,
            );
        }
        converted
            .map_err(|reason| self.fail(span, summary, format!("The value is unfit: {reason}.")))
            .ok()
    }

    /// A value as a bool. `None` if it is unknown or has failed.
    fn truth(&mut self, value: &Value, span: Span, summary: &str) -> Option<bool> {
        match self.convert(value, &Type::Bool, span, summary)? {
            Value::Bool(truth) => Some(truth),
            _ => None,
        }
    }

    fn value(&mut self, expression: &Expression, scope: &Scope<'_>) -> Value {
        let span = expression.span;
        self.charge(1, span);
        if self.abort.is_some() || self.depth == MAX_EVALUATION_DEPTH {
            return self.give_up(
                span,
                format!("Expressions and calls are nested more than {MAX_EVALUATION_DEPTH} deep."),
            );
        }
        self.depth += 1;
        let value = match &expression.form {
            Form::Literal(value) => value.clone(),
            Form::Variable(name) => self.variable(name, span, scope),
            Form::Wrapped(inner) => self.value(inner, scope),
            Form::Tuple(items) => Value::tuple(items.iter().map(|item| self.value(item, scope))),
            Form::Object(entries) => self.object(entries, scope),
            Form::AmbiguousKey => self.fail(
                span,
                "Ambiguous attribute key",
                "Put a reference in parentheses, or a name with dots in quotes.",
            ),
            Form::Not(operand) => self.not(operand, scope),
            Form::Negate(operand) => self.negate(operand, scope),
            Form::Binary(first, rest) => self.binary(first, rest, scope),
            Form::Conditional(parts) => self.conditional(parts, scope),
            Form::Call {
                name,
                arguments,
                expands_last,
            } => self.call(name, arguments, *expands_last, span, scope),
            Form::For(each) => self.for_each(each, scope),
            Form::Traverse(base, steps) => {
                let value = self.value(base, scope);
                self.traverse(value, base.span, steps, scope)
            }
            Form::Template(parts) => {
                let mark = self.errors.len();
                let parts: Vec<_> = parts
                    .iter()
                    .map(|part| (self.value(part, scope), part.span))
                    .collect();
                self.join(parts, span, mark)
            }
            Form::Join(each) => match self.value(each, scope).items() {
                Some(parts) => self.join(
                    parts.iter().map(|part| (part.clone(), span)).collect(),
                    span,
                    self.errors.len(),
                ),
                None => Value::unknown(Type::String),
            },
        };
        self.depth -= 1;
        let weight = value.weight();
        if let Value::Null(_) | Value::Unknown(..) = value {
            // Weighing it has walked its type.
            self.charge(weight / BYTES_PER_STEP, span);
        }
        if weight > MAX_WEIGHT || value.depth() > MAX_DEPTH {
            self.too_large(span)
        } else {
            value
        }
    }

    fn variable(&mut self, name: &str, span: Span, scope: &Scope<'_>) -> Value {
        if let Some(value) = scope.get(name) {
            return value.clone();
        }
        let detail = format!("There is no variable named \"{name}\".");
        let error = Diagnostic::new(span, "Unknown variable", detail);
        let names = scope.chain().flat_map(|scope| scope.variables.keys());
        self.report(error.near(name, names.map(|name| &**name)))
    }

    /// A part that fails makes the whole unknown, so that half a text never passes for a value.
    /// The errors of the parts start at `mark`.
    fn join(&mut self, parts: Vec<(Value, Span)>, span: Span, mark: usize) -> Value {
        let (mut text, mut is_known) = (String::new(), true);
        for (part, at) in parts {
            if part.is_unknown() {
                is_known = false;
                continue;
            }
            let summary = "Invalid template interpolation value";
            match self.convert(&part, &Type::String, at, summary) {
                Some(Value::String(own)) if text.len() + own.len() > MAX_WEIGHT => {
                    return self.too_large(span);
                }
                Some(Value::String(own)) => text += if is_known { &own } else { "" },
                _ => is_known = false,
            }
        }
        self.charge(text.len() / BYTES_PER_STEP, span);
        if is_known {
            Value::from(text)
        } else if self.errors.len() > mark {
            Value::not_null(Type::String)
        } else {
            Value::unknown_within(Type::String, true, Extent::continuing(&text))
        }
    }
}
