//! Address ranges.

use std::net::{Ipv4Addr, Ipv6Addr};

use derive_more::Display;
use num_traits::ToPrimitive;

use super::signature::{Param::*, *};
use crate::{Type, Value};

pub(super) const TABLE: &[Function] = &[
    function("cidrhost", &[Str, Num], STRING, cidrhost),
    function("cidrnetmask", &[Str], STRING, cidrnetmask),
    function("cidrsubnet", &[Str, Num, Num], STRING, cidrsubnet),
    function("cidrsubnets", &[Str, Num], STRINGS, cidrsubnets).at_least(1),
];

#[derive(Clone, Copy, Display)]
#[display("{}/{length}", self.address(*first))]
struct Network {
    first: u128,
    length: u32,
    /// 32 or 128.
    width: u32,
}

fn ones(count: u32) -> u128 {
    u128::MAX.unbounded_shr(128 - count)
}

/// Unlike the standard parsers of addresses, it allows leading zeros.
fn decimal(text: &str) -> Option<u8> {
    text.parse().ok().filter(|_| !text.starts_with('+'))
}

fn ipv4(text: &str) -> Option<Ipv4Addr> {
    let octets: Vec<u8> = text.splitn(5, '.').map(decimal).collect::<Option<_>>()?;
    <[u8; 4]>::try_from(octets).ok().map(Ipv4Addr::from)
}

impl Network {
    fn parse(text: &str) -> Option<Self> {
        let (address, length) = text.split_once('/')?;
        let (bits, width) = match address.rsplit_once(':') {
            None => (ipv4(address)?.to_bits().into(), 32),
            Some((head, tail)) => {
                let address =
                    ipv4(tail).map_or_else(|| address.to_owned(), |tail| format!("{head}:{tail}"));
                (address.parse::<Ipv6Addr>().ok()?.to_bits(), 128)
            }
        };
        let length = u32::from(decimal(length)?);
        (length <= width).then(|| Self {
            first: bits & !ones(width - length),
            length,
            width,
        })
    }

    fn of(args: &Args) -> Outcome<Self> {
        Self::parse(args.text(0))
            .ok_or_else(|| unfit(0, "it is not an address prefix in CIDR notation"))
    }

    fn host_mask(self) -> u128 {
        ones(self.width - self.length)
    }

    fn address(self, bits: u128) -> String {
        if self.width == 32 {
            Ipv4Addr::from_bits(bits as u32).to_string()
        } else {
            Ipv6Addr::from_bits(bits).to_string()
        }
    }

    fn extended(self, args: &Args, at: usize) -> Outcome<Self> {
        let added = args.count(at)?;
        if added > (self.width - self.length) as usize {
            return Err(unfit(at, "the prefix would be longer than an address"));
        }
        Ok(Self {
            length: self.length + added as u32,
            ..self
        })
    }
}

fn cidrhost(args: &Args) -> Outcome {
    let network = Network::of(args)?;
    let number = args
        .number(1)
        .to_integer()
        .ok_or_else(|| unfit(1, "a whole number is required"))?;
    let number = if args.number(1).signum() < 0 {
        number + network.host_mask() + 1_u8
    } else {
        number
    };
    let host = number.to_u128().filter(|host| *host <= network.host_mask());
    Ok(network
        .address(network.first | host.ok_or_else(|| unfit(1, "the prefix has no such host"))?)
        .into())
}

fn cidrnetmask(args: &Args) -> Outcome {
    let network = Network::of(args)?;
    if network.width == 32 {
        Ok(network.address(!network.host_mask()).into())
    } else {
        Err(unfit(0, "only IPv4 has netmasks"))
    }
}

fn cidrsubnet(args: &Args) -> Outcome {
    let network = Network::of(args)?;
    let mut subnet = network.extended(args, 1)?;
    let number = args
        .number(2)
        .to_integer()
        .and_then(|number| number.to_u128());
    let number = number.filter(|number| *number <= ones(subnet.length - network.length));
    subnet.first |= number
        .ok_or_else(|| unfit(2, "the new bits cannot hold it"))?
        .unbounded_shl(subnet.width - subnet.length);
    Ok(subnet.to_string().into())
}

fn cidrsubnets(args: &Args) -> Outcome {
    let network = Network::of(args)?;
    let mut free = Some(network.first);
    let subnets = gather((1..args.len()).map(|at| {
        if !(1..=32).contains(&args.whole(at)?) {
            return Err(unfit(at, "it must be from 1 to 32"));
        }
        let mut subnet = network.extended(args, at)?;
        let aligned = free.and_then(|free| free.checked_next_multiple_of(subnet.host_mask() + 1));
        let first = aligned.filter(|first| first & !network.host_mask() == network.first);
        subnet.first =
            first.ok_or_else(|| unfit(at, "the prefix has no room left for this subnet"))?;
        free = (subnet.first | subnet.host_mask()).checked_add(1);
        Ok(subnet.to_string().into())
    }))?;
    Ok(Value::list(Type::String, subnets))
}
