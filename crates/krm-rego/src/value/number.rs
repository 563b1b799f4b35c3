//! Numbers. As in OPA, a number is the decimal text that it was written as, of any length.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt;
use std::rc::Rc;

use num_bigint::BigInt;
use num_traits::{Pow, Signed, ToPrimitive, Zero};

use super::float::Float;
use crate::error::Result;
use crate::limits::{MAX_DIGITS, number_too_long};

/// A number of any size. `1` and `1.0` are equal, and each prints as it was written.
#[derive(Clone, Debug)]
pub struct Number(Form);

#[derive(Clone, Debug)]
enum Form {
    /// Most numbers are small integers in their plain spelling.
    Small(i64),
    Written(Rc<Written>),
}

#[derive(Debug)]
struct Written {
    text: String,
    value: Decimal,
}

/// `digits` × 10 ^ `exponent`.
#[derive(Clone, Debug)]
pub(crate) struct Decimal {
    pub(crate) digits: BigInt,
    pub(crate) exponent: i64,
}

impl Decimal {
    /// Reads text such as `-1.5e3`, `+1`, `.5` or `007`. `None` if it is no number.
    pub(crate) fn parse(text: &str) -> Result<Option<Self>> {
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let unsigned = mantissa.strip_prefix(['+', '-']).unwrap_or(mantissa);
        let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
        let digits = format!("{whole}{fraction}");
        let is_digits =
            |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
        if !is_digits(&digits) || !is_digits(exponent.strip_prefix(['+', '-']).unwrap_or(exponent))
        {
            return Ok(None);
        }
        if digits.bytes().all(|digit| digit == b'0') {
            return Ok(Some(Self {
                digits: BigInt::ZERO,
                exponent: 0,
            }));
        }
        let exponent: i32 = exponent.parse().map_err(|_| number_too_long())?;
        if digits
            .len()
            .saturating_add(exponent.unsigned_abs() as usize)
            > MAX_DIGITS
        {
            return Err(number_too_long());
        }
        let Ok(digits) = digits.parse::<BigInt>() else {
            return Ok(None);
        };
        Ok(Some(Self {
            digits: if text.starts_with('-') {
                -digits
            } else {
                digits
            },
            exponent: i64::from(exponent) - fraction.len() as i64,
        }))
    }

