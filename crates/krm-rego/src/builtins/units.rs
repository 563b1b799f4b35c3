//! `units.*`: amounts such as `100m` and `1.5Gi`.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::Signed;

use super::numbers::integer;
use super::{Args, Defined, Outcome, Table};
use crate::value::{Decimal, Number};

/// OPA's thousandth is the nearest 64-bit float, so an amount in `m` is never whole.
const MILLI: (u64, u64) = (1_152_921_504_606_847, 1 << 60);
const DECIMALS: usize = 10;

pub(super) const TABLE: Table = &[
    ("units.parse", "string -> number", parse),
    ("units.parse_bytes", "string -> number", parse_bytes),
];

/// The number and the unit. An `e` is an exponent only if a digit or a sign follows it.
fn split(args: &Args<'_>) -> Outcome<(String, String)> {
    let mut text = args.text(0)?.replace('"', "");
    let is_numeric = |position: usize| match text.as_bytes()[position..] {
        [b'e' | b'E', next, ..] => next.is_ascii_digit() || next == b'+' || next == b'-',
        [byte, ..] => byte.is_ascii_digit() || b"+-.".contains(&byte),
        [] => false,
    };
    let end = (0..text.len())
        .take_while(|position| is_numeric(*position))
        .count();
    let unit = text.split_off(end);
    Ok((text, unit))
}

/// The factor of a unit in lower case, such as `k` or `ki`.
fn factor(unit: &str) -> Option<u64> {
    let (prefix, base) = unit
        .strip_suffix('i')
        .map_or((unit, 1000_u64), |prefix| (prefix, 1024));
    let position = ["k", "m", "g", "t", "p", "e"]
        .iter()
        .position(|known| *known == prefix);
    if unit.is_empty() {
        Some(1)
    } else {
        Some(base.pow(position? as u32 + 1))
    }
}

fn parse(args: &Args<'_>) -> Outcome {
    let (amount, unit) = split(args)?;
    let (above, below) = if unit == "m" {
        MILLI
    } else {
        (factor(&unit.to_ascii_lowercase()).defined()?, 1)
    };
    let (numerator, denominator) = Decimal::parse(&amount)?.defined()?.fraction();
    let (numerator, denominator) = (numerator * above, denominator * below);
    if numerator.is_multiple_of(&denominator) {
        return integer(numerator / denominator);
    }
    // Rounds half away from zero.
    let doubled: BigInt = numerator.abs() * 2_u64 * 10_u64.pow(DECIMALS as u32);
    let scaled: BigInt = (doubled + &denominator) / (denominator * 2_u64);
    let digits = format!("{:0>width$}", scaled.to_string(), width = DECIMALS + 1);
    let (whole, fraction) = digits.split_at(digits.len() - DECIMALS);
    let sign = if numerator.is_negative() { "-" } else { "" };
    Ok(Number::parse(&format!("{sign}{whole}.{fraction}"))?
        .defined()?
        .into())
}

fn parse_bytes(args: &Args<'_>) -> Outcome {
    let (amount, unit) = split(args)?;
    let unit = unit.to_ascii_lowercase();
    let factor = factor(
        unit.strip_suffix('b')
            .filter(|prefix| !prefix.is_empty())
            .unwrap_or(&unit),
    )
    .defined()?;
    let (numerator, denominator) = Number::parse(&amount)?.defined()?.rounded_fraction();
    integer(Number::truncate_fraction(
        &(numerator * factor),
        &denominator,
    ))
}
