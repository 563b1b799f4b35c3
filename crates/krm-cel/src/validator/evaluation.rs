//! One run of a policy on one resource.

use cel::common::types::{CelNull, CelString};
use cel::common::value::CowVal;
use cel::context::VariableResolver;
use krm_core::{Error, Result};

use super::variables::Variables;
use super::{Failure, Validation, Validator, Verdict};
use crate::Value;
use crate::expression::{Expression, Fault, Inputs};
use crate::library::guards::TOO_COSTLY;

/// The API server does not use a longer result of a `messageExpression`.
const MAX_MESSAGE_BYTES: usize = 5_120;

struct Evaluation<'a> {
    validator: &'a Validator,
    inputs: Inputs<'a>,
    variables: Variables,
    /// The API server looks up `namespaceObject` only after the match conditions.
    has_namespace: bool,
}

/// The value of an expression, or its ordinary error.
type Outcome = Result<Value, String>;

impl Validator {
    /// Evaluates the policy. `inputs` name `object`, `oldObject`, `request`, `params` and
    /// `namespaceObject`. The call fails only if an expression passes its limit.
    pub fn evaluate(&self, inputs: &[(&str, &Value)]) -> Result<Verdict> {
        let evaluation = Evaluation {
            validator: self,
            inputs: Inputs(inputs),
            variables: Variables::default(),
            has_namespace: false,
        };
        evaluation.verdict()
    }
}

impl Evaluation<'_> {
    fn verdict(mut self) -> Result<Verdict> {
        let mut verdict = Verdict::default();
        let mut errors = Vec::new();
        for condition in &self.validator.conditions {
            match self.evaluate(condition)?.map(|value| value.as_bool()) {
                Ok(Some(true)) => {}
                Ok(Some(false)) => return Ok(verdict),
                Ok(None) => errors.push((condition, "the result is not a bool".to_owned())),
                // It exempts some users. The policy holds for the others.
                Err(_) if condition.uses.authorizer => {}
                Err(error) => errors.push((condition, error)),
            }
        }
        if !errors.is_empty() {
            for (condition, error) in errors {
                self.add_error(&mut verdict, condition, &error);
            }
            return Ok(verdict);
        }
        (self.has_namespace, self.variables) = (true, Variables::default());
        for validation in &self.validator.validations {
            match self.evaluate(&validation.expression)? {
                Ok(value) if value.as_bool() == Some(true) => {}
                Ok(_) => verdict.failures.push(Failure {
                    message: self.message(validation)?,
                }),
                // `authorizer` has no value here, but `a || b` needs none if one side is true.
                Err(_) if validation.expression.uses.authorizer => {
                    verdict.undecided.push(validation.message.clone());
                }
                Err(error) => self.add_error(&mut verdict, &validation.expression, &error),
            }
        }
        for annotation in &self.validator.audit_annotations {
            match self.evaluate(annotation)? {
                Err(error) if self.validator.ignores_errors => {
                    verdict.ignored_errors.push(describe(annotation, &error));
                }
                Err(error) if !annotation.uses.authorizer => {
                    verdict.audit_errors.push(describe(annotation, &error));
                }
                _ => {}
            }
        }
        Ok(verdict)
    }

    fn add_error(&self, verdict: &mut Verdict, expression: &Expression, error: &str) {
        let message = describe(expression, error);
        if self.validator.ignores_errors {
            verdict.ignored_errors.push(message);
        } else {
            verdict.failures.push(Failure { message });
        }
    }

    fn message(&mut self, validation: &Validation) -> Result<String> {
        if let Some(expression) = &validation.message_expression
            && let Ok(Value(value)) = self.evaluate(expression)?
            && let Some(text) = value.downcast_ref::<CelString<'_>>()
        {
            let text = text.inner().trim();
            if !text.is_empty() && text.len() <= MAX_MESSAGE_BYTES && !text.contains('\n') {
                return Ok(text.to_owned());
            }
        }
        Ok(validation.message.clone())
    }

    /// Evaluates the variables that `expression` names, and then the expression. A variable can
    /// name only earlier ones, so the recursion ends.
    fn evaluate(&mut self, expression: &Expression) -> Result<Outcome> {
        let validator = self.validator;
        for &index in &expression.uses.variables {
            let (name, variable) = &validator.variables[index];
            if !self.variables.0.contains_key(name) {
                let outcome = self.evaluate(variable)?;
                self.variables.0.insert(name.clone(), outcome);
            }
        }
        match expression.evaluate(self) {
            Ok(value) => Ok(Ok(value)),
            Err(Fault::Error(message)) => Ok(Err(message)),
            Err(Fault::TooCostly) => Err(Error::new(format!(
                "{TOO_COSTLY}: {}",
                expression.source.trim()
            ))),
        }
    }
}

fn describe(expression: &Expression, error: &str) -> String {
    format!(
        "expression '{}' resulted in error: {error}",
        expression.source
    )
}

impl VariableResolver for Evaluation<'_> {
    fn resolve<'b>(&'b self, name: &str) -> Option<CowVal<'b, 'b>> {
        match name {
            "variables" => Some(CowVal::Borrowed(&self.variables)),
            "namespaceObject" if !self.has_namespace => Some(CowVal::owned(CelNull)),
            _ => self.inputs.resolve(name),
        }
    }
}
