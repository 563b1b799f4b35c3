//! Which styles can hold a string, so that kyaml, the Kubernetes clients and PyYAML all read it back.

use crate::scalar::{digits_and_radix, without_sign, without_underscores};
use crate::{Kind, text};

/// For each byte, where it means nothing to YAML.
const BYTE_CLASSES: [ByteClass; 256] = {
    let (mut classes, mut byte) = ([ByteClass::Other; 256], 0_u8);
    while byte < 128 {
        classes[byte as usize] = match byte {
            b'0'..=b'9' | b'A'..=b'Z' | b'a'..=b'z' | b'/' | b'_' => ByteClass::Word,
            b'-' | b'.' => ByteClass::InsideWord,
            b' ' | b'!' | b'"' | b'$'..=b'9' | b';'..=b'~' => ByteClass::InsideText,
            _ => ByteClass::Other,
        };
        byte += 1;
    }
    classes
};

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum ByteClass {
    Other,
    /// Inside a plain scalar that is not in flow.
    InsideText,
    /// Anywhere but at the start.
    InsideWord,
    /// Anywhere.
    Word,
}

#[inline(always)]
pub(crate) fn starts_word(byte: u8) -> bool {
    BYTE_CLASSES[usize::from(byte)] == ByteClass::Word
}

/// A quick test that nothing after the start of a text keeps it from being plain.
fn is_harmless(text: &str, in_flow: bool) -> bool {
    let least = if in_flow {
        ByteClass::InsideWord
    } else {
        ByteClass::InsideText
    };
    text.bytes()
        .all(|byte| BYTE_CLASSES[usize::from(byte)] >= least)
        && !text.ends_with(' ')
}

/// Whether a character can be written only as an escape.
pub(crate) fn needs_escape(c: char) -> bool {
    c.is_control() && !matches!(c, '\n' | '\t')
        || matches!(
            c,
            '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}'
        )
}

pub(crate) fn fits_single_quotes(text: &str) -> bool {
    !text.contains(|c| c == '\n' || needs_escape(c))
}

pub(crate) fn fits_block(text: &str) -> bool {
    !text::is_blank(text) && !text.contains(needs_escape)
}

/// Whether the text is one plain scalar, of whatever type.
pub(crate) fn fits_plain(text: &str, in_flow: bool) -> bool {
    let starts_well = match text.as_bytes() {
        [] | [b'-' | b'?' | b':'] | [b'-' | b'?' | b':', b' ', ..] => false,
        [first, ..] if first.is_ascii_alphanumeric() => true,
        [first, ..] => !b" ,[]{}#&*!|>'\"%@`".contains(first),
    };
    let goes_on_well = || {
        let bytes = text.as_bytes();
        let fits = |(at, byte): (usize, &u8)| match byte {
            b',' | b'[' | b']' | b'{' | b'}' | b'?' => !in_flow,
            b':' => !in_flow && bytes.get(at + 1).is_some_and(|next| *next != b' '),
            b'#' => bytes[..at].last() != Some(&b' '),
            _ => *byte >= b' ' && *byte != 0x7f,
        };
        !text.ends_with(' ')
            && bytes.iter().enumerate().all(fits)
            && (text.is_ascii() || !text.contains(needs_escape))
    };
    starts_well && !text::is_document_marker(text) && (is_harmless(text, in_flow) || goes_on_well())
}

/// Whether a new string can go without quotes.
pub(crate) fn is_safe_plain_string(text: &str, in_flow: bool) -> bool {
    // Most start with a letter. Those that could be a boolean or a null are short, and start with one of these.
    if let [first, ..] = text.as_bytes()
        && first.is_ascii_alphabetic()
        && (text.len() > "false".len() || !matches!(first | 0x20, b'f' | b'n' | b'o' | b't' | b'y'))
        && is_harmless(text, in_flow)
    {
        return true;
    }
    fits_plain(text, in_flow)
        && !text.starts_with(['-', '?', ':'])
        && !text.starts_with("...")
        && !is_ambiguous(text)
}

/// Appends a string as the value of a block entry, on one line and in quotes if it needs them.
#[doc(hidden)]
pub fn push_string(out: &mut String, text: &str) {
    if is_safe_plain_string(text, false) {
        out.push_str(text);
    } else {
        out.push_str(&double_quoted(text));
    }
}

