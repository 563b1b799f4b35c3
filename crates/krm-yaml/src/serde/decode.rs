//! A serde `Deserializer` over a node.

use std::fmt::Display;

use serde::de::value::{BorrowedStrDeserializer, MapAccessDeserializer};
use serde::de::{self, DeserializeSeed, Visitor};

use super::decoder::{Decoder, UnknownField, nearest_name};
use super::node;
use crate::{Error, Kind, Node, NodeRef, Path, Result, Step};

impl de::Error for Error {
    fn custom<T: Display>(message: T) -> Self {
        Self::new(message.to_string())
    }

    fn unknown_variant(variant: &str, expected: &'static [&'static str]) -> Self {
        Self::new(format!(
            "unknown value `{variant}`, expected one of `{}`",
            expected.join("`, `")
        ))
    }
}

#[derive(Clone, Copy)]
pub(super) struct Deserializer<'a, 'd> {
    node: NodeRef<'a>,
    options: &'d Decoder,
}

impl<'a, 'd> Deserializer<'a, 'd> {
    pub(super) fn new(node: NodeRef<'a>, options: &'d Decoder) -> Self {
        Self { node, options }
    }

    /// Decodes a child, and puts its step in front of the paths of what it reports.
    fn child<T>(
        self,
        node: NodeRef<'a>,
        step: impl Fn() -> Step,
        decode: impl FnOnce(Self) -> Result<T>,
    ) -> Result<T> {
        let known = self.options.unknown.borrow().len();
        let value = decode(Self { node, ..self })
            .map_err(|error| error.located(|| node.position()).under_step(step()))?;
        for field in &mut self.options.unknown.borrow_mut()[known..] {
            field.path = Path::new().with(step()).join(&field.path);
        }
        Ok(value)
    }

    /// Reads a boolean or a number, from a string too if the options say so.
    fn literal<T>(self, expected: Kind, read: impl Fn(NodeRef<'_>) -> Option<T>) -> Result<T> {
        let from_string = || {
            let text = self.node.as_str().filter(|_| self.options.parses_strings)?;
            read(Node::plain(text.trim()).view())
        };
        read(self.node)
            .or_else(from_string)
            .ok_or_else(|| self.node.mismatch(expected))
    }

    fn integer<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        let value = self.literal(Kind::Int, |node| node.as_i128())?;
        match (u64::try_from(value), i64::try_from(value)) {
            (Ok(unsigned), _) => visitor.visit_u64(unsigned),
            (_, Ok(signed)) => visitor.visit_i64(signed),
            _ => visitor.visit_i128(value),
        }
    }

    fn mapping<V: Visitor<'a>>(
        self,
        fields: Option<&'static [&'static str]>,
        visitor: V,
    ) -> Result<V::Value> {
        if !self.node.is_mapping() && !self.node.is_null() {
            return Err(self.node.mismatch(Kind::Mapping));
        }
        visitor.visit_map(self.pairs(fields))
    }

    fn pairs(self, fields: Option<&'static [&'static str]>) -> Pairs<'a, 'd> {
        Pairs {
            parent: self,
            rest: self.node.pairs(),
            current: None,
            fields,
        }
    }
}

macro_rules! forward {
    ($target:ident: $($method:ident)*) => {$(
        fn $method<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
            self.$target(visitor)
        }
    )*};
}

impl<'a> de::Deserializer<'a> for Deserializer<'a, '_> {
    type Error = Error;

