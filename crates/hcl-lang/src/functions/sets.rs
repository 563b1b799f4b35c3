//! Sets, and what treats lists as sets.

use std::collections::HashSet;
use std::hash::{Hash, Hasher};

use super::collections::is_open_set;
use super::signature::{Param::*, *};
use crate::value::unify;
use crate::{Type, Value};

pub(super) const TABLE: &[Function] = &[
    function("distinct", &[List], |a| a[0].ty(), distinct),
    function("matchkeys", &[List, List, List], |a| a[0].ty(), matchkeys),
    function("setintersection", &[Set], common_set, |a| {
        filter_first(a, true)
    })
    .at_least(1),
    function("setproduct", &[Items], DYNAMIC, setproduct)
        .at_least(2)
        .partly_known(),
    function("setsubtract", &[Set, Set], common_set, |a| {
        filter_first(a, false)
    }),
    function("setunion", &[Set], common_set, setunion)
        .at_least(1)
        .partly_known(),
];

const MIXED: &str = "the elements of the arguments must have one type";

/// A wholly known value in a hash table.
struct Key<'a>(&'a Value);

impl PartialEq for Key<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.0.equals(other.0) == Some(true)
    }
}

impl Eq for Key<'_> {}

impl Hash for Key<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::mem::discriminant(self.0).hash(state);
        match self.0 {
            Value::Null(_) | Value::Unknown(..) => {}
            Value::Bool(truth) => truth.hash(state),
            Value::String(text) => text.hash(state),
            Value::Number(number) => number.to_i64().ok_or_else(|| number.to_ratio()).hash(state),
            Value::List(own) | Value::Set(own) | Value::Tuple(own) => {
                own.items.len().hash(state);
                own.items.iter().for_each(|item| Key(item).hash(state));
            }
            Value::Map(own) | Value::Object(own) => {
                own.entries.len().hash(state);
                own.entries
                    .iter()
                    .for_each(|(key, value)| (key, Key(value)).hash(state));
            }
        }
    }
}

fn items(value: &Value) -> std::slice::Iter<'_, Value> {
    value.items().unwrap_or_default().iter()
}

fn distinct(args: &Args) -> Outcome {
    let mut seen = HashSet::new();
    Ok(Value::list(
        element_type(&args[0]),
        items(&args[0])
            .filter(|item| seen.insert(Key(item)))
            .cloned(),
    ))
}

fn common_element(values: &[Value]) -> Outcome<Type> {
    // An empty `[]` says nothing of the type.
    let typed = values
        .iter()
        .filter(|value| items(value).len() > 0 || element_type(value) != Type::Any);
    unify(&typed.map(element_type).collect::<Vec<_>>()).ok_or_else(|| failed(MIXED))
}

fn common_set(args: &Args) -> Type {
    Type::Set(common_element(args).unwrap_or(Type::Any).into())
}

fn matchkeys(args: &Args) -> Outcome {
    let ty = list_of(common_element(&args[1..])?);
    if args.items(0).len() != args.items(1).len() {
        return Err(failed("there must be as many keys as values"));
    }
    let (keys, search) = (args.converted(1, &ty)?, args.converted(2, &ty)?);
    let search: HashSet<_> = items(&search).map(Key).collect();
    let found = items(&args[0])
        .zip(items(&keys))
        .filter(|(_, key)| search.contains(&Key(key)));
    Ok(Value::list(
        element_type(&args[0]),
        found.map(|(value, _)| value.clone()),
    ))
}

/// The elements of the first set that all the others have, or that they lack.
fn filter_first(args: &Args, keeps_shared: bool) -> Outcome {
    let ty = list_of(common_element(args)?);
    let first = args.converted(0, &ty)?;
    let mut kept: Vec<_> = items(&first).cloned().collect();
    for at in 1..args.len() {
        let other = args.converted(at, &ty)?;
        let other: HashSet<_> = items(&other).map(Key).collect();
        kept.retain(|item| other.contains(&Key(item)) == keeps_shared);
    }
    Ok(Value::set(element_type(&first), kept))
}

fn setunion(args: &Args) -> Outcome {
    args.check_total_size()?;
    let all = Value::tuple(args.iter().flat_map(items).cloned());
    all.convert(&Type::Set(common_element(args)?.into()))
        .map_err(|reason| unconverted(0, reason))
}

fn setproduct(args: &Args) -> Outcome {
    let lists = (0..args.len()).map(|at| args.converted(at, &list_of(element_type(&args[at]))));
    let lists = lists.collect::<Outcome<Vec<_>>>()?;
    let ty = Type::Tuple(lists.iter().map(element_type).collect());
    if args.iter().any(is_open_set) {
        return Ok(Value::unknown(Type::Set(ty.into())));
    }
    let count = lists
        .iter()
        .map(|list| items(list).len())
        .fold(1, usize::saturating_mul);
    check_size(
        count
            .saturating_mul(lists.len())
            .saturating_mul(Value::NULL.weight()),
    )?;
    let rows = gather((0..count).map(|row| {
        let mut period = count;
        Ok(Value::tuple(lists.iter().filter_map(|list| {
            let length = items(list).len();
            period /= length;
            items(list).nth(row / period % length).cloned()
        })))
    }))?;
    Ok(if args.iter().any(|value| matches!(value, Value::Set(_))) {
        Value::set(ty, rows)
    } else {
        Value::list(ty, rows)
    })
}
