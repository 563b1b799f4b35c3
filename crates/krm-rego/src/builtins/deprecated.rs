//! The built-ins that only Rego v0 has. Older templates use them.

use super::{Args, Defined, Outcome, Table, networks, operators, regex};
use crate::value::Value;

pub(super) const TABLE: Table = &[
    ("re_match", "string, string -> boolean", regex::is_match),
    ("any", "list -> boolean", |args| {
        Ok(args.list(0)?.contains(&true.into()).into())
    }),
    ("all", "list -> boolean", |args| {
        Ok(args.list(0)?.iter().all(|item| *item == true.into()).into())
    }),
    ("set_diff", "set, set -> set", operators::difference),
    ("cast_array", "any -> array", |args| {
        Ok(Value::array(args.list(0)?))
    }),
    ("cast_set", "any -> set", |args| {
        Ok(Value::set(args.list(0)?))
    }),
    ("cast_string", "any -> string", |args| cast(args, "string")),
    ("cast_boolean", "any -> boolean", |args| {
        cast(args, "boolean")
    }),
    ("cast_object", "any -> object", |args| cast(args, "object")),
    ("cast_null", "any -> null", |args| cast(args, "null")),
    (
        "net.cidr_overlap",
        "string, string -> boolean",
        networks::contains,
    ),
];

fn cast(args: &Args<'_>, type_name: &str) -> Outcome {
    (operators::type_name(&args[0]) == type_name)
        .then(|| args[0].clone())
        .defined()
}
