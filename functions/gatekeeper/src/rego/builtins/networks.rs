//! The `net.cidr_*` built-ins that `regorus` lacks.

use std::collections::BTreeSet;
use std::net::{IpAddr, Ipv4Addr};

use ipnet::IpNet;
use regorus::Value;

use crate::rego::repairs::{Builtin, as_text, elements};

pub(super) const BUILTINS: &[Builtin] = &[
    ("net.cidr_intersects", 2, |args| {
        let (a, b) = (network(&args[0])?, network(&args[1])?);
        Some((a.contains(&b) || b.contains(&a)).into())
    }),
    ("net.cidr_contains_matches", 2, contains_matches),
    ("net.cidr_merge", 1, merge),
];

fn network(text: &Value) -> Option<IpNet> {
    Some(as_text(text)?.parse::<IpNet>().ok()?.trunc())
}

/// Each address with its key. An item may be an array that starts with the address.
fn keyed_addresses(operand: &Value) -> Option<Vec<(Value, Value)>> {
    let entries: Vec<(Value, &Value)> = match operand {
        Value::String(_) => vec![(operand.clone(), operand)],
        Value::Array(items) => items
            .iter()
            .enumerate()
            .map(|(index, item)| (index.into(), item))
            .collect(),
        Value::Set(items) => items
            .iter_sorted()
            .map(|item| (item.clone(), item))
            .collect(),
        Value::Object(entries) => entries
            .iter_sorted()
            .map(|(key, item)| (key.clone(), item))
            .collect(),
        _ => Vec::new(),
    };
    let addresses = entries.into_iter().map(|(key, item)| match item {
        Value::Array(parts) => Some((key, parts.iter().next()?.clone())),
        _ => Some((key, item.clone())),
    });
    addresses.collect()
}

fn contains_matches(args: &[Value]) -> Option<Value> {
    let mut matches = BTreeSet::new();
    for (outer_key, outer) in keyed_addresses(&args[0])? {
        for (inner_key, inner) in keyed_addresses(&args[1])? {
            let address = as_text(&inner)?.parse::<IpAddr>().ok().map(IpNet::from);
            if network(&outer)?.contains(&address.or_else(|| network(&inner))?) {
                matches.insert(Value::from(vec![outer_key.clone(), inner_key]));
            }
        }
    }
    Some(matches.into())
}

fn merge(args: &[Value]) -> Option<Value> {
    let networks = elements(&args[0])?;
    let networks = networks
        .iter()
        .map(|item| network(item).or_else(|| network_of_class(item)));
    let merged = join_neighbours(networks.collect::<Option<_>>()?);
    let texts = merged
        .iter()
        .map(|network| Value::from(network.to_string()));
    Some(texts.collect::<BTreeSet<_>>().into())
}

/// In order, a network follows any that holds it, and the second half of one follows the first.
fn join_neighbours(sorted: BTreeSet<IpNet>) -> Vec<IpNet> {
    let mut merged: Vec<IpNet> = Vec::new();
    for mut next in sorted {
        if merged.last().is_some_and(|last| last.contains(&next)) {
            continue;
        }
        while let Some(whole) = next.supernet()
            && merged.pop_if(|last| last.is_sibling(&next)).is_some()
        {
            next = whole;
        }
        merged.push(next);
    }
    merged
}

/// To Go, an IPv4 address without a length has that of its class, A, B or C.
fn network_of_class(text: &Value) -> Option<IpNet> {
    let address: Ipv4Addr = as_text(text)?.parse().ok()?;
    let length = match address.octets()[0] {
        0..128 => 8,
        128..192 => 16,
        _ => 24,
    };
    Some(IpNet::new(address.into(), length).ok()?.trunc())
}
