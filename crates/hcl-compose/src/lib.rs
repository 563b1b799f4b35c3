//! Crossplane compositions in HCL: observed state in, desired state out.
//!
//! ```
//! use hcl_compose::{Program, Request};
//!
//! let program = Program::from_txtar("-- main.hcl --\nresource queue { body = { name = self.name } }\n")?;
//! let outcome = program.evaluate(&Request::default(), &|_| false)?;
//! assert_eq!(outcome.resources["queue"].body.get("name"), Some(&"queue".into()));
//! # Ok::<(), hcl_compose::Fatal>(())
//! ```
//!
//! - A [`Program`] is parsed once, and evaluated for each [`Request`].
//! - The [`Outcome`] has what is desired, and a [`Deferral`] for each block that had to wait. A [`Fatal`] has nothing.
//! - [`Program::analyze`] finds faults without a request, and [`manifests`] shows values as YAML.
//!
//! A thread that parses or evaluates needs [`STACK_BYTES`](hcl_lang::limits::STACK_BYTES).

mod analysis;
mod blocks;
mod candidates;
mod constants;
mod deletions;
mod evaluate;
mod locals;
pub mod manifests;
mod merge;
mod offline;
mod outcome;
mod program;
mod request;
mod requirements;
mod schema;
mod secrets;
pub mod txtar;
mod user_functions;
mod waiting;
mod withheld;

pub use crate::blocks::MAX_RESOURCES;
pub use crate::merge::overlay;
pub use crate::outcome::{Condition, Deferral, Desired, Fatal, Matcher, Outcome, Ready, Selector};
pub use crate::program::Program;
pub use crate::request::{Answers, Observed, Request};
pub use crate::secrets::Secrets;
pub use crate::withheld::Withheld;
