//! Lists, maps and conversions.

use std::collections::BTreeMap;

use unicode_segmentation::UnicodeSegmentation;

use super::CallError;
use super::signature::{Param::*, *};
use crate::limits::BYTES_PER_STEP;
use crate::value::{is_too_large, unify};
use crate::{Text, Type, Value};

pub(super) const TABLE: &[Function] = &[
    function("alltrue", &[Bools], BOOL, |a| Ok(alltrue(a.items(0)))).partly_known(),
    function("anytrue", &[Bools], BOOL, |a| {
        Ok(contains(a.items(0), &true.into()))
    })
    .partly_known(),
    function("chunklist", &[List, Num], |a| list_of(a[0].ty()), chunklist).partly_known(),
    function("coalesce", &[Raw], DYNAMIC, coalesce).at_least(1),
    function("coalescelist", &[Raw], DYNAMIC, coalescelist).at_least(1),
    function("compact", &[Strings], STRINGS, compact),
    function(
        "concat",
        &[Seq],
        |a| common_list_type(a).unwrap_or(Type::Any),
        concat,
    )
    .at_least(1)
    .partly_known(),
    function("contains", &[Items, Any], BOOL, |a| {
        Ok(contains(a.items(0), &a[1]))
    })
    .partly_known(),
    function("element", &[Seq, Num], ELEMENT, element).partly_known(),
    function("flatten", &[Items], DYNAMIC, flatten).partly_known(),
    function("index", &[Seq, Any], NUMBER, index).partly_known(),
    function("keys", &[Keyed], key_list, keys).partly_known(),
    function("length", &[Any], NUMBER, length).partly_known(),
    function("list", &[Raw], DYNAMIC, |_| {
        Err(failed("list is gone: write tolist([...])"))
    })
    .at_least(0),
    function("lookup", &[Keyed, Str, Raw], ELEMENT, lookup)
        .optional_from(2)
        .partly_known(),
    function("map", &[Raw], DYNAMIC, |_| {
        Err(failed("map is gone: write tomap({...})"))
    })
    .at_least(0),
    function(
        "merge",
        &[Nullable],
        |a| common_map_type(a).unwrap_or(Type::Any),
        merge,
    )
    .at_least(0)
    .partly_known(),
    function("one", &[Items], ELEMENT, one).partly_known(),
    function("reverse", &[Items], listed, reverse).partly_known(),
    function("slice", &[Seq, Num, Num], listed, slice).partly_known(),
    function("sort", &[Strings], STRINGS, sort),
    conversion("tobool", BOOL, |a| a.converted(0, &Type::Bool)),
    conversion("tolist", as_list, |a| a.converted(0, &as_list(a))),
    conversion("tomap", as_map, |a| a.converted(0, &as_map(a))),
    conversion("tonumber", NUMBER, |a| a.converted(0, &Type::Number)),
    conversion("toset", as_set, |a| a.converted(0, &as_set(a))),
    conversion("tostring", STRING, |a| a.converted(0, &Type::String)),
    function(
        "transpose",
        &[Keyed],
        |_| Type::Map(list_of(Type::String).into()),
        transpose,
    ),
    function("values", &[Keyed], listed, |a| {
        Ok(like(&a[0], a[0].children()))
    })
    .partly_known(),
    function("zipmap", &[Strings, Seq], zipped, zipmap).partly_known(),
];

const ELEMENT: Returns = |args| element_type(&args[0]);

const fn conversion(name: &'static str, returns: Returns, run: fn(&Args) -> Outcome) -> Function {
    function(name, &[Nullable], returns, run)
        .always_typed()
        .partly_known()
}

fn as_list(args: &Args) -> Type {
    list_of(element_type(&args[0]))
}

fn as_map(args: &Args) -> Type {
    Type::Map(element_type(&args[0]).into())
}

fn as_set(args: &Args) -> Type {
    Type::Set(element_type(&args[0]).into())
}

fn listed(args: &Args) -> Type {
    if matches!(args[0].kind(), Type::Tuple(_) | Type::Object(_)) {
        Type::Any
    } else {
        as_list(args)
    }
}

fn zipped(args: &Args) -> Type {
    if let Type::List(element) = args[1].kind() {
        Type::Map(element)
    } else {
        Type::Any
    }
}

fn key_list(args: &Args) -> Type {
    if is_map(&args[0]) {
        list_of(Type::String)
    } else {
        Type::Any
    }
}

fn is_map(value: &Value) -> bool {
    matches!(value.kind(), Type::Map(_))
}

/// A set with unknowns has no certain length or order.
pub(super) fn is_open_set(value: &Value) -> bool {
    matches!(value, Value::Set(set) if set.items.len() > 1) && !value.is_wholly_known()
}

