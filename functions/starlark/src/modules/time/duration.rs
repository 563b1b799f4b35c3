//! The type `time.duration`.

#![expect(
    unsafe_code,
    reason = "the interpreter's derives implement its unsafe traits"
)]

use std::cmp::Ordering;
use std::hash::Hash;

use allocative::Allocative;
use derive_more::Display;
use starlark::any::ProvidesStaticType;
use starlark::collections::StarlarkHasher;
use starlark::values::float::StarlarkFloat;
use starlark::values::{
    Heap, NoSerialize, StarlarkValue, UnpackValue, Value, ValueError, ValueLike, starlark_value,
};
use starlark::{StarlarkPagablePanic, starlark_simple_value};

use super::Time;
use crate::fault;

/// In nanoseconds.
#[derive(
    Clone, Copy, Debug, Display, Allocative, NoSerialize, ProvidesStaticType, StarlarkPagablePanic,
)]
#[display("{}", krm_gocompat::format_duration(*_0))]
pub(super) struct Duration(pub(super) i64);

starlark_simple_value!(Duration);

pub(super) const UNITS: [(&str, i64); 6] = [
    ("hours", 3_600_000_000_000),
    ("minutes", 60_000_000_000),
    ("seconds", 1_000_000_000),
    ("milliseconds", 1_000_000),
    ("microseconds", 1_000),
    ("nanoseconds", 1),
];

pub(super) fn duration(nanoseconds: Option<i64>, heap: Heap<'_>) -> starlark::Result<Value<'_>> {
    nanoseconds
        .map(|length| heap.alloc(Duration(length)))
        .ok_or_else(|| fault("the duration is over 292 years, or divided by zero"))
}

fn length_of(value: Value<'_>) -> Option<i64> {
    value.downcast_ref::<Duration>().map(|duration| duration.0)
}

#[starlark_value(type = "time.duration")]
impl<'v> StarlarkValue<'v> for Duration {
    fn to_bool(&self) -> bool {
        self.0 != 0
    }

    fn write_hash(&self, hasher: &mut StarlarkHasher) -> starlark::Result<()> {
        self.0.hash(hasher);
        Ok(())
    }

    fn equals(&self, other: Value<'v>) -> starlark::Result<bool> {
        Ok(length_of(other) == Some(self.0))
    }

    fn compare(&self, other: Value<'v>) -> starlark::Result<Ordering> {
        length_of(other).map_or_else(
            || ValueError::unsupported_with(self, "compare", other),
            |other| Ok(self.0.cmp(&other)),
        )
    }

    fn dir_attr(&self) -> Vec<String> {
        UNITS.map(|(name, _)| name.to_owned()).into()
    }

    fn get_attr(&self, name: &str, heap: Heap<'v>) -> Option<Value<'v>> {
        let (_, unit) = UNITS.into_iter().find(|(own, _)| *own == name)?;
        let (whole, rest) = (self.0 / unit, self.0 % unit);
        Some(if unit > 1_000_000 {
            heap.alloc(whole as f64 + rest as f64 / unit as f64)
        } else {
            heap.alloc(whole)
        })
    }

    fn add(&self, other: Value<'v>, heap: Heap<'v>) -> Option<starlark::Result<Value<'v>>> {
        match other.downcast_ref::<Time>() {
            Some(time) => Some(time.after(self.0.into()).map(|time| heap.alloc(time))),
            None => Some(duration(self.0.checked_add(length_of(other)?), heap)),
        }
    }

    fn sub(&self, other: Value<'v>, heap: Heap<'v>) -> starlark::Result<Value<'v>> {
        length_of(other).map_or_else(
            || ValueError::unsupported_with(self, "-", other),
            |other| duration(self.0.checked_sub(other), heap),
        )
    }

    fn mul(&self, other: Value<'v>, heap: Heap<'v>) -> Option<starlark::Result<Value<'v>>> {
        let factor = i64::unpack_value(other).ok()??;
        Some(duration(self.0.checked_mul(factor), heap))
    }

    fn rmul(&self, other: Value<'v>, heap: Heap<'v>) -> Option<starlark::Result<Value<'v>>> {
        self.mul(other, heap)
    }

    fn div(&self, other: Value<'v>, heap: Heap<'v>) -> starlark::Result<Value<'v>> {
        if let Some(float) = other.downcast_ref::<StarlarkFloat>() {
            let quotient = self.0 as f64 / float.0;
            let fits = quotient.abs() < i64::MAX as f64;
            return duration(fits.then_some(quotient as i64), heap);
        }
        match (length_of(other), i64::unpack_value(other)?) {
            (Some(0), _) => duration(None, heap),
            (Some(length), _) => Ok(heap.alloc(self.0 as f64 / length as f64)),
            (_, Some(int)) => duration(self.0.checked_div(int), heap),
            _ => ValueError::unsupported_with(self, "/", other),
        }
    }

    fn floor_div(&self, other: Value<'v>, heap: Heap<'v>) -> starlark::Result<Value<'v>> {
        match length_of(other).map(|length| self.0.checked_div(length)) {
            Some(Some(count)) => Ok(heap.alloc(count)),
            Some(None) => duration(None, heap),
            None => ValueError::unsupported_with(self, "//", other),
        }
    }
}
