//! What a program is told, and the variable `req` that it becomes.

use std::collections::{BTreeMap, BTreeSet};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use hcl_lang::{Diagnostic, Sources, Value};

use crate::Secrets;

pub(crate) const BASE_NAME: &str = "hcl.fn.crossplane.io/collection-base-name";
pub(crate) const INDEX: &str = "hcl.fn.crossplane.io/collection-index";

pub(crate) const ATTRIBUTES: [&str; 9] = [
    "composite",
    "composite_connection",
    "connection",
    "connections",
    "context",
    "credentials",
    "extra_resources",
    "resource",
    "resources",
];

/// A resource as it is now.
#[derive(Clone, Debug)]
pub struct Observed {
    /// An object.
    pub resource: Value,
    /// Its connection details.
    pub connection: BTreeMap<String, Vec<u8>>,
}

impl From<Value> for Observed {
    fn from(resource: Value) -> Self {
        Self {
            resource,
            connection: BTreeMap::new(),
        }
    }
}

impl Default for Observed {
    fn default() -> Self {
        Value::object::<&str>([]).into()
    }
}

/// What the host knows of the selectors that [`Request::extra_resources`] were fetched for.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Answers {
    /// They are the ones that the program asks now.
    #[default]
    Current,
    /// They are these, as [`Outcome::selectors`](crate::Outcome::selectors) gave them.
    To(Value),
    /// They may be those of an earlier reconcile.
    PerhapsStale,
}

/// The state that a program sees.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Request {
    /// The composite resource.
    pub composite: Observed,
    /// The composed resources that exist, by their names in the composition.
    pub resources: BTreeMap<String, Observed>,
    /// The names of the resources that earlier steps desire, which stay whatever the program does.
    pub desired_earlier: BTreeSet<String>,
    /// What earlier steps have passed on.
    pub context: BTreeMap<String, Value>,
    /// The answers to requirements, and the resources that the step supplies unasked. An entry
    /// with no items is an answer too.
    pub extra_resources: BTreeMap<String, Vec<Value>>,
    /// Which selectors those answers are for.
    pub answers: Answers,
    /// The step's credentials: for each name, the data of its Secret.
    pub credentials: BTreeMap<String, BTreeMap<String, Vec<u8>>>,
}

impl Request {
    pub(crate) fn to_value(
        &self,
        secrets: &Secrets<'_>,
        sources: &Sources,
    ) -> Result<Value, Diagnostic> {
        let mut members = BTreeMap::<&str, Vec<_>>::new();
        let mut observed = Vec::new();
        for (name, own) in &self.resources {
            let pair = [trimmed(&own.resource), details(own)];
            let annotations = own.resource.at(&["metadata", "annotations"]);
            let annotations = annotations.filter(|own| !own.is_null());
            if annotations.is_some_and(|all| {
                all.entries()
                    .is_none_or(|all| all.values().any(|value| value.as_str().is_none()))
            }) {
                return Err(Diagnostic::new(
                    None,
                    format!("observed resource {}", secrets.hide(name)),
                    "Its annotations are not a map of strings.",
                ));
            }
            let annotation = |key| {
                let path = ["metadata", "annotations", key];
                own.resource.text_at(&path).unwrap_or_default()
            };
            if !annotation(BASE_NAME).is_empty() {
                members
                    .entry(annotation(BASE_NAME))
                    .or_default()
                    .push((annotation(INDEX), pair.clone()));
            }
            observed.push((name.as_str(), pair));
        }
        members
            .values_mut()
            .for_each(|members| members.sort_by_key(|&(index, _)| index));

        let by_name = |side: usize| {
            Value::object(
                observed
                    .iter()
                    .map(|(name, pair)| (*name, pair[side].clone())),
            )
        };
        let by_base = |side: usize| {
            Value::object(members.iter().map(|(base, all)| {
                (
                    *base,
                    Value::tuple(all.iter().map(|(_, pair)| pair[side].clone())),
                )
            }))
        };
        let extra = |items: &[Value]| {
            if items.is_empty() {
                Value::NULL
            } else {
                Value::tuple(items.iter().map(trimmed))
            }
        };
        let values = [
            trimmed(&self.composite.resource),
            details(&self.composite),
            by_name(1),
            by_base(1),
            Value::object(self.context.clone()),
            Value::object(
                self.credentials
                    .iter()
                    .map(|(name, data)| (name.as_str(), in_base64(data))),
            ),
            Value::object(
                self.extra_resources
                    .iter()
                    .map(|(name, items)| (name.as_str(), extra(items))),
            ),
            by_name(0),
            by_base(0),
        ];
        // The Go function has no `credentials`. A program written for it that reads `req` as a
        // whole, to hash it for instance, must get the same value here.
        let has_credentials = !self.credentials.is_empty() || sources.contains("credentials");
        let attributes = ATTRIBUTES.into_iter().zip(values);
        Ok(Value::object(attributes.filter(|(name, _)| {
            has_credentials || *name != "credentials"
        })))
    }
}

fn details(observed: &Observed) -> Value {
    if observed.connection.is_empty() {
        Value::NULL
    } else {
        in_base64(&observed.connection)
    }
}

fn in_base64(data: &BTreeMap<String, Vec<u8>>) -> Value {
    Value::object(
        data.iter()
            .map(|(key, bytes)| (key.as_str(), STANDARD.encode(bytes).into())),
    )
}

fn trimmed(resource: &Value) -> Value {
    without(resource, &["metadata", "managedFields"])
}

pub(crate) fn without(value: &Value, path: &[&str]) -> Value {
    let (Some(entries), [first, rest @ ..], Some(_)) = (value.entries(), path, value.at(path))
    else {
        return value.clone();
    };
    let mut kept = entries.clone();
    if let Some((key, child)) = kept.remove_entry(*first)
        && !rest.is_empty()
    {
        kept.insert(key, without(&child, rest));
    }
    Value::object(kept)
}
