//! The fields that users add to a function's tables.

use krm_core::yaml::Path;
use krm_core::{Error, KubeObject, Result};
use serde::{Deserialize, Deserializer, de};

use crate::Walk;
use crate::walk::split_first;

/// kustomize's field spec: a path, and the resources that it applies to.
///
/// A `group`, `version` or `kind` that is empty or `*` matches any. The path is a [`Walk`]'s, and enters every list on its way.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(
    feature = "schema",
    schemars(description = "A field, and the resources that have it.")
)]
#[non_exhaustive]
pub struct FieldSpec {
    /// The group that a resource must have.
    #[serde(default)]
    pub group: String,
    /// The version that it must have.
    #[serde(default)]
    pub version: String,
    /// The kind that it must have.
    #[serde(default)]
    pub kind: String,
    /// Keys joined by `/`.
    #[serde(deserialize_with = "checked_path")]
    pub path: String,
    /// Whether what is missing is created.
    #[serde(default)]
    pub create: bool,
}

impl FieldSpec {
    /// A field of any resource, which is not created.
    pub fn new(path: impl Into<String>) -> Self {
        Self {
            group: String::new(),
            version: String::new(),
            kind: String::new(),
            path: path.into(),
            create: false,
        }
    }

    /// The same field, created where it is missing.
    #[must_use]
    pub fn creating(self) -> Self {
        Self {
            create: true,
            ..self
        }
    }

    /// The specs of a config that may give them under `name` or under the older `fieldSpecs`.
    pub fn from_either<'a>(
        name: &str,
        current: &'a [Self],
        older: &'a [Self],
    ) -> Result<&'a [Self]> {
        match (current, older) {
            (specs, []) | ([], specs) => Ok(specs),
            _ => Err(Error::new(format!(
                "`fieldSpecs` has been deprecated, please rename it to `{name}`"
            ))),
        }
    }

    /// Whether it applies to a resource.
    pub fn matches(&self, item: &KubeObject) -> bool {
        let fits = |wanted: &str, own: &str| wanted.is_empty() || wanted == "*" || wanted == own;
        fits(&self.kind, item.kind())
            && fits(&self.group, item.group())
            && fits(&self.version, item.version())
    }

    /// The fields that it reaches in a resource: none, unless it [`matches`](Self::matches).
    pub fn sites(&self, item: &KubeObject) -> Result<Vec<Path>> {
        if !self.matches(item) {
            return Ok(Vec::new());
        }
        let sites = Walk::EXISTING
            .entering_lists()
            .creating(self.create)
            .sites(item, &self.path);
        sites.map_err(|error| error.context(format_args!("cannot follow the path `{}`", self.path)))
    }
}

fn checked_path<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    let path = String::deserialize(deserializer)?;
    let first = split_first(path.strip_prefix('/').unwrap_or(&path));
    let keys = std::iter::successors(Some(first), |(_, rest)| {
        (!rest.is_empty()).then(|| split_first(rest))
    });
    if keys.clone().any(|(key, _)| matches!(key, "" | "[]"))
        || path.ends_with('/') && !path.ends_with("\\/")
    {
        return Err(de::Error::custom(format!(
            "`{path}` has an empty key; join keys by one `/`, as in `spec/host`"
        )));
    }
    if let Some((key, _)) = keys.into_iter().find(|(key, _)| has_stray_star(key)) {
        return Err(de::Error::custom(format!(
            "`{key}` has a `*` inside a key; a `*` stands alone between slashes, as in `spec/ports/*/name`, and `\\*` is a star itself"
        )));
    }
    Ok(path)
}

/// Whether a key was probably meant as a pattern, which would match nothing. A wildcard host such as
/// `*.example.org` is an ordinary key.
fn has_stray_star(key: &str) -> bool {
    let is_host = |rest: &&str| rest.contains('.');
    let rest = key.strip_prefix("*.").filter(is_host).unwrap_or(key);
    let rest = rest.strip_suffix("[*]").unwrap_or(rest);
    key != "*" && rest.replace("\\*", "").contains('*')
}
