//! YAML as Starlark values, and back. What a script leaves alone keeps its text.

mod input;
mod lineage;
mod output;
mod scalars;

use krm_sdk::yaml::{Entry, Node};
use krm_sdk::{Error, KubeObject, Result};
use starlark::values::dict::DictRef;
use starlark::values::list::ListRef;
use starlark::values::tuple::TupleRef;
use starlark::values::{Heap, Value};

pub(crate) use self::input::Originals;
use self::lineage::Vacancies;
use self::output::Writer;
pub(crate) use self::scalars::{Reading, bytes_of, from_bytes};

/// The elements of a list or a tuple.
pub(crate) fn sequence(value: Value<'_>) -> Option<Vec<Value<'_>>> {
    let content = ListRef::from_value(value).map(ListRef::content);
    content
        .or_else(|| TupleRef::from_value(value).map(TupleRef::content))
        .map(<[_]>::to_vec)
}

/// A value as new YAML.
pub(crate) fn to_node<'v>(value: Value<'v>, heap: Heap<'v>) -> krm_sdk::yaml::Result<Node> {
    Writer::new(&Originals::new(heap)).node(value)
}

/// The items that a script has left. It was given `sent`, which are `received` with their host annotations.
pub(crate) fn items_of<'v>(
    resource_list: Value<'v>,
    originals: &Originals<'v, '_>,
    received: &[KubeObject],
    sent: &[KubeObject],
) -> Result<Vec<KubeObject>> {
    const ITEMS: &str = "ctx.resource_list[\"items\"]";
    let items = DictRef::from_value(resource_list).and_then(|list| list.get_str("items"));
    let items = items.ok_or_else(|| {
        Error::new(format!(
            "the script removed {ITEMS}; to delete every resource, set it to []"
        ))
    })?;
    let items = sequence(items).ok_or_else(|| {
        let advice = if items.is_none() {
            "; does a function lack its `return`? To delete every resource, set it to []"
        } else {
            ""
        };
        Error::new(format!(
            "{ITEMS} must be a list, but is of type {}{advice}",
            items.get_type()
        ))
    })?;

    let kept = items
        .iter()
        .filter_map(|item| originals.item_position(*item));
    let mut vacancies = Vacancies::of(sent, kept);
    let mut writer = Writer::new(originals);
    let convert = |(position, item): (usize, Value<'v>)| {
        if DictRef::from_value(item).is_none() {
            return Err(Error::new(format!(
                "{ITEMS}[{position}] must be a dict, but is of type {}",
                item.get_type()
            )));
        }
        let fail = |error: krm_sdk::yaml::Error| {
            let field = if error.path().is_empty() {
                String::new()
            } else {
                format!(", at `{}`", error.path())
            };
            Error::new(format!(
                "cannot write {ITEMS}[{position}]{field}: {}",
                error.message()
            ))
        };
        let Some(origin) = originals.item_position(item) else {
            let mut object = KubeObject::from_entry(Entry::new(writer.node(item).map_err(fail)?))?;
            // With the marks of the parts that it reuses, a setter would overwrite what the script
            // has made.
            if !vacancies.fill_with(&object) {
                krm_setters::remove_marks(object.root_mut());
            }
            return Ok(object);
        };
        let Some(root) = writer.changed(item, Some(origin)).map_err(fail)? else {
            return Ok(received[origin].clone());
        };
        let mut object = sent[origin].clone();
        *object.root_mut() = root;
        if received[origin].is_placed() {
            object.absorb_host_annotations(Some(&received[origin]))?;
        }
        Ok(object)
    };
    items.into_iter().enumerate().map(convert).collect()
}
