//! What collections hold, and how they are made.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{NODE_WEIGHT, Text, Type, Value, compare};
use crate::limits::MAX_WEIGHT;

/// What is known of a collection without a walk, however much of it is shared.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Summary {
    pub(super) weight: usize,
    pub(super) depth: usize,
    pub(super) is_known: bool,
}

impl Summary {
    fn of<'a>(
        element_type: &Type,
        children: impl ExactSizeIterator<Item = (usize, &'a Value)>,
    ) -> Self {
        // Elements weigh at least what their type does.
        let of_type = if children.len() == 0 {
            element_type.weight()
        } else {
            0
        };
        let mut sum = Self {
            weight: NODE_WEIGHT + of_type,
            depth: 1,
            is_known: true,
        };
        for (key_length, child) in children {
            // Weighing a null walks its type, which is in vain once the whole is too large.
            if sum.weight <= MAX_WEIGHT {
                sum.weight = sum.weight.saturating_add(child.weight());
            }
            sum.weight = sum.weight.saturating_add(key_length);
            sum.depth = sum.depth.max(child.depth() + 1);
            sum.is_known &= child.is_wholly_known();
        }
        sum
    }
}

/// The content of a list, a set or a tuple.
#[derive(Debug, PartialEq)]
pub struct Elements {
    pub(super) summary: Summary,
    /// The type of each element. For a tuple it is [`Type::Any`].
    pub(crate) element_type: Type,
    /// The elements.
    pub items: Vec<Value>,
}

/// The content of a map or an object.
#[derive(Debug, PartialEq)]
pub struct Fields {
    pub(super) summary: Summary,
    /// The type of each value. For an object it is [`Type::Any`].
    pub(crate) element_type: Type,
    /// The entries.
    pub entries: BTreeMap<Text, Value>,
}

fn elements(element_type: Type, given: impl IntoIterator<Item = Value>) -> Arc<Elements> {
    // `collect` would keep the spare capacity of a given `Vec`, which no weight counts. Shrinking
    // it leaves scraps that stop glibc from returning the memory of a run.
    let given = given.into_iter();
    let mut items = Vec::with_capacity(given.size_hint().0);
    items.extend(given);
    Arc::new(Elements {
        summary: Summary::of(&element_type, items.iter().map(|item| (0, item))),
        element_type,
        items,
    })
}

fn fields<K: Into<Text>>(
    element_type: Type,
    entries: impl IntoIterator<Item = (K, Value)>,
) -> Arc<Fields> {
    let entries: BTreeMap<Text, Value> = entries
        .into_iter()
        .map(|(key, value)| (key.into(), value))
        .collect();
    Arc::new(Fields {
        summary: Summary::of(
            &element_type,
            entries.iter().map(|(key, value)| (key.len(), value)),
        ),
        element_type,
        entries,
    })
}

impl Value {
    /// A tuple.
    pub fn tuple(items: impl IntoIterator<Item = Self>) -> Self {
        Self::Tuple(elements(Type::Any, items))
    }

    /// A list of items that have its element type already.
    pub fn list(element_type: Type, items: impl IntoIterator<Item = Self>) -> Self {
        Self::List(elements(element_type, items))
    }

    /// A set of items that have its element type already. They are sorted, and duplicates go.
    pub(crate) fn set(element_type: Type, items: impl IntoIterator<Item = Self>) -> Self {
        let ordered = compare::in_set_order(Vec::from_iter(items));
        Self::Set(elements(element_type, ordered))
    }

    /// An object. Of equal keys the last counts.
    pub fn object<K: Into<Text>>(entries: impl IntoIterator<Item = (K, Self)>) -> Self {
        Self::Object(fields(Type::Any, entries))
    }

    /// A map of values that have its element type already.
    pub(crate) fn map<K: Into<Text>>(
        element_type: Type,
        entries: impl IntoIterator<Item = (K, Self)>,
    ) -> Self {
        Self::Map(fields(element_type, entries))
    }
}
