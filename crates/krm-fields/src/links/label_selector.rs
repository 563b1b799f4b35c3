//! A label selector as resources write it.

use krm_sdk::yaml::NodeRef;

use super::text;

/// How a [`Requirement`] tests a label.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Operator {
    /// An entry of `matchLabels`.
    Equals,
    /// The label has one of the values.
    In,
    /// The label is absent, or has none of the values.
    NotIn,
    /// The label is there.
    Exists,
    /// The label is absent.
    DoesNotExist,
}

/// One condition of a selector.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Requirement<'a> {
    /// The key of the label.
    pub key: &'a str,
    /// The test.
    pub operator: Operator,
    /// The values that the test compares with.
    pub values: Vec<&'a str>,
}

impl Requirement<'_> {
    /// Whether a label with this value, or an absent label, meets it.
    pub fn allows(&self, value: Option<&str>) -> bool {
        let is_listed = value.is_some_and(|value| self.values.contains(&value));
        match self.operator {
            Operator::Equals | Operator::In => is_listed,
            Operator::NotIn => !is_listed,
            Operator::Exists => value.is_some(),
            Operator::DoesNotExist => value.is_none(),
        }
    }
}

/// Conditions that must all hold. The empty selector takes everything.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct LabelSelector<'a> {
    /// Those of `matchLabels`, and then those of `matchExpressions`.
    pub requirements: Vec<Requirement<'a>>,
}

impl<'a> LabelSelector<'a> {
    /// Reads a plain map of labels, as a Service has.
    pub(super) fn of_labels(map: NodeRef<'a>) -> Self {
        let requirements = labels_of(map).map(|(key, value)| Requirement {
            key,
            operator: Operator::Equals,
            values: vec![value],
        });
        Self {
            requirements: requirements.collect(),
        }
    }

    /// Reads a map of `matchLabels` and `matchExpressions`.
    pub(super) fn of(map: NodeRef<'a>) -> Self {
        let labels = map.get("matchLabels");
        let mut selector = labels.map(Self::of_labels).unwrap_or_default();
        let expressions = map.get("matchExpressions").into_iter();
        let read = |expression: NodeRef<'a>| {
            let operator = match text(expression.get("operator"))? {
                "In" => Operator::In,
                "NotIn" => Operator::NotIn,
                "Exists" => Operator::Exists,
                "DoesNotExist" => Operator::DoesNotExist,
                _ => return None,
            };
            let values = expression.get("values").into_iter();
            Some(Requirement {
                key: text(expression.get("key"))?,
                operator,
                values: (values.flat_map(NodeRef::items).filter_map(NodeRef::text)).collect(),
            })
        };
        let requirements = expressions.flat_map(NodeRef::items).filter_map(read);
        selector.requirements.extend(requirements);
        selector
    }

    /// Whether it takes something whose labels `value_of` looks up.
    pub fn matches<'v>(&self, value_of: impl Fn(&str) -> Option<&'v str>) -> bool {
        self.requirements
            .iter()
            .all(|requirement| requirement.allows(value_of(requirement.key)))
    }
}

/// The entries of a map of labels. A null value is the empty string.
pub(super) fn labels_of(map: NodeRef<'_>) -> impl Iterator<Item = (&str, &str)> {
    map.pairs()
        .filter_map(|(key, value)| Some((key.text()?, text(Some(value)).unwrap_or_default())))
}
