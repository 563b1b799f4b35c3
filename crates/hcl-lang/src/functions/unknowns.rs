//! What is known of a built-in's result when the result itself is unknown.

use unicode_segmentation::UnicodeSegmentation;

use super::signature::{Args, Outcome};
use crate::value::Extent;
use crate::{Number, Type, Value};

/// The unknown `result` that the function `name` has given for `args`, with what is sure about it.
pub(super) fn with_facts(name: &str, args: &Args, result: Value) -> Outcome {
    let sample = result_for_layout(name, args).transpose()?;
    let ty = sample.as_ref().unwrap_or(&result).ty();
    Ok(match name {
        // These hand on a value that they are given or that they decode, which may be null.
        "element" | "lookup" | "one" if !args[0].is_unknown() => result,
        "element" | "lookup" | "one" | "jsondecode" | "yamldecode" => Value::unknown(ty),
        "tobool" | "tolist" | "tomap" | "tonumber" | "toset" | "tostring" => Value::unknown(ty),

        "format" => format(args),
        "jsonencode" => jsonencode(&args[0]),
        "keys" if let Some(keys) = sample => keys,
        "length" => length(&args[0]),
        "sort" => Value::unknown_within(ty, true, Extent::Length(args[0].length())),
        "startswith" => starts_with(&args[0], &args[1]),
        _ => Value::not_null(ty),
    })
}

/// The type of an unknown tuple or object tells its length or its keys. A function that only moves
/// elements about can therefore run on one that is filled with unknowns, to show its result's type,
/// or that it must fail.
fn result_for_layout(name: &str, args: &Args) -> Option<Outcome> {
    const MOVE_ELEMENTS: [&str; 10] = [
        "concat", "element", "keys", "lookup", "merge", "one", "reverse", "slice", "values",
        "zipmap",
    ];
    if !MOVE_ELEMENTS.contains(&name) {
        return None;
    }
    let filled: Vec<Option<Value>> = args.iter().map(filled_with_unknowns).collect();
    if filled.iter().all(Option::is_none) {
        return None;
    }
    let arguments = filled.into_iter().zip(args.iter());
    let arguments = arguments.map(|(filled, given)| filled.unwrap_or_else(|| given.clone()));
    Some(super::call(name, &Vec::from_iter(arguments)))
}

fn filled_with_unknowns(value: &Value) -> Option<Value> {
    let unknown = |ty: &Type| Value::unknown(ty.clone());
    match value {
        Value::Unknown(Type::Tuple(elements), _) => {
            Some(Value::tuple(elements.iter().map(unknown)))
        }
        Value::Unknown(Type::Object(attributes), _) => Some(Value::object(
            attributes
                .iter()
                .map(|(key, ty)| (key.clone(), unknown(ty))),
        )),
        _ => None,
    }
}

/// The text before the first verb is known.
fn format(args: &Args) -> Value {
    let before_verb = args.text(0).split_once('%').map_or("", |(text, _)| text);
    Value::unknown_within(Type::String, true, Extent::continuing(before_verb))
}

/// The type tells the first character, unless the value may be null.
fn jsonencode(value: &Value) -> Value {
    let opening = match value.kind() {
        _ if !value.is_never_null() => "",
        Type::String => "\"",
        ty if ty.is_keyed() => "{",
        ty if ty.is_sequence() => "[",
        _ => "",
    };
    Value::unknown_within(Type::String, true, Extent::Prefix(opening.into()))
}

fn length(value: &Value) -> Value {
    let (least, most) = match value.kind() {
        Type::String => (value.prefix().graphemes(true).count(), usize::MAX),
        Type::Any | Type::Bool | Type::Number => return Value::not_null(Type::Number),
        _ => value.length().into_inner(),
    };
    let number = |count| i64::try_from(count).map_or(Number::infinity(false), Number::from);
    Value::unknown_within(
        Type::Number,
        true,
        Extent::Range(number(least)..=number(most)),
    )
}

fn starts_with(text: &Value, wanted: &Value) -> Value {
    match wanted.as_str() {
        Some(wanted) if text.prefix().len() >= wanted.len() => {
            Value::Bool(text.prefix().starts_with(wanted))
        }
        _ => Value::not_null(Type::Bool),
    }
}
