//! Built-ins of OPA that `regorus` lacks.

use std::collections::{BTreeMap, BTreeSet};

use ipnet::IpNet;
use krm_sdk::yaml::{Node, NodeRef};
use regorus::Value;

use super::{Builtin, as_text, elements};
use crate::rego::from_json;

/// Only Rego v0 has these, and older templates use them.
pub(super) const DEPRECATED: &[Builtin] = &[
    ("re_match", 2, super::regex::is_match),
    ("any", 1, |args| {
        Some(elements(&args[0])?.contains(&Value::Bool(true)).into())
    }),
    ("all", 1, |args| {
        Some(
            elements(&args[0])?
                .iter()
                .all(|item| *item == Value::Bool(true))
                .into(),
        )
    }),
    ("set_diff", 2, |args| {
        Some(
            args[0]
                .as_set()
                .ok()?
                .difference(args[1].as_set().ok()?)
                .into(),
        )
    }),
    ("cast_array", 1, |args| Some(elements(&args[0])?.into())),
    ("cast_set", 1, |args| {
        Some(BTreeSet::from_iter(elements(&args[0])?).into())
    }),
    ("cast_string", 1, |args| {
        args[0].as_string().is_ok().then(|| args[0].clone())
    }),
    ("cast_boolean", 1, |args| {
        args[0].as_bool().is_ok().then(|| args[0].clone())
    }),
    ("cast_object", 1, |args| {
        args[0].as_object().is_ok().then(|| args[0].clone())
    }),
    ("cast_null", 1, |args| {
        (args[0] == Value::Null).then_some(Value::Null)
    }),
    ("net.cidr_overlap", 2, |args| {
        let network: IpNet = as_text(&args[0])?.parse().ok()?;
        let address: std::net::IpAddr = as_text(&args[1])?.parse().ok()?;
        Some(network.contains(&address).into())
    }),
];

/// The crate has these only with a second YAML parser.
pub(super) const CURRENT: &[Builtin] = &[
    ("yaml.unmarshal", 1, |args| parse_yaml(&args[0])),
    ("yaml.is_valid", 1, |args| {
        Some(parse_yaml(&args[0]).is_some().into())
    }),
];

fn parse_yaml(text: &Value) -> Option<Value> {
    let node = Node::parse(as_text(text)?).ok()?;
    Some(from_yaml(node.view()))
}

/// OPA reads YAML 1.1, in which `yes` and `no` are booleans, even as keys.
fn from_yaml(node: NodeRef<'_>) -> Value {
    if let Some(flag) = node.as_yaml_1_1_bool() {
        return flag.into();
    }
    if node.is_sequence() {
        return node.items().map(from_yaml).collect::<Vec<_>>().into();
    }
    if !node.is_mapping() {
        return from_json(&krm_cel::to_json(node));
    }
    let entries = node.pairs().filter_map(|(key, value)| {
        let key = match key.as_yaml_1_1_bool() {
            Some(flag) => flag.to_string(),
            None => key.text()?.to_owned(),
        };
        Some((Value::from(key), from_yaml(value)))
    });
    entries.collect::<BTreeMap<_, _>>().into()
}
