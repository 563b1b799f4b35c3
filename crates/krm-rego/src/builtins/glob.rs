//! OPA's globs, in which `**` crosses delimiters wherever it stands.

use super::regex::literal;
use super::regex_cache::compiled;
use super::{Defined, Table};
use crate::value::Value;

pub(super) const TABLE: Table = &[
    (
        "glob.match",
        "string, null|array<string>, string -> boolean",
        |args| {
            let pattern =
                to_regex(args.text(0)?, &any_but_delimiters(&args[1]).defined()?).defined()?;
            Ok(compiled(args, &pattern)?.is_match(args.text(2)?).into())
        },
    ),
    ("glob.quote_meta", "string -> string", |args| {
        let mut quoted = String::new();
        for c in args.text(0)?.chars() {
            if r"*?\[]{}".contains(c) {
                quoted.push('\\');
            }
            quoted.push(c);
        }
        Ok(quoted.into())
    }),
];

/// Null means no delimiter, and an empty array means the dot.
fn any_but_delimiters(delimiters: &Value) -> Option<String> {
    match delimiters {
        Value::Null => Some(".".to_owned()),
        Value::Array(items) if items.is_empty() => Some("[^.]".to_owned()),
        Value::Array(items) => {
            let characters = items
                .iter()
                .map(|item| item.as_str()?.parse().ok().map(literal));
            Some(format!("[^{}]", characters.collect::<Option<String>>()?))
        }
        _ => None,
    }
}

fn to_regex(glob: &str, any: &str) -> Option<String> {
    let (mut regex, mut open_braces) = ("(?s)^".to_owned(), 0);
    let mut chars = glob.chars().peekable();
    while let Some(c) = chars.next() {
        match c {
            '*' if chars.next_if_eq(&'*').is_some() => regex += ".*",
            '*' => regex.extend([any, "*"]),
            '?' => regex += any,
            '\\' => regex.extend(chars.next().map(literal)),
            '{' => {
                open_braces += 1;
                regex += "(?:";
            }
            ',' if open_braces > 0 => regex += "|",
            '}' if open_braces > 0 => {
                open_braces -= 1;
                regex += ")";
            }
            '[' => {
                regex += if chars.next_if_eq(&'!').is_some() {
                    "[^"
                } else {
                    "["
                };
                regex += &class(&mut chars)?;
                regex += "]";
            }
            _ => regex += &literal(c),
        }
    }
    Some(regex + &")".repeat(open_braces) + "$")
}

/// A class is one range or a list of characters, and never both.
fn class(chars: &mut (impl Iterator<Item = char> + Clone)) -> Option<String> {
    if chars.clone().nth(1) == Some('-') {
        let (low, high) = (chars.next()?, chars.nth(1)?);
        return (chars.next()? == ']').then(|| format!("{}-{}", literal(low), literal(high)));
    }
    let mut list = String::new();
    loop {
        match chars.next()? {
            ']' => return (!list.is_empty()).then_some(list),
            '\\' => list += &literal(chars.next()?),
            c => list += &literal(c),
        }
    }
}
