//! Merging a list whose elements have an identity.

use krm_fields::types::ListRule;
use krm_sdk::Result;
use krm_sdk::yaml::{Entry, Node, NodeRef, Path};

use crate::strategic::{self, Directive};
use crate::writer::Writer;

/// `given` are the elements of the patch's list.
pub(crate) fn merge(
    list: &mut Vec<Entry>,
    given: &[NodeRef<'_>],
    rule: &ListRule,
    path: &mut Path,
    writer: &mut Writer<'_>,
) -> Result<()> {
    // The old position of each element, and the elements that the patch names, in its order.
    let mut slots: Vec<Option<Entry>> = list.drain(..).map(Some).collect();
    let (old_length, mut named) = (slots.len(), Vec::new());
    for &element in given {
        if let Some(key) = rule.missing_key(element) {
            return Err(writer.error(
                path,
                format!("an element of the patch lacks `{key}`, by which this list merges"),
            ));
        }
        let is_it = |slot: &Option<Entry>| {
            slot.as_ref()
                .is_some_and(|old| rule.is_same(old.value().view(), element))
        };
        if Directive::of(element) == Ok(Directive::Delete) {
            slots
                .iter_mut()
                .filter(|slot| is_it(slot))
                .for_each(|slot| *slot = None);
            continue;
        }
        let position = slots.iter().position(is_it).unwrap_or(slots.len());
        if position == slots.len() {
            slots.push(None);
        }
        let entry = slots[position].get_or_insert_with(|| Entry::new(Node::null()));
        path.push(position);
        strategic::merge_value(entry.value_mut(), element, path, writer)?;
        path.pop();
        if !named.contains(&position) {
            named.push(position);
        }
    }
    let order = in_kubectls_order(old_length, &named, &slots);
    list.extend(
        order
            .into_iter()
            .filter_map(|position| slots[position].take()),
    );
    Ok(())
}

/// The named elements come in the patch's order. One that the patch does not name goes before a named
/// one only if it was before it already, so a new element comes as early as it can.
fn in_kubectls_order(old_length: usize, named: &[usize], slots: &[Option<Entry>]) -> Vec<usize> {
    let unnamed =
        (0..old_length).filter(|position| slots[*position].is_some() && !named.contains(position));
    let (mut unnamed, mut order) = (unnamed.peekable(), Vec::new());
    for &position in named {
        while let Some(earlier) =
            unnamed.next_if(|&other| position < old_length && other < position)
        {
            order.push(earlier);
        }
        order.push(position);
    }
    order.extend(unnamed);
    order
}
