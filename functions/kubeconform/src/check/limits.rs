//! The keywords that limit one value: `enum`, bounds, counts and `pattern`.

use std::cmp::Ordering;

use krm_sdk::Result;
use krm_sdk::yaml::NodeRef;

use super::Checker;
use crate::number::Number;
use crate::schema::{Count, Schema};
use crate::{budget, fault, json};

impl Checker<'_, '_, '_> {
    pub(super) fn check_limits(&mut self, schema: &Schema, value: NodeRef<'_>) -> Result<()> {
        if let Some(name) = &schema.unknown_type {
            self.report(format!(
                "the CustomResourceDefinition gives this field the unknown type '{name}'"
            ))?;
        }
        if let Some(allowed) = &schema.allowed {
            self.budget.spend(budget::weight(value))?;
            if !json::convert(value).is_ok_and(|value| allowed.values.contains(&value)) {
                self.report(&allowed.message)?;
            }
        }
        if let Some(text) = value
            .as_str()
            .filter(|_| value.as_yaml_1_1_bool().is_none())
        {
            self.check_string(schema, text)
        } else {
            Number::of(value).map_or(Ok(()), |number| self.check_number(schema, number))
        }
    }

    fn check_string(&mut self, schema: &Schema, text: &str) -> Result<()> {
        self.check_count(schema.length, text.chars().count(), "Length")?;
        match &schema.pattern {
            Some(pattern) if !self.patterns.allows(pattern, text, self.budget)? => self.report(
                format!("does not match pattern '{}'", fault::clipped(pattern)),
            ),
            _ => Ok(()),
        }
    }

    fn check_number(&mut self, schema: &Schema, number: Number) -> Result<()> {
        let sides = [
            (
                schema.minimum,
                Ordering::Greater,
                "minimum",
                ["at least", "more than"],
            ),
            (
                schema.maximum,
                Ordering::Less,
                "maximum",
                ["at most", "less than"],
            ),
        ];
        for (bound, inside, keyword, words) in sides {
            let Some(bound) = bound else { continue };
            let (limit, is_exclusive) = (bound.limit, bound.is_exclusive);
            if !number
                .compare(limit)
                .is_some_and(|order| order == inside || order.is_eq() && !is_exclusive)
            {
                self.report(format!(
                    "{keyword}: want {} {limit}",
                    words[usize::from(is_exclusive)]
                ))?;
            }
        }
        match schema.multiple_of {
            Some(step) if !number.is_multiple_of(step) => {
                self.report(format!("multipleOf: want a multiple of {step}"))
            }
            _ => Ok(()),
        }
    }

    /// `noun` is the end of the keywords' names, as in `minItems`.
    pub(super) fn check_count(&mut self, limits: Count, count: usize, noun: &str) -> Result<()> {
        let is =
            |order, limit: &Number| Number::Whole(count as i128).compare(*limit) == Some(order);
        if let Some(min) = limits.min.filter(|min| is(Ordering::Less, min)) {
            self.report(format!("min{noun}: want at least {min}"))?;
        }
        if let Some(max) = limits.max.filter(|max| is(Ordering::Greater, max)) {
            self.report(format!("max{noun}: want at most {max}"))?;
        }
        Ok(())
    }
}
