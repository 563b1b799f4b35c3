//! What a Pod gets beyond the defaults of a template.

use serde_json::{Value as Json, json};

use super::{app_armor, pod_resources, pod_selectors};
use crate::edit::{append, elements, elements_mut, fill, set};

pub(super) fn pod(pod: &mut Json) {
    let metadata = pod["metadata"].clone();
    let Some(spec) = pod.get_mut("spec") else {
        return;
    };
    fill(spec, "enableServiceLinks", true);
    if spec["hostNetwork"] == true {
        open_host_ports(spec);
    }
    let grace = spec["terminationGracePeriodSeconds"].as_i64();
    if grace.is_some_and(i64::is_negative) {
        set(spec, "terminationGracePeriodSeconds", 1);
    }
    pod_resources::request_the_limits(spec);
    pod_selectors::add_label_keys(spec, &metadata["labels"]);
    app_armor::copy_annotations(spec, &metadata["annotations"]);
    // These come from two admission plugins that every cluster has, unless it turns them off.
    if spec.get("priorityClassName").is_none() {
        fill(spec, "priority", 0);
        fill(spec, "preemptionPolicy", "PreemptLowerPriority");
    }
    for state in ["not-ready", "unreachable"] {
        tolerate(spec, state, "NoExecute", Some(300));
    }
    let status = first_status(spec);
    set(pod, "status", status);
}

fn first_status(spec: &Json) -> Json {
    let class = pod_resources::quality_of_service(spec);
    let mut status = json!({"phase": "Pending", "qosClass": class});
    if spec.get("schedulingGates").is_some() {
        status["conditions"] = json!([{
            "type": "PodScheduled",
            "status": "False",
            "reason": "SchedulingGated",
            "message": "Scheduling is blocked due to non-empty scheduling gates",
            "lastProbeTime": null,
        }]);
    }
    status
}

fn open_host_ports(spec: &mut Json) {
    for key in ["containers", "initContainers"] {
        for container in elements_mut(spec, key) {
            for port in elements_mut(container, "ports") {
                let number = port["containerPort"].clone();
                fill(port, "hostPort", number);
            }
        }
    }
}

/// Adds a toleration for a state of a node, unless the spec has one that covers it.
pub(crate) fn tolerate(spec: &mut Json, state: &str, effect: &str, seconds: Option<i64>) {
    let key = format!("node.kubernetes.io/{state}");
    let covers = |toleration: &Json| {
        let fits = |field, wanted: &str| toleration.get(field).is_none_or(|found| found == wanted);
        fits("key", &key) && fits("effect", effect)
    };
    if elements(&spec["tolerations"]).iter().any(covers) {
        return;
    }
    let mut toleration = json!({"key": key, "operator": "Exists", "effect": effect});
    if let Some(seconds) = seconds {
        set(&mut toleration, "tolerationSeconds", seconds);
    }
    append(spec, "tolerations", toleration);
}
