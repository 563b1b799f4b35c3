//! Renders kpt packages on disk: reads the files, runs the Kptfiles' pipelines, and writes back
//! only what changed.
//!
//! A [`Job`] does all that `krm render` and `krm eval` do, and tells of it in [`Event`]s.
//!
//! ```
//! use krm_render::{Destination, Event, Job, Options, Verdict};
//!
//! let mut job = Job::new(Options::default());
//! job.destination = Destination::Nowhere { checks: true, shows_diff: false };
//! let mut files = Vec::new();
//! let verdict = job.render("../../examples/set-image".as_ref(), &mut |event: Event| {
//!     files.extend(event.diagnostics().filter_map(|found| found.location.clone()));
//! });
//! assert_eq!(verdict, Verdict::Differs);
//! assert!(files[0].file.ends_with(".yaml"));
//! ```
//!
//! Its parts are there for programs that need more control.
//!
//! ```
//! use krm_render::{Options, Plan, Tree};
//!
//! let tree = Tree::of_package("../../examples/set-image".as_ref())?;
//! let rendered = Plan::of(&tree, &Options::default())?.run(tree.items(), &mut ());
//! assert!(rendered.failure.is_none());
//! let changes = tree.changes(&rendered.items)?;
//! assert!(changes.diff().contains("+    image: nginx:1.28"));
//! // `changes.commit()` would write them.
//! # Ok::<(), krm_sdk::Error>(())
//! ```
//!
//! - A [`Tree`] is the files of a package and its subpackages.
//! - A [`Plan`] is their pipelines, checked, with the [`Runner`] of each [`Step`] chosen.
//! - Running a plan tells an [`Observer`] of each step, and gives what was [`Rendered`].
//! - [`Changes`] are the files that differ, to show or to commit.

mod changes;
mod commit;
mod compare;
mod diagnostic;
mod diff;
mod discovery;
mod event;
mod indentation;
mod job;
mod link_check;
mod options;
pub mod output;
mod parallel;
mod paths;
mod placement;
mod plan;
mod restless;
mod run;
mod runner;
mod saving;
mod selection;
pub mod status;
mod step;
mod tree;
mod validate;
mod when;

pub use crate::changes::Changes;
pub use crate::compare::differing_fields;
pub use crate::diagnostic::{Code, Diagnostic, Excerpt, Location, StepRef};
pub use crate::diff::diff_items;
pub use crate::discovery::{Packages, from_working_folder};
pub use crate::event::{Event, PlannedStep, StepOutcome, StepReport, Summary, Totals, Verdict};
pub use crate::indentation::unpack;
pub use crate::job::{Destination, Evaluation, Input, Job};
pub use crate::options::Options;
pub use crate::plan::Plan;
pub use crate::run::{Observer, Rendered};
pub use crate::runner::Runner;
pub use crate::step::{Record, Step};
pub use crate::tree::Tree;
