//! Quantities in the API server's spelling: `0.5` is `500m`, and `1024Mi` is `1Gi`.

use std::fmt;

use serde_json::Value as Json;

const NANOS_PER_UNIT: i128 = 1_000_000_000;
const NANOS_PER_THOUSANDTH: i128 = 1_000_000;
const BINARY_SUFFIXES: [&str; 7] = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];
const DECIMAL_SUFFIXES: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];

#[derive(Clone)]
pub(crate) struct Quantity {
    pub(crate) nanos: i128,
    notation: Notation,
    /// Kubernetes keeps a spelling that looks canonical at a glance, such as `1.500` or `+1`.
    kept_spelling: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Notation {
    Binary,
    Decimal,
    Exponent,
}

impl Quantity {
    /// `None` for a value that is no quantity, or is absurdly large.
    pub(crate) fn read(value: &Json) -> Option<Self> {
        match value {
            Json::String(text) => Self::parse(text.trim()),
            Json::Number(number) => Self::parse(&number.to_string()),
            _ => None,
        }
    }

    fn parse(text: &str) -> Option<Self> {
        let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
        let suffix = unsigned.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
        let number = unsigned.strip_suffix(suffix)?;
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        let digits: i128 = format!("{whole}{fraction}").parse().ok()?;
        let (notation, factor, exponent) = read_suffix(suffix)?;
        let scale = exponent.checked_sub(i32::try_from(fraction.len()).ok()?)?;
        let (unscaled, shift) = (digits.checked_mul(factor)?, scale.checked_add(9)?);
        let power = 10_i128.checked_pow(shift.unsigned_abs())?;
        let nanos = if shift >= 0 {
            unscaled.checked_mul(power)?
        } else {
            divide_away_from_zero(unscaled, power)
        };
        let looks_canonical = match notation {
            Notation::Binary => fraction.is_empty() && digits % 8 != 0,
            Notation::Decimal | Notation::Exponent => {
                let starts_with_zero = whole.trim_start_matches('0').is_empty();
                shift >= 0 && scale % 3 == 0 && digits % 1000 != 0 && !starts_with_zero
            }
        };
        Some(Self {
            nanos: if text.starts_with('-') { -nanos } else { nanos },
            notation,
            kept_spelling: looks_canonical.then(|| text.to_owned()),
        })
    }

    /// The API server rounds requests and limits up to this precision.
    pub(crate) fn in_whole_thousandths(self) -> Self {
        if self.nanos % NANOS_PER_THOUSANDTH == 0 {
            return self;
        }
        let thousandths = divide_away_from_zero(self.nanos, NANOS_PER_THOUSANDTH);
        self.with_nanos(thousandths.saturating_mul(NANOS_PER_THOUSANDTH))
    }

    /// Another amount in the same notation.
    pub(crate) fn with_nanos(&self, nanos: i128) -> Self {
        Self {
            nanos,
            notation: self.notation,
            kept_spelling: None,
        }
    }
}

fn divide_away_from_zero(number: i128, divisor: i128) -> i128 {
    number / divisor + (number % divisor).signum()
}

/// The notation, the factor and the power of ten that a suffix stands for.
fn read_suffix(suffix: &str) -> Option<(Notation, i128, i32)> {
    if let Some(position) = DECIMAL_SUFFIXES.iter().position(|known| *known == suffix) {
        return Some((Notation::Decimal, 1, 3 * position as i32 - 9));
    }
    if let Some(position) = BINARY_SUFFIXES.iter().position(|known| *known == suffix) {
        return Some((Notation::Binary, 1 << (10 * position), 0));
    }
    let exponent = suffix.strip_prefix(['e', 'E'])?.parse().ok()?;
    Some((Notation::Exponent, 1, exponent))
}

/// Divides by `base` while that is exact and a larger suffix is left. Returns the suffix too.
fn reduce(mut number: i128, base: i128, suffixes: &[&str]) -> (i128, usize) {
    let mut position = 0;
    while number % base == 0 && position + 1 < suffixes.len() {
        number /= base;
        position += 1;
    }
    (number, position)
}

impl fmt::Display for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(spelling) = &self.kept_spelling {
            return f.write_str(spelling);
        }
        if self.nanos == 0 {
            return f.write_str("0");
        }
        let (units, is_whole) = (
            self.nanos / NANOS_PER_UNIT,
            self.nanos % NANOS_PER_UNIT == 0,
        );
        if self.notation == Notation::Binary && is_whole && units.abs() >= 1024 {
            let (number, position) = reduce(units, 1024, &BINARY_SUFFIXES);
            return write!(f, "{number}{}", BINARY_SUFFIXES[position]);
        }
        let (number, position) = reduce(self.nanos, 1000, &DECIMAL_SUFFIXES);
        let exponent = 3 * position as i32 - 9;
        if self.notation == Notation::Exponent && exponent != 0 {
            return write!(f, "{number}e{exponent}");
        }
        write!(f, "{number}{}", DECIMAL_SUFFIXES[position])
    }
}
