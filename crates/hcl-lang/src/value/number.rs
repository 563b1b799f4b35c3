//! Numbers as HCL has them: binary floats of 512 bits, rounded to nearest even. So `0.1 + 0.2` prints as `0.3`.

use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Pow, Signed, ToPrimitive, Zero};

use crate::limits::MAX_EXPONENT;

const PRECISION: u64 = 512;
/// Enough to tell any two numbers apart.
const MAX_DIGITS: usize = 156;
/// Further digits of a text can only break a tie.
const MAX_DIGITS_READ: usize = 1000;

const OUT_OF_RANGE: &str = "the number is out of range: its exponent is over 10000";
const UNDEFINED: &str = "the result is not a number";

/// A number, which may be infinite but is never NaN. An error is a text for the user.
#[derive(Clone, PartialEq, Eq, derive_more::Debug)]
#[debug("{self}")]
pub struct Number(Repr);

/// Each number has one form.
#[derive(Clone, PartialEq, Eq)]
enum Repr {
    Small(i64),
    /// An odd significand, times 2 to a power.
    Float(Arc<(BigInt, i64)>),
    /// Its sign.
    Infinite(i64),
}

fn power_of_ten(exponent: u64) -> BigInt {
    BigInt::from(10).pow(exponent)
}

fn divide_to_even(dividend: &BigInt, divisor: &BigInt) -> BigInt {
    let (quotient, remainder) = dividend.div_mod_floor(divisor);
    match (remainder * 2_u8).cmp(divisor) {
        Ordering::Less => quotient,
        Ordering::Equal if quotient.is_even() => quotient,
        _ => quotient + 1,
    }
}

fn round_to_bits(significand: BigInt, exponent: i64, bits: u64) -> (BigInt, i64) {
    match significand.bits().saturating_sub(bits) {
        0 => (significand, exponent),
        excess => (
            divide_to_even(&significand, &(BigInt::one() << excess)),
            exponent + excess as i64,
        ),
    }
}

impl Number {
    /// An infinity.
    pub(crate) fn infinity(is_negative: bool) -> Self {
        Self(Repr::Infinite(if is_negative { -1 } else { 1 }))
    }

