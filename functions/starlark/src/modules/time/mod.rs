//! `time.star`. The local zone is UTC, as in an image, and named zones come from a table in the binary.

mod duration;
mod instant;

use jiff::Timestamp;
use starlark::environment::GlobalsBuilder;
use starlark::starlark_module;
use starlark::values::{Value, ValueLike};

use self::duration::Duration;
pub(crate) use self::instant::Time;
use self::instant::{NANOSECONDS, zone};
use crate::fault;

const RFC_3339: &str = "2006-01-02T15:04:05Z07:00";

pub(super) fn members(builder: &mut GlobalsBuilder) {
    for (plural, length) in duration::UNITS.into_iter().rev() {
        builder.set(plural.trim_end_matches('s'), Duration(length));
    }
    functions(builder);
}

#[starlark_module]
fn functions(builder: &mut GlobalsBuilder) {
    fn now() -> starlark::Result<Time> {
        Time::at(Timestamp::now().as_nanosecond(), zone("Local")?)
    }

    fn from_timestamp(sec: i64, #[starlark(default = 0)] nsec: i64) -> starlark::Result<Time> {
        Time::at(
            i128::from(sec) * NANOSECONDS + i128::from(nsec),
            zone("Local")?,
        )
    }

    #[expect(clippy::too_many_arguments, reason = "scripts name them")]
    fn time(
        #[starlark(require = named, default = 0)] year: i32,
        #[starlark(require = named, default = 0)] month: i32,
        #[starlark(require = named, default = 0)] day: i32,
        #[starlark(require = named, default = 0)] hour: i32,
        #[starlark(require = named, default = 0)] minute: i32,
        #[starlark(require = named, default = 0)] second: i32,
        #[starlark(require = named, default = 0)] nanosecond: i64,
        #[starlark(require = named, default = "")] location: &str,
    ) -> starlark::Result<Time> {
        let months = i64::from(year) * 12 + i64::from(month) - 1;
        let seconds = [(day, 86_400), (hour, 3600), (minute, 60), (second, 1)]
            .map(|(count, unit)| i128::from(count) * unit);
        let since_month_start =
            (seconds.iter().sum::<i128>() - 86_400) * NANOSECONDS + i128::from(nanosecond);
        Time::on_calendar(months, since_month_start, zone(location)?)
    }

    fn parse_time(
        x: &str,
        #[starlark(default = RFC_3339)] format: &str,
        #[starlark(default = "UTC")] location: &str,
    ) -> starlark::Result<Time> {
        krm_gotime::parse(x, format, zone(location)?)
            .map(Time)
            .ok_or_else(|| fault(format!("cannot parse the time \"{x}\" as \"{format}\"")))
    }

    fn parse_duration<'v>(d: Value<'v>) -> starlark::Result<Duration> {
        let parsed = d
            .unpack_str()
            .and_then(krm_gocompat::parse_duration)
            .map(Duration);
        let duration = parsed.or_else(|| d.downcast_ref().copied());
        duration.ok_or_else(|| {
            fault(format!(
                "invalid duration {}; write it as \"1h30m\"",
                d.to_repr()
            ))
        })
    }

    fn is_valid_timezone(name: &str) -> starlark::Result<bool> {
        Ok(zone(name).is_ok())
    }
}
