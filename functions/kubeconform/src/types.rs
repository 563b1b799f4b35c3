//! Sets of JSON's types.

use std::fmt;
use std::ops::BitOr;

use krm_sdk::yaml::{Kind, NodeRef};

use crate::kubectl;

/// In the order of their bits, which is the order in the Go function's messages.
const NAMES: [&str; 7] = [
    "null", "boolean", "number", "integer", "string", "array", "object",
];

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Types(u8);

impl Types {
    pub(crate) const NONE: Self = Self(0);
    pub(crate) const NULL: Self = Self(1);
    pub(crate) const BOOLEAN: Self = Self(1 << 1);
    pub(crate) const NUMBER: Self = Self(1 << 2);
    pub(crate) const INTEGER: Self = Self(1 << 3);
    pub(crate) const STRING: Self = Self(1 << 4);
    pub(crate) const ARRAY: Self = Self(1 << 5);
    pub(crate) const OBJECT: Self = Self(1 << 6);

    pub(crate) fn named(name: &str) -> Option<Self> {
        NAMES
            .iter()
            .position(|known| *known == name)
            .map(|bit| Self(1 << bit))
    }

    /// Every number is a `number`.
    pub(crate) fn of(value: NodeRef<'_>) -> Self {
        match kubectl::kind(value) {
            Kind::Null => Self::NULL,
            Kind::Bool => Self::BOOLEAN,
            Kind::Int | Kind::Float => Self::NUMBER,
            Kind::String => Self::STRING,
            Kind::Sequence => Self::ARRAY,
            Kind::Mapping => Self::OBJECT,
        }
    }

    pub(crate) fn admits(self, value: NodeRef<'_>) -> bool {
        self.has(Self::of(value))
            || self.has(Self::INTEGER) && value.as_f64().is_some_and(|value| value.fract() == 0.0)
    }

    fn has(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl BitOr for Types {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl fmt::Display for Types {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = NAMES
            .iter()
            .enumerate()
            .filter(|(bit, _)| self.has(Self(1 << bit)))
            .map(|(_, name)| *name);
        f.write_str(&names.collect::<Vec<_>>().join(" or "))
    }
}
