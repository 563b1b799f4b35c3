//! The built-ins that only Rego v0 has. Older templates use them.

use super::{Args, Defined, Outcome, Table, networks, operators, regex};
use crate::value::Value;

pub(super) const TABLE: Table = &[
    ("re_match", 2, regex::is_match),
    ("any", 1, |args| {
        Ok(args.list(0)?.contains(&true.into()).into())
    }),
    ("all", 1, |args| {
        Ok(args.list(0)?.iter().all(|item| *item == true.into()).into())
    }),
    ("set_diff", 2, operators::difference),
    ("cast_array", 1, |args| Ok(Value::array(args.list(0)?))),
    ("cast_set", 1, |args| Ok(Value::set(args.list(0)?))),
    ("cast_string", 1, |args| cast(args, "string")),
    ("cast_boolean", 1, |args| cast(args, "boolean")),
    ("cast_object", 1, |args| cast(args, "object")),
    ("cast_null", 1, |args| cast(args, "null")),
    ("net.cidr_overlap", 2, networks::contains),
];

fn cast(args: &Args<'_>, type_name: &str) -> Outcome {
    (operators::type_name(&args[0]) == type_name)
        .then(|| args[0].clone())
        .defined()
}
