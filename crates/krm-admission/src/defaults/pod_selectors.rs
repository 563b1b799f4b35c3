//! A Pod's `matchLabelKeys`, which the API server turns into requirements of its selectors.

use serde_json::{Value as Json, json};

use crate::edit::{append, elements, elements_mut};

pub(super) fn add_label_keys(spec: &mut Json, labels: &Json) {
    for constraint in elements_mut(spec, "topologySpreadConstraints") {
        add_to_selector(constraint, labels);
    }
    for path in ["/affinity/podAffinity", "/affinity/podAntiAffinity"] {
        let Some(affinity) = spec.pointer_mut(path) else {
            continue;
        };
        for term in elements_mut(affinity, "requiredDuringSchedulingIgnoredDuringExecution") {
            add_to_selector(term, labels);
        }
        for entry in elements_mut(affinity, "preferredDuringSchedulingIgnoredDuringExecution") {
            if let Some(term) = entry.get_mut("podAffinityTerm") {
                add_to_selector(term, labels);
            }
        }
    }
}

fn add_to_selector(term: &mut Json, labels: &Json) {
    for (list, operator) in [("matchLabelKeys", "In"), ("mismatchLabelKeys", "NotIn")] {
        let keys = term[list].clone();
        for key in elements(&keys).iter().filter_map(Json::as_str) {
            if let (Some(value), Some(selector)) = (labels.get(key), term.get_mut("labelSelector"))
            {
                let requirement = json!({"key": key, "operator": operator, "values": [value]});
                append(selector, "matchExpressions", requirement);
            }
        }
    }
}