    /// The number nearest to an integer.
    pub fn from_integer(integer: BigInt) -> Result<Self, &'static str> {
        Self::rounded(integer, 0)
    }

    /// The number that a double's shortest text stands for. `None` for NaN.
    pub fn from_f64(value: f64) -> Option<Self> {
        if value.fract() == 0.0 && value.abs() < 1e15 {
            Some((value as i64).into())
        } else {
            Self::parse(&format!("{value:e}")).ok()
        }
    }

    /// Reads a sign, a decimal with a fraction and an exponent if it has them, or `Inf`.
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        const NO_NUMBER: &str = "a number is required, and this string is not one";
        if let Ok(small) = text.parse::<i64>() {
            return Ok(small.into());
        }
        let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
        let is_negative = text.starts_with('-');
        if matches!(unsigned, "Inf" | "inf") {
            return Ok(Self::infinity(is_negative));
        }
        let (decimal, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
        let (whole, fraction) = decimal.split_once('.').unwrap_or((decimal, ""));
        let (digits, is_digits) = ([whole, fraction].concat(), |part: &str| {
            !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit())
        });
        if !is_digits(&digits) || !is_digits(exponent.strip_prefix(['+', '-']).unwrap_or(exponent))
        {
            return Err(NO_NUMBER);
        }
        let digits = digits.trim_start_matches('0');
        let kept = &digits[..digits.len().min(MAX_DIGITS_READ)];
        let Ok(significand) = kept.parse::<BigInt>() else {
            return Ok(0.into());
        };
        let exponent = i64::from(exponent.parse::<i32>().or(Err(OUT_OF_RANGE))?)
            - fraction.len() as i64
            + (digits.len() - kept.len()) as i64;
        if (exponent + kept.len() as i64).abs() > MAX_EXPONENT + 1 {
            return Err(OUT_OF_RANGE);
        }
        let significand = significand * if is_negative { -1 } else { 1 };
        let scale = power_of_ten(exponent.unsigned_abs());
        if exponent < 0 {
            Self::quotient(significand, &scale, 0)
        } else {
            Self::rounded(significand * scale, 0)
        }
    }

    fn quotient(dividend: BigInt, divisor: &BigInt, exponent: i64) -> Result<Self, &'static str> {
        let shift = (PRECISION + 2 + divisor.bits()).saturating_sub(dividend.bits());
        let (quotient, remainder) = (dividend << shift).div_rem(divisor);
        // One more bit says that the quotient is not exact, which decides a tie.
        let inexact = if remainder.is_zero() {
            BigInt::ZERO
        } else {
            quotient.signum()
        };
        Self::rounded(quotient * 2 + inexact, exponent - shift as i64 - 1)
    }

    fn rounded(significand: BigInt, exponent: i64) -> Result<Self, &'static str> {
        let (significand, exponent) = round_to_bits(significand, exponent, PRECISION);
        let Some(zeros) = significand.trailing_zeros() else {
            return Ok(0.into());
        };
        let (significand, exponent) = (significand >> zeros, exponent + zeros as i64);
        if (exponent + significand.bits() as i64).abs() > MAX_EXPONENT * 10 / 3 {
            return Err(OUT_OF_RANGE);
        }
        let small = (0..64)
            .contains(&exponent)
            .then(|| (&significand << exponent).to_i64())
            .flatten();
        Ok(Self(small.map_or_else(
            || Repr::Float(Arc::new((significand, exponent))),
            Repr::Small,
        )))
    }

    fn parts(&self) -> Option<(BigInt, i64)> {
        match &self.0 {
            Repr::Small(small) => Some(((*small).into(), 0)),
            Repr::Float(float) => Some((**float).clone()),
            Repr::Infinite(_) => None,
        }
    }

    /// Both as integers, which are to be multiplied by 2 to one power.
    fn aligned(&self, other: &Self) -> Option<(BigInt, BigInt, i64)> {
        let ((a, a_exponent), (b, b_exponent)) = self.parts().zip(other.parts())?;
        let least = a_exponent.min(b_exponent);
        Some((a << (a_exponent - least), b << (b_exponent - least), least))
    }

    /// Its exact value, as a numerator and a positive denominator. `None` if it is infinite.
    pub(crate) fn to_ratio(&self) -> Option<(BigInt, BigInt)> {
        self.aligned(&1.into())
            .map(|(numerator, denominator, _)| (numerator, denominator))
    }

    /// Its value, if that is whole.
    pub(crate) fn to_integer(&self) -> Option<BigInt> {
        self.parts()
            .filter(|(_, exponent)| *exponent >= 0)
            .map(|(significand, exponent)| significand << exponent)
    }

    /// Its value, if that is whole and fits.
    pub fn to_i64(&self) -> Option<i64> {
        if let Repr::Small(small) = self.0 {
            Some(small)
        } else {
            None
        }
    }

    /// The nearest double, which may be infinite.
    pub fn to_f64(&self) -> f64 {
        match &self.0 {
            Repr::Small(small) => *small as f64,
            Repr::Infinite(sign) => *sign as f64 * f64::INFINITY,
            Repr::Float(float) => {
                let (significand, exponent) =
                    round_to_bits(float.0.clone(), float.1, f64::MANTISSA_DIGITS.into());
                // In two halves, since the whole power may be too small for a double.
                let [first, second] =
                    [exponent / 2, exponent - exponent / 2].map(|half| 2_f64.powi(half as i32));
                significand.to_f64().unwrap_or(0.0) * first * second
            }
        }
    }

    /// Whether it is not infinite.
    pub(crate) fn is_finite(&self) -> bool {
        !matches!(self.0, Repr::Infinite(_))
    }

    /// -1, 0 or 1.
    pub(crate) fn signum(&self) -> i64 {
        match &self.0 {
            Repr::Small(value) | Repr::Infinite(value) => value.signum(),
            Repr::Float(float) if float.0.is_negative() => -1,
            Repr::Float(_) => 1,
        }
    }

    /// The number with the other sign.
    #[must_use]
    pub(crate) fn negated(&self) -> Self {
        self.times(&(-1).into()).unwrap_or_else(|_| self.clone())
    }

    /// The greatest whole number that is not above it.
    #[must_use]
    pub(crate) fn floor(&self) -> Self {
        let floor = self.to_ratio().and_then(|(numerator, denominator)| {
            Self::from_integer(numerator.div_floor(&denominator)).ok()
        });
        floor.unwrap_or_else(|| self.clone())
    }

    fn small_with(&self, other: &Self, operate: fn(i64, i64) -> Option<i64>) -> Option<Self> {
        operate(self.to_i64()?, other.to_i64()?).map(Self::from)
    }

    /// The sum.
    pub(crate) fn plus(&self, other: &Self) -> Result<Self, &'static str> {
        self.small_with(other, i64::checked_add)
            .map(Ok)
            .unwrap_or_else(|| match self.aligned(other) {
                Some((a, b, exponent)) => Self::rounded(a + b, exponent),
                None if self.is_finite() => Ok(other.clone()),
                None if other.is_finite() || self == other => Ok(self.clone()),
                None => Err(UNDEFINED),
            })
    }

    /// The difference.
    pub(crate) fn minus(&self, other: &Self) -> Result<Self, &'static str> {
        self.plus(&other.negated())
    }

    /// The product.
    pub fn times(&self, other: &Self) -> Result<Self, &'static str> {
        if let Some(small) = self.small_with(other, i64::checked_mul) {
            return Ok(small);
        }
        match (self.parts(), other.parts(), self.signum() * other.signum()) {
            (Some((a, a_exponent)), Some((b, b_exponent)), _) => {
                Self::rounded(a * b, a_exponent + b_exponent)
            }
            (.., 0) => Err(UNDEFINED),
            (.., sign) => Ok(Self(Repr::Infinite(sign))),
        }
    }

    /// The quotient. Dividing by zero gives an infinity, unless it is zero that is divided.
    pub fn divided_by(&self, other: &Self) -> Result<Self, &'static str> {
        match (self.parts(), other.parts()) {
            (None, None) => Err(UNDEFINED),
            _ if other.signum() == 0 && self.signum() == 0 => Err("zero cannot be divided by zero"),
            (_, None) => Ok(0.into()),
            (Some((a, a_exponent)), Some((b, b_exponent))) if !b.is_zero() => {
                Self::quotient(a, &b, a_exponent - b_exponent)
            }
            _ => Ok(Self::infinity((self.signum() < 0) != (other.signum() < 0))),
        }
    }

    /// What is left after a division that is cut towards zero. After one by zero, that is all of it.
    pub(crate) fn modulo(&self, other: &Self) -> Result<Self, &'static str> {
        if let Some(small) = self.small_with(other, i64::checked_rem) {
            return Ok(small);
        } else if other.signum() == 0 {
            return Ok(self.clone());
        }
        let (numerator, denominator) = self.divided_by(other)?.to_ratio().ok_or(UNDEFINED)?;
        self.minus(&other.times(&Self::from_integer(numerator / denominator)?)?)
    }

    /// The fewest digits that read back as its magnitude, and the power of ten of the first. `None` if it is infinite.
    pub fn shortest_digits(&self) -> Option<(String, i64)> {
        let (digits, last) = match &self.0 {
            Repr::Small(small) => (small.unsigned_abs().to_string(), 0),
            Repr::Float(float) => shortest_decimal(&float.0.abs(), float.1),
            Repr::Infinite(_) => return None,
        };
        Some((
            digits[..digits.trim_end_matches('0').len().max(1)].to_owned(),
            last + digits.len() as i64 - 1,
        ))
    }

    /// About how long its text may be, beyond that of a small integer.
    pub(super) fn extra_length(&self) -> usize {
        let Repr::Float(float) = &self.0 else {
            return 0;
        };
        MAX_DIGITS + (float.1 + float.0.bits() as i64).unsigned_abs() as usize * 3 / 10
    }
}

