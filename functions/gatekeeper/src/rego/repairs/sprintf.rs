//! In `regorus`, `sprintf` with too few or too many arguments is undefined, so the violation that
//! it describes vanishes. OPA uses Go's formatting, which prints a marker and never fails.

use krm_gocompat::{format_float, quote};
use regorus::Value;

use super::{Builtin, as_text};

pub(super) const BUILTINS: &[Builtin] = &[("sprintf", 2, |args| {
    let values: Vec<_> = args[1].as_array().ok()?.iter().map(Argument::of).collect();
    Some(sprintf(as_text(&args[0])?, &values)?.into())
})];

/// Captures the flags, the width, the precision, the number of an argument, and the verb. Go
/// takes a width of up to a million.
const DIRECTIVE: &str = r"(?s)%([-+# 0]*)(\*|\d{0,6})(?:\.(\*|\d{0,4}))?(?:\[(\d+)\])?(.?)";

/// OPA hands Go a number or a string, and writes any other value as Rego first.
enum Argument {
    Integer(i128),
    Float(f64),
    Text(String),
}

impl Argument {
    fn of(value: &Value) -> Self {
        match (value, value.as_i128(), value.as_f64()) {
            (Value::String(text), ..) => Self::Text(text.to_string()),
            (_, Ok(integer), _) => Self::Integer(integer),
            (_, _, Ok(float)) => Self::Float(float),
            _ => Self::Text(as_rego(value)),
        }
    }

    /// As Go shows an argument in a marker.
    fn with_type(&self) -> String {
        match self {
            Self::Integer(integer) => format!("int={integer}"),
            Self::Float(float) => format!("float64={}", format_float(*float)),
            Self::Text(text) => format!("string={text}"),
        }
    }

    /// `None` if the verb does not fit the type.
    fn format(&self, verb: &str, precision: Option<usize>) -> Option<String> {
        Some(match (self, verb) {
            (Self::Text(text), "s" | "v") => {
                text.chars().take(precision.unwrap_or(usize::MAX)).collect()
            }
            // One that is too large for Go's `int` is a `big.Int`, which takes `%s` too.
            (Self::Integer(integer), "s") if i64::try_from(*integer).is_err() => {
                integer.to_string()
            }
            (Self::Text(text), "q") => quote(text),
            (Self::Text(text), "x") => text.bytes().map(|byte| format!("{byte:02x}")).collect(),
            (Self::Integer(integer), "c") => char::from_u32(u32::try_from(*integer).ok()?)?.into(),
            (Self::Integer(integer), "d" | "v" | "b" | "o" | "x") => {
                let (size, width) = (integer.unsigned_abs(), precision.unwrap_or(0));
                let sign = if *integer < 0 { "-" } else { "" };
                match verb {
                    "b" => format!("{sign}{size:0width$b}"),
                    "o" => format!("{sign}{size:0width$o}"),
                    "x" => format!("{sign}{size:0width$x}"),
                    _ => format!("{sign}{size:0width$}"),
                }
            }
            (Self::Float(float), "v" | "g") => format_float(*float),
            (Self::Float(float), "f" | "F") => format!("{float:.*}", precision.unwrap_or(6)),
            (Self::Float(float), "e") => {
                let text = format!("{float:.*e}", precision.unwrap_or(6));
                let (digits, exponent) = text.split_once('e')?;
                format!("{digits}e{:+03}", exponent.parse::<i32>().ok()?)
            }
            (_, "X" | "E" | "G") => self.format(&verb.to_lowercase(), precision)?.to_uppercase(),
            _ => return None,
        })
    }
}

fn sprintf(format: &str, arguments: &[Argument]) -> Option<String> {
    let (mut next, mut is_reordered) = (0, false);
    let directive = krm_cel::cached_regex(DIRECTIVE).ok()?;
    let mut text = directive
        .replace_all(format, |parts: &krm_gocompat::Captures<'_>| {
            let (flags, verb) = (&parts[1], &parts[5]);
            let number = |index| {
                parts
                    .get(index)
                    .map(|digits| digits.as_str().parse().unwrap_or(0_usize))
            };
            match verb {
                "%" => return "%".to_owned(),
                "" => return "%!(NOVERB)".to_owned(),
                _ => {}
            }
            // A star takes the width or the precision from the next argument.
            let mut size = |index| {
                if parts.get(index)?.as_str() != "*" {
                    return number(index).map(|size| size as i128);
                }
                let argument = arguments.get(next)?;
                next += 1;
                match argument {
                    Argument::Integer(size @ -65_000..=65_000) => Some(*size),
                    _ => None,
                }
            };
            let (width, precision) = (size(2).unwrap_or(0), size(3));
            let precision = precision.and_then(|precision| usize::try_from(precision).ok());
            let flags = &format!("{flags}{}", if width < 0 { "-" } else { "" });
            let width = width.unsigned_abs() as usize;
            if let Some(position) = number(4) {
                is_reordered = true;
                if !(1..=arguments.len()).contains(&position) {
                    return format!("%!{verb}(BADINDEX)");
                }
                next = position - 1;
            }
            let Some(argument) = arguments.get(next) else {
                return format!("%!{verb}(MISSING)");
            };
            next += 1;
            let is_number = !matches!(argument, Argument::Text(_));
            match argument.format(verb, precision) {
                Some(text)
                    if is_number
                        && verb != "v"
                        && flags.contains('+')
                        && !text.starts_with('-') =>
                {
                    pad(&format!("+{text}"), flags, width)
                }
                Some(text) if !is_number && verb == "v" && flags.contains('#') => quote(&text),
                Some(text) => pad(&text, flags, width),
                None => format!("%!{verb}({})", argument.with_type()),
            }
        })
        .into_owned();
    if !is_reordered && next < arguments.len() {
        let extra: Vec<_> = arguments[next..].iter().map(Argument::with_type).collect();
        text.push_str(&format!("%!(EXTRA {})", extra.join(", ")));
    }
    Some(text)
}

fn pad(text: &str, flags: &str, width: usize) -> String {
    let missing = width.saturating_sub(text.chars().count());
    if flags.contains('-') {
        format!("{text}{}", " ".repeat(missing))
    } else if flags.contains('0') {
        let (sign, digits) = text.split_at(usize::from(text.starts_with(['+', '-'])));
        format!("{sign}{}{digits}", "0".repeat(missing))
    } else {
        format!("{}{text}", " ".repeat(missing))
    }
}

fn as_rego(value: &Value) -> String {
    let join = |parts: Vec<String>| parts.join(", ");
    match value {
        Value::Null | Value::Undefined => "null".to_owned(),
        Value::Bool(flag) => flag.to_string(),
        Value::Number(number) => number.format_decimal(),
        Value::String(text) => quote(text),
        Value::Array(items) => format!("[{}]", join(items.iter().map(as_rego).collect())),
        Value::Set(items) if items.is_empty() => "set()".to_owned(),
        Value::Set(items) => format!("{{{}}}", join(items.iter_sorted().map(as_rego).collect())),
        Value::Object(entries) => {
            let entry = |(key, value)| format!("{}: {}", as_rego(key), as_rego(value));
            format!("{{{}}}", join(entries.iter_sorted().map(entry).collect()))
        }
    }
}
