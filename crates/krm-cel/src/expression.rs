//! One compiled expression.

use cel::common::value::CowVal;
use cel::context::VariableResolver;
use cel::{Context, ExecutionError, IdedExpr};

use crate::check::{self, Declared, Uses};
use crate::library::{self, Dialect, guards};
use crate::types::Type;
use crate::{Value, rewrite};

/// As in Kubernetes.
const MAX_CHARACTERS: usize = 100_000;
const MAX_NESTING: u16 = 250;

#[derive(Debug)]
pub(crate) struct Expression {
    pub(crate) source: String,
    pub(crate) result_type: Type,
    pub(crate) uses: Uses,
    tree: IdedExpr,
}

/// Why an expression has no value.
#[derive(Clone, Debug)]
pub(crate) enum Fault {
    /// An ordinary error, such as a missing key, in the words of Kubernetes.
    Error(String),
    /// Its loops passed their limit. No policy can choose to ignore this.
    TooCostly,
}

impl Expression {
    pub(crate) fn compile(source: &str, declared: Declared<'_>) -> Result<Self, String> {
        if source.chars().count() > MAX_CHARACTERS {
            return Err("the expression is longer than its limit of 100,000 characters".to_owned());
        }
        let parser = library::environment().parser();
        let parser = parser
            .max_recursion_depth(MAX_NESTING)
            .enable_ident_escape_syntax(true);
        let mut tree = parser.parse(source).map_err(|all| {
            let Some(first) = all.errors.first() else {
                return all.to_string();
            };
            let (line, column) = first.pos;
            format!("line {line}, column {column}: {}", first.msg)
        })?;
        rewrite::expand_two_variable_macros(&mut tree)?;
        let (result_type, uses) = check::check(&tree, declared)?;
        rewrite::add_guards(&mut tree);
        if declared.dialect == Dialect::Kubernetes {
            rewrite::quote_inside_format(&mut tree);
        }
        Ok(Self {
            source: source.to_owned(),
            result_type,
            uses,
            tree,
        })
    }

    pub(crate) fn evaluate(&self, inputs: &dyn VariableResolver) -> Result<Value, Fault> {
        let mut context = Context::with_env(library::environment());
        context.set_variable_resolver(inputs);
        guards::reset_passes();
        let outcome = cel::Value::resolve_val(&self.tree, &context);
        if guards::is_exhausted() {
            return Err(Fault::TooCostly);
        }
        match outcome {
            Ok(value) => Ok(Value(crate::value::detach(value.as_ref()))),
            Err(error) => Err(Fault::Error(describe(error))),
        }
    }
}

/// The named inputs of an expression.
pub(crate) struct Inputs<'a>(pub(crate) &'a [(&'a str, &'a Value)]);

impl VariableResolver for Inputs<'_> {
    fn resolve<'b>(&'b self, name: &str) -> Option<CowVal<'b, 'b>> {
        let (_, value) = self.0.iter().find(|(known, _)| *known == name)?;
        Some(CowVal::Borrowed(value.0.as_ref()))
    }
}

/// The crate's own messages can quote whole values, which may be secret.
fn describe(error: ExecutionError) -> String {
    match error {
        ExecutionError::NoSuchKey(key) => format!("no such key: {key}"),
        ExecutionError::FunctionError { message, .. } => message,
        ExecutionError::DivisionByZero(_) => "division by zero".to_owned(),
        ExecutionError::RemainderByZero(_) => "modulus by zero".to_owned(),
        ExecutionError::Overflow(..) => "integer overflow".to_owned(),
        ExecutionError::IndexOutOfBounds(cel::Value::Int(index)) => {
            format!("index out of bounds: {index}")
        }
        ExecutionError::DuplicateKey(_) => "a map has a repeated key".to_owned(),
        ExecutionError::NoSuchOverload(overload) => format!("no such overload: {overload}"),
        ExecutionError::UnexpectedType { got, want } => {
            format!("no such overload: got {got}, want {want}")
        }
        ExecutionError::UndeclaredReference(name) => format!("undeclared reference to '{name}'"),
        _ => "no such overload".to_owned(),
    }
}
