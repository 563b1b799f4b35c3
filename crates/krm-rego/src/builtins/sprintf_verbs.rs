//! How each verb of `sprintf` prints a value.

use std::borrow::Cow;

use krm_gocompat::format_float;
use num_bigint::BigInt;
use num_traits::{Signed, ToPrimitive};

use super::encoding::to_hex;
use crate::error::Result;
use crate::value::Value;
use crate::value::bytes::{self, quote};

/// A float has no more digits than this, and Rust refuses a far greater precision.
const MAX_FLOAT_DIGITS: usize = 1_100;

/// The flags, width and precision of a directive.
#[derive(Clone, Copy, Default)]
pub(super) struct Style {
    pub(super) width: usize,
    pub(super) precision: Option<usize>,
    pub(super) is_left_aligned: bool,
    has_plus: bool,
    has_space: bool,
    has_zeros: bool,
    is_alternate: bool,
}

impl Style {
    pub(super) fn of_flags(flags: &str) -> Self {
        Self {
            is_left_aligned: flags.contains('-'),
            has_plus: flags.contains('+'),
            has_space: flags.contains(' '),
            has_zeros: flags.contains('0'),
            is_alternate: flags.contains('#'),
            ..Self::default()
        }
    }

    /// Zeros go between the sign and the text.
    fn pad(self, sign: &str, text: &str) -> String {
        let missing = if self.width == 0 {
            0
        } else {
            self.width.saturating_sub(sign.len() + text.chars().count())
        };
        match (self.is_left_aligned, self.has_zeros) {
            (true, _) => [sign, text, &" ".repeat(missing)].concat(),
            (false, true) => [sign, &"0".repeat(missing), text].concat(),
            (false, false) => [&" ".repeat(missing), sign, text].concat(),
        }
    }

    fn sign(self, is_negative: bool, verb: char) -> &'static str {
        match is_negative {
            true => "-",
            false if self.has_plus && verb != 'v' => "+",
            false if self.has_space => " ",
            false => "",
        }
    }
}

/// OPA hands Go a number or a string, and writes any other value as Rego first.
pub(super) enum Argument<'a> {
    Integer(BigInt),
    Float(f64),
    Text(Cow<'a, str>),
}

impl<'a> Argument<'a> {
    pub(super) fn of(value: &'a Value) -> Result<Self> {
        if let Some(text) = value.as_str() {
            return Ok(Self::Text(text.into()));
        }
        let text = value.to_text()?;
        Ok(match value {
            Value::Number(_) if let Ok(integer) = text.parse::<BigInt>() => Self::Integer(integer),
            Value::Number(_)
                if let Some(float) = text.parse::<f64>().ok().filter(|float| float.is_finite()) =>
            {
                Self::Float(float)
            }
            _ => Self::Text(text.into()),
        })
    }

    pub(super) fn as_i64(&self) -> Option<i64> {
        match self {
            Self::Integer(integer) => integer.to_i64(),
            _ => None,
        }
    }

    fn type_name(&self) -> &'static str {
        match self {
            Self::Integer(_) if self.as_i64().is_some() => "int",
            Self::Integer(_) => "*big.Int",
            Self::Float(_) => "float64",
            Self::Text(_) => "string",
        }
    }

    /// As Go shows an argument in a marker.
    pub(super) fn with_type(&self, style: Style) -> String {
        let text = self
            .format(
                'v',
                Style {
                    is_alternate: false,
                    ..style
                },
            )
            .unwrap_or_default();
        format!("{}={text}", self.type_name().trim_start_matches('*'))
    }

    /// `None` if the verb does not fit the type.
    pub(super) fn format(&self, verb: char, style: Style) -> Option<String> {
        match self {
            _ if verb == 'T' => Some(style.pad("", self.type_name())),
            Self::Text(text) => format_text(text, verb, style),
            Self::Float(float) => format_decimal(*float, verb, style),
            Self::Integer(integer) => match (verb, self.as_i64()) {
                ('c' | 'q' | 'U', Some(code)) => Some(style.pad("", &format_character(code, verb))),
                ('s', None) => format_integer(integer, 'd', style),
                _ => format_integer(integer, verb, style),
            },
        }
    }
}

