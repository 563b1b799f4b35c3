//! What the ServiceAccount admission plugin, which every cluster has, adds to a Pod.

use krm_core::yaml::NodeRef;
use serde_json::{Value as Json, json};

use crate::edit::{append, elements, elements_mut, fill};
use crate::resource::RANDOM_SUFFIX;
use crate::{Resource, as_sent};

const TOKEN_FOLDER: &str = "/var/run/secrets/kubernetes.io/serviceaccount";
const VOLUME_PREFIX: &str = "kube-api-access-";

/// An account that is not among the items is taken to have no settings.
pub(crate) fn admit(pod: &Resource<'_>, spec: &mut Json) {
    fill(spec, "serviceAccountName", "default");
    fill(spec, "serviceAccount", "default");
    let name = spec["serviceAccountName"].clone();
    let account = pod
        .cluster
        .service_account(pod.placement, name.as_str().unwrap_or_default());
    let setting = |key: &str| account?.root().get(key);
    if let Some(secrets) = setting("imagePullSecrets").filter(|secrets| !secrets.is_empty()) {
        fill(spec, "imagePullSecrets", as_sent(secrets));
    }
    let of_pod = spec["automountServiceAccountToken"].as_bool();
    let of_account = setting("automountServiceAccountToken").and_then(NodeRef::as_yaml_1_1_bool);
    if of_pod.or(of_account) != Some(false) {
        mount_token(spec);
    }
}

fn mount_token(spec: &mut Json) {
    let mut names = elements(&spec["volumes"])
        .iter()
        .filter_map(|volume| volume["name"].as_str());
    let existing = names
        .find(|name| name.starts_with(VOLUME_PREFIX))
        .map(str::to_owned);
    let name = existing
        .clone()
        .unwrap_or_else(|| format!("{VOLUME_PREFIX}{RANDOM_SUFFIX}"));
    let mut is_mounted = false;
    for key in ["initContainers", "containers"] {
        for container in elements_mut(spec, key) {
            let mounts = elements(&container["volumeMounts"]);
            if mounts
                .iter()
                .all(|mount| mount["mountPath"] != TOKEN_FOLDER)
            {
                let mount = json!({"name": name, "readOnly": true, "mountPath": TOKEN_FOLDER});
                append(container, "volumeMounts", mount);
                is_mounted = true;
            }
        }
    }
    if is_mounted && existing.is_none() {
        append(spec, "volumes", token_volume(&name));
    }
}

fn token_volume(name: &str) -> Json {
    let certificate = json!({"key": "ca.crt", "path": "ca.crt"});
    let field = json!({"apiVersion": "v1", "fieldPath": "metadata.namespace"});
    let sources = json!([
        {"serviceAccountToken": {"expirationSeconds": 3607, "path": "token"}},
        {"configMap": {"name": "kube-root-ca.crt", "items": [certificate]}},
        {"downwardAPI": {"items": [{"path": "namespace", "fieldRef": field}]}},
    ]);
    json!({"name": name, "projected": {"defaultMode": 0o644, "sources": sources}})
}
