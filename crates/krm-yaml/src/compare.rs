//! Equality of data.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use crate::lookup::LONG;
use crate::scalar::without_sign;
use crate::source::{Shape, Slot, SlotId, Source};
use crate::view::View;
use crate::{Kind, Node, NodeRef};

/// Whether `2` and `2.0` differ. They do not once a value has been through JSON or a Rust float.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Numbers {
    ByType,
    ByValue,
}

pub(crate) fn equal(a: NodeRef<'_>, b: NodeRef<'_>, numbers: Numbers) -> bool {
    if let (View::Parsed(source, id), View::Parsed(other, other_id)) = (a.resolved(), b.resolved())
        && (NodeRef(b.resolved()).is_slot(source, id) || are_twins((source, id), (other, other_id)))
    {
        return true;
    }
    if let Some(answer) = equal_by_simple_keys(a, b, numbers) {
        return answer;
    }
    match (a.kind(), b.kind()) {
        (Kind::Null, Kind::Null) => true,
        (Kind::Bool, Kind::Bool) => a.as_bool() == b.as_bool(),
        (Kind::Int, Kind::Int) => a.as_i128() == b.as_i128(),
        (Kind::Float, Kind::Float) => equal_floats(a, b),
        (Kind::Int, Kind::Float) | (Kind::Float, Kind::Int) => {
            numbers == Numbers::ByValue && equal_floats(a, b)
        }
        (Kind::String, Kind::String) => a.text() == b.text(),
        (Kind::Sequence, Kind::Sequence) => {
            a.len() == b.len() && a.items().zip(b.items()).all(|(a, b)| equal(a, b, numbers))
        }
        (Kind::Mapping, Kind::Mapping) => equal_mappings(a, b, numbers),
        _ => false,
    }
}

/// Whether two small values have the same text, and the same shapes and spans in it, slot for slot.
/// That is far quicker to see than equal data.
fn are_twins((a, a_id): (&Source, SlotId), (b, b_id): (&Source, SlotId)) -> bool {
    /// A value that is no twin is tried again at each level below.
    const MAX_SLOTS: usize = 128;
    let a_slots = &a.tape.slots[a_id as usize..a.after(a_id) as usize];
    let b_slots = &b.tape.slots[b_id as usize..b.after(b_id) as usize];
    if a_slots.len() != b_slots.len() || a_slots.len() > MAX_SLOTS || a.raw(a_id) != b.raw(b_id) {
        return false;
    }
    let shift = b_slots[0].start.wrapping_sub(a_slots[0].start);
    let is_alike = |(one, other): (&Slot, &Slot)| {
        let has_same_value = match one.shape {
            Shape::Alias => false,
            shape if shape.is_collection() => one.link - a_id == other.link.wrapping_sub(b_id),
            _ if one.is_marked || other.is_marked => a.text_of(*one) == b.text_of(*other),
            _ => {
                (one.start.wrapping_add(shift), one.end.wrapping_add(shift))
                    == (other.start, other.end)
            }
        };
        one.shape == other.shape && !one.has_properties && !other.has_properties && has_same_value
    };
    a_slots.iter().zip(b_slots).all(is_alike)
}

/// Compares two mappings whose keys cannot repeat, or else has no answer.
fn equal_by_simple_keys(a: NodeRef<'_>, b: NodeRef<'_>, numbers: Numbers) -> Option<bool> {
    a.simple_keys().and(b.simple_keys())?;
    let mut others = b.fields();
    let are_all_there = a.fields().all(|(key, value)| {
        let other = match others.next() {
            Some((beside, other)) if beside == key => Some(other),
            Some(_) => b.get(key),
            None => None,
        };
        other.is_some_and(|other| equal(value, other, numbers))
    });
    Some(are_all_there && others.next().is_none())
}

