//! `regex.*`.

use super::arguments::is_valid;
use super::regex_cache::compiled;
use super::{Args, Defined, Outcome, Table};
use crate::limits::{check_items, check_string};
use crate::value::Value;

pub(super) const TABLE: Table = &[
    ("regex.match", "string, string -> boolean", is_match),
    ("regex.is_valid", "string -> boolean", |args| {
        is_valid(args.text(0).and_then(|pattern| compiled(args, pattern)))
    }),
    ("regex.split", "string, string -> array<string>", split),
    ("regex.replace", "string, string, string -> string", replace),
    (
        "regex.find_n",
        "string, string, number -> array<string>",
        |args| {
            let regex = compiled(args, args.text(0)?)?;
            let found = regex.find_iter(args.text(1)?).take(limit(args)?);
            collect(args, found.map(|found| found.as_str().into()))
        },
    ),
    (
        "regex.find_all_string_submatch_n",
        "string, string, number -> array<array>",
        |args| {
            let regex = compiled(args, args.text(0)?)?;
            let found = regex.captures_iter(args.text(1)?).take(limit(args)?);
            collect(
                args,
                found.map(|groups| {
                    Value::array(
                        groups
                            .iter()
                            .map(|group| group.map_or("", |group| group.as_str())),
                    )
                }),
            )
        },
    ),
    (
        "regex.template_match",
        "string, string, string, string -> boolean",
        template_match,
    ),
];

/// A pattern for exactly this character, inside or outside a class.
pub(super) fn literal(c: char) -> String {
    format!("\\x{{{:x}}}", u32::from(c))
}

/// A negative limit is no limit.
fn limit(args: &Args<'_>) -> Outcome<usize> {
    Ok(usize::try_from(args.integer(2)?).unwrap_or(usize::MAX))
}

fn collect(args: &Args<'_>, found: impl Iterator<Item = Value>) -> Outcome {
    let mut items = Vec::new();
    for item in found {
        args.spend(args[1].weight())?;
        items.push(item);
        check_items(items.len())?;
    }
    Ok(Value::array(items))
}

pub(super) fn is_match(args: &Args<'_>) -> Outcome {
    let text = args.text(1)?;
    Ok(compiled(args, args.text(0)?)?.is_match(text).into())
}

/// In Go an empty match at the start does not split, and a match that starts at the end leaves no piece.
fn split(args: &Args<'_>) -> Outcome {
    let (pattern, text) = (args.text(0)?, args.text(1)?);
    let regex = compiled(args, pattern)?;
    let (mut pieces, mut start, mut last_match) = (Vec::new(), 0, 0);
    for found in regex.find_iter(text) {
        args.spend(args[1].weight())?;
        if found.end() > 0 {
            pieces.push(&text[start..found.start()]);
            check_items(pieces.len())?;
        }
        (start, last_match) = (found.end(), found.start());
    }
    if last_match < text.len() || (text.is_empty() && !pattern.is_empty()) {
        pieces.push(&text[start..]);
    }
    Ok(Value::array(pieces))
}

fn replace(args: &Args<'_>) -> Outcome {
    let (text, template) = (args.text(0)?, args.text(2)?);
    let regex = compiled(args, args.text(1)?)?;
    let (mut replaced, mut copied) = (String::new(), 0);
    let references = template.matches('$').count();
    for groups in regex.captures_iter(text) {
        let found = groups.get(0).defined()?;
        args.spend(args[0].weight())?;
        check_string(
            replaced
                .len()
                .saturating_add(references.saturating_mul(found.len())),
        )?;
        replaced.push_str(&text[copied..found.start()]);
        groups.expand(template, &mut replaced);
        copied = found.end();
    }
    Ok((replaced + &text[copied..]).into())
}

/// The template is literal text, with patterns between the two delimiters.
fn template_match(args: &Args<'_>) -> Outcome {
    let delimiter = |position| {
        args.text(position)?
            .parse::<char>()
            .ok()
            .filter(char::is_ascii)
            .defined()
    };
    let (open, close) = (delimiter(2)?, delimiter(3)?);
    let (mut pattern, mut depth) = (String::from("^"), 0_usize);
    for c in args.text(0)?.chars() {
        if c == close {
            depth = depth.checked_sub(1).defined()?;
        }
        match depth {
            0 if c == open => pattern.push('('),
            0 if c == close => pattern.push(')'),
            0 => pattern.push_str(&literal(c)),
            _ => pattern.push(c),
        }
        if c == open {
            depth += 1;
        }
    }
    Ok(compiled(args, &(pattern + "$"))?
        .is_match(args.text(1)?)
        .into())
}
