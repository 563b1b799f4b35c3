//! The type `time.time`.

#![expect(
    unsafe_code,
    reason = "the interpreter's derives implement its unsafe traits"
)]

use std::cmp::Ordering;
use std::hash::Hash;

use allocative::Allocative;
use derive_more::Display;
use jiff::ZonedDateTime;
use jiff::tz::TimeZone;
use starlark::any::ProvidesStaticType;
use starlark::collections::StarlarkHasher;
use starlark::environment::{Methods, MethodsBuilder};
use starlark::values::{
    Heap, NoSerialize, StarlarkValue, Value, ValueError, ValueLike, starlark_value,
};
use starlark::{StarlarkPagablePanic, starlark_module, starlark_simple_value};

use super::duration::{Duration, duration};
use crate::fault;

pub(super) const NANOSECONDS: i128 = krm_gotime::NANOSECONDS;

#[derive(Debug, Display, Allocative, NoSerialize, ProvidesStaticType, StarlarkPagablePanic)]
#[display(
    "{}",
    krm_gotime::format(_0, "2006-01-02 15:04:05.999999999 -0700 MST")
)]
pub(crate) struct Time(#[allocative(skip)] pub(super) ZonedDateTime);

starlark_simple_value!(Time);
starlark::methods_static!(METHODS = methods);

pub(super) fn zone(name: &str) -> starlark::Result<TimeZone> {
    match name {
        "" | "UTC" | "Local" => Ok(TimeZone::UTC),
        _ => TimeZone::get(name).map_err(|_| fault(format!("unknown time zone {name}"))),
    }
}

fn out_of_range() -> starlark::Error {
    fault("the time is outside the years -9999 to 9999")
}

impl Time {
    pub(super) fn at(unix_nanoseconds: i128, zone: TimeZone) -> starlark::Result<Self> {
        krm_gotime::unix_time(unix_nanoseconds, zone)
            .map(Self)
            .ok_or_else(out_of_range)
    }

    /// The time that a zone's clocks show some nanoseconds after the start of a month, counted from the year 0.
    pub(super) fn on_calendar(
        months: i64,
        nanoseconds: i128,
        zone: TimeZone,
    ) -> starlark::Result<Self> {
        krm_gotime::on_calendar(months, nanoseconds, zone)
            .map(Self)
            .ok_or_else(out_of_range)
    }

    pub(super) fn after(&self, nanoseconds: i128) -> starlark::Result<Self> {
        Self::at(
            self.unix_nanoseconds() + nanoseconds,
            self.0.time_zone().clone(),
        )
    }

    pub(super) fn in_zone(&self, zone: TimeZone) -> Self {
        Self(self.0.with_time_zone(zone))
    }

    /// The time that go-yaml takes a plain scalar for.
    pub(crate) fn from_yaml(text: &str) -> Option<Self> {
        if !matches!(text.as_bytes(), [b'0'..=b'9', _, _, _, b'-', ..]) {
            return None;
        }
        let layouts = [
            "2006-1-2T15:4:5Z07:00",
            "2006-1-2t15:4:5Z07:00",
            "2006-1-2 15:4:5",
            "2006-1-2",
        ];
        layouts
            .into_iter()
            .find_map(|layout| krm_gotime::parse(text, layout, TimeZone::UTC))
            .map(Self)
    }

    pub(crate) fn to_yaml(&self) -> String {
        krm_gotime::format(&self.0, "2006-01-02T15:04:05.999999999Z07:00")
    }

    fn unix_nanoseconds(&self) -> i128 {
        self.0.timestamp().as_nanosecond()
    }

    fn fields(&self) -> [(&'static str, i128); 9] {
        [
            ("year", self.0.year().into()),
            ("month", self.0.month().into()),
            ("day", self.0.day().into()),
            ("hour", self.0.hour().into()),
            ("minute", self.0.minute().into()),
            ("second", self.0.second().into()),
            ("nanosecond", self.0.subsec_nanosecond().into()),
            ("unix", self.unix_nanoseconds().div_euclid(NANOSECONDS)),
            ("unix_nano", self.unix_nanoseconds()),
        ]
    }
}

#[starlark_value(type = "time.time")]
impl<'v> StarlarkValue<'v> for Time {
    fn get_methods() -> Option<&'static Methods> {
        Some(METHODS.methods())
    }

    fn dir_attr(&self) -> Vec<String> {
        self.fields().map(|(name, _)| name.to_owned()).into()
    }

    fn get_attr(&self, name: &str, heap: Heap<'v>) -> Option<Value<'v>> {
        let (_, field) = self.fields().into_iter().find(|(own, _)| *own == name)?;
        Some(heap.alloc(num_bigint::BigInt::from(field)))
    }

    fn write_hash(&self, hasher: &mut StarlarkHasher) -> starlark::Result<()> {
        self.unix_nanoseconds().hash(hasher);
        Ok(())
    }

    fn equals(&self, other: Value<'v>) -> starlark::Result<bool> {
        Ok(other
            .downcast_ref::<Self>()
            .is_some_and(|other| other.0 == self.0))
    }

    fn compare(&self, other: Value<'v>) -> starlark::Result<Ordering> {
        let ordering = other
            .downcast_ref::<Self>()
            .map(|other| self.0.cmp(&other.0));
        ordering.map_or_else(|| ValueError::unsupported_with(self, "compare", other), Ok)
    }

    fn add(&self, other: Value<'v>, heap: Heap<'v>) -> Option<starlark::Result<Value<'v>>> {
        let length = other.downcast_ref::<Duration>()?;
        Some(self.after(length.0.into()).map(|time| heap.alloc(time)))
    }

    fn sub(&self, other: Value<'v>, heap: Heap<'v>) -> starlark::Result<Value<'v>> {
        if let Some(length) = other.downcast_ref::<Duration>() {
            Ok(heap.alloc(self.after(-i128::from(length.0))?))
        } else if let Some(earlier) = other.downcast_ref::<Self>() {
            let length = self.unix_nanoseconds() - earlier.unix_nanoseconds();
            duration(length.try_into().ok(), heap)
        } else {
            ValueError::unsupported_with(self, "-", other)
        }
    }
}

#[starlark_module]
fn methods(builder: &mut MethodsBuilder) {
    fn format(this: &Time, layout: &str) -> starlark::Result<String> {
        Ok(krm_gotime::format(&this.0, layout))
    }

    fn in_location(this: &Time, name: &str) -> starlark::Result<Time> {
        Ok(this.in_zone(zone(name)?))
    }
}
