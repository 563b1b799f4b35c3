//! Converting a resource to another version of its API group.

use krm_core::yaml::NodeRef;
use serde_json::{Value as Json, json};

use crate::edit::{elements, entries, remove, set};
use crate::{Resource, go_types, round_trip};

pub(crate) fn is_served(resource: &Resource<'_>, version: &str) -> Option<bool> {
    let (cluster, group, kind) = (resource.cluster, resource.group, resource.kind);
    if krm_core::Scope::of(group, kind).is_some() {
        return Some(go_types::of_kind(&resource.api_version_for(version), kind).is_some());
    }
    cluster.defined(group, kind, "spec.versions")?;
    let entry = cluster.defined_version(group, kind, version);
    let served = entry.and_then(|entry| entry.get("served"));
    Some(served.and_then(NodeRef::as_yaml_1_1_bool) == Some(true))
}

pub(crate) fn convert(resource: &Resource<'_>, version: &str) -> Option<Json> {
    let (cluster, group, kind) = (resource.cluster, resource.group, resource.kind);
    let api_version = resource.api_version_for(version);
    let mut object = Json::clone(resource.object());
    // Of the stable built-in kinds, only this one has two versions.
    if (group, kind) == ("autoscaling", "HorizontalPodAutoscaler") {
        convert_autoscaler(&mut object, resource.version, version)?;
        round_trip::through(go_types::of_kind(&api_version, kind)?, &mut object);
    } else {
        cluster.defined_version(group, kind, version)?;
        // Without a webhook, a cluster changes only the `apiVersion`.
        let strategy = cluster.defined(group, kind, "spec.conversion.strategy");
        if strategy.and_then(NodeRef::as_str) == Some("Webhook") {
            return None;
        }
    }
    set(&mut object, "apiVersion", api_version);
    Some(object)
}

/// Version 1 has only a target for CPU. It keeps all else in annotations, which we do not convert.
fn convert_autoscaler(autoscaler: &mut Json, from: &str, to: &str) -> Option<()> {
    const CPU_TARGET: &str = "targetCPUUtilizationPercentage";
    if entries(&autoscaler["metadata"]["annotations"])
        .any(|(key, _)| key.starts_with("autoscaling.alpha.kubernetes.io/"))
    {
        return None;
    }
    remove(autoscaler, "status");
    let spec = autoscaler.get_mut("spec")?;
    match (from, to) {
        ("v1", "v2") => {
            if let Some(percent) = remove(spec, CPU_TARGET) {
                set(spec, "metrics", vec![cpu_metric(&percent)]);
            }
        }
        ("v2", "v1") if spec.get("behavior").is_none() => {
            let metrics = remove(spec, "metrics")?;
            let percent = &metrics[0]["resource"]["target"]["averageUtilization"];
            if elements(&metrics) != [cpu_metric(percent)] {
                return None;
            }
            set(spec, CPU_TARGET, percent.clone());
        }
        _ => return None,
    }
    Some(())
}

pub(crate) fn cpu_metric(percent: &Json) -> Json {
    let target = json!({"type": "Utilization", "averageUtilization": percent});
    json!({"type": "Resource", "resource": {"name": "cpu", "target": target}})
}
