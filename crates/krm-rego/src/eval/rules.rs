//! Evaluates functions, rules with one value, and rules that make a set.

use std::collections::BTreeSet;

use super::matching::value_of;
use super::scope::{Mock, Scope};
use super::{Evaluator, Search};
use crate::error::{Error, Result};
use crate::limits::check_items;
use crate::program::{Branch, Function, Node};
use crate::value::Value;

impl Evaluator<'_> {
    pub(super) fn call(
        &self,
        function: Function,
        arguments: &[Value],
        scope: &Scope,
    ) -> Result<Option<Value>> {
        match (scope.mock_of(function), function) {
            (Some(Mock::Result(value)), _) => Ok(Some(value.clone())),
            (Some(Mock::Function(other)), _) => {
                self.call(*other, arguments, &scope.without_mocks())
            }
            (None, Function::Builtin(builtin)) => builtin.call(arguments, &self.environment),
            (None, Function::Rule(id)) => {
                self.single_value(&self.program.nodes[id], arguments, scope)
            }
        }
    }

    /// Calls `found` with the value of the head and the slots, for each solution of a branch.
    pub(super) fn solve_branch(
        &self,
        branch: &Branch,
        arguments: &[Value],
        scope: &Scope,
        found: &mut dyn FnMut(Value, &[Value]) -> Result<Search>,
    ) -> Result<()> {
        self.spend(1 + branch.slot_count / 8)?;
        let mut slots = Vec::with_capacity(branch.slot_count);
        slots.extend_from_slice(arguments);
        slots.resize_with(branch.slot_count, || Value::Null);
        let head = &branch.block.outputs[branch.block.outputs.len() - 1];
        self.solve(&branch.block.steps, &mut slots, scope, &mut |slots| {
            let outcome = value_of(head, slots).and_then(|value| {
                self.spend(value.weight())?;
                found(value.into_owned(), slots)
            });
            outcome.map_err(|error| error.at(branch.place))
        })?;
        Ok(())
    }

    /// The one value on which all definitions and all their solutions agree.
    pub(super) fn single_value(
        &self,
        node: &Node,
        arguments: &[Value],
        scope: &Scope,
    ) -> Result<Option<Value>> {
        let mut agreed = None;
        for definition in &node.definitions {
            for branch in &definition.branches {
                if self.agree(node, branch, arguments, scope, &mut agreed)? {
                    break;
                }
            }
            if agreed.is_some() && node.is_constant {
                break;
            }
        }
        if let (None, Some(default)) = (&agreed, &node.default) {
            self.agree(node, default, arguments, scope, &mut agreed)?;
        }
        Ok(agreed)
    }

    /// Returns whether the branch has a solution.
    fn agree(
        &self,
        node: &Node,
        branch: &Branch,
        arguments: &[Value],
        scope: &Scope,
        agreed: &mut Option<Value>,
    ) -> Result<bool> {
        let mut has_solution = false;
        self.solve_branch(branch, arguments, scope, &mut |value, _| {
            has_solution = true;
            match agreed {
                Some(earlier) if *earlier != value => {
                    let case = if arguments.is_empty() {
                        ""
                    } else {
                        " for the same arguments"
                    };
                    return Err(Error::conflict(format!(
                        "{} has two different values{case}",
                        node.name
                    )));
                }
                Some(_) => {}
                None => *agreed = Some(value),
            }
            Ok(if branch.block.constant().is_some() {
                Search::Enough
            } else {
                Search::More
            })
        })?;
        Ok(has_solution)
    }

    pub(super) fn members(&self, node: &Node, scope: &Scope) -> Result<BTreeSet<Value>> {
        let mut members = BTreeSet::new();
        for branch in node
            .definitions
            .iter()
            .flat_map(|definition| &definition.branches)
        {
            self.solve_branch(branch, &[], scope, &mut |member, _| {
                members.insert(member);
                check_items(members.len())?;
                Ok(Search::More)
            })?;
        }
        Ok(members)
    }
}
