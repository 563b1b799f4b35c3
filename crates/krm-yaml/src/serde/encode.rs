//! A serde `Serializer` that builds a node.

use std::fmt::Display;

use serde::ser::{self, Serialize};

use super::{JSON_NUMBER, node};
use crate::limits::{MAX_DEPTH, too_deep};
use crate::{Entry, Error, Kind, Mapping, Node, NodeRef, Result, Sequence};

impl Node {
    /// Converts from a Rust type. Fields keep their order, and an enum's variant is a name or a map with one key.
    pub fn encode<T: Serialize + ?Sized>(value: &T) -> Result<Self> {
        value.serialize(Serializer { depth: 0 })
    }
}

impl ser::Error for Error {
    fn custom<T: Display>(message: T) -> Self {
        Self::new(message.to_string())
    }
}

/// Keeps every digit, even of an integer that readers will take for a float.
pub(super) fn wide_integer(value: impl Display) -> Node {
    Node::plain(&value.to_string())
}

/// YAML 1.1 reads `1e3` as a string, so an exponent is respelled.
pub(super) fn json_number(text: &str) -> Node {
    let number = Node::plain(text);
    match number.view().as_f64() {
        Some(value) if number.view().kind() == Kind::Float && text.contains(['e', 'E']) => {
            value.into()
        }
        _ => number,
    }
}

#[derive(Clone, Copy)]
struct Serializer {
    depth: usize,
}

impl Serializer {
    fn collection(self, variant: Option<&'static str>) -> Result<Builder> {
        let depth = self.depth + 1 + usize::from(variant.is_some());
        if depth > MAX_DEPTH {
            return Err(too_deep());
        }
        Ok(Builder {
            inner: Self { depth },
            entries: Vec::new(),
            key: None,
            variant,
        })
    }
}

macro_rules! serialize_as_node {
    ($($method:ident($type:ty))*) => {$(
        fn $method(self, value: $type) -> Result<Node> {
            Ok(value.into())
        }
    )*};
}

impl ser::Serializer for Serializer {
    type Ok = Node;
    type Error = Error;
    type SerializeSeq = Builder;
    type SerializeTuple = Builder;
    type SerializeTupleStruct = Builder;
    type SerializeTupleVariant = Builder;
    type SerializeMap = Builder;
    type SerializeStruct = Builder;
    type SerializeStructVariant = Builder;

    serialize_as_node!(serialize_bool(bool) serialize_f64(f64) serialize_str(&str));
    serialize_as_node!(serialize_i8(i8) serialize_i16(i16) serialize_i32(i32) serialize_i64(i64));
    serialize_as_node!(serialize_u8(u8) serialize_u16(u16) serialize_u32(u32) serialize_u64(u64));

    fn serialize_i128(self, value: i128) -> Result<Node> {
        Ok(wide_integer(value))
    }

    fn serialize_u128(self, value: u128) -> Result<Node> {
        Ok(wide_integer(value))
    }

    /// Goes through text, since widening 0.1 would add digits.
    fn serialize_f32(self, value: f32) -> Result<Node> {
        Ok(value.to_string().parse().unwrap_or(f64::from(value)).into())
    }

    fn serialize_char(self, value: char) -> Result<Node> {
        Ok(value.to_string().into())
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Result<Node> {
        Ok(bytes.iter().copied().collect::<Sequence>().into())
    }

    fn serialize_none(self) -> Result<Node> {
        Ok(Node::null())
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<Node> {
        value.serialize(self)
    }

    fn serialize_unit(self) -> Result<Node> {
        Ok(Node::null())
    }

    fn serialize_unit_struct(self, _: &'static str) -> Result<Node> {
        Ok(Node::null())
    }

    fn serialize_unit_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
    ) -> Result<Node> {
        Ok(variant.into())
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        name: &'static str,
        value: &T,
    ) -> Result<Node> {
        (name == node::NAME)
            .then(node::take_over)
            .flatten()
            .map_or_else(|| value.serialize(self), Ok)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        value: &T,
    ) -> Result<Node> {
        let mut wrapper = self.collection(None)?;
        wrapper.field(variant.into(), value)?;
        Ok(wrapper.into_mapping())
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Builder> {
        self.collection(None)
    }

    fn serialize_tuple(self, _: usize) -> Result<Builder> {
        self.collection(None)
    }

    fn serialize_tuple_struct(self, _: &'static str, _: usize) -> Result<Builder> {
        self.collection(None)
    }

    fn serialize_tuple_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<Builder> {
        self.collection(Some(variant))
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Builder> {
        self.collection(None)
    }

    fn serialize_struct(self, _: &'static str, _: usize) -> Result<Builder> {
        self.collection(None)
    }

    fn serialize_struct_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<Builder> {
        self.collection(Some(variant))
    }
}

struct Builder {
    inner: Serializer,
    entries: Vec<Entry>,
    key: Option<Node>,
    variant: Option<&'static str>,
}

impl Builder {
    fn element<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
        let value = value
            .serialize(self.inner)
            .map_err(|error| error.under_step(self.entries.len()))?;
        self.entries.push(Entry::new(value));
        Ok(())
    }

    fn field<T: Serialize + ?Sized>(&mut self, key: Node, value: &T) -> Result<()> {
        let value = value
            .serialize(self.inner)
            .map_err(|error| error.under_step(key.view().text().unwrap_or("?")))?;
        self.entries.push(Entry::new(value).with_key(key));
        Ok(())
    }

    fn into_sequence(self) -> Node {
        in_variant(self.variant, Sequence::from_iter(self.entries).into())
    }

    fn into_mapping(self) -> Node {
        let mapping: Mapping = self.entries.into_iter().collect();
        match mapping.get(JSON_NUMBER).and_then(NodeRef::text) {
            Some(number) => json_number(number),
            None => in_variant(self.variant, mapping.into()),
        }
    }
}

fn in_variant(variant: Option<&str>, content: Node) -> Node {
    match variant {
        Some(variant) => Mapping::from_iter([(variant, content)]).into(),
        None => content,
    }
}

macro_rules! build_with {
    ($finish:ident, $($trait:ident::$method:ident($($key:ident)?) => $add:ident),*) => {$(
        impl ser::$trait for Builder {
            type Ok = Node;
            type Error = Error;

            fn $method<T: Serialize + ?Sized>(&mut self, $($key: &'static str,)? value: &T) -> Result<()> {
                self.$add($($key.into(),)? value)
            }

            fn end(self) -> Result<Node> {
                Ok(self.$finish())
            }
        }
    )*};
}

build_with!(into_sequence,
    SerializeSeq::serialize_element() => element,
    SerializeTuple::serialize_element() => element,
    SerializeTupleStruct::serialize_field() => element,
    SerializeTupleVariant::serialize_field() => element
);
build_with!(into_mapping,
    SerializeStruct::serialize_field(key) => field,
    SerializeStructVariant::serialize_field(key) => field
);

impl ser::SerializeMap for Builder {
    type Ok = Node;
    type Error = Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<()> {
        self.key = Some(key.serialize(self.inner)?);
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
        let key = self.key.take().unwrap_or_default();
        self.field(key, value)
    }

    fn end(self) -> Result<Node> {
        Ok(self.into_mapping())
    }
}
