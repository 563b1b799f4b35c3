//! Regular expressions, in Go's syntax.

use std::rc::Rc;

use cel::common::value::CowVal;
use krm_gocompat::Regex;

use super::arguments::{Result, Returned, as_integer, as_text, fault, flag, list_of_texts, text};
use super::{Definition, function, method};

pub(super) const MATCHES: &[Definition] = &[
    function("matches", 2, |args| matches(&args)),
    method("matches", 1, |args| matches(&args)),
];

pub(super) const FIND: &[Definition] = &[
    method("find", 1, |args| {
        let found = pattern(&args[1])?.find(as_text(&args[0])?);
        text(found.map_or("", |found| found.as_str()))
    }),
    method("findAll", 1, |args| find_all(&args, -1)),
    method("findAll", 2, |args| find_all(&args, as_integer(&args[2])?)),
];

fn pattern(value: &CowVal<'_, '_>) -> Result<Rc<Regex>> {
    crate::cached_regex(as_text(value)?).map_err(fault)
}

fn matches<'b, 'v>(args: &[CowVal<'_, '_>]) -> Returned<'b, 'v> {
    flag(pattern(&args[1])?.is_match(as_text(&args[0])?))
}

/// A negative limit is no limit.
fn find_all<'b, 'v>(args: &[CowVal<'_, '_>], limit: i64) -> Returned<'b, 'v> {
    let pattern = pattern(&args[1])?;
    let found = pattern
        .find_iter(as_text(&args[0])?)
        .map(|found| found.as_str());
    Ok(list_of_texts(found.take(usize::try_from(limit).unwrap_or(usize::MAX))).into())
}
