//! Label selectors, in the form that resources have and in the form of kubectl's `--selector`.

use std::collections::BTreeMap;

use krm_yaml::{NodeRef, Path};
use serde::Deserialize;

use crate::{Error, KubeObject, Result};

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
    /// The label is a whole number above this one.
    Above(i64),
    /// The label is a whole number below this one.
    Below(i64),
}

/// One condition of a selector.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Requirement {
    /// The key of the label.
    pub key: String,
    /// The test.
    pub operator: Operator,
    /// The values that the test compares with.
    pub values: Vec<String>,
}

impl Requirement {
    /// Whether a label with this value, or an absent label, meets it.
    pub fn allows(&self, value: Option<&str>) -> bool {
        let is_listed = || value.is_some_and(|value| self.values.iter().any(|own| own == value));
        let number = || value?.parse::<i64>().ok();
        match self.operator {
            Operator::Equals | Operator::In => is_listed(),
            Operator::NotIn => !is_listed(),
            Operator::Exists => value.is_some(),
            Operator::DoesNotExist => value.is_none(),
            Operator::Above(bound) => number().is_some_and(|number| number > bound),
            Operator::Below(bound) => number().is_some_and(|number| number < bound),
        }
    }
}

/// Requirements that must all hold. The empty selector takes everything.
///
/// As text they are separated by commas: `k`, `!k`, `k=v`, `k!=v`, `k in (a,b)`, `k notin (a,b)`, `k>5` and `k<5`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct LabelSelector {
    /// In a resource, those of `matchLabels` and then those of `matchExpressions`.
    pub requirements: Vec<Requirement>,
}

impl LabelSelector {
    /// Reads a plain map of labels, as a Service has. A null value is the empty string.
    pub fn of_labels(map: NodeRef<'_>) -> Self {
        let requirements = map.fields().map(|(key, value)| {
            let text = value.text().filter(|_| !value.is_null());
            Requirement {
                key: key.to_owned(),
                operator: Operator::Equals,
                values: vec![text.unwrap_or_default().to_owned()],
            }
        });
        Self {
            requirements: requirements.collect(),
        }
    }

    /// Reads a map of `matchLabels` and `matchExpressions`, and passes over what is invalid.
    pub fn of(map: NodeRef<'_>) -> Self {
        let labels = map.get("matchLabels");
        let mut selector = labels.map(Self::of_labels).unwrap_or_default();
        let expressions = map.get("matchExpressions").into_iter();
        let read = |expression: NodeRef<'_>| {
            let operator = match expression.get("operator")?.text()? {
                "In" => Operator::In,
                "NotIn" => Operator::NotIn,
                "Exists" => Operator::Exists,
                "DoesNotExist" => Operator::DoesNotExist,
                _ => return None,
            };
            let key = expression.get("key").filter(|key| !key.is_null())?.text();
            let list = expression.get("values").into_iter();
            let values = list.flat_map(NodeRef::items).filter_map(NodeRef::text);
            Some(Requirement {
                key: key.filter(|key| !key.is_empty())?.to_owned(),
                operator,
                values: values.map(str::to_owned).collect(),
            })
        };
        let requirements = expressions.flat_map(NodeRef::items).filter_map(read);
        selector.requirements.extend(requirements);
        selector
    }

    /// Reads the selector at `path` of a policy. An absent one takes everything. A selector that
    /// a cluster would refuse is an error, since a guess could exempt a resource from the policy.
    pub fn read(object: &KubeObject, path: &Path) -> Result<Self> {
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

    /// Whether the selector has no requirement, and so takes every object.
    pub fn is_empty(&self) -> bool {
        self.requirements.is_empty()
    }

    /// Each key that must have one certain value, with that value. An index can look these up.
    pub fn equalities(&self) -> impl Iterator<Item = (&str, &str)> {
        self.requirements
            .iter()
            .filter_map(|each| match (each.operator, &each.values[..]) {
                (Operator::Equals | Operator::In, [value]) => {
                    Some((each.key.as_str(), value.as_str()))
                }
                _ => None,
            })
    }

    /// Whether it takes something whose labels `value_of` looks up.
    pub fn matches<'v>(&self, value_of: impl Fn(&str) -> Option<&'v str>) -> bool {
        self.requirements
            .iter()
            .all(|each| each.allows(value_of(&each.key)))
    }

    /// Whether an object's labels meet it.
    pub fn matches_labels(&self, object: &KubeObject) -> bool {
        self.matches(|key| object.label(key))
    }

    /// Whether an object's annotations meet it, the host's included.
    pub fn matches_annotations(&self, object: &KubeObject) -> bool {
        let mut requirements = self.requirements.iter();
        requirements.all(|each| each.allows(object.annotation_or_placement(&each.key).as_deref()))
    }
}
