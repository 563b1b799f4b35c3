//! The defaults of a Service. Its addresses and node ports are a cluster's to choose.

use serde_json::Value as Json;

use crate::edit::{fill, fill_at, remove, set};

pub(super) fn service(service: &mut Json) {
    let Some(spec) = service.get_mut("spec") else {
        return;
    };
    fill(spec, "type", "ClusterIP");
    fill(spec, "sessionAffinity", "None");
    if spec["sessionAffinity"] == "ClientIP" {
        let timeout = ["sessionAffinityConfig", "clientIP", "timeoutSeconds"];
        fill_at(spec, &timeout, 10_800);
    } else {
        remove(spec, "sessionAffinityConfig");
    }
    if spec["type"] == "ExternalName" {
        return;
    }
    fill(spec, "internalTrafficPolicy", "Cluster");
    if spec["type"] != "ClusterIP" || spec.get("externalIPs").is_some() {
        fill(spec, "externalTrafficPolicy", "Cluster");
    }
    if spec["type"] == "LoadBalancer" {
        fill(spec, "allocateLoadBalancerNodePorts", true);
    }
    if let Some(address) = spec.get("clusterIP").cloned() {
        fill(spec, "clusterIPs", vec![address]);
    }
    if spec["clusterIP"] == "None" && spec.get("selector").is_none() {
        fill(spec, "ipFamilyPolicy", "RequireDualStack");
    } else {
        fill(spec, "ipFamilyPolicy", "SingleStack");
    }
}

pub(super) fn port(port: &mut Json) {
    fill(port, "protocol", "TCP");
    if port["targetPort"] == 0 || port["targetPort"] == "" {
        let number = port["port"].clone();
        set(port, "targetPort", number);
    }
}
