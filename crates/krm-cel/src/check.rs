//! Checks an expression before it runs, which the `cel` crate does not: every name and function
//! must exist. It also infers enough of the types to tell which expressions kpt or a cluster
//! would refuse.

use std::collections::BTreeSet;

use cel::IdedExpr;
use cel::common::ast::{CallExpr, ComprehensionExpr, EntryExpr, Expr, LiteralValue, operators};

use crate::expression::Expression;
use crate::library::{self, Dialect};
use crate::overloads::argument_fault;
use crate::patterns::cached_regex;
use crate::syntax::{dotted_name, name_of};
use crate::types::{
    BOOL, EMPTY_LIST, NAMESPACE, NULL, OPTIONAL, REQUEST, Type, is_among, result_type,
};

const TYPE_NAMES: &str = "bool bytes double int list map null_type optional_type string type uint \
                          google.protobuf.Duration google.protobuf.Timestamp";

pub(crate) fn is_type_name(expression: &IdedExpr) -> bool {
    dotted_name(expression).is_some_and(|name| is_among(TYPE_NAMES, &name))
}

/// What an expression may refer to.
#[derive(Clone, Copy)]
pub(crate) struct Declared<'a> {
    pub(crate) dialect: Dialect,
    /// The fields of `variables`, each with its name.
    pub(crate) variables: &'a [(String, Expression)],
}

/// What an expression does refer to.
#[derive(Debug, Default)]
pub(crate) struct Uses {
    /// Positions in [`Declared::variables`].
    pub(crate) variables: BTreeSet<usize>,
    pub(crate) authorizer: bool,
    pub(crate) params: bool,
    /// Its first fault of types. We could evaluate it, but Kubernetes refuses it.
    pub(crate) type_fault: Option<String>,
    /// The first variable that holds an optional value, and of which it asks a field with `.?`.
    pub(crate) optional_variable: Option<String>,
}

pub(crate) fn check(expression: &IdedExpr, declared: Declared<'_>) -> Result<(Type, Uses), String> {
    let mut checker = Checker {
        declared,
        locals: Vec::new(),
        uses: Uses::default(),
        is_inside_format: false,
    };
    let result = checker.infer(expression)?;
    Ok((result, checker.uses))
}

struct Checker<'a> {
    declared: Declared<'a>,
    /// The variables of the loops around the current place.
    locals: Vec<(&'a str, Type)>,
    uses: Uses,
    /// The values for `format` may differ in type, at any depth.
    is_inside_format: bool,
}

impl<'a> Checker<'a> {
    fn infer(&mut self, expression: &'a IdedExpr) -> Result<Type, String> {
        Ok(match &expression.expr {
            Expr::Literal(literal) => match literal {
                LiteralValue::Boolean(_) => BOOL,
                LiteralValue::Bytes(_) => Type::Scalar("bytes"),
                LiteralValue::Double(_) => Type::Scalar("double"),
                LiteralValue::Int(_) => Type::Scalar("int"),
                LiteralValue::String(_) => Type::Scalar("string"),
                LiteralValue::UInt(_) => Type::Scalar("uint"),
                LiteralValue::Null => NULL,
            },
            Expr::Ident(name) if let Some(found) = self.local(name) => found,
            _ if is_type_name(expression) => Type::Scalar("type"),
            Expr::Ident(name) => self.input(name)?,
            Expr::Select(select) => {
                let field = if self.is_variables(&select.operand) {
                    self.variable(&select.field)?
                } else {
                    let holder = self.infer(&select.operand)?;
                    if holder.lacks_field(&select.field) {
                        self.refuse(format!("undefined field '{}'", select.field))?;
                    }
                    holder.field(&select.field)
                };
                if select.test { BOOL } else { field }
            }
            Expr::Call(call) => self.call(call)?,
            Expr::Comprehension(fold) => self.comprehension(fold)?,
            Expr::List(list) if list.elements.is_empty() => EMPTY_LIST,
            Expr::List(list) => {
                let is_optional = |index| list.optional_indices.contains(&index);
                let elements = list.elements.iter().enumerate();
                let elements = elements.map(|(index, element)| (element, is_optional(index)));
                Type::holding("list", self.elements(elements)?)
            }
            Expr::Map(map) => {
                let entries = map.entries.iter().filter_map(|entry| match &entry.expr {
                    EntryExpr::MapEntry(entry) => {
                        Some(((&entry.key, false), (&entry.value, entry.optional)))
                    }
                    EntryExpr::StructField(_) => None,
                });
                let (keys, values): (Vec<_>, Vec<_>) = entries.unzip();
                self.elements(keys)?;
                Type::holding("map", self.elements(values)?)
            }
            Expr::Struct(literal) => return Err(undeclared(&literal.type_name)),
            Expr::Unspecified => return Err("the expression is incomplete".to_owned()),
        })
    }

    fn local(&self, name: &str) -> Option<Type> {
        let (_, found) = self.locals.iter().rfind(|(local, _)| *local == name)?;
        Some(found.clone())
    }

    fn is_variables(&self, expression: &IdedExpr) -> bool {
        self.declared.dialect == Dialect::Kubernetes
            && name_of(expression) == Some("variables")
            && self.local("variables").is_none()
    }

    fn input(&mut self, name: &str) -> Result<Type, String> {
        match (self.declared.dialect, name) {
            (Dialect::Kubernetes, "authorizer") => self.uses.authorizer = true,
            (Dialect::Kubernetes, "variables") => {
                self.uses.variables.extend(0..self.declared.variables.len());
            }
            (Dialect::Kubernetes, "object" | "oldObject" | "params") => {
                self.uses.params |= name == "params";
                return Ok(Type::Dyn);
            }
            (Dialect::Kubernetes, "namespaceObject") => return Ok(NAMESPACE),
            (Dialect::Kubernetes, "request") => return Ok(REQUEST),
            (Dialect::Kpt, "resources") => return Ok(Type::Dyn),
            _ => return Err(undeclared(name)),
        }
        Ok(Type::Unknown)
    }

