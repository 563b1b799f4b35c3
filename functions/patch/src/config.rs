//! The config as it is written.

use krm_sdk::yaml::Node;
use serde::Deserialize;

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub(crate) struct Patch {
    /// The patches, which apply in order.
    pub(crate) patches: Vec<Entry>,
    /// Further lists whose elements merge by keys.
    #[serde(default)]
    pub(crate) merge_keys: Vec<MergeKeys>,
}

#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub(crate) struct Entry {
    /// The resources to patch.
    pub(crate) target: Option<Target>,
    /// A map for a strategic merge, a list of JSON operations, or a string that holds either.
    #[cfg_attr(test, schemars(with = "krm_sdk::schema::Any"))]
    pub(crate) patch: Option<Node>,
    /// kustomize's reference to a file, which is refused with advice.
    pub(crate) path: Option<String>,
    /// Whether the target may match nothing.
    pub(crate) optional: bool,
    /// With `false`, the patch need not leave its own output as it is.
    repeatable: Option<bool>,
    pub(crate) options: Options,
}

impl Entry {
    pub(crate) fn is_repeatable(&self) -> bool {
        self.repeatable != Some(false)
    }
}

#[derive(Clone, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Target {
    pub(crate) group: String,
    pub(crate) version: String,
    pub(crate) kind: String,
    pub(crate) name: String,
    pub(crate) namespace: String,
    pub(crate) label_selector: String,
    pub(crate) annotation_selector: String,
}

#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Options {
    /// Lets a strategic merge change the name.
    pub(crate) allow_name_change: bool,
    /// Lets a strategic merge change the kind.
    pub(crate) allow_kind_change: bool,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct MergeKeys {
    /// The group that a resource must have.
    pub(crate) group: Option<String>,
    /// The kind that it must have.
    pub(crate) kind: Option<String>,
    /// The list, as keys joined by `/`.
    pub(crate) path: String,
    /// The fields that identify an element.
    pub(crate) keys: Vec<String>,
}
