//! Reading and writing JSON, and keeping or removing the parts at some paths.

use std::collections::BTreeMap;

use super::arguments::is_valid;
use super::{Args, Defined, Failure, Outcome, Table};
use crate::limits::check_items;
use crate::value::Value;
use crate::value::json::{self, Layout};

pub(super) const TABLE: Table = &[
    ("json.marshal", "any -> string", |args| {
        Ok(json::write(writable(args)?, None)?.into())
    }),
    (
        "json.marshal_with_options",
        "any, object -> string",
        marshal_with_options,
    ),
    ("json.unmarshal", "string -> any", unmarshal),
    ("json.is_valid", "string -> boolean", |args| {
        is_valid(unmarshal(args))
    }),
    ("json.filter", "object, list -> any", |args| {
        select(args, Listed::Kept)
    }),
    ("json.remove", "object, list -> any", |args| {
        select(args, Listed::Removed)
    }),
];

/// The first argument, unless JSON cannot hold it.
pub(super) fn writable<'a>(args: &Args<'a>) -> Outcome<&'a Value> {
    args.values
        .first()
        .filter(|value| json::can_be_written(value))
        .defined()
}

fn unmarshal(args: &Args<'_>) -> Outcome {
    json::parse(args.text(0)?)?.defined()
}

fn marshal_with_options(args: &Args<'_>) -> Outcome {
    let options = args.object(1)?;
    let (mut layout, mut is_pretty) = (
        Layout {
            prefix: "",
            indent: "\t",
        },
        !options.is_empty(),
    );
    for (key, value) in options.iter() {
        match (key.as_str(), value) {
            (Some("prefix"), Value::String(text)) => layout.prefix = text,
            (Some("indent"), Value::String(text)) => layout.indent = text,
            (Some("pretty"), Value::Bool(flag)) => is_pretty = *flag,
            _ => return Err(Failure::Undefined),
        }
    }
    Ok(json::write(writable(args)?, is_pretty.then_some(layout))?.into())
}

/// The keys of a path, which is an array or a JSON pointer such as `/a/b`.
pub(super) fn parse_path(path: &Value) -> Outcome<Vec<Value>> {
    match path {
        Value::Array(keys) => Ok(keys.to_vec()),
        Value::String(text) if text.is_empty() => Ok(Vec::new()),
        Value::String(text) => {
            check_items(text.matches('/').count())?;
            let keys = text.trim_start_matches('/').split('/');
            Ok(keys
                .map(|key| key.replace("~1", "/").replace("~0", "~").into())
                .collect())
        }
        _ => Err(Failure::Undefined),
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Listed {
    Kept,
    Removed,
}

fn select(args: &Args<'_>, listed: Listed) -> Outcome {
    args.object(0)?;
    let paths = args
        .list(1)?
        .iter()
        .map(parse_path)
        .collect::<Outcome<Vec<_>>>()?;
    Ok(select_in(
        &args[0],
        &paths.iter().map(Vec::as_slice).collect::<Vec<_>>(),
        listed,
    ))
}

fn select_in(value: &Value, paths: &[&[Value]], listed: Listed) -> Value {
    let mut by_key: BTreeMap<&Value, Vec<&[Value]>> = BTreeMap::new();
    for (key, rest) in paths.iter().filter_map(|path| path.split_first()) {
        by_key.entry(key).or_default().push(rest);
    }
    let entries = value.entries().filter_map(|(key, item)| {
        // A path names an item of an array only by a string of digits.
        let name = match (value, &key) {
            (Value::Array(_), Value::Number(index)) => index.to_string().into(),
            _ => key.clone(),
        };
        let item = match by_key.get(&name) {
            None => (listed == Listed::Removed).then(|| item.clone())?,
            Some(rests) if rests.iter().any(|rest| rest.is_empty()) => {
                (listed == Listed::Kept).then(|| item.clone())?
            }
            Some(rests) => select_in(item, rests, listed),
        };
        Some((key, item))
    });
    match value {
        Value::Object(_) => Value::object(entries),
        Value::Array(_) => Value::array(entries.map(|(_, item)| item)),
        Value::Set(_) => Value::set(entries.map(|(_, item)| item)),
        _ => value.clone(),
    }
}
