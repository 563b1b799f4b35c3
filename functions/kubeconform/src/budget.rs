//! A limit on the work of one run. A package brings its own schemas, and schema times data can be vast.

use krm_sdk::yaml::NodeRef;
use krm_sdk::{Context, Error, Result};

/// A step is about the work of checking one value against one schema.
const FIRST_STEPS: usize = 5_000_000;
const STEPS_PER_VALUE: usize = 100;
const BYTES_PER_STEP: usize = 64;
const STEPS_BETWEEN_CLOCK_READS: usize = 10_000;

pub(crate) struct Budget<'a> {
    context: &'a Context,
    left: usize,
    since_clock_read: usize,
}

impl<'a> Budget<'a> {
    pub(crate) fn new(context: &'a Context) -> Self {
        Self {
            context,
            left: FIRST_STEPS,
            since_clock_read: 0,
        }
    }

    /// Adds a resource's share, so that size alone never exhausts the budget.
    pub(crate) fn grant(&mut self, resource: NodeRef<'_>) {
        self.left = self
            .left
            .saturating_add(weight(resource).saturating_mul(STEPS_PER_VALUE));
    }

    pub(crate) fn spend(&mut self, steps: usize) -> Result<()> {
        self.left = (self.left.checked_sub(steps)).ok_or_else(|| {
            Error::new("checking stopped here: the schema takes too much work for this resource")
        })?;
        self.since_clock_read += steps;
        if self.since_clock_read >= STEPS_BETWEEN_CLOCK_READS {
            self.since_clock_read = 0;
            self.context.check_deadline()?;
        }
        Ok(())
    }
}

/// The steps for reading a text.
pub(crate) fn text_weight(text: &str) -> usize {
    1 + text.len() / BYTES_PER_STEP
}

/// The steps for reading all of a value.
pub(crate) fn weight(value: NodeRef<'_>) -> usize {
    match value.text() {
        Some(text) => text_weight(text),
        None if value.is_sequence() => 1 + value.items().map(weight).sum::<usize>(),
        None => {
            1 + value
                .pairs()
                .map(|(key, value)| weight(key) + weight(value))
                .sum::<usize>()
        }
    }
}
