//! The values that the libraries of Kubernetes add to CEL.

use std::any::Any;
use std::cmp::Ordering;
use std::net::IpAddr;

use cel::common::types::{Kind, Type};
use cel::common::value::{CowVal, StaticVal, Val};
use ipnet::IpNet;
use semver::Version;

use super::arguments::{Result, Returned, flag, integer, text, wrong_type};
use super::quantity::Quantity;
use super::url::Url;
use super::{Definition, function, method};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Special {
    Quantity(Quantity),
    Ip(IpAddr),
    Cidr(IpNet),
    Url(Url),
    Version(Version),
    Format(String),
}

/// The functions that several of these values share.
pub(super) const FUNCTIONS: &[Definition] = &[
    method("compareTo", 1, |args| integer(compare(&args)? as i64)),
    method("isLessThan", 1, |args| flag(compare(&args)?.is_lt())),
    method("isGreaterThan", 1, |args| flag(compare(&args)?.is_gt())),
    function("string", 1, |args| match Special::of(&args[0]) {
        Some(Special::Ip(address)) => text(address.to_string()),
        Some(Special::Cidr(network)) => text(network.to_string()),
        _ => Err(wrong_type(args[0].as_ref(), "a value that has a text")),
    }),
];

fn compare(args: &[CowVal<'_, '_>]) -> Result<Ordering> {
    match (Special::of(&args[0]), Special::of(&args[1])) {
        (Some(Special::Quantity(left)), Some(Special::Quantity(right))) => Ok(left.compare(*right)),
        (Some(Special::Version(left)), Some(Special::Version(right))) => Ok(left.cmp(right)),
        _ => Err(wrong_type(
            args[1].as_ref(),
            "two quantities or two versions",
        )),
    }
}

impl Special {
    pub(super) fn of<'a>(value: &'a CowVal<'_, '_>) -> Option<&'a Self> {
        value.downcast_ref()
    }

    pub(super) fn returned<'b, 'v>(self) -> Returned<'b, 'v> {
        Ok(CowVal::owned(self))
    }
}

static QUANTITY: Type = Type::simple_type(Kind::Opaque, "kubernetes.Quantity");
static IP: Type = Type::simple_type(Kind::Opaque, "net.IP");
static CIDR: Type = Type::simple_type(Kind::Opaque, "net.CIDR");
static URL: Type = Type::simple_type(Kind::Opaque, "kubernetes.URL");
static VERSION: Type = Type::simple_type(Kind::Opaque, "kubernetes.Semver");
static FORMAT: Type = Type::simple_type(Kind::Opaque, "kubernetes.NamedFormat");

impl StaticVal for Special {}

impl Val for Special {
    fn get_type(&self) -> &Type {
        match self {
            Self::Quantity(_) => &QUANTITY,
            Self::Ip(_) => &IP,
            Self::Cidr(_) => &CIDR,
            Self::Url(_) => &URL,
            Self::Version(_) => &VERSION,
            Self::Format(_) => &FORMAT,
        }
    }

    /// Only the crate's macros for declaring functions ask for this, and we use none of them.
    fn cel_type() -> &'static Type {
        &QUANTITY
    }

    fn equals(&self, other: &dyn Val) -> bool {
        other.downcast_ref::<Self>() == Some(self)
    }

    fn clone_as_boxed<'v>(&self) -> Box<dyn Val + 'v>
    where
        Self: 'v,
    {
        Box::new(self.clone())
    }

    fn as_any(&self) -> Option<&dyn Any> {
        Some(self)
    }
}
