//! The state of lowering one rule to goals: its variables and their scopes.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::goals::{Body, Goal, GoalKind};
use super::names::Names;
use crate::error::{Error, Place, Result};
use crate::limits::LoadingBudget;
use crate::program::{NodeId, Operand, Program, Replacement, Slot, Source};
use crate::syntax::tree::{Statement, Term};

/// What is known of one body while it is lowered.
#[derive(Default)]
struct Scope {
    declared: HashMap<String, Slot>,
    /// Names that were used here without being declared, and so cannot be declared later.
    undeclared: HashSet<String>,
    variables: HashSet<Slot>,
}

pub(super) struct Lowering<'a> {
    pub(super) program: &'a Program,
    pub(super) names: &'a Names<'a>,
    pub(super) budget: &'a LoadingBudget,
    /// The name of each slot. A slot that holds an intermediate result has none.
    pub(super) variables: Vec<Option<String>>,
    /// Each use of one of the author's variables, in order.
    pub(super) mentions: Vec<Slot>,
    pub(super) used_nodes: Vec<(NodeId, Place)>,
    pub(super) goals: Vec<Goal>,
    /// The place and the `with` of the current statement.
    pub(super) place: Place,
    pub(super) replacements: Rc<[Replacement]>,
    /// False under `not`, where a reference cannot give a variable its value.
    pub(super) may_loop: bool,
    pub(super) depth: usize,
    scope: Scope,
    outer_scopes: Vec<Scope>,
    /// A variable that is never declared is the same one throughout the rule.
    undeclared: HashMap<String, Slot>,
}

impl<'a> Lowering<'a> {
    pub(super) fn new(
        program: &'a Program,
        names: &'a Names<'a>,
        budget: &'a LoadingBudget,
        place: Place,
    ) -> Self {
        Self {
            program,
            names,
            budget,
            variables: Vec::new(),
            mentions: Vec::new(),
            used_nodes: Vec::new(),
            goals: Vec::new(),
            place,
            replacements: Rc::new([]),
            may_loop: true,
            depth: 0,
            scope: Scope::default(),
            outer_scopes: Vec::new(),
            undeclared: HashMap::new(),
        }
    }

    /// The head comes last, so one that is undefined drops only that solution.
    pub(super) fn rule(
        &mut self,
        parameters: &[Term],
        body: &[Statement],
        head: &[&Term],
    ) -> Result<Body> {
        self.nested(|this| {
            let arguments: Vec<_> = parameters.iter().map(|_| this.temporary()).collect();
            this.declare_patterns(parameters)?;
            for (parameter, argument) in parameters.iter().zip(arguments) {
                let pattern = this.term(parameter)?;
                this.unify(pattern, argument);
            }
            this.statements(body)?;
            head.iter().map(|term| this.term(term)).collect()
        })
    }

    /// Lowers a body with a scope of its own. `lower` returns the outputs.
    pub(super) fn nested(
        &mut self,
        lower: impl FnOnce(&mut Self) -> Result<Vec<Operand>>,
    ) -> Result<Body> {
        self.outer_scopes.push(std::mem::take(&mut self.scope));
        let mut body = self.apart(self.mentions.len(), lower)?;
        let outer = self.outer_scopes.pop().unwrap_or_default();
        body.own_variables = std::mem::replace(&mut self.scope, outer).variables;
        Ok(body)
    }

    /// Collects the goals of `lower` in a body, whose variables are those since `first_mention`.
    pub(super) fn apart(
        &mut self,
        first_mention: usize,
        lower: impl FnOnce(&mut Self) -> Result<Vec<Operand>>,
    ) -> Result<Body> {
        let outer_goals = std::mem::take(&mut self.goals);
        let replacements = std::mem::replace(&mut self.replacements, Rc::new([]));
        let may_loop = std::mem::replace(&mut self.may_loop, true);
        let outputs = lower(self)?;
        (self.replacements, self.may_loop) = (replacements, may_loop);
        let all_variables = self.mentions[first_mention..].to_vec();
        self.budget.spend(all_variables.len())?;
        let goals = std::mem::replace(&mut self.goals, outer_goals);
        Ok(Body {
            goals,
            outputs,
            own_variables: HashSet::new(),
            all_variables,
        })
    }

    pub(super) fn push(&mut self, kind: GoalKind) {
        self.goals.push(Goal {
            place: self.place,
            replacements: Rc::clone(&self.replacements),
            kind,
        });
    }

    /// Adds a goal, and returns the slot that gets its value.
    pub(super) fn compute(&mut self, source: Source) -> Operand {
        let result = self.temporary();
        self.push(GoalKind::Compute(source, Some(result.clone())));
        result
    }

    fn new_slot(&mut self, name: Option<&str>) -> Slot {
        self.variables.push(name.map(str::to_owned));
        self.variables.len() - 1
    }

    pub(super) fn temporary(&mut self) -> Operand {
        Operand::Slot(self.new_slot(None))
    }

    pub(super) fn declare(&mut self, name: &str) -> Result<Slot> {
        if self.scope.declared.contains_key(name) {
            return Err(Error::invalid(format!(
                "var {name} is assigned or declared above"
            )));
        }
        if self.scope.undeclared.contains(name) {
            return Err(Error::invalid(format!(
                "var {name} is used above, before it is declared"
            )));
        }
        let slot = self.new_slot(Some(name));
        if name != "_" {
            self.scope.declared.insert(name.to_owned(), slot);
        }
        Ok(slot)
    }

    /// Declares the variables that stand in patterns such as `[a, {"key": b}]`.
    pub(super) fn declare_patterns<'t>(
        &mut self,
        patterns: impl IntoIterator<Item = &'t Term>,
    ) -> Result<()> {
        let mut open: Vec<&Term> = patterns.into_iter().collect();
        let mut seen = HashSet::new();
        while let Some(pattern) = open.pop() {
            match pattern {
                Term::Name(name) if seen.insert(name) => _ = self.declare(name)?,
                Term::Array(items) => open.extend(items),
                Term::Object(parts) => open.extend(parts.iter().skip(1).step_by(2)),
                _ => {}
            }
        }
        Ok(())
    }

    pub(super) fn declared(&self, name: &str) -> Option<Slot> {
        let mut scopes = std::iter::once(&self.scope).chain(self.outer_scopes.iter().rev());
        scopes.find_map(|scope| scope.declared.get(name).copied())
    }

    /// The variable of this name. `None` if the name is that of a rule, an import or a document.
    pub(super) fn variable(&mut self, name: &str) -> Option<Operand> {
        let slot = if name == "_" {
            self.new_slot(Some(name))
        } else if let Some(slot) = self.declared(name) {
            slot
        } else {
            self.scope.undeclared.insert(name.to_owned());
            if self.names.global(name).is_some() {
                return None;
            }
            let known = self.undeclared.get(name).copied();
            let slot = known.unwrap_or_else(|| self.new_slot(Some(name)));
            self.undeclared.insert(name.to_owned(), slot);
            slot
        };
        self.scope.variables.insert(slot);
        self.mentions.push(slot);
        Some(Operand::Slot(slot))
    }
}
