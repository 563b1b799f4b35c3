//! `yaml.*`. OPA reads and writes YAML 1.1, and takes every value through JSON on the way.

use krm_yaml::{Kind, NodeRef, Stream};

use super::arguments::is_valid;
use super::encoding::decode_base64;
use super::json::writable;
use super::yaml_scalars::{Position, write_scalar};
use super::{Args, Defined, Failure, Outcome, Table};
use crate::error::{Error, Result};
use crate::limits::check_string;
use crate::value::{Number, Value, json};

/// A longer key is written after a `?`.
const MAX_SIMPLE_KEY: usize = 128;

pub(super) const TABLE: Table = &[
    ("yaml.unmarshal", "string -> any", unmarshal),
    ("yaml.is_valid", "string -> boolean", |args| {
        is_valid(unmarshal(args))
    }),
    ("yaml.marshal", "any -> string", |args| {
        let mut out = String::new();
        write(writable(args)?, 0, &mut out)?;
        start_line(0, &mut out);
        Ok(out.into())
    }),
];

/// Only the first document is read, so a fault in a later one does not count.
fn unmarshal(args: &Args<'_>) -> Outcome {
    let text = args.text(0)?;
    let parsed = Stream::parse(text).or_else(|error| {
        let first = text
            .split_once("\n---")
            .and_then(|(first, _)| Stream::parse(first).ok());
        first
            .filter(|stream| {
                stream
                    .documents()
                    .iter()
                    .any(|document| !document.is_empty())
            })
            .ok_or(error)
    });
    match parsed {
        Ok(stream) => stream
            .documents()
            .first()
            .map_or(Ok(Value::Null), |document| read(document.root())),
        Err(error) if is_limit(error.message()) => Err(Error::limit(
            "a text passes a limit of YAML on nesting, aliases or comments",
        )
        .into()),
        Err(_) => Err(Failure::Undefined),
    }
}

fn is_limit(message: &str) -> bool {
    ["more than", "too many", "limit"]
        .iter()
        .any(|words| message.contains(words))
}

fn read(node: NodeRef<'_>) -> Outcome {
    if let Some(flag) = node.as_yaml_1_1_bool() {
        return Ok(flag.into());
    }
    Ok(match node.kind() {
        Kind::Null => Value::Null,
        Kind::Int => Number::from_i128(node.as_i128().defined()?).into(),
        Kind::Float => node.as_f64().and_then(Number::from_f64).defined()?.into(),
        Kind::Sequence => Value::array(node.items().map(read).collect::<Outcome<Vec<_>>>()?),
        Kind::Mapping => {
            let entries = node
                .pairs()
                .map(|(key, value)| Ok((read_key(key)?, read(value)?)));
            Value::object(entries.collect::<Outcome<Vec<_>>>()?)
        }
        _ if node.tag().is_some_and(|tag| tag.ends_with("binary")) => {
            decode_base64(node.text().defined()?)?
        }
        _ => node.text().defined()?.into(),
    })
}

fn read_key(node: NodeRef<'_>) -> Outcome<String> {
    let key = Some(read(node)?).filter(|key| !key.is_collection() && *key != Value::Null);
    Ok(key.defined()?.to_text()?)
}

fn start_line(indent: usize, out: &mut String) {
    if !out.is_empty() && !out.ends_with('\n') {
        out.push('\n');
    }
    out.push_str(&" ".repeat(indent));
}

/// Continues the current line. Further entries of a collection start at `indent`.
fn write(value: &Value, indent: usize, out: &mut String) -> Result<()> {
    match (value, value.as_list()) {
        (Value::Object(object), _) if object.is_empty() => out.push_str("{}"),
        (Value::Object(object), _) => {
            let mut entries = Vec::from_iter(json::with_text_keys(object)?);
            entries.sort_by_cached_key(|(key, _)| natural_order(key));
            for (position, (key, item)) in entries.iter().enumerate() {
                if position > 0 {
                    start_line(indent, out);
                }
                write_entry(key, item, indent, out)?;
            }
        }
        (_, Some([])) => out.push_str("[]"),
        (_, Some(items)) => {
            for (position, item) in items.iter().enumerate() {
                if position > 0 {
                    start_line(indent, out);
                }
                out.push_str("- ");
                write(item, indent + 2, out)?;
            }
        }
        (Value::String(text), _) => write_scalar(
            text,
            Position::Value {
                indent: indent.max(2),
            },
            out,
        )?,
        (Value::Number(number), _) => {
            let text = number.to_string();
            let float = text
                .parse()
                .ok()
                .filter(|_| number.as_i64().is_none() && text.parse::<u64>().is_err());
            out.push_str(&float.map_or(text, krm_gocompat::format_float));
        }
        _ => out.push_str(&value.to_text()?),
    }
    check_string(out.len())
}

fn write_entry(key: &str, value: &Value, indent: usize, out: &mut String) -> Result<()> {
    if key.len() > MAX_SIMPLE_KEY || key.contains('\n') {
        out.push_str("? ");
        write_scalar(key, Position::Value { indent: indent + 2 }, out)?;
        start_line(indent, out);
        out.push_str(": ");
        return write(value, indent + 2, out);
    }
    write_scalar(key, Position::Key, out)?;
    out.push(':');
    // The dashes of a list stand right under its key.
    let inner = if value.as_list().is_some() {
        indent
    } else {
        indent + 2
    };
    if value.entries().next().is_some() {
        start_line(inner, out);
    } else {
        out.push(' ');
    }
    write(value, inner, out)
}

/// A piece of a key. Other signs sort before numbers, and numbers before letters.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Piece {
    Sign(char),
    /// The value, and the count of digits.
    Number(u128, usize),
    Letter(char),
}

fn natural_order(key: &str) -> Vec<Piece> {
    let mut pieces = Vec::new();
    for c in key.chars() {
        match (c.to_digit(10), pieces.last_mut()) {
            (Some(digit), Some(Piece::Number(value, length))) => {
                (*value, *length) = (
                    value.saturating_mul(10).saturating_add(digit.into()),
                    *length + 1,
                );
            }
            (Some(digit), _) => pieces.push(Piece::Number(digit.into(), 1)),
            _ if c.is_alphabetic() => pieces.push(Piece::Letter(c)),
            _ => pieces.push(Piece::Sign(c)),
        }
    }
    pieces
}
