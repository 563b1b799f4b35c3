//! The fields of a Kptfile as Rust types.

use std::collections::BTreeMap;

use krm_yaml::Node;
use serde::{Deserialize, Serialize};

use crate::Selector;

/// A whole Kptfile. The parts that only kpt's own commands use stay nodes.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Manifest {
    /// `kpt.dev/v1`.
    pub api_version: String,
    /// `Kptfile`.
    pub kind: String,
    /// The package's name, labels and annotations.
    #[cfg_attr(feature = "schema", schemars(with = "crate::schema::Any"))]
    pub metadata: Option<Node>,
    /// Where the package came from.
    #[cfg_attr(feature = "schema", schemars(with = "crate::schema::Any"))]
    pub upstream: Option<Node>,
    /// The exact revision that it came from.
    #[cfg_attr(feature = "schema", schemars(with = "crate::schema::Any"))]
    pub upstream_lock: Option<Node>,
    /// What the package is.
    pub info: Info,
    /// The functions that render it.
    pub pipeline: Pipeline,
    /// How `kpt live` tracks it.
    #[cfg_attr(feature = "schema", schemars(with = "crate::schema::Any"))]
    pub inventory: Option<Node>,
    /// Its conditions, and the outcome of the last render.
    #[cfg_attr(feature = "schema", schemars(with = "crate::schema::Any"))]
    pub status: Option<Node>,
}

/// A Kptfile's `info`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Info {
    /// The package's web page.
    pub site: String,
    /// The email addresses of the package's authors.
    pub emails: Vec<String>,
    /// An SPDX identifier.
    pub license: String,
    /// The file with the licence's text.
    pub license_file: String,
    /// What the package is for.
    pub description: String,
    /// Words by which a search finds the package.
    pub keywords: Vec<String>,
    /// The file with the package's documentation.
    pub man: String,
    /// The conditions that must be true before it is published.
    pub readiness_gates: Vec<ReadinessGate>,
}

/// An entry of `info.readinessGates`.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ReadinessGate {
    /// The type of the condition that must be true.
    #[serde(default)]
    pub condition_type: String,
}

/// A Kptfile's `pipeline`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
#[non_exhaustive]
pub struct Pipeline {
    /// The steps that change the resources, in order.
    #[serde(deserialize_with = "without_empty_steps")]
    pub mutators: Vec<Step>,
    /// The steps that check them afterwards.
    #[serde(deserialize_with = "without_empty_steps")]
    pub validators: Vec<Step>,
}

/// kpt passes over a bare `-`, which is left when a step is commented out.
fn without_empty_steps<'de, D: serde::Deserializer<'de>>(steps: D) -> Result<Vec<Step>, D::Error> {
    let steps = Vec::<Option<Step>>::deserialize(steps)?;
    Ok(steps.into_iter().flatten().collect())
}

/// One of the two lists of a pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// `pipeline.mutators`.
    Mutators,
    /// `pipeline.validators`.
    Validators,
}

impl Stage {
    /// Its key in `pipeline`.
    pub fn key(self) -> &'static str {
        match self {
            Self::Mutators => "mutators",
            Self::Validators => "validators",
        }
    }
}

/// One function in a pipeline.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Step {
    /// A label for the step.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// The image to run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub image: Option<String>,
    /// The command line to run instead.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exec: Option<String>,
    /// A version or constraint that replaces the image's tag.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tag: Option<String>,
    /// The config, as the data of a ConfigMap.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub config_map: BTreeMap<String, String>,
    /// The config, as a file of the package.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub config_path: Option<String>,
    /// The config, as a resource of the package.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub config_ref: Option<ConfigRef>,
    /// The resources to send; with none, all.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub selectors: Vec<Selector>,
    /// The resources to hold back.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub exclude: Vec<Selector>,
    /// A CEL condition for running the step.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub when: Option<String>,
}

impl Step {
    /// A step that runs an image.
    pub fn image(image: impl Into<String>) -> Self {
        Self {
            image: Some(image.into()),
            ..Self::default()
        }
    }
}

/// The resource that is a step's config.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ConfigRef {
    /// The config's `apiVersion`. Without it, any version matches.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub api_version: Option<String>,
    /// The config's `kind`.
    pub kind: String,
    /// The config's `metadata.name`.
    pub name: String,
    /// The config's namespace. Without it, any namespace matches.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub namespace: Option<String>,
}

/// An entry of `status.conditions`.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[non_exhaustive]
pub struct Condition {
    /// The name of the condition, by which a readiness gate refers to it.
    #[serde(rename = "type", default)]
    pub condition_type: String,
    /// Whether the condition holds.
    #[serde(default)]
    pub status: ConditionStatus,
    /// Why, in one word.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub reason: String,
    /// Why, for people.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub message: String,
}

impl Condition {
    /// A condition with no reason or message.
    pub fn new(condition_type: impl Into<String>, status: ConditionStatus) -> Self {
        Self {
            condition_type: condition_type.into(),
            status,
            reason: String::new(),
            message: String::new(),
        }
    }

    /// Adds a `reason` for programs and a `message` for people.
    #[must_use]
    pub fn because(self, reason: impl Into<String>, message: impl Into<String>) -> Self {
        Self {
            reason: reason.into(),
            message: message.into(),
            ..self
        }
    }
}

/// Whether a condition holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
pub enum ConditionStatus {
    /// The condition holds.
    True,
    /// The condition does not hold.
    False,
    /// Nobody has found out. kpt accepts any text as a status, and all other text reads as this.
    #[default]
    #[serde(other)]
    Unknown,
}

impl Step {
    /// The rule of the format that the step breaks, if there is one that its types do not state.
    #[doc(hidden)]
    pub fn broken_rule(&self) -> Option<&'static str> {
        let is_given = |field: &Option<String>| field.as_ref().is_some_and(|text| !text.is_empty());
        let configs = [
            !self.config_map.is_empty(),
            is_given(&self.config_path),
            self.config_ref.is_some(),
        ];
        match (is_given(&self.image), is_given(&self.exec)) {
            (false, false) => Some("a step must have an `image` or an `exec`"),
            (true, true) => Some("a step must not have both an `image` and an `exec`"),
            _ if configs.into_iter().filter(|&is_given| is_given).count() > 1 => {
                Some("a step must have only one of `configMap`, `configPath` and `configRef`")
            }
            _ => None,
        }
    }
}
