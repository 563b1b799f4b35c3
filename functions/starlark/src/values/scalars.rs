//! Scalars, in both directions.

use base64::Engine;
use krm_sdk::yaml::{Error, Kind, Node, NodeRef, Result, Style};
use starlark::values::bytes::StarlarkBytes;
use starlark::values::float::StarlarkFloat;
use starlark::values::{Heap, UnpackValue, Value, ValueLike};

use crate::modules::Time;

/// The Go function reads its items and `yaml.loads` with two different libraries.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reading {
    /// A date is a time.
    Items,
    /// `yes` and `off` are booleans.
    Loads,
}

impl Reading {
    pub(super) fn scalar<'v>(self, node: NodeRef<'_>, text: &str, heap: Heap<'v>) -> Value<'v> {
        let is_bare = || node.style() == Some(Style::Plain) && node.tag().is_none();
        let special = match (node.kind(), self) {
            (Kind::Null, _) => Some(Value::new_none()),
            (Kind::Bool, _) => node.as_bool().map(Value::new_bool),
            (Kind::Int, _) => node
                .as_i64()
                .map(|int| heap.alloc(int))
                .or_else(|| Some(heap.alloc(node.as_i128()? as u64))),
            (Kind::Float, _) => node.as_f64().map(|float| heap.alloc(float)),
            (_, Self::Items) if let Some(time) = Time::from_yaml(text).filter(|_| is_bare()) => {
                Some(heap.alloc(time))
            }
            (_, Self::Loads) if let Some(word) = node.as_yaml_1_1_bool() => {
                Some(Value::new_bool(word))
            }
            _ if node.tag() == Some("tag:yaml.org,2002:binary") => {
                let decoded = base64::engine::general_purpose::STANDARD
                    .decode(text.split_whitespace().collect::<String>());
                decoded.ok().map(|bytes| from_bytes(bytes, heap))
            }
            _ => None,
        };
        special.unwrap_or_else(|| heap.alloc(text))
    }
}

/// A string if the bytes are UTF-8. Go's strings hold any bytes, and the crate's do not.
pub(crate) fn from_bytes(bytes: Vec<u8>, heap: Heap<'_>) -> Value<'_> {
    String::from_utf8(bytes).map_or_else(
        |error| heap.alloc(StarlarkBytes::from_vec(error.into_bytes())),
        |text| heap.alloc(text),
    )
}

pub(crate) fn bytes_of(value: Value<'_>) -> starlark::Result<&[u8]> {
    let bytes = value
        .unpack_str()
        .map(str::as_bytes)
        .or_else(|| Some(value.downcast_ref::<StarlarkBytes>()?.as_bytes()));
    bytes.ok_or_else(|| {
        crate::fault(format!(
            "expected a string or bytes, got {}",
            value.get_type()
        ))
    })
}

/// Whether a script has left a scalar as it was. `1` and `1.0` differ.
pub(super) fn is_same<'v>(old: Value<'v>, new: Value<'v>) -> bool {
    old.ptr_eq(new) || old.get_type() == new.get_type() && old.equals(new).unwrap_or(false)
}

pub(super) fn to_yaml(value: Value<'_>) -> Result<Node> {
    Ok(match value.get_type() {
        _ if let Some(text) = value.unpack_str() => text.into(),
        _ if let Some(truth) = value.unpack_bool() => truth.into(),
        _ if let Some(time) = value.downcast_ref::<Time>() => Node::plain(&time.to_yaml()),
        _ if let Some(&StarlarkFloat(float)) = value.downcast_ref() => {
            if float.is_finite() {
                Node::plain(&krm_gocompat::format_float(float))
            } else {
                float.into()
            }
        }
        "NoneType" => Node::null(),
        "int" => match i64::unpack_value(value) {
            Ok(Some(int)) => int.into(),
            _ => {
                return Err(Error::new(format!(
                    "the integer {value} does not fit in 64 bits; write it as a string"
                )));
            }
        },
        other => {
            return Err(Error::new(format!(
                "YAML cannot hold a value of type {other}"
            )));
        }
    })
}
