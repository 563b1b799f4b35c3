//! Searching and replacing.

use std::cell::RefCell;
use std::rc::Rc;

use krm_gocompat::{Captures, Regex};

use super::signature::{Param::*, *};
use crate::limits::BYTES_PER_STEP;
use crate::{Type, Value};

pub(super) const TABLE: &[Function] = &[
    function(
        "regex",
        &[Str, Str],
        |a| result_type(a).unwrap_or(Type::Any),
        regex,
    ),
    function(
        "regexall",
        &[Str, Str],
        |a| list_of(result_type(a).unwrap_or(Type::Any)),
        regexall,
    ),
    function("replace", &[Str, Str, Str], STRING, replace),
];

const CACHED_PATTERNS: usize = 16;
const MAX_PATTERN_BYTES: usize = 256 << 10;
/// A search needs memory for each group in each state.
const MAX_GROUPS: usize = 1000;
const STEPS_PER_COMPILATION: usize = 200;
/// A search mostly ends soon after its match, but some patterns read to the end of the text for each one.
const BYTES_PER_SEARCH_STEP: usize = 1024;

thread_local! {
    /// The one used last is last.
    static CACHE: RefCell<Vec<(String, Rc<Regex>)>> = const { RefCell::new(Vec::new()) };
}

fn compile(args: &Args, pattern: &str, at: usize) -> Outcome<Rc<Regex>> {
    let too_large = || unfit(at, "the regular expression is too large");
    CACHE.with_borrow_mut(|cache| {
        let entry = match cache.iter().rposition(|(own, _)| own == pattern) {
            Some(index) => cache.remove(index),
            None if pattern.len() > MAX_PATTERN_BYTES => return Err(too_large()),
            None => {
                args.spend(STEPS_PER_COMPILATION + pattern.len())?;
                // The library's error quotes the pattern.
                let regex = krm_gocompat::regex(pattern)
                    .map_err(|_| unfit(at, "it is not a valid regular expression"))?;
                if regex.captures_len() > MAX_GROUPS + 1 {
                    return Err(too_large());
                }
                (pattern.to_owned(), Rc::new(regex))
            }
        };
        if cache.len() == CACHED_PATTERNS {
            cache.remove(0);
        }
        let regex = entry.1.clone();
        cache.push(entry);
        Ok(regex)
    })
}

fn result_type(args: &Args) -> Outcome<Type> {
    let Some(pattern) = args[0].as_str() else {
        return Ok(Type::Any);
    };
    let regex = compile(args, pattern, 0)?;
    match regex.capture_names().flatten().count() {
        named if named == 0 || named == regex.captures_len() - 1 => Ok(groups(&regex, None).ty()),
        _ => Err(unfit(0, "named and unnamed groups cannot be mixed")),
    }
}

fn groups(regex: &Regex, found: Option<&Captures<'_>>) -> Value {
    let group = |at| {
        found
            .and_then(|found| found.get(at))
            .map_or(Value::Null(Type::String), |own| own.as_str().into())
    };
    match regex.capture_names().nth(1) {
        None => group(0),
        Some(None) => Value::tuple((1..regex.captures_len()).map(group)),
        Some(Some(_)) => Value::object(
            regex
                .capture_names()
                .enumerate()
                .filter_map(|(at, name)| Some((name?, group(at)))),
        ),
    }
}

fn checked_groups(regex: &Regex, found: &Captures<'_>) -> Outcome {
    let matched = found.iter().skip(1).flatten();
    check_size(matched.map(|group| group.len()).sum())?;
    Ok(groups(regex, Some(found)))
}

fn regex(args: &Args) -> Outcome {
    result_type(args)?;
    let regex = compile(args, args.text(0), 0)?;
    let found = regex.captures(args.text(1));
    let found = found.ok_or_else(|| failed("the pattern does not match"))?;
    checked_groups(&regex, &found)
}

fn matches<'a>(
    args: &Args,
    regex: &Regex,
    text: &'a str,
) -> impl Iterator<Item = Outcome<Captures<'a>>> {
    regex.captures_iter(text).map(move |found| {
        let left = text.len() - found.get(0).map_or(0, |whole| whole.end());
        args.spend(found.len() + left / BYTES_PER_SEARCH_STEP)
            .map(|()| found)
    })
}

fn regexall(args: &Args) -> Outcome {
    let (ty, regex) = (result_type(args)?, compile(args, args.text(0), 0)?);
    Ok(Value::list(
        ty,
        gather(matches(args, &regex, args.text(1)).map(|found| checked_groups(&regex, &found?)))?,
    ))
}

fn replace(args: &Args) -> Outcome {
    let (text, old, new) = (args.text(0), args.text(1), args.text(2));
    let Some(pattern) = old
        .strip_prefix('/')
        .and_then(|rest| rest.strip_suffix('/'))
    else {
        let count = text.matches(old).count();
        check_size(
            count
                .saturating_mul(new.len())
                .saturating_add(text.len() - count * old.len()),
        )?;
        return Ok(text.replace(old, new).into());
    };
    let (regex, mut out, mut end) = (compile(args, pattern, 1)?, String::new(), 0);
    for found in matches(args, &regex, text) {
        let found = found?;
        let Some(whole) = found.get(0) else { continue };
        append(&mut out, &text[end..whole.start()])?;
        // A template costs time even where it expands to nothing.
        args.spend(new.len() / BYTES_PER_STEP)?;
        expand(&mut out, new, &found)?;
        end = whole.end();
    }
    append(&mut out, &text[end..])?;
    Ok(out.into())
}

/// As Go's `Regexp.Expand`, with a limit on the size.
fn expand(out: &mut String, mut template: &str, found: &Captures<'_>) -> Outcome<()> {
    while let Some((before, after)) = template.split_once('$') {
        append(out, before)?;
        let inner = after.strip_prefix('{').unwrap_or(after);
        let rest = inner.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');
        let name = &inner[..inner.len() - rest.len()];
        let rest = if after.starts_with('{') {
            rest.strip_prefix('}')
        } else {
            Some(rest)
        };
        if let Some(rest) = rest.filter(|_| !name.is_empty()) {
            let index = name
                .parse()
                .ok()
                .filter(|_| name == "0" || !name.starts_with('0'));
            let group = index.map_or_else(|| found.name(name), |index| found.get(index));
            append(out, group.map_or("", |group| group.as_str()))?;
            template = rest;
        } else {
            out.push('$');
            template = after.strip_prefix('$').unwrap_or(after);
        }
    }
    append(out, template)
}
