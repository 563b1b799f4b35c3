//! Match conditions, variables and validations, as a policy declares them.

mod evaluation;
mod refusals;
mod variables;

use krm_core::yaml::{NodeRef, Path};
use krm_core::{Error, Finding, KubeObject, Result};

use self::refusals::Role;
use crate::check::Declared;
use crate::expression::Expression;
use crate::library::Dialect;

/// Whose policy it is.
#[derive(Clone, Copy, Debug)]
pub enum PolicyKind<'a> {
    /// A ValidatingAdmissionPolicy.
    Admission,
    /// A template of Gatekeeper. It spells `matchCondition` in the singular.
    Template {
        /// Names and expressions that are declared before the policy's own variables.
        variables: &'a [(&'a str, &'a str)],
    },
}

/// The compiled expressions of one policy.
#[derive(Debug, Default)]
pub struct Validator {
    variables: Vec<(String, Expression)>,
    conditions: Vec<Expression>,
    validations: Vec<Validation>,
    audit_annotations: Vec<Expression>,
    ignores_errors: bool,
    lacks_params: bool,
    refusals: Vec<Finding>,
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
    /// The errors of audit annotations, which deny the request whatever a binding's actions are.
    pub audit_errors: Vec<String>,
    /// The errors that `failurePolicy: Ignore` dropped.
    pub ignored_errors: Vec<String>,
    /// The validations whose outcome depends on the `authorizer`, which only a cluster has.
    pub undecided: Vec<String>,
}

/// A validation that did not give `true`, or a match condition that had an error.
#[derive(Debug)]
#[non_exhaustive]
pub struct Failure {
    /// What the API server would say.
    pub message: String,
}

impl Validator {
    /// Compiles the `variables`, match conditions, `validations` and `failurePolicy` at `path`.
    ///
    /// An expression that names an unknown function or variable is an error here, whatever the
    /// `failurePolicy`.
    pub fn compile(policy: &KubeObject, path: &Path, kind: PolicyKind<'_>) -> Result<Self> {
        let (own_variables, conditions_key, condition_role) = match kind {
            PolicyKind::Admission => (&[][..], "matchConditions", Role::AdmissionCondition),
            PolicyKind::Template { variables } => (variables, "matchCondition", Role::Test),
        };
        let param_kind = policy.at(path.clone().with("paramKind"));
        let mut validator = Self {
            lacks_params: matches!(kind, PolicyKind::Admission)
                && param_kind.is_none_or(NodeRef::is_null),
            ..Self::default()
        };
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
            let expression = validator.required(policy, &entry, Role::Variable)?;
            validator.variables.push((name, expression));
        }
        for entry in entries(policy, path, conditions_key)? {
            let condition = validator.required(policy, &entry, condition_role)?;
            validator.conditions.push(condition);
        }
        for entry in entries(policy, path, "validations")? {
            validator.add_validation(policy, &entry)?;
        }
        if matches!(kind, PolicyKind::Admission) {
            for entry in entries(policy, path, "auditAnnotations")? {
                let place = entry.with("valueExpression");
                let value = validator.optional(policy, &place, Role::AuditAnnotation)?;
                validator.audit_annotations.extend(value);
            }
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

    /// A result for each expression that we can evaluate, but that a cluster would refuse or misread.
    pub fn refusals(&self) -> &[Finding] {
        &self.refusals
    }

    /// Whether a match condition may pass over a resource, which then has no failures.
    pub fn has_conditions(&self) -> bool {
        !self.conditions.is_empty()
    }

    /// Whether the policy has `failurePolicy: Ignore`.
    pub fn ignores_errors(&self) -> bool {
        self.ignores_errors
    }

    fn add_validation(&mut self, policy: &KubeObject, entry: &Path) -> Result<()> {
        let expression = self.required(policy, entry, Role::Test)?;
        let place = entry.clone().with("messageExpression");
        let message_expression = self.optional(policy, &place, Role::Message)?;
        let written = policy.get::<&str>(entry.clone().with("message"))?;
        let message = match written.unwrap_or_default().trim() {
            "" => format!("failed expression: {}", expression.source.trim()),
            message => message.to_owned(),
        };
        self.validations.push(Validation {
            expression,
            message_expression,
            message,
        });
        Ok(())
    }

    fn declared(&self) -> Declared<'_> {
        Declared {
            dialect: Dialect::Kubernetes,
            variables: &self.variables,
        }
    }

    fn required(&mut self, policy: &KubeObject, entry: &Path, role: Role) -> Result<Expression> {
        let place = entry.clone().with("expression");
        self.optional(policy, &place, role)?
            .ok_or_else(|| Error::new("the expression is missing").at(policy, place))
    }

    fn optional(
        &mut self,
        policy: &KubeObject,
        place: &Path,
        role: Role,
    ) -> Result<Option<Expression>> {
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
        if let Some(mut finding) = refusals::of(&expression, role, self.lacks_params) {
            finding.at(policy, place);
            self.refusals.push(finding);
        }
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
