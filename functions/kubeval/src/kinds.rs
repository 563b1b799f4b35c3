//! The kinds whose schemas the Go function has built in, and kubeconform does not.

use krm_sdk::KubeObject;

/// What Kubernetes 1.19 or 1.20 had and later releases removed, as `apiVersion/Kind`.
const REMOVED: &[&str] = &[
    "admissionregistration.k8s.io/v1beta1/MutatingWebhookConfiguration",
    "admissionregistration.k8s.io/v1beta1/ValidatingWebhookConfiguration",
    "apiextensions.k8s.io/v1beta1/CustomResourceDefinition",
    "apiregistration.k8s.io/v1beta1/APIService",
    "autoscaling/v2beta1/HorizontalPodAutoscaler",
    "autoscaling/v2beta2/HorizontalPodAutoscaler",
    "batch/v1beta1/CronJob",
    "batch/v2alpha1/CronJob",
    "certificates.k8s.io/v1beta1/CertificateSigningRequest",
    "coordination.k8s.io/v1beta1/Lease",
    "discovery.k8s.io/v1beta1/EndpointSlice",
    "events.k8s.io/v1beta1/Event",
    "extensions/v1beta1/Ingress",
    "flowcontrol.apiserver.k8s.io/v1alpha1/FlowSchema",
    "flowcontrol.apiserver.k8s.io/v1alpha1/PriorityLevelConfiguration",
    "flowcontrol.apiserver.k8s.io/v1beta1/FlowSchema",
    "flowcontrol.apiserver.k8s.io/v1beta1/PriorityLevelConfiguration",
    "networking.k8s.io/v1beta1/Ingress",
    "networking.k8s.io/v1beta1/IngressClass",
    "node.k8s.io/v1alpha1/RuntimeClass",
    "node.k8s.io/v1beta1/RuntimeClass",
    "policy/v1beta1/PodDisruptionBudget",
    "policy/v1beta1/PodSecurityPolicy",
    "rbac.authorization.k8s.io/v1alpha1/ClusterRole",
    "rbac.authorization.k8s.io/v1alpha1/ClusterRoleBinding",
    "rbac.authorization.k8s.io/v1alpha1/Role",
    "rbac.authorization.k8s.io/v1alpha1/RoleBinding",
    "rbac.authorization.k8s.io/v1beta1/ClusterRole",
    "rbac.authorization.k8s.io/v1beta1/ClusterRoleBinding",
    "rbac.authorization.k8s.io/v1beta1/Role",
    "rbac.authorization.k8s.io/v1beta1/RoleBinding",
    "scheduling.k8s.io/v1alpha1/PriorityClass",
    "scheduling.k8s.io/v1beta1/PriorityClass",
    "settings.k8s.io/v1alpha1/PodPreset",
    "storage.k8s.io/v1beta1/CSIDriver",
    "storage.k8s.io/v1beta1/CSINode",
    "storage.k8s.io/v1beta1/StorageClass",
    "storage.k8s.io/v1beta1/VolumeAttachment",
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
    let own = Some((object.api_version(), object.kind()));
    REMOVED.iter().any(|entry| entry.rsplit_once('/') == own)
}
