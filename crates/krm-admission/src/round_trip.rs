//! What is left of a built-in resource when the API server has decoded and encoded it.
//!
//! A field that the table lacks stays, since a newer cluster may know it. So does a value of the
//! wrong type. It is kubeconform's job to report those.

use serde_json::{Map, Value as Json};

use crate::defaults;
use crate::go_types::{Field, Presence, Shape, Struct};
use crate::quantity::Quantity;

/// Drops what Go omits, adds what Go always writes, and fills in the defaults.
pub(crate) fn through(go_type: &Struct, value: &mut Json) {
    let Some(fields) = value.as_object_mut() else {
        return;
    };
    fields.retain(|key, value| {
        if value.is_null() {
            return false;
        }
        let Some(field) = go_type.field(key) else {
            return true;
        };
        convert(&field.shape, value);
        field.presence != Presence::UnlessEmpty || !is_empty(&field.shape, value)
    });
    for field in go_type.fields() {
        if is_always_written(field) && !fields.contains_key(field.key) {
            fields.insert(field.key.to_owned(), zero(&field.shape));
        }
    }
    defaults::fill_in(go_type.name, value);
}

fn convert(shape: &Shape, value: &mut Json) {
    match (shape, value) {
        // An element of a list or a map, such as a label without a value.
        (_, value @ Json::Null) => *value = zero(shape),
        (Shape::Struct(go_type), value) => through(go_type, value),
        (Shape::List(element), Json::Array(list)) => {
            for value in list {
                convert(element, value);
            }
        }
        (Shape::Map(element), Json::Object(map)) => {
            for value in map.values_mut() {
                convert(element, value);
            }
        }
        (Shape::Resources, Json::Object(map)) => {
            for value in map.values_mut() {
                if value.is_null() {
                    *value = zero(&Shape::Quantity);
                } else if let Some(quantity) = Quantity::read(value) {
                    *value = quantity.in_whole_thousandths().to_string().into();
                }
            }
        }
        (Shape::Quantity, value) => {
            if let Some(quantity) = Quantity::read(value) {
                *value = quantity.to_string().into();
            }
        }
        (Shape::Bytes, Json::String(text)) => text.retain(|c| !matches!(c, '\r' | '\n')),
        _ => {}
    }
}

fn is_empty(shape: &Shape, value: &Json) -> bool {
    match shape {
        Shape::Text | Shape::Bytes => value == "",
        Shape::Flag => value == false,
        Shape::Integer => value == 0,
        Shape::List(_) => value.as_array().is_some_and(Vec::is_empty),
        Shape::Map(_) | Shape::Resources => value.as_object().is_some_and(Map::is_empty),
        Shape::IntegerOrText | Shape::Quantity | Shape::Struct(_) | Shape::Any => false,
    }
}

fn is_always_written(field: &Field) -> bool {
    match field.presence {
        Presence::IfGiven => false,
        Presence::Always => true,
        // All three are structs in Go.
        Presence::UnlessEmpty => matches!(
            field.shape,
            Shape::IntegerOrText | Shape::Quantity | Shape::Struct(_)
        ),
    }
}

/// How Go writes a value that was never set.
fn zero(shape: &Shape) -> Json {
    match shape {
        Shape::Text => "".into(),
        Shape::Flag => false.into(),
        Shape::Integer | Shape::IntegerOrText => 0.into(),
        Shape::Quantity => "0".into(),
        Shape::Struct(go_type) => {
            let mut value = Json::Object(Map::new());
            through(go_type, &mut value);
            value
        }
        Shape::Bytes | Shape::Resources | Shape::List(_) | Shape::Map(_) | Shape::Any => Json::Null,
    }
}
