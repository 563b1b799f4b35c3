//! What collections hold: their values, and the refinements of those that are unknown.

use std::borrow::Borrow;
use std::collections::BTreeMap;
use std::sync::Arc;

use super::refined::Refinement;
use super::{NODE_WEIGHT, Refined, Text, Type, Value, compare};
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
        children.fold(
            Self {
                weight: NODE_WEIGHT + of_type,
                depth: 1,
                is_known: true,
            },
            |sum, (key_length, child)| {
                // Weighing a null walks its type, which is in vain once the whole is too large.
                let own = if sum.weight > MAX_WEIGHT {
                    0
                } else {
                    child.weight()
                };
                Self {
                    weight: sum.weight.saturating_add(own).saturating_add(key_length),
                    depth: sum.depth.max(child.depth() + 1),
                    is_known: sum.is_known && child.is_wholly_known(),
                }
            },
        )
    }
}

/// The content of a list, a set or a tuple.
#[derive(Debug, PartialEq)]
pub struct Elements {
    pub(super) summary: Summary,
    refinements: Refinements<usize>,
    /// The type of each element. For a tuple it is [`Type::Any`].
    pub element_type: Type,
    /// The elements.
    pub items: Vec<Value>,
}

/// The content of a map or an object.
#[derive(Debug, PartialEq)]
pub struct Fields {
    pub(super) summary: Summary,
    refinements: Refinements<Text>,
    /// The type of each value. For an object it is [`Type::Any`].
    pub element_type: Type,
    /// The entries.
    pub entries: BTreeMap<Text, Value>,
}

/// The refinements of a collection's unknown values, by position or by key. Mostly it is empty.
#[derive(Debug, Default)]
struct Refinements<K>(BTreeMap<K, Arc<Refinement>>);

impl<K: Ord> Refinements<K> {
    /// The value at `key`, with its refinement.
    fn attach<Q: Ord + ?Sized>(&self, key: &Q, value: &Value) -> Refined
    where
        K: Borrow<Q>,
    {
        Refined {
            value: value.clone(),
            refinement: self.0.get(key).cloned(),
        }
    }
}

/// An unknown equals any other of its type, so refinements do not count.
impl<K> PartialEq for Refinements<K> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// Refined values in a row, which can also be read as a slice of plain values.
#[derive(Default)]
pub(crate) struct Row {
    values: Vec<Value>,
    refinements: Refinements<usize>,
}

impl Row {
    pub(crate) fn values(&self) -> &[Value] {
        &self.values
    }

    pub(crate) fn refined(&self, at: usize) -> Refined {
        self.refinements.attach(&at, &self.values[at])
    }

    pub(crate) fn push(&mut self, item: Refined) {
        if let Some(refinement) = item.refinement {
            self.refinements.0.insert(self.values.len(), refinement);
        }
        self.values.push(item.value);
    }
}

impl FromIterator<Refined> for Row {
    fn from_iter<I: IntoIterator<Item = Refined>>(items: I) -> Self {
        let (items, mut row) = (items.into_iter(), Self::default());
        row.values.reserve_exact(items.size_hint().0);
        for item in items {
            row.push(item);
        }
        row
    }
}

fn elements(element_type: Type, items: impl IntoIterator<Item = Refined>) -> Arc<Elements> {
    let row = Row::from_iter(items);
    Arc::new(Elements {
        summary: Summary::of(&element_type, row.values.iter().map(|item| (0, item))),
        refinements: row.refinements,
        element_type,
        items: row.values,
    })
}

fn fields(element_type: Type, entries: impl IntoIterator<Item = (Text, Refined)>) -> Arc<Fields> {
    let mut refinements = BTreeMap::new();
    let entries = entries.into_iter().map(|(key, entry)| {
        // Of equal keys the last counts, so it must not keep the refinement of an earlier one.
        match entry.refinement {
            Some(refinement) => refinements.insert(key.clone(), refinement),
            None => refinements.remove(&key),
        };
        (key, entry.value)
    });
    let entries: BTreeMap<Text, Value> = entries.collect();
    Arc::new(Fields {
        summary: Summary::of(
            &element_type,
            entries.iter().map(|(key, value)| (key.len(), value)),
        ),
        refinements: Refinements(refinements),
        element_type,
        entries,
    })
}

/// The constructors and accessors of collections that keep refinements.
impl Value {
    pub(crate) fn refined_tuple(items: impl IntoIterator<Item = Refined>) -> Self {
        Self::Tuple(elements(Type::Any, items))
    }

    pub(crate) fn refined_list(
        element_type: Type,
        items: impl IntoIterator<Item = Refined>,
    ) -> Self {
        Self::List(elements(element_type, items))
    }

    pub(crate) fn refined_set(
        element_type: Type,
        items: impl IntoIterator<Item = Refined>,
    ) -> Self {
        let ordered = compare::in_set_order(items.into_iter().collect());
        Self::Set(elements(element_type, ordered))
    }

    pub(crate) fn refined_object(entries: impl IntoIterator<Item = (Text, Refined)>) -> Self {
        Self::Object(fields(Type::Any, entries))
    }

    pub(crate) fn refined_map(
        element_type: Type,
        entries: impl IntoIterator<Item = (Text, Refined)>,
    ) -> Self {
        Self::Map(fields(element_type, entries))
    }

    /// The element at a position of a list, a set or a tuple.
    pub(crate) fn refined_item(&self, at: usize) -> Option<Refined> {
        let (Self::List(own) | Self::Set(own) | Self::Tuple(own)) = self else {
            return None;
        };
        Some(own.refinements.attach(&at, own.items.get(at)?))
    }

    /// The elements of a list, a set or a tuple. Any other value has none.
    pub(crate) fn refined_items(
        &self,
    ) -> impl DoubleEndedIterator<Item = Refined> + ExactSizeIterator + Clone {
        let count = self.items().map_or(0, <[_]>::len);
        (0..count).map(|at| self.refined_item(at).unwrap_or(Refined::UNKNOWN))
    }

    /// As [`get`](Self::get), with what is known of the value if it is unknown.
    pub fn get_refined(&self, key: &str) -> Option<Refined> {
        let (Self::Map(own) | Self::Object(own)) = self else {
            return None;
        };
        Some(own.refinements.attach(key, own.entries.get(key)?))
    }

    /// The entries of a map or an object. Any other value has none.
    pub(crate) fn refined_entries(&self) -> impl Iterator<Item = (Text, Refined)> + Clone {
        let fields = match self {
            Self::Map(own) | Self::Object(own) => Some(own),
            _ => None,
        };
        fields.into_iter().flat_map(|own| {
            own.entries
                .iter()
                .map(|(key, value)| (key.clone(), own.refinements.attach(key, value)))
        })
    }

    /// The elements of a sequence, or the values of a map or an object.
    pub(crate) fn refined_children(&self) -> impl Iterator<Item = Refined> + Clone {
        let values = self.refined_entries().map(|(_, value)| value);
        self.refined_items().chain(values)
    }
}