/// Whether it may be a sequence whose length is not certain.
pub(super) fn has_open_length(value: &Value) -> bool {
    match value {
        Value::Unknown(ty, _) => *ty == Type::Any || ty.is_sequence(),
        _ => is_open_set(value),
    }
}

/// A tuple if the items come from a tuple or an object, or else a list.
fn like<'a>(source: &Value, items: impl IntoIterator<Item = &'a Value>) -> Value {
    let items = items.into_iter().cloned();
    if let Value::Tuple(_) | Value::Object(_) = source {
        Value::tuple(items)
    } else {
        Value::list(element_type(source), items)
    }
}

fn alltrue(items: &[Value]) -> Value {
    match items.iter().find(|item| **item != Value::Bool(true)) {
        Some(Value::Unknown(..)) => Value::unknown(Type::Bool),
        other => other.is_none().into(),
    }
}

fn contains(items: &[Value], wanted: &Value) -> Value {
    // Comparing with an unknown walks the whole type, so one doubt must do.
    if wanted.is_wholly_known()
        && items
            .iter()
            .any(|item| item.is_wholly_known() && item.equals(wanted) == Some(true))
    {
        true.into()
    } else if !items.is_empty() && !wanted.is_wholly_known()
        || items.iter().any(|item| item.equals(wanted).is_none())
    {
        Value::unknown(Type::Bool)
    } else {
        false.into()
    }
}

fn chunklist(args: &Args) -> Outcome {
    let size = Some(args.count(1)?)
        .filter(|size| *size > 0)
        .unwrap_or(usize::MAX);
    let chunks = args.items(0).chunks(size);
    Ok(Value::list(
        args[0].ty(),
        chunks.map(|chunk| like(&args[0], chunk)),
    ))
}

fn coalesce(args: &Args) -> Outcome {
    let ty = unify(&args.iter().map(Value::ty).collect::<Vec<_>>())
        .ok_or_else(|| failed("all arguments must have one type"))?;
    let at = args
        .iter()
        .position(|value| !value.is_null() && value.as_str() != Some(""));
    args.converted(
        at.ok_or_else(|| failed("every argument is null or an empty string"))?,
        &ty,
    )
}

fn coalescelist(args: &Args) -> Outcome {
    if let Some(at) = args
        .iter()
        .take_while(|value| !value.is_unknown())
        .position(|value| !is_ordered(&value.kind()))
    {
        return Err(unfit(at, "a list or a tuple is required"));
    }
    match args
        .iter()
        .find(|value| value.is_unknown() || value.items().is_some_and(|items| !items.is_empty()))
    {
        Some(Value::Unknown(..)) => Ok(Value::UNKNOWN),
        found => found
            .cloned()
            .ok_or_else(|| failed("every argument is empty")),
    }
}

fn compact(args: &Args) -> Outcome {
    let has_text = |item: &&Value| item.as_str().is_some_and(|text| !text.is_empty());
    Ok(like(&args[0], args.items(0).iter().filter(has_text)))
}

fn common_list_type(args: &Args) -> Option<Type> {
    let types = args
        .iter()
        .map(|value| Some(value.kind()).filter(|ty| matches!(ty, Type::List(_))));
    unify(&types.collect::<Option<Vec<_>>>()?)
}

fn concat(args: &Args) -> Outcome {
    args.check_total_size()?;
    let all = Value::tuple(args.iter().flat_map(Value::children).cloned());
    match common_list_type(args).map(|ty| all.convert(&ty)) {
        Some(Ok(list)) => Ok(list),
        Some(Err(reason)) if is_too_large(&reason) => Err(CallError::TooLarge),
        _ => Ok(all),
    }
}

fn element(args: &Args) -> Outcome {
    let at = args
        .whole(1)?
        .checked_rem_euclid(args.items(0).len() as i64)
        .ok_or_else(|| unfit(0, "it must not be empty"))?;
    Ok(args.items(0)[at as usize].clone())
}

fn flatten(args: &Args) -> Outcome {
    let (mut pending, mut flat) = (vec![&args[0]], Vec::new());
    while let Some(value) = pending.pop() {
        match value.items() {
            _ if has_open_length(value) => return Ok(Value::UNKNOWN),
            Some(items) => pending.extend(items.iter().rev()),
            None => flat.push(value.clone()),
        }
    }
    Ok(Value::tuple(flat))
}

