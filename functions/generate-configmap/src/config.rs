//! The full form of the config, as it is written.

use krm_fields::FieldSpec;
use serde::Deserialize;

use crate::configmap::Strings;

#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct GenerateConfigMap {
    /// The ConfigMaps to make, as kustomize writes them.
    pub(crate) config_map_generator: Vec<Entry>,
    /// Options for all of them.
    pub(crate) generator_options: Options,
    pub(crate) contents: Strings,
    pub(crate) binary_contents: Strings,
    pub(crate) contents_from: Vec<String>,
    pub(crate) name_references: Vec<FieldSpec>,
}

#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub(crate) struct Entry {
    pub(crate) name: String,
    pub(crate) namespace: String,
    pub(crate) behavior: Behavior,
    pub(crate) literals: Vec<String>,
    pub(crate) files: Vec<String>,
    pub(crate) envs: Vec<String>,
    pub(crate) env: Option<String>,
    pub(crate) options: Options,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub(crate) enum Behavior {
    #[default]
    #[serde(alias = "")]
    Create,
    Merge,
    Replace,
}

#[derive(Clone, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Options {
    pub(crate) labels: Strings,
    pub(crate) annotations: Strings,
    pub(crate) immutable: bool,
    pub(crate) disable_name_suffix_hash: bool,
}

impl Options {
    pub(crate) fn overlaid_by(&self, own: &Self) -> Self {
        let overlay = |under: &Strings, over: &Strings| {
            under.clone().into_iter().chain(over.clone()).collect()
        };
        Self {
            labels: overlay(&self.labels, &own.labels),
            annotations: overlay(&self.annotations, &own.annotations),
            immutable: self.immutable || own.immutable,
            disable_name_suffix_hash: self.disable_name_suffix_hash || own.disable_name_suffix_hash,
        }
    }
}
