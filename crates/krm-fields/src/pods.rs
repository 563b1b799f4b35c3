//! Where resources describe their pods.

/// The path of the part of a resource that has a pod's `metadata` and `spec`. For a Pod that is the empty path.
pub fn template_path(kind: &str) -> Option<&'static str> {
    match kind {
        "Pod" => Some(""),
        "PodTemplate" => Some("template"),
        "DaemonSet" | "Deployment" | "Job" | "ReplicaSet" | "ReplicationController" | "StatefulSet" => {
            Some("spec/template")
        }
        "CronJob" => Some("spec/jobTemplate/spec/template"),
        _ => None,
    }
}
