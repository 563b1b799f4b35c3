//! How the elements of a list are told apart, when two versions of it are merged.
//!
//! tools/merge-keys generates the table. Each line is a type of the [table of fields](super::table),
//! one of its lists, and that list's keys. A list of scalars has no keys.

use krm_core::yaml::{NodeRef, Step};

use super::{FieldType, Shape};

const TABLE: &str = include_str!("../../data/merge-keys.txt");

/// What identifies an element of a list.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ListRule {
    /// Nothing does, so the list counts as one value.
    Whole,
    /// Its value.
    Set,
    /// Some of its fields.
    ByKeys(Vec<MergeKey>),
}

/// A field that identifies an element.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MergeKey {
    name: String,
    /// What an element without the field counts as having.
    default: Option<String>,
}

impl ListRule {
    /// The rule for these keys, which is [`Set`](Self::Set) for none.
    pub fn by_keys<'a>(names: impl IntoIterator<Item = &'a str>) -> Self {
        Self::with_defaults(names, |name| (name == "protocol").then_some("TCP"))
    }

    fn with_defaults<'a>(
        names: impl IntoIterator<Item = &'a str>,
        default_of: impl Fn(&str) -> Option<&'a str>,
    ) -> Self {
        let key = |name: &str| MergeKey {
            name: name.to_owned(),
            default: default_of(name).map(str::to_owned),
        };
        let keys: Vec<_> = names.into_iter().map(key).collect();
        if keys.is_empty() {
            Self::Set
        } else {
            Self::ByKeys(keys)
        }
    }

    /// The first key, if an element lacks it and so has no identity.
    pub fn missing_key(&self, element: NodeRef<'_>) -> Option<&str> {
        let Self::ByKeys(keys) = self else {
            return None;
        };
        keys.first()
            .filter(|key| key.of(element).is_none())
            .map(|key| key.name.as_str())
    }

    /// The values of an element's keys, if the list has keys and the element has the first.
    pub fn key_of(&self, element: NodeRef<'_>) -> Option<String> {
        match self {
            Self::Whole => None,
            Self::Set => element.text().map(str::to_owned),
            Self::ByKeys(_) if self.missing_key(element).is_some() => None,
            Self::ByKeys(keys) => Some(
                Vec::from_iter(keys.iter().map(|key| key.of(element).unwrap_or_default()))
                    .join("\0"),
            ),
        }
    }

    /// Whether `new` is a version of `old`. A further key that `new` leaves out matches any value.
    pub fn is_same(&self, old: NodeRef<'_>, new: NodeRef<'_>) -> bool {
        match self {
            Self::Whole | Self::Set => old == new,
            Self::ByKeys(keys) => keys
                .iter()
                .all(|key| key.of(new).is_none_or(|value| key.of(old) == Some(value))),
        }
    }
}

impl MergeKey {
    fn of<'a>(&'a self, element: NodeRef<'a>) -> Option<&'a str> {
        let field = element.get(&self.name).filter(|field| !field.is_null());
        field.and_then(NodeRef::text).or(self.default.as_deref())
    }
}

impl FieldType {
    /// The rule of a list inside it, by Kubernetes' merge keys or a CRD's `x-kubernetes-list-type`.
    pub fn list_rule(&self, list: &[Step]) -> ListRule {
        let Some((Step::Key(key), parent)) = list.split_last() else {
            return ListRule::Whole;
        };
        match (self.at(parent).0, self.at(list).0) {
            (Shape::BuiltIn(owner), _) => {
                let mut lines = TABLE
                    .lines()
                    .filter_map(|line| line.strip_prefix(owner)?.strip_prefix(' '));
                let keys = lines.find_map(|line| {
                    let mut words = line.split(' ');
                    (words.next() == Some(key)).then_some(words)
                });
                keys.map_or(ListRule::Whole, ListRule::by_keys)
            }
            (_, Shape::Custom(schema)) => custom_rule(schema.view()),
            _ => ListRule::Whole,
        }
    }
}

fn custom_rule(schema: NodeRef<'_>) -> ListRule {
    match schema.get("x-kubernetes-list-type").and_then(NodeRef::text) {
        Some("map" | "set") => {
            let names = schema
                .get("x-kubernetes-list-map-keys")
                .into_iter()
                .flat_map(NodeRef::items);
            let default_of =
                |name: &str| schema.at(["items", "properties", name, "default"])?.text();
            ListRule::with_defaults(names.filter_map(NodeRef::text), default_of)
        }
        _ => ListRule::Whole,
    }
}
