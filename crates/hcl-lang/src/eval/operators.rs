//! Operators, and the conditional.

use super::{Evaluator, Scope};
use crate::limits::BYTES_PER_STEP;
use crate::syntax::Expression;
use crate::value::{is_too_large, unify};
use crate::{Diagnostic, Number, Span, Type, Value};

const INVALID_OPERAND: &str = "Invalid operand";
/// What a number that is no small integer adds to an operation.
const STEPS_PER_FLOAT: usize = 20;

impl Evaluator<'_> {
    pub(super) fn not(&mut self, operand: &Expression, scope: &Scope<'_>) -> Value {
        let mark = self.errors.len();
        let value = self.value(operand, scope);
        match self.truth(&value, operand.span, INVALID_OPERAND) {
            Some(truth) => Value::Bool(!truth),
            None => self.unknown_result(Type::Bool, mark),
        }
    }

    pub(super) fn negate(&mut self, operand: &Expression, scope: &Scope<'_>) -> Value {
        let mark = self.errors.len();
        let value = self.value(operand, scope);
        match self.number(&value, operand.span) {
            Some(number) => Value::from(number.negated()),
            None => self.unknown_result(Type::Number, mark),
        }
    }

    /// No operator gives null, but nothing is known of one whose operands had errors after `mark`.
    fn unknown_result(&self, ty: Type, mark: usize) -> Value {
        if self.errors.len() > mark {
            Value::unknown(ty)
        } else {
            Value::not_null(ty)
        }
    }

    fn number(&mut self, value: &Value, span: Span) -> Option<Number> {
        let Some(Value::Number(number)) = self.convert(value, &Type::Number, span, INVALID_OPERAND)
        else {
            return None;
        };
        if number.to_i64().is_none() {
            self.charge(STEPS_PER_FLOAT, span);
        }
        Some(number)
    }

    pub(super) fn binary(
        &mut self,
        first: &Expression,
        rest: &[(&str, Expression)],
        scope: &Scope<'_>,
    ) -> Value {
        let mark = self.errors.len();
        let (mut left, mut span) = (self.value(first, scope), first.span);
        for (operator, operand) in rest {
            left = match *operator {
                "&&" | "||" => self.logical((&left, span), mark, *operator == "||", operand, scope),
                _ => {
                    let right = self.value(operand, scope);
                    self.operate(operator, (&left, span), (&right, operand.span), mark)
                }
            };
            span = span.to(operand.span);
        }
        left
    }

    /// The errors of both operands start at `mark`.
    fn operate(
        &mut self,
        operator: &str,
        left: (&Value, Span),
        right: (&Value, Span),
        mark: usize,
    ) -> Value {
        let span = left.1.to(right.1);
        if let "==" | "!=" = operator {
            // Known values are compared only as far as the smaller goes. Of others both types are
            // walked, once for each level that holds an unknown.
            let (a, b) = (left.0.weight(), right.0.weight());
            let is_shallow = left.0.is_wholly_known() && right.0.is_wholly_known()
                || left.0.is_null()
                || right.0.is_null();
            let bytes = if is_shallow {
                a.min(b)
            } else {
                let levels = left.0.depth().min(right.0.depth()).max(1);
                a.saturating_add(b).saturating_mul(levels)
            };
            self.charge(bytes / BYTES_PER_STEP, span);
            let equal = left.0.equals(right.0).filter(|_| self.errors.len() == mark);
            return match equal {
                Some(equal) => Value::Bool(equal == (operator == "==")),
                None => self.unknown_result(Type::Bool, mark),
            };
        }
        let is_comparison = operator.starts_with(['<', '>']);
        let operands = self
            .number(left.0, left.1)
            .zip(self.number(right.0, right.1));
        let has_failed = self.errors.len() > mark;
        let Some((a, b)) = operands.filter(|_| !has_failed) else {
            return match compare_ranges(operator, left.0, right.0) {
                Some(truth) if !has_failed => Value::Bool(truth),
                _ if is_comparison => self.unknown_result(Type::Bool, mark),
                _ => self.unknown_result(Type::Number, mark),
            };
        };
        let result = match operator {
            "<" => Ok((a < b).into()),
            "<=" => Ok((a <= b).into()),
            ">" => Ok((a > b).into()),
            ">=" => Ok((a >= b).into()),
            "+" => a.plus(&b).map(Value::from),
            "-" => a.minus(&b).map(Value::from),
            "*" => a.times(&b).map(Value::from),
            "/" => a.divided_by(&b).map(Value::from),
            _ => a.modulo(&b).map(Value::from),
        };
        result.unwrap_or_else(|reason| {
            self.fail(
                span,
                "Operation failed",
                format!("It has no result: {reason}."),
            );
            Value::unknown(Type::Number)
        })
    }

    /// A side with the `deciding` value is the result, and the other side's errors are dropped. Null counts as false for
    /// that, so `null && true` is false but `null || false` an error.
    fn logical(
        &mut self,
        left: (&Value, Span),
        mark: usize,
        deciding: bool,
        operand: &Expression,
        scope: &Scope<'_>,
    ) -> Value {
        let left_errors = self.errors.split_off(mark);
        self.charge(left_errors.len(), operand.span);
        let decides = |side: &Value| !side.is_unknown() && (*side == Value::Bool(true)) == deciding;
        let converted = left.0.convert(&Type::Bool);
        let (right, right_errors) =
            self.branch(operand, scope, converted.as_ref().is_ok_and(decides));
        let (kept, result): (Vec<Vec<Diagnostic>>, _) =
            match (converted, right.convert(&Type::Bool)) {
                (Ok(left), Ok(_)) if decides(&left) => (vec![left_errors], Some(deciding)),
                (Ok(_), Ok(right)) if decides(&right) => (vec![right_errors], Some(deciding)),
                (Ok(Value::Unknown(..)), Ok(_)) if left_errors.is_empty() => (vec![], None),
                (Ok(Value::Unknown(..)), Ok(_)) | (Ok(_), Ok(Value::Unknown(..))) => {
                    (vec![left_errors, right_errors], None)
                }
                _ => {
                    let sides = [left, (&right, operand.span)]
                        .map(|(side, span)| self.convert(side, &Type::Bool, span, INVALID_OPERAND));
                    let is_clean = sides.iter().all(Option::is_some)
                        && left_errors.is_empty()
                        && right_errors.is_empty();
                    (
                        vec![left_errors, right_errors],
                        is_clean.then_some(!deciding),
                    )
                }
            };
        self.errors.extend(kept.into_iter().flatten());
        match result {
            Some(truth) => Value::Bool(truth),
            None => Value::not_null(Type::Bool),
        }
    }

    fn branch(
        &mut self,
        expression: &Expression,
        scope: &Scope<'_>,
        is_for_type_only: bool,
    ) -> (Value, Vec<Diagnostic>) {
        let outer = self.is_for_type_only;
        self.is_for_type_only |= is_for_type_only;
        let evaluated = self.evaluate(expression, scope);
        self.is_for_type_only = outer;
        evaluated
    }

    pub(super) fn conditional(
        &mut self,
        [condition, when_true, when_false]: &[Expression; 3],
        scope: &Scope<'_>,
    ) -> Value {
        let value = self.value(condition, scope);
        let taken = self.truth(&value, condition.span, "Incorrect condition type");
        let a = self.branch(when_true, scope, taken != Some(true));
        let b = self.branch(when_false, scope, taken != Some(false));
        let span = when_true.span.to(when_false.span);
        let unified = match (&a.0, &b.0) {
            (Value::Unknown(Type::Any, _), _) | (_, Value::Unknown(Type::Any, _)) => {
                Some(Type::Any)
            }
            // The other branch has its type already, so that is needed only for the null or an unknown.
            (Value::Null(Type::Any), _) if taken == Some(false) => Some(Type::Any),
            (_, Value::Null(Type::Any)) if taken == Some(true) => Some(Type::Any),
            (a, b) => {
                self.charge(a.weight() / 32, span);
                self.charge(b.weight() / 32, span);
                if *a == Value::NULL || *b == Value::NULL {
                    Some(if *a == Value::NULL { b } else { a }.ty())
                } else {
                    unify(&[a.ty(), b.ty()])
                }
            }
        };
        const INCONSISTENT: &str = "Inconsistent conditional result types";
        let Some(unified) = unified else {
            return self.fail(
                span,
                INCONSISTENT,
                format!(
                    "The branches are {} and {}, and no type fits both.",
                    a.0.kind(),
                    b.0.kind()
                ),
            );
        };
        let (value, errors) = match taken {
            Some(true) => a,
            Some(false) => b,
            None if value.is_unknown() => return Value::either(&a.0, &b.0, unified),
            None => return Value::unknown(unified),
        };
        self.errors.extend(errors);
        match value.convert(&unified) {
            Ok(converted) => {
                self.charge(
                    converted.weight().saturating_sub(value.weight()) / BYTES_PER_STEP,
                    span,
                );
                converted
            }
            Err(reason) if is_too_large(&reason) => self.too_large(span),
            Err(reason) => self.fail(
                span,
                INCONSISTENT,
                format!("The branch does not fit {unified}: {reason}."),
            ),
        }
    }
}

/// The result of a comparison of numbers whose ranges lie apart. As in cty, ranges that touch
/// decide nothing, so `(u ? 3 : 1) >= 1` is unknown.
fn compare_ranges(operator: &str, left: &Value, right: &Value) -> Option<bool> {
    let range = |side: &Value| Some(side.convert(&Type::Number).ok()?.range());
    let (smaller, larger) = match operator {
        "<" | "<=" => (range(left)?, range(right)?),
        ">" | ">=" => (range(right)?, range(left)?),
        _ => return None,
    };
    if smaller.end() < larger.start() {
        Some(true)
    } else if smaller.start() > larger.end() {
        // cty computes `<=` as `<` or `==`, and `==` of two unknowns is unknown.
        let needs_equality = operator.ends_with('=') && left.is_unknown() && right.is_unknown();
        (!needs_equality).then_some(false)
    } else {
        None
    }
}
