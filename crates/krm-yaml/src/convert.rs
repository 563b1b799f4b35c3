//! Rust values as nodes.

use std::sync::Arc;

use crate::node::Repr;
use crate::scalar::format_float;
use crate::{Kind, Mapping, Node, NodeRef, Sequence};

impl From<String> for Node {
    fn from(text: String) -> Self {
        Self::scalar(text, Kind::String, None)
    }
}

impl From<&str> for Node {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<&String> for Node {
    fn from(text: &String) -> Self {
        text.clone().into()
    }
}

impl From<bool> for Node {
    fn from(value: bool) -> Self {
        Self::scalar(value.to_string(), Kind::Bool, None)
    }
}

macro_rules! from_integers {
    ($($integer:ty),*) => {$(
        impl From<$integer> for Node {
            fn from(value: $integer) -> Self {
                Self::scalar(value.to_string(), Kind::Int, None)
            }
        }
    )*};
}

from_integers!(i8, i16, i32, i64, isize, u8, u16, u32, u64, usize);

impl From<f64> for Node {
    fn from(value: f64) -> Self {
        Self::scalar(format_float(value), Kind::Float, None)
    }
}

impl From<Mapping> for Node {
    fn from(mapping: Mapping) -> Self {
        Self(Repr::Mapping(Arc::new(mapping)))
    }
}

impl From<Sequence> for Node {
    fn from(sequence: Sequence) -> Self {
        Self(Repr::Sequence(Arc::new(sequence)))
    }
}

impl From<NodeRef<'_>> for Node {
    fn from(node: NodeRef<'_>) -> Self {
        node.to_node()
    }
}
