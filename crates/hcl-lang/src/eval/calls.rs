//! Calls, and the two functions that take expressions.

use super::{Evaluator, Scope};
use crate::functions::{self, CallError};
use crate::syntax::Expression;
use crate::{Diagnostic, Span, Type, Value};

const CALL_FAILED: &str = "Error in function call";
const INVALID_ARGUMENT: &str = "Invalid function argument";
const STEPS_PER_CALL: usize = 4;

/// These look at the top level of their arguments at most, so a large one costs them little.
const SHALLOW: [&str; 6] = ["element", "keys", "length", "lookup", "merge", "values"];

impl Evaluator<'_> {
    pub(super) fn call(
        &mut self,
        name: &str,
        arguments: &[Expression],
        expands_last: bool,
        span: Span,
        scope: &Scope<'_>,
    ) -> Value {
        match (name, arguments, expands_last) {
            ("try", [_, ..], false) => return self.first_without_error(arguments, span, scope),
            ("can", [only], false) => {
                let (value, errors) = self.evaluate(only, scope);
                return if errors.is_empty() && !value.is_wholly_known() {
                    Value::unknown(Type::Bool)
                } else {
                    Value::Bool(errors.is_empty())
                };
            }
            ("try" | "can", ..) => {
                return self.fail(
                    span,
                    CALL_FAILED,
                    "try takes one expression or more, and can exactly one, without `...`.",
                );
            }
            _ => {}
        }
        let is_extended = self
            .extension
            .is_some_and(|extension| extension.may_define(name));
        if !is_extended
            && let Err(error) =
                functions::check_call(name, (!expands_last).then_some(arguments.len()))
        {
            return self.fail_call(error, name, arguments, span);
        }
        let mark = self.errors.len();
        let (single, expanded) = match arguments {
            [single @ .., last] if expands_last => (single, Some(last)),
            _ => (arguments, None),
        };
        let mut values: Vec<Value> = single
            .iter()
            .map(|argument| self.value(argument, scope))
            .collect();
        if let Some(last) = expanded.map(|last| self.value(last, scope)) {
            match last.items() {
                Some(items) => {
                    self.charge(items.len(), span);
                    values.extend_from_slice(items);
                }
                None if last.is_unknown() => return Value::UNKNOWN,
                None => {
                    return self.fail(
                        span,
                        "Invalid expanding argument value",
                        "Only a list, a set or a tuple can stand before `...`.",
                    );
                }
            }
        }
        if self.errors.len() > mark || self.abort.is_some() {
            return Value::UNKNOWN;
        }
        self.dispatch(name, &values, span)
            .unwrap_or_else(|error| self.fail_call(error, name, arguments, span))
    }

    fn fail_call(
        &mut self,
        error: CallError,
        name: &str,
        arguments: &[Expression],
        span: Span,
    ) -> Value {
        match error {
            CallError::Undefined => {
                let error = Diagnostic::new(
                    span,
                    "Call to unknown function",
                    format!("There is no function named \"{name}\"."),
                );
                self.report(error.near(name, functions::names().chain(["can", "try"])))
            }
            CallError::Arity(reason) => self.fail(
                span,
                "Wrong number of function arguments",
                format!("{name}: {reason}."),
            ),
            CallError::Argument(index, reason) => {
                let at = arguments
                    .get(index)
                    .or(arguments.last())
                    .map_or(span, |argument| argument.span);
                self.fail(
                    at,
                    INVALID_ARGUMENT,
                    format!("Argument {} of {name} is unfit: {reason}.", index + 1),
                )
            }
            CallError::Failed(reason) => self.fail(
                span,
                CALL_FAILED,
                format!(
                    "Call to function \"{name}\" failed: {}.",
                    reason.trim_end_matches('.')
                ),
            ),
            CallError::TooLarge => self.too_large(span),
        }
    }

    fn dispatch(
        &mut self,
        name: &str,
        arguments: &[Value],
        span: Span,
    ) -> Result<Value, CallError> {
        self.charge(STEPS_PER_CALL, span);
        match self
            .extension
            .map(|extension| extension.call(name, arguments, self))
        {
            None | Some(Err(CallError::Undefined)) => {}
            Some(called) => return called,
        }
        let is_shallow = SHALLOW.contains(&name);
        for argument in arguments {
            if !is_shallow || argument.depth() == 0 {
                self.charge_for(argument, span);
            }
        }
        if self.abort.is_some() {
            return Ok(Value::UNKNOWN);
        }
        let (result, steps) = functions::call_counting(name, arguments);
        self.charge(steps, span);
        let result = result?;
        let steps = match (result.items(), result.entries()) {
            (Some(items), _) if is_shallow => items.len(),
            (_, Some(entries)) if is_shallow => entries.len(),
            _ => result.weight() / 16,
        };
        self.charge(steps, span);
        Ok(result)
    }

    fn first_without_error(
        &mut self,
        arguments: &[Expression],
        span: Span,
        scope: &Scope<'_>,
    ) -> Value {
        let mut reasons = Vec::new();
        for argument in arguments {
            let (value, errors) = self.evaluate(argument, scope);
            match errors.into_iter().next() {
                Some(error) => reasons.push(error.summary),
                None if value.is_wholly_known() => return value,
                None => return Value::UNKNOWN,
            }
        }
        let reason = format!("no expression succeeded: {}", reasons.join(", "));
        self.fail_call(CallError::Failed(reason), "try", arguments, span)
    }
}
