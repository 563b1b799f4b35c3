//! HCL's native syntax, with Terraform's values and functions.
//!
//! ```
//! use hcl_lang::{Evaluator, Scope, Sources, Value};
//!
//! let mut sources = Sources::default();
//! let body = sources.parse("main.hcl", r#"size = "${upper(unit)}: ${0.1 + 0.2}""#).unwrap();
//! let mut scope = Scope::new();
//! scope.define("unit", "gb".into());
//! let (value, errors) = Evaluator::new().evaluate(&body.attributes[0].value, &scope);
//! assert_eq!((value, errors), (Value::from("GB: 0.3"), vec![]));
//! ```
//!
//! - [`Sources`] parses files into [`syntax`] trees, and turns a [`Span`] back into a place.
//! - An [`Evaluator`] gives each expression a [`Value`] *and* its [`Diagnostic`]s, since what fails leaves only its own
//!   part of a value unknown.
//! - An unknown value carries [`Facts`], such as the range of a number.
//! - [`functions`] are the built-ins, and an [`Extension`] adds more. [`limits`] states what is refused.

mod eval;
mod format;
pub mod functions;
pub mod limits;
mod source;
pub mod syntax;
mod value;

pub use crate::eval::{Evaluator, Extension, Scope};
pub use crate::format::format;
pub use crate::source::{Diagnostic, Sources, Span};
pub use crate::value::{Elements, Facts, Fields, Number, Text, Type, Value};
