//! Starlark values as YAML, merged into the nodes that they came from.

use std::collections::{HashMap, HashSet, VecDeque};

use krm_sdk::yaml::limits::MAX_DEPTH;
use krm_sdk::yaml::{Entry, Error, Mapping, Node, Path, Result, Sequence, Step};
use starlark::collections::SmallMap;
use starlark::values::Value;
use starlark::values::dict::DictRef;

use super::input::{Original, Originals};
use super::{scalars, sequence};

/// A list that holds another twice, and so on, is small until it is written out.
const MAX_ADDED_VALUES: usize = 4_000_000;

pub(super) struct Writer<'a, 'v, 'y> {
    originals: &'a Originals<'v, 'y>,
    open: Vec<Value<'v>>,
    values_left: usize,
}

impl<'a, 'v, 'y> Writer<'a, 'v, 'y> {
    pub(super) fn new(originals: &'a Originals<'v, 'y>) -> Self {
        Self {
            originals,
            open: Vec::new(),
            values_left: originals.all.len() + MAX_ADDED_VALUES,
        }
    }

    /// The node for a value that takes no other's place.
    pub(super) fn node(&mut self, value: Value<'v>) -> Result<Node> {
        self.changed(value, None).map(Option::unwrap_or_default)
    }

    /// The node for a value that stands where the original at `place` stood, unless that is still right.
    pub(super) fn changed(
        &mut self,
        value: Value<'v>,
        place: Option<usize>,
    ) -> Result<Option<Node>> {
        self.values_left = (self.values_left.checked_sub(1))
            .ok_or_else(|| Error::new(format!("there are over {MAX_ADDED_VALUES} new values")))?;
        let old = place.map(|place| &self.originals.all[place]);
        let is_dict = match value.get_type() {
            "dict" => true,
            "list" | "tuple" => false,
            _ if old.is_some_and(|old| scalars::is_same(old.value, value)) => return Ok(None),
            _ => {
                let (new, mut node) = (scalars::to_yaml(value)?, old.map(|old| old.node.to_node()));
                node.iter_mut().for_each(|node| node.set(new.clone()));
                return Ok(node.or(Some(new)));
            }
        };
        if self.open.iter().any(|outer| outer.ptr_eq(value)) {
            return Err(Error::new(format!(
                "this {} contains itself, in a cycle",
                value.get_type()
            )));
        } else if self.open.len() + 2 >= MAX_DEPTH {
            return Err(Error::new(format!(
                "it is nested more than {MAX_DEPTH} levels deep"
            )));
        }

        let is_alike = |old: &Original<'v, 'y>| {
            if is_dict {
                old.node.is_mapping()
            } else {
                old.node.is_sequence()
            }
        };
        let base_place = self
            .originals
            .position(value)
            .or(place.filter(|_| old.is_some_and(is_alike)));
        let base = base_place.map(|place| &self.originals.all[place]);
        self.open.push(value);
        let merged = match DictRef::from_value(value) {
            Some(dict) => self.mapping(&dict, base)?,
            None => self.sequence(&sequence(value).unwrap_or_default(), base)?,
        };
        self.open.pop();
        Ok(merged.or_else(|| {
            base.filter(|_| base_place != place)
                .map(|moved| moved.node.to_node())
        }))
    }