/// The fewest digits that round to a positive float, and the power of ten of the last.
fn shortest_decimal(significand: &BigInt, exponent: i64) -> (String, i64) {
    // In quarters of the last bit. Below a power of two, floats lie twice as close.
    let shift = PRECISION + 2 - significand.bits();
    let (exact, exponent) = (significand << shift, exponent - shift as i64);
    let (low, high) = (
        &exact - if significand.is_one() { 1_u8 } else { 2 },
        &exact + 2_u8,
    );
    // A tie goes to the even one, so only that owns its bounds.
    let open = u8::from(significand.bits() == PRECISION);

    let finest = (exponent as f64 * std::f64::consts::LOG10_2).floor() as i64 - 1;
    let scale = |tens: i64, twos: i64| power_of_ten(tens.max(0) as u64) << twos.max(0);
    let (up, down) = (scale(-finest, exponent), scale(finest, -exponent));
    let (before, last) = (
        (low * &up + open - 1_u8) / &down,
        (high * &up - open) / &down,
    );
    // What reads back is over `before` and up to `last`. Digits after the first in which they differ can be zeros.
    let (before_text, last_text) = (before.to_string(), last.to_string());
    let pairs = before_text.bytes().zip(last_text.bytes());
    let is_as_long = before_text.len() == last_text.len();
    let shared = pairs.take_while(|(a, b)| is_as_long && a == b).count();
    let dropped = last_text.len() - 1 - shared;
    let unit = power_of_ten(dropped as u64);
    let nearest = divide_to_even(&(exact * up), &(down * &unit));
    let digits = nearest.clamp(before / &unit + 1_u8, last / &unit);
    (digits.to_string(), finest + dropped as i64)
}

impl From<i64> for Number {
    fn from(value: i64) -> Self {
        Self(Repr::Small(value))
    }
}

impl Ord for Number {
    fn cmp(&self, other: &Self) -> Ordering {
        match (&self.0, &other.0) {
            (Repr::Small(a), Repr::Small(b)) | (Repr::Infinite(a), Repr::Infinite(b)) => a.cmp(b),
            _ if let Some((a, b, _)) = self.aligned(other) => a.cmp(&b),
            (Repr::Infinite(sign), _) => sign.cmp(&0),
            _ => 0.cmp(&other.signum()),
        }
    }
}

impl PartialOrd for Number {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// The shortest decimal that reads back as it, with no exponent.
impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(small) = self.to_i64() {
            return small.fmt(f);
        }
        let sign = if self.signum() < 0 { "-" } else { "" };
        let Some((digits, first)) = self.shortest_digits() else {
            return f.write_str(if sign.is_empty() { "+Inf" } else { "-Inf" });
        };
        match usize::try_from(first + 1) {
            Ok(whole) if whole >= digits.len() => {
                write!(f, "{sign}{digits}{}", "0".repeat(whole - digits.len()))
            }
            Ok(whole @ 1..) => write!(f, "{sign}{}.{}", &digits[..whole], &digits[whole..]),
            _ => write!(f, "{sign}0.{}{digits}", "0".repeat((-first - 1) as usize)),
        }
    }
}
