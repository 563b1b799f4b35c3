//! Fetches kpt packages from git, and updates them without losing a local edit.
//!
//! An update compares three versions of a package: the *base* is the commit that was last fetched,
//! *upstream* is the new commit, and *local* is what is on disk. [`merge`] does that, and knows
//! nothing of git. A [`Session`] does what the commands of `krm pkg` do.

mod commands;
mod git;
mod kptfile;
pub mod merge;
mod plan;
mod records;
mod rendered;
mod source;

pub use crate::commands::{Comparison, Mode, Session, init};
pub use crate::kptfile::Strategy;
