//! Times as Go reads and writes them. It is apart from `krm-gocompat`, which every function links,
//! because it brings the database of time zones.
//!
//! ```
//! let time = krm_gotime::parse("3 Feb 2020", "2 Jan 2006", jiff::tz::TimeZone::UTC).unwrap();
//! assert_eq!(krm_gotime::format(&time, "Monday 2006-01-02"), "Monday 2020-02-03");
//! ```

mod layout;
mod parse;

use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};

pub use crate::layout::format;
pub use crate::parse::parse;

/// The nanoseconds of a second.
pub const NANOSECONDS: i128 = 1_000_000_000;

/// The time some nanoseconds after 1970 began. `None` outside the years -9999 to 9999.
pub fn unix_time(nanoseconds: i128, zone: TimeZone) -> Option<ZonedDateTime> {
    let seconds = nanoseconds.div_euclid(NANOSECONDS).try_into().ok()?;
    let timestamp = Timestamp::new(seconds, nanoseconds.rem_euclid(NANOSECONDS) as i32).ok()?;
    Some(timestamp.to_zoned_datetime(zone))
}

/// The time that a zone's clocks show some nanoseconds after the start of a month, counted from the year 0.
pub fn on_calendar(months: i64, nanoseconds: i128, zone: TimeZone) -> Option<ZonedDateTime> {
    let year = months.div_euclid(12).try_into().ok()?;
    let first = Date::new(year, months.rem_euclid(12) as i8 + 1, 1).ok()?;
    let start = first
        .to_zoned_datetime(TimeZone::UTC)
        .ok()?
        .timestamp()
        .as_nanosecond();
    let in_utc = unix_time(start + nanoseconds, TimeZone::UTC)?;
    in_utc.datetime().to_zoned_datetime(zone).ok()
}
