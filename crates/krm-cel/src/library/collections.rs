//! Lists, lists as sets, and optional values in lists.

use std::cmp::Ordering;

use cel::common::types::{CelInt, CelList, CelOptional};
use cel::common::value::{CowVal, Val};

use super::arguments::{Result, Returned, as_list, fault, flag, integer, optional, wrong_type};
use super::guards::count_passes;
use super::{Definition, function, method};

pub(super) const LISTS: &[Definition] = &[
    method("sum", 0, |args| sum(&args[0])),
    method("min", 0, |args| extreme(&args[0], "min", Ordering::Less)),
    method("max", 0, |args| extreme(&args[0], "max", Ordering::Greater)),
    method("isSorted", 0, |args| {
        for pair in as_list(&args[0])?.windows(2) {
            if compare(pair[0].as_ref(), pair[1].as_ref())? == Ordering::Greater {
                return flag(false);
            }
        }
        flag(true)
    }),
    method("indexOf", 1, |args| {
        let mut items = as_list(&args[0])?.iter();
        index(items.position(|item| item.equals(args[1].as_ref())))
    }),
    method("lastIndexOf", 1, |args| {
        let mut items = as_list(&args[0])?.iter();
        index(items.rposition(|item| item.equals(args[1].as_ref())))
    }),
];

pub(super) const SETS: &[Definition] = &[
    function("sets.contains", 2, |args| {
        flag(contains_all(&args[0], &args[1])?)
    }),
    function("sets.equivalent", 2, |args| {
        flag(contains_all(&args[0], &args[1])? && contains_all(&args[1], &args[0])?)
    }),
    function("sets.intersects", 2, |args| {
        flag(memberships(&args[0], &args[1])?.contains(&true))
    }),
];

pub(super) const OPTIONALS: &[Definition] = &[
    method("first", 0, |args| {
        optional(as_list(&args[0])?.first().cloned())
    }),
    method("last", 0, |args| {
        optional(as_list(&args[0])?.last().cloned())
    }),
    method("unwrapOpt", 0, |args| present_values(&args[0])),
    function("optional.unwrap", 1, |args| present_values(&args[0])),
];

fn index<'b, 'v>(found: Option<usize>) -> Returned<'b, 'v> {
    found.map_or_else(|| integer(-1), integer)
}

fn compare(left: &dyn Val, right: &dyn Val) -> Result<Ordering> {
    let comparer = left.as_comparer();
    comparer
        .ok_or_else(|| wrong_type(left, "a value with an order"))?
        .compare(right)
}

fn sum<'b, 'v>(list: &CowVal<'_, 'v>) -> Returned<'b, 'v> {
    let Some((first, rest)) = as_list(list)?.split_first() else {
        return Ok(CowVal::owned(CelInt::from(0)));
    };
    let mut total = first.clone();
    for item in rest {
        // Strings and lists can be added too, but they have no sum.
        let adder = total.as_adder().filter(|_| total.as_subtractor().is_some());
        let adder = adder.ok_or_else(|| wrong_type(total.as_ref(), "a number"))?;
        total = adder.add(item.as_ref())?.into_owned();
    }
    Ok(CowVal::Owned(total))
}

fn extreme<'b, 'v>(list: &CowVal<'_, 'v>, name: &str, wanted: Ordering) -> Returned<'b, 'v> {
    let Some((mut best, rest)) = as_list(list)?.split_first() else {
        return Err(fault(format!("{name} called on empty list")));
    };
    for item in rest {
        if compare(item.as_ref(), best.as_ref())? == wanted {
            best = item;
        }
    }
    Ok(CowVal::Owned(best.clone()))
}

fn contains_all(list: &CowVal<'_, '_>, wanted: &CowVal<'_, '_>) -> Result<bool> {
    Ok(!memberships(list, wanted)?.contains(&false))
}

/// For each of `candidates`, whether it is in `list`.
fn memberships(list: &CowVal<'_, '_>, candidates: &CowVal<'_, '_>) -> Result<Vec<bool>> {
    let (list, candidates) = (as_list(list)?, as_list(candidates)?);
    count_passes(list.len().saturating_mul(candidates.len()))?;
    let found = candidates
        .iter()
        .map(|candidate| list.iter().any(|item| item.equals(candidate.as_ref())));
    Ok(found.collect())
}

fn present_values<'b, 'v>(list: &CowVal<'_, 'v>) -> Returned<'b, 'v> {
    let mut present = Vec::new();
    for item in as_list(list)? {
        let Some(optional) = item.downcast_ref::<CelOptional<'v>>() else {
            return Err(wrong_type(item.as_ref(), "an optional"));
        };
        present.extend(optional.inner().map(|value| value.clone_as_boxed()));
    }
    Ok(CowVal::owned(CelList::from(present)))
}