    /// The numerator and the denominator, which is positive.
    pub(crate) fn fraction(&self) -> (BigInt, BigInt) {
        let power = Pow::pow(BigInt::from(10), self.exponent.unsigned_abs());
        if self.exponent < 0 {
            (self.digits.clone(), power)
        } else {
            (&self.digits * power, 1.into())
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Operation {
    Add,
    Subtract,
    Multiply,
    Divide,
}

impl Number {
    /// Keeps the spelling. `None` if the text is no number.
    pub(crate) fn parse(text: &str) -> Result<Option<Self>> {
        let is_plain = text == "0"
            || text
                .trim_start_matches('-')
                .starts_with(|c| matches!(c, '1'..='9'));
        if is_plain && let Ok(integer) = text.parse::<i64>() {
            return Ok(Some(integer.into()));
        }
        Ok(Decimal::parse(text)?.map(|value| Self::written(text.to_owned(), value)))
    }

    fn written(text: String, value: Decimal) -> Self {
        Self(Form::Written(Rc::new(Written { text, value })))
    }

    pub(crate) fn from_i128(integer: i128) -> Self {
        match i64::try_from(integer) {
            Ok(small) => small.into(),
            Err(_) => Self::written(
                integer.to_string(),
                Decimal {
                    digits: integer.into(),
                    exponent: 0,
                },
            ),
        }
    }

    pub(crate) fn from_integer(integer: BigInt) -> Result<Self> {
        if let Some(small) = integer.to_i64() {
            return Ok(small.into());
        }
        // A digit holds more than three bits.
        if integer.bits() > MAX_DIGITS as u64 * 10 / 3 {
            return Err(number_too_long());
        }
        Ok(Self::written(
            integer.to_string(),
            Decimal {
                digits: integer,
                exponent: 0,
            },
        ))
    }

    /// Spelt as Go's JSON has it, which is how a float reaches a policy in a cluster.
    pub(crate) fn from_f64(float: f64) -> Option<Self> {
        let text = if float == 0.0 || (1e-6..1e21).contains(&float.abs()) {
            float.to_string()
        } else if float.abs() < 1.0 {
            format!("{float:e}")
        } else {
            format!("{float:e}").replace('e', "e+")
        };
        Self::parse(&text).ok()?
    }

    /// Its value if it is written as an integer. To OPA, `1.0` is no index.
    pub(crate) fn as_i64(&self) -> Option<i64> {
        match &self.0 {
            Form::Small(integer) => Some(*integer),
            Form::Written(written) => written.text.parse().ok(),
        }
    }

    fn decimal(&self) -> Cow<'_, Decimal> {
        match &self.0 {
            Form::Small(integer) => Cow::Owned(Decimal {
                digits: (*integer).into(),
                exponent: 0,
            }),
            Form::Written(written) => Cow::Borrowed(&written.value),
        }
    }

    fn float(&self) -> Float {
        let (numerator, denominator) = self.decimal().fraction();
        Float::nearest(&numerator, &denominator)
    }

    /// The numerator and the denominator of the value that OPA calculates with.
    pub(crate) fn rounded_fraction(&self) -> (BigInt, BigInt) {
        match self.0 {
            Form::Small(integer) => (integer.into(), 1.into()),
            Form::Written(_) => self.float().fraction(),
        }
    }

    /// Its value if it is whole, however it is written.
    pub(crate) fn as_whole(&self) -> Option<BigInt> {
        if let Form::Small(integer) = self.0 {
            return Some(integer.into());
        }
        let (numerator, denominator) = self.rounded_fraction();
        (&numerator % &denominator)
            .is_zero()
            .then(|| numerator / denominator)
    }

    /// `None` for a division by zero.
    pub(crate) fn calculate(&self, operation: Operation, other: &Self) -> Result<Option<Self>> {
        if let (Form::Small(a), Form::Small(b)) = (&self.0, &other.0) {
            let exact = match operation {
                Operation::Add => a.checked_add(*b),
                Operation::Subtract => a.checked_sub(*b),
                Operation::Multiply => a.checked_mul(*b),
                Operation::Divide => a.checked_div(*b).filter(|quotient| quotient * b == *a),
            };
            if let Some(exact) = exact {
                return Ok(Some(exact.into()));
            }
        }
        let ((a, below_a), (b, below_b)) = (self.rounded_fraction(), other.rounded_fraction());
        let (numerator, denominator) = match operation {
            Operation::Add => (a * &below_b + b * &below_a, below_a * below_b),
            Operation::Subtract => (a * &below_b - b * &below_a, below_a * below_b),
            Operation::Multiply => (a * b, below_a * below_b),
            Operation::Divide if b.is_zero() => return Ok(None),
            Operation::Divide => (a * below_b * b.signum(), below_a * b.abs()),
        };
        Self::parse(&Float::nearest(&numerator, &denominator).to_text())
    }

    /// The fraction as a float rounds it, without what follows the point.
    pub(crate) fn truncate_fraction(numerator: &BigInt, denominator: &BigInt) -> BigInt {
        let (numerator, denominator) = Float::nearest(numerator, denominator).fraction();
        numerator / denominator
    }

    /// About how many steps it takes to calculate with it.
    pub(crate) fn weight(&self) -> usize {
        match &self.0 {
            Form::Small(_) => 1,
            Form::Written(written) => {
                1 + (written.text.len() + written.value.exponent.unsigned_abs() as usize) / 8
            }
        }
    }

    pub(crate) fn is_negative(&self) -> bool {
        self.decimal().digits.is_negative()
    }

    fn compare_decimals(&self, other: &Self) -> Ordering {
        let ((a, below_a), (b, below_b)) = (self.decimal().fraction(), other.decimal().fraction());
        (a * below_b).cmp(&(b * below_a))
    }
}

impl From<i64> for Number {
    fn from(integer: i64) -> Self {
        Self(Form::Small(integer))
    }
}

impl Ord for Number {
    fn cmp(&self, other: &Self) -> Ordering {
        match (&self.0, &other.0) {
            (Form::Small(a), Form::Small(b)) => a.cmp(b),
            _ => self.compare_decimals(other),
        }
    }
}

impl PartialOrd for Number {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Number {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Number {}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Form::Small(integer) => write!(f, "{integer}"),
            Form::Written(written) => f.write_str(&written.text),
        }
    }
}
