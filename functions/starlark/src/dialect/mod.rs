//! What it takes for the `starlark` crate to run scripts as starlark-go does.
//!
//! The source is rewritten for the syntax that the crate lacks, and so that some operators and methods call functions of
//! ours. Built-ins that differ are replaced.

mod globals;
mod interpolate;
mod methods;
mod rewrite;
mod text;
mod tokens;

pub(crate) use self::globals::{GLOBALS, Log};
pub(crate) use self::rewrite::Program;
pub(crate) use self::text::float_to_str;

/// The start of the names that the rewriting adds.
pub(crate) const HIDDEN: &str = "__krm_";
