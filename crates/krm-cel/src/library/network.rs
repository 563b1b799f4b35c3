//! IP addresses and networks.

use std::net::{IpAddr, Ipv4Addr};

use cel::common::value::CowVal;
use ipnet::IpNet;

use super::arguments::{Result, as_text, fault, flag, integer, wrong_type};
use super::{Definition, Special, function, method};

pub(super) const FUNCTIONS: &[Definition] = &[
    function("ip", 1, |args| {
        Special::Ip(as_address(&args[0])?).returned()
    }),
    function("isIP", 1, |args| {
        flag(parse_address(as_text(&args[0])?).is_some())
    }),
    function("ip.isCanonical", 1, |args| {
        flag(as_address(&args[0])?.to_string() == as_text(&args[0])?)
    }),
    method("family", 0, |args| {
        let is_ipv4 = as_address(&args[0])?.is_ipv4();
        integer(if is_ipv4 { 4 } else { 6 })
    }),
    method("isUnspecified", 0, |args| {
        flag(as_address(&args[0])?.is_unspecified())
    }),
    method("isLoopback", 0, |args| {
        flag(as_address(&args[0])?.is_loopback())
    }),
    method("isLinkLocalUnicast", 0, |args| {
        flag(is_link_local(as_address(&args[0])?))
    }),
    method("isLinkLocalMulticast", 0, |args| {
        flag(match as_address(&args[0])? {
            IpAddr::V4(address) => address.octets()[..3] == [224, 0, 0],
            IpAddr::V6(address) => address.segments()[0] & 0xff0f == 0xff02,
        })
    }),
    method("isGlobalUnicast", 0, |args| {
        let address = as_address(&args[0])?;
        let is_local = address.is_unspecified() || address.is_loopback() || is_link_local(address);
        flag(!is_local && !address.is_multicast() && address != Ipv4Addr::BROADCAST)
    }),
    function("cidr", 1, |args| {
        Special::Cidr(as_network(&args[0])?).returned()
    }),
    function("isCIDR", 1, |args| {
        flag(parse_network(as_text(&args[0])?).is_some())
    }),
    method("containsIP", 1, |args| {
        flag(as_network(&args[0])?.contains(&as_address(&args[1])?))
    }),
    method("containsCIDR", 1, |args| {
        flag(as_network(&args[0])?.contains(&as_network(&args[1])?))
    }),
    method("ip", 0, |args| {
        Special::Ip(as_network(&args[0])?.addr()).returned()
    }),
    method("masked", 0, |args| {
        Special::Cidr(as_network(&args[0])?.trunc()).returned()
    }),
    method("prefixLength", 0, |args| {
        integer(as_network(&args[0])?.prefix_len())
    }),
];

/// Kubernetes refuses an IPv4 address that is written as an IPv6 one.
fn parse_address(text: &str) -> Option<IpAddr> {
    let address: IpAddr = text.parse().ok()?;
    (address == address.to_canonical()).then_some(address)
}

fn parse_network(text: &str) -> Option<IpNet> {
    let (address, written_length) = text.split_once('/')?;
    let length: u8 = written_length.parse().ok()?;
    let network = IpNet::new(parse_address(address)?, length).ok()?;
    (length.to_string() == written_length).then_some(network)
}

fn is_link_local(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(address) => address.is_link_local(),
        IpAddr::V6(address) => address.is_unicast_link_local(),
    }
}

fn as_address(value: &CowVal<'_, '_>) -> Result<IpAddr> {
    match Special::of(value) {
        Some(Special::Ip(address)) => Ok(*address),
        Some(_) => Err(wrong_type(value.as_ref(), "an IP address")),
        None => {
            parse_address(as_text(value)?).ok_or_else(|| fault("the text is not an IP address"))
        }
    }
}

fn as_network(value: &CowVal<'_, '_>) -> Result<IpNet> {
    match Special::of(value) {
        Some(Special::Cidr(network)) => Ok(*network),
        Some(_) => Err(wrong_type(value.as_ref(), "a CIDR")),
        None => parse_network(as_text(value)?).ok_or_else(|| fault("the text is not a CIDR")),
    }
}
