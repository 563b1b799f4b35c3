//! Renders kpt packages on disk: reads the files, runs the Kptfiles' pipelines, and writes back only what changed.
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
//! - Running it tells an [`Observer`] of each step, and gives what was [`Rendered`].
//! - [`Changes`] are the files that differ, to show or to commit.

mod changes;
mod commit;
mod diff;
mod external;
pub mod output;
mod parallel;
mod paths;
mod placement;
mod plan;
mod run;
mod secrets;
pub mod status;
mod step;
mod tree;
mod validate;

pub use crate::changes::Changes;
pub use crate::diff::{diff_items, differing_fields};
pub use crate::plan::{Options, Plan};
pub use crate::run::{Observer, Rendered};
pub use crate::step::{Record, Runner, Step};
pub use crate::tree::Tree;
