//! Sums, durations, and the limit of a range.

use regorus::Value;

use crate::rego::repairs::{Builtin, as_text, elements};

const MAX_RANGE: u128 = 4_000_000;

pub(super) const BUILTINS: &[Builtin] = &[
    ("sum", 1, sum),
    ("time.parse_duration_ns", 1, |args| {
        Some(duration(as_text(&args[0])?)?.into())
    }),
];

/// These are all `range`, with their numbers of arguments.
pub(in crate::rego) const RANGES: [(&str, u8); 2] =
    [("numbers.range", 2), ("numbers.range_step", 3)];

/// The sum has no more decimals than its parts, so that 0.1 and 0.2 make 0.3, as in OPA.
fn sum(args: &[Value]) -> Option<Value> {
    let parts = elements(&args[0])?;
    let add = |total: i128, part: &Value| total.checked_add(part.as_i128().ok()?);
    if let Some(total) = parts.iter().try_fold(0, add) {
        return Some(total.into());
    }
    let (mut total, mut decimals) = (0.0, 0);
    for part in parts {
        let part = part.as_f64().ok()?;
        total += part;
        decimals = decimals.max(
            part.to_string()
                .split_once('.')
                .map_or(0, |(_, fraction)| fraction.len()),
        );
    }
    Some(format!("{total:.decimals$}").parse::<f64>().ok()?.into())
}

/// Go's durations, to which OPA adds days, weeks and years.
fn duration(text: &str) -> Option<i64> {
    let mut in_hours = String::new();
    for part in text.split_inclusive(['d', 'w', 'y']) {
        let units = [('d', 24.0), ('w', 7.0 * 24.0), ('y', 365.0 * 24.0)];
        let long = units
            .into_iter()
            .find_map(|(unit, hours)| Some((part.strip_suffix(unit)?, hours)));
        let Some((rest, hours)) = long else {
            in_hours += part;
            continue;
        };
        let before = rest.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
        let count: f64 = rest[before.len()..].parse().ok()?;
        in_hours += &format!("{before}{}h", count * hours);
    }
    krm_gocompat::parse_duration(&in_hours)
}

/// A range that is too long is an error. If it were undefined, the violation would vanish.
pub(in crate::rego) fn range(args: &[Value]) -> std::io::Result<Value> {
    let step = args.get(2).map_or(Ok(1), Value::as_i128);
    let (Ok(first), Ok(last), Ok(step @ 1..)) = (args[0].as_i128(), args[1].as_i128(), step) else {
        return Ok(Value::Undefined);
    };
    let steps = first.abs_diff(last) / step.unsigned_abs();
    if steps >= MAX_RANGE {
        return Err(std::io::Error::other(
            "a range passes the limit of 4,000,000 numbers",
        ));
    }
    let step = if first <= last { step } else { -step };
    let numbers = std::iter::successors(Some(first), |number| number.checked_add(step));
    Ok(numbers
        .take(steps as usize + 1)
        .map(Value::from)
        .collect::<Vec<_>>()
        .into())
}
