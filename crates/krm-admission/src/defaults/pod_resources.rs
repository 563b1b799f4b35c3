//! A Pod's requests and its class of service, which follow from its limits.

use serde_json::Value as Json;

use crate::edit::{elements, elements_mut, entries, fill_at};
use crate::quantity::Quantity;

const CPU_AND_MEMORY: [&str; 2] = ["cpu", "memory"];

/// A limit without a request is also the request.
pub(super) fn request_the_limits(spec: &mut Json) {
    for key in ["containers", "initContainers"] {
        for container in elements_mut(spec, key) {
            request_own_limits(container);
        }
    }
    if spec["resources"].get("limits").is_some() {
        for name in CPU_AND_MEMORY {
            if let Some(total) = total_request(spec, name) {
                fill_at(spec, &["resources", "requests", name], total.to_string());
            }
        }
        request_own_limits(spec);
    }
}

fn request_own_limits(holder: &mut Json) {
    let limits = holder["resources"]["limits"].clone();
    for (name, limit) in entries(&limits) {
        fill_at(holder, &["resources", "requests", name], limit.clone());
    }
}

/// The most that the containers request at one time. Init containers run one after another, but
/// those that restart keep running.
fn total_request(spec: &Json, name: &str) -> Option<Quantity> {
    let request = |container: &Json| Quantity::read(&container["resources"]["requests"][name]);
    let nanos = |container: &Json| request(container).map_or(0, |quantity| quantity.nanos);
    let (mut running, mut peak) = (0_i128, 0_i128);
    for container in elements(&spec["initContainers"]) {
        let with_this = running.saturating_add(nanos(container));
        peak = peak.max(with_this);
        if container["restartPolicy"] == "Always" {
            running = with_this;
        }
    }
    for container in elements(&spec["containers"]) {
        running = running.saturating_add(nanos(container));
    }
    let first = all_containers(spec).find_map(request)?;
    Some(first.with_nanos(peak.max(running)))
}

fn all_containers(spec: &Json) -> impl Iterator<Item = &Json> {
    let containers = elements(&spec["containers"]).iter();
    containers.chain(elements(&spec["initContainers"]))
}

pub(super) fn quality_of_service(spec: &Json) -> &'static str {
    let holders = match spec.get("resources") {
        Some(_) => vec![spec],
        None => all_containers(spec).collect(),
    };
    let (mut has_any, mut is_guaranteed) = (false, true);
    for holder in holders {
        for name in CPU_AND_MEMORY {
            let amount = |key: &str| {
                Quantity::read(&holder["resources"][key][name]).map_or(0, |found| found.nanos)
            };
            let (request, limit) = (amount("requests"), amount("limits"));
            has_any |= request > 0 || limit > 0;
            is_guaranteed &= limit > 0 && request == limit;
        }
    }
    match (has_any, is_guaranteed) {
        (false, _) => "BestEffort",
        (true, true) => "Guaranteed",
        (true, false) => "Burstable",
    }
}
