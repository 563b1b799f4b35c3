//! Orders goals so that each variable has a value before it is read, and makes steps of them.
//!
//! As in OPA, the goals keep the order of the text, except that one which is not ready waits for
//! the next pass. If a pass adds nothing, a variable is *unsafe*.

use std::collections::HashSet;

use super::goals::{Body, Goal, GoalKind};
use crate::error::{Error, Result};
use crate::limits::LoadingBudget;
use crate::program::{Action, Block, Construct, Operand, Pattern, Replacement, Slot, Source, Step};
use crate::syntax::tree::Collection;

pub(super) fn order(
    body: Body,
    names: &[Option<String>],
    argument_count: usize,
    budget: &LoadingBudget,
) -> Result<Block> {
    let is_bound = (0..names.len()).map(|slot| slot < argument_count).collect();
    Order {
        names,
        budget,
        is_bound,
        bound_in_order: Vec::new(),
    }
    .block(body, &[])
}

struct Order<'a> {
    names: &'a [Option<String>],
    budget: &'a LoadingBudget,
    is_bound: Vec<bool>,
    /// So that the end of a nested body can take its values away again.
    bound_in_order: Vec<Slot>,
}

impl Order<'_> {
    /// The slots in `given` have a value from the start.
    fn block(&mut self, body: Body, given: &[Slot]) -> Result<Block> {
        let bound_before = self.bound_in_order.len();
        for slot in given {
            self.bind(*slot);
        }
        let (mut steps, mut waiting) = (Vec::new(), body.goals);
        while !waiting.is_empty() {
            let steps_before = steps.len();
            for goal in std::mem::take(&mut waiting) {
                self.budget.spend(1)?;
                if self.missing(&goal, &body.own_variables).is_empty() {
                    steps.push(self.step(goal)?);
                } else {
                    waiting.push(goal);
                }
            }
            if steps.len() == steps_before {
                return Err(self.stuck(&waiting, &body.own_variables));
            }
        }
        if let Some(slot) = self.unbound(&body.outputs).first() {
            return Err(self.unsafe_variable(*slot));
        }
        for slot in self.bound_in_order.drain(bound_before..) {
            self.is_bound[slot] = false;
        }
        Ok(Block {
            steps,
            outputs: body.outputs,
        })
    }

    fn bind(&mut self, slot: Slot) {
        self.is_bound[slot] = true;
        self.bound_in_order.push(slot);
    }

    fn unsafe_variable(&self, slot: Slot) -> Error {
        let name = self.names[slot].as_deref().unwrap_or("_");
        Error::invalid(format!("var {name} is unsafe: nothing gives it a value"))
    }

    fn stuck(&self, waiting: &[Goal], shared: &HashSet<Slot>) -> Error {
        let named = waiting.iter().find_map(|goal| {
            let slot = self
                .missing(goal, shared)
                .into_iter()
                .find(|slot| self.names[*slot].is_some())?;
            Some(self.unsafe_variable(slot).at(goal.place))
        });
        named.unwrap_or_else(|| Error::invalid("the statements of this body wait for each other"))
    }

    fn unbound<'o>(&self, operands: impl IntoIterator<Item = &'o Operand>) -> Vec<Slot> {
        let mut slots = Vec::new();
        for operand in operands {
            self.add_unbound(operand, &mut slots);
        }
        slots
    }

    fn add_unbound(&self, operand: &Operand, slots: &mut Vec<Slot>) {
        self.budget.count(1);
        match operand {
            Operand::Slot(slot) if !self.is_bound[*slot] => slots.push(*slot),
            Operand::Collection(_, parts) => {
                for part in parts {
                    self.add_unbound(part, slots);
                }
            }
            _ => {}
        }
    }

    /// The unbound slots that matching cannot fill: those in a set, or in a key of an object.
    fn unmatchable(&self, pattern: &Operand) -> Vec<Slot> {
        self.budget.count(1);
        match pattern {
            Operand::Collection(Collection::Set, members) => self.unbound(members),
            Operand::Collection(Collection::Array, items) => items
                .iter()
                .flat_map(|item| self.unmatchable(item))
                .collect(),
            Operand::Collection(Collection::Object, parts) => {
                let entries = parts.chunks_exact(2);
                entries
                    .flat_map(|pair| {
                        [self.unbound([&pair[0]]), self.unmatchable(&pair[1])].concat()
                    })
                    .collect()
            }
            _ => Vec::new(),
        }
    }

    /// The slots that a goal waits for. A nested body waits for those that it shares with this one.
    fn missing(&self, goal: &Goal, shared: &HashSet<Slot>) -> Vec<Slot> {
        let (mut missing, result) = match &goal.kind {
            GoalKind::Unify(left, right) => match (self.unbound([left]), self.unbound([right])) {
                (_, in_right) if in_right.is_empty() => (in_right, Some(left)),
                (in_left, _) if in_left.is_empty() => (in_left, Some(right)),
                (in_left, in_right) => ([in_right, in_left].concat(), None),
            },
            GoalKind::Compute(source, result) => {
                (self.unbound(operands_of(source)), result.as_ref())
            }
            GoalKind::Nested(construct, body, result) => {
                self.budget.count(body.all_variables.len());
                let variables = body.all_variables.iter().copied();
                let mut missing: Vec<_> = variables
                    .filter(|slot| shared.contains(slot) && !self.is_bound[*slot])
                    .collect();
                if let Construct::Every { collection, .. } = construct {
                    self.add_unbound(collection, &mut missing);
                }
                (missing, result.as_ref())
            }
            GoalKind::Index {
                collection,
                key,
                result,
                may_loop,
            } => {
                let in_key = if *may_loop {
                    self.unmatchable(key)
                } else {
                    self.unbound([key])
                };
                ([self.unbound([collection]), in_key].concat(), Some(result))
            }
            GoalKind::Walk { root, result } => (self.unbound([root]), Some(result)),
        };
        missing.extend(
            result
                .into_iter()
                .flat_map(|result| self.unmatchable(result)),
        );
        missing.extend(self.unbound(goal.replacements.iter().filter_map(operand_of)));
        missing
    }

    fn step(
        &mut self,
        Goal {
            place,
            replacements,
            kind,
        }: Goal,
    ) -> Result<Step> {
        let (source, result) = match kind {
            GoalKind::Unify(pattern, value) if self.unbound([&value]).is_empty() => {
                (Source::Lookup(value, Vec::new()), Some(pattern))
            }
            GoalKind::Unify(value, pattern) => (Source::Lookup(value, Vec::new()), Some(pattern)),
            GoalKind::Compute(source, result) => (source, result),
            GoalKind::Nested(construct, body, result) => {
                let block = match construct {
                    Construct::Every { key, value, .. } => self.block(body, &[key, value]),
                    _ => self.block(body, &[]),
                };
                (
                    Source::Nested(construct, block.map_err(|error| error.at(place))?),
                    result,
                )
            }
            GoalKind::Index {
                collection,
                key,
                result,
                ..
            } if self.unbound([&key]).is_empty() => {
                (Source::Lookup(collection, vec![key]), Some(result))
            }
            GoalKind::Index {
                collection,
                key,
                result,
                ..
            } => {
                let (key, value) = (self.pattern(&key), self.pattern(&result));
                return Ok(Step {
                    place,
                    action: Action::Each {
                        collection,
                        key,
                        value,
                    },
                });
            }
            GoalKind::Walk { root, result } => {
                return Ok(Step {
                    place,
                    action: Action::Walk {
                        root,
                        result: self.pattern(&result),
                    },
                });
            }
        };
        let result = result.map_or(Pattern::NotFalse, |result| self.pattern(&result));
        Ok(Step {
            place,
            action: Action::Compute {
                source,
                replacements,
                result,
            },
        })
    }

    /// From here on, the slots of the operand have values.
    fn pattern(&mut self, operand: &Operand) -> Pattern {
        match operand {
            Operand::Slot(slot) if !self.is_bound[*slot] => {
                self.bind(*slot);
                Pattern::Bind(*slot)
            }
            Operand::Collection(Collection::Array, items) => {
                Pattern::Array(items.iter().map(|item| self.pattern(item)).collect())
            }
            Operand::Collection(Collection::Object, parts) if !self.unbound(parts).is_empty() => {
                Pattern::Object(
                    parts
                        .chunks_exact(2)
                        .map(|pair| (pair[0].clone(), self.pattern(&pair[1])))
                        .collect(),
                )
            }
            _ => Pattern::Equal(operand.clone()),
        }
    }
}

fn operands_of(source: &Source) -> Vec<&Operand> {
    match source {
        Source::Lookup(start, keys) => keys.iter().chain([start]).collect(),
        Source::Input(operands)
        | Source::Data(operands)
        | Source::DataKeys(operands)
        | Source::Call(_, operands) => operands.iter().collect(),
        Source::Nested(..) => Vec::new(),
    }
}

fn operand_of(replacement: &Replacement) -> Option<&Operand> {
    match replacement {
        Replacement::Input(_, value)
        | Replacement::Data { value, .. }
        | Replacement::Result(_, value) => Some(value),
        Replacement::Function(..) => None,
    }
}
