//! The config as it is written.

use krm_sdk::Selector;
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

impl Target {
    /// Whether both can add a part at the same end of one field.
    pub(crate) fn adds_beside(&self, other: &Self) -> bool {
        let (own, others) = (&self.options, &other.options);
        !own.delimiter.is_empty()
            && own.delimiter == others.delimiter
            && (own.index < 0) == (others.index < 0)
            && (self.field_paths == other.field_paths
                || self
                    .field_paths
                    .iter()
                    .any(|path| other.field_paths.contains(path)))
    }
}

impl Select {
    /// Its kind, name and namespace, unless one of them is a pattern.
    pub(crate) fn as_plain_selector(&self) -> Option<Selector> {
        let parts = [&self.kind, &self.name, &self.namespace];
        let is_plain =
            |part: &&String| !part.contains(['*', '+', '?', '(', '[', '|', '^', '$', '\\']);
        let selector = Selector::new().kind(&self.kind).name(&self.name);
        // `default` also matches a resource with no namespace.
        let namespace = if self.namespace == "default" {
            ""
        } else {
            &self.namespace
        };
        parts
            .iter()
            .all(is_plain)
            .then(|| selector.namespace(namespace))
    }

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
