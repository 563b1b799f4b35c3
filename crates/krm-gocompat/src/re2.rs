//! RE2's syntax, translated for the `regex` crate.

use std::fmt;

use regex::Regex;

/// Why a pattern is not valid.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PatternError {
    pattern: String,
    reason: String,
}

impl fmt::Display for PatternError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { pattern, reason } = self;
        write!(f, "`{pattern}` is not a valid regular expression: {reason}")
    }
}

impl std::error::Error for PatternError {}

/// Compiles a pattern as Go reads it: `\d`, `\s`, `\w` and `\b` are ASCII, and a stray `{` is itself.
pub fn regex(pattern: &str) -> Result<Regex, PatternError> {
    compile(pattern, &translate(pattern))
}

/// As [`regex()`], but it matches only the whole of a text.
pub fn whole_regex(pattern: &str) -> Result<Regex, PatternError> {
    compile(pattern, &format!("^(?:{})$", translate(pattern)))
}

/// Whether a pattern matches nothing but its own text.
pub fn is_literal(pattern: &str) -> bool {
    !pattern.contains(|c| r"\.^$*+?()[]{}|".contains(c))
}

fn compile(pattern: &str, translated: &str) -> Result<Regex, PatternError> {
    Regex::new(translated).map_err(|error| {
        // The lines before the last show the translation, which the user never wrote.
        let message = error.to_string();
        let last_line = message.lines().last().unwrap_or_default();
        PatternError {
            pattern: pattern.to_owned(),
            reason: last_line.trim_start_matches("error: ").to_owned(),
        }
    })
}

fn translate(pattern: &str) -> String {
    let (mut out, mut rest) = (String::new(), pattern);
    while let Some(c) = take(&mut rest) {
        match c {
            '\\' => escape(&mut rest, &mut out),
            '[' => class(&mut rest, &mut out),
            '{' if !starts_repeat(rest) => out.push_str(r"\{"),
            _ => out.push(c),
        }
    }
    out
}

fn take(rest: &mut &str) -> Option<char> {
    let c = rest.chars().next()?;
    *rest = &rest[c.len_utf8()..];
    Some(c)
}

fn starts_repeat(rest: &str) -> bool {
    let is_digit = |c: char| c.is_ascii_digit();
    let after_least = rest.trim_start_matches(is_digit);
    let after_most = after_least
        .strip_prefix(',')
        .map_or(after_least, |most| most.trim_start_matches(is_digit));
    after_least.len() < rest.len() && after_most.starts_with('}')
}

/// What follows a backslash.
fn escape(rest: &mut &str, out: &mut String) {
    let Some(c) = take(rest) else {
        return out.push('\\');
    };
    let is_octal = |c: char| c.is_digit(8);
    match c {
        'd' => out.push_str("[0-9]"),
        'D' => out.push_str("[^0-9]"),
        's' => out.push_str(r"[\t\n\f\r ]"),
        'S' => out.push_str(r"[^\t\n\f\r ]"),
        'w' => out.push_str("[0-9A-Za-z_]"),
        'W' => out.push_str("[^0-9A-Za-z_]"),
        'b' => out.push_str(r"(?-u:\b)"),
        'B' => out.push_str(r"(?-u:\B)"),
        '<' | '>' => out.push(c),
        'Q' => {
            let (quoted, after) = rest.split_once(r"\E").unwrap_or((rest, ""));
            out.push_str(&regex::escape(quoted));
            *rest = after;
        }
        'p' | 'P' | 'x'
            if let Some((name, after)) =
                rest.strip_prefix('{').and_then(|name| name.split_once('}')) =>
        {
            let negated = name
                .strip_prefix('^')
                .map(|name| (if c == 'p' { 'P' } else { 'p' }, name));
            let (c, name) = negated.unwrap_or((c, name));
            out.push_str(&format!(r"\{c}{{{name}}}"));
            *rest = after;
        }
        // One digit alone would be a back-reference.
        '0'..='7' if c == '0' || rest.starts_with(is_octal) => {
            let (digits, after) =
                rest.split_at(rest.chars().take(2).take_while(|&c| is_octal(c)).count());
            let code = std::iter::once(c)
                .chain(digits.chars())
                .fold(0, |code, c| code * 8 + (c as u32 - 48));
            out.push_str(&format!(r"\x{{{code:x}}}"));
            *rest = after;
        }
        _ => out.extend(['\\', c]),
    }
}

/// What follows a `[`. The `regex` crate has nested classes and set operators, which are plain characters to Go.
fn class(rest: &mut &str, out: &mut String) {
    out.push('[');
    if let Some(after) = rest.strip_prefix('^') {
        out.push('^');
        *rest = after;
    }
    let (mut is_first, mut may_start_range, mut ends_range) = (true, false, false);
    while let Some(c) = take(rest) {
        let mut is_one_character = true;
        match c {
            ']' if !is_first => return out.push(']'),
            '-' if may_start_range && !rest.starts_with(']') => {
                out.push('-');
                (may_start_range, ends_range) = (false, true);
                continue;
            }
            '[' if let Some((name, after)) = rest
                .strip_prefix(':')
                .and_then(|name| name.split_once(":]")) =>
            {
                out.push_str(&format!("[:{name}:]"));
                (*rest, is_one_character) = (after, false);
            }
            '\\' => {
                is_one_character = !rest.starts_with(['d', 'D', 's', 'S', 'w', 'W', 'p', 'P']);
                escape(rest, out);
            }
            _ => out.push_str(&regex::escape(c.encode_utf8(&mut [0; 4]))),
        }
        (is_first, may_start_range, ends_range) = (false, is_one_character && !ends_range, false);
    }
}

#[test]
fn patterns_mean_what_they_do_in_go() {
    let cases = [
        (r"\d+", "٣12", "12"),
        (r"\bb", "éb", "b"),
        (r"a{,2}", "a{,2}", "a{,2}"),
        (r"a{1,2}", "aaa", "aa"),
        (r"\Q.*\E+", "a.**", ".**"),
        (r"\<a\>", "<a>", "<a>"),
        (r"[[a&&b]+", "c[&ab", "[&ab"),
        (r"[]a-c-e]+", "d]b-e", "]b-e"),
        (r"[\w-.]+", " a-b.c", "a-b.c"),
        (r"[^[:alpha:]\s]", "a 1", "1"),
        (r"\p{^Greek}\101", "αAbA", "bA"),
        (r"(?i)É(?P<n>x)", "éX", "éX"),
    ];
    for (pattern, text, found) in cases {
        assert_eq!(
            regex(pattern)
                .unwrap()
                .find(text)
                .map(|found| found.as_str()),
            Some(found),
            "{pattern}"
        );
    }
    assert_eq!(
        regex(r"\d(").unwrap_err().to_string(),
        r"`\d(` is not a valid regular expression: unclosed group"
    );
    assert!(regex(r"(a)\1").is_err() && !whole_regex("a|b").unwrap().is_match("ab"));
}
