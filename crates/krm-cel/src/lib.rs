//! CEL as Kubernetes and kpt run it, on the `cel` crate.
//!
//! - [`Validator`] is the part that a ValidatingAdmissionPolicy and a Gatekeeper template share:
//!   match conditions, variables and validations.
//! - [`step_condition`] evaluates the `when` of a step in a Kptfile.
//!
//! ```
//! use krm_core::{Context, KubeObject};
//!
//! let items = [KubeObject::new("v1", "ConfigMap", "settings")];
//! let when = "resources.exists(r, r.kind == 'ConfigMap')";
//! assert!(krm_cel::step_condition(&Context::new(), when, &items)?);
//! # Ok::<(), krm_core::Error>(())
//! ```
//!
//! This crate bounds the passes of an expression's loops. Run a [`Validator`] under a
//! [`krm_watch::Watch`], which bounds its time and memory.

mod check;
mod condition;
mod expression;
mod library;
mod names;
mod overloads;
mod patterns;
mod rewrite;
mod syntax;
mod types;
mod validator;
mod value;

pub use crate::condition::step_condition;
pub use crate::names::{is_identifier, is_qualified_name, report_invalid_labels};
pub use crate::patterns::cached_regex;
pub use crate::validator::{Failure, PolicyKind, Validator, Verdict};
pub use crate::value::{Value, to_json};
