//! Arrays, objects and sets. None changes once it is made, so objects and sets are sorted slices.

use std::cmp::Ordering;
use std::ops::Deref;
use std::rc::Rc;

use super::Value;

/// Up to this many keys, comparing lengths in turn is faster than a binary search.
const FEW_KEYS: usize = 12;

/// Kept with each collection, so that checking the limits needs no walk.
#[derive(Clone, Copy, Debug)]
pub(super) struct Size {
    pub(super) depth: u16,
    pub(super) weight: u32,
}

impl Size {
    pub(super) fn of_scalar(weight: usize) -> Self {
        Self {
            depth: 0,
            weight: u32::try_from(weight).unwrap_or(u32::MAX),
        }
    }

    fn around<'a>(parts: impl Iterator<Item = &'a Value>) -> Self {
        let mut size = Self {
            depth: 1,
            weight: 1,
        };
        for part in parts.map(Value::size) {
            size.depth = size.depth.max(part.depth.saturating_add(1));
            size.weight = size.weight.saturating_add(part.weight);
        }
        size
    }
}

/// The items of an array.
#[derive(Clone, Debug)]
pub struct Array {
    items: Rc<[Value]>,
    pub(super) size: Size,
}

impl Array {
    pub(crate) fn new(items: Rc<[Value]>) -> Self {
        let size = Size::around(items.iter());
        Self { items, size }
    }
}

/// The members of a set, in order.
#[derive(Clone, Debug)]
pub struct Set {
    items: Rc<[Value]>,
    pub(super) size: Size,
}

impl Set {
    pub(crate) fn new(mut members: Vec<Value>) -> Self {
        members.sort();
        members.dedup();
        let size = Size::around(members.iter());
        Self {
            items: members.into(),
            size,
        }
    }

    pub(crate) fn as_slice(&self) -> &[Value] {
        &self.items
    }

    pub(crate) fn get(&self, member: &Value) -> Option<&Value> {
        self.items.get(self.items.binary_search(member).ok()?)
    }

    pub(crate) fn contains(&self, member: &Value) -> bool {
        self.get(member).is_some()
    }
}

/// The entries of an object, in the order of their keys.
#[derive(Clone, Debug)]
pub struct Object {
    items: Rc<[(Value, Value)]>,
    pub(super) size: Size,
}

impl Object {
    pub(crate) fn new(mut entries: Vec<(Value, Value)>) -> Self {
        if !entries.is_sorted_by(|a, b| a.0 < b.0) {
            // The sort is stable and `dedup` keeps the first, so this keeps the last of a key.
            entries.reverse();
            entries.sort_by(|a, b| a.0.cmp(&b.0));
            entries.dedup_by(|a, b| a.0 == b.0);
        }
        let size = Size::around(entries.iter().flat_map(|(key, value)| [key, value]));
        Self {
            items: entries.into(),
            size,
        }
    }

    pub(crate) fn as_slice(&self) -> &[(Value, Value)] {
        &self.items
    }

    pub(crate) fn get(&self, key: &Value) -> Option<&Value> {
        if let Value::String(name) = key
            && self.items.len() <= FEW_KEYS
        {
            return self.field(name);
        }
        let index = self.items.binary_search_by(|entry| entry.0.cmp(key)).ok()?;
        Some(&self.items[index].1)
    }

    pub(super) fn field(&self, name: &str) -> Option<&Value> {
        let entry = self
            .items
            .iter()
            .find(|entry| entry.0.as_str() == Some(name))?;
        Some(&entry.1)
    }

    /// A copy in which `key` has this value.
    pub(crate) fn with(&self, key: Value, value: Value) -> Value {
        Value::object(self.items.iter().cloned().chain([(key, value)]))
    }
}

/// Makes a collection read and compare as its slice. Two that share their items are equal at once.
macro_rules! like_a_slice {
    ($collection:ty, $item:ty) => {
        impl Deref for $collection {
            type Target = [$item];

            fn deref(&self) -> &Self::Target {
                &self.items
            }
        }

        impl PartialEq for $collection {
            fn eq(&self, other: &Self) -> bool {
                Rc::ptr_eq(&self.items, &other.items) || self.items == other.items
            }
        }

        impl Eq for $collection {}

        impl PartialOrd for $collection {
            fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
                Some(self.cmp(other))
            }
        }

        impl Ord for $collection {
            fn cmp(&self, other: &Self) -> Ordering {
                if Rc::ptr_eq(&self.items, &other.items) {
                    return Ordering::Equal;
                }
                self.items.cmp(&other.items)
            }
        }
    };
}

like_a_slice!(Array, Value);
like_a_slice!(Set, Value);
like_a_slice!(Object, (Value, Value));
