//! Expressions that are evaluated while a program loads.

use std::cell::RefCell;

use hcl_lang::syntax::Expression;
use hcl_lang::{Diagnostic, Evaluator, Scope, Value};

/// One evaluator for all of them, so that together they keep to the limits.
#[derive(Default)]
pub(crate) struct Constants(RefCell<Evaluator<'static>>);

impl Constants {
    /// The value of an expression that has no variable and no call, and does not fail.
    pub(crate) fn value(&self, expression: &Expression) -> Option<Value> {
        let (value, errors) = expression
            .is_constant()
            .then(|| self.0.borrow_mut().evaluate(expression, &Scope::new()))?;
        (errors.is_empty() && value.is_wholly_known()).then_some(value)
    }

    /// The faults, unless a limit was reached, which may have caused them.
    pub(crate) fn limit_or(&self, faults: Vec<Diagnostic>) -> Vec<Diagnostic> {
        self.0
            .borrow()
            .aborted()
            .map_or(faults, |limit| vec![limit.clone()])
    }
}
