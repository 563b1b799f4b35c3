//! The functions that `rewrite` puts into an expression, and the count of its loops' passes.

use std::cell::Cell;
use std::collections::HashMap;

use cel::common::types::{CelInt, CelList, CelMap, CelOptional};
use cel::common::value::{CowVal, Val};

use super::arguments::{Result, Returned, as_list, fault, wrong_type};
use super::{Definition, function};

/// Kubernetes and kpt allow an expression a cost of a million, and a pass costs at least one. So
/// no expression that they would finish reaches this limit.
const MAX_PASSES: usize = 1_000_000;

pub(crate) const TOO_COSTLY: &str =
    "the expression passed its cost limit of 1,000,000 passes of loops";

thread_local! {
    static PASSES: Cell<usize> = const { Cell::new(0) };
}

pub(super) const FUNCTIONS: &[Definition] = &[
    function("@countPass", 1, |mut args| {
        count_passes(1)?;
        Ok(args.remove(0))
    }),
    function("@countElements", 1, |mut args| {
        let size = args[0].as_sizer().map_or(0, |sized| *sized.size().inner());
        count_passes(size as usize)?;
        Ok(args.remove(0))
    }),
    function("@fields", 1, |mut args| {
        let has_fields =
            args[0].as_indexer().is_some() || args[0].downcast_ref::<CelOptional<'_>>().is_some();
        if has_fields {
            return Ok(args.remove(0));
        }
        Ok(CowVal::owned(CelMap::from(HashMap::new())))
    }),
    function("@pairs", 1, |args| pairs(&args[0])),
    function("@merge", 1, |args| merge(&args[0])),
];

pub(crate) fn reset_passes() {
    PASSES.set(0);
}

/// An expression can swallow an error, as `error || true` does, so ask this after it has run.
pub(crate) fn is_exhausted() -> bool {
    PASSES.get() > MAX_PASSES || krm_watch::is_stopped()
}

pub(super) fn count_passes(count: usize) -> Result<()> {
    PASSES.set(PASSES.get().saturating_add(count));
    if is_exhausted() {
        return Err(fault(TOO_COSTLY));
    }
    Ok(())
}

/// `[index, element]` for each element of a list, or `[key, value]` for each entry of a map.
fn pairs<'b, 'v>(range: &CowVal<'_, 'v>) -> Returned<'b, 'v> {
    let (Some(iterable), Some(indexer)) = (range.as_iterable(), range.as_indexer()) else {
        return Err(wrong_type(range.as_ref(), "a list or a map"));
    };
    let is_list = as_list(range).is_ok();
    let mut pairs: Vec<Box<dyn Val + 'v>> = Vec::new();
    let mut items = iterable.iter();
    while let Some(item) = items.next() {
        let pair: Vec<Box<dyn Val + 'v>> = if is_list {
            vec![
                Box::new(CelInt::from(pairs.len() as i64)),
                item.clone_as_boxed(),
            ]
        } else {
            vec![item.clone_as_boxed(), indexer.get(item)?.into_owned()]
        };
        pairs.push(Box::new(CelList::from(pair)));
    }
    Ok(CowVal::owned(CelList::from(pairs)))
}

/// One map with the entries of a list of maps.
fn merge<'b, 'v>(maps: &CowVal<'_, 'v>) -> Returned<'b, 'v> {
    let mut merged = HashMap::new();
    for map in as_list(maps)? {
        let Some(map) = map.downcast_ref::<CelMap<'v>>() else {
            return Err(wrong_type(map.as_ref(), "map"));
        };
        for (key, value) in map.inner() {
            if merged.insert(key.clone(), value.clone()).is_some() {
                return Err(fault("insert failed: a key already exists"));
            }
        }
    }
    Ok(CowVal::owned(CelMap::from(merged)))
}
