//! Quantities such as `500m` and `2Gi`.

use std::cmp::Ordering;

use cel::common::types::CelDouble;
use cel::common::value::CowVal;

use super::arguments::{Result, Returned, as_integer, as_text, fault, flag, integer, wrong_type};
use super::{Definition, Special, function, method};

const NANOS_PER_UNIT: i128 = 1_000_000_000;

pub(super) const FUNCTIONS: &[Definition] = &[
    function("quantity", 1, |args| {
        Special::Quantity(read(&args[0])?).returned()
    }),
    function("isQuantity", 1, |args| {
        flag(Quantity::parse(&written(&args[0])?).is_some())
    }),
    function("sign", 1, |args| {
        integer(as_quantity(&args[0])?.nanos.signum())
    }),
    method("sign", 0, |args| {
        integer(as_quantity(&args[0])?.nanos.signum())
    }),
    method("add", 1, |args| combine(&args, i128::checked_add)),
    method("sub", 1, |args| combine(&args, i128::checked_sub)),
    method("isInteger", 0, |args| {
        flag(as_quantity(&args[0])?.as_integer().is_some())
    }),
    method("asInteger", 0, |args| {
        let whole = as_quantity(&args[0])?.as_integer();
        integer(whole.ok_or_else(|| fault("cannot convert value to integer"))?)
    }),
    method("asApproximateFloat", 0, |args| {
        let nanos = as_quantity(&args[0])?.nanos;
        let whole = (nanos / NANOS_PER_UNIT) as f64;
        let fraction = (nanos % NANOS_PER_UNIT) as f64 / NANOS_PER_UNIT as f64;
        Ok(CowVal::owned(CelDouble::from(whole + fraction)))
    }),
];

#[derive(Clone, Copy, Debug)]
pub(crate) struct Quantity {
    /// Kubernetes rounds up to this precision too.
    nanos: i128,
    /// Kubernetes goes by the spelling: `1` is an integer there, and `1000m` is not.
    is_spelled_whole: bool,
}

impl PartialEq for Quantity {
    fn eq(&self, other: &Self) -> bool {
        self.nanos == other.nanos
    }
}

impl Quantity {
    pub(super) fn compare(self, other: Self) -> Ordering {
        self.nanos.cmp(&other.nanos)
    }

    fn as_integer(self) -> Option<i64> {
        let whole = i64::try_from(self.nanos / NANOS_PER_UNIT).ok();
        whole.filter(|_| self.is_spelled_whole)
    }

    fn parse(text: &str) -> Option<Self> {
        let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
        let suffix = unsigned.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
        let number = &unsigned[..unsigned.len() - suffix.len()];
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        let digits: i128 = format!("{whole}{fraction}").parse().ok()?;
        let (factor, exponent) = suffix_value(suffix)?;
        let scale = exponent.checked_sub(i32::try_from(fraction.len()).ok()?)?;
        let (unscaled, shift) = (digits.checked_mul(factor)?, scale.checked_add(9)?);
        let power = 10_i128.checked_pow(shift.unsigned_abs());
        let nanos = match power {
            _ if shift >= 0 => unscaled.checked_mul(power?)?,
            Some(power) => unscaled / power + i128::from(unscaled % power != 0),
            None => unscaled.signum(),
        };
        Some(Self {
            nanos: if text.starts_with('-') { -nanos } else { nanos },
            is_spelled_whole: scale >= 0,
        })
    }
}

/// The factor and the power of ten that a suffix stands for.
fn suffix_value(suffix: &str) -> Option<(i128, i32)> {
    let binary = ["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];
    let decimal = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
    if let Some(position) = binary.iter().position(|known| *known == suffix) {
        return Some((1024 << (10 * position), 0));
    }
    if let Some(position) = decimal.iter().position(|known| *known == suffix) {
        return Some((1, 3 * position as i32 - 9));
    }
    Some((1, suffix.strip_prefix(['e', 'E'])?.parse().ok()?))
}

/// A manifest may say `cpu: 1`, which the API server turns into a string before a policy sees it.
fn written(value: &CowVal<'_, '_>) -> Result<String> {
    if let Some(float) = value.downcast_ref::<CelDouble>() {
        return Ok(float.inner().to_string());
    }
    match as_integer(value) {
        Ok(integer) => Ok(integer.to_string()),
        Err(_) => as_text(value).map(str::to_owned),
    }
}

fn read(value: &CowVal<'_, '_>) -> Result<Quantity> {
    Quantity::parse(&written(value)?)
        .ok_or_else(|| fault("the text is not a quantity, such as 500m or 2Gi"))
}

fn as_quantity(value: &CowVal<'_, '_>) -> Result<Quantity> {
    match Special::of(value) {
        Some(Special::Quantity(quantity)) => Ok(*quantity),
        _ => Err(wrong_type(value.as_ref(), "a quantity")),
    }
}

fn combine<'b, 'v>(
    args: &[CowVal<'_, '_>],
    operation: fn(i128, i128) -> Option<i128>,
) -> Returned<'b, 'v> {
    let left = as_quantity(&args[0])?;
    let right = match as_integer(&args[1]) {
        Ok(_) => read(&args[1])?,
        Err(_) => as_quantity(&args[1])?,
    };
    let result = Quantity {
        nanos: operation(left.nanos, right.nanos).ok_or_else(|| fault("quantity overflow"))?,
        is_spelled_whole: left.is_spelled_whole && right.is_spelled_whole,
    };
    Special::Quantity(result).returned()
}
