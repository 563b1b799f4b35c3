//! Checking a YAML tree against a built-in or custom resource's schema.

mod branches;
mod limits;
mod object;

use krm_sdk::Result;
use krm_sdk::yaml::{NodeRef, Path, Step};

use crate::budget::{Budget, text_weight};
use crate::fault::{Fault, Problem};
use crate::pattern::Patterns;
use crate::schema::Schema;
use crate::types::Types;

/// Keeping a fault takes memory, which the budget must bound too.
const STEPS_PER_FAULT: usize = 10;

pub(crate) fn faults(
    schema: &Schema,
    resource: NodeRef<'_>,
    is_strict: bool,
    patterns: &mut Patterns,
    budget: &mut Budget<'_>,
) -> Result<Vec<Fault>> {
    let mut checker = Checker {
        patterns,
        budget,
        trail: Vec::new(),
        faults: Vec::new(),
    };
    checker.check(schema, resource, Place::new(is_strict, false))?;
    Ok(checker.faults)
}

/// What the surroundings of a value add to its schema.
#[derive(Clone, Copy)]
struct Place<'s> {
    is_strict: bool,
    is_optional: bool,
    /// In a branch, the schema that says which fields have a default or may be null.
    enclosing: Option<&'s Schema>,
}

impl Place<'_> {
    /// The place of a resource, a field or an element, which no branch encloses.
    fn new(is_strict: bool, is_optional: bool) -> Self {
        Self {
            is_strict,
            is_optional,
            enclosing: None,
        }
    }
}

/// A step that borrows its key, since most never become part of a fault.
#[derive(Clone, Copy)]
enum Crumb<'v> {
    Key(&'v str),
    Index(usize),
}

struct Checker<'r, 'c, 'v> {
    patterns: &'r mut Patterns,
    budget: &'r mut Budget<'c>,
    trail: Vec<Crumb<'v>>,
    faults: Vec<Fault>,
}

impl<'v> Checker<'_, '_, 'v> {
    fn check(&mut self, schema: &Schema, value: NodeRef<'v>, mut place: Place<'_>) -> Result<()> {
        let schema = schema.resolved();
        self.budget.spend(value.text().map_or(1, text_weight))?;
        let may_be_null = place.is_optional || schema.is_nullable;
        if may_be_null && value.is_null() {
            return Ok(());
        }
        if schema.types != Types::NONE && !schema.types.admits(value) {
            let want = if may_be_null {
                schema.types | Types::NULL
            } else {
                schema.types
            };
            return self.report(Problem::Type {
                got: Types::of(value),
                want,
            });
        }
        self.check_limits(schema, value)?;
        if value.is_mapping() {
            self.check_object(schema, value, place)?;
        } else if value.is_sequence() {
            self.check_array(schema, value, place)?;
        }
        place.is_optional = may_be_null;
        self.check_branches(schema, value, place)
    }

    fn check_array(&mut self, schema: &Schema, array: NodeRef<'v>, place: Place<'_>) -> Result<()> {
        let count = array.len();
        self.budget.spend(count)?;
        self.check_count(schema.item_count, count, "Items")?;
        for (index, item) in array.items().enumerate() {
            let Some(schema) = schema.leading_items.get(index).or(schema.items.as_deref()) else {
                break;
            };
            // A server drops a custom resource's null field, but refuses a null element.
            let refuses_null = place.is_strict && schema.is_custom && !schema.has_default;
            self.trail.push(Crumb::Index(index));
            let is_optional = !(refuses_null && item.is_null());
            self.check(schema, item, Place::new(place.is_strict, is_optional))?;
            self.trail.pop();
        }
        Ok(())
    }

    fn path(&mut self) -> Result<Path> {
        let mut path = Path::new();
        for crumb in &self.trail {
            let (step, steps) = match *crumb {
                Crumb::Key(key) => (Step::from(key), text_weight(key)),
                Crumb::Index(index) => (Step::from(index), 1),
            };
            self.budget.spend(steps)?;
            path.push(step);
        }
        Ok(path)
    }

    fn report(&mut self, problem: impl Into<Problem>) -> Result<()> {
        let (path, problem) = (self.path()?, problem.into());
        let text_steps = match &problem {
            Problem::Unknown(text) | Problem::Other(text) => text_weight(text),
            Problem::Type { .. } => 0,
        };
        self.budget.spend(STEPS_PER_FAULT + text_steps)?;
        self.faults.push(Fault { path, problem });
        Ok(())
    }
}
