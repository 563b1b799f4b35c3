//! The defaults of workloads, outside their pod templates.

use serde_json::{Map, Value as Json};

use super::PLACEHOLDER_UID;
use crate::edit::{elements_mut, fill, fill_at, set};

pub(super) fn fill_in(go_type: &str, value: &mut Json) {
    let fill_in_spec: fn(&mut Json) = match go_type {
        "apps.v1.Deployment" => deployment,
        "apps.v1.StatefulSet" => stateful_set,
        "apps.v1.ReplicaSet" => |spec| fill(spec, "replicas", 1),
        "batch.v1.CronJob" => cron_job,
        "apps.v1.DaemonSet" => {
            let annotation = "deprecated.daemonset.template.generation";
            fill_at(value, &["metadata", "annotations", annotation], "1");
            daemon_set
        }
        "batch.v1.Job" => {
            label_job(value);
            job
        }
        "core.v1.ReplicationController" => {
            inherit_template_labels(value);
            replication_controller
        }
        "batch.v1.PodFailurePolicyOnPodConditionsPattern" if value["status"] == "" => {
            set(value, "status", "True");
            return;
        }
        _ => return,
    };
    if let Some(spec) = value.get_mut("spec") {
        fill_in_spec(spec);
    }
}

fn deployment(spec: &mut Json) {
    fill(spec, "replicas", 1);
    fill(spec, "revisionHistoryLimit", 10);
    fill(spec, "progressDeadlineSeconds", 600);
    fill_at(spec, &["strategy", "type"], "RollingUpdate");
    if spec["strategy"]["type"] == "RollingUpdate" {
        for key in ["maxSurge", "maxUnavailable"] {
            fill_at(spec, &["strategy", "rollingUpdate", key], "25%");
        }
    }
}

fn daemon_set(spec: &mut Json) {
    fill(spec, "revisionHistoryLimit", 10);
    fill_at(spec, &["updateStrategy", "type"], "RollingUpdate");
    if spec["updateStrategy"]["type"] == "RollingUpdate" {
        for (key, pods) in [("maxSurge", 0), ("maxUnavailable", 1)] {
            fill_at(spec, &["updateStrategy", "rollingUpdate", key], pods);
        }
    }
}

fn stateful_set(spec: &mut Json) {
    fill(spec, "replicas", 1);
    fill(spec, "revisionHistoryLimit", 10);
    fill(spec, "podManagementPolicy", "OrderedReady");
    for key in ["whenDeleted", "whenScaled"] {
        let path = ["persistentVolumeClaimRetentionPolicy", key];
        fill_at(spec, &path, "Retain");
    }
    if let Some(strategy) = spec.get_mut("updateStrategy") {
        if strategy.get("type").is_none() {
            set(strategy, "type", "RollingUpdate");
            fill(strategy, "rollingUpdate", Map::new());
        }
        if let Some(rolling) = strategy.get_mut("rollingUpdate") {
            fill(rolling, "partition", 0);
        }
    }
    for claim in elements_mut(spec, "volumeClaimTemplates") {
        set(claim, "apiVersion", "v1");
        set(claim, "kind", "PersistentVolumeClaim");
    }
}

fn replication_controller(spec: &mut Json) {
    fill(spec, "replicas", 1);
    if let Some(labels) = spec["template"]["metadata"].get("labels").cloned() {
        fill(spec, "selector", labels);
    }
}

fn cron_job(spec: &mut Json) {
    fill(spec, "concurrencyPolicy", "Allow");
    fill(spec, "suspend", false);
    fill(spec, "successfulJobsHistoryLimit", 3);
    fill(spec, "failedJobsHistoryLimit", 1);
}

fn job(spec: &mut Json) {
    if spec.get("parallelism").is_none() {
        fill(spec, "completions", 1);
    }
    fill(spec, "parallelism", 1);
    fill(spec, "completionMode", "NonIndexed");
    fill(spec, "manualSelector", false);
    fill(spec, "suspend", false);
    match spec.get("backoffLimitPerIndex") {
        Some(_) => fill(spec, "backoffLimit", i32::MAX),
        None => fill(spec, "backoffLimit", 6),
    }
    match spec.get("podFailurePolicy") {
        Some(_) => fill(spec, "podReplacementPolicy", "Failed"),
        None => fill(spec, "podReplacementPolicy", "TerminatingOrFailed"),
    }
}

fn label_job(job: &mut Json) {
    let has_template_labels = job["spec"]["template"]["metadata"].get("labels").is_some();
    if job["spec"]["manualSelector"] != true {
        let name = job["metadata"]["name"].as_str().unwrap_or("").to_owned();
        if let Some(template) = job.pointer_mut("/spec/template") {
            label_as_part_of_job(template, &name);
        }
        let key = "batch.kubernetes.io/controller-uid";
        let path = ["spec", "selector", "matchLabels", key];
        fill_at(job, &path, PLACEHOLDER_UID);
    }
    // In Go the two share one map, so the Job also gets the labels that were just added.
    if has_template_labels {
        inherit_template_labels(job);
    }
}

/// Gives a Pod or its template the labels by which a Job finds its Pods.
pub(crate) fn label_as_part_of_job(pod: &mut Json, job_name: &str) {
    for (key, value) in [
        ("batch.kubernetes.io/controller-uid", PLACEHOLDER_UID),
        ("batch.kubernetes.io/job-name", job_name),
        ("controller-uid", PLACEHOLDER_UID),
        ("job-name", job_name),
    ] {
        fill_at(pod, &["metadata", "labels", key], value);
    }
}

/// A workload without labels gets those of its template.
fn inherit_template_labels(workload: &mut Json) {
    let labels = workload["spec"]["template"]["metadata"].get("labels");
    if let Some(labels) = labels.cloned() {
        fill_at(workload, &["metadata", "labels"], labels);
    }
}
