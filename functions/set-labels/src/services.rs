//! The Services that must not gain a selector.

use std::collections::HashSet;

use krm_sdk::KubeObject;
use krm_sdk::yaml::NodeRef;

/// The namespaces and names of the Services whose endpoints are written by hand. With a selector, the cluster would
/// overwrite those.
pub(crate) struct ManualServices(HashSet<(Option<String>, String)>);

impl ManualServices {
    pub(crate) fn among(items: &[KubeObject]) -> Self {
        let served = items.iter().filter_map(|item| {
            let service = match item.kind() {
                "Endpoints" if item.group().is_empty() => item.name(),
                "EndpointSlice" if item.group() == "discovery.k8s.io" => {
                    item.label("kubernetes.io/service-name")?
                }
                _ => return None,
            };
            (!item.is_local_config()).then(|| key(item, service))
        });
        Self(served.collect())
    }

    pub(crate) fn must_stay_without_selector(&self, item: &KubeObject) -> bool {
        let is_unset = |selector: NodeRef<'_>| {
            selector.is_null() || selector.is_mapping() && selector.is_empty()
        };
        let field = |key| item.root().get("spec")?.get(key);
        item.is("", "Service")
            && field("selector").is_none_or(is_unset)
            && (field("type").and_then(NodeRef::text) == Some("ExternalName")
                || self.0.contains(&key(item, item.name())))
    }
}

fn key(item: &KubeObject, service: &str) -> (Option<String>, String) {
    (
        item.namespace()
            .filter(|namespace| !namespace.is_empty())
            .map(str::to_owned),
        service.to_owned(),
    )
}
