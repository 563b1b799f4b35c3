//! The defaults of Kubernetes 1.34, by the Go type that they belong to.
//!
//! A struct gets its defaults after its fields have got theirs, and after its empty fields have
//! been dropped. tests/hosts/test_policy_view.py compares the outcome with a real API server.

mod app_armor;
mod creation;
mod others;
mod pod_parts;
mod pod_resources;
mod pod_selectors;
mod pods;
mod services;
mod workloads;

use serde_json::Value as Json;

pub(crate) use self::creation::{forget_deletion, prepare_for_creation};
pub(crate) use self::pods::tolerate;
pub(crate) use self::workloads::label_as_part_of_job;

/// Stands for the random `uid` of a resource, where other fields repeat that.
pub(crate) const PLACEHOLDER_UID: &str = "00000000-0000-0000-0000-000000000000";

pub(crate) fn fill_in(go_type: &str, value: &mut Json) {
    match go_type {
        "core.v1.Pod" => pods::pod(value),
        "core.v1.Service" => services::service(value),
        "core.v1.ServicePort" => services::port(value),
        _ => {
            pod_parts::fill_in(go_type, value);
            workloads::fill_in(go_type, value);
            others::fill_in(go_type, value);
        }
    }
}