fn index(args: &Args) -> Outcome {
    for (at, item) in (0_i64..).zip(args.items(0)) {
        match item.equals(&args[1]).filter(|_| args[1].is_wholly_known()) {
            Some(true) => return Ok(at.into()),
            Some(false) => {}
            None => return Ok(Value::unknown(Type::Number)),
        }
    }
    Err(failed("no element is equal to the value"))
}

fn keys(args: &Args) -> Outcome {
    let keys = args.entries(0).keys().cloned().map(Value::String);
    Ok(if is_map(&args[0]) {
        Value::list(Type::String, keys)
    } else {
        Value::tuple(keys)
    })
}

fn length(args: &Args) -> Outcome {
    let length = match &args[0] {
        value if is_open_set(value) => return Ok(Value::unknown(Type::Number)),
        Value::String(text) => text.graphemes(true).count(),
        Value::Bool(_) | Value::Number(_) => {
            return Err(unfit(0, "a string or a collection is required"));
        }
        _ => args.items(0).len() + args.entries(0).len(),
    };
    Ok((length as i64).into())
}

fn lookup(args: &Args) -> Outcome {
    if let (Some(default), true) = (args.get(2), is_map(&args[0])) {
        args.spend(default.weight() / BYTES_PER_STEP)?;
    }
    let default = (args.len() > 2)
        .then(|| args.converted(2, &element_type(&args[0])))
        .transpose()?;
    args[0]
        .get(args.text(1))
        .cloned()
        .or(default)
        .ok_or_else(|| failed("the key is missing, and there is no default"))
}

fn common_map_type(args: &Args) -> Option<Type> {
    let first = args.first().filter(|first| is_map(first))?.kind();
    args.iter()
        .all(|value| value.kind() == first)
        .then_some(first)
}

fn merge(args: &Args) -> Outcome {
    if let Some(at) = args
        .iter()
        .position(|value| *value != Value::NULL && !value.kind().is_keyed())
    {
        return Err(unfit(at, "a map or an object is required"));
    }
    let maps = args.iter().filter_map(Value::entries);
    args.spend(maps.clone().map(BTreeMap::len).sum::<usize>() / 2)?;
    let entries = maps
        .flatten()
        .map(|(key, value)| (key.clone(), value.clone()));
    Ok(if common_map_type(args).is_some() {
        Value::map(element_type(&args[0]), entries)
    } else {
        Value::object(entries)
    })
}

fn one(args: &Args) -> Outcome {
    match args.items(0) {
        [] => Ok(Value::Null(element_type(&args[0]))),
        [only] => Ok(only.clone()),
        _ if is_open_set(&args[0]) => Ok(Value::unknown(element_type(&args[0]))),
        _ => Err(unfit(0, "it must have one element at most")),
    }
}

fn reverse(args: &Args) -> Outcome {
    Ok(if is_open_set(&args[0]) {
        Value::unknown(as_list(args))
    } else {
        like(&args[0], args.items(0).iter().rev())
    })
}

fn slice(args: &Args) -> Outcome {
    let (from, to) = (args.count(1)?, args.count(2)?);
    if to > args.items(0).len() {
        return Err(unfit(2, "the end is past the length"));
    } else if from > to {
        return Err(unfit(1, "the start is past the end"));
    }
    Ok(like(&args[0], &args.items(0)[from..to]))
}

fn sort(args: &Args) -> Outcome {
    let mut texts = args.texts(0)?;
    texts.sort_unstable();
    Ok(Value::list(
        Type::String,
        texts.into_iter().map(Value::from),
    ))
}

fn transpose(args: &Args) -> Outcome {
    let mut inverted = BTreeMap::<Text, Vec<Value>>::new();
    for (key, list) in args.entries(0) {
        let list = list
            .convert(&list_of(Type::String))
            .map_err(|reason| unfit(0, reason))?;
        for item in list.items().ok_or_else(|| unfit(0, "a list is null"))? {
            let Value::String(item) = item else {
                return Err(unfit(0, "an element is null"));
            };
            inverted
                .entry(item.clone())
                .or_default()
                .push(Value::String(key.clone()));
        }
    }
    Ok(Value::map(
        list_of(Type::String),
        inverted
            .into_iter()
            .map(|(key, items)| (key, Value::list(Type::String, items))),
    ))
}

fn zipmap(args: &Args) -> Outcome {
    if !args[0].is_wholly_known() {
        return Ok(Value::unknown(zipped(args)));
    } else if args.items(0).len() != args.items(1).len() {
        return Err(failed("there must be as many keys as values"));
    }
    let values = args.items(1).iter().cloned();
    let entries = args.texts(0)?.into_iter().zip(values);
    Ok(if let Value::List(list) = &args[1] {
        Value::map(list.element_type.clone(), entries)
    } else {
        Value::object(entries)
    })
}
