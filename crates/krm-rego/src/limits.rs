//! What is refused, so that no policy can exhaust the stack, the memory or the time.
//! docs/limits.md states each of these.

use std::cell::Cell;
use std::time::{Duration, Instant};

use crate::error::{Error, Result};

pub(crate) const MAX_MODULE_BYTES: usize = 1 << 20;
/// Brackets, bodies, the keys of a reference, and the operators of a chain such as `a + b + c`.
pub(crate) const MAX_SYNTAX_DEPTH: usize = 200;
/// The steps of loading that can grow faster than the text does.
const MAX_LOADING_STEPS: usize = 20_000_000;
/// The loops, rules and calls that are under evaluation at once.
pub(crate) const MAX_EVALUATION_DEPTH: usize = 2_000;
pub(crate) const MAX_VALUE_DEPTH: usize = 1_000;
/// All values inside one value. A part that is shared counts each time, as it does when compared.
pub(crate) const MAX_VALUE_WEIGHT: usize = 100_000_000;
const MAX_ITEMS: usize = 4_000_000;
const MAX_STRING_BYTES: usize = 64 << 20;
pub(crate) const MAX_DIGITS: usize = 40_000;
const STEPS_BETWEEN_CLOCK_CHECKS: usize = 2_000;

pub(crate) fn check_items(count: usize) -> Result<()> {
    if count > MAX_ITEMS {
        return Err(Error::limit(
            "a collection passes the limit of 4,000,000 items",
        ));
    }
    Ok(())
}

pub(crate) fn check_string(bytes: usize) -> Result<()> {
    if bytes > MAX_STRING_BYTES {
        return Err(Error::limit(
            "a string passes the memory limit of 64 MiB for one string",
        ));
    }
    Ok(())
}

pub(crate) fn syntax_too_deep() -> Error {
    Error::limit("the text passes the limit of 200 levels of nesting")
}

pub(crate) fn value_too_deep() -> Error {
    Error::limit("a value passes the limit of 1,000 levels of nesting")
}

pub(crate) fn number_too_long() -> Error {
    Error::limit("a number passes the limit of 40,000 digits")
}

/// Counts the work of loading a policy.
#[derive(Default)]
pub(crate) struct LoadingBudget(Cell<usize>);

impl LoadingBudget {
    /// Counts steps that the next call of `spend` will check.
    pub(crate) fn count(&self, steps: usize) {
        self.0.set(self.0.get().saturating_add(steps));
    }

    pub(crate) fn spend(&self, steps: usize) -> Result<()> {
        self.count(steps);
        if self.0.get() > MAX_LOADING_STEPS {
            return Err(Error::limit(
                "loading the policy passes the limit of 20,000,000 steps",
            ));
        }
        Ok(())
    }
}

/// Ends an evaluation that takes too long. Reading the clock is slow, so it counts steps between.
pub(crate) struct Timer {
    start: Instant,
    limit: Duration,
    is_stopped: fn() -> bool,
    steps: Cell<usize>,
}

impl Timer {
    pub(crate) fn start(limit: Duration, is_stopped: fn() -> bool) -> Self {
        Self {
            start: Instant::now(),
            limit,
            is_stopped,
            steps: Cell::new(0),
        }
    }

    pub(crate) fn spend(&self, steps: usize) -> Result<()> {
        self.steps.set(self.steps.get().saturating_add(steps));
        if self.steps.get() < STEPS_BETWEEN_CLOCK_CHECKS {
            return Ok(());
        }
        self.steps.set(0);
        self.check()
    }

    #[cold]
    fn check(&self) -> Result<()> {
        if (self.is_stopped)() {
            return Err(Error::limit("the policy was told to stop"));
        }
        if self.start.elapsed() > self.limit {
            let seconds = self.limit.as_secs_f64();
            return Err(Error::limit(format!(
                "the policy ran past its time limit of {seconds} seconds"
            )));
        }
        Ok(())
    }
}
