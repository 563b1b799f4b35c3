//! Match conditions, variables and validations, as a policy declares them.

mod evaluation;
mod variables;

use krm_core::yaml::{NodeRef, Path};
use krm_core::{Error, Finding, KubeObject, Result, Severity};

use crate::check::Declared;
use crate::expression::Expression;
use crate::library::Dialect;

/// The compiled expressions of one policy.
#[derive(Debug, Default)]
pub struct Validator {
    variables: Vec<(String, Expression)>,
    conditions: Vec<Expression>,
    validations: Vec<Validation>,
    ignores_errors: bool,
    warnings: Vec<Finding>,
}

#[derive(Debug)]
struct Validation {
    expression: Expression,
    message_expression: Option<Expression>,
    message: String,
}

/// What a policy says about one resource.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Verdict {
    /// The validations that failed. The resource passes if there are none.
    pub failures: Vec<Failure>,
    /// The errors that `failurePolicy: Ignore` dropped.
    pub ignored_errors: Vec<String>,
}

/// A validation that did not give `true`, or a match condition that had an error.
#[derive(Debug)]
#[non_exhaustive]
pub struct Failure {
    /// What the API server would say.
    pub message: String,
    /// Whether the cause is an error about a field that the resource lacks.
    pub is_missing_field: bool,
}

impl Validator {
    /// Compiles the `variables`, `matchConditions`, `validations` and `failurePolicy` at `path`.
    /// `own_variables` are names and expressions that the engine declares before the policy's.
    ///
    /// An expression that names an unknown function or variable is an error here, whatever the
    /// `failurePolicy`.
    pub fn compile(
        policy: &KubeObject,
        path: &Path,
        own_variables: &[(&str, &str)],
    ) -> Result<Self> {
        let mut validator = Self::default();
        for (name, source) in own_variables {
            let expression =
                Expression::compile(source, validator.declared()).map_err(Error::new)?;
            validator.variables.push(((*name).to_owned(), expression));
        }
        for entry in entries(policy, path, "variables")? {
            let place = entry.clone().with("name");
            let name = policy.get::<String>(&place)?.unwrap_or_default();
            if name.is_empty() || validator.variables.iter().any(|(known, _)| *known == name) {
                return Err(Error::new("each variable needs a name of its own").at(policy, place));
            }
            let expression = validator.required(policy, &entry)?;
            validator.variables.push((name, expression));
        }
        // Gatekeeper spells this key in the singular.
        for key in ["matchConditions", "matchCondition"] {
            for entry in entries(policy, path, key)? {
                let condition = validator.required(policy, &entry)?;
                if validator.can_run(&condition, policy, &entry) {
                    validator.conditions.push(condition);
                }
            }
        }
        for entry in entries(policy, path, "validations")? {
            validator.add_validation(policy, &entry)?;
        }
        let place = path.clone().with("failurePolicy");
        validator.ignores_errors = match policy.get::<&str>(&place)? {
            None | Some("Fail") => false,
            Some("Ignore") => true,
            Some(_) => {
                return Err(Error::new("failurePolicy must be Fail or Ignore").at(policy, place));
            }
        };
        Ok(validator)
    }

    /// One warning for each expression that is skipped because it needs a cluster.
    pub fn warnings(&self) -> &[Finding] {
        &self.warnings
    }

    /// Whether the policy has `failurePolicy: Ignore`.
    pub fn ignores_errors(&self) -> bool {
        self.ignores_errors
    }

    fn add_validation(&mut self, policy: &KubeObject, entry: &Path) -> Result<()> {
        let expression = self.required(policy, entry)?;
        let message_expression = self.optional(policy, &entry.clone().with("messageExpression"))?;
        let written = policy.get::<&str>(entry.clone().with("message"))?;
        let message = match written.unwrap_or_default().trim() {
            "" => format!("failed expression: {}", expression.source.trim()),
            message => message.to_owned(),
        };
        if self.can_run(&expression, policy, entry) {
            self.validations.push(Validation {
                expression,
                message_expression,
                message,
            });
        }
        Ok(())
    }

    fn can_run(&mut self, expression: &Expression, policy: &KubeObject, entry: &Path) -> bool {
        if expression.uses.authorizer {
            let message = "this expression is skipped, since only a cluster has an `authorizer`";
            let mut warning = Finding::new(Severity::Warning, message);
            warning.at(policy, entry.clone().with("expression"));
            self.warnings.push(warning);
        }
        !expression.uses.authorizer
    }

    fn declared(&self) -> Declared<'_> {
        Declared {
            dialect: Dialect::Kubernetes,
            variables: &self.variables,
        }
    }

    fn required(&self, policy: &KubeObject, entry: &Path) -> Result<Expression> {
        let place = entry.clone().with("expression");
        self.optional(policy, &place)?
            .ok_or_else(|| Error::new("the expression is missing").at(policy, place))
    }

    fn optional(&self, policy: &KubeObject, place: &Path) -> Result<Option<Expression>> {
        let source = policy
            .at(place)
            .filter(|node| !node.is_null())
            .and_then(NodeRef::text);
        let Some(source) = source.filter(|source| !source.trim().is_empty()) else {
            return Ok(None);
        };
        let expression = Expression::compile(source, self.declared()).map_err(|fault| {
            Error::new(format!("the expression does not compile: {fault}")).at(policy, place)
        })?;
        Ok(Some(expression))
    }
}

/// The paths of the entries of the list `key`.
fn entries(policy: &KubeObject, path: &Path, key: &str) -> Result<Vec<Path>> {
    let path = path.clone().with(key);
    match policy.at(&path) {
        Some(list) if list.is_sequence() => Ok((0..list.len())
            .map(|index| path.clone().with(index))
            .collect()),
        Some(other) if !other.is_null() => {
            Err(Error::new(format!("{key} must be a list")).at(policy, path))
        }
        _ => Ok(Vec::new()),
    }
}
