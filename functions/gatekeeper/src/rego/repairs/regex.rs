//! The `regex` built-ins of `regorus` follow Rust's rules, where `\d` matches the digits of every
//! script. These follow Go's.

use std::rc::Rc;

use krm_gocompat::Regex;
use regorus::Value;

use super::{Builtin, as_text};

pub(super) const BUILTINS: &[Builtin] = &[
    ("regex.match", 2, is_match),
    ("regex.is_valid", 1, |args| {
        Some(pattern(&args[0]).is_some().into())
    }),
    ("regex.split", 2, split),
    ("regex.replace", 3, |args| {
        let replaced = pattern(&args[1])?.replace_all(as_text(&args[0])?, as_text(&args[2])?);
        Some(replaced.as_ref().into())
    }),
    ("regex.find_n", 3, |args| {
        let pattern = pattern(&args[0])?;
        let found = pattern.find_iter(as_text(&args[1])?).take(limit(&args[2])?);
        Some(array(found.map(|found| found.as_str())))
    }),
    ("regex.find_all_string_submatch_n", 3, |args| {
        let pattern = pattern(&args[0])?;
        let found = pattern
            .captures_iter(as_text(&args[1])?)
            .take(limit(&args[2])?);
        Some(array(found.map(|groups| {
            array(
                groups
                    .iter()
                    .map(|group| group.map_or("", |group| group.as_str())),
            )
        })))
    }),
    ("regex.template_match", 4, template_match),
];

fn pattern(value: &Value) -> Option<Rc<Regex>> {
    krm_cel::cached_regex(as_text(value)?).ok()
}

/// A negative limit is no limit.
fn limit(value: &Value) -> Option<usize> {
    Some(usize::try_from(value.as_i64().ok()?).unwrap_or(usize::MAX))
}

fn array(items: impl IntoIterator<Item = impl Into<Value>>) -> Value {
    items
        .into_iter()
        .map(Into::into)
        .collect::<Vec<Value>>()
        .into()
}

pub(super) fn is_match(args: &[Value]) -> Option<Value> {
    Some(pattern(&args[0])?.is_match(as_text(&args[1])?).into())
}

/// In Go an empty match at either end of the text does not split it.
fn split(args: &[Value]) -> Option<Value> {
    let (pattern, text) = (pattern(&args[0])?, as_text(&args[1])?);
    let (mut pieces, mut start) = (Vec::new(), 0);
    for found in pattern.find_iter(text) {
        if found.end() > 0 && found.start() < text.len() {
            pieces.push(&text[start..found.start()]);
            start = found.end();
        }
    }
    pieces.push(&text[start..]);
    Some(array(pieces))
}

/// The template is literal text, with patterns between the two delimiters.
fn template_match(args: &[Value]) -> Option<Value> {
    let delimiter = |value| as_text(value)?.parse::<char>().ok();
    let (open, close) = (delimiter(&args[2])?, delimiter(&args[3])?);
    let (mut pattern, mut depth) = (String::from("^"), 0_usize);
    for c in as_text(&args[0])?.chars() {
        if c == close {
            depth = depth.checked_sub(1)?;
        }
        match depth {
            0 if c == open => pattern.push('('),
            0 if c == close => pattern.push(')'),
            0 => pattern.push_str(&format!("\\x{{{:x}}}", u32::from(c))),
            _ => pattern.push(c),
        }
        if c == open {
            depth += 1;
        }
    }
    is_match(&[(pattern + "$").into(), args[1].clone()])
}
