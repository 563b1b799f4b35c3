//! `regorus` notices an unknown function or an unbound variable only when it gets there, and OPA
//! when it compiles. So a template could pass for a long time and then fail.

use std::collections::{HashMap, HashSet};

use regorus::unstable::{BUILTINS, Expr, Literal, Rule};

use crate::rego::module::{Module, Syntax};
use crate::rego::tree::{self, Node};

/// `all` are the modules of the template, `module` included.
pub(in crate::rego) fn check(
    module: &Module,
    all: &[Module],
    syntax: Syntax,
) -> Result<(), String> {
    let names = Names::new(module, all, syntax);
    for rule in &module.tree.policy {
        let nodes = tree::nodes(rule);
        let bound = names.bound_variables(rule, &nodes);
        for node in nodes {
            match node {
                Node::Expression(Expr::Call {
                    fcn, params, span, ..
                }) => {
                    names
                        .check_call(fcn, params.len())
                        .map_err(|fault| tree::fault(span, &fault))?;
                }
                Node::Expression(Expr::Var { span, .. })
                    if !bound.contains(span.text()) && !names.globals.contains(span.text()) =>
                {
                    let message =
                        format!("var {} is unsafe: nothing gives it a value", span.text());
                    return Err(tree::fault(span, &message));
                }
                _ => {}
            }
        }
    }
    Ok(())
}

struct Names<'a> {
    package: String,
    /// The number of arguments of each function, by its full name.
    functions: HashMap<String, usize>,
    /// The full name of each import.
    imports: HashMap<&'a str, String>,
    globals: HashSet<&'a str>,
}

impl<'a> Names<'a> {
    fn new(module: &'a Module, all: &'a [Module], syntax: Syntax) -> Self {
        let package = module.package();
        let built_in = BUILTINS.iter().map(|(name, (_, count))| (*name, *count));
        let added = super::builtins(syntax).map(|&(name, count, _)| (name, count));
        let mut functions: HashMap<_, _> = built_in
            .chain(added)
            .map(|(name, count)| (name.to_owned(), count.into()))
            .collect();
        let mut globals = HashSet::from(["_", "data", "input"]);
        for other in all {
            let other_package = other.package();
            if other_package == package {
                globals.extend(other.rule_names());
            }
            for rule in &other.tree.policy {
                if let Some(parameters) = tree::parameters(rule) {
                    let name = tree::path(tree::rule_name(rule)).join(".");
                    functions.insert(format!("{other_package}.{name}"), parameters.len());
                }
            }
        }
        let mut imports = HashMap::new();
        for import in &module.tree.imports {
            let path = tree::path(&import.refr);
            let name = import
                .r#as
                .as_ref()
                .map_or(path[path.len() - 1], |alias| alias.text());
            if matches!(path[0], "data" | "input") {
                imports.insert(name, path.join("."));
                globals.insert(name);
            }
        }
        Self {
            package,
            functions,
            imports,
            globals,
        }
    }

    fn argument_count(&self, function: &Expr) -> Option<usize> {
        let mut path = tree::path(function);
        let local = format!("{}.{}", self.package, path.join("."));
        if let Some(import) = self.imports.get(path[0]) {
            path[0] = import;
        }
        let found = self
            .functions
            .get(&local)
            .or_else(|| self.functions.get(&path.join(".")));
        found.copied()
    }

    fn check_call(&self, function: &Expr, given: usize) -> Result<(), String> {
        let name = tree::path(function).join(".");
        match self.argument_count(function) {
            // One more argument receives the result.
            Some(count) if given == count || given == count + 1 => Ok(()),
            Some(count) => Err(format!("{name} takes {count} arguments, not {given}")),
            None => match name.as_str() {
                "print" | "set" => Ok(()),
                "http.send" | "external_data" | "net.lookup_ip_addr" => Err(format!(
                    "{name} is not offered, since a policy cannot reach the network"
                )),
                _ => Err(format!(
                    "undefined function {name}: it is not a rule, and not a built-in that we support"
                )),
            },
        }
    }

    /// The variables that stand anywhere in the rule at a place that can give them a value.
    fn bound_variables<'r>(&self, rule: &'r Rule, nodes: &[Node<'r>]) -> HashSet<&'r str> {
        let mut bound = HashSet::new();
        let mut patterns = tree::parameters(rule).unwrap_or_default();
        for &node in nodes {
            match node {
                Node::Statement(statement) => {
                    // `with f as g` can name a function.
                    patterns.extend(statement.with_mods.iter().map(|with| &*with.r#as));
                    match &statement.literal {
                        Literal::SomeIn { key, value, .. } => {
                            patterns.extend(key.as_deref().into_iter().chain([&**value]))
                        }
                        Literal::Every { key, value, .. } => {
                            bound.extend(key.iter().chain([value]).map(|name| name.text()))
                        }
                        _ => {}
                    }
                }
                Node::Expression(Expr::AssignExpr { op, lhs, rhs, .. }) => {
                    patterns.push(lhs);
                    if *op == regorus::unstable::AssignOp::Eq {
                        patterns.push(rhs);
                    }
                }
                Node::Expression(Expr::RefBrack { index, .. }) => patterns.push(index),
                Node::Expression(Expr::Call { fcn, params, .. }) => {
                    let result = self.argument_count(fcn).and_then(|count| params.get(count));
                    patterns.extend(result.map(|result| &**result));
                }
                Node::Expression(_) => {}
            }
        }
        while let Some(pattern) = patterns.pop() {
            match pattern {
                Expr::Var { span, .. } => drop(bound.insert(span.text())),
                Expr::Array { .. } | Expr::Object { .. } => {
                    patterns.extend(tree::operands(pattern))
                }
                _ => {}
            }
        }
        bound
    }
}
