//! `object.*`.

use std::collections::{BTreeMap, BTreeSet};

use super::{Args, Defined, Outcome, Table};
use crate::value::{Object, Value};

pub(super) const TABLE: Table = &[
    ("object.get", "object, any, any -> any", |args| {
        let object = args.object(0)?;
        let found = match &args[1] {
            Value::Array(path) => path.iter().try_fold(&args[0], Value::get),
            key => object.get(key),
        };
        Ok(found.unwrap_or(&args[2]).clone())
    }),
    ("object.keys", "object -> set", |args| {
        Ok(Value::set(args.object(0)?.iter().map(|(key, _)| key)))
    }),
    ("object.filter", "object, object|list -> any", |args| {
        select(args, |is_listed| is_listed)
    }),
    ("object.remove", "object, object|list -> any", |args| {
        select(args, |is_listed| !is_listed)
    }),
    ("object.union", "object, object -> any", |args| {
        Ok(union(&[args.object(0)?, args.object(1)?]))
    }),
    ("object.union_n", "array<object> -> any", |args| {
        let objects: Option<Vec<_>> = args.array(0)?.iter().map(Value::as_object).collect();
        Ok(union(&objects.defined()?))
    }),
    ("object.subset", "object|list, object|list -> any", subset),
];

fn select(args: &Args<'_>, keeps: fn(bool) -> bool) -> Outcome {
    let listed: BTreeSet<&Value> = match &args[1] {
        Value::Object(object) => object.iter().map(|(key, _)| key).collect(),
        _ => args.list(1)?.iter().collect(),
    };
    Ok(Value::object(
        args.object(0)?
            .iter()
            .filter(|(key, _)| keeps(listed.contains(key)))
            .cloned(),
    ))
}

/// A later value wins, except that objects are merged.
fn union(objects: &[&Object]) -> Value {
    let mut by_key: BTreeMap<&Value, Vec<&Value>> = BTreeMap::new();
    for (key, value) in objects.iter().flat_map(|object| object.iter()) {
        by_key.entry(key).or_default().push(value);
    }
    Value::object(by_key.into_iter().map(|(key, values)| {
        let mut last_objects: Vec<_> = values
            .iter()
            .rev()
            .map_while(|value| value.as_object())
            .collect();
        last_objects.reverse();
        (
            key,
            if last_objects.len() > 1 {
                union(&last_objects)
            } else {
                values[values.len() - 1].clone()
            },
        )
    }))
}

fn subset(args: &Args<'_>) -> Outcome {
    if let (Value::Array(items), Value::Set(members)) = (&args[0], &args[1]) {
        // OPA counts the items that are members, so one that repeats counts again.
        let count = items.iter().filter(|item| members.contains(item)).count();
        return Ok((!items.is_empty() && count >= members.len()).into());
    }
    let is_same_kind = std::mem::discriminant(&args[0]) == std::mem::discriminant(&args[1]);
    (is_same_kind && args[0].is_collection())
        .then_some(())
        .defined()?;
    Ok(includes(args, &args[0], &args[1])?.into())
}

fn includes(args: &Args<'_>, whole: &Value, part: &Value) -> Outcome<bool> {
    match (whole, part) {
        (Value::Object(whole), Value::Object(part)) => {
            for (key, inner) in part.iter() {
                if !whole
                    .get(key)
                    .map_or(Ok(false), |outer| includes(args, outer, inner))?
                {
                    return Ok(false);
                }
            }
            Ok(true)
        }
        (Value::Set(whole), Value::Set(part)) => {
            Ok(part.iter().all(|member| whole.contains(member)))
        }
        (Value::Array(items), Value::Array(run)) => {
            for start in 0..=items.len() {
                args.spend(part.weight())?;
                if items[start..].starts_with(run) {
                    return Ok(true);
                }
            }
            Ok(false)
        }
        _ => Ok(whole == part),
    }
}
