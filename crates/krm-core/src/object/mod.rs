//! One Kubernetes resource.

mod fields;
pub(crate) mod members;
mod metadata;
mod placement;

use std::fmt;
use std::num::NonZeroU64;
use std::sync::Arc;

use krm_yaml::{Document, Entry, Input, Mapping, Node, NodeRef, Stream};
use serde::Serialize;

pub use self::members::with_list_members;
use self::placement::Placement;
use crate::context::ARGUMENTS_NAME;
use crate::generated::claim::Claimed;
use crate::{Error, Result};

/// A Kubernetes resource, with its comments and layout.
///
/// Any mapping is one: a missing `apiVersion`, `kind` or name reads as empty. Cloning copies no text. Two objects are
/// equal when their data is.
///
/// ```
/// let mut web = krm_sdk::KubeObject::parse("kind: Service\nmetadata:\n  name: web # the front\n")?;
/// assert_eq!((web.kind(), web.name()), ("Service", "web"));
/// web.set_name("shop")?;
/// assert_eq!(web.to_yaml()?, "kind: Service\nmetadata:\n  name: shop # the front\n");
/// # Ok::<(), krm_sdk::Error>(())
/// ```
#[derive(Clone)]
pub struct KubeObject {
    entry: Entry,
    placement: Option<Arc<Placement>>,
    /// A host [stamps](Self::stamp) what it has checked, and any edit takes the stamp off.
    version: Option<NonZeroU64>,
    /// What a generator has to tell its host about it.
    pub(crate) claimed: Option<Arc<Claimed>>,
}

impl KubeObject {
    /// A resource with nothing but its identity.
    pub fn new(api_version: &str, kind: &str, name: &str) -> Self {
        let metadata = Mapping::from_iter([("name", name)]);
        let fields = [
            ("apiVersion", Node::from(api_version)),
            ("kind", kind.into()),
            ("metadata", metadata.into()),
        ];
        Self::unplaced(Entry::new(Mapping::from_iter(fields)))
    }

    /// The ConfigMap that kpt makes of `key=value` arguments, or of a step's `configMap`.
    pub fn from_arguments(
        arguments: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>,
    ) -> Result<Self> {
        let mut config = Self::new("v1", "ConfigMap", ARGUMENTS_NAME);
        let data = config.root_mut().make_at("data")?.make_mapping()?;
        for (key, value) in arguments {
            data.insert(key.as_ref(), value.as_ref());
        }
        Ok(config)
    }

    /// Parses one document of YAML or JSON.
    pub fn parse(input: impl Into<Input>) -> Result<Self> {
        Self::from_entry(Document::parse(input)?.into_entry())
    }

    /// Parses every document that is not empty.
    pub fn parse_all(input: impl Into<Input>) -> Result<Vec<Self>> {
        Stream::parse(input)?
            .into_entries()
            .into_iter()
            .map(Self::from_entry)
            .collect()
    }

    /// Converts from a struct or a map.
    pub fn encode<T: Serialize + ?Sized>(value: &T) -> Result<Self> {
        Self::from_entry(Entry::new(Node::encode(value)?))
    }

    /// Takes an element of a list or the root of a document, which must be a mapping.
    pub fn from_entry(entry: Entry) -> Result<Self> {
        let root = entry.value().view();
        if !root.is_mapping() {
            return Err(root.mismatch("a resource, which is a map").into());
        }
        Ok(Self::unplaced(entry))
    }

    fn unplaced(entry: Entry) -> Self {
        Self {
            entry,
            placement: None,
            version: None,
            claimed: None,
        }
    }

    /// The YAML tree, for reading what no method of this type offers.
    pub fn root(&self) -> NodeRef<'_> {
        self.entry.value().view()
    }

    /// The YAML tree, for edits that no method of this type offers. It must stay a mapping.
    pub fn root_mut(&mut self) -> &mut Node {
        self.entry_mut().value_mut()
    }

    /// Its tree with the comments that head it.
    pub fn entry(&self) -> &Entry {
        &self.entry
    }

    pub(crate) fn into_entry(self) -> Entry {
        self.entry
    }

    /// Its tree with the comments that head it, to edit.
    pub fn entry_mut(&mut self) -> &mut Entry {
        self.version = None;
        &mut self.entry
    }

    /// The resource as a YAML document, with its comments and layout.
    pub fn to_yaml(&self) -> Result<String> {
        Document::from(self.entry.clone())
            .to_yaml()
            .map_err(|error| Error::in_object(self, &error))
    }
}

impl PartialEq for KubeObject {
    fn eq(&self, other: &Self) -> bool {
        self.root() == other.root()
    }
}

impl Eq for KubeObject {}

impl fmt::Debug for KubeObject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.root().fmt(f)
    }
}
