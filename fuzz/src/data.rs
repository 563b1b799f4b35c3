//! Plain data, as a model of what a tree must read as.

use std::collections::BTreeMap;

use arbitrary::Unstructured;
use krm_yaml::{NodeRef, Path, Step};

/// A value without its spelling.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Data {
    Null,
    Bool(bool),
    /// `2` and `2.0` are one, as they are to `Node::update`.
    Number(String),
    String(String),
    List(Vec<Data>),
    /// A key is its text, unless it is a collection.
    Map(BTreeMap<Data, Data>),
}

impl Data {
    pub fn of(node: NodeRef<'_>) -> Self {
        let key = |key: NodeRef<'_>| {
            key.text()
                .map_or_else(|| Self::of(key), |text| Self::String(text.into()))
        };
        match (node.as_bool(), node.as_f64(), node.text()) {
            _ if node.is_null() => Self::Null,
            (Some(value), ..) => Self::Bool(value),
            (_, Some(value), _) => Self::Number((value + 0.0).to_string()),
            (.., Some(text)) => Self::String(text.into()),
            _ if node.is_sequence() => Self::List(node.items().map(Self::of).collect()),
            _ => Self::Map(
                node.pairs()
                    .map(|(name, value)| (key(name), Self::of(value)))
                    .collect(),
            ),
        }
    }

    /// The way to one of its values.
    pub fn choose_path(&self, choices: &mut Unstructured<'_>) -> arbitrary::Result<Path> {
        let (mut path, mut at) = (Path::new(), self);
        loop {
            let children: Vec<(Step, &Self)> = match at {
                Self::List(items) => items
                    .iter()
                    .enumerate()
                    .map(|(index, item)| (index.into(), item))
                    .collect(),
                Self::Map(pairs) => (pairs.iter())
                    .filter_map(|pair| {
                        if let (Self::String(key), value) = pair {
                            Some((key, value))
                        } else {
                            None
                        }
                    })
                    .map(|(key, value)| (key.as_str().into(), value))
                    .collect(),
                _ => Vec::new(),
            };
            let Some((step, child)) = children.get(choices.int_in_range(0..=children.len())?)
            else {
                return Ok(path);
            };
            path.push(step.clone());
            at = child;
        }
    }

    /// The value at a path that is there.
    pub fn at(&mut self, steps: &[Step]) -> &mut Self {
        steps.iter().fold(self, |data, step| match (data, step) {
            (Self::List(items), Step::Index(index)) => &mut items[*index],
            (Self::Map(pairs), Step::Key(key)) => {
                pairs.get_mut(&Self::String(key.clone())).unwrap()
            }
            (data, _) => panic!("{data:?} has no {step:?}"),
        })
    }
}
