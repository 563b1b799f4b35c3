//! The expressions that we can evaluate, but that a cluster would refuse or misread.

use krm_core::{Code, Finding, Severity};

use crate::expression::Expression;
use crate::types::{BOOL, NULL, STRING, Type};

/// What an expression is for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Variable,
    /// A validation, or a match condition of Gatekeeper.
    Test,
    AdmissionCondition,
    Message,
    AuditAnnotation,
}

pub(super) fn of(expression: &Expression, role: Role, lacks_params: bool) -> Option<Finding> {
    if let Some(reason) = why_refused(expression, role, lacks_params) {
        let message = format!("a cluster refuses this expression: {reason}");
        return Some(Finding::fault(Code::RefusedPolicy, message));
    }
    let name = expression.uses.optional_variable.as_ref()?;
    let message = format!(
        "Kubernetes 1.34 finds no field with `variables.{name}.?`, since that variable holds an \
         optional value, so its verdict may differ; end the variable with `.orValue({{}})`"
    );
    Some(Finding::new(Severity::Warning, message))
}

fn why_refused(expression: &Expression, role: Role, lacks_params: bool) -> Option<String> {
    if let Some(fault) = &expression.uses.type_fault {
        return Some(fault.clone());
    }
    if lacks_params && expression.uses.params {
        return Some("it uses `params`, but the policy has no `paramKind`".to_owned());
    }
    if role == Role::AdmissionCondition && !expression.uses.variables.is_empty() {
        return Some("a match condition cannot use `variables`".to_owned());
    }
    let found = &expression.result_type;
    let (wanted, advice) = match role {
        Role::Variable => return None,
        Role::AuditAnnotation if *found == NULL => return None,
        Role::Test | Role::AdmissionCondition => (BOOL, "; to test a field, add `== true`"),
        Role::Message | Role::AuditAnnotation => (STRING, "; wrap it in `string()`"),
    };
    let advice = if *found == Type::Dyn { advice } else { "" };
    let (wanted_name, found_name) = (wanted.name(), found.name());
    found
        .differs_from(&wanted)
        .then(|| format!("it must have the type {wanted_name}, not {found_name}{advice}"))
}
