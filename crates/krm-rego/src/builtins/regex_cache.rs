//! Compiles regular expressions as Go does, and keeps them for the next resource.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use krm_gocompat::Regex;

use super::{Args, Defined, Outcome};
use crate::error::{Error, Result};

const CAPACITY: usize = 256;
const MAX_PATTERN_BYTES: usize = 1 << 20;
const GO_MAX_REPEATS: usize = 1_000;
/// Compiling takes so long that the clock is read each time.
const STEPS_TO_COMPILE: usize = 100_000;

thread_local! {
    /// `None` stands for a pattern that is not valid.
    static COMPILED: RefCell<HashMap<String, Option<Rc<Regex>>>> = RefCell::default();
}

/// Undefined if the pattern is not valid.
pub(super) fn compiled(args: &Args<'_>, pattern: &str) -> Outcome<Rc<Regex>> {
    if let Some(known) = COMPILED.with_borrow(|compiled| compiled.get(pattern).cloned()) {
        return known.defined();
    }
    args.spend(STEPS_TO_COMPILE)?;
    let regex = compile(pattern)?.map(Rc::new);
    COMPILED.with_borrow_mut(|compiled| {
        if compiled.len() == CAPACITY {
            compiled.clear();
        }
        compiled.insert(pattern.to_owned(), regex.clone());
    });
    regex.defined()
}

/// A pattern that Go takes and we cannot is an error. Were it undefined, a violation would vanish.
fn compile(pattern: &str) -> Result<Option<Regex>> {
    let too_large = || {
        Error::limit(
            "a pattern passes the limit of 1 MiB of text, 10 MiB when compiled, or 250 levels",
        )
    };
    if pattern.len() > MAX_PATTERN_BYTES {
        return Err(too_large());
    }
    if only_rust_accepts(pattern) {
        return Ok(None);
    }
    let message = match krm_gocompat::regex(pattern) {
        Ok(regex) => return Ok(Some(regex)),
        Err(error) => error.to_string(),
    };
    let reason = message
        .rsplit("regular expression: ")
        .next()
        .unwrap_or_default();
    if reason.contains("exceed") {
        return Err(too_large());
    }
    if reason.contains("capture group name") || reason.contains("capture group character") {
        return Err(Error::invalid(
            "each group of a pattern needs a name of its own that starts with a letter",
        ));
    }
    Ok(None)
}

/// Go refuses `a**`, more than 1,000 repeats, some flags, and the escapes `\u` and `\U`.
fn only_rust_accepts(pattern: &str) -> bool {
    let (mut rest, mut follows_repeat) = (pattern, false);
    while let Some(c) = rest.chars().next() {
        rest = &rest[c.len_utf8()..];
        let mut is_repeat = matches!(c, '*' | '+' | '?');
        match c {
            '\\' if rest.starts_with(['u', 'U']) => return true,
            '\\' => rest = after_escape(rest),
            '[' => rest = after_class(rest),
            '(' if rest.starts_with('?') => {
                rest = &rest[1..];
                if rest
                    .trim_start_matches(['i', 'm', 's', 'U', '-'])
                    .starts_with(['x', 'u', 'R'])
                {
                    return true;
                }
            }
            '{' if let Some((most, after)) = counted_repeat(rest) => {
                if most > GO_MAX_REPEATS {
                    return true;
                }
                (rest, is_repeat) = (after, true);
            }
            _ => {}
        }
        if is_repeat {
            if follows_repeat {
                return true;
            }
            rest = rest.strip_prefix('?').unwrap_or(rest);
        }
        follows_repeat = is_repeat;
    }
    false
}

/// The greater count of `{2,5}`, and what follows. The brace is already passed.
fn counted_repeat(text: &str) -> Option<(usize, &str)> {
    let after = text.trim_start_matches(|c: char| c.is_ascii_digit() || c == ',');
    let counts = &text[..text.len() - after.len()];
    let (least, most) = counts.split_once(',').unwrap_or((counts, ""));
    let least: usize = least.parse().ok()?;
    let most = if most.is_empty() {
        least
    } else {
        most.parse().ok()?
    };
    Some((least.max(most), after.strip_prefix('}')?))
}

fn after_escape(text: &str) -> &str {
    let after = |end| text.split_once(end).map_or("", |(_, after)| after);
    match text.as_bytes() {
        [b'Q', ..] => after(r"\E"),
        [b'x' | b'p' | b'P', b'{', ..] => after("}"),
        _ => &text[text.chars().next().map_or(0, char::len_utf8)..],
    }
}

fn after_class(text: &str) -> &str {
    let mut rest = text.strip_prefix('^').unwrap_or(text);
    rest = rest.strip_prefix(']').unwrap_or(rest);
    while let Some(c) = rest.chars().next() {
        rest = &rest[c.len_utf8()..];
        match c {
            ']' => break,
            '\\' => rest = after_escape(rest),
            '[' if let Some(name) = rest.strip_prefix(':') => {
                let after_name =
                    name.trim_start_matches(|c: char| c.is_ascii_alphabetic() || c == '^');
                rest = after_name.strip_prefix(":]").unwrap_or(rest);
            }
            _ => {}
        }
    }
    rest
}
