//! The one reader and writer of folders of resources.
//!
//! `krm` and every function's own program use it, so they cannot disagree about a lock, an ignore
//! file, a list or a signal.
//!
//! ```
//! use krm_package::{Access, Package};
//!
//! let package = Package::read("../../examples/set-image".as_ref(), Access::Read)?.sound()?;
//! let mut items = package.items();
//! items[1].set_label("tier", "front")?;
//! krm_package::check_output(&package.items(), &mut items, None)?;
//! let changes = package.changes(&items)?;
//! assert_eq!(changes.files().len(), 1);
//! // `changes.commit()` would write the file.
//! # Ok::<(), krm_core::Error>(())
//! ```
//!
//! - [`Packages`] finds the packages that a user's paths stand for.
//! - A [`Package`] is the files as they were read. [`loose`] reads what will not be written back.
//! - [`check_output`] gives a function's new resources their files, and refuses what cannot be written.
//! - A [`Ledger`] follows the generated resources, and finds the hand edits that a run would lose.
//! - [`Changes`] are the files that differ, to show or to commit. [`NewFolder`] writes a copy.

mod charts;
mod discovery;
mod file_names;
mod ignore;
pub mod input;
pub mod interrupt;
mod ledger;
mod lock;
pub mod parallel;
pub mod paths;
#[cfg_attr(unix, path = "platform/unix.rs")]
#[cfg_attr(not(unix), path = "platform/windows.rs")]
mod platform;
mod reach;
mod read;
pub mod snapshot;
mod write;

pub use crate::discovery::Packages;
pub use crate::file_names::FileNames;
pub use crate::ledger::{Ledger, Maker, Occasion, Settled};
pub use crate::platform::ordinary_path;
pub use crate::reach::Reach;
pub use crate::read::{Access, File, KPTFILE, Package, Part, loose};
pub use crate::write::{Change, Changes, NewFolder, check_output, check_something_is_left};
