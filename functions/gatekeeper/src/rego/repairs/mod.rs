//! Where `regorus` differs from OPA. Each module repairs one fault, and can be deleted when the
//! crate no longer has it. docs/architecture.md lists them.

pub(super) mod heads;
pub(super) mod long_lines;
mod missing_builtins;
pub(super) mod negated_calls;
pub(super) mod parenthesis;
pub(super) mod plain_forms;
mod regex;
pub(super) mod several_bodies;
mod sprintf;
mod to_number;
pub(super) mod unknown_names;

use regorus::Value;

use super::module::Syntax;

/// A name, the number of arguments, and the function. It returns `None` for a bad argument.
pub(super) type Builtin = (&'static str, u8, fn(&[Value]) -> Option<Value>);

/// The built-ins that we add or replace.
pub(super) fn builtins(syntax: Syntax) -> impl Iterator<Item = &'static Builtin> {
    let deprecated = match syntax {
        Syntax::V0 => missing_builtins::DEPRECATED,
        Syntax::V1 => &[],
    };
    [
        sprintf::BUILTINS,
        to_number::BUILTINS,
        regex::BUILTINS,
        missing_builtins::CURRENT,
        deprecated,
    ]
    .into_iter()
    .flatten()
    .chain(super::builtins::all())
}

pub(super) fn as_text(value: &Value) -> Option<&str> {
    value.as_string().ok().map(|text| &**text)
}

/// The elements of an array or a set.
pub(super) fn elements(value: &Value) -> Option<Vec<Value>> {
    match value {
        Value::Array(items) => Some(items.to_vec()),
        Value::Set(items) => Some(items.iter_sorted().cloned().collect()),
        _ => None,
    }
}
