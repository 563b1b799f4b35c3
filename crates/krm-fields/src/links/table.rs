//! The table of reference fields. A path is keys joined by `/`, and enters every list on its way.

use super::reference::{Form, Policy};

/// What a field names.
#[derive(Clone, Copy, Debug)]
pub(super) enum Names {
    /// This built-in kind.
    BuiltIn(&'static str),
    /// This built-in kind, and nothing if the `kind` beside the name is another.
    OnlyKind(&'static str),
    /// This group and kind.
    Custom(&'static str, &'static str),
    /// What the `kind` and the group beside the name say. These are the defaults.
    Typed(Option<(&'static str, &'static str)>),
    /// What the `resources` of its RBAC rule say.
    RuleResources,
    /// The `paramKind` of the policy that its binding names.
    Parameters,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Row {
    pub(super) path: &'static str,
    pub(super) names: Names,
    pub(super) form: Form,
    pub(super) policy: Policy,
}

const fn row(path: &'static str, names: Names) -> Row {
    Row {
        path,
        names,
        form: Form::Name,
        policy: Policy::UnlessMarked,
    }
}

const fn to(kind: &'static str, path: &'static str) -> Row {
    row(path, Names::BuiltIn(kind))
}

/// A row that kustomize has too.
const fn classic(kind: &'static str, path: &'static str) -> Row {
    to(kind, path).always()
}

const fn typed(path: &'static str) -> Row {
    row(path, Names::Typed(None))
}

const fn typed_or(group: &'static str, kind: &'static str, path: &'static str) -> Row {
    row(path, Names::Typed(Some((group, kind))))
}

/// A Secret as a map of `name` and `namespace`.
const fn secret_map(path: &'static str) -> Row {
    to("Secret", path).namespaced()
}

impl Row {
    const fn written(self, form: Form) -> Self {
        Self { form, ..self }
    }

    const fn namespaced(self) -> Self {
        self.written(Form::Beside("namespace"))
    }

    const fn needs_namespace(self) -> Self {
        self.written(Form::BesideRequired)
    }

    const fn qualified(self) -> Self {
        self.written(Form::Qualified)
    }

    const fn always(self) -> Self {
        Self {
            policy: Policy::Always,
            ..self
        }
    }

    const fn never(self) -> Self {
        Self {
            policy: Policy::Never,
            ..self
        }
    }
}

const RBAC: &str = "rbac.authorization.k8s.io";
const GATEWAY: &str = "gateway.networking.k8s.io";
const CERT_MANAGER: &str = "cert-manager.io";
const MONITORING: &str = "monitoring.coreos.com";

pub(super) const CONTAINER_LISTS: [&str; 3] =
    ["containers", "initContainers", "ephemeralContainers"];

pub(super) const IN_CONTAINER: &[Row] = &[
    classic("ConfigMap", "env/valueFrom/configMapKeyRef/name"),
    classic("ConfigMap", "envFrom/configMapRef/name"),
    classic("Secret", "env/valueFrom/secretKeyRef/name"),
    classic("Secret", "envFrom/secretRef/name"),
];

/// The places of a claim's spec, under a pod's spec.
pub(super) const CLAIM_IN_POD: &str = "volumes/ephemeral/volumeClaimTemplate/spec";

pub(super) const IN_CLAIM_SPEC: &[Row] = &[
    classic("PersistentVolume", "volumeName"),
    classic("StorageClass", "storageClassName"),
    to("VolumeAttributesClass", "volumeAttributesClassName"),
    typed("dataSource/name"),
    typed("dataSourceRef/name").namespaced(),
];

#[rustfmt::skip]
pub(super) const IN_POD_SPEC: &[Row] = &[
    classic("ConfigMap", "volumes/configMap/name"),
    classic("ConfigMap", "volumes/projected/sources/configMap/name"),
    classic("Secret", "volumes/secret/secretName"),
    classic("Secret", "volumes/projected/sources/secret/name"),
    classic("Secret", "imagePullSecrets/name"),
    classic("ServiceAccount", "serviceAccountName"),
    classic("PersistentVolumeClaim", "volumes/persistentVolumeClaim/claimName"),
    classic("PriorityClass", "priorityClassName"),
    to("ServiceAccount", "serviceAccount"),
    to("RuntimeClass", "runtimeClassName"),
    to("Service", "subdomain"),
    to("Node", "nodeName"),
    to("ResourceClaim", "resourceClaims/resourceClaimName"),
    to("ResourceClaimTemplate", "resourceClaims/resourceClaimTemplateName"),
    to("ClusterTrustBundle", "volumes/projected/sources/clusterTrustBundle/name"),
    to("Endpoints", "volumes/glusterfs/endpoints"),
    to("Secret", "volumes/azureFile/secretName"),
    to("Secret", "volumes/cephfs/secretRef/name"),
    to("Secret", "volumes/cinder/secretRef/name"),
    to("Secret", "volumes/csi/nodePublishSecretRef/name"),
    to("Secret", "volumes/flexVolume/secretRef/name"),
    to("Secret", "volumes/iscsi/secretRef/name"),
    to("Secret", "volumes/rbd/secretRef/name"),
    to("Secret", "volumes/scaleIO/secretRef/name"),
    to("Secret", "volumes/storageos/secretRef/name"),
    // A driver reports its own name, so a new name in these fields would not help.
    to("CSIDriver", "volumes/csi/driver").never(),
];

/// The fields of every resource, from its `metadata`. kpt's annotations have a reader of their own.
#[rustfmt::skip]
pub(super) const IN_METADATA: &[Row] = &[
    typed("ownerReferences/name"),
    row(r"annotations/cert-manager.io\/inject-ca-from", Names::Custom(CERT_MANAGER, "Certificate")).qualified(),
    to("Secret", r"annotations/cert-manager.io\/inject-ca-from-secret").qualified(),
];

/// The rows of some kinds. Without a group they apply to a kind of that name in any group.
pub(super) struct KindRows {
    pub(super) group: Option<&'static str>,
    pub(super) kinds: &'static [&'static str],
    pub(super) rows: &'static [Row],
}

const fn kinds(kinds: &'static [&'static str], rows: &'static [Row]) -> KindRows {
    KindRows {
        group: None,
        kinds,
        rows,
    }
}

const fn in_group(
    group: &'static str,
    kinds: &'static [&'static str],
    rows: &'static [Row],
) -> KindRows {
    KindRows {
        group: Some(group),
        kinds,
        rows,
    }
}

