//! The floats that OPA calculates with: Go's `big.Float`, with a mantissa of 64 bits.
//!
//! The result of each operation is written as the shortest decimal that reads back as it. The
//! eleven bits that an `f64` lacks are why `0.1 + 0.2` is `0.3` in Rego.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{Pow, Signed, Zero};

const PRECISION: i64 = 64;

/// `mantissa` × 2 ^ `exponent`. The mantissa is zero, or has exactly `PRECISION` bits.
pub(super) struct Float {
    mantissa: BigInt,
    exponent: i64,
}

impl Float {
    /// Rounds a fraction, with a tie to the even mantissa. The denominator must be positive.
    pub(super) fn nearest(numerator: &BigInt, denominator: &BigInt) -> Self {
        if numerator.is_zero() {
            return Self {
                mantissa: BigInt::ZERO,
                exponent: 0,
            };
        }
        let mut exponent = numerator.bits() as i64 - denominator.bits() as i64 - PRECISION;
        loop {
            let above = numerator.abs() << (-exponent).max(0);
            let below = denominator << exponent.max(0);
            let (mut mantissa, remainder) = above.div_rem(&below);
            let twice: BigInt = remainder << 1_u8;
            if twice > below || (twice == below && mantissa.is_odd()) {
                mantissa += 1;
            }
            if mantissa.bits() as i64 <= PRECISION {
                return Self {
                    mantissa: mantissa * numerator.signum(),
                    exponent,
                };
            }
            exponent += 1;
        }
    }

    pub(super) fn fraction(&self) -> (BigInt, BigInt) {
        (
            &self.mantissa << self.exponent.max(0),
            BigInt::from(1) << (-self.exponent).max(0),
        )
    }

    /// A whole number has no exponent. Any other is written as by Go's `%g`.
    pub(super) fn to_text(&self) -> String {
        if self.mantissa.is_zero() {
            return "0".to_owned();
        }
        let sign = if self.mantissa.is_negative() { "-" } else { "" };
        let (digits, point) = self.shortest_digits();
        let (numerator, denominator) = self.fraction();
        let zeros = |count: i64| "0".repeat(usize::try_from(count).unwrap_or(0));
        if numerator.is_multiple_of(&denominator) {
            return format!("{sign}{digits}{}", zeros(point - digits.len() as i64));
        }
        let (whole, fraction, exponent) = match point {
            -3..=0 => ("0".to_owned(), zeros(-point) + &digits, String::new()),
            1..=6 => {
                let (whole, fraction) = digits.split_at(digits.len().min(point as usize));
                (
                    whole.to_owned() + &zeros(point - whole.len() as i64),
                    fraction.to_owned(),
                    String::new(),
                )
            }
            _ => (
                digits[..1].to_owned(),
                digits[1..].to_owned(),
                format!("e{:+03}", point - 1),
            ),
        };
        let dot = if fraction.is_empty() { "" } else { "." };
        format!("{sign}{whole}{dot}{fraction}{exponent}")
    }

    /// The fewest digits that lie within half a unit of the last bit, and how many precede the point.
    fn shortest_digits(&self) -> (String, i64) {
        // Scaled by a power of ten, so that the value and that half unit are both integers.
        let half_exponent = self.exponent - 1;
        let (half, scale) = if half_exponent < 0 {
            (
                Pow::pow(BigInt::from(5), half_exponent.unsigned_abs()),
                half_exponent,
            )
        } else {
            (BigInt::from(1) << half_exponent, 0)
        };
        let exact: BigInt = self.mantissa.abs() * &half * 2;
        let is_near =
            |distance: &BigInt| *distance < half || (*distance == half && self.mantissa.is_even());
        let mut unit: BigInt = Pow::pow(BigInt::from(10), exact.to_string().len() - 1);
        let chosen = loop {
            let (kept, down) = exact.div_rem(&unit);
            let up = &unit - &down;
            let prefers_up = up < down || (up == down && kept.is_odd());
            if is_near(&up) && (prefers_up || !is_near(&down)) {
                break &exact + up;
            }
            if is_near(&down) {
                break &exact - down;
            }
            unit /= 10;
        };
        let digits = chosen.to_string();
        (
            digits.trim_end_matches('0').to_owned(),
            digits.len() as i64 + scale,
        )
    }
}
