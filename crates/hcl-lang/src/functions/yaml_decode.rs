//! `yamldecode`, which types scalars by rules of its own.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use base64::Engine;
use krm_gocompat::Regex;
use krm_yaml::{NodeRef, Stream, Style};

use super::signature::{Param::*, *};
use super::time::Moment;
use crate::{Number, Text, Type, Value};

pub(super) const TABLE: &[Function] = &[function("yamldecode", &[Str], DYNAMIC, |a| {
    yamldecode(a.text(0))
})];

fn yamldecode(text: &str) -> Outcome {
    // The parser's message may quote the text.
    let stream = Stream::parse(text).map_err(|error| {
        let mut reason = "the YAML is not valid, or too deep or repetitive".to_owned();
        if let Some(at) = error.position() {
            reason += &format!(", at line {}, column {}", at.line, at.column);
        }
        unfit(0, reason)
    })?;
    match stream.documents() {
        [only] if !only.is_empty() || text.lines().any(|line| line.starts_with("---")) => {
            read(only.root(), &mut 0)
        }
        _ => Err(unfit(0, "exactly one YAML document is required")),
    }
}

/// The parser has limited the depth, aliases included.
fn read(node: NodeRef<'_>, weight: &mut usize) -> Outcome {
    *weight += Value::NULL.weight() + node.text().map_or(0, str::len);
    check_size(*weight)?;
    let tag = node
        .tag()
        .filter(|tag| *tag != "!")
        .map(|tag| tag.strip_prefix("tag:yaml.org,2002:").unwrap_or("?"));
    match tag {
        None | Some("seq") if node.is_sequence() => Ok(Value::tuple(gather(
            node.items().map(|item| read(item, weight)),
        )?)),
        None | Some("map") if node.is_mapping() => mapping(node, weight),
        _ if let Some(text) = node.text() => {
            scalar(text, tag, matches!(node.style(), None | Some(Style::Plain)))
        }
        _ => Err(unfit(0, "a tag is not supported")),
    }
}

fn mapping(node: NodeRef<'_>, weight: &mut usize) -> Outcome {
    let mut entries = BTreeMap::<Text, Value>::new();
    for entry in node.entries() {
        let Some(key) = entry.key() else { continue };
        let value = read(entry.value(), weight)?;
        if key.text() == Some("<<") && key.style() == Some(Style::Plain) {
            let merged = value.items().unwrap_or(std::slice::from_ref(&value));
            for map in merged.iter().rev().map(Value::entries) {
                let map = map.ok_or_else(|| unfit(0, "only mappings can be merged"))?;
                entries.extend(map.clone());
            }
        } else if let Ok(Value::String(key)) = read(key, weight)?.convert(&Type::String) {
            *weight += key.len();
            entries.insert(key, value);
        } else {
            return Err(unfit(0, "a key must be a string, a number or a bool"));
        }
    }
    Ok(Value::object(entries))
}

fn scalar(text: &str, tag: Option<&str>, is_plain: bool) -> Outcome {
    let value = match tag {
        None if is_plain => Some(resolve(text)?),
        None | Some("str") => Some(text.into()),
        Some("binary") => {
            let compact: String = text.split_ascii_whitespace().collect();
            base64::prelude::BASE64_STANDARD
                .decode(compact)
                .ok()
                .map(|_| text.into())
        }
        Some("timestamp") => timestamp(text),
        Some("null") => Some(resolve(text)?).filter(Value::is_null),
        Some("bool") => Some(resolve(text)?).filter(|value| value.ty() == Type::Bool),
        Some("int" | "float") => Some(resolve(text)?).filter(|value| value.ty() == Type::Number),
        Some(_) => return Err(unfit(0, "a tag is not supported")),
    };
    value.ok_or_else(|| unfit(0, "a scalar does not fit its tag"))
}

fn resolve(text: &str) -> Outcome {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    Ok(match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::NULL,
        "y" | "Y" | "yes" | "Yes" | "YES" | "true" | "True" | "TRUE" | "on" | "On" | "ON" => {
            true.into()
        }
        "n" | "N" | "no" | "No" | "NO" | "false" | "False" | "FALSE" | "off" | "Off" | "OFF" => {
            false.into()
        }
        ".nan" | ".NaN" | ".NAN" => return Err(unfit(0, "NaN is not supported")),
        _ if matches!(unsigned, ".inf" | ".Inf" | ".INF") => {
            Number::infinity(text.starts_with('-')).into()
        }
        _ if !unsigned.starts_with(|c: char| c.is_ascii_digit() || c == '.') => text.into(),
        _ => number(text)
            .map(Value::from)
            .or_else(|| timestamp(text))
            .unwrap_or_else(|| text.into()),
    })
}

fn number(text: &str) -> Option<Number> {
    let (digits, radix) = match text.split_at_checked(2) {
        Some(("0x", digits)) => (digits, 16),
        Some(("0o", digits)) => (digits, 8),
        _ => return Number::parse(text).ok(),
    };
    let integer = u128::from_str_radix(digits, radix).ok();
    Number::from_integer(integer.filter(|_| !digits.starts_with('+'))?.into()).ok()
}

fn timestamp(text: &str) -> Option<Value> {
    const PATTERN: &str =
        r"^(\d{4})-(\d\d?)-(\d\d?)(?:([Tt ])(\d\d?):(\d\d?):(\d\d?)(?:\.\d+)?(Z|[+-]\d\d:\d\d)?)?$";
    static SHAPE: LazyLock<Option<Regex>> = LazyLock::new(|| krm_gocompat::regex(PATTERN).ok());
    let found = SHAPE.as_ref()?.captures(text)?;
    let [year, month, day, separator, hour, minute, second, zone] =
        std::array::from_fn(|at| found.get(at + 1).map_or("", |part| part.as_str()));
    // Go's layouts have a zone after `T`, and none after a space.
    if matches!(separator, "T" | "t") == zone.is_empty() {
        return None;
    }
    let zone = if zone.is_empty() { "Z" } else { zone };
    let moment = Moment::parse(&format!(
        "{year}-{month:0>2}-{day:0>2}T{hour:0>2}:{minute:0>2}:{second:0>2}{zone}"
    ))?;
    Some(moment.to_string().into())
}
