//! The fields in which one resource names another.

use krm_sdk::KubeObject;
use krm_sdk::yaml::{NodeRef, Path};

use self::Beside::{Kind, KindAndNamespace, Namespace, Nothing};
use crate::{Walk, pods};

/// A field that holds the name of a built-in kind.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reference {
    /// The kind that it names.
    pub kind: &'static str,
    /// The field, which is a scalar.
    pub name: Path,
    /// The field beside it, perhaps absent, that says where to look. Most references have none.
    pub namespace: Option<Path>,
}

/// What else the map that holds a name may say of the target.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Beside {
    Nothing,
    Kind,
    Namespace,
    KindAndNamespace,
}

/// The kind that is named, the path of the name, and what is beside it.
type Row = (&'static str, &'static str, Beside);

const IN_CONTAINER: &[Row] = &[
    ("ConfigMap", "env/valueFrom/configMapKeyRef/name", Nothing),
    ("ConfigMap", "envFrom/configMapRef/name", Nothing),
    ("Secret", "env/valueFrom/secretKeyRef/name", Nothing),
    ("Secret", "envFrom/secretRef/name", Nothing),
];

const IN_POD_SPEC: &[Row] = &[
    ("ConfigMap", "volumes/configMap/name", Nothing),
    (
        "ConfigMap",
        "volumes/projected/sources/configMap/name",
        Nothing,
    ),
    ("Secret", "volumes/secret/secretName", Nothing),
    ("Secret", "volumes/projected/sources/secret/name", Nothing),
    ("Secret", "imagePullSecrets/name", Nothing),
    ("ServiceAccount", "serviceAccountName", Nothing),
    (
        "PersistentVolumeClaim",
        "volumes/persistentVolumeClaim/claimName",
        Nothing,
    ),
    ("PriorityClass", "priorityClassName", Nothing),
];

const RESOURCE_NAMES: &str = "rules/resourceNames[]";
const SCALE_TARGET: &str = "spec/scaleTargetRef/name";
const SUBJECTS: Row = ("ServiceAccount", "subjects/name", KindAndNamespace);

fn rows(item: &KubeObject) -> &'static [Row] {
    match item.kind() {
        "APIService" => &[("Service", "spec/service/name", Nothing)],
        "ClusterRole" => &[
            ("ConfigMap", RESOURCE_NAMES, Nothing),
            ("Secret", RESOURCE_NAMES, Nothing),
            ("PersistentVolume", RESOURCE_NAMES, Nothing),
        ],
        "ClusterRoleBinding" => &[SUBJECTS, ("ClusterRole", "roleRef/name", Kind)],
        "HorizontalPodAutoscaler" => &[
            ("Deployment", SCALE_TARGET, Kind),
            ("ReplicaSet", SCALE_TARGET, Kind),
            ("ReplicationController", SCALE_TARGET, Kind),
            ("StatefulSet", SCALE_TARGET, Kind),
        ],
        "Ingress" => &[
            (
                "ConfigMap",
                r"metadata/annotations/nginx.ingress.kubernetes.io\/fastcgi-params-configmap",
                Nothing,
            ),
            ("Secret", "spec/tls/secretName", Nothing),
            (
                "Secret",
                r"metadata/annotations/ingress.kubernetes.io\/auth-secret",
                Nothing,
            ),
            (
                "Secret",
                r"metadata/annotations/nginx.ingress.kubernetes.io\/auth-secret",
                Nothing,
            ),
            (
                "Secret",
                r"metadata/annotations/nginx.ingress.kubernetes.io\/auth-tls-secret",
                Nothing,
            ),
            (
                "Service",
                "spec/rules/http/paths/backend/service/name",
                Nothing,
            ),
            (
                "Service",
                "spec/rules/http/paths/backend/serviceName",
                Nothing,
            ),
            ("Service", "spec/defaultBackend/service/name", Nothing),
            ("Service", "spec/backend/serviceName", Nothing),
            ("IngressClass", "spec/ingressClassName", Nothing),
        ],
        "MutatingWebhookConfiguration" | "ValidatingWebhookConfiguration" => {
            &[("Service", "webhooks/clientConfig/service/name", Namespace)]
        }
        "Node" => &[("ConfigMap", "spec/configSource/configMap/name", Namespace)],
        "PersistentVolume" => &[
            ("Secret", "spec/azureFile/secretName", Nothing),
            ("StorageClass", "spec/storageClassName", Nothing),
        ],
        "PersistentVolumeClaim" => &[
            ("PersistentVolume", "spec/volumeName", Nothing),
            ("StorageClass", "spec/storageClassName", Nothing),
        ],
        "Role" => &[
            ("ConfigMap", RESOURCE_NAMES, Nothing),
            ("Secret", RESOURCE_NAMES, Nothing),
        ],
        "RoleBinding" => &[
            SUBJECTS,
            ("Role", "roleRef/name", Kind),
            ("ClusterRole", "roleRef/name", Kind),
        ],
        "Service" if item.group() == "serving.knative.dev" => &[(
            "Secret",
            "spec/template/spec/containers/env/valueFrom/secretKeyRef/name",
            Nothing,
        )],
        "ServiceAccount" => &[("Secret", "imagePullSecrets/name", Nothing)],
        "StatefulSet" => &[
            ("Service", "spec/serviceName", Nothing),
            (
                "StorageClass",
                "spec/volumeClaimTemplates/spec/storageClassName",
                Nothing,
            ),
        ],
        "StorageClass" => &[
            ("Secret", "parameters/secretName", Nothing),
            ("Secret", "parameters/adminSecretName", Nothing),
            ("Secret", "parameters/userSecretName", Nothing),
            ("Secret", "parameters/secretRef", Nothing),
        ],
        "ValidatingAdmissionPolicyBinding" => {
            &[("ValidatingAdmissionPolicy", "spec/policyName", Nothing)]
        }
        _ => &[],
    }
}

/// The references of an item to the kinds that are `wanted`. Its own kind counts in any group, and a path of the wrong
/// shape is skipped.
pub fn of(item: &KubeObject, wanted: impl Fn(&str) -> bool) -> Vec<Reference> {
    let sites = |base: &Path, path| {
        Walk::LENIENT
            .entering_lists()
            .sites_under(item, base, path)
            .unwrap_or_default()
    };
    let mut tables = vec![(Path::new(), rows(item))];
    for template in pods::template_path(item.kind())
        .into_iter()
        .flat_map(|path| sites(&Path::new(), path))
    {
        let spec = template.with("spec");
        tables.extend(
            ["containers", "initContainers"].map(|list| (spec.clone().with(list), IN_CONTAINER)),
        );
        tables.push((spec, IN_POD_SPEC));
    }
    let mut references = Vec::new();
    for (base, rows) in tables {
        for &(kind, path, beside) in rows.iter().filter(|(kind, ..)| wanted(kind)) {
            for name in sites(&base, path)
                .into_iter()
                .filter(|name| item.at(name).and_then(NodeRef::text).is_some())
            {
                let sibling = |key| Path::from(&name.steps()[..name.steps().len() - 1]).with(key);
                let is_other_kind = || {
                    item.at(sibling("kind"))
                        .and_then(NodeRef::as_str)
                        .is_some_and(|own| own != kind)
                };
                if !(matches!(beside, Kind | KindAndNamespace) && is_other_kind()) {
                    let namespace = matches!(beside, Namespace | KindAndNamespace)
                        .then(|| sibling("namespace"));
                    references.push(Reference {
                        kind,
                        name,
                        namespace,
                    });
                }
            }
        }
    }
    references
}
