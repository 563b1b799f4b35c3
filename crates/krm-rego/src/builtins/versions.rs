//! Semantic versions. OPA reads more than the `semver` crate does: a `v` first, and leading zeros.

use std::cmp::Ordering;

use super::arguments::is_valid;
use super::{Args, Defined, Outcome, Table};

pub(super) const TABLE: Table = &[
    ("semver.is_valid", "any -> boolean", |args| {
        is_valid(version_at(args, 0))
    }),
    ("semver.compare", "string, string -> number", |args| {
        let order: Ordering = version_at(args, 0)?.cmp(&version_at(args, 1)?);
        Ok((order as i64).into())
    }),
];

/// The fields and variants of these types are in the order of their precedence.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Version<'a> {
    numbers: [i64; 3],
    stage: Stage<'a>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Stage<'a> {
    Preview(Vec<Identifier<'a>>),
    Release,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Identifier<'a> {
    Number(i64),
    Text(&'a str),
}

fn version_at<'a>(args: &Args<'a>, position: usize) -> Outcome<Version<'a>> {
    parse(args.text(position)?).defined()
}

fn parse(text: &str) -> Option<Version<'_>> {
    let text = text.strip_prefix('v').unwrap_or(text);
    let (text, build) = text.split_once('+').unwrap_or((text, ""));
    let (core, preview) = text.split_once('-').unwrap_or((text, ""));
    let numbers: Vec<i64> = core
        .split('.')
        .map(|number| number.parse().ok())
        .collect::<Option<_>>()?;
    if !build.is_empty() {
        identifiers(build)?;
    }
    let stage = if preview.is_empty() {
        Stage::Release
    } else {
        Stage::Preview(identifiers(preview)?)
    };
    Some(Version {
        numbers: numbers.try_into().ok()?,
        stage,
    })
}

fn identifiers(text: &str) -> Option<Vec<Identifier<'_>>> {
    let identifiers = text.split('.').map(|part| {
        let is_valid =
            !part.is_empty() && part.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
        let number = part.parse().ok().filter(|_| !part.starts_with('-'));
        is_valid.then(|| number.map_or(Identifier::Text(part), Identifier::Number))
    });
    identifiers.collect()
}
