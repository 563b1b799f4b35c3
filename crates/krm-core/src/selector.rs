//! Choosing resources by exact values.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::slips::{is_slip, meant_by};
use crate::{KubeObject, Scope};

/// A selector as a Kptfile writes it. Every field that is not empty must match exactly, so an empty selector takes
/// everything.
///
/// ```
/// use krm_sdk::{KubeObject, Selector};
///
/// let services = Selector::new().api_version("v1").kind("Service");
/// assert!(services.matches(&KubeObject::new("v1", "Service", "web")));
/// assert!(!services.matches(&KubeObject::new("serving.knative.dev/v1", "Service", "web")));
/// ```
///
/// For a group and kind in any version use [`KubeObject::is`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(
    feature = "schema",
    schemars(description = "Every field must match exactly.")
)]
#[serde(default, rename_all = "camelCase")]
pub struct Selector {
    #[serde(skip_serializing_if = "String::is_empty")]
    api_version: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    kind: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    name: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    namespace: String,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    labels: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    annotations: BTreeMap<String, String>,
}

impl Selector {
    /// A selector that takes everything.
    pub fn new() -> Self {
        Self::default()
    }

    /// Requires this `apiVersion`.
    #[must_use]
    pub fn api_version(self, api_version: impl Into<String>) -> Self {
        Self {
            api_version: api_version.into(),
            ..self
        }
    }

    /// Requires this kind.
    #[must_use]
    pub fn kind(self, kind: impl Into<String>) -> Self {
        Self {
            kind: kind.into(),
            ..self
        }
    }

    /// Requires this name.
    #[must_use]
    pub fn name(self, name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            ..self
        }
    }

    /// Requires this namespace.
    #[must_use]
    pub fn namespace(self, namespace: impl Into<String>) -> Self {
        Self {
            namespace: namespace.into(),
            ..self
        }
    }

    /// Requires this label.
    #[must_use]
    pub fn label(mut self, key: impl Into<String>, value: impl Into<String>) -> Self {
        self.labels.insert(key.into(), value.into());
        self
    }

    /// Requires this annotation.
    #[must_use]
    pub fn annotation(mut self, key: impl Into<String>, value: impl Into<String>) -> Self {
        self.annotations.insert(key.into(), value.into());
        self
    }

    /// Whether the selector has no requirement, and so takes every object.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Whether an object meets every requirement of the selector.
    pub fn matches(&self, object: &KubeObject) -> bool {
        (self.api_version.is_empty() || self.api_version == object.api_version())
            && (self.kind.is_empty() || self.kind == object.kind())
            && (self.name.is_empty() || self.name == object.name())
            && (self.namespace.is_empty() || object.namespace() == Some(&self.namespace))
            && self
                .labels
                .iter()
                .all(|(key, value)| object.label(key) == Some(value))
            && self
                .annotations
                .iter()
                .all(|(key, value)| object.annotation_or_placement(key).as_deref() == Some(value))
    }

    /// The requirements that an object does not meet.
    #[doc(hidden)]
    pub fn mismatches<'a>(&'a self, object: &'a KubeObject) -> Vec<Mismatch<'a>> {
        let identity = [
            ("apiVersion", &self.api_version, Some(object.api_version())),
            ("kind", &self.kind, Some(object.kind())),
            ("name", &self.name, Some(object.name())),
            ("namespace", &self.namespace, object.namespace()),
        ];
        let mut all = Vec::new();
        for (what, wanted, found) in identity {
            if !wanted.is_empty() && found != Some(wanted) {
                // `v1` in place of `apps/v1`.
                let lacks_group = what == "apiVersion"
                    && wanted == object.version()
                    && !self.kind.is_empty()
                    && Scope::of("", &self.kind).is_none();
                all.push_mut(Mismatch::of(what, wanted, found)).is_slip |= lacks_group;
            }
        }
        for (key, wanted) in &self.labels {
            all.extend(Mismatch::of_entry(
                "label",
                key,
                wanted,
                object.labels().collect(),
            ));
        }
        for (key, wanted) in &self.annotations {
            all.extend(Mismatch::of_entry(
                "annotation",
                key,
                wanted,
                object.annotations().collect(),
            ));
        }
        all
    }
}

/// A requirement of a [`Selector`], and what an object has in its place.
#[derive(Debug)]
pub struct Mismatch<'a> {
    /// `kind`, `label` and so on.
    pub what: &'static str,
    /// The selector's text.
    pub wanted: &'a str,
    /// The object's text, which is empty if it has none.
    pub found: &'a str,
    /// Whether the selector's text is a slip for the object's.
    pub is_slip: bool,
}

impl<'a> Mismatch<'a> {
    fn of(what: &'static str, wanted: &'a str, found: Option<&'a str>) -> Self {
        let found = found.unwrap_or_default();
        Self {
            what,
            wanted,
            found,
            is_slip: is_slip(wanted, found),
        }
    }

    fn of_entry(
        what: &'static str,
        key: &'a str,
        wanted: &'a str,
        entries: BTreeMap<&'a str, &'a str>,
    ) -> Option<Self> {
        if let Some(&found) = entries.get(key) {
            return (found != wanted).then(|| Self::of(what, wanted, Some(found)));
        }
        let with_value = entries.into_iter().filter(|(_, value)| *value == wanted);
        Some(Self::of(
            what,
            key,
            meant_by(key, with_value.map(|(key, _)| key)),
        ))
    }

    /// Advice for a selector that matches nothing, if all that keeps it from this object is slips.
    pub fn advice(all: &[Self]) -> Option<String> {
        let Self {
            what,
            wanted,
            found,
            ..
        } = all.first()?;
        let are_slips = all.iter().all(|each| each.is_slip);
        are_slips.then(|| format!("the {what} `{wanted}` matches nothing; did you mean `{found}`?"))
    }
}
