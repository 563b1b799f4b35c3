//! Evaluates rules whose heads have variable keys, such as `users[name].roles contains role`.

use std::collections::{BTreeMap, BTreeSet};

use super::matching::values_of;
use super::scope::Scope;
use super::{Evaluator, Search};
use crate::error::{Error, Result};
use crate::limits::check_items;
use crate::program::{Node, NodeKind};
use crate::value::Value;

/// An object that rules are still adding to.
enum Draft {
    Object(BTreeMap<Value, Draft>),
    Set(BTreeSet<Value>),
    /// A value that one rule gave as a whole. No other rule may add to it.
    Whole(Value),
}

impl Draft {
    /// Adds a value at a path, or a member to the set there. Returns whether that fits the rest.
    fn add(&mut self, path: &[Value], value: Value, is_member: bool) -> Result<bool> {
        let mut current = self;
        for (position, key) in path.iter().enumerate() {
            let Self::Object(entries) = current else {
                return Ok(false);
            };
            check_items(entries.len())?;
            current = entries.entry(key.clone()).or_insert_with(|| {
                match (position + 1 == path.len(), is_member) {
                    (false, _) => Self::Object(BTreeMap::new()),
                    (true, true) => Self::Set(BTreeSet::new()),
                    (true, false) => Self::Whole(value.clone()),
                }
            });
        }
        match current {
            Self::Set(members) if is_member => {
                members.insert(value);
                check_items(members.len()).map(|()| true)
            }
            Self::Whole(earlier) => Ok(!is_member && *earlier == value),
            _ => Ok(false),
        }
    }

    fn finish(self) -> Value {
        match self {
            Self::Object(entries) => Value::object(
                entries
                    .into_iter()
                    .map(|(key, draft)| (key, draft.finish())),
            ),
            Self::Set(members) => Value::set(members),
            Self::Whole(value) => value,
        }
    }
}

impl Evaluator<'_> {
    pub(super) fn object(&self, node: &Node, scope: &Scope) -> Result<Value> {
        let mut draft = Draft::Object(BTreeMap::new());
        self.add_rules(node, &[], &mut draft, scope)?;
        Ok(draft.finish())
    }

    /// Adds what the rules at and below `node` give. `prefix` leads from the draft to that node.
    fn add_rules(
        &self,
        node: &Node,
        prefix: &[Value],
        draft: &mut Draft,
        scope: &Scope,
    ) -> Result<()> {
        let mut add = |keys: &[Value], value, is_member| {
            if draft.add(&[prefix, keys].concat(), value, is_member)? {
                return Ok(Search::More);
            }
            Err(Error::conflict(format!(
                "the rules for {} give one key two different values",
                node.name
            )))
        };
        if node.kind != NodeKind::Single {
            for definition in &node.definitions {
                for branch in &definition.branches {
                    let keys = &branch.block.outputs[..branch.block.outputs.len() - 1];
                    self.solve_branch(branch, &[], scope, &mut |value, slots| {
                        add(&values_of(keys, slots)?, value, definition.adds_member)
                    })?;
                }
            }
        } else if let Some(value) = self.single_value(node, &[], scope)? {
            let first = node
                .definitions
                .iter()
                .flat_map(|definition| &definition.branches)
                .chain(&node.default)
                .next();
            add(&[], value, false).map_err(|error| match first {
                Some(branch) => error.at(branch.place),
                None => error,
            })?;
        }
        for (key, child) in self.program.readable_children(node) {
            let prefix = [prefix, std::slice::from_ref(key)].concat();
            self.deeper(|| self.add_rules(&self.program.nodes[child], &prefix, draft, scope))?;
        }
        Ok(())
    }
}
