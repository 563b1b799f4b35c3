//! `function` blocks, and `invoke`.

use std::cell::RefCell;
use std::collections::BTreeMap;

use hcl_lang::functions::CallError;
use hcl_lang::syntax::Expression;
use hcl_lang::{Diagnostic, Evaluator, Extension, Scope, Text, Type, Value};

use crate::Secrets;
use crate::constants::Constants;
use crate::schema::Node;

const MAX_CALL_DEPTH: usize = 100;

#[derive(Debug)]
struct Function {
    node: Node,
    /// With their defaults.
    parameters: BTreeMap<Text, Option<Value>>,
}

#[derive(Debug, Default)]
pub(crate) struct Functions(BTreeMap<Text, Function>);

pub(crate) fn is_identifier(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "_-".contains(c))
}

impl Functions {
    pub(crate) fn load(nodes: Vec<Node>, constants: &Constants) -> Result<Self, Vec<Diagnostic>> {
        let (mut functions, mut faults) = (Self::default(), Vec::new());
        for node in nodes {
            let (name, span) = (node.label.clone(), node.span);
            let parameters = check(&node, constants, &mut faults);
            if functions
                .0
                .insert(name.clone(), Function { node, parameters })
                .is_some()
            {
                faults.push(Diagnostic::new(
                    span,
                    "duplicate function declaration",
                    &*name,
                ));
            }
        }
        let bodies = functions
            .0
            .values()
            .filter_map(|function| function.node.attributes.get("body"));
        faults.extend(bodies.flat_map(|body| functions.check_invocations(&body.value, constants)));
        let faults = constants.limit_or(faults);
        if faults.is_empty() {
            Ok(functions)
        } else {
            Err(faults)
        }
    }

    pub(crate) fn locals(&self) -> impl Iterator<Item = &Expression> {
        self.0
            .values()
            .flat_map(|function| &function.node.locals)
            .map(|local| &local.value)
    }

    pub(crate) fn check_invocations(
        &self,
        expression: &Expression,
        constants: &Constants,
    ) -> Vec<Diagnostic> {
        let invocations = expression
            .calls()
            .into_iter()
            .filter(|(name, ..)| &***name == "invoke");
        let faults = invocations.filter_map(|(_, arguments, span)| {
            let [name, _] = arguments else {
                return Some(Diagnostic::new(
                    span,
                    "user function invocation has incorrect number of arguments",
                    "invoke takes a name and an object.",
                ));
            };
            match constants.value(name).as_ref().and_then(Value::as_str) {
                Some(known) if self.0.contains_key(known) => None,
                Some(other) => {
                    let fault = Diagnostic::new(
                        name.span,
                        format!("invoke called on unknown function: \"{other}\""),
                        "No function block has this name.",
                    );
                    Some(fault.near(other, self.0.keys().map(|name| &**name)))
                }
                None => Some(Diagnostic::new(
                    name.span,
                    "user function invocation is not via a static string",
                    "Write the name in quotes.",
                )),
            }
        });
        faults.collect()
    }
}

/// Returns its parameters.
fn check(
    function: &Node,
    constants: &Constants,
    faults: &mut Vec<Diagnostic>,
) -> BTreeMap<Text, Option<Value>> {
    let (name, mut parameters) = (&function.label, BTreeMap::new());
    for node in [function].into_iter().chain(&function.children) {
        faults.extend(node.schema_faults.iter().chain(&node.scope_faults).cloned());
        let mut fault = |span, problem: &str| {
            faults.push(Diagnostic::new(
                span,
                format!("function {name}: {problem}"),
                &*node.label,
            ))
        };
        if !is_identifier(&node.label) {
            fault(node.span, "name must be an identifier");
        }
        if let Some(text) = node
            .attributes
            .get("description")
            .filter(|text| !matches!(constants.value(&text.value), Some(Value::String(_))))
        {
            fault(
                Some(text.value.span),
                "description is not a constant string",
            );
        }
        let written = node.attributes.get("default");
        let default = written.and_then(|own| constants.value(&own.value));
        if let (Some(written), None) = (written, &default) {
            fault(Some(written.value.span), "default is not a constant");
        }
        if &*node.kind == "arg" && parameters.insert(node.label.clone(), default).is_some() {
            fault(node.span, "duplicate definition of argument");
        }
    }
    let references = function
        .attributes
        .get("body")
        .into_iter()
        .flat_map(|body| body.value.references());
    for free in references.filter(|reference| !function.names.contains(reference.root)) {
        let summary = format!("function {name}: reference to non-existent variable");
        let fault = Diagnostic::new(free.root_span, summary, &**free.root);
        faults.push(fault.near(free.root, function.names.iter().map(|name| &**name)));
    }
    parameters
}

