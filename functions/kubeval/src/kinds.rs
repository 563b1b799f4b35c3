//! The kinds whose schemas the Go function has built in, and kubeconform does not.

use krm_sdk::KubeObject;

/// What Kubernetes 1.19 or 1.20 had and later releases removed, as a group, versions and kinds.
const REMOVED: &[(&str, &[&str], &[&str])] = &[
    (
        "admissionregistration.k8s.io",
        &["v1beta1"],
        &[
            "MutatingWebhookConfiguration",
            "ValidatingWebhookConfiguration",
        ],
    ),
    (
        "apiextensions.k8s.io",
        &["v1beta1"],
        &["CustomResourceDefinition"],
    ),
    ("apiregistration.k8s.io", &["v1beta1"], &["APIService"]),
    (
        "autoscaling",
        &["v2beta1", "v2beta2"],
        &["HorizontalPodAutoscaler"],
    ),
    ("batch", &["v1beta1", "v2alpha1"], &["CronJob"]),
    (
        "certificates.k8s.io",
        &["v1beta1"],
        &["CertificateSigningRequest"],
    ),
    ("coordination.k8s.io", &["v1beta1"], &["Lease"]),
    ("discovery.k8s.io", &["v1beta1"], &["EndpointSlice"]),
    ("events.k8s.io", &["v1beta1"], &["Event"]),
    ("extensions", &["v1beta1"], &["Ingress"]),
    (
        "flowcontrol.apiserver.k8s.io",
        &["v1alpha1", "v1beta1"],
        &["FlowSchema", "PriorityLevelConfiguration"],
    ),
    (
        "networking.k8s.io",
        &["v1beta1"],
        &["Ingress", "IngressClass"],
    ),
    ("node.k8s.io", &["v1alpha1", "v1beta1"], &["RuntimeClass"]),
    (
        "policy",
        &["v1beta1"],
        &["PodDisruptionBudget", "PodSecurityPolicy"],
    ),
    (
        "rbac.authorization.k8s.io",
        &["v1alpha1", "v1beta1"],
        &["ClusterRole", "ClusterRoleBinding", "Role", "RoleBinding"],
    ),
    (
        "scheduling.k8s.io",
        &["v1alpha1", "v1beta1"],
        &["PriorityClass"],
    ),
    ("settings.k8s.io", &["v1alpha1"], &["PodPreset"]),
    (
        "storage.k8s.io",
        &["v1beta1"],
        &["CSIDriver", "CSINode", "StorageClass", "VolumeAttachment"],
    ),
];

pub(crate) fn was_built_in(object: &KubeObject) -> bool {
    is_of_config_connector(object) || is_of_gke(object) || is_removed(object)
}

pub(crate) fn is_of_config_connector(object: &KubeObject) -> bool {
    object.group().ends_with(".cnrm.cloud.google.com")
}

fn is_of_gke(object: &KubeObject) -> bool {
    object.group() == "cloud.google.com" || object.group().ends_with(".gke.io")
}

fn is_removed(object: &KubeObject) -> bool {
    REMOVED.iter().any(|(group, versions, kinds)| {
        *group == object.group()
            && versions.contains(&object.version())
            && kinds.contains(&object.kind())
    })
}
