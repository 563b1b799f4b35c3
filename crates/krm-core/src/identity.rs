//! What identifies a resource.

use std::fmt;

/// kpt's stand-in for the namespace of a resource that has none.
const CLUSTER_SCOPED: &str = "~C";

/// A resource's identity in a cluster, where the version plays no part. Its text is kpt's: `apps|Deployment|shop|web`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ResourceId {
    /// The API group, such as `apps`. The core group is empty.
    pub group: String,
    /// The `kind`, such as `Deployment`.
    pub kind: String,
    /// The namespace, or `None` for a cluster-scoped resource.
    pub namespace: Option<String>,
    /// The `metadata.name`.
    pub name: String,
}

impl ResourceId {
    /// An identity to compare with [`KubeObject::id`](crate::KubeObject::id).
    pub fn new(group: &str, kind: &str, namespace: Option<&str>, name: &str) -> Self {
        Self {
            group: group.into(),
            kind: kind.into(),
            namespace: namespace.map(Into::into),
            name: name.into(),
        }
    }

    /// Reads kpt's form, `group|kind|namespace|name`. Any other text gives `None`.
    pub fn parse(text: &str) -> Option<Self> {
        let [group, kind, namespace, name] = text.split('|').collect::<Vec<_>>()[..] else {
            return None;
        };
        let namespace = (namespace != CLUSTER_SCOPED).then_some(namespace);
        Some(Self::new(group, kind, namespace, name))
    }
}

impl fmt::Display for ResourceId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (group, kind, name) = (&self.group, &self.kind, &self.name);
        let namespace = self.namespace.as_deref().unwrap_or(CLUSTER_SCOPED);
        write!(f, "{group}|{kind}|{namespace}|{name}")
    }
}
