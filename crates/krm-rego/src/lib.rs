//! Rego, the policy language of OPA, in its versions 0 and 1.
//!
//! A [`Module`] is parsed from text, and modules are compiled into a [`Program`]. As in OPA, a
//! built-in function that gets a bad argument is undefined. Passing a limit is always an [`Error`].
//! The limits on nesting are chosen for a stack of 64 MiB, which `krm-watch` gives its work.
//!
//! ```
//! use krm_rego::{Module, Program, Query, Value, Version};
//!
//! let text = "package shop\ntotal := sum([price | some price in input])";
//! let program = Program::compile(&[Module::parse(0, text, Version::V1)?])?;
//! let query = Query::new(Value::from(&serde_json::json!([0.1, 0.2])));
//! let total = program.evaluate(&["shop", "total"], &query)?;
//! assert_eq!(total, Some(Value::from(&serde_json::json!(0.3))));
//! # Ok::<(), krm_rego::Error>(())
//! ```

mod builtins;
mod compile;
mod error;
mod eval;
mod limits;
mod program;
mod syntax;
mod types;
mod value;

pub use crate::error::{Error, ErrorKind, Place, Result};
pub use crate::eval::Query;
pub use crate::program::Program;
pub use crate::syntax::{DataUse, Import, Module, Version};
pub use crate::value::{Array, Number, Object, Set, Value};
