//! A label selector as resources write it.

use std::collections::BTreeMap;

use krm_sdk::yaml::{NodeRef, Path};
use krm_sdk::{Error, KubeObject, Result};
use serde::Deserialize;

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

    /// Reads the selector at `path` of a policy. An absent one takes everything. A selector that
    /// a cluster would refuse is an error, since a guess could exempt a resource from the policy.
    pub fn read(object: &'a KubeObject, path: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase", deny_unknown_fields)]
        struct Written {
            #[serde(rename = "matchLabels")]
            _labels: Option<BTreeMap<String, Option<String>>>,
            match_expressions: Option<Vec<Expression>>,
        }
        #[derive(Deserialize)]
        struct Expression {
            key: String,
            operator: String,
            values: Option<Vec<String>>,
        }

        let written = object.get::<Written>(path)?;
        let expressions = written.and_then(|written| written.match_expressions);
        for (index, expression) in expressions.iter().flatten().enumerate() {
            let has_values = expression.values.iter().flatten().next().is_some();
            let fault = match (expression.operator.as_str(), has_values) {
                _ if expression.key.is_empty() => "the key is empty",
                ("In" | "NotIn", true) | ("Exists" | "DoesNotExist", false) => continue,
                ("In" | "NotIn", false) => "the operators In and NotIn need values",
                ("Exists" | "DoesNotExist", true) => "Exists and DoesNotExist take no values",
                _ => "the operator must be In, NotIn, Exists or DoesNotExist",
            };
            let place = path.clone().with("matchExpressions").with(index);
            return Err(Error::new(fault).at(object, place));
        }
        Ok(object.at(path).map(Self::of).unwrap_or_default())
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
