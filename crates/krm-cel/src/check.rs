//! Checks an expression before it runs, which the `cel` crate does not: every name and function
//! must exist. It also infers as much of the types as kpt's rules for `when` need.

use std::collections::BTreeSet;

use cel::IdedExpr;
use cel::common::ast::{CallExpr, ComprehensionExpr, EntryExpr, Expr, LiteralValue, operators};

use crate::expression::Expression;
use crate::library::{self, Dialect};
use crate::syntax::{dotted_name, name_of};

const TYPE_NAMES: &str = "bool bytes double int list map null_type optional_type string type uint \
                          google.protobuf.Duration google.protobuf.Timestamp";

/// The functions and operators whose result is always a `bool`.
const PREDICATES: &str = "_&&_ _||_ !_ _==_ _!=_ _<_ _<=_ _>_ _>=_ @in bool contains endsWith \
                          hasValue matches sets.contains sets.equivalent sets.intersects \
                          startsWith";

pub(crate) fn is_type_name(expression: &IdedExpr) -> bool {
    dotted_name(expression).is_some_and(|name| TYPE_NAMES.split(' ').any(|known| known == name))
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Type {
    /// Known only when the expression runs.
    Dyn,
    Scalar(&'static str),
    /// A list, a map or an optional, with the type of its values.
    Holding(&'static str, Box<Type>),
}

pub(crate) const BOOL: Type = Type::Scalar("bool");

impl Type {
    pub(crate) fn name(&self) -> &'static str {
        match self {
            Self::Dyn => "dyn",
            Self::Scalar(name) | Self::Holding(name, _) => name,
        }
    }

    fn held(&self) -> Self {
        match self {
            Self::Holding(_, held) => (**held).clone(),
            _ => Self::Dyn,
        }
    }

    /// The type of a value that has one of two types. `[]`, where a loop starts, fits any list.
    fn or(self, other: Self) -> Self {
        if self == other || other == EMPTY_LIST {
            self
        } else if self == EMPTY_LIST {
            other
        } else {
            Self::Dyn
        }
    }
}

const EMPTY_LIST: Type = Type::Scalar("list");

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
}

pub(crate) fn check(expression: &IdedExpr, declared: Declared<'_>) -> Result<(Type, Uses), String> {
    let mut checker = Checker {
        declared,
        locals: Vec::new(),
        uses: Uses::default(),
    };
    let result = checker.infer(expression)?;
    Ok((result, checker.uses))
}

struct Checker<'a> {
    declared: Declared<'a>,
    /// The variables of the loops around the current place.
    locals: Vec<(&'a str, Type)>,
    uses: Uses,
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
                LiteralValue::Null => Type::Dyn,
            },
            Expr::Ident(name) if let Some(found) = self.local(name) => found,
            _ if is_type_name(expression) => Type::Scalar("type"),
            Expr::Ident(name) => self.input(name)?,
            Expr::Select(select) => {
                let field = if self.is_variables(&select.operand) {
                    self.variable(&select.field)?
                } else {
                    self.infer(&select.operand)?.held()
                };
                if select.test { BOOL } else { field }
            }
            Expr::Call(call) => self.call(call)?,
            Expr::Comprehension(fold) => self.comprehension(fold)?,
            Expr::List(list) if list.elements.is_empty() => EMPTY_LIST,
            Expr::List(list) => Type::Holding("list", Box::new(self.elements(&list.elements)?)),
            Expr::Map(map) => {
                let entries = map.entries.iter().filter_map(|entry| match &entry.expr {
                    EntryExpr::MapEntry(entry) => Some((&entry.key, &entry.value)),
                    EntryExpr::StructField(_) => None,
                });
                let (keys, values): (Vec<_>, Vec<_>) = entries.unzip();
                self.elements(keys)?;
                Type::Holding("map", Box::new(self.elements(values)?))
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
            (Dialect::Kubernetes, "object" | "oldObject" | "namespaceObject") => {}
            (Dialect::Kubernetes, "params" | "request") | (Dialect::Kpt, "resources") => {}
            _ => return Err(undeclared(name)),
        }
        Ok(Type::Dyn)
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
        Ok(Type::Dyn)
    }

    /// The common type of the elements of a literal.
    fn elements(&mut self, all: impl IntoIterator<Item = &'a IdedExpr>) -> Result<Type, String> {
        let mut common: Option<Type> = None;
        for element in all {
            let found = self.infer(element)?;
            let so_far = common.unwrap_or_else(|| found.clone());
            let (expected, got) = (so_far.name(), found.name());
            let are_known = so_far != Type::Dyn && found != Type::Dyn;
            if self.declared.dialect == Dialect::Kpt && are_known && expected != got {
                return Err(format!(
                    "expected type '{expected}' but found '{got}'; a list or map must have one type"
                ));
            }
            common = Some(so_far.or(found));
        }
        Ok(common.unwrap_or(Type::Dyn))
    }

    fn comprehension(&mut self, fold: &'a ComprehensionExpr) -> Result<Type, String> {
        let element = match self.infer(&fold.iter_range)? {
            Type::Holding("list", element) => *element,
            _ => Type::Dyn,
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
        for argument in &call.args {
            match &argument.expr {
                // The values for `format` may differ in type.
                Expr::List(values) if name == "format" => {
                    for value in &values.elements {
                        self.infer(value)?;
                    }
                }
                _ => types.push(self.infer(argument)?),
            }
        }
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
        Ok(result_type(name, &types))
    }
}

fn result_type(function: &str, arguments: &[Type]) -> Type {
    let optional = |held: Type| Type::Holding("optional_type", Box::new(held));
    match (function, arguments) {
        _ if PREDICATES.split(' ').any(|name| name == function) => BOOL,
        (operators::CONDITIONAL, [_, first, second]) | (operators::ADD | "or", [first, second]) => {
            first.clone().or(second.clone())
        }
        (operators::INDEX | "value" | "orValue", [holder, ..]) => holder.held(),
        (operators::OPT_INDEX | operators::OPT_SELECT | "first" | "last", [holder, ..]) => {
            optional(holder.held())
        }
        ("optional.of", [value]) => optional(value.clone()),
        ("size", _) => Type::Scalar("int"),
        _ => Type::Dyn,
    }
}

fn undeclared(name: &str) -> String {
    format!("undeclared reference to '{name}'")
}