fn format_text(text: &str, verb: char, style: Style) -> Option<String> {
    let end = style
        .precision
        .and_then(|count| text.char_indices().nth(count));
    let text = end.map_or(text, |(end, _)| &text[..end]);
    let can_be_raw = || !text.contains(|c: char| c == '`' || (c.is_control() && c != '\t'));
    let formatted = match verb {
        'v' if style.is_alternate => quote(text),
        's' | 'v' => return Some(style.pad("", text)),
        'q' if style.is_alternate && can_be_raw() => format!("`{text}`"),
        'q' if style.has_plus => quote(text).chars().map(escape_beyond_ascii).collect(),
        'q' => quote(text),
        'x' | 'X' => {
            let (bytes, prefix) = (
                bytes::from_text(text),
                if style.is_alternate { "0x" } else { "" },
            );
            let groups = bytes.chunks(if style.has_space { 1 } else { usize::MAX });
            let digits = groups
                .map(|group| format!("{prefix}{}", to_hex(group)))
                .collect::<Vec<_>>()
                .join(" ");
            in_case_of(verb, digits)
        }
        _ => return None,
    };
    Some(style.pad("", &formatted))
}

fn in_case_of(verb: char, text: String) -> String {
    if verb.is_ascii_uppercase() {
        text.to_ascii_uppercase()
    } else {
        text
    }
}

fn escape_beyond_ascii(c: char) -> String {
    match u32::from(c) {
        0..0x80 => c.to_string(),
        code @ 0x80..0x1_0000 => format!("\\u{code:04x}"),
        code => format!("\\U{code:08x}"),
    }
}

fn format_character(code: i64, verb: char) -> String {
    let c = u32::try_from(code)
        .ok()
        .and_then(char::from_u32)
        .unwrap_or(char::REPLACEMENT_CHARACTER);
    match (verb, c) {
        ('U', _) => format!("U+{code:04X}"),
        ('c', _) => c.to_string(),
        (_, '\'') => r"'\''".to_owned(),
        (_, '"') => "'\"'".to_owned(),
        _ => quote(&c.to_string()).replace('"', "'"),
    }
}

fn format_integer(integer: &BigInt, verb: char, style: Style) -> Option<String> {
    let (base, prefix) = match verb {
        'd' | 'v' => (10, ""),
        'b' => (2, "0b"),
        'o' => (8, "0"),
        'O' => (8, "0o"),
        'x' => (16, "0x"),
        'X' => (16, "0X"),
        _ => return None,
    };
    let prefix = if style.is_alternate || verb == 'O' {
        prefix
    } else {
        ""
    };
    let digits = in_case_of(verb, integer.magnitude().to_str_radix(base));
    let zeros = "0".repeat(style.precision.unwrap_or(0).saturating_sub(digits.len()));
    let style = Style {
        has_zeros: style.has_zeros && style.precision.is_none(),
        ..style
    };
    Some(style.pad(
        &[style.sign(integer.is_negative(), verb), prefix].concat(),
        &(zeros + &digits),
    ))
}

fn format_decimal(float: f64, verb: char, style: Style) -> Option<String> {
    let (size, precision) = (
        float.abs(),
        style
            .precision
            .map(|precision| precision.min(MAX_FLOAT_DIGITS)),
    );
    let digits = match (verb.to_ascii_lowercase(), precision) {
        _ if verb == 'V' => return None,
        ('f', _) => format!("{size:.*}", precision.unwrap_or(6)),
        ('e', _) => {
            let (digits, exponent) = scientific(size, precision.unwrap_or(6))?;
            format!("{digits}e{exponent:+03}")
        }
        ('g' | 'v', None) => format_float(size),
        ('g' | 'v', Some(precision)) => with_significant_digits(size, precision.max(1))?,
        _ => return None,
    };
    Some(style.pad(
        style.sign(float.is_sign_negative(), verb),
        &in_case_of(verb, digits),
    ))
}

fn scientific(size: f64, decimals: usize) -> Option<(String, i64)> {
    let text = format!("{size:.decimals$e}");
    let (digits, exponent) = text.split_once('e')?;
    Some((digits.to_owned(), exponent.parse().ok()?))
}

fn with_significant_digits(size: f64, count: usize) -> Option<String> {
    let trimmed = |text: &str| {
        if text.contains('.') {
            text.trim_end_matches('0').trim_end_matches('.')
        } else {
            text
        }
        .to_owned()
    };
    let (digits, exponent) = scientific(size, count - 1)?;
    Some(match usize::try_from(count as i64 - 1 - exponent) {
        Ok(decimals) if exponent >= -4 => trimmed(&format!("{size:.decimals$}")),
        _ => format!("{}e{exponent:+03}", trimmed(&digits)),
    })
}
