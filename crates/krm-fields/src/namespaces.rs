//! Where resources name the namespace of something else.

use krm_core::KubeObject;
use krm_core::yaml::{NodeRef, Path};

use crate::Walk;

/// The subjects of a role binding. Each is a map that may have a `namespace`.
pub fn subjects(item: &KubeObject) -> Vec<Path> {
    if !matches!(item.kind(), "RoleBinding" | "ClusterRoleBinding") {
        return Vec::new();
    }
    let mut subjects = Walk::LENIENT.sites(item, "subjects[]").unwrap_or_default();
    subjects.retain(|subject| item.at(subject).is_some_and(NodeRef::is_mapping));
    subjects
}

/// The field, perhaps absent, for the namespace of the Service that serves an API or converts a custom resource.
pub fn of_backing_service(item: &KubeObject) -> Option<Path> {
    let converts_by_webhook =
        || item.at("spec.conversion.strategy").and_then(NodeRef::text) == Some("Webhook");
    let service = Path::from(match item.kind() {
        "APIService" if item.group() == "apiregistration.k8s.io" => "spec.service",
        "CustomResourceDefinition"
            if item.group() == "apiextensions.k8s.io" && converts_by_webhook() =>
        {
            "spec.conversion.webhook.clientConfig.service"
        }
        _ => return None,
    });
    item.at(&service)?
        .get("name")
        .filter(|name| !name.is_null())
        .map(|_| service.with("namespace"))
}
