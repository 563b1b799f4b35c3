//! Semantic versions.

use cel::common::value::CowVal;
use semver::{BuildMetadata, Version};

use super::arguments::{Result, Returned, as_flag, as_text, fault, flag, integer, wrong_type};
use super::{Definition, Special, function, method};

pub(super) const FUNCTIONS: &[Definition] = &[
    function("semver", 1, |args| version(&args)),
    function("semver", 2, |args| version(&args)),
    function("isSemver", 1, |args| flag(parse(&args)?.is_some())),
    function("isSemver", 2, |args| flag(parse(&args)?.is_some())),
    method("major", 0, |args| integer(as_version(&args[0])?.major)),
    method("minor", 0, |args| integer(as_version(&args[0])?.minor)),
    method("patch", 0, |args| integer(as_version(&args[0])?.patch)),
];

fn version<'b, 'v>(args: &[CowVal<'_, '_>]) -> Returned<'b, 'v> {
    let version = parse(args)?.ok_or_else(|| fault("the text is not a semantic version"))?;
    Special::Version(version).returned()
}

/// The second argument asks to accept loose forms such as `v1.02`.
fn parse(args: &[CowVal<'_, '_>]) -> Result<Option<Version>> {
    let text = as_text(&args[0])?;
    let parsed = match args.get(1) {
        Some(is_loose) if as_flag(is_loose)? => Version::parse(&normalize(text)),
        _ => Version::parse(text),
    };
    // What follows `+` plays no part in a comparison.
    Ok(parsed.ok().map(|version| Version {
        build: BuildMetadata::EMPTY,
        ..version
    }))
}

fn normalize(text: &str) -> String {
    let text = text.strip_prefix('v').unwrap_or(text);
    let mut parts = Vec::new();
    for mut part in text.splitn(3, '.') {
        while part.starts_with('0') && part[1..].starts_with(|c: char| c.is_ascii_digit()) {
            part = &part[1..];
        }
        parts.push(part);
    }
    parts.resize(3, "0");
    parts.join(".")
}

fn as_version<'a>(value: &'a CowVal<'_, '_>) -> Result<&'a Version> {
    match Special::of(value) {
        Some(Special::Version(version)) => Ok(version),
        _ => Err(wrong_type(value.as_ref(), "a semantic version")),
    }
}
