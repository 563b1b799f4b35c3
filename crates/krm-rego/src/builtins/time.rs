//! `time.*`. A time is a number of nanoseconds since 1970, or an array of that and a zone.

use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};
use krm_gotime::{NANOSECONDS, on_calendar, unix_time};
use num_traits::ToPrimitive;

use super::{Args, Defined, Outcome, Table};
use crate::value::Value;

const RFC3339: &str = "2006-01-02T15:04:05Z07:00";
const RFC3339_NANO: &str = "2006-01-02T15:04:05.999999999Z07:00";

pub(super) const TABLE: Table = &[
    ("time.now_ns", "-> number", |args| {
        let now = || i64::try_from(Timestamp::now().as_nanosecond()).unwrap_or(i64::MAX);
        Ok((*args.environment.now.get_or_init(now)).into())
    }),
    ("time.parse_ns", "string, string -> number", |args| {
        parse(args.text(1)?, layout(args.text(0)?))
    }),
    ("time.parse_rfc3339_ns", "string -> number", |args| {
        parse(args.text(0)?, RFC3339)
    }),
    ("time.parse_duration_ns", "string -> number", |args| {
        Ok(duration(args.text(0)?).defined()?.into())
    }),
    ("time.format", "number|array -> string", |args| {
        let name = args
            .array(0)
            .ok()
            .and_then(|parts| parts.get(2))
            .map_or(Some(""), Value::as_str)
            .defined()?;
        let layout = if name.is_empty() {
            RFC3339_NANO
        } else {
            layout(name)
        };
        Ok(krm_gotime::format(&time_at(args, 0)?, layout).into())
    }),
    ("time.date", "number|array -> array<number>", |args| {
        Ok(Value::array(
            fields(&time_at(args, 0)?)[..3].iter().copied(),
        ))
    }),
    ("time.clock", "number|array -> array<number>", |args| {
        Ok(Value::array(
            fields(&time_at(args, 0)?)[3..].iter().copied(),
        ))
    }),
    ("time.weekday", "number|array -> string", |args| {
        Ok(krm_gotime::format(&time_at(args, 0)?, "Monday").into())
    }),
    (
        "time.add_date",
        "number, number, number, number -> number",
        add_date,
    ),
    (
        "time.diff",
        "number|array, number|array -> array<number>",
        difference,
    ),
];

/// OPA knows some of Go's layouts by name.
fn layout(name: &str) -> &str {
    match name {
        "ANSIC" => "Mon Jan _2 15:04:05 2006",
        "UnixDate" => "Mon Jan _2 15:04:05 MST 2006",
        "RubyDate" => "Mon Jan 02 15:04:05 -0700 2006",
        "RFC822" => "02 Jan 06 15:04 MST",
        "RFC822Z" => "02 Jan 06 15:04 -0700",
        "RFC850" => "Monday, 02-Jan-06 15:04:05 MST",
        "RFC1123" => "Mon, 02 Jan 2006 15:04:05 MST",
        "RFC1123Z" => "Mon, 02 Jan 2006 15:04:05 -0700",
        "RFC3339" => RFC3339,
        "RFC3339Nano" => RFC3339_NANO,
        _ => name,
    }
}

fn to_value(time: &ZonedDateTime) -> Outcome {
    Ok(i64::try_from(time.timestamp().as_nanosecond())
        .ok()
        .defined()?
        .into())
}

fn parse(text: &str, layout: &str) -> Outcome {
    to_value(&krm_gotime::parse(text, layout, TimeZone::UTC).defined()?)
}

fn time_at(args: &Args<'_>, position: usize) -> Outcome<ZonedDateTime> {
    let parts = args
        .array(position)
        .unwrap_or(std::slice::from_ref(&args[position]));
    let nanoseconds = parts
        .first()
        .and_then(Value::as_number)
        .and_then(|number| number.as_whole()?.to_i64())
        .defined()?;
    let zone = match parts.get(1).map_or(Some(""), Value::as_str).defined()? {
        "" | "UTC" | "Local" => TimeZone::UTC,
        // Go minds the case of a zone's name.
        name => TimeZone::get(name)
            .ok()
            .filter(|zone| zone.iana_name() == Some(name))
            .defined()?,
    };
    unix_time(nanoseconds.into(), zone).defined()
}

/// From the year to the second.
fn fields(time: &ZonedDateTime) -> [i64; 6] {
    [
        time.year().into(),
        time.month().into(),
        time.day().into(),
        time.hour().into(),
        time.minute().into(),
        time.second().into(),
    ]
}

/// As in Go, a day beyond the end of a month runs on into the next.
fn add_date(args: &Args<'_>) -> Outcome {
    let time = time_at(args, 0)?;
    let [year, month, day, hour, minute, second] = fields(&time).map(i128::from);
    let added = |position| args.integer(position).map(i128::from);
    let months = (year + added(1)?) * 12 + month - 1 + added(2)?;
    let seconds = (((day - 1 + added(3)?) * 24 + hour) * 60 + minute) * 60 + second;
    let nanoseconds = seconds * NANOSECONDS + i128::from(time.subsec_nanosecond());
    to_value(
        &on_calendar(
            months.try_into().ok().defined()?,
            nanoseconds,
            time.time_zone().clone(),
        )
        .defined()?,
    )
}

/// Subtracts field by field, in the zone of the first time. A month has the days of the earlier time's.
fn difference(args: &Args<'_>) -> Outcome {
    let first = time_at(args, 0)?;
    let second = time_at(args, 1)?.with_time_zone(first.time_zone().clone());
    let (early, late) = if first.timestamp() <= second.timestamp() {
        (first, second)
    } else {
        (second, first)
    };
    let days = Date::new(early.year(), early.month(), 1)
        .ok()
        .defined()?
        .days_in_month();
    let sizes = [0, 12, days.into(), 24, 60, 60];
    let (mut parts, subtracted) = (fields(&late), fields(&early));
    for position in (0..parts.len()).rev() {
        parts[position] -= subtracted[position];
        if parts[position] < 0 && position > 0 {
            parts[position] += sizes[position];
            parts[position - 1] -= 1;
        }
    }
    Ok(Value::array(parts))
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
