//! What is known of a built-in's result when the result itself is unknown.

use unicode_segmentation::UnicodeSegmentation;

use super::signature::{Args, Outcome, element_type};
use crate::value::Extent;
use crate::{Number, Refined, Type, Value};

/// Refines the unknown of type `ty` that the function `name` has given for `args`.
pub(super) fn refine(name: &str, args: &Args, ty: Type) -> Outcome<Refined> {
    let sample = result_for_layout(name, args).transpose()?;
    let ty = sample.as_ref().map_or(ty, Value::ty);
    let nullable =
        |found: Option<Refined>| found.unwrap_or_else(|| Value::Unknown(ty.clone()).into());
    Ok(match name {
        // These hand on a value that they are given or that they decode, which may be null.
        "element" => nullable(element(args)),
        "lookup" => nullable(lookup(args)),
        "one" => nullable(args[0].refined_item(0).filter(|_| args.items(0).len() == 1)),
        "tobool" | "tolist" | "tomap" | "tonumber" | "toset" | "tostring" => nullable(None),
        "jsondecode" | "yamldecode" => nullable(None),

        "format" => format(args),
        "jsonencode" => jsonencode(&args.refined(0)),
        "keys" if let Some(keys) = sample => keys.into(),
        "length" => length(&args.refined(0)),
        "sort" => Refined::unknown(ty, true, Extent::Length(args.refined(0).length())),
        "startswith" => starts_with(&args.refined(0), &args[1]),
        _ => Refined::not_null(ty),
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
    Some(super::call(name, arguments.collect()))
}

fn filled_with_unknowns(value: &Value) -> Option<Value> {
    let unknown = |ty: &Type| Value::Unknown(ty.clone());
    match value {
        Value::Unknown(Type::Tuple(elements)) => Some(Value::tuple(elements.iter().map(unknown))),
        Value::Unknown(Type::Object(attributes)) => Some(Value::object(
            attributes
                .iter()
                .map(|(key, ty)| (key.clone(), unknown(ty))),
        )),
        _ => None,
    }
}

fn element(args: &Args) -> Option<Refined> {
    let Value::Number(index) = &args[1] else {
        return None;
    };
    let at = index
        .to_i64()?
        .checked_rem_euclid(args.items(0).len() as i64)?;
    args[0].refined_item(at as usize)
}

fn lookup(args: &Args) -> Option<Refined> {
    let key = args[1].as_str()?;
    if args[0].entries()?.contains_key(key) {
        return args[0].get_refined(key);
    }
    let default = (args.len() > 2).then(|| args.refined(2))?;
    default.convert(&element_type(&args[0])).ok()
}

/// The text before the first verb is known.
fn format(args: &Args) -> Refined {
    let before_verb = args.text(0).split_once('%').map_or("", |(text, _)| text);
    Refined::unknown(Type::String, true, Extent::continuing(before_verb))
}

/// The type tells the first character, unless the value may be null.
fn jsonencode(value: &Refined) -> Refined {
    let opening = match value.kind() {
        _ if !value.is_never_null() => "",
        Type::String => "\"",
        ty if ty.is_keyed() => "{",
        ty if ty.is_sequence() => "[",
        _ => "",
    };
    Refined::unknown(Type::String, true, Extent::Prefix(opening.into()))
}

fn length(value: &Refined) -> Refined {
    let (least, most) = match value.kind() {
        Type::String => (value.prefix().graphemes(true).count(), usize::MAX),
        Type::Any | Type::Bool | Type::Number => return Refined::not_null(Type::Number),
        _ => value.length().into_inner(),
    };
    let number = |count| i64::try_from(count).map_or(Number::infinity(false), Number::from);
    Refined::unknown(
        Type::Number,
        true,
        Extent::Range(number(least)..=number(most)),
    )
}

fn starts_with(text: &Refined, wanted: &Value) -> Refined {
    match wanted.as_str() {
        Some(wanted) if text.prefix().len() >= wanted.len() => {
            Value::Bool(text.prefix().starts_with(wanted)).into()
        }
        _ => Refined::not_null(Type::Bool),
    }
}
