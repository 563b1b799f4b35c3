//! From syntax trees to a [`Program`].
//!
//! First every head gets its node in the tree of rules. Then each body is *lowered* to flat goals,
//! and those are *ordered* so that each variable has a value before it is read.

mod calls;
mod goals;
mod lowering;
mod names;
mod order;
mod recursion;
mod statements;
mod terms;
mod tree;
mod type_check;

use std::collections::{HashMap, HashSet};

use self::lowering::Lowering;
use self::names::Names;
use self::recursion::Dependencies;
use crate::error::{Error, Place, Result};
use crate::limits::LoadingBudget;
use crate::program::{Branch, Definition, Node, NodeId, Program};
use crate::syntax::Module;
use crate::syntax::tree::{Rule, Statement, Term};

impl Program {
    /// Compiles modules. It refuses an unknown function, an unsafe variable, recursion and a fault
    /// of types, even in a rule that nothing uses.
    pub fn compile(modules: &[Module]) -> Result<Self> {
        let mut program = Self::empty();
        let mut rule_names: HashMap<&[String], HashSet<&str>> = HashMap::new();
        let mut node_ids = Vec::new();
        for module in modules {
            node_ids.push(program.declare(module)?);
            let names = module.rules.iter().map(|rule| rule.name.as_str());
            rule_names.entry(&module.package).or_default().extend(names);
        }

        let budget = LoadingBudget::default();
        let mut dependencies = Dependencies::of_parents(&program);
        for (module, node_ids) in modules.iter().zip(node_ids) {
            let names = Names::new(module, &rule_names[module.package.as_slice()])?;
            for (rule, node) in module.rules.iter().zip(node_ids) {
                let mut compiler = RuleCompiler {
                    program: &program,
                    names: &names,
                    budget: &budget,
                    dependencies: &mut dependencies,
                    rule,
                    node,
                };
                let definitions = compiler.definitions()?;
                add_definitions(&mut program.nodes[node], rule, definitions)?;
            }
        }
        type_check::check(&program, &dependencies.in_order(&program)?)?;
        for node in &mut program.nodes {
            node.is_constant = has_one_constant(node);
        }
        Ok(program)
    }
}

struct RuleCompiler<'a> {
    program: &'a Program,
    names: &'a Names<'a>,
    budget: &'a LoadingBudget,
    dependencies: &'a mut Dependencies,
    rule: &'a Rule,
    node: NodeId,
}

impl RuleCompiler<'_> {
    fn definitions(&mut self) -> Result<Vec<Definition>> {
        let rule = self.rule;
        let mut definitions = Vec::new();
        for (index, body) in rule.bodies.iter().enumerate() {
            let mut branches = vec![self.branch(rule.place, &rule.value, body)?];
            if index + 1 == rule.bodies.len() {
                for fallback in &rule.fallbacks {
                    branches.push(self.branch(fallback.place, &fallback.value, &fallback.body)?);
                }
            }
            definitions.push(Definition {
                adds_member: rule.adds_member,
                branches,
            });
        }
        Ok(definitions)
    }

    fn branch(&mut self, place: Place, value: &Term, body: &[Statement]) -> Result<Branch> {
        let keys = &self.rule.keys[tree::constant_keys(self.rule).len()..];
        let head: Vec<&Term> = keys.iter().chain([value]).collect();
        let mut lowering = Lowering::new(self.program, self.names, self.budget, place);
        let lowered = lowering.rule(&self.rule.parameters, body, &head);
        let body = lowered.map_err(|error| error.at(lowering.place))?;
        self.dependencies.add(self.node, &lowering.used_nodes);
        let variables = &lowering.variables;
        let block = order::order(body, variables, self.rule.parameters.len(), self.budget);
        Ok(Branch {
            place,
            slot_count: variables.len(),
            block: block.map_err(|error| error.at(place))?,
        })
    }
}

fn add_definitions(node: &mut Node, rule: &Rule, definitions: Vec<Definition>) -> Result<()> {
    if !rule.is_default {
        node.definitions.extend(definitions);
    } else if node.default.is_some() {
        return Err(Error::invalid(format!("{} has two default rules", node.name)).at(rule.place));
    } else {
        node.default = definitions
            .into_iter()
            .flat_map(|definition| definition.branches)
            .next();
    }
    Ok(())
}

fn has_one_constant(node: &Node) -> bool {
    let branches = node
        .definitions
        .iter()
        .flat_map(|definition| &definition.branches);
    let mut constants = branches.map(|branch| branch.block.constant());
    let first = constants.next().flatten();
    first.is_some() && constants.all(|other| other == first)
}
