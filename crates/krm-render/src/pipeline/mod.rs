//! From Kptfiles to steps, and the one loop that runs them.

mod executor;
mod generators;
pub(crate) mod options;
pub(crate) mod plan;
mod run;
pub(crate) mod saving;
mod selection;
pub(crate) mod step;
mod unclaimed;
pub(crate) mod validate;
mod when;
pub(crate) mod working_set;
