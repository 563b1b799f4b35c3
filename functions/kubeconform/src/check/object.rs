//! The fields of an object: required, null and unknown ones.

use std::collections::HashSet;

use krm_sdk::Result;
use krm_sdk::yaml::NodeRef;

use super::{Checker, Crumb, Place};
use crate::budget::text_weight;
use crate::builtin;
use crate::fault::{self, COMPLEX_KEY};
use crate::kubectl;
use crate::schema::{Additional, Schema};

impl<'v> Checker<'_, '_, 'v> {
    pub(super) fn check_object(
        &mut self,
        schema: &Schema,
        object: NodeRef<'v>,
        place: Place<'_>,
    ) -> Result<()> {
        let pairs = object.pairs();
        self.budget
            .spend(schema.required.iter().map(|name| text_weight(name)).sum())?;
        self.check_count(schema.property_count, pairs.len(), "Properties")?;

        let outer = |name: &str| place.enclosing?.property(name);
        let required = schema.required.iter().map(String::as_str);
        let required = required.filter(|name| !outer(name).is_some_and(|field| field.has_default));
        let mut missing: HashSet<_> = required.clone().collect();
        let is_closed = match schema.additional {
            Additional::Unstated => {
                place.is_strict && schema.properties.is_some() && !schema.keeps_unknown_fields
            }
            Additional::Refused => true,
            Additional::Matching(_) => false,
        };
        let is_resource =
            schema.is_resource || place.enclosing.is_some_and(|outer| outer.is_resource);
        let mut unknown = Vec::new();

        for (key, value) in pairs {
            let Some(key) = kubectl::key_name(key) else {
                self.report(COMPLEX_KEY)?;
                continue;
            };
            self.budget.spend(text_weight(key))?;
            let is_implied = is_resource && matches!(key, "apiVersion" | "kind" | "metadata");
            let field = match (schema.property(key), &schema.additional) {
                (None, Additional::Matching(other)) if !is_implied => Some(&**other),
                (listed, _) => listed,
            };
            if field.is_none() && is_closed && !is_implied {
                unknown.push(key);
            }
            let is_optional =
                !missing.remove(key) || outer(key).is_some_and(|field| field.is_nullable);
            let place = Place::new(place.is_strict, is_optional);
            self.trail.push(Crumb::Key(key));
            // A server reads `metadata` as that of any kind. A definition can only add rules to it.
            let before = self.faults.len();
            if schema.is_resource && key == "metadata" {
                self.check_field(builtin::metadata(), value, place)?;
            }
            if self.faults.len() == before {
                let is_strict = place.is_strict && !is_implied;
                self.check_field(field, value, Place { is_strict, ..place })?;
            }
            self.trail.pop();
        }

        if !missing.is_empty() {
            let names: Vec<_> = required.filter(|name| missing.contains(name)).collect();
            self.report(fault::missing(&names))?;
        }
        if !unknown.is_empty() {
            self.report(fault::unknown(&mut unknown))?;
        }
        Ok(())
    }

    fn check_field(
        &mut self,
        schema: Option<&Schema>,
        value: NodeRef<'v>,
        place: Place<'_>,
    ) -> Result<()> {
        let before = self.faults.len();
        if let Some(schema) = schema {
            self.check(schema, value, place)?;
        }
        // A schema without a type has no complaint about null.
        let may_be_null = place.is_optional || schema.is_some_and(|schema| schema.is_nullable);
        if !may_be_null && self.faults.len() == before && value.is_null() {
            self.report("got null, want a value")?;
        }
        Ok(())
    }
}
