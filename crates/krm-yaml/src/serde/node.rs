//! A node as a field of a serde type. Through this crate it keeps its text; through any other format, its data.

use std::cell::Cell;
use std::fmt;

use serde::de::{self, Deserialize, Visitor};
use serde::ser::{Serialize, Serializer};

use super::JSON_NUMBER;
use super::encode::wide_integer;
use crate::{Kind, Mapping, Node, NodeRef, Sequence};

/// The newtype name by which our serializer and deserializer recognise a node.
pub(super) const NAME: &str = "$krm_yaml::Node";

thread_local! {
    /// serde's data model has no way to pass a node whole, so it waits here during one call.
    static IN_TRANSIT: Cell<Option<Node>> = const { Cell::new(None) };
}

pub(super) fn hand_over<T>(node: Node, call: impl FnOnce() -> T) -> T {
    IN_TRANSIT.set(Some(node));
    let result = call();
    IN_TRANSIT.set(None);
    result
}

pub(super) fn take_over() -> Option<Node> {
    IN_TRANSIT.take()
}

impl Serialize for Node {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.view().serialize(serializer)
    }
}

impl Serialize for NodeRef<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        hand_over(self.to_node(), || {
            serializer.serialize_newtype_struct(NAME, &Data(*self))
        })
    }
}

struct Data<'a>(NodeRef<'a>);

impl Serialize for Data<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let node = self.0;
        match node.kind() {
            Kind::Null => serializer.serialize_unit(),
            Kind::Bool => serializer.serialize_bool(node.as_bool() == Some(true)),
            Kind::Int => match node.as_i64() {
                Some(signed) => serializer.serialize_i64(signed),
                None => serializer.serialize_u64(node.as_i128().unwrap_or_default() as u64),
            },
            Kind::Float => serializer.serialize_f64(node.as_f64().unwrap_or(f64::NAN)),
            Kind::String => serializer.serialize_str(node.text().unwrap_or_default()),
            Kind::Mapping => {
                serializer.collect_map(node.pairs().map(|(key, value)| (Data(key), Data(value))))
            }
            Kind::Sequence => serializer.collect_seq(node.items().map(Data)),
        }
    }
}

impl<'de> Deserialize<'de> for Node {
    fn deserialize<D: de::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // A node that is being serialized to another format may still be waiting.
        take_over();
        deserializer.deserialize_newtype_struct(NAME, NodeVisitor)
    }
}

struct NodeVisitor;

macro_rules! visit_as_node {
    ($($method:ident($type:ty))*) => {$(
        fn $method<E: de::Error>(self, value: $type) -> Result<Node, E> {
            Ok(value.into())
        }
    )*};
}

impl<'de> Visitor<'de> for NodeVisitor {
    type Value = Node;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any YAML value")
    }

    visit_as_node!(visit_bool(bool) visit_i64(i64) visit_u64(u64) visit_f64(f64) visit_str(&str));

    fn visit_i128<E: de::Error>(self, value: i128) -> Result<Node, E> {
        Ok(wide_integer(value))
    }

    fn visit_u128<E: de::Error>(self, value: u128) -> Result<Node, E> {
        Ok(wide_integer(value))
    }

    fn visit_unit<E: de::Error>(self) -> Result<Node, E> {
        Ok(take_over().unwrap_or_default())
    }

    fn visit_none<E: de::Error>(self) -> Result<Node, E> {
        Ok(Node::null())
    }

    fn visit_some<D: de::Deserializer<'de>>(self, deserializer: D) -> Result<Node, D::Error> {
        deserializer.deserialize_any(self)
    }

    fn visit_newtype_struct<D: de::Deserializer<'de>>(
        self,
        deserializer: D,
    ) -> Result<Node, D::Error> {
        deserializer.deserialize_any(self)
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, mut items: A) -> Result<Node, A::Error> {
        let items = std::iter::from_fn(|| items.next_element::<Node>().transpose());
        items.collect::<Result<Sequence, _>>().map(Node::from)
    }

    fn visit_map<A: de::MapAccess<'de>>(self, mut pairs: A) -> Result<Node, A::Error> {
        let pairs = std::iter::from_fn(|| pairs.next_entry::<MapKey, Node>().transpose());
        let mapping: Mapping = pairs
            .map(|pair| pair.map(|(key, value)| (key.0, value)))
            .collect::<Result<_, _>>()?;
        match mapping.get(JSON_NUMBER).and_then(NodeRef::text) {
            Some(number) => Ok(super::encode::json_number(number)),
            None => Ok(mapping.into()),
        }
    }
}

/// Not every format lets a key be a newtype.
struct MapKey(Node);

impl<'de> Deserialize<'de> for MapKey {
    fn deserialize<D: de::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(NodeVisitor).map(Self)
    }
}
