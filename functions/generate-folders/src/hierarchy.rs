//! A ResourceHierarchy: its version, and what its top folders belong to.

use std::fmt::Display;

use krm_sdk::yaml::{NodeRef, Path};
use krm_sdk::{Error, KubeObject, Result};

pub(crate) const LATEST_VERSION: &str = "blueprints.cloud.google.com/v1alpha3";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Version {
    V1alpha1,
    V1alpha2,
    V1alpha3,
}

impl Version {
    /// The version of a ResourceHierarchy, or `None` for any other resource.
    pub(crate) fn of(object: &KubeObject) -> Option<Self> {
        match (object.kind(), object.api_version()) {
            ("ResourceHierarchy", "cft.dev/v1alpha1") => Some(Self::V1alpha1),
            ("ResourceHierarchy", "cft.dev/v1alpha2") => Some(Self::V1alpha2),
            ("ResourceHierarchy", LATEST_VERSION) => Some(Self::V1alpha3),
            _ => None,
        }
    }
}

/// What a folder lies in.
#[derive(Clone, Copy)]
pub(crate) enum Parent<'a> {
    /// The organization with this ID.
    Organization(&'a str),
    /// The folder with this ID, which exists already.
    ExternalFolder(&'a str),
    /// The generated Folder with this `metadata.name`.
    Generated(&'a str),
}

#[derive(Clone, Copy)]
pub(crate) struct Hierarchy<'a> {
    pub(crate) object: &'a KubeObject,
    pub(crate) version: Version,
}

impl<'a> Hierarchy<'a> {
    /// The parent of the top folders.
    pub(crate) fn root(self) -> Result<Parent<'a>> {
        if self.version == Version::V1alpha1 {
            return self
                .text("spec.organization")
                .map(Parent::Organization)
                .ok_or_else(|| self.error("spec.organization", "has an undefined organization"));
        }
        let id = self
            .text("spec.parentRef.external")
            .ok_or_else(|| self.error("spec.parentRef.external", "has an undefined parentRef"))?;
        match self.field("spec.parentRef.kind").map(NodeRef::text) {
            None | Some(Some("Organization" | "")) => Ok(Parent::Organization(id)),
            Some(Some("Folder")) => Ok(Parent::ExternalFolder(id)),
            _ => Err(self.error("spec.parentRef.kind", "has an unsupported parentRef kind")),
        }
    }

    /// The value of a field, unless it is absent or null.
    pub(crate) fn field(self, path: impl Into<Path>) -> Option<NodeRef<'a>> {
        self.object.at(path).filter(|value| !value.is_null())
    }

    /// A field as it is written, so that the ID `0123` keeps its zero.
    fn text(self, path: &str) -> Option<&'a str> {
        self.field(path)?.text().filter(|text| !text.is_empty())
    }

    /// An error whose message is the hierarchy's name, and then `problem`.
    pub(crate) fn error(self, path: impl Into<Path>, problem: impl Display) -> Error {
        let name = self.object.name();
        Error::new(format!("ResourceHierarchy {name} {problem}")).at(self.object, path)
    }
}
