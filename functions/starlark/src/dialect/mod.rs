//! What it takes for the `starlark` crate to run scripts as starlark-go does.
//!
//! The source is rewritten for the syntax that the crate lacks, and so that some operators and methods call functions of
//! ours. Built-ins that differ are replaced.

mod globals;
mod interpolate;
mod methods;
mod reserved;
mod rewrite;
mod text;
mod tokens;

pub(crate) use self::globals::{GLOBALS, Log};
pub(crate) use self::reserved::SUFFIX as RESERVED_SUFFIX;
pub(crate) use self::rewrite::Program;
pub(crate) use self::text::float_to_str;

/// Whether the function stands in for a release up to v0.5.0, whose modules differ in places. The
/// tag `v0.5` is the newest release of its line.
pub(crate) fn is_up_to_v0_5_0(evaluator: &starlark::eval::Evaluator<'_, '_, '_>) -> bool {
    let log = evaluator
        .extra
        .and_then(|extra| extra.downcast_ref::<Log>());
    log.is_some_and(|log| {
        ["v0.3", "v0.4", "v0.5.0"]
            .iter()
            .any(|tag| log.0.tag_is_in(tag))
    })
}

/// The start of the names that the rewriting adds.
pub(crate) const HIDDEN: &str = "__krm_";
