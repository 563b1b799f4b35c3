//! The order in which a cluster accepts resources.

use std::collections::HashSet;

use krm_core::KubeObject;
use krm_fields::duplicates;

/// The resources in an order in which one apply succeeds. A resource that is there twice comes once.
pub(super) fn in_order_of_applying(items: &[KubeObject]) -> Vec<KubeObject> {
    let repeats = duplicates::among(items)
        .into_iter()
        .filter(|each| !each.differs);
    let repeats: HashSet<_> = repeats.map(|each| each.position).collect();
    let numbered = items.iter().enumerate();
    let wanted =
        numbered.filter(|(position, item)| !repeats.contains(position) && !item.is_kptfile());
    let mut resources: Vec<_> = wanted.map(|(_, item)| item.clone()).collect();
    resources.sort_by_cached_key(turn_of);
    resources
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Turn {
    Namespaces,
    Definitions,
    /// What an API server consults when it admits a pod or a claim.
    ClassesAndLimits,
    Accounts,
    Roles,
    Bindings,
    ConfigAndStorage,
    Others,
    /// Once these are there, requests fail until the pods behind them run.
    ApiServices,
    Admission,
}

fn turn_of(item: &KubeObject) -> Turn {
    match (item.group(), item.kind()) {
        ("", "Namespace") => Turn::Namespaces,
        ("apiextensions.k8s.io", "CustomResourceDefinition") => Turn::Definitions,
        ("", "ResourceQuota" | "LimitRange") | ("storage.k8s.io", "CSIDriver") => {
            Turn::ClassesAndLimits
        }
        (group, kind) if group.ends_with(".k8s.io") && kind.ends_with("Class") => {
            Turn::ClassesAndLimits
        }
        ("", "ServiceAccount") => Turn::Accounts,
        ("rbac.authorization.k8s.io", "Role" | "ClusterRole") => Turn::Roles,
        ("rbac.authorization.k8s.io", _) => Turn::Bindings,
        ("", "ConfigMap" | "Secret" | "PersistentVolume" | "PersistentVolumeClaim") => {
            Turn::ConfigAndStorage
        }
        ("apiregistration.k8s.io", "APIService") => Turn::ApiServices,
        ("admissionregistration.k8s.io", _) => Turn::Admission,
        _ => Turn::Others,
    }
}
