//! What is known of a value before a policy runs: its kinds, and those of its elements.

use std::fmt;

use crate::value::Value;

const KIND_NAMES: [&str; 7] = [
    "null", "boolean", "number", "string", "array", "object", "set",
];

/// A set of kinds, with a bit for each of [`KIND_NAMES`].
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Kinds(u8);

impl Kinds {
    pub(crate) const NONE: Self = Self(0);
    pub(crate) const ANY: Self = Self(0b111_1111);
    pub(crate) const NUMBER: Self = Self(1 << 2);
    pub(crate) const ARRAY: Self = Self(1 << 4);
    pub(crate) const OBJECT: Self = Self(1 << 5);
    pub(crate) const SET: Self = Self(1 << 6);
    pub(crate) const COLLECTION: Self = Self::ARRAY.or(Self::OBJECT).or(Self::SET);

    fn of(value: &Value) -> Self {
        match value {
            Value::Null => Self(1),
            Value::Bool(_) => Self(1 << 1),
            Value::Number(_) => Self::NUMBER,
            Value::String(_) => Self(1 << 3),
            Value::Array(_) => Self::ARRAY,
            Value::Object(_) => Self::OBJECT,
            Value::Set(_) => Self::SET,
        }
    }

    fn parse(names: &str) -> Self {
        let one = |name| match KIND_NAMES.iter().position(|known| *known == name) {
            Some(position) => Self(1 << position),
            None if name == "list" => Self::ARRAY.or(Self::SET),
            None => Self::ANY,
        };
        names.split('|').map(one).fold(Self::NONE, Self::or)
    }

    pub(crate) const fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub(crate) fn overlaps(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl fmt::Display for Kinds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let all = KIND_NAMES.iter().enumerate();
        let own = all.filter(|(position, _)| self.overlaps(Self(1 << position)));
        let names: Vec<_> = own.map(|(_, name)| *name).collect();
        f.write_str(&names.join(" or "))
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Type {
    pub(crate) kinds: Kinds,
    /// The members of an array or a set, or the values of an object.
    pub(crate) elements: Kinds,
}

impl Type {
    pub(crate) const ANY: Self = Self::new(Kinds::ANY);

    pub(crate) const fn new(kinds: Kinds) -> Self {
        Self {
            kinds,
            elements: Kinds::ANY,
        }
    }

    /// OPA knows nothing of the elements of an empty collection.
    pub(crate) fn holding(kinds: Kinds, elements: impl Iterator<Item = Kinds>) -> Self {
        let elements = elements.reduce(Kinds::or).unwrap_or(Kinds::ANY);
        Self { kinds, elements }
    }

    pub(crate) fn of(value: &Value) -> Self {
        let elements = value.entries().map(|(_, element)| Kinds::of(element));
        Self::holding(Kinds::of(value), elements)
    }

    fn parse(text: &str) -> Self {
        let (kinds, elements) = text.split_once('<').unwrap_or((text, "any"));
        Self {
            kinds: Kinds::parse(kinds),
            elements: Kinds::parse(elements.trim_end_matches('>')),
        }
    }

    /// The type of a value that has one of the two.
    pub(crate) fn or(self, other: Self) -> Self {
        Self {
            kinds: self.kinds.or(other.kinds),
            elements: self.elements.or(other.elements),
        }
    }

    /// Whether a value could have both types.
    pub(crate) fn overlaps(self, other: Self) -> bool {
        self.kinds.overlaps(other.kinds) && self.elements.overlaps(other.elements)
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.elements {
            Kinds::ANY => write!(f, "{}", self.kinds),
            elements => write!(f, "{} of {elements}", self.kinds),
        }
    }
}

/// The types of a built-in function.
pub(crate) struct Signature {
    pub(crate) parameters: Vec<Type>,
    pub(crate) result: Type,
}

impl Signature {
    /// Reads a text such as `number|string, list<string> -> any`. A `list` is an array or a set.
    pub(crate) fn parse(text: &str) -> Self {
        let (parameters, result) = text.split_once("-> ").unwrap_or_default();
        let parameters = parameters.split([',', ' ']).filter(|word| !word.is_empty());
        Self {
            parameters: parameters.map(Type::parse).collect(),
            result: Type::parse(result),
        }
    }
}
