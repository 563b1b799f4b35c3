//! Renders kpt packages: runs the Kptfiles' pipelines, checks the outcome, and reports it.
//!
//! A [`Job`] does all that `krm render` and `krm eval` do, and tells of it in [`Event`]s. It knows
//! no function but those of the registry that it is given.
//!
//! ```
//! use krm_engine::Registry;
//! use krm_render::{Code, Event, Job, Options, Verdict};
//!
//! let job = Job::new(Options::new(Registry::new()));
//! let mut codes = Vec::new();
//! let verdict = job.render("no/such/package".as_ref(), &mut |event: Event| {
//!     codes.extend(event.diagnostics().map(|found| found.code));
//! });
//! assert_eq!((verdict, &codes[..]), (Verdict::Failed, &[Code::CannotRead][..]));
//! ```

mod bases;
mod checks;
mod job;
mod pipeline;
mod report;

pub use krm_core::Code;
pub use krm_core::host::Allowed;

pub use crate::job::{Destination, Evaluation, Input, Job};
pub use crate::pipeline::options::Options;
pub use crate::report::diagnostic::{Diagnostic, Excerpt, Location, StepRef};
#[doc(hidden)]
pub use crate::report::diff::diff_of_file;
pub use crate::report::event::{
    Event, PlannedStep, Skip, StepOutcome, StepReport, Summary, Totals, Verdict,
};
pub use crate::report::indentation::unpack;
