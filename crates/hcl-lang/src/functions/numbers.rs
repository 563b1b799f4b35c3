//! Arithmetic.

use num_bigint::{BigInt, Sign};

use super::signature::{Param::*, *};
use crate::limits::MAX_EXPONENT;
use crate::{Number, Type, Value};

pub(super) const TABLE: &[Function] = &[
    function("abs", &[Num], NUMBER, |a| {
        Ok(a.number(0).max(a.number(0).negated()).into())
    }),
    function("ceil", &[Num], NUMBER, |a| {
        Ok(a.number(0).negated().floor().negated().into())
    }),
    function("floor", &[Num], NUMBER, |a| Ok(a.number(0).floor().into())),
    function("log", &[Num, Num], NUMBER, |a| {
        from_double(a.number(0).to_f64().ln() / a.number(1).to_f64().ln())
    }),
    function("max", &[Num], NUMBER, |a| Ok(extreme(a, Number::max))).at_least(1),
    function("min", &[Num], NUMBER, |a| Ok(extreme(a, Number::min))).at_least(1),
    function("parseint", &[Any, Num], NUMBER, parseint),
    function("pow", &[Num, Num], NUMBER, |a| {
        from_double(a.number(0).to_f64().powf(a.number(1).to_f64()))
    }),
    function("range", &[Num, Num, Num], |_| list_of(Type::Number), range).optional_from(1),
    function("signum", &[Num], NUMBER, |a| {
        Ok(a.whole(0)?.signum().into())
    }),
    function("sum", &[Items], NUMBER, sum),
];

const MAX_RANGE: usize = 1024;

fn extreme(args: &Args, pick: fn(Number, Number) -> Number) -> Value {
    (1..args.len())
        .map(|at| args.number(at))
        .fold(args.number(0), pick)
        .into()
}

fn from_double(double: f64) -> Outcome {
    let number = if double.fract() == 0.0 {
        Number::parse(&format!("{double:.0}")).ok()
    } else {
        Number::from_f64(double)
    };
    number
        .map(Value::from)
        .ok_or_else(|| failed("the result is not a number"))
}

fn parseint(args: &Args) -> Outcome {
    let text = args[0]
        .as_str()
        .ok_or_else(|| unfit(0, "a string is required"))?;
    let base @ 2..=62 = args.whole(1)? else {
        return Err(unfit(1, "the base must be from 2 to 62"));
    };
    let digit = |c: char| match c.to_digit(36)? as u8 {
        digit if base > 36 && c.is_ascii_uppercase() => Some(digit + 26),
        digit => Some(digit),
    };
    let invalid = || unfit(0, "it is not a whole number in that base");
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let digits: Vec<u8> = unsigned
        .trim_start_matches('0')
        .chars()
        .map(digit)
        .collect::<Option<_>>()
        .ok_or_else(invalid)?;
    if digits.len() > MAX_EXPONENT as usize * 4 {
        return Err(unfit(0, "the number is out of range"));
    }
    let sign = if text.starts_with('-') {
        Sign::Minus
    } else {
        Sign::Plus
    };
    let integer = BigInt::from_radix_be(sign, &digits, base as u32)
        .filter(|_| !unsigned.is_empty())
        .ok_or_else(invalid)?;
    Ok(Number::from_integer(integer)
        .map_err(|reason| unfit(0, reason))?
        .into())
}

fn range(args: &Args) -> Outcome {
    let (mut next, limit, step) = match args.len() {
        1 => (0.into(), args.number(0), None),
        2 => (args.number(0), args.number(1), None),
        _ => (args.number(0), args.number(1), Some(args.number(2))),
    };
    let step = step.unwrap_or_else(|| if limit < next { -1 } else { 1 }.into());
    let direction = if step.signum() < 0 {
        std::cmp::Ordering::Less
    } else {
        std::cmp::Ordering::Greater
    };
    if limit.cmp(&next) == direction.reverse() {
        return Err(unfit(2, "the step points away from the limit"));
    }
    let mut items = Vec::new();
    while limit.cmp(&next) == direction {
        if items.len() == MAX_RANGE {
            return Err(failed(format!(
                "a range may have {MAX_RANGE} elements at most"
            )));
        }
        items.push(next.clone().into());
        next = next.plus(&step).map_err(failed)?;
    }
    Ok(Value::list(Type::Number, items))
}

fn sum(args: &Args) -> Outcome {
    if args.items(0).is_empty() {
        return Err(unfit(0, "it must not be empty"));
    }
    let add = |total: Number, item: &Value| match item.convert(&Type::Number) {
        Ok(Value::Number(number)) => total.plus(&number).map_err(failed),
        _ => Err(unfit(0, "every element must be a number")),
    };
    args.items(0)
        .iter()
        .try_fold(0.into(), add)
        .map(Value::from)
}
