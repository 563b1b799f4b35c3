//! An entry of the annotation. The fields are in alphabetical order, as the annotation has them.

use serde::{Deserialize, Serialize};

#[derive(Clone, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Substitution {
    pub(crate) source_path: String,
    pub(crate) source_ref: Reference,
    pub(crate) target_path: String,
    /// The part of the target to replace. Without a token the whole field is replaced.
    #[serde(skip_serializing_if = "is_blank")]
    pub(crate) token: Option<String>,
}

/// Names a resource, with either its `apiVersion` or its group.
#[derive(Clone, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Reference {
    #[serde(skip_serializing_if = "is_blank")]
    pub(crate) api_version: Option<String>,
    #[serde(skip_serializing_if = "is_blank")]
    pub(crate) group: Option<String>,
    pub(crate) kind: String,
    pub(crate) name: String,
    #[serde(skip_serializing_if = "is_blank")]
    pub(crate) namespace: Option<String>,
}

impl Reference {
    /// The group that it names in either way. The core group is empty.
    pub(crate) fn group(&self) -> &str {
        let api_version = self.api_version.as_deref().unwrap_or_default();
        match api_version.split_once('/') {
            Some((group, _)) => group,
            None => self.group.as_deref().unwrap_or_default(),
        }
    }
}

fn is_blank(text: &Option<String>) -> bool {
    text.as_deref().is_none_or(str::is_empty)
}
