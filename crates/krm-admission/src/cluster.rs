//! What a cluster would know, as far as the items tell: its kinds, Namespaces and accounts.

use std::collections::{HashMap, HashSet};

use krm_core::query::LabelSelector;
use krm_core::yaml::NodeRef;
use krm_core::{KubeObject, Scope};
use serde_json::Value as Json;

use crate::Resource;

/// A cluster gives every Namespace this label, with the Namespace's name.
pub(crate) const NAME_LABEL: &str = "kubernetes.io/metadata.name";

/// The groups of Gatekeeper's policies, none of which lives in a namespace.
const CLUSTER_GROUPS: [&str; 4] = [
    "constraints.gatekeeper.sh",
    "expansion.gatekeeper.sh",
    "mutations.gatekeeper.sh",
    "templates.gatekeeper.sh",
];

/// Where a resource would be created.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placement<'a> {
    /// Its kind has no namespaces.
    Cluster,
    /// In the namespace that it names.
    Namespace(&'a str),
    /// Its kind is namespaced, but it names no namespace yet, so it may go to any.
    AnyNamespace,
    /// It names no namespace, and the items do not tell whether its kind has them.
    Unknown,
}

impl<'a> Placement<'a> {
    /// The namespace that a policy is told.
    pub fn namespace(self) -> Option<&'a str> {
        match self {
            Self::Namespace(name) => Some(name),
            Self::AnyNamespace => Some("default"),
            Self::Cluster | Self::Unknown => None,
        }
    }
}

/// The CustomResourceDefinitions, Namespaces and ServiceAccounts among the items.
#[derive(Default)]
pub struct Cluster<'a> {
    /// By the group and kind that they define.
    definitions: HashMap<(&'a str, &'a str), &'a KubeObject>,
    namespaces: HashMap<&'a str, &'a KubeObject>,
    service_accounts: HashMap<&'a str, Vec<&'a KubeObject>>,
    kinds_seen_in_a_namespace: HashSet<(&'a str, &'a str)>,
}

impl<'a> Cluster<'a> {
    /// The cluster that would hold these items.
    pub fn of(items: &'a [KubeObject]) -> Self {
        let mut cluster = Self::default();
        for item in items {
            let text = |path: &str| item.at(path).and_then(NodeRef::as_str).unwrap_or_default();
            match (item.group(), item.kind()) {
                ("", "Namespace") => {
                    cluster.namespaces.insert(item.name(), item);
                }
                ("", "ServiceAccount") => {
                    cluster
                        .service_accounts
                        .entry(item.name())
                        .or_default()
                        .push(item);
                }
                ("apiextensions.k8s.io", "CustomResourceDefinition") => {
                    let defined = (text("spec.group"), text("spec.names.kind"));
                    cluster.definitions.insert(defined, item);
                }
                kind if written_namespace(item).is_some() => {
                    cluster.kinds_seen_in_a_namespace.insert(kind);
                }
                _ => {}
            }
        }
        cluster
    }

    /// A field of the CRD of a kind.
    pub fn defined(&self, group: &str, kind: &str, path: &str) -> Option<NodeRef<'a>> {
        let definition: &'a KubeObject = self.definitions.get(&(group, kind))?;
        definition.at(path)
    }

    /// The entry of a CRD's `versions`.
    pub(crate) fn defined_version(
        &self,
        group: &str,
        kind: &str,
        version: &str,
    ) -> Option<NodeRef<'a>> {
        let mut versions = self.defined(group, kind, "spec.versions")?.items();
        versions.find(|entry| entry.get("name").and_then(NodeRef::as_str) == Some(version))
    }

    /// `None` for a kind that is neither built in nor defined among the items.
    pub fn is_namespaced(&self, group: &str, kind: &str) -> Option<bool> {
        match Scope::of(group, kind) {
            Some(scope) => Some(scope == Scope::Namespaced),
            None if CLUSTER_GROUPS.contains(&group) => Some(false),
            None => Some(self.defined(group, kind, "spec.scope")?.as_str()? == "Namespaced"),
        }
    }

    /// Where an item would be created.
    pub fn placement_of<'i>(&self, item: &'i KubeObject) -> Placement<'i> {
        let (group, kind) = (item.group(), item.kind());
        match (self.is_namespaced(group, kind), written_namespace(item)) {
            (Some(false), _) => Placement::Cluster,
            (_, Some(name)) => Placement::Namespace(name),
            (Some(true), None) => Placement::AnyNamespace,
            _ if self.kinds_seen_in_a_namespace.contains(&(group, kind)) => Placement::AnyNamespace,
            // No cluster gets these, so there is nothing to find out.
            _ if item.is_kptfile()
                || item.is_local_config()
                || item.group() == "kustomize.config.k8s.io" =>
            {
                Placement::Cluster
            }
            _ if is_named_as_cluster_scoped(kind) => Placement::Cluster,
            _ => Placement::Unknown,
        }
    }

    /// The account of a Pod. If either names no namespace yet, it may go to that of the other.
    pub(crate) fn service_account(&self, pod: Placement<'_>, name: &str) -> Option<&'a KubeObject> {
        let accounts = self.service_accounts.get(name)?;
        let in_namespace = |namespace| {
            accounts
                .iter()
                .find(|account| written_namespace(account) == namespace)
        };
        let anywhere = accounts.first().filter(|_| pod == Placement::AnyNamespace);
        in_namespace(pod.namespace())
            .or(in_namespace(None))
            .or(anywhere)
            .copied()
    }

    /// Whether a selector takes a Namespace. `None` if that depends on a label which the items do not tell.
    pub fn selects_namespace(&self, selector: &LabelSelector, namespace: &str) -> Option<bool> {
        let mut answer = Some(true);
        for requirement in &selector.requirements {
            if requirement.allows(self.namespace_label(namespace, &requirement.key)) {
                continue;
            } else if self.knows_namespace_label(namespace, &requirement.key) {
                return Some(false);
            }
            answer = None;
        }
        answer
    }

    /// Whether the items tell if a Namespace has a label.
    fn knows_namespace_label(&self, namespace: &str, key: &str) -> bool {
        key == NAME_LABEL || self.namespaces.contains_key(namespace)
    }

    /// A Namespace that is not among the items has only the label of its name.
    pub fn namespace_label<'n>(&'n self, namespace: &'n str, key: &str) -> Option<&'n str> {
        if key == NAME_LABEL {
            return Some(namespace);
        }
        self.namespaces.get(namespace)?.label(key)
    }

    /// A Namespace as a policy sees it, whether or not it is among the items.
    pub fn namespace_object(&self, name: &str) -> Json {
        match self.namespaces.get(name) {
            Some(namespace) => Resource::new(namespace, self).convert(),
            None => Resource::new(&KubeObject::new("v1", "Namespace", name), self).convert(),
        }
    }
}

fn written_namespace(item: &KubeObject) -> Option<&str> {
    item.namespace().filter(|namespace| !namespace.is_empty())
}

/// By convention, as with a ClusterIssuer or a GatewayClass.
fn is_named_as_cluster_scoped(kind: &str) -> bool {
    kind.strip_prefix("Cluster")
        .is_some_and(|rest| !rest.is_empty())
        || kind.ends_with("Class")
}
