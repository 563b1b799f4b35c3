//! One visit to every marked field.

use std::cell::LazyCell;
use std::collections::{BTreeSet, HashMap};

use krm_fields::types::FieldTypes;
use krm_sdk::yaml::Step;
use krm_sdk::{Context, KubeObject, Result};
use krm_setters::visit_marks;

use crate::Setters;
use crate::field::{Change, Field, given_texts};

#[derive(Default)]
pub(crate) struct Pass {
    /// One for each field that refers to a given setter, in order.
    pub(crate) changes: Vec<Change>,
    /// Every setter that a mark refers to, given or not.
    pub(crate) marked_names: BTreeSet<String>,
    /// Whether the pass may have changed what it went by: the values that other fields show of a
    /// setter that is not given, or the schemas that give fields their types.
    pub(crate) may_be_unsettled: bool,
}

impl Pass {
    /// `before` is a copy of `items`.
    pub(crate) fn run(
        context: &Context,
        setters: &Setters<'_>,
        before: &[KubeObject],
        items: &mut [KubeObject],
    ) -> Result<Self> {
        let mut pass = Self::default();
        let types = FieldTypes::of(before);
        // Most runs give every setter, and never need these.
        let mut shown = None;
        for (position, item) in items.iter_mut().enumerate() {
            context.check_deadline()?;
            let resource_type = LazyCell::new(|| types.of_resource(&before[position]));
            visit_marks(item, |trail, entry, pattern| {
                context.check_deadline()?;
                for name in pattern.names() {
                    if !pass.marked_names.contains(name) {
                        pass.marked_names.insert(name.to_owned());
                    }
                }
                let is_given = |name| setters.contains_key(name);
                if !pattern.names().any(is_given) {
                    return Ok(());
                }
                if shown.is_none() && !pattern.names().all(is_given) {
                    shown = Some(ShownValues::of(context, setters, before)?);
                }
                let field = Field {
                    item: &before[position],
                    position,
                    resource_type: &resource_type,
                    trail,
                    pattern,
                    setters,
                    shown: shown.as_ref(),
                };
                pass.changes.push(field.set(entry.value_mut())?);
                Ok(())
            })?;
        }
        let may_change_types = |change: &Change| {
            before[change.item].kind() == "CustomResourceDefinition"
                || matches!(change.path.steps().last(), Some(Step::Key(key)) if key == "apiVersion" || key == "kind")
        };
        pass.may_be_unsettled = shown.is_some() || pass.changes.iter().any(may_change_types);
        Ok(pass)
    }

    /// Takes over the values of a later pass, and returns the first field that it changed again.
    pub(crate) fn continue_with(&mut self, later: Self) -> Option<&Change> {
        let mut first_moved = None;
        for (index, (change, later)) in self.changes.iter_mut().zip(later.changes).enumerate() {
            if change.new != later.new {
                change.new = later.new;
                first_moved.get_or_insert(index);
            }
        }
        self.changes.get(first_moved?)
    }
}

/// What the marked fields show, without doubt, of the present values of their setters.
pub(crate) struct ShownValues {
    /// `None` for a setter about which two fields disagree.
    by_name: HashMap<String, Option<String>>,
}

impl ShownValues {
    fn of(context: &Context, setters: &Setters<'_>, items: &[KubeObject]) -> Result<Self> {
        let mut by_name = HashMap::<String, Option<String>>::new();
        for item in items {
            context.check_deadline()?;
            visit_marks(&mut item.clone(), |_, entry, pattern| {
                context.check_deadline()?;
                let text = entry.value().view().text().unwrap_or_default();
                for (name, value) in pattern.certain_values(text, &given_texts(pattern, setters)) {
                    let known = by_name.entry(name.to_owned());
                    known
                        .or_insert_with(|| Some(value.to_owned()))
                        .take_if(|known| known != value);
                }
                Ok(())
            })?;
        }
        Ok(Self { by_name })
    }

    pub(crate) fn get(&self, name: &str) -> Option<&str> {
        self.by_name.get(name)?.as_deref()
    }
}