    fn mapping(
        &mut self,
        dict: &DictRef<'v>,
        base: Option<&Original<'v, 'y>>,
    ) -> Result<Option<Node>> {
        let (all, children) = (
            &self.originals.all,
            base.map_or(0..0, |base| base.children.clone()),
        );
        let mut by_key = None;
        let (mut kept, mut changes, mut added) =
            (Vec::with_capacity(children.len()), Vec::new(), Vec::new());
        for (position, (key, value)) in dict.iter_hashed().enumerate() {
            let beside = children
                .clone()
                .nth(position)
                .filter(|&child| all[child].key.0.ptr_eq(*key.key()));
            let place = beside.or_else(|| {
                let by_key: &SmallMap<_, _> = by_key.get_or_insert_with(|| {
                    let hashed = children
                        .clone()
                        .filter_map(|child| Some((all[child].key.0.get_hashed().ok()?, child)));
                    hashed.fold(SmallMap::new(), |mut map, (key, child)| {
                        map.insert_hashed(key, child);
                        map
                    })
                });
                by_key.get_hashed(key.as_ref()).copied()
            });
            let under_key = |error: Error| error.under(Path::new().with(key.key().to_str()));
            match (self.changed(value, place).map_err(under_key)?, place) {
                (Some(node), Some(child)) => changes.push((all[child].key.1, node)),
                (Some(node), None) => added.push(Entry::new(node).with_key(key_node(*key.key())?)),
                (None, _) => {}
            }
            kept.extend(place);
        }
        if base.is_some() && changes.is_empty() && added.is_empty() && kept.len() == children.len()
        {
            return Ok(None);
        }

        let expected = dict.len();
        let node = match base {
            None => Node::from(Mapping::from_iter(added)),
            Some(base) => {
                let (mut node, kept) = (base.node.to_node(), HashSet::<usize>::from_iter(kept));
                let mapping = node.make_mapping()?;
                let dropped = children.filter(|child| !kept.contains(child));
                mapping.remove_keys(dropped.map(|child| all[child].key.1));
                changes
                    .into_iter()
                    .for_each(|(key, new)| *mapping.get_or_insert(key) = new);
                added
                    .into_iter()
                    .for_each(|entry| mapping.insert_entry(usize::MAX, entry));
                node
            }
        };
        if node.view().len() != expected {
            return Err(Error::new(
                "two keys of different types have the same text, such as 5 and \"5\"",
            ));
        }
        Ok(Some(node))
    }

    fn sequence(
        &mut self,
        elements: &[Value<'v>],
        base: Option<&Original<'v, 'y>>,
    ) -> Result<Option<Node>> {
        let children = base.map_or(0..0, |base| base.children.clone());
        let places = self.pair(elements, children.clone());
        let mut nodes = Vec::with_capacity(elements.len());
        for (index, (&element, &place)) in elements.iter().zip(&places).enumerate() {
            nodes.push(
                self.changed(element, place)
                    .map_err(|error| error.under(&[Step::Index(index)][..]))?,
            );
        }
        if base.is_some()
            && nodes.iter().all(Option::is_none)
            && places.iter().copied().eq(children.clone().map(Some))
        {
            return Ok(None);
        }
        let mut node = base.map_or_else(|| Sequence::new().into(), |base| base.node.to_node());
        let entries = node.make_sequence()?.entries_mut();
        let old = std::mem::take(entries);
        entries.extend(nodes.into_iter().zip(places).map(|(new, place)| {
            let mut entry = place.map_or_else(
                || Entry::new(Node::null()),
                |place| old[place - children.start].clone(),
            );
            new.into_iter().for_each(|new| *entry.value_mut() = new);
            entry
        }));
        Ok(Some(node))
    }

    /// The old element whose comments each new one takes: a collection its own, and a scalar those of an equal one or
    /// else of the one that it replaces.
    fn pair(&self, elements: &[Value<'v>], children: std::ops::Range<usize>) -> Vec<Option<usize>> {
        let all = &self.originals.all;
        if elements.len() == children.len()
            && elements
                .iter()
                .zip(&all[children.clone()])
                .all(|(new, old)| old.value.ptr_eq(*new))
        {
            return children.map(Some).collect();
        }
        let is_scalar =
            |value: Value<'v>| !matches!(value.get_type(), "dict" | "list" | "tuple" | "set");
        let likeness = |value: Value<'v>| (value.get_type(), value.to_str());
        let mut single: HashMap<_, VecDeque<usize>> = HashMap::new();
        for child in children
            .clone()
            .filter(|&child| is_scalar(all[child].value))
        {
            single
                .entry(likeness(all[child].value))
                .or_default()
                .push_back(child);
        }
        let mut places: Vec<_> = (elements.iter().copied())
            .map(|element| match self.originals.position(element) {
                None if is_scalar(element) && !single.is_empty() => {
                    single.get_mut(&likeness(element))?.pop_front()
                }
                place => place.filter(|place| children.contains(place)),
            })
            .collect();
        if elements.len() >= children.len() {
            let unpaired: HashSet<usize> = single.into_values().flatten().collect();
            for ((place, element), child) in places.iter_mut().zip(elements).zip(children) {
                *place =
                    place
                        .or(Some(child)
                            .filter(|child| is_scalar(*element) && unpaired.contains(child)));
            }
        }
        places
    }
}

fn key_node(key: Value<'_>) -> Result<Node> {
    scalars::to_yaml(key)
        .map_err(|error| Error::new(format!("a key is not valid: {}", error.message())))
}