/// The functions, during one evaluation.
pub(crate) struct Invoker<'a> {
    pub(crate) functions: &'a Functions,
    pub(crate) secrets: &'a Secrets<'a>,
    pub(crate) is_cancelled: &'a dyn Fn(usize) -> bool,
    pub(crate) stack: RefCell<Vec<Text>>,
}

impl Extension for Invoker<'_> {
    fn call(
        &self,
        name: &str,
        arguments: &[Value],
        evaluator: &mut Evaluator<'_>,
    ) -> Result<Value, CallError> {
        match (name, arguments) {
            ("invoke", [Value::Unknown(..), _] | [_, Value::Unknown(..)]) => Ok(Value::UNKNOWN),
            ("invoke", [name, given @ Value::Object(_)]) => match name.convert(&Type::String) {
                Ok(Value::String(name)) => self
                    .invoke(&name, given, evaluator)
                    .map_err(CallError::Failed),
                _ => Err(CallError::Argument(
                    0,
                    "the name of a function is required".to_owned(),
                )),
            },
            ("invoke", [_, _]) => Err(CallError::Argument(
                1,
                "the arguments must be an object".to_owned(),
            )),
            ("invoke", _) => Err(CallError::Arity("it takes a name and an object".to_owned())),
            _ => Err(CallError::Undefined),
        }
    }

    fn may_define(&self, name: &str) -> bool {
        name == "invoke"
    }

    fn is_cancelled(&self, steps: usize) -> bool {
        (self.is_cancelled)(steps)
    }
}

impl Invoker<'_> {
    fn invoke(
        &self,
        name: &Text,
        given: &Value,
        evaluator: &mut Evaluator<'_>,
    ) -> Result<Value, String> {
        let Function { node, parameters } = self
            .functions
            .0
            .get(name)
            .ok_or_else(|| format!("user function '{}' not found", self.secrets.hide(name)))?;
        // Both branches of a conditional are evaluated, so no recursion would end otherwise.
        if evaluator.is_for_type_only() && self.stack.borrow().contains(name) {
            return Ok(Value::UNKNOWN);
        } else if self.stack.borrow().len() + 1 >= MAX_CALL_DEPTH {
            return Err(format!(
                "user function calls: max depth {MAX_CALL_DEPTH} exceeded"
            ));
        } else if let Some(stray) = given
            .entries()
            .into_iter()
            .flat_map(BTreeMap::keys)
            .find(|key| !parameters.contains_key(*key))
        {
            return Err(format!(
                "function: {name}, invalid argument \"{}\"",
                self.secrets.hide(stray)
            ));
        }
        let (body, mut scope) = (&node.attributes["body"].value, Scope::new());
        evaluator.charge(parameters.len(), body.span);
        for (parameter, default) in parameters {
            let value = given.get(parameter).or(default.as_ref()).ok_or_else(|| {
                format!("function: {name}, argument \"{parameter}\" expected but not supplied")
            })?;
            scope.define(parameter.clone(), value.clone());
        }
        self.stack.borrow_mut().push(name.clone());
        for local in &node.locals {
            let (value, _) = evaluator.evaluate(&local.value, &scope);
            scope.define(local.name.clone(), value);
        }
        let (value, errors) = evaluator.evaluate(body, &scope);
        self.stack.borrow_mut().pop();
        // Only the innermost cause is passed up.
        errors.first().map_or(Ok(value), |error| {
            match error
                .detail
                .strip_prefix("Call to function \"invoke\" failed: ")
            {
                Some(cause) => Err(cause.to_owned()),
                None => Err(format!(
                    "in function {name}: {}; {}",
                    error.summary, error.detail
                )),
            }
        })
    }
}
