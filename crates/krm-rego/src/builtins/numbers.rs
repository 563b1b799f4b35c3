//! Sums, rounding, ranges, bits and conversions of numbers.

use num_bigint::BigInt;
use num_traits::{Signed, ToPrimitive, Zero};

use super::{Args, Defined, Failure, Outcome, Table};
use crate::error::Error;
use crate::limits::{MAX_DIGITS, check_items, number_too_long};
use crate::value::{Number, Operation, Value};

pub(super) const TABLE: Table = &[
    ("sum", "list<number> -> number", |args| {
        fold(args, 0, Operation::Add)
    }),
    ("product", "list<number> -> number", |args| {
        fold(args, 1, Operation::Multiply)
    }),
    ("abs", "number -> number", |args| {
        let number = args.number(0)?;
        let operation = if number.is_negative() {
            Operation::Subtract
        } else {
            Operation::Add
        };
        Ok(Number::from(0)
            .calculate(operation, number)?
            .defined()?
            .into())
    }),
    ("round", "number -> number", |args| {
        let (numerator, denominator) = args.number(0)?.rounded_fraction();
        let and_a_half = &numerator * 2 + numerator.signum() * &denominator;
        integer(Number::truncate_fraction(&and_a_half, &(denominator * 2)))
    }),
    // OPA looks at the sign of the truncated number, so it treats -0.5 as it does 0.5.
    ("ceil", "number -> number", |args| {
        let (whole, has_fraction) = truncate(args.number(0)?);
        integer(if has_fraction && !whole.is_negative() {
            whole + 1
        } else {
            whole
        })
    }),
    ("floor", "number -> number", |args| {
        let (whole, has_fraction) = truncate(args.number(0)?);
        integer(if has_fraction && whole.is_negative() {
            whole - 1
        } else {
            whole
        })
    }),
    ("numbers.range", "number, number -> array<number>", |args| {
        range(args, &1.into())
    }),
    (
        "numbers.range_step",
        "number, number, number -> array<number>",
        |args| range(args, &args.whole(2)?),
    ),
    ("bits.and", "number, number -> number", |args| {
        integer(args.whole(0)? & args.whole(1)?)
    }),
    ("bits.or", "number, number -> number", |args| {
        integer(args.whole(0)? | args.whole(1)?)
    }),
    ("bits.xor", "number, number -> number", |args| {
        integer(args.whole(0)? ^ args.whole(1)?)
    }),
    ("bits.negate", "number -> number", |args| {
        integer(!args.whole(0)?)
    }),
    ("bits.rsh", "number, number -> number", |args| {
        integer(args.whole(0)? >> shift(args)?)
    }),
    ("bits.lsh", "number, number -> number", |args| {
        let (number, shift) = (args.whole(0)?, shift(args)?);
        if shift > MAX_DIGITS * 4 {
            return Err(number_too_long().into());
        }
        integer(number << shift)
    }),
    ("format_int", "number, number -> string", |args| {
        let base = Some(args.integer(1)?)
            .filter(|base| matches!(base, 2 | 8 | 10 | 16))
            .defined()?;
        Ok(truncate(args.number(0)?).0.to_str_radix(base as u32).into())
    }),
    (
        "to_number",
        "null|boolean|number|string -> number",
        |args| match &args[0] {
            Value::Null => Ok(0_i64.into()),
            Value::Bool(flag) => Ok(i64::from(*flag).into()),
            Value::Number(_) => Ok(args[0].clone()),
            _ => parse(args.text(0)?),
        },
    ),
];

pub(super) fn integer(integer: BigInt) -> Outcome {
    Ok(Number::from_integer(integer)?.into())
}

fn fold(args: &Args<'_>, start: i64, operation: Operation) -> Outcome {
    let mut total = Number::from(start);
    for item in args.list(0)? {
        total = total
            .calculate(operation, item.as_number().defined()?)?
            .defined()?;
        args.spend(total.weight())?;
    }
    Ok(total.into())
}

/// The part before the point, and whether there is more.
fn truncate(number: &Number) -> (BigInt, bool) {
    let (numerator, denominator) = number.rounded_fraction();
    (
        &numerator / &denominator,
        !(numerator % denominator).is_zero(),
    )
}

fn shift(args: &Args<'_>) -> Outcome<usize> {
    let shift = Some(args.whole(1)?)
        .filter(|shift| !shift.is_negative())
        .defined()?;
    Ok(shift.to_usize().unwrap_or(usize::MAX))
}

fn range(args: &Args<'_>, step: &BigInt) -> Outcome {
    let (mut next, last) = (args.whole(0)?, args.whole(1)?);
    if !step.is_positive() {
        return Err(Failure::Undefined);
    }
    let count = ((&last - &next).abs() / step)
        .to_usize()
        .unwrap_or(usize::MAX)
        .saturating_add(1);
    check_items(count)?;
    let step = if next <= last { step.clone() } else { -step };
    let mut numbers = Vec::with_capacity(count);
    for _ in 0..count {
        let number = Number::from_integer(next.clone())?;
        args.spend(number.weight())?;
        numbers.push(number);
        next += &step;
    }
    Ok(Value::array(numbers))
}

/// Reads what Go reads as a finite float.
fn parse(text: &str) -> Outcome {
    let unsigned = text.trim_start_matches(['+', '-']).to_ascii_lowercase();
    if let Some((digits, exponent)) = unsigned
        .strip_prefix("0x")
        .and_then(|rest| rest.split_once('p'))
        && digits
            .chars()
            .all(|c| c.is_ascii_hexdigit() || c == '.' || c == '_')
        && exponent.parse::<i64>().is_ok()
    {
        return Err(Error::invalid("to_number does not support hexadecimal floats").into());
    }
    let is_digit = |c: char| c.is_ascii_digit();
    let parts: Vec<_> = text.split('_').collect();
    let is_between_digits =
        |pair: &[&str]| pair[0].ends_with(is_digit) && pair[1].starts_with(is_digit);
    let plain = parts.concat();
    if !parts.windows(2).all(is_between_digits) || !plain.parse().is_ok_and(f64::is_finite) {
        return Err(Failure::Undefined);
    }
    Ok(Number::parse(&plain)?.defined()?.into())
}
