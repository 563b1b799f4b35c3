//! The errors of the `jsonschema` crate, as faults in our words.

use jsonschema::ValidationError;
use jsonschema::error::{TypeKind, ValidationErrorKind as ErrorKind};
use krm_sdk::yaml::Path;
use serde_json::Value;

use crate::fault::{self, FORBIDDEN, Fault, Problem, SEVERAL_MATCH};
use crate::types::Types;

pub(super) fn faults(errors: &[ValidationError<'_>], resource: &Value) -> Vec<Fault> {
    let mut found = Vec::new();
    // The crate has an error for each missing field, and we have one for the object.
    let go_together = |a: &ValidationError<'_>, b: &ValidationError<'_>| {
        missing_field(a).is_some()
            && missing_field(b).is_some()
            && a.instance_path() == b.instance_path()
    };
    for group in errors.chunk_by(go_together) {
        let error = &group[0];
        let path = path_of(error.instance_path().as_str(), resource);
        let problem = match error.kind() {
            ErrorKind::AnyOf { context } | ErrorKind::OneOfNotValid { context } => {
                let branches = context
                    .iter()
                    .map(|errors| faults(errors, resource))
                    .collect();
                let deepest = fault::of_alternatives(&path, branches);
                if !deepest.is_empty() {
                    found.extend(deepest);
                    continue;
                }
                error.masked().to_string().into()
            }
            ErrorKind::Type { kind } => Problem::Type {
                got: type_of(error.instance()),
                want: wanted(kind),
            },
            ErrorKind::Required { .. } => {
                fault::missing(&group.iter().filter_map(missing_field).collect::<Vec<_>>()).into()
            }
            ErrorKind::AdditionalProperties { unexpected } => {
                fault::unknown(&mut unexpected.clone())
            }
            ErrorKind::Enum { options } => {
                fault::not_among(options.as_array().map_or(&[], Vec::as_slice)).into()
            }
            ErrorKind::OneOfMultipleValid { .. } => SEVERAL_MATCH.into(),
            ErrorKind::Not { .. } => FORBIDDEN.into(),
            // The crate's message lists the elements even when it is masked.
            ErrorKind::UnevaluatedItems { .. } => "unevaluated items are not allowed".into(),
            _ => fault::clipped(&error.masked().to_string()).into(),
        };
        found.push(Fault { path, problem });
    }
    found
}

fn missing_field<'a>(error: &'a ValidationError<'_>) -> Option<&'a str> {
    if let ErrorKind::Required { property } = error.kind() {
        property.as_str()
    } else {
        None
    }
}

/// Only the data can tell whether digits in a JSON pointer are a key or an index.
fn path_of(pointer: &str, mut value: &Value) -> Path {
    let mut path = Path::new();
    for token in pointer.split('/').skip(1) {
        if let Some(index) = token.parse::<usize>().ok().filter(|_| value.is_array()) {
            value = &value[index];
            path.push(index);
        } else {
            let key = token.replace("~1", "/").replace("~0", "~");
            value = &value[&key];
            path.push(key);
        }
    }
    path
}

fn type_of(value: &Value) -> Types {
    match value {
        Value::Null => Types::NULL,
        Value::Bool(_) => Types::BOOLEAN,
        Value::Number(_) => Types::NUMBER,
        Value::String(_) => Types::STRING,
        Value::Array(_) => Types::ARRAY,
        Value::Object(_) => Types::OBJECT,
    }
}

fn wanted(kind: &TypeKind) -> Types {
    let named = |kind: jsonschema::JsonType| Types::named(&kind.to_string()).unwrap_or_default();
    match kind {
        TypeKind::Single(kind) => named(*kind),
        TypeKind::Multiple(kinds) => kinds
            .iter()
            .map(named)
            .fold(Types::NONE, |all, one| all | one),
    }
}
