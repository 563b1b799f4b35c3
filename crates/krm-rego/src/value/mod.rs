//! The values of Rego. A clone shares its text or items with the original.

pub(crate) mod bytes;
mod collections;
mod float;
pub(crate) mod json;
mod number;
mod print;

use std::rc::Rc;

pub use self::collections::{Array, Object, Set};
pub use self::number::Number;
pub(crate) use self::number::{Decimal, Operation};
use crate::error::{Error, Result};
use crate::limits;

const BYTES_PER_WEIGHT: usize = 64;

/// A value. The variants are in the order in which Rego sorts values of different types.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Value {
    /// `null`
    Null,
    /// `true` or `false`
    Bool(bool),
    /// A number of any size.
    Number(Number),
    /// Text.
    String(Rc<str>),
    /// Values in order.
    Array(Array),
    /// Keys of any type, each with a value.
    Object(Object),
    /// Distinct values.
    Set(Set),
}

impl Value {
    /// An array of these items.
    pub fn array(items: impl IntoIterator<Item = impl Into<Value>>) -> Self {
        Self::Array(Array::new(items.into_iter().map(Into::into).collect()))
    }

    /// A set of these members.
    pub fn set(members: impl IntoIterator<Item = impl Into<Value>>) -> Self {
        Self::Set(Set::new(members.into_iter().map(Into::into).collect()))
    }

    /// An object of these entries. Of several with one key, the last counts.
    pub fn object(entries: impl IntoIterator<Item = (impl Into<Value>, Value)>) -> Self {
        let entries = entries.into_iter().map(|(key, value)| (key.into(), value));
        Self::Object(Object::new(entries.collect()))
    }

    /// What `self[key]` is in Rego.
    pub fn get(&self, key: &Value) -> Option<&Value> {
        match (self, key) {
            (Self::Object(object), _) => object.get(key),
            (Self::Set(set), _) => set.get(key),
            (Self::Array(items), Self::Number(index)) => {
                items.get(usize::try_from(index.as_i64()?).ok()?)
            }
            _ => None,
        }
    }

    /// The value of a key of an object.
    pub fn field(&self, name: &str) -> Option<&Value> {
        self.as_object()?.field(name)
    }

    /// Its text, if it is a string.
    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::String(text) => Some(text),
            _ => None,
        }
    }

    /// Its entries, if it is an object.
    pub fn as_object(&self) -> Option<&Object> {
        match self {
            Self::Object(object) => Some(object),
            _ => None,
        }
    }

    pub(crate) fn as_number(&self) -> Option<&Number> {
        match self {
            Self::Number(number) => Some(number),
            _ => None,
        }
    }

    /// The items of an array, or the members of a set.
    pub(crate) fn as_list(&self) -> Option<&[Value]> {
        match self {
            Self::Array(items) => Some(items),
            Self::Set(members) => Some(members),
            _ => None,
        }
    }

    pub(crate) fn is_collection(&self) -> bool {
        matches!(self, Self::Array(_) | Self::Object(_) | Self::Set(_))
    }

    /// Each key of a collection, with its value. A member of a set is its own key.
    pub(crate) fn entries(&self) -> impl Iterator<Item = (Value, &Value)> {
        (0..).map_while(move |index: usize| match self {
            Self::Array(items) => items.get(index).map(|item| (index.into(), item)),
            Self::Set(members) => members
                .as_slice()
                .get(index)
                .map(|member| (member.clone(), member)),
            Self::Object(object) => object
                .as_slice()
                .get(index)
                .map(|(key, value)| (key.clone(), value)),
            _ => None,
        })
    }

    /// This value and each one inside it, parents first, with the array of keys that leads there.
    pub(crate) fn walk(&self) -> impl Iterator<Item = (Value, &Value)> {
        let (mut path, mut open) = (Vec::new(), vec![self.entries()]);
        let inside = std::iter::from_fn(move || {
            loop {
                if let Some((key, value)) = open.last_mut()?.next() {
                    path.push(key);
                    open.push(value.entries());
                    return Some((Self::array(&path), value));
                }
                path.pop();
                open.pop();
            }
        });
        std::iter::once((Self::Array(Array::new(Rc::new([]))), self)).chain(inside)
    }

    fn size(&self) -> collections::Size {
        match self {
            Self::Array(items) => items.size,
            Self::Object(object) => object.size,
            Self::Set(members) => members.size,
            Self::String(text) => collections::Size::of_scalar(1 + text.len() / BYTES_PER_WEIGHT),
            Self::Number(number) => collections::Size::of_scalar(number.weight()),
            _ => collections::Size::of_scalar(1),
        }
    }

    /// About how many steps it takes to read the whole value.
    pub(crate) fn weight(&self) -> usize {
        self.size().weight as usize
    }

    /// Every new value passes here, so that code which walks a value may use recursion.
    pub(crate) fn within_limits(self) -> Result<Self> {
        match &self {
            Self::String(text) => limits::check_string(text.len())?,
            Self::Array(items) => limits::check_items(items.len())?,
            Self::Object(object) => limits::check_items(object.len())?,
            Self::Set(members) => limits::check_items(members.len())?,
            _ => return Ok(self),
        }
        if usize::from(self.size().depth) > limits::MAX_VALUE_DEPTH {
            return Err(limits::value_too_deep());
        }
        if self.weight() > limits::MAX_VALUE_WEIGHT {
            return Err(Error::limit(
                "a value passes the limit of 100,000,000 values inside it",
            ));
        }
        Ok(self)
    }
}

impl From<bool> for Value {
    fn from(flag: bool) -> Self {
        Self::Bool(flag)
    }
}

impl From<i64> for Value {
    fn from(integer: i64) -> Self {
        Self::Number(integer.into())
    }
}

impl From<usize> for Value {
    fn from(count: usize) -> Self {
        i64::try_from(count).unwrap_or(i64::MAX).into()
    }
}

impl From<Number> for Value {
    fn from(number: Number) -> Self {
        Self::Number(number)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::String(text.into())
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self::String(text.into())
    }
}

impl From<&Value> for Value {
    fn from(value: &Value) -> Self {
        value.clone()
    }
}

impl From<&serde_json::Value> for Value {
    fn from(json: &serde_json::Value) -> Self {
        use serde_json::Value as Json;
        match json {
            Json::Null => Self::Null,
            Json::Bool(flag) => Self::Bool(*flag),
            Json::Number(number) => match number.as_i128() {
                Some(integer) => Number::from_i128(integer).into(),
                None => number
                    .as_f64()
                    .and_then(Number::from_f64)
                    .map_or(Self::Null, Self::Number),
            },
            Json::String(text) => text.as_str().into(),
            Json::Array(items) => Self::array(items),
            Json::Object(entries) => Self::object(
                entries
                    .iter()
                    .map(|(key, value)| (key.as_str(), value.into())),
            ),
        }
    }
}
