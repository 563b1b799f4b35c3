//! OPA's globs, in which `**` crosses delimiters wherever it stands.

use regorus::Value;

use crate::rego::repairs::{Builtin, as_text};

pub(super) const BUILTINS: &[Builtin] = &[("glob.match", 3, |args| {
    let pattern = to_regex(as_text(&args[0])?, &any_but_delimiters(&args[1])?)?;
    Some(
        krm_cel::cached_regex(&pattern)
            .ok()?
            .is_match(as_text(&args[2])?)
            .into(),
    )
})];

fn literal(c: char) -> String {
    format!("\\x{{{:x}}}", u32::from(c))
}

/// Null means no delimiter, and an empty array means the dot.
fn any_but_delimiters(delimiters: &Value) -> Option<String> {
    if *delimiters == Value::Null {
        return Some(".".to_owned());
    }
    let mut class = String::new();
    for delimiter in delimiters.as_array().ok()?.iter() {
        class += &literal(as_text(delimiter)?.parse().ok()?);
    }
    Some(format!(
        "[^{}]",
        if class.is_empty() { "." } else { &class }
    ))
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
