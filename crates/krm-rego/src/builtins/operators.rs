//! The built-ins behind operators and other syntax, and the tests of types.

use super::{Args, Defined, Failure, Outcome, Table};
use crate::error::Error;
use crate::limits::check_string;
use crate::value::{Number, Operation, Value};

const UNDEFINED: &str = "<undefined>";

pub(super) const TABLE: Table = &[
    ("equal", "any, any -> boolean", |args| {
        Ok((args[0] == args[1]).into())
    }),
    ("neq", "any, any -> boolean", |args| {
        Ok((args[0] != args[1]).into())
    }),
    ("lt", "any, any -> boolean", |args| {
        Ok((args[0] < args[1]).into())
    }),
    ("lte", "any, any -> boolean", |args| {
        Ok((args[0] <= args[1]).into())
    }),
    ("gt", "any, any -> boolean", |args| {
        Ok((args[0] > args[1]).into())
    }),
    ("gte", "any, any -> boolean", |args| {
        Ok((args[0] >= args[1]).into())
    }),
    ("plus", "number, number -> number", |args| {
        calculate(args, Operation::Add)
    }),
    (
        "minus",
        "number|set, number|set -> number|set",
        |args| match args[0] {
            Value::Set(_) => difference(args),
            _ => calculate(args, Operation::Subtract),
        },
    ),
    ("mul", "number, number -> number", |args| {
        calculate(args, Operation::Multiply)
    }),
    ("div", "number, number -> number", |args| {
        calculate(args, Operation::Divide)
    }),
    ("rem", "number, number -> number", remainder),
    ("or", "set, set -> set", |args| {
        Ok(Value::set(args.set(0)?.iter().chain(args.set(1)?.iter())))
    }),
    ("and", "set, set -> set", |args| {
        let other = args.set(1)?;
        Ok(Value::set(
            args.set(0)?.iter().filter(|member| other.contains(member)),
        ))
    }),
    ("internal.member_2", "any, any -> boolean", |args| {
        Ok(has_item(&args[1], &args[0]).into())
    }),
    ("internal.member_3", "any, any, any -> boolean", |args| {
        let has_keys = !matches!(args[2], Value::Set(_));
        Ok((has_keys && args[2].get(&args[0]) == Some(&args[1])).into())
    }),
    (
        "internal.template_string",
        "array -> string",
        template_string,
    ),
    ("internal.print", "array<set> -> any", print),
    ("trace", "string -> boolean", |args| {
        args.text(0).map(|_| true.into())
    }),
    ("type_name", "any -> string", |args| {
        Ok(type_name(&args[0]).into())
    }),
    ("is_null", "any -> boolean", |args| is_type(args, "null")),
    ("is_boolean", "any -> boolean", |args| {
        is_type(args, "boolean")
    }),
    ("is_number", "any -> boolean", |args| {
        is_type(args, "number")
    }),
    ("is_string", "any -> boolean", |args| {
        is_type(args, "string")
    }),
    ("is_array", "any -> boolean", |args| is_type(args, "array")),
    ("is_object", "any -> boolean", |args| {
        is_type(args, "object")
    }),
    ("is_set", "any -> boolean", |args| is_type(args, "set")),
];

pub(super) fn type_name(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
        Value::Set(_) => "set",
    }
}

fn is_type(args: &Args<'_>, name: &str) -> Outcome {
    Ok((type_name(&args[0]) == name).into())
}

fn calculate(args: &Args<'_>, operation: Operation) -> Outcome {
    Ok(args
        .number(0)?
        .calculate(operation, args.number(1)?)?
        .defined()?
        .into())
}

fn remainder(args: &Args<'_>) -> Outcome {
    let (dividend, divisor) = (args.whole(0)?, args.whole(1)?);
    if divisor == 0.into() {
        return Err(Failure::Undefined);
    }
    Ok(Number::from_integer(dividend % divisor)?.into())
}

pub(super) fn difference(args: &Args<'_>) -> Outcome {
    let removed = args.set(1)?;
    Ok(Value::set(
        args.set(0)?
            .iter()
            .filter(|member| !removed.contains(member)),
    ))
}

fn has_item(collection: &Value, item: &Value) -> bool {
    match collection {
        Value::Set(members) => members.contains(item),
        Value::Array(items) => items.contains(item),
        Value::Object(object) => object.iter().any(|(_, value)| value == item),
        _ => false,
    }
}

/// Each part is text, or the set of the values of an expression.
fn template_string(args: &Args<'_>) -> Outcome {
    let mut text = String::new();
    for part in args.array(0)? {
        match part.as_list() {
            None => text += &part.to_text()?,
            Some([]) => text += UNDEFINED,
            Some([value]) => text += &value.to_text()?,
            Some(_) => {
                return Err(
                    Error::conflict("a part of this template string has several values").into(),
                );
            }
        }
        check_string(text.len())?;
    }
    Ok(text.into())
}

/// Each argument is the set of its values.
fn print(args: &Args<'_>) -> Outcome {
    let (mut words, mut length) = (Vec::new(), 0);
    for argument in args.array(0)? {
        let word = match argument.as_list() {
            Some([]) => UNDEFINED.to_owned(),
            Some([value]) => value.to_text()?,
            _ => argument.to_text()?,
        };
        length += word.len();
        check_string(length)?;
        words.push(word);
    }
    (args.environment.print)(&words.join(" "));
    Ok(true.into())
}
