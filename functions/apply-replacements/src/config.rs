//! The config as it is written.

use krm_sdk::query::IdentitySelector;
use krm_sdk::yaml::Node;
use serde::Deserialize;

pub(crate) const DEFAULT_PATH: &str = "metadata.name";

#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct ApplyReplacements {
    /// The values to copy, in order.
    pub(crate) replacements: Vec<Replacement>,
    pub(crate) on_missing_target: Option<OnMissingTarget>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub(crate) enum OnMissingTarget {
    Error,
    Warn,
}

#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Replacement {
    /// The field to read.
    pub(crate) source: Option<Source>,
    /// A value to write, in place of a `source`.
    #[cfg_attr(test, schemars(with = "krm_sdk::schema::Any"))]
    pub(crate) source_value: Option<Node>,
    /// The fields to write.
    pub(crate) targets: Option<Vec<Target>>,
    /// kustomize's reference to a file, which is refused with advice.
    pub(crate) path: Option<String>,
}

#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Source {
    group: String,
    version: String,
    kind: String,
    name: String,
    namespace: String,
    pub(crate) field_path: String,
    pub(crate) options: Options,
}

#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Target {
    pub(crate) select: Option<Select>,
    pub(crate) reject: Vec<Select>,
    pub(crate) field_paths: Vec<String>,
    pub(crate) options: Options,
}

#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Select {
    group: String,
    version: String,
    kind: String,
    name: String,
    namespace: String,
    pub(crate) label_selector: String,
    pub(crate) annotation_selector: String,
}

#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub(crate) struct Options {
    pub(crate) delimiter: String,
    pub(crate) index: i64,
    pub(crate) create: bool,
    /// kustomize accepts it, and does nothing with it.
    #[serde(rename = "encoding")]
    _encoding: String,
}

impl Source {
    pub(crate) fn identity(&self) -> IdentitySelector<'_> {
        IdentitySelector {
            group: &self.group,
            version: &self.version,
            kind: &self.kind,
            name: &self.name,
            namespace: &self.namespace,
        }
    }
}

impl Select {
    pub(crate) fn identity(&self) -> IdentitySelector<'_> {
        IdentitySelector {
            group: &self.group,
            version: &self.version,
            kind: &self.kind,
            name: &self.name,
            namespace: &self.namespace,
        }
    }
}
