//! The defaults of the other kinds that policies often check.

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use serde_json::{Map, Value as Json, json};

use crate::cluster::NAME_LABEL;
use crate::edit::{elements, entries, fill, fill_at, remove, set};
use crate::versions::cpu_metric;

const RBAC_GROUP: &str = "rbac.authorization.k8s.io";

pub(super) fn fill_in(go_type: &str, value: &mut Json) {
    match go_type {
        "core.v1.Secret" => secret(value),
        "core.v1.Namespace" => namespace(value),
        "core.v1.PersistentVolumeClaimStatus" => fill(value, "phase", "Pending"),
        "core.v1.PersistentVolumeSpec" => {
            fill(value, "persistentVolumeReclaimPolicy", "Retain");
            fill(value, "volumeMode", "Filesystem");
        }
        "core.v1.EndpointPort" | "networking.v1.NetworkPolicyPort" => {
            fill(value, "protocol", "TCP");
        }
        "networking.v1.NetworkPolicySpec" => match value.get("egress") {
            Some(_) => fill(value, "policyTypes", vec!["Ingress", "Egress"]),
            None => fill(value, "policyTypes", vec!["Ingress"]),
        },
        "rbac.v1.RoleRef" if value["apiGroup"] == "" => set(value, "apiGroup", RBAC_GROUP),
        "rbac.v1.Subject" if value["kind"] != "ServiceAccount" => {
            fill(value, "apiGroup", RBAC_GROUP);
        }
        "storage.v1.StorageClass" => {
            fill(value, "reclaimPolicy", "Delete");
            fill(value, "volumeBindingMode", "Immediate");
        }
        "autoscaling.v1.HorizontalPodAutoscalerSpec" => fill(value, "minReplicas", 1),
        "autoscaling.v2.HorizontalPodAutoscalerSpec" => {
            fill(value, "minReplicas", 1);
            fill(value, "metrics", vec![cpu_metric(&json!(80))]);
        }
        "autoscaling.v2.HorizontalPodAutoscalerBehavior" => scaling_behavior(value),
        _ => {}
    }
}

fn scaling_behavior(behavior: &mut Json) {
    let policy =
        |unit: &str, value: i64| json!({"type": unit, "value": value, "periodSeconds": 15});
    for (direction, policies) in [
        ("scaleUp", vec![policy("Pods", 4), policy("Percent", 100)]),
        ("scaleDown", vec![policy("Percent", 100)]),
    ] {
        fill_at(behavior, &[direction, "policies"], policies);
        fill_at(behavior, &[direction, "selectPolicy"], "Max");
    }
    fill_at(behavior, &["scaleUp", "stabilizationWindowSeconds"], 0);
}

fn secret(secret: &mut Json) {
    fill(secret, "type", "Opaque");
    let texts = remove(secret, "stringData").unwrap_or_default();
    for (key, value) in entries(&texts) {
        let encoded = match value {
            Json::String(text) => BASE64.encode(text),
            other => BASE64.encode(other.to_string()),
        };
        fill(secret, "data", Map::new());
        if let Some(data) = secret.get_mut("data") {
            set(data, key, encoded);
        }
    }
}

fn namespace(namespace: &mut Json) {
    let name = namespace["metadata"]["name"].clone();
    fill_at(namespace, &["metadata", "labels"], Map::new());
    if let Some(labels) = namespace.pointer_mut("/metadata/labels") {
        set(labels, NAME_LABEL, name);
    }
    let mut finalizers = elements(&namespace["spec"]["finalizers"]).to_vec();
    if !finalizers.iter().any(|name| name == "kubernetes") {
        finalizers.push("kubernetes".into());
    }
    set(namespace, "spec", json!({"finalizers": finalizers}));
    set(namespace, "status", json!({"phase": "Active"}));
}
