//! Numbers that compare and divide as they are written.

use std::cmp::Ordering;
use std::fmt;

use krm_sdk::yaml::NodeRef;

/// A float cannot tell neighbouring 64-bit integers apart, so whole numbers are kept as integers.
#[derive(Clone, Copy)]
pub(crate) enum Number {
    Whole(i128),
    Float(f64),
}

impl Number {
    pub(crate) fn of(value: NodeRef<'_>) -> Option<Self> {
        value
            .as_i128()
            .map(Self::Whole)
            .or_else(|| value.as_f64().map(Self::from))
    }

    fn to_f64(self) -> f64 {
        match self {
            Self::Whole(whole) => whole as f64,
            Self::Float(float) => float,
        }
    }

    pub(crate) fn compare(self, other: Self) -> Option<Ordering> {
        match (self, other) {
            (Self::Whole(a), Self::Whole(b)) => Some(a.cmp(&b)),
            _ => self.to_f64().partial_cmp(&other.to_f64()),
        }
    }

    /// Divides in decimal, where 0.3 is a multiple of 0.1.
    pub(crate) fn is_multiple_of(self, step: Self) -> bool {
        let Some(((digits, exponent), (step, step_exponent))) = self.decimal().zip(step.decimal())
        else {
            return false;
        };
        match u32::try_from(exponent - step_exponent) {
            _ if digits == 0 || step == 0 => digits == 0,
            Ok(zeros) => (0..zeros).fold(digits % step, |rest, _| rest * 10 % step) == 0,
            Err(_) => (10_u128.checked_pow(exponent.abs_diff(step_exponent)))
                .and_then(|scale| scale.checked_mul(step))
                .is_some_and(|step| digits.is_multiple_of(step)),
        }
    }

    /// The digits of its magnitude, and their power of ten.
    fn decimal(self) -> Option<(u128, i32)> {
        let text = match self {
            Self::Whole(whole) => return Some((whole.unsigned_abs(), 0)),
            Self::Float(float) => format!("{:e}", float.abs()),
        };
        let (mantissa, exponent) = text.split_once('e')?;
        let digits = mantissa.replace('.', "");
        Some((
            digits.parse().ok()?,
            exponent.parse::<i32>().ok()? + 1 - digits.len() as i32,
        ))
    }

    /// Built from its value and not its spelling, so that serde_json's `arbitrary_precision` changes nothing.
    pub(crate) fn to_json(self) -> Option<serde_json::Number> {
        let whole = match self {
            Self::Whole(whole) => i64::try_from(whole)
                .map(Into::into)
                .or(u64::try_from(whole).map(Into::into))
                .ok(),
            Self::Float(_) => None,
        };
        whole.or_else(|| serde_json::Number::from_f64(self.to_f64()))
    }
}

impl From<f64> for Number {
    fn from(float: f64) -> Self {
        let is_whole = float.fract() == 0.0 && float.abs() <= u64::MAX as f64;
        if is_whole {
            Self::Whole(float as i128)
        } else {
            Self::Float(float)
        }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Whole(whole) => whole.fmt(f),
            Self::Float(float) => write!(f, "{float:?}"),
        }
    }
}
