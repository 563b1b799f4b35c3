//! What the API server changes in a resource that it creates, but not in a template of one.

use serde_json::{Value as Json, json};

use crate::edit::{append, elements, remove, set};

/// The built-in kinds that policies often check, and that count the changes to their spec.
const KINDS_WITH_A_GENERATION: [&str; 11] = [
    "CronJob",
    "DaemonSet",
    "Deployment",
    "Ingress",
    "Job",
    "NetworkPolicy",
    "Pod",
    "PodDisruptionBudget",
    "ReplicaSet",
    "ReplicationController",
    "StatefulSet",
];

const CLAIM_PROTECTION: &str = "kubernetes.io/pvc-protection";

pub(crate) fn prepare_for_creation(kind: &str, object: &mut Json) {
    let Some(metadata) = object.get_mut("metadata") else {
        return;
    };
    if KINDS_WITH_A_GENERATION.contains(&kind) {
        set(metadata, "generation", 1);
    }
    if kind == "PersistentVolumeClaim" {
        if !elements(&metadata["finalizers"]).contains(&CLAIM_PROTECTION.into()) {
            append(metadata, "finalizers", CLAIM_PROTECTION.into());
        }
        set(object, "status", json!({}));
    }
}

/// Many policies exempt a resource that is being deleted, which a new one never is.
pub(crate) fn forget_deletion(metadata: &mut Json) {
    for key in ["deletionGracePeriodSeconds", "deletionTimestamp"] {
        remove(metadata, key);
    }
}
