//! The fields in which one resource names another, as kustomize knows them. Prefer [`links`](crate::links).

use krm_sdk::KubeObject;
use krm_sdk::annotations::LOCAL_CONFIG;
use krm_sdk::yaml::Path;

use crate::links::Links;

/// A field that holds the name of a built-in kind.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reference {
    /// The kind that it names.
    pub kind: &'static str,
    /// The field, which is a scalar.
    pub name: Path,
    /// The field beside it, perhaps absent, that says where to look. Most references have none.
    pub namespace: Option<Path>,
}

const KINDS: [&str; 16] = [
    "ClusterRole",
    "ConfigMap",
    "Deployment",
    "IngressClass",
    "PersistentVolume",
    "PersistentVolumeClaim",
    "PriorityClass",
    "ReplicaSet",
    "ReplicationController",
    "Role",
    "Secret",
    "Service",
    "ServiceAccount",
    "StatefulSet",
    "StorageClass",
    "ValidatingAdmissionPolicy",
];

/// The references of an item to the kinds that are `wanted`. Its own kind counts in any group, and a path of the wrong
/// shape is skipped.
#[deprecated(note = "use `links::Links`, which knows more fields and finds their targets")]
pub fn of(item: &KubeObject, wanted: impl Fn(&str) -> bool) -> Vec<Reference> {
    // `Links` passes over local config, and this function does not.
    let mut item = item.clone();
    item.remove_annotation(LOCAL_CONFIG);
    let items = [item];
    let links = Links::of(&items);
    let references = links.references().iter().filter_map(|reference| {
        let (kind, namespace) = reference.as_in_kustomize()?;
        let kind = KINDS
            .into_iter()
            .find(|&known| known == kind && wanted(known))?;
        Some(Reference {
            kind,
            name: reference.path(),
            namespace,
        })
    });
    references.collect()
}