/// The kinds that hold the spec of a claim, and where.
pub(super) const CLAIM_SPECS: [(&str, &str); 2] = [
    ("PersistentVolumeClaim", "spec"),
    ("StatefulSet", "spec/volumeClaimTemplates/spec"),
];

const SUBJECTS: Row = row("subjects/name", Names::OnlyKind("ServiceAccount"))
    .needs_namespace()
    .always();

#[rustfmt::skip]
pub(super) const BY_KIND: &[KindRows] = &[
    kinds(&["APIService"], &[classic("Service", "spec/service/name").needs_namespace()]),
    kinds(&["CustomResourceDefinition"], &[
        to("Service", "spec/conversion/webhook/clientConfig/service/name").needs_namespace(),
        to("Service", "spec/conversion/webhookClientConfig/service/name").needs_namespace(),
    ]),
    kinds(&["MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"], &[
        classic("Service", "webhooks/clientConfig/service/name").needs_namespace(),
    ]),
    kinds(&["ValidatingAdmissionPolicyBinding"], &[
        classic("ValidatingAdmissionPolicy", "spec/policyName"),
        row("spec/paramRef/name", Names::Parameters).namespaced(),
    ]),
    kinds(&["MutatingAdmissionPolicyBinding"], &[
        to("MutatingAdmissionPolicy", "spec/policyName"),
        row("spec/paramRef/name", Names::Parameters).namespaced(),
    ]),
    kinds(&["Role", "ClusterRole"], &[row("rules/resourceNames", Names::RuleResources)]),
    kinds(&["RoleBinding"], &[SUBJECTS, typed_or(RBAC, "Role", "roleRef/name").always()]),
    kinds(&["ClusterRoleBinding"], &[SUBJECTS, typed_or(RBAC, "ClusterRole", "roleRef/name").always()]),
    kinds(&["ServiceAccount"], &[classic("Secret", "imagePullSecrets/name"), secret_map("secrets/name")]),
    kinds(&["Secret"], &[to("ServiceAccount", r"metadata/annotations/kubernetes.io\/service-account.name")]),
    kinds(&["FlowSchema"], &[
        to("PriorityLevelConfiguration", "spec/priorityLevelConfiguration/name"),
        to("ServiceAccount", "spec/rules/subjects/serviceAccount/name").namespaced(),
    ]),
    kinds(&["HorizontalPodAutoscaler"], &[
        typed_or("apps", "Deployment", "spec/scaleTargetRef/name").always(),
        typed("spec/metrics/object/describedObject/name"),
    ]),
    kinds(&["StatefulSet"], &[classic("Service", "spec/serviceName")]),
    kinds(&["ResourceQuota"], &[to("PriorityClass", "spec/scopeSelector/matchExpressions/values")]),
    kinds(&["Node"], &[classic("ConfigMap", "spec/configSource/configMap/name").needs_namespace()]),
    kinds(&["PersistentVolume", "PersistentVolumeClaim"], &[
        to("StorageClass", r"metadata/annotations/volume.beta.kubernetes.io\/storage-class"),
    ]),
    kinds(&["Endpoints"], &[
        // They belong to the Service of their own name, which is not ours to change.
        to("Service", "metadata/name").never(),
        typed("subsets/addresses/targetRef/name").namespaced(),
        typed("subsets/notReadyAddresses/targetRef/name").namespaced(),
    ]),
    kinds(&["EndpointSlice"], &[
        to("Service", r"metadata/labels/kubernetes.io\/service-name"),
        typed("endpoints/targetRef/name").namespaced(),
    ]),
    kinds(&["Ingress"], &[
        classic("Service", "spec/rules/http/paths/backend/service/name"),
        classic("Service", "spec/rules/http/paths/backend/serviceName"),
        classic("Service", "spec/defaultBackend/service/name"),
        classic("Service", "spec/backend/serviceName"),
        classic("IngressClass", "spec/ingressClassName"),
        classic("Secret", "spec/tls/secretName"),
        typed("spec/rules/http/paths/backend/resource/name"),
        typed("spec/defaultBackend/resource/name"),
        classic("ConfigMap", r"metadata/annotations/nginx.ingress.kubernetes.io\/fastcgi-params-configmap").qualified(),
        classic("Secret", r"metadata/annotations/ingress.kubernetes.io\/auth-secret").qualified(),
        classic("Secret", r"metadata/annotations/nginx.ingress.kubernetes.io\/auth-secret").qualified(),
        classic("Secret", r"metadata/annotations/nginx.ingress.kubernetes.io\/auth-tls-secret").qualified(),
        to("Secret", r"metadata/annotations/nginx.ingress.kubernetes.io\/proxy-ssl-secret").qualified(),
        to("Service", r"metadata/annotations/nginx.ingress.kubernetes.io\/default-backend").never(),
        row(r"metadata/annotations/cert-manager.io\/issuer", Names::Custom(CERT_MANAGER, "Issuer")),
        row(r"metadata/annotations/cert-manager.io\/cluster-issuer", Names::Custom(CERT_MANAGER, "ClusterIssuer")),
    ]),
    kinds(&["IngressClass"], &[typed("spec/parameters/name").namespaced()]),
    kinds(&["PersistentVolume"], &[
        classic("StorageClass", "spec/storageClassName"),
        classic("Secret", "spec/azureFile/secretName").written(Form::Beside("secretNamespace")),
        to("PersistentVolumeClaim", "spec/claimRef/name").needs_namespace(),
        to("VolumeAttributesClass", "spec/volumeAttributesClassName"),
        to("Endpoints", "spec/glusterfs/endpoints").written(Form::Beside("endpointsNamespace")),
        to("CSIDriver", "spec/csi/driver").never(),
        secret_map("spec/cephfs/secretRef/name"),
        secret_map("spec/cinder/secretRef/name"),
        secret_map("spec/csi/controllerExpandSecretRef/name"),
        secret_map("spec/csi/controllerPublishSecretRef/name"),
        secret_map("spec/csi/nodeExpandSecretRef/name"),
        secret_map("spec/csi/nodePublishSecretRef/name"),
        secret_map("spec/csi/nodeStageSecretRef/name"),
        secret_map("spec/flexVolume/secretRef/name"),
        secret_map("spec/iscsi/secretRef/name"),
        secret_map("spec/rbd/secretRef/name"),
        secret_map("spec/scaleIO/secretRef/name"),
        secret_map("spec/storageos/secretRef/name"),
    ]),
    kinds(&["StorageClass"], &[
        to("CSIDriver", "provisioner").never(),
        classic("Secret", "parameters/secretName").written(Form::Beside("secretNamespace")),
        classic("Secret", "parameters/adminSecretName").written(Form::Beside("adminSecretNamespace")),
        classic("Secret", "parameters/userSecretName").written(Form::Beside("userSecretNamespace")),
        classic("Secret", "parameters/secretRef"),
        to("Secret", r"parameters/csi.storage.k8s.io\/provisioner-secret-name")
            .written(Form::Beside("csi.storage.k8s.io/provisioner-secret-namespace")),
        to("Secret", r"parameters/csi.storage.k8s.io\/controller-publish-secret-name")
            .written(Form::Beside("csi.storage.k8s.io/controller-publish-secret-namespace")),
        to("Secret", r"parameters/csi.storage.k8s.io\/controller-expand-secret-name")
            .written(Form::Beside("csi.storage.k8s.io/controller-expand-secret-namespace")),
        to("Secret", r"parameters/csi.storage.k8s.io\/node-stage-secret-name")
            .written(Form::Beside("csi.storage.k8s.io/node-stage-secret-namespace")),
        to("Secret", r"parameters/csi.storage.k8s.io\/node-publish-secret-name")
            .written(Form::Beside("csi.storage.k8s.io/node-publish-secret-namespace")),
        to("Secret", r"parameters/csi.storage.k8s.io\/node-expand-secret-name")
            .written(Form::Beside("csi.storage.k8s.io/node-expand-secret-namespace")),
    ]),
    kinds(&["CSIStorageCapacity"], &[to("StorageClass", "storageClassName")]),
    kinds(&["VolumeAttachment"], &[
        to("PersistentVolume", "spec/source/persistentVolumeName"),
        to("Node", "spec/nodeName"),
    ]),
    kinds(&["ResourceClaim"], &[
        to("DeviceClass", "spec/devices/requests/deviceClassName"),
        to("DeviceClass", "spec/devices/requests/exactly/deviceClassName"),
        to("DeviceClass", "spec/devices/requests/firstAvailable/deviceClassName"),
    ]),
    kinds(&["ResourceClaimTemplate"], &[
        to("DeviceClass", "spec/spec/devices/requests/deviceClassName"),
        to("DeviceClass", "spec/spec/devices/requests/exactly/deviceClassName"),
        to("DeviceClass", "spec/spec/devices/requests/firstAvailable/deviceClassName"),
    ]),
    in_group(CERT_MANAGER, &["Certificate"], &[
        typed_or(CERT_MANAGER, "Issuer", "spec/issuerRef/name"),
        to("Service", "spec/dnsNames").written(Form::Host),
    ]),
    in_group(GATEWAY, &["Gateway"], &[
        row("spec/gatewayClassName", Names::Custom(GATEWAY, "GatewayClass")),
        typed_or("", "Secret", "spec/listeners/tls/certificateRefs/name").namespaced(),
    ]),
    in_group(GATEWAY, &["GRPCRoute", "HTTPRoute", "TCPRoute", "TLSRoute", "UDPRoute"], &[
        typed_or(GATEWAY, "Gateway", "spec/parentRefs/name").namespaced(),
        typed_or("", "Service", "spec/rules/backendRefs/name").namespaced(),
        typed_or("", "Service", "spec/rules/filters/requestMirror/backendRef/name").namespaced(),
        typed_or("", "Service", "spec/rules/backendRefs/filters/requestMirror/backendRef/name").namespaced(),
    ]),
    in_group("keda.sh", &["ScaledObject"], &[
        typed_or("apps", "Deployment", "spec/scaleTargetRef/name"),
    ]),
    in_group("networking.istio.io", &["DestinationRule", "VirtualService"], &[
        to("Service", "spec/host").never(),
        to("Service", "spec/http/mirror/host").never(),
        to("Service", "spec/http/route/destination/host").never(),
        to("Service", "spec/tcp/route/destination/host").never(),
        to("Service", "spec/tls/route/destination/host").never(),
    ]),
    in_group(MONITORING, &["Alertmanager", "Prometheus", "PrometheusAgent", "ThanosRuler"], &[
        to("ServiceAccount", "spec/serviceAccountName"),
        to("Service", "spec/alerting/alertmanagers/name").namespaced(),
    ]),
];
