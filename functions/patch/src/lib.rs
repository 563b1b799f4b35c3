//! Applies kustomize's `patches`, so that a second run changes nothing.
//!
//! ```
//! let input = "
//! kind: ResourceList
//! items: [{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 1}}]
//! functionConfig:
//!   apiVersion: fn.kpt.dev/v1alpha1
//!   kind: Patch
//!   patches: [{target: {name: web}, patch: {spec: {replicas: 3}}}]
//! ";
//! let output = krm_sdk::run(&krm_patch::FUNCTION, &krm_sdk::Context::new(), input);
//! assert!(output.text.contains("spec: {replicas: 3}"));
//! ```

mod change;
mod config;
mod json;
mod keyed;
mod leftovers;
mod pointer;
mod strategic;
mod target;
mod writer;

use std::collections::HashSet;

use krm_fields::duplicates;
use krm_fields::links::Links;
use krm_fields::types::FieldTypes;
use krm_sdk::annotations::GENERATED_BY;
use krm_sdk::query::Identities;
use krm_sdk::{
    ConfigMapData, ConfigRules, Context, Error, Function, Generator, KubeObject, Result, Results,
    UnknownFields,
};

use crate::change::{Change, Fate};
use crate::config::Patch;
use crate::writer::Writer;

/// The function, with its docs and what it needs from a host.
pub const FUNCTION: Function = Function::of_generator::<Patch>(
    krm_sdk::docs!()
        .named("patch")
        .with_schema(include_str!("../schema.json")),
)
.with_list_members();

impl Generator for Patch {
    fn config_rules() -> ConfigRules {
        // A misspelt field of a target would widen the patch.
        ConfigRules::new()
            .config_map(ConfigMapData::Refused)
            .unknown_fields(UnknownFields::Deny)
            .required("`FunctionConfig` is not given; give `fn.kpt.dev/v1alpha1 Patch`")
    }

    fn generate(
        &self,
        context: &Context,
        items: &mut Vec<KubeObject>,
        results: &mut Results,
    ) -> Result<()> {
        let mut changes = Vec::new();
        for (number, entry) in self.patches.iter().enumerate() {
            changes.extend(
                Change::all_of(entry, number).map_err(|error| in_entry(error, number, context))?,
            );
        }
        let before = items.clone();
        let Pass {
            deleted, lasting, ..
        } = self.apply(context, &changes, items, results)?;
        leftovers::warn(&before, items, results);
        follow_renames(context, &before, items, results)?;
        let mut is_deleted = deleted.into_iter();
        items.retain(|_| is_deleted.next() != Some(true));
        changes.retain(|change| lasting.contains(&change.number));
        if self.patches.iter().all(|entry| entry.is_repeatable()) {
            self.check_that_it_settles(context, &changes, items)?;
        }
        Ok(())
    }
}

/// What one pass over the patches did to each item.
struct Pass {
    deleted: Vec<bool>,
    /// The number of the last entry that changed it.
    editors: Vec<usize>,
    /// The entries that were applied to an item which no generator rebuilds.
    lasting: HashSet<usize>,
}

impl Patch {
    /// A deleted item stays in the list, so that the others keep their positions.
    fn apply(
        &self,
        context: &Context,
        changes: &[Change<'_>],
        items: &mut [KubeObject],
        results: &mut Results,
    ) -> Result<Pass> {
        let mut pass = Pass {
            deleted: vec![false; items.len()],
            editors: vec![0; items.len()],
            lasting: HashSet::new(),
        };
        let (types, mut identities) = (FieldTypes::of(items), Identities::of(items));
        for change in changes {
            let blame = |error| in_entry(error, change.number, context);
            for position in
                target::find(change, items, &identities, &pass.deleted, results).map_err(blame)?
            {
                context.check_deadline()?;
                let old = items[position].clone();
                if old.annotation(GENERATED_BY).is_none() {
                    pass.lasting.insert(change.number);
                }
                let item = &mut items[position];
                let mut writer = Writer::new(&old, &types, &self.merge_keys, results);
                let fate = change.apply(item, &mut writer).map_err(blame)?;
                pass.deleted[position] = fate == Fate::Deleted;
                if pass.deleted[position] || *item != old {
                    pass.editors[position] = change.number;
                }
                identities.refresh(position, item);
            }
        }
        Ok(pass)
    }

    /// A render reads its own output, so the patches must leave that as it is.
    fn check_that_it_settles(
        &self,
        context: &Context,
        changes: &[Change<'_>],
        items: &[KubeObject],
    ) -> Result<()> {
        const ADVICE: &str = "if the output is never patched again, set `repeatable: false`";
        let mut again = items.to_vec();
        let pass = self.apply(context, changes, &mut again, &mut Results::new());
        let pass = pass.map_err(|error| {
            error.reword(|reason| format!("a second run would fail: {reason}; {ADVICE}"))
        })?;
        match (0..items.len())
            .find(|&position| pass.deleted[position] || again[position] != items[position])
        {
            None => Ok(()),
            Some(position) => {
                let error = Error::new(format!(
                    "a second run would change this resource again; {ADVICE}"
                ));
                Err(in_entry(
                    error.about(&items[position]),
                    pass.editors[position],
                    context,
                ))
            }
        }
    }
}

/// Says which entry failed. An error that is about no item points at that entry.
fn in_entry(error: Error, number: usize, context: &Context) -> Error {
    let entry = format!("patches[{number}]");
    let error = error.note(format_args!("in {entry}"));
    match context.config() {
        Some(config) if error.finding().resource_ref.is_none() => error.at(config, entry.as_str()),
        _ => error,
    }
}

fn follow_renames(
    context: &Context,
    before: &[KubeObject],
    items: &mut [KubeObject],
    results: &mut Results,
) -> Result<()> {
    // A patch may have moved a reference inside its list, so the links are read from the patched
    // resources, under their old names.
    let (mut unrenamed, mut has_renames) = (items.to_vec(), false);
    for (item, old) in unrenamed.iter_mut().zip(before) {
        if (item.name(), item.namespace()) != (old.name(), old.namespace()) {
            has_renames = true;
            item.set_name(old.name())?;
            item.set_namespace(old.namespace().unwrap_or_default())?;
        }
    }
    if has_renames {
        duplicates::report(before, items, results);
        Links::of(&unrenamed).follow(context, items, "", results)?;
    }
    Ok(())
}

#[test]
fn the_schema_file_is_current() {
    let schema = krm_sdk::schema::of_generator::<Patch>();
    krm_sdk::schema::assert_file_is_current("schema.json", &schema);
}
