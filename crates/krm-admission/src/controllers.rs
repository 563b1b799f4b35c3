//! What a controller adds to a template when it creates a resource from it.

use krm_core::yaml::NodeRef;
use serde_json::{Value as Json, json};

use crate::custom::drop_null_fields;
use crate::defaults::{PLACEHOLDER_UID, label_as_part_of_job, tolerate};
use crate::edit::{append, elements, fill_at, remove};
use crate::resource::Owner;

/// Stands for the hash of a template.
const PLACEHOLDER_HASH: &str = "0000000000";

/// The states of a node in which the Pods of a DaemonSet still run, with the effect of each taint.
const DAEMON_TOLERATIONS: [(&str, &str); 6] = [
    ("not-ready", "NoExecute"),
    ("unreachable", "NoExecute"),
    ("disk-pressure", "NoSchedule"),
    ("memory-pressure", "NoSchedule"),
    ("pid-pressure", "NoSchedule"),
    ("unschedulable", "NoSchedule"),
];

/// Where a built-in workload has the template of its Pods.
pub(crate) fn pod_template(group: &str, kind: &str) -> Option<&'static str> {
    match (group, kind) {
        ("apps" | "extensions", "DaemonSet" | "Deployment" | "ReplicaSet" | "StatefulSet")
        | ("batch", "Job")
        | ("", "ReplicationController") => Some("spec.template"),
        ("batch", "CronJob") => Some("spec.jobTemplate.spec.template"),
        _ => None,
    }
}

/// Without these additions, a policy against Pods that have no owner would refuse every workload.
pub(crate) fn adopt(object: &mut Json, owner: &Owner<'_>, whole_owner: Option<NodeRef<'_>>) {
    // Generated manifests have `labels: null` and the like, which would block the additions.
    if let Some(metadata) = object.get_mut("metadata").and_then(Json::as_object_mut) {
        metadata.retain(|_, field| !field.is_null());
    }
    let is_built_in = object["kind"] == "Pod" && pod_template(owner.group, owner.kind).is_some();
    let (api_version, kind) = match owner.kind {
        "Deployment" if is_built_in => ("apps/v1", "ReplicaSet"),
        "CronJob" if is_built_in => ("batch/v1", "Job"),
        kind => (owner.api_version.as_str(), kind),
    };
    let reference = json!({
        "apiVersion": api_version,
        "kind": kind,
        "name": owner.name,
        "uid": PLACEHOLDER_UID,
        "controller": true,
        "blockOwnerDeletion": true,
    });
    fill_at(object, &["metadata", "ownerReferences"], vec![reference]);
    if !is_built_in {
        return;
    }
    let prefix = format!("{}-", owner.name);
    fill_at(object, &["metadata", "generateName"], prefix);
    if let Some(spec) = object.get_mut("spec").and_then(Json::as_object_mut) {
        spec.retain(|_, field| !field.is_null());
    }
    match owner.kind {
        "Deployment" => label(object, "pod-template-hash", PLACEHOLDER_HASH),
        "Job" | "CronJob" => label_as_part_of_job(object, &owner.name),
        "DaemonSet" => adopt_into_daemon_set(object),
        "StatefulSet" => {
            let spec = whole_owner.and_then(|set| set.get("spec"));
            let mut spec = spec.map(crate::as_sent).unwrap_or_default();
            drop_null_fields(&mut spec);
            adopt_into_stateful_set(object, &spec);
        }
        _ => {}
    }
}

fn label(pod: &mut Json, key: &str, value: &str) {
    fill_at(pod, &["metadata", "labels", key], value);
}

fn adopt_into_daemon_set(pod: &mut Json) {
    label(pod, "controller-revision-hash", PLACEHOLDER_HASH);
    label(pod, "pod-template-generation", "1");
    let Some(spec) = pod.get_mut("spec") else {
        return;
    };
    for (state, effect) in DAEMON_TOLERATIONS {
        tolerate(spec, state, effect, None);
    }
    if spec["hostNetwork"] == true {
        tolerate(spec, "network-unavailable", "NoSchedule", None);
    }
}

fn adopt_into_stateful_set(pod: &mut Json, set_spec: &Json) {
    let name = pod["metadata"]["name"].as_str().unwrap_or("").to_owned();
    label(pod, "controller-revision-hash", PLACEHOLDER_HASH);
    label(pod, "apps.kubernetes.io/pod-index", "0");
    label(pod, "statefulset.kubernetes.io/pod-name", &name);
    fill_at(pod, &["spec", "hostname"], name.as_str());
    fill_at(pod, &["spec", "subdomain"], set_spec["serviceName"].clone());
    let Some(spec) = pod.get_mut("spec") else {
        return;
    };
    // A claim replaces a volume of the same name.
    let written = remove(spec, "volumes").unwrap_or_default();
    let claims = elements(&set_spec["volumeClaimTemplates"]).iter();
    let claims: Vec<_> = claims
        .filter_map(|claim| claim["metadata"]["name"].as_str())
        .collect();
    for claim in &claims {
        let source = json!({"claimName": format!("{claim}-{name}")});
        let volume = json!({"name": claim, "persistentVolumeClaim": source});
        append(spec, "volumes", volume);
    }
    for volume in elements(&written) {
        if !claims.iter().any(|claim| volume["name"] == *claim) {
            append(spec, "volumes", volume.clone());
        }
    }
}
