//! Arrays and sets.

use std::collections::BTreeSet;

use super::{Args, Defined, Failure, Outcome, Table};
use crate::limits::check_items;
use crate::value::{Set, Value};

pub(super) const TABLE: Table = &[
    (
        "count",
        "string|object|list -> number",
        |args| match &args[0] {
            Value::String(text) => Ok(text.chars().count().into()),
            Value::Object(object) => Ok(object.len().into()),
            _ => Ok(args.list(0)?.len().into()),
        },
    ),
    ("max", "list -> any", |args| {
        args.list(0)?.iter().max().cloned().defined()
    }),
    ("min", "list -> any", |args| {
        args.list(0)?.iter().min().cloned().defined()
    }),
    ("sort", "list -> array", |args| {
        let mut items = args.list(0)?.to_vec();
        items.sort();
        Ok(Value::array(items))
    }),
    ("array.concat", "array, array -> array", |args| {
        Ok(Value::array(args.array(0)?.iter().chain(args.array(1)?)))
    }),
    ("array.reverse", "array -> array", |args| {
        Ok(Value::array(args.array(0)?.iter().rev()))
    }),
    ("array.flatten", "array -> array", flatten),
    ("array.slice", "array, number, number -> array", slice),
    ("union", "set<set> -> set", |args| {
        let members: BTreeSet<&Value> =
            sets(args)?.into_iter().flat_map(|set| set.iter()).collect();
        Ok(Value::set(members))
    }),
    ("intersection", "set<set> -> set", |args| {
        let sets = sets(args)?;
        let candidates = sets.iter().take(1).flat_map(|first| first.iter());
        Ok(Value::set(candidates.filter(|member| {
            sets.iter().all(|set| set.contains(member))
        })))
    }),
];

fn sets<'a>(args: &Args<'a>) -> Outcome<Vec<&'a Set>> {
    let sets = args.set(0)?.iter().map(|member| match member {
        Value::Set(set) => Ok(set),
        _ => Err(Failure::Undefined),
    });
    sets.collect()
}

/// Only one level is removed.
fn flatten(args: &Args<'_>) -> Outcome {
    let mut flat = Vec::new();
    for item in args.array(0)? {
        match item {
            Value::Array(inner) => flat.extend(inner.iter()),
            _ => flat.push(item),
        }
        check_items(flat.len())?;
    }
    Ok(Value::array(flat))
}

fn slice(args: &Args<'_>) -> Outcome {
    let items = args.array(0)?;
    let clamp = |index: i64| usize::try_from(index).unwrap_or(0).min(items.len());
    let (start, end) = (clamp(args.integer(1)?), clamp(args.integer(2)?));
    Ok(Value::array(&items[start.min(end)..end]))
}
