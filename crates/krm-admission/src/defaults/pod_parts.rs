//! The defaults inside a pod's spec, which a workload's template gets too.

use serde_json::{Map, Value as Json};

use crate::edit::{fill, remove, set};

pub(super) fn fill_in(go_type: &str, value: &mut Json) {
    match go_type.strip_prefix("core.v1.").unwrap_or_default() {
        "PodSpec" => spec(value),
        "Container" | "EphemeralContainer" => {
            let policy = pull_policy(&value["image"]);
            fill(value, "imagePullPolicy", policy);
            fill(value, "terminationMessagePath", "/dev/termination-log");
            fill(value, "terminationMessagePolicy", "File");
        }
        "ContainerPort" => fill(value, "protocol", "TCP"),
        "Probe" => {
            fill(value, "timeoutSeconds", 1);
            fill(value, "periodSeconds", 10);
            fill(value, "successThreshold", 1);
            fill(value, "failureThreshold", 3);
        }
        "HTTPGetAction" => {
            fill(value, "path", "/");
            fill(value, "scheme", "HTTP");
        }
        "GRPCAction" => fill(value, "service", ""),
        "ObjectFieldSelector" => fill(value, "apiVersion", "v1"),
        "FileKeySelector" => fill(value, "optional", false),
        other => volume_part(other, value),
    }
}

fn spec(spec: &mut Json) {
    // No policy in a cluster meets a Pod without containers. Here it is a patch or a fragment, and
    // a null would make the policies that ask `has(object.spec.containers)` fail on it.
    if spec["containers"].is_null() {
        remove(spec, "containers");
    }
    fill(spec, "dnsPolicy", "ClusterFirst");
    fill(spec, "restartPolicy", "Always");
    fill(spec, "schedulerName", "default-scheduler");
    fill(spec, "securityContext", Map::new());
    fill(spec, "terminationGracePeriodSeconds", 30);
    // These are the new and the old name of one field.
    let account = spec.get("serviceAccountName");
    if let Some(account) = account.or(spec.get("serviceAccount")).cloned() {
        set(spec, "serviceAccountName", account.clone());
        set(spec, "serviceAccount", account);
    }
}

/// An image with neither a tag nor a digest counts as `latest`.
fn pull_policy(image: &Json) -> &'static str {
    let image = image.as_str().unwrap_or_default();
    let (name, digest) = image.split_once('@').unwrap_or((image, ""));
    let last_part = name.rsplit('/').next().unwrap_or(name);
    let (repository, is_latest) = match last_part.split_once(':') {
        Some((repository, tag)) => (repository, tag == "latest"),
        None => (last_part, digest.is_empty()),
    };
    // The API server finds no tag in a name that it cannot parse.
    let is_allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || "._-".contains(c);
    if is_latest && !repository.is_empty() && repository.chars().all(is_allowed) {
        "Always"
    } else {
        "IfNotPresent"
    }
}

fn volume_part(go_type: &str, value: &mut Json) {
    match go_type {
        "Volume" if value.as_object().is_some_and(|fields| fields.len() == 1) => {
            fill(value, "emptyDir", Map::new());
        }
        "ConfigMapVolumeSource"
        | "DownwardAPIVolumeSource"
        | "ProjectedVolumeSource"
        | "SecretVolumeSource" => fill(value, "defaultMode", 0o644),
        "ServiceAccountTokenProjection" => fill(value, "expirationSeconds", 3600),
        "HostPathVolumeSource" => fill(value, "type", ""),
        "ImageVolumeSource" => {
            let policy = pull_policy(&value["reference"]);
            fill(value, "pullPolicy", policy);
        }
        "PersistentVolumeClaimSpec" => fill(value, "volumeMode", "Filesystem"),
        "ISCSIVolumeSource" | "ISCSIPersistentVolumeSource" => {
            fill(value, "iscsiInterface", "default");
        }
        "RBDVolumeSource" | "RBDPersistentVolumeSource" => {
            fill(value, "pool", "rbd");
            fill(value, "user", "admin");
            fill(value, "keyring", "/etc/ceph/keyring");
        }
        "AzureDiskVolumeSource" => {
            fill(value, "cachingMode", "ReadWrite");
            fill(value, "fsType", "ext4");
            fill(value, "kind", "Shared");
            fill(value, "readOnly", false);
        }
        "ScaleIOVolumeSource" | "ScaleIOPersistentVolumeSource" => {
            fill(value, "storageMode", "ThinProvisioned");
            fill(value, "fsType", "xfs");
        }
        _ => {}
    }
}
