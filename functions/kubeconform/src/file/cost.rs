//! What a check against a file will cost at most.
//!
//! The `jsonschema` crate cannot be interrupted, and a few references can make its work exponential or overflow its
//! stack. So we first walk every pairing of subschema and value that it might visit, within the budget.

use std::collections::HashMap;

use jsonschema::{ReferencingError, Registry};
use krm_sdk::{Error, Result};
use serde_json::Value;

use crate::budget::{Budget, text_weight};

/// Enough for a recursive schema on the deepest YAML that parses.
const MAX_NESTING: usize = 800;
/// Each pairing may become an error, which the crate keeps in memory.
const STEPS_PER_VISIT: usize = 10;

/// The subschemas that the root can reach. The first is the root.
pub(super) struct Outline(Vec<Subschema>);

/// What a subschema applies to what, as indexes into the outline.
#[derive(Default)]
struct Subschema {
    to_itself: Vec<usize>,
    to_field: HashMap<String, usize>,
    to_other_fields: Vec<usize>,
    to_all_fields: Vec<usize>,
    to_keys: Vec<usize>,
    to_items: Vec<usize>,
}

impl Outline {
    pub(super) fn of(registry: &Registry<'_>, uri: &str) -> Result<Self, ReferencingError> {
        let root = registry
            .resolver(jsonschema::uri::from_str(uri)?)
            .lookup("#")?
            .into_inner();
        let root = (
            root.0,
            root.1.in_subresource(root.2.create_resource_ref(root.0))?,
            root.2,
        );
        let mut indexes = HashMap::from([(std::ptr::from_ref(root.0), 0)]);
        let (mut queue, mut outline) = (vec![root], Vec::new());
        while let Some((source, resolver, draft)) = queue.get(outline.len()).cloned() {
            let mut index_of = |entry: (_, _, _)| {
                *indexes
                    .entry(std::ptr::from_ref(entry.0))
                    .or_insert_with(|| {
                        queue.push(entry);
                        queue.len() - 1
                    })
            };
            let mut subschema = Subschema::default();
            for (keyword, value) in source.as_object().into_iter().flatten() {
                if let ("$ref" | "$dynamicRef" | "$recursiveRef", Some(target)) =
                    (keyword.as_str(), value.as_str())
                {
                    // The crate has refused a broken reference already, unless its draft ignores this one.
                    subschema.to_itself.extend(
                        resolver
                            .lookup(target)
                            .map(|found| index_of(found.into_inner())),
                    );
                    continue;
                }
                for (name, child) in children(keyword, value) {
                    let inner = resolver.in_subresource(draft.create_resource_ref(child))?;
                    subschema.link(keyword, name, index_of((child, inner, draft)));
                }
            }
            outline.push(subschema);
        }
        Ok(Self(outline))
    }

    pub(super) fn pay_for(&self, resource: &Value, budget: &mut Budget<'_>) -> Result<()> {
        self.visit(&[0], resource, 0, budget)
    }

    fn visit(
        &self,
        indexes: &[usize],
        value: &Value,
        nesting: usize,
        budget: &mut Budget<'_>,
    ) -> Result<()> {
        for subschema in indexes.iter().map(|&index| &self.0[index]) {
            if nesting > MAX_NESTING {
                return Err(Error::new(
                    "checking stopped here: the schema's references loop or are nested too deeply",
                ));
            }
            budget.spend(STEPS_PER_VISIT + value.as_str().map_or(0, text_weight))?;
            self.visit(&subschema.to_itself, value, nesting + 1, budget)?;
            for item in value.as_array().into_iter().flatten() {
                budget.spend(1)?;
                self.visit(&subschema.to_items, item, nesting + 1, budget)?;
            }
            for (key, field) in value.as_object().into_iter().flatten() {
                budget.spend(text_weight(key))?;
                let own = subschema
                    .to_field
                    .get(key)
                    .map_or(&*subschema.to_other_fields, std::slice::from_ref);
                self.visit(own, field, nesting + 1, budget)?;
                self.visit(&subschema.to_all_fields, field, nesting + 1, budget)?;
                self.visit(&subschema.to_keys, &Value::Null, nesting + 1, budget)?;
            }
        }
        Ok(())
    }
}

impl Subschema {
    fn link(&mut self, keyword: &str, name: &str, index: usize) {
        match keyword {
            "properties" => drop(self.to_field.insert(name.to_owned(), index)),
            "additionalProperties" | "unevaluatedProperties" => self.to_other_fields.push(index),
            "patternProperties" => self.to_all_fields.push(index),
            "propertyNames" => self.to_keys.push(index),
            "items" | "prefixItems" | "additionalItems" | "unevaluatedItems" | "contains" => {
                self.to_items.push(index)
            }
            _ => self.to_itself.push(index),
        }
    }
}

/// The subschemas under a keyword of any draft, with their names if they have any.
fn children<'a>(keyword: &str, value: &'a Value) -> Vec<(&'a str, &'a Value)> {
    match keyword {
        "properties" | "patternProperties" | "dependencies" | "dependentSchemas" => value
            .as_object()
            .into_iter()
            .flatten()
            .map(|(name, child)| (name.as_str(), child))
            .collect(),
        "allOf"
        | "anyOf"
        | "oneOf"
        | "not"
        | "if"
        | "then"
        | "else"
        | "items"
        | "prefixItems"
        | "additionalItems"
        | "unevaluatedItems"
        | "contains"
        | "additionalProperties"
        | "unevaluatedProperties"
        | "propertyNames" => value
            .as_array()
            .map_or(std::slice::from_ref(value), Vec::as_slice)
            .iter()
            .map(|child| ("", child))
            .collect(),
        _ => Vec::new(),
    }
}