fn equal_floats(a: NodeRef<'_>, b: NodeRef<'_>) -> bool {
    // Integers too wide for 64 bits are floats, and rounding must not make two of them equal.
    let is_whole = |node: NodeRef<'_>| {
        node.text()
            .is_some_and(|text| without_sign(text).bytes().all(|byte| byte.is_ascii_digit()))
    };
    a.text() == b.text()
        || !(is_whole(a) && is_whole(b))
            && a.as_f64()
                .zip(b.as_f64())
                .is_some_and(|(a, b)| a == b || a.is_nan() && b.is_nan())
}

/// Compares two mappings entry by entry, which is quicker than by key. It has no answer unless their
/// keys are the same simple texts in the same order.
fn equal_in_order(a: NodeRef<'_>, b: NodeRef<'_>, numbers: Numbers) -> Option<bool> {
    let mut others = b.written_pairs();
    for (key, _) in a.written_pairs() {
        let text = key.text().filter(|&text| text != "<<" && !key.is_null())?;
        (others.next()?.0.text() == Some(text)).then_some(())?;
    }
    others.next().is_none().then_some(())?;
    let mut both = a.written_pairs().zip(b.written_pairs()).enumerate();
    Some(both.all(|(index, ((key, value), (_, other)))| {
        // Of duplicate keys only the last counts.
        let is_same_key = |(later, _): (NodeRef<'_>, _)| later.text() == key.text();
        equal(value, other, numbers) || a.written_pairs().skip(index + 1).any(is_same_key)
    }))
}

fn equal_mappings(a: NodeRef<'_>, b: NodeRef<'_>, numbers: Numbers) -> bool {
    if a.written_pairs().nth(LONG).is_none()
        && let Some(answer) = equal_in_order(a, b, numbers)
    {
        return answer;
    }
    let (a, b) = (a.pairs(), b.pairs());
    let (a, b) = (a.as_slice(), b.as_slice());
    if a.len() != b.len() {
        return false;
    }
    let mut by_key = None;
    a.iter()
        .zip(b)
        .all(|(&(key, value), &(key_beside, value_beside))| {
            match key.text().filter(|_| !key.is_null()) {
                None => b.iter().any(|&(other_key, other)| {
                    equal(key, other_key, numbers) && equal(value, other, numbers)
                }),
                text if text == key_beside.text() => equal(value, value_beside, numbers),
                text => {
                    let by_key: &HashMap<_, _> = by_key.get_or_insert_with(|| {
                        b.iter().map(|&(key, value)| (key.text(), value)).collect()
                    });
                    by_key
                        .get(&text)
                        .is_some_and(|&other| equal(value, other, numbers))
                }
            }
        })
}

/// The same for any two values that are equal by [`Numbers::ByValue`].
pub(crate) fn fingerprint(node: NodeRef<'_>) -> u64 {
    let mut hasher = DefaultHasher::new();
    match node.kind() {
        Kind::Null => {}
        Kind::Bool => node.as_bool().hash(&mut hasher),
        // Adding zero turns -0 into 0.
        Kind::Int | Kind::Float => node
            .as_f64()
            .map(|value| (value + 0.0).to_bits())
            .hash(&mut hasher),
        Kind::String => node.text().hash(&mut hasher),
        Kind::Sequence => node
            .items()
            .for_each(|item| fingerprint(item).hash(&mut hasher)),
        Kind::Mapping => {
            let each = node.pairs().map(|(key, value)| {
                let mut hasher = DefaultHasher::new();
                (key.text(), fingerprint(value)).hash(&mut hasher);
                hasher.finish()
            });
            each.fold(0, u64::wrapping_add).hash(&mut hasher);
        }
    }
    hasher.finish()
}

impl PartialEq for NodeRef<'_> {
    fn eq(&self, other: &Self) -> bool {
        equal(*self, *other, Numbers::ByType)
    }
}

impl Eq for NodeRef<'_> {}

impl PartialEq for Node {
    fn eq(&self, other: &Self) -> bool {
        self.view() == other.view()
    }
}

impl Eq for Node {}
