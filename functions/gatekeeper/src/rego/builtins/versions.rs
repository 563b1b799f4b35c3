//! Semantic versions. OPA also reads one that starts with `v`, or has zeros before a number.

use regorus::Value;
use semver::Version;

use crate::rego::repairs::{Builtin, as_text};

pub(super) const BUILTINS: &[Builtin] = &[
    ("semver.is_valid", 1, |args| {
        Some(parse(&args[0]).is_some().into())
    }),
    ("semver.compare", 2, |args| {
        Some((parse(&args[0])?.cmp_precedence(&parse(&args[1])?) as i64).into())
    }),
];

fn parse(version: &Value) -> Option<Version> {
    let text = as_text(version)?;
    let text = text.strip_prefix('v').unwrap_or(text);
    let (core, rest) = text.split_at(text.find(['-', '+']).unwrap_or(text.len()));
    let numbers = core
        .split('.')
        .map(|number| Some(number.parse::<i64>().ok()?.to_string()));
    (numbers.collect::<Option<Vec<_>>>()?.join(".") + rest)
        .parse()
        .ok()
}
