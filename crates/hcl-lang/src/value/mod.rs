//! Values, which may be null, unknown, or partly unknown.

mod collections;
mod compare;
mod convert;
mod number;
mod types;
mod unknown;

use std::borrow::Borrow;
use std::collections::BTreeMap;
use std::sync::Arc;

use derive_more::{Deref, Display, From};
use unicode_normalization::UnicodeNormalization;

use self::collections::Summary;
pub use self::collections::{Elements, Fields};
pub(crate) use self::convert::is_too_large;
pub use self::number::Number;
pub use self::types::Type;
pub(crate) use self::types::unify;
pub(crate) use self::unknown::Extent;
pub use self::unknown::Facts;

/// What each value adds to a weight, beside its text.
const NODE_WEIGHT: usize = 16;

/// A string in Unicode's normal form C. Cloning copies nothing.
#[derive(
    Clone, Default, Deref, Display, PartialEq, Eq, PartialOrd, Ord, Hash, derive_more::Debug,
)]
#[debug("{_0:?}")]
#[deref(forward)]
pub struct Text(Arc<str>);

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        Self(if text.is_ascii() || unicode_normalization::is_nfc(text) {
            text.into()
        } else {
            text.nfc().collect::<String>().into()
        })
    }
}

impl From<String> for Text {
    fn from(text: String) -> Self {
        text.as_str().into()
    }
}

impl Borrow<str> for Text {
    fn borrow(&self) -> &str {
        self
    }
}

/// A value. Cloning copies nothing. `==` is strict: it compares types too, and an unknown equals one of its type. For the
/// language's `==` see [`equals`](Self::equals).
#[derive(Clone, Debug, From, PartialEq)]
pub enum Value {
    /// No value, of a type.
    Null(Type),
    /// A value that is not known yet: its type, and what else is sure about it.
    Unknown(Type, Facts),
    /// `true` or `false`.
    #[from]
    Bool(bool),
    /// A number.
    #[from(Number, i64)]
    Number(Number),
    /// A string.
    #[from(&str, String)]
    String(Text),
    /// Elements of one type.
    List(Arc<Elements>),
    /// Distinct elements of one type, in their order.
    Set(Arc<Elements>),
    /// Elements of any types.
    Tuple(Arc<Elements>),
    /// Entries of one type.
    Map(Arc<Fields>),
    /// Attributes of any types.
    Object(Arc<Fields>),
}

impl Value {
    /// `null`, which has no type.
    pub const NULL: Self = Self::Null(Type::Any);

    /// An unknown that has no type.
    pub const UNKNOWN: Self = Self::unknown(Type::Any);

    /// Whether it is null.
    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null(_))
    }

    /// Whether it is itself unknown.
    pub(crate) fn is_unknown(&self) -> bool {
        matches!(self, Self::Unknown(..))
    }

    /// Whether neither it nor anything in it is unknown.
    pub fn is_wholly_known(&self) -> bool {
        self.summary()
            .map_or(!self.is_unknown(), |summary| summary.is_known)
    }

    /// About how many bytes it takes when it is written out, with any type that it holds no example of. Past
    /// [`MAX_WEIGHT`](crate::limits::MAX_WEIGHT) it is not exact.
    pub fn weight(&self) -> usize {
        match self {
            Self::Null(ty) | Self::Unknown(ty, _) => NODE_WEIGHT + ty.weight(),
            Self::Number(number) => NODE_WEIGHT + number.extra_length(),
            Self::String(text) => NODE_WEIGHT + text.len(),
            _ => self.summary().map_or(NODE_WEIGHT, |summary| summary.weight),
        }
    }

    /// How many levels of collections it has.
    pub fn depth(&self) -> usize {
        self.summary().map_or(0, |summary| summary.depth)
    }

    /// Its text, if it is a string.
    pub fn as_str(&self) -> Option<&str> {
        if let Self::String(text) = self {
            Some(text)
        } else {
            None
        }
    }

    /// The elements of a list, a set or a tuple.
    pub fn items(&self) -> Option<&[Self]> {
        if let Self::List(own) | Self::Set(own) | Self::Tuple(own) = self {
            Some(&own.items)
        } else {
            None
        }
    }

    /// The entries of a map or an object.
    pub fn entries(&self) -> Option<&BTreeMap<Text, Self>> {
        if let Self::Map(own) | Self::Object(own) = self {
            Some(&own.entries)
        } else {
            None
        }
    }

    /// The value of a key of a map or an object.
    pub fn get(&self, key: &str) -> Option<&Self> {
        self.entries()?.get(key)
    }

    /// The value that a path of keys leads to.
    pub fn at(&self, path: &[&str]) -> Option<&Self> {
        path.iter().try_fold(self, |parent, key| parent.get(key))
    }

    /// The text at a path of keys, if a string is there.
    pub fn text_at(&self, path: &[&str]) -> Option<&str> {
        self.at(path)?.as_str()
    }

    /// The elements of a sequence, or the values of a map or an object. Any other value has none.
    pub fn children(&self) -> impl DoubleEndedIterator<Item = &Self> + Clone {
        let values = self.entries().into_iter().flat_map(BTreeMap::values);
        self.items().into_iter().flatten().chain(values)
    }

    /// The keys and values that a `for` goes through. A set's keys are its elements, without their [`Facts`].
    pub fn iterate(&self) -> Option<Vec<(Self, Self)>> {
        let keys: Vec<Self> = match self {
            Self::Set(set) => set.items.iter().map(Self::without_facts).collect(),
            Self::Map(own) | Self::Object(own) => {
                own.entries.keys().cloned().map(Self::String).collect()
            }
            _ => (0..self.items()?.len() as i64).map(Self::from).collect(),
        };
        Some(keys.into_iter().zip(self.children().cloned()).collect())
    }

    fn summary(&self) -> Option<Summary> {
        match self {
            Self::List(own) | Self::Set(own) | Self::Tuple(own) => Some(own.summary),
            Self::Map(own) | Self::Object(own) => Some(own.summary),
            _ => None,
        }
    }
}