    forward!(integer: deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_i128);
    forward!(integer: deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_u128);
    forward!(deserialize_f64: deserialize_f32);
    forward!(deserialize_str: deserialize_string deserialize_char deserialize_identifier);
    forward!(deserialize_any: deserialize_bytes deserialize_byte_buf);

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        match self.node.kind() {
            Kind::Null => visitor.visit_unit(),
            Kind::Bool => self.deserialize_bool(visitor),
            Kind::Int => self.integer(visitor),
            Kind::Float => self.deserialize_f64(visitor),
            Kind::String => self.deserialize_str(visitor),
            Kind::Mapping => self.deserialize_map(visitor),
            Kind::Sequence => self.deserialize_seq(visitor),
        }
    }

    fn deserialize_bool<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_bool(self.literal(Kind::Bool, |node| node.as_bool())?)
    }

    fn deserialize_f64<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_f64(self.literal(Kind::Float, |node| node.as_f64())?)
    }

    fn deserialize_str<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        let text = self
            .node
            .text()
            .ok_or_else(|| self.node.mismatch(Kind::String))?;
        visitor.visit_borrowed_str(if self.node.is_null() { "" } else { text })
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        if self.node.is_null() {
            visitor.visit_none()
        } else {
            visitor.visit_some(self)
        }
    }

    fn deserialize_unit<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        if self.node.is_null() {
            visitor.visit_unit()
        } else {
            Err(self.node.mismatch(Kind::Null))
        }
    }

    /// A struct with no fields takes a mapping as well, and reports its keys as unknown.
    fn deserialize_unit_struct<V: Visitor<'a>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value> {
        self.mapping(Some(&[]), de::IgnoredAny)?;
        visitor.visit_unit()
    }

    fn deserialize_newtype_struct<V: Visitor<'a>>(
        self,
        name: &'static str,
        visitor: V,
    ) -> Result<V::Value> {
        if name == node::NAME {
            return node::hand_over(self.node.to_node(), || visitor.visit_unit());
        }
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        if !self.node.is_sequence() && !self.node.is_null() {
            return Err(self.node.mismatch(Kind::Sequence));
        }
        let mut items = Items {
            parent: self,
            rest: self.node.items().enumerate(),
        };
        let value = visitor.visit_seq(&mut items)?;
        match items.rest.next() {
            Some((taken, _)) => Err(Error::new(format!(
                "expected a list of {taken}, found {}",
                self.node.len()
            ))),
            None => Ok(value),
        }
    }

    fn deserialize_tuple<V: Visitor<'a>>(self, _: usize, visitor: V) -> Result<V::Value> {
        self.deserialize_seq(visitor)
    }

    fn deserialize_tuple_struct<V: Visitor<'a>>(
        self,
        _: &'static str,
        _: usize,
        visitor: V,
    ) -> Result<V::Value> {
        self.deserialize_seq(visitor)
    }

    fn deserialize_map<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        self.mapping(None, visitor)
    }

    fn deserialize_struct<V: Visitor<'a>>(
        self,
        _: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        self.mapping(Some(fields), visitor)
    }

    fn deserialize_enum<V: Visitor<'a>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        match (self.node.text(), self.node.pairs().as_slice()) {
            (Some(name), _) => visitor.visit_enum(BorrowedStrDeserializer::new(name)),
            (None, [_]) => visitor.visit_enum(MapAccessDeserializer::new(self.pairs(None))),
            _ => Err(self.node.mismatch("a name, or a map with one key")),
        }
    }

    fn deserialize_ignored_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_unit()
    }
}

struct Items<'a, 'd, I> {
    parent: Deserializer<'a, 'd>,
    rest: I,
}

impl<'a, I: Iterator<Item = (usize, NodeRef<'a>)>> de::SeqAccess<'a> for Items<'a, '_, I> {
    type Error = Error;

    fn next_element_seed<T: DeserializeSeed<'a>>(&mut self, seed: T) -> Result<Option<T::Value>> {
        let Some((index, item)) = self.rest.next() else {
            return Ok(None);
        };
        self.parent
            .child(item, || index.into(), |child| seed.deserialize(child))
            .map(Some)
    }
}

struct Pairs<'a, 'd> {
    parent: Deserializer<'a, 'd>,
    rest: std::vec::IntoIter<(NodeRef<'a>, NodeRef<'a>)>,
    current: Option<(NodeRef<'a>, NodeRef<'a>)>,
    fields: Option<&'static [&'static str]>,
}

fn step_of(key: NodeRef<'_>) -> Step {
    key.text().unwrap_or("?").into()
}

impl<'a> de::MapAccess<'a> for Pairs<'a, '_> {
    type Error = Error;

    fn next_key_seed<K: DeserializeSeed<'a>>(&mut self, seed: K) -> Result<Option<K::Value>> {
        let options = self.parent.options;
        let skips_nulls = options.skips_nulls && self.fields.is_some();
        self.current = self
            .rest
            .find(|(_, value)| !(skips_nulls && value.is_null()));
        let Some((key, _)) = self.current else {
            return Ok(None);
        };
        let (Some(fields), Some(name)) = (self.fields, key.text()) else {
            // A key such as `null` or `~` is text to a map of strings.
            let decode = |child| match key.text().filter(|_| key.is_null()) {
                Some(text) => seed.deserialize(BorrowedStrDeserializer::new(text)),
                None => seed.deserialize(child),
            };
            return self.parent.child(key, || step_of(key), decode).map(Some);
        };
        let field = (fields.iter().find(|&&field| field == name)).or_else(|| {
            fields
                .iter()
                .find(|field| options.ignores_case && field.eq_ignore_ascii_case(name))
        });
        if field.is_none() {
            let nearest = nearest_name(name, fields.iter().copied());
            options.unknown.borrow_mut().push(UnknownField {
                path: [name].into(),
                key: key.to_node(),
                nearest,
            });
        }
        let name = BorrowedStrDeserializer::<Error>::new(field.copied().unwrap_or(name));
        seed.deserialize(name)
            .map(Some)
            .map_err(|error| error.located(|| key.position()))
    }

    fn next_value_seed<V: DeserializeSeed<'a>>(&mut self, seed: V) -> Result<V::Value> {
        let (key, value) = self
            .current
            .take()
            .ok_or_else(|| Error::new("a value was asked for before its key"))?;
        self.parent
            .child(value, || step_of(key), |child| seed.deserialize(child))
    }
}
