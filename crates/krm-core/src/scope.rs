//! Which of the kinds that Kubernetes defines live in a namespace.

/// Whether the resources of a kind live in a namespace.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// Each resource lives in a namespace, as a Deployment does.
    Namespaced,
    /// The resources belong to the whole cluster, as a ClusterRole does.
    Cluster,
}

impl Scope {
    /// The scope of a built-in kind, in any version; `None` for a custom resource.
    pub fn of(group: &str, kind: &str) -> Option<Self> {
        use Scope::{Cluster, Namespaced};
        Some(match (group, kind) {
            ("", "Binding" | "ConfigMap" | "Endpoints" | "Event" | "LimitRange") => Namespaced,
            ("", "PersistentVolumeClaim" | "Pod" | "PodTemplate") => Namespaced,
            ("", "ReplicationController" | "ResourceQuota" | "Secret" | "Service") => Namespaced,
            ("", "ServiceAccount") => Namespaced,
            ("", "ComponentStatus" | "Namespace" | "Node" | "PersistentVolume") => Cluster,
            ("admissionregistration.k8s.io", "MutatingAdmissionPolicy") => Cluster,
            ("admissionregistration.k8s.io", "MutatingAdmissionPolicyBinding") => Cluster,
            ("admissionregistration.k8s.io", "MutatingWebhookConfiguration") => Cluster,
            ("admissionregistration.k8s.io", "ValidatingAdmissionPolicy") => Cluster,
            ("admissionregistration.k8s.io", "ValidatingAdmissionPolicyBinding") => Cluster,
            ("admissionregistration.k8s.io", "ValidatingWebhookConfiguration") => Cluster,
            ("apiextensions.k8s.io", "CustomResourceDefinition") => Cluster,
            ("apiregistration.k8s.io", "APIService") => Cluster,
            ("apps", "ControllerRevision" | "DaemonSet" | "Deployment") => Namespaced,
            ("apps", "ReplicaSet" | "StatefulSet") => Namespaced,
            ("autoscaling", "HorizontalPodAutoscaler" | "Scale") => Namespaced,
            ("batch", "CronJob" | "Job") => Namespaced,
            ("certificates.k8s.io", "CertificateSigningRequest" | "ClusterTrustBundle") => Cluster,
            ("coordination.k8s.io", "Lease") => Namespaced,
            ("discovery.k8s.io", "EndpointSlice") => Namespaced,
            ("events.k8s.io", "Event") => Namespaced,
            ("extensions", "DaemonSet" | "Deployment" | "Ingress" | "NetworkPolicy") => Namespaced,
            ("extensions", "ReplicaSet") => Namespaced,
            ("extensions", "PodSecurityPolicy") => Cluster,
            ("flowcontrol.apiserver.k8s.io", "FlowSchema") => Cluster,
            ("flowcontrol.apiserver.k8s.io", "PriorityLevelConfiguration") => Cluster,
            ("networking.k8s.io", "Ingress" | "NetworkPolicy") => Namespaced,
            ("networking.k8s.io", "IPAddress" | "IngressClass" | "ServiceCIDR") => Cluster,
            ("node.k8s.io", "RuntimeClass") => Cluster,
            ("policy", "PodDisruptionBudget") => Namespaced,
            ("policy", "PodSecurityPolicy") => Cluster,
            ("rbac.authorization.k8s.io", "Role" | "RoleBinding") => Namespaced,
            ("rbac.authorization.k8s.io", "ClusterRole" | "ClusterRoleBinding") => Cluster,
            ("resource.k8s.io", "ResourceClaim" | "ResourceClaimTemplate") => Namespaced,
            ("resource.k8s.io", "DeviceClass" | "ResourceSlice") => Cluster,
            ("scheduling.k8s.io", "PriorityClass") => Cluster,
            ("storage.k8s.io", "CSIStorageCapacity") => Namespaced,
            ("storage.k8s.io", "CSIDriver" | "CSINode" | "StorageClass") => Cluster,
            ("storage.k8s.io", "VolumeAttachment" | "VolumeAttributesClass") => Cluster,
            _ => return None,
        })
    }
}
