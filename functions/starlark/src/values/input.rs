//! YAML as Starlark values, with a record of where each came from.

use std::collections::HashMap;
use std::ops::Range;

use krm_sdk::yaml::{self, NodeRef};
use krm_sdk::{Error, KubeObject, Result};
use starlark::collections::SmallMap;
use starlark::values::dict::Dict;
use starlark::values::list::AllocList;
use starlark::values::{Heap, Value, ValueIdentity};

use super::Reading;

/// A node, and the value that the script got for it.
#[derive(Clone)]
pub(super) struct Original<'v, 'y> {
    pub(super) node: NodeRef<'y>,
    pub(super) value: Value<'v>,
    /// For an entry of a mapping, its key as a value and as text.
    pub(super) key: (Value<'v>, &'y str),
    pub(super) children: Range<usize>,
}

pub(crate) struct Originals<'v, 'y> {
    heap: Heap<'v>,
    reading: Reading,
    /// The items come first, and the children of a node are side by side.
    pub(super) all: Vec<Original<'v, 'y>>,
    item_count: usize,
    collections: HashMap<ValueIdentity<'v>, usize>,
}

impl<'v, 'y> Originals<'v, 'y> {
    pub(crate) fn new(heap: Heap<'v>) -> Self {
        Self {
            heap,
            reading: Reading::Items,
            all: Vec::new(),
            item_count: 0,
            collections: HashMap::new(),
        }
    }

    /// What `yaml.loads` gives for a document.
    pub(crate) fn load(root: NodeRef<'y>, heap: Heap<'v>) -> yaml::Result<Value<'v>> {
        let mut originals = Self {
            reading: Reading::Loads,
            ..Self::new(heap)
        };
        originals.reserve(root, (Value::new_none(), ""));
        originals.convert(0)
    }

    /// The list of the items. They must be added before anything else.
    pub(crate) fn add_items(&mut self, items: &'y [KubeObject]) -> Result<Value<'v>> {
        items
            .iter()
            .for_each(|item| self.reserve(item.root(), (Value::new_none(), "")));
        self.item_count = items.len();
        let values = items.iter().enumerate().map(|(index, item)| {
            self.convert(index)
                .map_err(|error| Error::in_object(item, &error))
        });
        let values = values.collect::<Result<Vec<_>>>()?;
        Ok(self.heap.alloc(values))
    }

    pub(crate) fn add(&mut self, object: &'y KubeObject) -> Result<Value<'v>> {
        self.reserve(object.root(), (Value::new_none(), ""));
        self.convert(self.all.len() - 1)
            .map_err(|error| Error::in_object(object, &error))
    }

    /// The original of a dict or a list that was made here.
    pub(super) fn position(&self, collection: Value<'v>) -> Option<usize> {
        self.collections.get(&collection.identity()).copied()
    }

    pub(super) fn item_position(&self, dict: Value<'v>) -> Option<usize> {
        self.position(dict)
            .filter(|&position| position < self.item_count)
    }

    fn reserve(&mut self, node: NodeRef<'y>, key: (Value<'v>, &'y str)) {
        self.all.push(Original {
            node,
            value: Value::new_none(),
            key,
            children: 0..0,
        });
    }

    fn convert(&mut self, index: usize) -> yaml::Result<Value<'v>> {
        let node = self.all[index].node;
        if let Some(text) = node.text() {
            self.all[index].value = self.reading.scalar(node, text, self.heap);
            return Ok(self.all[index].value);
        }
        let start = self.all.len();
        node.items()
            .for_each(|item| self.reserve(item, (Value::new_none(), "")));
        for (key, value) in node.pairs() {
            let text = key
                .text()
                .ok_or_else(|| key.mismatch("a key that is a scalar"))?;
            self.reserve(value, (self.reading.scalar(key, text, self.heap), text));
        }
        let children = start..self.all.len();
        children
            .clone()
            .try_for_each(|child| self.convert(child).map(drop))?;

        let made = &self.all[children.clone()];
        let value = if node.is_mapping() {
            let mut content = SmallMap::with_capacity(made.len());
            for child in made {
                let key = child.key.0.get_hashed();
                let key = key.map_err(|error| yaml::Error::new(error.to_string()))?;
                content.insert_hashed(key, child.value);
            }
            self.heap.alloc(Dict::new(content))
        } else {
            self.heap
                .alloc(AllocList(made.iter().map(|child| child.value)))
        };
        self.collections.insert(value.identity(), index);
        (self.all[index].value, self.all[index].children) = (value, children);
        Ok(value)
    }
}
