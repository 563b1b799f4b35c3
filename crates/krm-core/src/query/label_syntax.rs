//! Reading a label selector from text.

use std::str::FromStr;

use super::{LabelSelector, Operator, Requirement};
use crate::{Error, Result};

impl FromStr for LabelSelector {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut parser = Parser(text.trim());
        let requirements = parser.requirements().map_err(|expected| {
            let place = match parser.0 {
                "" => "the end".to_owned(),
                rest => format!("`{rest}`"),
            };
            Error::new(format!(
                "invalid selector \"{text}\": expected {expected} at {place}"
            ))
        })?;
        Ok(Self { requirements })
    }
}

/// The text that is left, with no space before it. An error is what was expected.
struct Parser<'a>(&'a str);

impl<'a> Parser<'a> {
    fn requirements(&mut self) -> Result<Vec<Requirement>, &'static str> {
        let mut requirements = Vec::new();
        while !self.0.is_empty() {
            if !requirements.is_empty() && !self.take(",") {
                return Err("a comma");
            }
            let is_negated = self.take("!");
            let key = Some(self.word())
                .filter(|key| !key.is_empty())
                .ok_or("a key")?;
            let (operator, values) = if is_negated {
                (Operator::DoesNotExist, Vec::new())
            } else {
                self.test()?
            };
            requirements.push(Requirement {
                key: key.to_owned(),
                operator,
                values,
            });
        }
        Ok(requirements)
    }

    fn test(&mut self) -> Result<(Operator, Vec<String>), &'static str> {
        Ok(if self.0.is_empty() || self.0.starts_with(',') {
            (Operator::Exists, Vec::new())
        } else if self.take("==") || self.take("=") {
            (Operator::In, vec![self.word().to_owned()])
        } else if self.take("!=") {
            (Operator::NotIn, vec![self.word().to_owned()])
        } else if self.take(">") {
            let bound = self.word().parse().or(Err("an integer after `>`"))?;
            (Operator::Above(bound), Vec::new())
        } else if self.take("<") {
            let bound = self.word().parse().or(Err("an integer after `<`"))?;
            (Operator::Below(bound), Vec::new())
        } else if self.take("in") {
            (Operator::In, self.set()?)
        } else if self.take("notin") {
            (Operator::NotIn, self.set()?)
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
        let ends_word = |c: char| c.is_whitespace() || "=!(),<>".contains(c);
        let end = self.0.find(ends_word).unwrap_or(self.0.len());
        let (word, rest) = self.0.split_at(end);
        self.0 = rest.trim_start();
        word
    }
}
