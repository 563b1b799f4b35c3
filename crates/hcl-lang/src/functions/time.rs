//! Timestamps.

use derive_more::Display;
use jiff::civil::DateTime;
use jiff::{SignedDuration, Timestamp};

use super::signature::{Param::*, *};

pub(super) const TABLE: &[Function] = &[
    function("formatdate", &[Str, Str], STRING, formatdate),
    function("timeadd", &[Str, Str], STRING, timeadd),
    function("timecmp", &[Str, Str], NUMBER, timecmp),
    function("timestamp", &[], STRING, |_| {
        Ok(format!("{:.0}", Timestamp::now()).into())
    }),
];

/// A local time, and its offset in minutes.
#[derive(Display)]
#[display("{local:.0}{}", self.zone(":", Some("Z")))]
pub(super) struct Moment {
    local: DateTime,
    offset: i64,
}

fn has_shape(text: &str, shape: &str) -> bool {
    let fits = |(own, wanted): (u8, u8)| {
        if wanted == b'0' {
            own.is_ascii_digit()
        } else {
            own == wanted
        }
    };
    text.len() == shape.len() && text.bytes().zip(shape.bytes()).all(fits)
}

impl Moment {
    /// The library's parser takes much more than RFC 3339.
    pub(super) fn parse(text: &str) -> Option<Self> {
        let (head, mut rest) = text
            .split_at_checked(19)
            .filter(|(head, _)| has_shape(head, "0000-00-00T00:00:00"))?;
        let mut nanoseconds = 0;
        if let Some(fraction) = rest.strip_prefix('.') {
            let count = fraction
                .bytes()
                .position(|byte| !byte.is_ascii_digit())
                .filter(|count| *count > 0)?;
            nanoseconds = format!("{:0<9}", &fraction[..count.min(9)]).parse().ok()?;
            rest = &fraction[count..];
        }
        let offset = if rest == "Z" {
            0
        } else {
            let zone = rest
                .strip_prefix(['+', '-'])
                .filter(|zone| has_shape(zone, "00:00"))?;
            let (hours @ ..24, minutes @ ..60) = (
                zone[..2].parse::<i64>().ok()?,
                zone[3..].parse::<i64>().ok()?,
            ) else {
                return None;
            };
            (hours * 60 + minutes) * if rest.starts_with('-') { -1 } else { 1 }
        };
        let two = |at: usize| head[at..at + 2].parse().ok();
        let local = DateTime::new(
            head[..4].parse().ok()?,
            two(5)?,
            two(8)?,
            two(11)?,
            two(14)?,
            two(17)?,
            nanoseconds,
        );
        Some(Self {
            local: local.ok()?,
            offset,
        })
    }

    fn of(args: &Args, at: usize) -> Outcome<Self> {
        Self::parse(args.text(at)).ok_or_else(|| unfit(at, "it is not an RFC 3339 timestamp"))
    }

    fn zone(&self, separator: &str, zero: Option<&str>) -> String {
        let (sign, minutes) = (if self.offset < 0 { '-' } else { '+' }, self.offset.abs());
        zero.filter(|_| minutes == 0).map_or_else(
            || format!("{sign}{:02}{separator}{:02}", minutes / 60, minutes % 60),
            str::to_owned,
        )
    }

    fn verb(&self, verb: &str) -> Option<String> {
        let directive = match verb {
            "YYYY" => return Some(format!("{:04}", self.local.year())),
            "YY" => return Some(format!("{:02}", self.local.year() % 100)),
            "ZZZZZ" => return Some(self.zone(":", None)),
            "ZZZZ" => return Some(self.zone("", None)),
            "ZZZ" => return Some(self.zone("", Some("UTC"))),
            "Z" => return Some(self.zone(":", Some("Z"))),
            "MMMM" => "%B",
            "MMM" => "%b",
            "MM" => "%m",
            "M" => "%-m",
            "DD" => "%d",
            "D" => "%-d",
            "EEEE" => "%A",
            "EEE" => "%a",
            "hh" => "%H",
            "h" => "%-H",
            "HH" => "%I",
            "H" => "%-I",
            "AA" => "%p",
            "aa" => "%P",
            "mm" => "%M",
            "m" => "%-M",
            "ss" => "%S",
            "s" => "%-S",
            _ => return None,
        };
        jiff::fmt::strtime::format(directive, self.local).ok()
    }
}

fn formatdate(args: &Args) -> Outcome {
    let (mut rest, moment, mut out, mut is_quoted) =
        (args.text(0), Moment::of(args, 1)?, String::new(), false);
    while let Some(c) = rest.chars().next() {
        let mut length = c.len_utf8();
        if rest.starts_with("''") {
            out.push(c);
            length = 2;
        } else if c == '\'' {
            is_quoted = !is_quoted;
        } else if is_quoted || !c.is_ascii_alphabetic() {
            out.push(c);
        } else {
            length = rest.len() - rest.trim_start_matches(c).len();
            let unknown = || unfit(0, "a verb is unknown: put literal letters in single quotes");
            append(&mut out, &moment.verb(&rest[..length]).ok_or_else(unknown)?)?;
        }
        rest = &rest[length..];
    }
    if is_quoted {
        Err(unfit(0, "a quote is not closed"))
    } else {
        Ok(out.into())
    }
}

fn timeadd(args: &Args) -> Outcome {
    let moment = Moment::of(args, 0)?;
    let nanoseconds = krm_gocompat::parse_duration(args.text(1))
        .ok_or_else(|| unfit(1, "it is not a duration"))?;
    let local = moment
        .local
        .checked_add(SignedDuration::from_nanos(nanoseconds))
        .ok()
        .filter(|local| local.year() >= 0);
    let local = local.ok_or_else(|| failed("the year is out of range"))?;
    Ok(Moment { local, ..moment }.to_string().into())
}

fn timecmp(args: &Args) -> Outcome {
    let (a, b) = (Moment::of(args, 0)?, Moment::of(args, 1)?);
    let offsets_apart = SignedDuration::from_secs((a.offset - b.offset) * 60);
    let order = a.local.duration_since(b.local).cmp(&offsets_apart);
    Ok((order as i64).into())
}
