//! `net.cidr_*`.

use std::collections::BTreeSet;
use std::net::{IpAddr, Ipv4Addr};

use ipnet::IpNet;

use super::arguments::{is_valid, texts};
use super::{Args, Defined, Outcome, Table};
use crate::limits::check_items;
use crate::value::Value;

/// The length of `::ffff:0:0/96`, under which IPv6 holds the addresses of IPv4.
const MAPPED_PREFIX: u8 = 96;

pub(super) const TABLE: Table = &[
    ("net.cidr_is_valid", "string -> boolean", |args| {
        is_valid(network_at(args, 0))
    }),
    ("net.cidr_contains", "string, string -> boolean", contains),
    (
        "net.cidr_contains_matches",
        "string|object|list, string|object|list -> set<array>",
        contains_matches,
    ),
    ("net.cidr_intersects", "string, string -> boolean", |args| {
        let (a, b) = (network_at(args, 0)?, network_at(args, 1)?);
        Ok((a.contains(&b) || b.contains(&a)).into())
    }),
    ("net.cidr_expand", "string -> set<string>", expand),
    ("net.cidr_merge", "list<string> -> set<string>", merge),
];

/// To Go, an address of IPv4 is the same however it is written.
fn network(text: &str) -> Option<IpNet> {
    let (address, length) = text
        .split_once('/')
        .filter(|(_, length)| !length.starts_with('+'))?;
    let network = IpNet::new(address.parse().ok()?, length.parse().ok()?)
        .ok()?
        .trunc();
    match network.addr().to_canonical() {
        address if address == network.addr() => Some(network),
        address => IpNet::new(address, network.prefix_len().checked_sub(MAPPED_PREFIX)?).ok(),
    }
}

fn network_at(args: &Args<'_>, position: usize) -> Outcome<IpNet> {
    network(args.text(position)?).defined()
}

fn address_or_network(text: &str) -> Option<IpNet> {
    text.parse::<IpAddr>().map_or_else(
        |_| network(text),
        |address| Some(address.to_canonical().into()),
    )
}

pub(super) fn contains(args: &Args<'_>) -> Outcome {
    Ok(network_at(args, 0)?
        .contains(&address_or_network(args.text(1)?).defined()?)
        .into())
}

/// Each address with its key. An item may be an array that starts with the address.
fn keyed_addresses(operand: &Value) -> Outcome<Vec<(Value, &str)>> {
    if let Some(text) = operand.as_str() {
        return Ok(vec![(operand.clone(), text)]);
    }
    let addresses = operand.entries().map(|(key, item)| match item {
        Value::Array(parts) => Some((key, parts.first()?.as_str()?)),
        _ => Some((key, item.as_str()?)),
    });
    addresses.collect::<Option<_>>().defined()
}

fn contains_matches(args: &Args<'_>) -> Outcome {
    let mut matches = Vec::new();
    for (outer_key, outer) in keyed_addresses(&args[0])? {
        args.spend(args[1].weight())?;
        for (inner_key, inner) in keyed_addresses(&args[1])? {
            if network(outer)
                .defined()?
                .contains(&address_or_network(inner).defined()?)
            {
                matches.push(Value::array([outer_key.clone(), inner_key]));
                check_items(matches.len())?;
            }
        }
    }
    Ok(Value::set(matches))
}

fn expand(args: &Args<'_>) -> Outcome {
    let network = network_at(args, 0)?;
    let free_bits = network.max_prefix_len() - network.prefix_len();
    check_items(1_usize.checked_shl(free_bits.into()).unwrap_or(usize::MAX))?;
    let addresses = network.subnets(network.max_prefix_len()).ok().defined()?;
    Ok(Value::set(
        addresses.map(|single| single.addr().to_string()),
    ))
}

fn merge(args: &Args<'_>) -> Outcome {
    let networks = texts(args.list(0)?)?
        .into_iter()
        .map(|text| network(text).or_else(|| network_of_class(text)));
    let merged = join_neighbours(networks.collect::<Option<_>>().defined()?);
    Ok(Value::set(merged.iter().map(IpNet::to_string)))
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
fn network_of_class(text: &str) -> Option<IpNet> {
    let address: Ipv4Addr = text.parse().ok()?;
    let length = match address.octets()[0] {
        0..128 => 8,
        128..192 => 16,
        _ => 24,
    };
    Some(IpNet::new(address.into(), length).ok()?.trunc())
}
