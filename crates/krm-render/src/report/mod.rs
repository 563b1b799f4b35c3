//! All that a run tells: events, diagnostics, diffs, statuses and resources as text.

pub(crate) mod diagnostic;
pub(crate) mod diff;
pub(crate) mod event;
pub(crate) mod indentation;
pub(crate) mod output;
mod reporter;
pub(crate) mod status;
