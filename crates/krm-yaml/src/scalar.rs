//! What a scalar's text means. Plain scalars are typed as kpt and kustomize type them, but dates are strings.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use crate::source::{SlotId, Source};

pub(crate) const CORE_TAG_PREFIX: &str = "tag:yaml.org,2002:";

/// The type of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// `null`, `~` or nothing.
    Null,
    /// `true` or `false`. `yes`, `no`, `on` and `off` are strings.
    Bool,
    /// A whole number from -2^63 to 2^64-1, in any base.
    Int,
    /// Any other number.
    Float,
    /// Text.
    String,
    /// Keys with values.
    Mapping,
    /// A list.
    Sequence,
}

impl Kind {
    /// The type that `text` has when it is written without quotes.
    pub fn of_plain(text: &str) -> Self {
        match text {
            "" | "~" | "null" | "Null" | "NULL" => Self::Null,
            _ if parse_bool(text).is_some() => Self::Bool,
            _ if !text.starts_with(|c| matches!(c, '0'..='9' | '+' | '-' | '.')) => Self::String,
            _ if parse_int(text).is_some() => Self::Int,
            _ if parse_float(text).is_some() => Self::Float,
            _ => Self::String,
        }
    }

    /// Whether it is neither a mapping nor a sequence.
    pub fn is_scalar(self) -> bool {
        !matches!(self, Self::Mapping | Self::Sequence)
    }

    /// Any tag makes a string, except the tag of a type that the text fits.
    pub(crate) fn of_tagged(tag: &str, text: &str) -> Self {
        match (tag.strip_prefix(CORE_TAG_PREFIX), Self::of_plain(text)) {
            (Some("null"), kind @ Self::Null)
            | (Some("bool"), kind @ Self::Bool)
            | (Some("int"), kind @ Self::Int) => kind,
            (Some("float"), Self::Int | Self::Float) => Self::Float,
            _ => Self::String,
        }
    }
}

/// Reads as part of a sentence: "a string", "a list".
impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Null => "null",
            Self::Bool => "a boolean",
            Self::Int => "an integer",
            Self::Float => "a number",
            Self::String => "a string",
            Self::Mapping => "a map",
            Self::Sequence => "a list",
        })
    }
}

/// How a scalar is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// `text`
    Plain,
    /// `'text'`
    SingleQuoted,
    /// `"text"`
    DoubleQuoted,
    /// A block under `|`.
    Literal,
    /// A block under `>`.
    Folded,
}

/// A scalar made by code.
#[derive(Clone, Debug)]
pub(crate) struct Scalar {
    pub(crate) text: String,
    pub(crate) kind: Kind,
    /// A wish, which the emitter grants if that style can hold the text. `None` leaves the choice to it.
    pub(crate) style: Option<Style>,
    /// The scalar that this one replaced, for its anchor and its position.
    pub(crate) replaces: Option<(Arc<Source>, SlotId)>,
}

pub(crate) fn parse_bool(text: &str) -> Option<bool> {
    match text {
        "true" | "True" | "TRUE" => Some(true),
        "false" | "False" | "FALSE" => Some(false),
        _ => None,
    }
}

pub(crate) fn without_underscores(text: &str) -> Cow<'_, str> {
    match text.bytes().any(|byte| byte == b'_') {
        true => text.replace('_', "").into(),
        false => text.into(),
    }
}

pub(crate) fn without_sign(text: &str) -> &str {
    text.strip_prefix(['+', '-']).unwrap_or(text)
}

/// An integer's digits and base, once underscores and the sign are gone.
pub(crate) fn digits_and_radix(unsigned: &str) -> (&str, u32) {
    match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (&unsigned[2..], 16),
        [b'0', b'o' | b'O', ..] => (&unsigned[2..], 8),
        [b'0', b'b' | b'B', ..] => (&unsigned[2..], 2),
        [b'0', ..] => (unsigned, 8),
        _ => (unsigned, 10),
    }
}

pub(crate) fn parse_int(text: &str) -> Option<i128> {
    let text = without_underscores(text);
    let (digits, radix) = digits_and_radix(without_sign(&text));
    if digits.starts_with('+') {
        return None;
    }
    let sign = if text.starts_with('-') { -1 } else { 1 };
    let value = sign * i128::from(u64::from_str_radix(digits, radix).ok()?);
    (value >= i128::from(i64::MIN)).then_some(value)
}

pub(crate) fn parse_float(text: &str) -> Option<f64> {
    match (text, without_sign(text)) {
        (".nan" | ".NaN" | ".NAN", _) => Some(f64::NAN),
        ("-.inf" | "-.Inf" | "-.INF", _) => Some(f64::NEG_INFINITY),
        (_, ".inf" | ".Inf" | ".INF") => Some(f64::INFINITY),
        _ if text.starts_with('.') && text.contains('_') => None,
        // Rust also reads `inf` and `nan`, and overflows to infinity. Go takes those for strings.
        _ => without_underscores(text)
            .parse()
            .ok()
            .filter(|value: &f64| value.is_finite()),
    }
}

/// A spelling that YAML 1.1 and 1.2 both read as this float.
pub(crate) fn format_float(value: f64) -> String {
    if value.is_nan() {
        return ".nan".to_owned();
    }
    if value.is_infinite() {
        return if value < 0.0 { "-.inf" } else { ".inf" }.to_owned();
    }
    let text = format!("{value:?}");
    let Some((mantissa, exponent)) = text.split_once('e') else {
        return text;
    };
    let fraction = if mantissa.contains('.') { "" } else { ".0" };
    let sign = if exponent.starts_with('-') { "" } else { "+" };
    format!("{mantissa}{fraction}e{sign}{exponent}")
}
