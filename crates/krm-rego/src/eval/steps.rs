//! Runs the steps of a body, and finds its solutions.

use std::collections::{BTreeMap, BTreeSet};

use super::matching::{value_of, values_of};
use super::scope::Scope;
use super::{Evaluator, OnSolution, Search};
use crate::error::{Error, Result};
use crate::limits::check_items;
use crate::program::{Action, Block, Construct, Pattern, Replacement, Source, Step};
use crate::syntax::tree::Collection;
use crate::value::Value;

impl Evaluator<'_> {
    pub(super) fn solve(
        &self,
        steps: &[Step],
        slots: &mut [Value],
        scope: &Scope,
        found: OnSolution<'_>,
    ) -> Result<Search> {
        self.deeper(|| {
            for (position, step) in steps.iter().enumerate() {
                let Action::Compute {
                    source,
                    replacements,
                    result,
                } = &step.action
                else {
                    // A loop runs the remaining steps itself, once for each of its solutions.
                    let outcome =
                        self.repeat(&step.action, &steps[position + 1..], slots, scope, found);
                    return outcome.map_err(|error| error.at(step.place));
                };
                if !self
                    .holds(source, replacements, result, slots, scope)
                    .map_err(|error| error.at(step.place))?
                {
                    return Ok(Search::More);
                }
            }
            found(slots)
        })
    }

    fn holds(
        &self,
        source: &Source,
        replacements: &[Replacement],
        result: &Pattern,
        slots: &mut [Value],
        scope: &Scope,
    ) -> Result<bool> {
        self.spend(1)?;
        let value = if replacements.is_empty() {
            self.compute(source, slots, scope)?
        } else {
            self.spend(scope.input.weight() + scope.data.weight())?;
            let scope = scope.with(replacements, slots)?;
            self.compute(source, slots, &scope)?
        };
        value.map_or(Ok(false), |value| self.matches(result, value, slots))
    }

    fn repeat(
        &self,
        action: &Action,
        rest: &[Step],
        slots: &mut [Value],
        scope: &Scope,
        found: OnSolution<'_>,
    ) -> Result<Search> {
        match action {
            Action::Each {
                collection,
                key: key_pattern,
                value: value_pattern,
            } => {
                let collection = value_of(collection, slots)?.into_owned();
                for (key, value) in collection.entries() {
                    self.spend(1)?;
                    let fits = self.matches(key_pattern, key, slots)?
                        && self.matches(value_pattern, value.clone(), slots)?;
                    if fits && self.solve(rest, slots, scope, found)? == Search::Enough {
                        return Ok(Search::Enough);
                    }
                }
            }
            Action::Walk { root, result } => {
                let root = value_of(root, slots)?.into_owned();
                for (path, value) in root.walk() {
                    self.spend(path.weight())?;
                    let pair = Value::array([path, value.clone()]).within_limits()?;
                    if self.matches(result, pair, slots)?
                        && self.solve(rest, slots, scope, found)? == Search::Enough
                    {
                        return Ok(Search::Enough);
                    }
                }
            }
            Action::Compute { .. } => {}
        }
        Ok(Search::More)
    }

    fn compute(
        &self,
        source: &Source,
        slots: &mut [Value],
        scope: &Scope,
    ) -> Result<Option<Value>> {
        match source {
            Source::Lookup(start, keys) => self.look_up(&*value_of(start, slots)?, keys, slots),
            Source::Input(keys) => self.look_up(&scope.input, keys, slots),
            Source::Data(path) => self.read_data(&values_of(path, slots)?, scope),
            Source::DataKeys(path) => self.data_keys(&values_of(path, slots)?, scope).map(Some),
            Source::Call(function, arguments) => {
                self.call(*function, &values_of(arguments, slots)?, scope)
            }
            Source::Nested(Construct::Comprehension(kind), block) => self
                .collect(*kind, block, slots, scope)?
                .within_limits()
                .map(Some),
            Source::Nested(Construct::Not, block) => {
                Ok(Some((!self.has_solution(block, slots, scope)?).into()))
            }
            Source::Nested(
                Construct::Every {
                    collection,
                    key,
                    value,
                },
                block,
            ) => {
                let collection = value_of(collection, slots)?.into_owned();
                for entry in collection.entries() {
                    (slots[*key], slots[*value]) = (entry.0, entry.1.clone());
                    if !self.has_solution(block, slots, scope)? {
                        return Ok(None);
                    }
                }
                Ok(Some(collection.is_collection().into()))
            }
        }
    }

    fn has_solution(&self, block: &Block, slots: &mut [Value], scope: &Scope) -> Result<bool> {
        Ok(self.solve(&block.steps, slots, scope, &mut |_| Ok(Search::Enough))? == Search::Enough)
    }

    fn collect(
        &self,
        kind: Collection,
        block: &Block,
        slots: &mut [Value],
        scope: &Scope,
    ) -> Result<Value> {
        let (mut items, mut members, mut entries) = (Vec::new(), BTreeSet::new(), BTreeMap::new());
        self.solve(&block.steps, slots, scope, &mut |slots| {
            let first = value_of(&block.outputs[0], slots)?.into_owned();
            self.spend(first.weight())?;
            match kind {
                Collection::Array => items.push(first),
                Collection::Set => _ = members.insert(first),
                Collection::Object => {
                    let value = value_of(&block.outputs[1], slots)?.into_owned();
                    self.spend(value.weight())?;
                    if *entries.entry(first).or_insert_with(|| value.clone()) != value {
                        return Err(Error::conflict(
                            "this comprehension gives one key two different values",
                        ));
                    }
                }
            }
            check_items(items.len() + members.len() + entries.len())?;
            Ok(Search::More)
        })?;
        Ok(match kind {
            Collection::Array => Value::array(items),
            Collection::Set => Value::set(members),
            Collection::Object => Value::object(entries),
        })
    }
}
