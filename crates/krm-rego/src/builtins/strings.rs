//! Strings. A position counts characters, not bytes.

use super::arguments::texts;
use super::{Args, Defined, Failure, Outcome, Table};
use crate::limits::{check_items, check_string};
use crate::value::{Value, bytes};

pub(super) const TABLE: Table = &[
    ("concat", "string, list<string> -> string", concat),
    ("contains", "string, string -> boolean", |args| {
        Ok(args.text(0)?.contains(args.text(1)?).into())
    }),
    ("startswith", "string, string -> boolean", |args| {
        Ok(args.text(0)?.starts_with(args.text(1)?).into())
    }),
    ("endswith", "string, string -> boolean", |args| {
        Ok(args.text(0)?.ends_with(args.text(1)?).into())
    }),
    (
        "strings.any_prefix_match",
        "string|list<string>, string|list<string> -> boolean",
        |args| any_pair(args, |text, part| text.starts_with(part)),
    ),
    (
        "strings.any_suffix_match",
        "string|list<string>, string|list<string> -> boolean",
        |args| any_pair(args, |text, part| text.ends_with(part)),
    ),
    ("strings.count", "string, string -> number", |args| {
        Ok(args.text(0)?.matches(args.text(1)?).count().into())
    }),
    ("strings.reverse", "string -> string", |args| {
        Ok(args.text(0)?.chars().rev().collect::<String>().into())
    }),
    ("indexof", "string, string -> number", |args| {
        let text = args.text(0)?;
        Ok(text.find(sought(args)?).map_or((-1_i64).into(), |start| {
            text[..start].chars().count().into()
        }))
    }),
    (
        "indexof_n",
        "string, string -> array<number>",
        all_positions,
    ),
    ("substring", "string, number, number -> string", |args| {
        let start = usize::try_from(args.integer(1)?).ok().defined()?;
        let length = usize::try_from(args.integer(2)?).unwrap_or(usize::MAX);
        Ok(args
            .text(0)?
            .chars()
            .skip(start)
            .take(length)
            .collect::<String>()
            .into())
    }),
    ("lower", "string -> string", |args| {
        Ok(args.text(0)?.chars().map(lower).collect::<String>().into())
    }),
    ("upper", "string -> string", |args| {
        Ok(args.text(0)?.chars().map(upper).collect::<String>().into())
    }),
    ("split", "string, string -> array<string>", split),
    ("replace", "string, string, string -> string", |args| {
        let (text, old, new) = (args.text(0)?, args.text(1)?, args.text(2)?);
        check_string(text.matches(old).count().saturating_mul(new.len()))?;
        Ok(text.replace(old, new).into())
    }),
    ("strings.replace_n", "object, string -> string", replace_all),
    ("trim", "string, string -> string", |args| {
        Ok(args.text(0)?.trim_matches(one_of(args.text(1)?)).into())
    }),
    ("trim_left", "string, string -> string", |args| {
        Ok(args
            .text(0)?
            .trim_start_matches(one_of(args.text(1)?))
            .into())
    }),
    ("trim_right", "string, string -> string", |args| {
        Ok(args.text(0)?.trim_end_matches(one_of(args.text(1)?)).into())
    }),
    ("trim_space", "string -> string", |args| {
        Ok(args.text(0)?.trim().into())
    }),
    ("trim_prefix", "string, string -> string", |args| {
        let text = args.text(0)?;
        Ok(text.strip_prefix(args.text(1)?).unwrap_or(text).into())
    }),
    ("trim_suffix", "string, string -> string", |args| {
        let text = args.text(0)?;
        Ok(text.strip_suffix(args.text(1)?).unwrap_or(text).into())
    }),
];

fn one_of(characters: &str) -> impl Fn(char) -> bool {
    let mut sorted: Vec<char> = characters.chars().collect();
    sorted.sort_unstable();
    move |c| sorted.binary_search(&c).is_ok()
}

/// Go maps each character to one character, whatever stands around it.
fn lower(c: char) -> char {
    c.to_lowercase().next().unwrap_or(c)
}

fn upper(c: char) -> char {
    let mut mapped = c.to_uppercase();
    if mapped.len() == 1 {
        mapped.next().unwrap_or(c)
    } else {
        c
    }
}

fn concat(args: &Args<'_>) -> Outcome {
    let (separator, parts) = (args.text(0)?, texts(args.list(1)?)?);
    let separators = separator
        .len()
        .saturating_mul(parts.len().saturating_sub(1));
    check_string(
        parts
            .iter()
            .fold(separators, |length, part| length.saturating_add(part.len())),
    )?;
    Ok(parts.join(separator).into())
}

fn any_pair(args: &Args<'_>, fits: fn(&str, &str) -> bool) -> Outcome {
    let one_or_many = |position: usize| {
        let value = &args.values[position];
        texts(value.as_list().unwrap_or(std::slice::from_ref(value)))
    };
    let (candidates, parts) = (one_or_many(0)?, one_or_many(1)?);
    for text in candidates {
        args.spend(args[1].weight())?;
        if parts.iter().any(|part| fits(text, part)) {
            return Ok(true.into());
        }
    }
    Ok(false.into())
}

/// OPA refuses to search for nothing.
fn sought<'a>(args: &Args<'a>) -> Outcome<&'a str> {
    Some(args.text(1)?)
        .filter(|part| !part.is_empty())
        .defined()
}

/// The matches may overlap.
fn all_positions(args: &Args<'_>) -> Outcome {
    let (text, part) = (args.text(0)?, sought(args)?);
    let mut positions = Vec::new();
    for (position, (start, _)) in text.char_indices().enumerate() {
        args.spend(args[1].weight())?;
        if text[start..].starts_with(part) {
            positions.push(position);
            check_items(positions.len())?;
        }
    }
    Ok(Value::array(positions))
}

fn split(args: &Args<'_>) -> Outcome {
    let (text, separator) = (args.text(0)?, args.text(1)?);
    check_items(text.matches(separator).count())?;
    if separator.is_empty() {
        return Ok(Value::array(text.chars().map(String::from)));
    }
    Ok(Value::array(text.split(separator)))
}

/// One pass over the text. At each byte the first key that matches wins, in the order of the keys.
fn replace_all(args: &Args<'_>) -> Outcome {
    let mut pairs = Vec::new();
    for (old, new) in args.object(0)?.iter() {
        let (Some(old), Some(new)) = (old.as_str(), new.as_str()) else {
            return Err(Failure::Undefined);
        };
        pairs.push((bytes::from_text(old), bytes::from_text(new)));
    }
    // The empty key sorts first. It matches before every other match or byte, and at the end.
    let between = if pairs.first().is_some_and(|(old, _)| old.is_empty()) {
        pairs.remove(0).1
    } else {
        Default::default()
    };
    let text = bytes::from_text(args.text(1)?);
    let (mut replaced, mut rest) = (between.to_vec(), &text[..]);
    while !rest.is_empty() {
        args.spend(args[0].weight())?;
        let found = pairs.iter().find(|(old, _)| rest.starts_with(old));
        let (length, new) = found.map_or((1, &rest[..1]), |(old, new)| (old.len(), &new[..]));
        replaced.extend_from_slice(new);
        replaced.extend_from_slice(&between);
        check_string(replaced.len())?;
        rest = &rest[length..];
    }
    Ok(bytes::to_text(&replaced).into())
}