/// Uses only the escapes that JSON has too.
pub(crate) fn double_quoted(text: &str) -> String {
    let mut quoted = String::with_capacity(text.len() + 2);
    quoted.push('"');
    for c in text.chars() {
        match c {
            '"' => quoted.push_str("\\\""),
            '\\' => quoted.push_str("\\\\"),
            '\n' => quoted.push_str("\\n"),
            '\r' => quoted.push_str("\\r"),
            '\t' => quoted.push_str("\\t"),
            _ if needs_escape(c) => quoted.push_str(&format!("\\u{:04X}", u32::from(c))),
            _ => quoted.push(c),
        }
    }
    quoted.push('"');
    quoted
}

/// Whether kpt, a Kubernetes client or PyYAML takes the text, without quotes, for something other than a string.
pub fn is_ambiguous(text: &str) -> bool {
    const WORDS: [&str; 18] = [
        "y", "Y", "n", "N", "yes", "Yes", "YES", "no", "No", "NO", "on", "On", "ON", "off", "Off",
        "OFF", "=", "<<",
    ];
    let may_be_numeric = text.starts_with(|c| matches!(c, '0'..='9' | '+' | '-' | '.'));
    text.len() <= "yes".len() && WORDS.contains(&text)
        || Kind::of_plain(text) != Kind::String
        || may_be_numeric && (is_number_of_any_size(text) || is_base_60(text) || is_date(text))
}

/// Whether kpt and Kubernetes take the plain text for a string, while PyYAML refuses it or reads a
/// number: `<<`, `=`, `2025-13-01`, `0x_`, `12:30`.
pub(crate) fn is_misread(text: &str) -> bool {
    let may_be_numeric = text.starts_with(|c| matches!(c, '0'..='9' | '+' | '-' | '.'));
    matches!(text, "<<" | "=")
        || may_be_numeric
            && Kind::of_plain(text) == Kind::String
            && (is_number_of_any_size(text)
                || is_base_60(text)
                || is_date(text) && !is_on_the_calendar(text))
}

/// Whether the numbers of a date or a timestamp are within their ranges.
fn is_on_the_calendar(text: &str) -> bool {
    let (day, time) = text.split_once(['T', 't', ' ']).unwrap_or((text, ""));
    let numbers = |text: &str| -> Vec<u32> {
        let parts = text.split(|c: char| !c.is_ascii_digit());
        parts.filter_map(|part| part.parse().ok()).collect()
    };
    let [year, month, day] = numbers(day)[..] else {
        return false;
    };
    let days_in_month = match month {
        2 if year % 4 == 0 && (year % 100 != 0 || year % 400 == 0) => 29,
        2 => 28,
        4 | 6 | 9 | 11 => 30,
        1..=12 => 31,
        _ => 0,
    };
    let (clock, zone) = time.split_once(['+', '-']).unwrap_or((time, ""));
    let fits = |text| {
        numbers(text)
            .into_iter()
            .zip([24, 60, 60])
            .all(|(own, end)| own < end)
    };
    year > 0 && (1..=days_in_month).contains(&day) && fits(clock) && fits(zone)
}

fn is_number_of_any_size(text: &str) -> bool {
    let text = without_underscores(text);
    let unsigned = without_sign(&text);
    let (digits, radix) = digits_and_radix(unsigned);
    // go-yaml also takes a sign after the base, as in `0b-1`.
    let digits = if digits.len() < unsigned.len() {
        without_sign(digits)
    } else {
        digits
    };
    let is_integer = !unsigned.is_empty() && digits.chars().all(|c| c.is_digit(radix));
    is_integer
        || unsigned.starts_with(|c: char| c.is_ascii_digit() || c == '.')
            && unsigned.parse::<f64>().is_ok()
}

fn is_base_60(text: &str) -> bool {
    let is_digits = |part: &str| {
        part.bytes()
            .all(|byte| byte.is_ascii_digit() || byte == b'_')
    };
    let (whole, fraction) = without_sign(text)
        .split_once('.')
        .unwrap_or((without_sign(text), ""));
    let Some((first, rest)) = whole.split_once(':') else {
        return false;
    };
    is_digits(first)
        && is_digits(fraction)
        && rest
            .split(':')
            .all(|part| matches!(part.as_bytes(), [b'0'..=b'9'] | [b'0'..=b'5', b'0'..=b'9']))
}

fn is_date(text: &str) -> bool {
    let (day, time) = text.split_once(['T', 't', ' ']).unwrap_or((text, "0"));
    let parts: Vec<&str> = day.split('-').collect();
    matches!(parts[..], [year, month, day] if year.len() == 4 && (1..=2).contains(&month.len()) && (1..=2).contains(&day.len()))
        && parts
            .iter()
            .all(|part| part.bytes().all(|byte| byte.is_ascii_digit()))
        && time.trim_start().starts_with(|c: char| c.is_ascii_digit())
}
