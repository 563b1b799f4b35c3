//! The API server copies a Pod's old AppArmor annotations into the fields that replaced them.

use serde_json::{Value as Json, json};

use crate::edit::{elements_mut, fill_at};

const PREFIX: &str = "container.apparmor.security.beta.kubernetes.io/";

pub(super) fn copy_annotations(spec: &mut Json, annotations: &Json) {
    if spec["os"]["name"] == "windows" {
        return;
    }
    let of_pod = spec["securityContext"]["appArmorProfile"].clone();
    for key in ["containers", "initContainers"] {
        for container in elements_mut(spec, key) {
            let name = container["name"].as_str().unwrap_or_default();
            let annotation = annotations[format!("{PREFIX}{name}")].as_str();
            if let Some(profile) = annotation.and_then(profile).filter(|own| *own != of_pod) {
                fill_at(container, &["securityContext", "appArmorProfile"], profile);
            }
        }
    }
}

fn profile(annotation: &str) -> Option<Json> {
    Some(match annotation {
        "runtime/default" => json!({"type": "RuntimeDefault"}),
        "unconfined" => json!({"type": "Unconfined"}),
        _ => {
            json!({"type": "Localhost", "localhostProfile": annotation.strip_prefix("localhost/")?})
        }
    })
}
