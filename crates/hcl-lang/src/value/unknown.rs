//! What is known of an unknown value beyond its type.
//!
//! `u ? 3 : 1` is unknown, yet it is above 0. Conditions depend on such facts, and Crossplane
//! deletes a resource whose condition is unknown. So the rules here are those of cty, the value
//! library of the Go function and of OpenTofu, and they must never know less than it does.

use std::ops::RangeInclusive;
use std::sync::Arc;

use unicode_segmentation::UnicodeSegmentation;

use super::{Number, Text, Type, Value};

/// Longer prefixes are cut, as HCL cuts them, which keeps the facts small.
const MAX_PREFIX_BYTES: usize = 128;

/// No character that follows can combine with one of these.
const SAFE_PREFIX_ENDS: &str = "-_:;/\\,.(){}[]|?!~ \t@#$%^&*+\"'";

/// What is sure about an unknown beyond its type: that it is not null, the range of a number, the
/// start of a string, or the length of a collection.
// One pointer, so that the facts do not make every `Value` larger.
#[derive(Clone, Debug)]
pub struct Facts(Option<Arc<Bounds>>);

/// An unknown equals any other of its type, so facts do not count.
impl PartialEq for Facts {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

#[derive(Debug)]
struct Bounds {
    is_not_null: bool,
    extent: Extent,
}

/// Which values an unknown may turn out to have, if it is not null.
#[derive(Clone, Debug)]
pub(crate) enum Extent {
    Any,
    Range(RangeInclusive<Number>),
    Prefix(Text),
    Length(RangeInclusive<usize>),
}

impl Extent {
    /// The strings that are `start` with more text appended. The last character may combine with
    /// that text into another, so it only counts if it is punctuation.
    pub(crate) fn continuing(start: &str) -> Self {
        let start = Text::from(&start[..start.floor_char_boundary(MAX_PREFIX_BYTES)]);
        match start.grapheme_indices(true).next_back() {
            Some((at, last)) if last.len() > 1 || !SAFE_PREFIX_ENDS.contains(last) => {
                Self::Prefix(start[..at].into())
            }
            _ => Self::Prefix(start),
        }
    }
}

impl Value {
    /// An unknown of which nothing is known but its type.
    pub const fn unknown(ty: Type) -> Self {
        Self::Unknown(ty, Facts(None))
    }

    /// An unknown, or the known value if the facts leave only one. An unknown that has no type
    /// takes no facts.
    pub(crate) fn unknown_within(ty: Type, is_not_null: bool, extent: Extent) -> Self {
        if ty == Type::Any {
            return Self::UNKNOWN;
        }
        if is_not_null && let Some(value) = only_value(&ty, &extent) {
            return value;
        }
        let bounds = Bounds {
            is_not_null,
            extent,
        };
        Self::Unknown(ty, Facts(Some(Arc::new(bounds))))
    }

    /// An unknown of which nothing is known but its type and that it is not null.
    pub(crate) fn not_null(ty: Type) -> Self {
        Self::unknown_within(ty, true, Extent::Any)
    }

    /// The result of a conditional whose condition is unknown. `ty` fits both branches.
    pub(crate) fn either(a: &Self, b: &Self, ty: Type) -> Self {
        if a.is_null() && b.is_null() {
            return Self::Null(ty);
        }
        let extent = match (a.kind(), b.kind()) {
            (Type::Number, Type::Number) => {
                let (a, b) = (a.range().into_inner(), b.range().into_inner());
                Extent::Range(a.0.min(b.0)..=a.1.max(b.1))
            }
            (first, second) if first.is_collection() && first == second => {
                let (a, b) = (a.length().into_inner(), b.length().into_inner());
                Extent::Length(a.0.min(b.0)..=a.1.max(b.1))
            }
            _ => Extent::Any,
        };
        Self::unknown_within(ty, a.is_never_null() && b.is_never_null(), extent)
    }

    /// The value, with nothing known of it but its type if it is unknown.
    pub(super) fn without_facts(&self) -> Self {
        match self {
            Self::Unknown(ty, _) => Self::unknown(ty.clone()),
            known => known.clone(),
        }
    }

