//! Fills in the fields that setter comments mark.
//!
//! ```
//! let input = "
//! kind: ResourceList
//! items:
//! - replicas: 1 # kpt-set: ${count}
//! functionConfig: {data: {count: 3}}
//! ";
//! let output = krm_sdk::run(&apply_setters::FUNCTION, &krm_sdk::Context::new(), input);
//! assert!(output.text.contains("replicas: 3 # kpt-set: ${count}"));
//! ```

mod field;
mod pass;
mod warnings;

use std::collections::BTreeMap;

use krm_fields::audit::report_broken_links;
use krm_sdk::yaml::NodeRef;
use krm_sdk::{Context, Error, Function, KubeObject, ResourceList, Result};

use crate::field::Change;
use crate::pass::Pass;

/// Two passes settle a package whose fields agree with each other.
const MAX_PASSES: usize = 20;

/// The function, with its docs and what it needs from a host.
pub const FUNCTION: Function = Function::new(
    krm_sdk::docs!().with_schema(include_str!("../schema.json")),
    process,
)
.with_list_members();

fn process(context: &Context, list: &mut ResourceList) -> Result<()> {
    apply(context, list).map_err(|error| error.context("failed to apply setters"))
}

type Setters<'a> = BTreeMap<&'a str, NodeRef<'a>>;

fn apply(context: &Context, list: &mut ResourceList) -> Result<()> {
    let setters: Setters<'_> = context.config_data()?.into_iter().collect();
    warnings::about_config(context, &mut list.results);
    // Packages that pin v0.1 rely on it to catch a setters file that is wired wrongly.
    let must_match = context.tag_is_in("v0.1");
    if must_match && setters.is_empty() {
        return Err(Error::new("input setters list cannot be empty"));
    }

    let before = list.items.clone();
    let pass = settle(context, &setters, &before, list)?;
    let has_changes = !pass.changes.is_empty();
    let may_break_links = pass.changes.iter().any(Change::may_break_links);
    for change in pass.changes {
        context.check_deadline()?;
        let item = &before[change.item];
        change.report(item, &mut list.results);
    }
    if may_break_links {
        report_broken_links(context, &before, list);
    }
    warnings::about_unused_setters(
        context,
        &setters,
        &pass.marked_names,
        &before,
        &mut list.results,
    );
    for item in &before {
        context.check_deadline()?;
        warnings::about_near_marks(item, &mut list.results);
    }
    if !has_changes {
        if must_match {
            return Err(Error::new("no matches for the input list of setters"));
        }
        list.results.info("no matches for input setter(s)");
    }
    Ok(())
}

/// Sets the fields so that a second run would change none of them.
///
/// A field whose mark has a setter that is not given depends on what the other fields show, and a
/// pass changes those too. So passes are repeated until one gives the same values as the last.
fn settle(
    context: &Context,
    setters: &Setters<'_>,
    before: &[KubeObject],
    list: &mut ResourceList,
) -> Result<Pass> {
    let mut outcome = Pass::run(context, setters, before, &mut list.items)?;
    if !outcome.may_be_unsettled {
        return Ok(outcome);
    }
    let mut passes = 1;
    loop {
        let next = Pass::run(context, setters, &list.items.clone(), &mut list.items)?;
        let Some(moved) = outcome.continue_with(next) else {
            return Ok(outcome);
        };
        passes += 1;
        if passes == MAX_PASSES {
            let message = "this field changes at every run; give every setter of its mark a value";
            return Err(Error::new(message).at(&list.items[moved.item], &moved.path));
        }
    }
}

#[test]
fn the_schema_file_is_current() {
    let schema = krm_sdk::schema::of_data(&[]);
    krm_sdk::schema::assert_file_is_current("schema.json", &schema);
}
