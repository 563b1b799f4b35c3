//! Kubernetes' label selector syntax.

use std::str::FromStr;

use crate::{Error, KubeObject, Result};

#[derive(Clone, Debug, PartialEq, Eq)]
enum Test {
    Present,
    Absent,
    In(Vec<String>),
    NotIn(Vec<String>),
    Above(i64),
    Below(i64),
}

/// Requirements that must all hold, separated by commas: `k`, `!k`, `k=v`, `k!=v`, `k in (a,b)`, `k notin (a,b)`, `k>5`
/// and `k<5`. The empty one takes everything.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LabelSelector(Vec<(String, Test)>);

impl LabelSelector {
    /// Whether the selector has no requirement, and so takes every object.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Each key that must have one certain value, with that value. An index can look these up.
    pub fn equalities(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().filter_map(|(key, test)| match test {
            Test::In(values) if values.len() == 1 => Some((key.as_str(), values[0].as_str())),
            _ => None,
        })
    }

    /// Whether an object's labels meet it.
    pub fn matches_labels(&self, object: &KubeObject) -> bool {
        self.0
            .iter()
            .all(|(key, test)| test.holds(object.label(key)))
    }

    /// Whether an object's annotations meet it, the host's included.
    pub fn matches_annotations(&self, object: &KubeObject) -> bool {
        self.0
            .iter()
            .all(|(key, test)| test.holds(object.annotation_or_placement(key).as_deref()))
    }
}

impl Test {
    fn holds(&self, value: Option<&str>) -> bool {
        let is_among =
            |values: &[String]| values.iter().any(|listed| Some(listed.as_str()) == value);
        let number = || value?.parse::<i64>().ok();
        match self {
            Self::Present => value.is_some(),
            Self::Absent => value.is_none(),
            Self::In(values) => is_among(values),
            Self::NotIn(values) => !is_among(values),
            Self::Above(bound) => number().is_some_and(|number| number > *bound),
            Self::Below(bound) => number().is_some_and(|number| number < *bound),
        }
    }
}

impl FromStr for LabelSelector {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut parser = Parser(text.trim());
        parser.requirements().map(Self).map_err(|expected| {
            let place = if parser.0.is_empty() {
                "the end".to_owned()
            } else {
                format!("`{}`", parser.0)
            };
            Error::new(format!(
                "invalid selector \"{text}\": expected {expected} at {place}"
            ))
        })
    }
}

/// The text that is left, with no space before it. An error is what was expected.
struct Parser<'a>(&'a str);

impl<'a> Parser<'a> {
    fn requirements(&mut self) -> Result<Vec<(String, Test)>, &'static str> {
        let mut requirements = Vec::new();
        while !self.0.is_empty() {
            if !requirements.is_empty() && !self.take(",") {
                return Err("a comma");
            }
            let is_negated = self.take("!");
            let key = Some(self.word())
                .filter(|key| !key.is_empty())
                .ok_or("a key")?;
            requirements.push((
                key.to_owned(),
                if is_negated {
                    Test::Absent
                } else {
                    self.test()?
                },
            ));
        }
        Ok(requirements)
    }

    fn test(&mut self) -> Result<Test, &'static str> {
        Ok(if self.0.is_empty() || self.0.starts_with(',') {
            Test::Present
        } else if self.take("==") || self.take("=") {
            Test::In(vec![self.word().to_owned()])
        } else if self.take("!=") {
            Test::NotIn(vec![self.word().to_owned()])
        } else if self.take(">") {
            Test::Above(self.word().parse().or(Err("an integer after `>`"))?)
        } else if self.take("<") {
            Test::Below(self.word().parse().or(Err("an integer after `<`"))?)
        } else if self.take("in") {
            Test::In(self.set()?)
        } else if self.take("notin") {
            Test::NotIn(self.set()?)
        } else {
            return Err("one of =, ==, !=, in, notin, > and <");
        })
    }

    fn set(&mut self) -> Result<Vec<String>, &'static str> {
        let mut values = Vec::new();
        while self.take(if values.is_empty() { "(" } else { "," }) {
            values.push(self.word().to_owned());
        }
        if !values.is_empty() && self.take(")") {
            Ok(values)
        } else {
            Err("values in parentheses")
        }
    }

    fn take(&mut self, token: &str) -> bool {
        self.0
            .strip_prefix(token)
            .map(|rest| self.0 = rest.trim_start())
            .is_some()
    }

    fn word(&mut self) -> &'a str {
        let end = self
            .0
            .find(|c: char| c.is_whitespace() || "=!(),<>".contains(c))
            .unwrap_or(self.0.len());
        let (word, rest) = self.0.split_at(end);
        self.0 = rest.trim_start();
        word
    }
}