    fn extent(&self) -> &Extent {
        match self {
            Self::Unknown(_, Facts(Some(bounds))) => &bounds.extent,
            _ => &Extent::Any,
        }
    }

    /// Whether it is not null, and cannot turn out to be.
    pub(crate) fn is_never_null(&self) -> bool {
        match self {
            Self::Unknown(_, Facts(Some(bounds))) => bounds.is_not_null,
            _ => !self.is_null() && !self.is_unknown(),
        }
    }

    /// The least and the greatest that a number can be.
    pub(crate) fn range(&self) -> RangeInclusive<Number> {
        match (self, self.extent()) {
            (Self::Number(number), _) => number.clone()..=number.clone(),
            (_, Extent::Range(range)) => range.clone(),
            _ => Number::infinity(true)..=Number::infinity(false),
        }
    }

    /// The text that a string is sure to start with.
    pub(crate) fn prefix(&self) -> &str {
        match (self, self.extent()) {
            (Self::String(text), _) | (_, Extent::Prefix(text)) => text,
            _ => "",
        }
    }

    /// The fewest and the most elements that it can have. `usize::MAX` stands for no bound.
    pub(crate) fn length(&self) -> RangeInclusive<usize> {
        let exactly = |length| length..=length;
        match (self, self.extent()) {
            // The unknown elements may turn out equal to others.
            (Self::Set(set), _) if !self.is_wholly_known() => 1..=set.items.len(),
            (Self::List(own) | Self::Set(own) | Self::Tuple(own), _) => exactly(own.items.len()),
            (Self::Map(own) | Self::Object(own), _) => exactly(own.entries.len()),
            (Self::Unknown(Type::Tuple(elements), _), _) => exactly(elements.len()),
            (Self::Unknown(Type::Object(attributes), _), _) => exactly(attributes.len()),
            (_, Extent::Length(length)) => length.clone(),
            _ => 0..=usize::MAX,
        }
    }

    /// Whether the facts about this unknown rule out that it equals a known value.
    pub(super) fn excludes(&self, known: &Self) -> bool {
        match (self.extent(), known) {
            (_, Self::Null(_)) => self.is_never_null(),
            _ if !self.ty().is_open() && self.ty() != known.ty() => true,
            (Extent::Range(range), Self::Number(number)) => !range.contains(number),
            (Extent::Prefix(prefix), Self::String(text)) => !text.starts_with(&**prefix),
            (Extent::Length(own), _) => {
                let other = known.length();
                other.end() < own.start() || other.start() > own.end()
            }
            _ => false,
        }
    }

    /// This unknown as one of a type that it converts to, with the facts that still hold.
    pub(super) fn unknown_as(&self, ty: Type) -> Self {
        let (least, most) = self.length().into_inner();
        let extent = match ty {
            _ if ty == self.ty() => return self.clone(),
            Type::List(_) | Type::Map(_) => Extent::Length(least..=most),
            Type::Set(_) => Extent::Length(least.min(1)..=most),
            _ => Extent::Any,
        };
        Self::unknown_within(ty, self.is_never_null(), extent)
    }
}

/// The one value that fits, if there is only one. Its elements may still be unknown.
fn only_value(ty: &Type, extent: &Extent) -> Option<Value> {
    match extent {
        Extent::Range(range) if range.start() == range.end() => Some(range.start().clone().into()),
        Extent::Length(length) if length.start() == length.end() => {
            let count = *length.start();
            let unknowns = |element: &Type| vec![Value::unknown(element.clone()); count];
            match (ty, count) {
                (Type::List(element), _) => {
                    Some(Value::list((**element).clone(), unknowns(element)))
                }
                (Type::Set(element), 0 | 1) => {
                    Some(Value::set((**element).clone(), unknowns(element)))
                }
                (Type::Map(element), 0) => Some(Value::map::<Text>((**element).clone(), [])),
                _ => None,
            }
        }
        _ => None,
    }
}