    fn variable(&mut self, name: &str) -> Result<Type, String> {
        let mut declared = self.declared.variables.iter();
        let Some(position) = declared.position(|(known, _)| known == name) else {
            return Err(format!(
                "undefined field '{name}'; a variable must be declared before its use"
            ));
        };
        self.uses.variables.insert(position);
        let (_, expression) = &self.declared.variables[position];
        self.uses.authorizer |= expression.uses.authorizer;
        Ok(expression.result_type.as_variable())
    }

    /// Notes `variables.x.?field`, where `x` holds an optional value.
    fn note_optional_variable(&mut self, operand: &IdedExpr) {
        if let Expr::Select(select) = &operand.expr
            && self.is_variables(&select.operand)
            && self.declared.variables.iter().any(|(name, variable)| {
                *name == select.field && variable.result_type.name() == OPTIONAL
            })
        {
            self.uses
                .optional_variable
                .get_or_insert_with(|| select.field.clone());
        }
    }

    /// The common type of the elements of a literal. Each comes with whether it has a `?` before it.
    fn elements(
        &mut self,
        all: impl IntoIterator<Item = (&'a IdedExpr, bool)>,
    ) -> Result<Type, String> {
        let mut common: Option<Type> = None;
        for (element, is_optional) in all {
            let mut found = self.infer(element)?;
            if is_optional {
                found = found.held();
            }
            let so_far = common.unwrap_or_else(|| found.clone());
            let (expected, got) = (so_far.name(), found.name());
            if so_far.differs_from(&found) && !self.is_inside_format {
                let fault = format!(
                    "expected type '{expected}' but found '{got}'; a list or map must have one type"
                );
                if self.declared.dialect == Dialect::Kubernetes {
                    let advice = "so wrap each element in `dyn()`";
                    self.uses
                        .type_fault
                        .get_or_insert(format!("{fault}, {advice}"));
                } else if expected != got && expected != "dyn" && got != "dyn" {
                    return Err(fault);
                }
            }
            common = Some(so_far.or(found));
        }
        Ok(common.unwrap_or(Type::Unknown))
    }

    fn comprehension(&mut self, fold: &'a ComprehensionExpr) -> Result<Type, String> {
        let element = match self.infer(&fold.iter_range)? {
            Type::Holding("list", element) => *element,
            Type::Dyn => Type::Dyn,
            _ => Type::Unknown,
        };
        let start = self.infer(&fold.accu_init)?;
        let outer = self.locals.len();
        self.locals.push((&fold.accu_var, start.clone()));
        self.locals.push((&fold.iter_var, element));
        let step = self.infer(&fold.loop_step)?;
        self.locals.pop();
        if start == EMPTY_LIST {
            self.locals[outer].1 = step;
        }
        let result = self.infer(&fold.result);
        self.locals.truncate(outer);
        result
    }

    fn call(&mut self, call: &'a CallExpr) -> Result<Type, String> {
        let (dialect, count) = (self.declared.dialect, call.args.len());
        let namespace = call.target.as_deref().and_then(dotted_name);
        let qualified = namespace.map(|namespace| format!("{namespace}.{}", call.func_name));
        let (name, target) = match &qualified {
            Some(name) if library::has_function(dialect, name, count) => (name.as_str(), None),
            _ => (call.func_name.as_str(), call.target.as_deref()),
        };
        let mut types = Vec::new();
        if let Some(target) = target {
            // In `math.abs(x)` the whole name is what is unknown.
            let is_namespace = name_of(target).is_some();
            types.push(self.infer(target).map_err(|fault| match &qualified {
                Some(name) if is_namespace => undeclared(name),
                _ => fault,
            })?);
        }
        if let (operators::OPT_SELECT, [operand, _]) = (name, call.args.as_slice()) {
            self.note_optional_variable(operand);
        }
        let was_inside_format = self.is_inside_format;
        self.is_inside_format |= name == "format";
        for argument in &call.args {
            types.push(self.infer(argument)?);
        }
        self.is_inside_format = was_inside_format;
        let is_operator = name.contains(|c: char| !c.is_alphanumeric() && !matches!(c, '_' | '.'));
        let exists = match target {
            _ if is_operator => true,
            Some(_) if self.uses.authorizer && library::is_authorizer_method(name, count) => true,
            Some(_) => library::has_method(dialect, name, count),
            None => library::has_function(dialect, name, count),
        };
        if !exists {
            return Err(format!(
                "{}: there is no such function with {count} arguments",
                undeclared(name)
            ));
        }
        if let Some(fault) = argument_fault(name, &types).or_else(|| pattern_fault(call)) {
            self.refuse(fault)?;
        }
        Ok(result_type(name, &types))
    }

    /// A policy still runs if its refusal is allowed. A `when` does not.
    fn refuse(&mut self, fault: String) -> Result<(), String> {
        if self.declared.dialect == Dialect::Kpt {
            return Err(fault);
        }
        self.uses.type_fault.get_or_insert(fault);
        Ok(())
    }
}

/// A constant pattern is compiled with its expression.
fn pattern_fault(call: &CallExpr) -> Option<String> {
    let takes_pattern = call.target.is_some() && is_among("find findAll matches", &call.func_name);
    match &call.args.first()?.expr {
        Expr::Literal(LiteralValue::String(pattern)) if takes_pattern => {
            Some(cached_regex(pattern.inner()).err()?.to_string())
        }
        _ => None,
    }
}

fn undeclared(name: &str) -> String {
    format!("undeclared reference to '{name}'")
}
