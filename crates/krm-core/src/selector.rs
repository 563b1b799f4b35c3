//! Choosing resources by exact values.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::KubeObject;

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
}
