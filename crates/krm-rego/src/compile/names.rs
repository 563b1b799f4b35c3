//! The names that all rules of a module see: imports, the rules of its package, and functions.

use std::collections::{HashMap, HashSet};

use crate::builtins;
use crate::error::{Error, Result};
use crate::program::{Function, NodeKind, Program};
use crate::syntax::{Module, Version};
use crate::value::Value;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Document {
    Input,
    Data,
}

pub(super) struct Names<'a> {
    module: &'a Module,
    rules: &'a HashSet<&'a str>,
    imports: HashMap<&'a str, &'a [String]>,
}

fn to_values(path: &[String]) -> impl Iterator<Item = Value> {
    path.iter().map(|part| part.as_str().into())
}

impl<'a> Names<'a> {
    /// `rules` are those of all modules of the package.
    pub(super) fn new(module: &'a Module, rules: &'a HashSet<&'a str>) -> Result<Self> {
        let mut imports = HashMap::new();
        for import in &module.imports {
            let is_document = matches!(import.path[0].as_str(), "data" | "input");
            if is_document
                && imports
                    .insert(import.name.as_str(), import.path.as_slice())
                    .is_some()
            {
                return Err(
                    Error::invalid(format!("two imports have the name {}", import.name))
                        .at(import.place),
                );
            }
        }
        Ok(Self {
            module,
            rules,
            imports,
        })
    }

    /// The full path that a name stands for, unless a variable hides it.
    pub(super) fn global(&self, name: &str) -> Option<(Document, Vec<Value>)> {
        if let Some(path) = self.imports.get(name) {
            let document = if path[0] == "input" {
                Document::Input
            } else {
                Document::Data
            };
            return Some((document, to_values(&path[1..]).collect()));
        }
        match name {
            _ if self.rules.contains(name) => Some((
                Document::Data,
                to_values(&self.module.package)
                    .chain([name.into()])
                    .collect(),
            )),
            "input" => Some((Document::Input, Vec::new())),
            "data" => Some((Document::Data, Vec::new())),
            _ => None,
        }
    }

    /// The path under `data` that a dotted name stands for.
    pub(super) fn data_path(&self, name: &[String]) -> Option<Vec<Value>> {
        let (document, mut path) = self.global(&name[0])?;
        path.extend(to_values(&name[1..]));
        (document == Document::Data).then_some(path)
    }

    /// The function of a dotted name, and its number of parameters. A rule hides a built-in.
    pub(super) fn function(&self, program: &Program, name: &[String]) -> Option<(Function, usize)> {
        if let Some(id) = self.data_path(name).and_then(|path| program.node_at(&path)) {
            return match program.nodes[id].kind {
                NodeKind::Function(count) => Some((Function::Rule(id), count)),
                _ => None,
            };
        }
        let name = name.join(".");
        let deprecated =
            || builtins::find_deprecated(&name).filter(|_| self.module.version == Version::V0);
        let builtin = builtins::find(&name).or_else(deprecated)?;
        Some((
            Function::Builtin(builtin),
            builtin.signature().parameters.len(),
        ))
    }
}

pub(super) fn unknown_function(name: &str) -> Error {
    Error::invalid(match name {
        "http.send" | "external_data" | "net.lookup_ip_addr" => {
            format!("{name} is not offered, since a policy cannot reach the network")
        }
        _ if builtins::find_deprecated(name).is_some() => {
            format!("{name} is deprecated, and only Rego v0 has it")
        }
        _ => format!(
            "undefined function {name}: it is not a rule, and not a built-in that we support"
        ),
    })
}
