//! Random lists with random links. The generator records each link that it makes, so the check does
//! not use the table that it tests.

use fastrand::Rng;
use krm_sdk::yaml::{NodeRef, Path};
use krm_sdk::{KubeObject, Processor, Severity};
use serde_json::json;

use crate::{Run, data, typed};

const RBAC: &str = "rbac.authorization.k8s.io/v1";
const NAMESPACES: [&str; 3] = ["dock", "yard", "default"];

/// How a field names its target.
#[derive(Clone, Copy, PartialEq)]
enum Style {
    Name,
    NameAndNamespace,
    /// Text in which `N` stands for the name and `S` for the namespace.
    Text(&'static str),
}

/// The source's apiVersion and kind, its field, the style, and the kind of the target.
type Shape = (
    &'static str,
    &'static str,
    &'static str,
    Style,
    &'static str,
);

#[rustfmt::skip]
const SHAPES: [Shape; 15] = [
    ("v1", "Pod", "spec.serviceAccount", Style::Name, "ServiceAccount"),
    ("v1", "Pod", "spec.volumes[0].csi.nodePublishSecretRef.name", Style::Name, "Secret"),
    ("apps/v1", "Deployment", "spec.template.spec.containers[0].envFrom[0].configMapRef.name", Style::Name, "ConfigMap"),
    ("batch/v1", "CronJob", "spec.jobTemplate.spec.template.spec.imagePullSecrets[0].name", Style::Name, "Secret"),
    ("apps/v1", "StatefulSet", "spec.serviceName", Style::Name, "Service"),
    (RBAC, "RoleBinding", "subjects[0].name", Style::NameAndNamespace, "ServiceAccount"),
    (RBAC, "ClusterRoleBinding", "subjects[0].name", Style::NameAndNamespace, "ServiceAccount"),
    ("v1", "PersistentVolume", "spec.claimRef.name", Style::NameAndNamespace, "PersistentVolumeClaim"),
    ("admissionregistration.k8s.io/v1", "MutatingWebhookConfiguration", "webhooks[0].clientConfig.service.name", Style::NameAndNamespace, "Service"),
    ("gateway.networking.k8s.io/v1", "HTTPRoute", "spec.rules[0].backendRefs[0].name", Style::NameAndNamespace, "Service"),
    ("a.example/v1", "Source", "spec.auth.secretRef.name", Style::NameAndNamespace, "Secret"),
    ("cert-manager.io/v1", "Certificate", "spec.dnsNames[0]", Style::Text("N.S.svc"), "Service"),
    ("networking.k8s.io/v1", "Ingress", r#"metadata.annotations["nginx.ingress.kubernetes.io/auth-tls-secret"]"#, Style::Text("S/N"), "Secret"),
    ("v1", "Secret", r#"metadata.annotations["config.kubernetes.io/depends-on"]"#, Style::Text("/namespaces/S/ConfigMap/N"), "ConfigMap"),
    ("v1", "ConfigMap", "data.url", Style::Text("http://N.S.svc:80"), "Service"),
];

/// A source with one field that names a target, or with one selector that matches a map of labels.
enum Link {
    Named {
        source: usize,
        shape: Shape,
        target: usize,
    },
    Selects {
        source: usize,
        selector: &'static str,
        target: usize,
        labels: &'static str,
    },
}

fn resource(api_version: &str, kind: &str, namespace: &str, name: &str) -> KubeObject {
    let mut item = KubeObject::new(api_version, kind, name);
    if ![
        "ClusterRoleBinding",
        "MutatingWebhookConfiguration",
        "PersistentVolume",
    ]
    .contains(&kind)
    {
        item.set_namespace(namespace).unwrap();
    }
    item
}

fn beside(path: &str) -> Path {
    let mut map = Path::from(path);
    map.pop();
    map.with("namespace")
}

fn spell(pattern: &str, target: &KubeObject) -> String {
    let namespace = target.namespace().unwrap();
    pattern.replace('S', namespace).replace('N', target.name())
}

fn add_named_link(rng: &mut Rng, items: &mut Vec<KubeObject>) -> Link {
    let shape @ (api_version, kind, path, style, target_kind) = SHAPES[rng.usize(..SHAPES.len())];
    let (home, other) = (NAMESPACES[rng.usize(..3)], NAMESPACES[rng.usize(..3)]);
    // Few names, so that namesakes in other kinds and namespaces are common.
    let name = ["ash", "elm", "qa-oak"][rng.usize(..3)];
    let wanted = resource("v1", target_kind, home, name);
    let target = items
        .iter()
        .position(|item| *item == wanted)
        .unwrap_or(items.len());
    items.extend((target == items.len()).then_some(wanted));

    let namespace = if style == Style::Name { home } else { other };
    let mut source = resource(api_version, kind, namespace, &format!("r{}", items.len()));
    match style {
        Style::Text(pattern) => source
            .set_string(path, &spell(pattern, &items[target]))
            .unwrap(),
        _ => source.set_string(path, name).unwrap(),
    }
    if style == Style::NameAndNamespace && (source.namespace() != Some(home) || rng.bool()) {
        source.set_string(beside(path), home).unwrap();
    }
    if style == Style::Name && rng.u8(..5) == 0 {
        source
            .set_line_comment(path, Some("# kpt-set: ${name}"))
            .unwrap();
    }
    items.push(source);
    Link::Named {
        source: items.len() - 1,
        shape,
        target,
    }
}

fn add_selector_link(rng: &mut Rng, items: &mut Vec<KubeObject>) -> Link {
    let namespace = NAMESPACES[rng.usize(..3)];
    let (key, value) = (["app", "tier"][rng.usize(..2)], ["a", "b"][rng.usize(..2)]);
    let template = "spec.template.metadata.labels";
    let (api_version, kind, labels) = [
        ("apps/v1", "Deployment", template),
        ("a.example/v1", "Rollout", template),
        ("a.example/v1", "Gauge", "spec.podMetadata.labels"),
        ("v1", "Pod", "metadata.labels"),
    ][rng.usize(..4)];
    let mut pods = resource(api_version, kind, namespace, &format!("r{}", items.len()));
    pods.set(labels, &json!({key: value})).unwrap();
    if labels == template {
        pods.set("spec.selector.matchLabels", &json!({key: value}))
            .unwrap();
    }
    let term = "spec.affinity.podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution[0].labelSelector";
    let (api_version, kind, selector) = [
        ("v1", "Service", "spec.selector"),
        ("policy/v1", "PodDisruptionBudget", "spec.selector"),
        (
            "networking.k8s.io/v1",
            "NetworkPolicy",
            "spec.ingress[0].from[0].podSelector",
        ),
        ("v1", "Pod", term),
    ][rng.usize(..4)];
    let written = match rng.u8(..4) {
        _ if kind == "Service" => json!({key: value}),
        0 => json!({"matchExpressions": [{"key": key, "operator": "In", "values": [value]}]}),
        1 => json!({"matchExpressions": [{"key": key, "operator": "NotIn", "values": ["new"]}]}),
        _ => json!({"matchLabels": {key: value}}),
    };
    let mut source = resource(api_version, kind, namespace, &format!("s{}", items.len()));
    source.set(selector, &written).unwrap();
    items.extend([pods, source]);
    Link::Selects {
        source: items.len() - 1,
        selector,
        target: items.len() - 2,
        labels,
    }
}

fn selects(selector: NodeRef<'_>, labels: NodeRef<'_>) -> bool {
    let Some(expressions) = selector.get("matchExpressions") else {
        let required = selector.get("matchLabels").unwrap_or(selector);
        return required
            .pairs()
            .all(|(key, value)| labels.get(key.text().unwrap()) == Some(value));
    };
    expressions.items().all(|expression| {
        let field = |key| expression.get(key).unwrap();
        let value = labels.get(field("key").text().unwrap());
        let is_listed = field("values").items().any(|listed| Some(listed) == value);
        is_listed == (field("operator").text() == Some("In"))
    })
}

impl Link {
    fn holds(&self, items: &[KubeObject]) -> bool {
        match *self {
            Self::Named {
                source,
                shape: (_, _, path, style, _),
                target,
            } => {
                let (source, target) = (&items[source], &items[target]);
                let text = |path: Path| source.at(path).and_then(NodeRef::text);
                let namespace = text(beside(path)).or(source.namespace());
                match style {
                    Style::Text(pattern) => text(path.into()) == Some(&spell(pattern, target)),
                    _ => {
                        (text(path.into()), namespace) == (Some(target.name()), target.namespace())
                    }
                }
            }
            Self::Selects {
                source,
                selector,
                target,
                labels,
            } => {
                let (source, target) = (&items[source], &items[target]);
                source.namespace() == target.namespace()
                    && selects(source.at(selector).unwrap(), target.at(labels).unwrap())
            }
        }
    }

    fn is_named_by_a_warning(&self, run: &Run) -> bool {
        let (source, fields) = match *self {
            Self::Named { source, shape, .. } => (source, [shape.2.into(), beside(shape.2)]),
            Self::Selects {
                source, selector, ..
            } => (source, [selector.into(), selector.into()]),
        };
        run.0.results.iter().any(|finding| {
            let field = finding.field.clone().unwrap_or_default().path;
            finding.severity == Severity::Warning
                && finding.resource_ref == Some(run.0.items[source].reference())
                && fields.contains(&field.as_str().into())
        })
    }
}

/// `least_kept` is the percentage of links that must hold, so that warning of everything fails too.
fn check(function: &impl Processor, tags: &[&str], configs: &[String], least_kept: usize) {
    let rounds = std::env::var("KRM_ROUNDS").map_or(120, |rounds| rounds.parse().unwrap());
    let (mut kept, mut total) = (0, 0);
    for seed in 0..rounds {
        let (mut rng, mut items) = (Rng::with_seed(seed), Vec::new());
        let mut links = Vec::new();
        for _ in 0..rng.usize(1..10) {
            let add = if rng.bool() {
                add_named_link
            } else {
                add_selector_link
            };
            links.push(add(&mut rng, &mut items));
        }
        assert!(links.iter().all(|link| link.holds(&items)), "seed {seed}");

        let (tag, config) = (
            tags[rng.usize(..tags.len())],
            &configs[rng.usize(..configs.len())],
        );
        let run = Run::of(function, tag, items, config);
        for (number, link) in links.iter().enumerate() {
            let holds = link.holds(&run.0.items);
            assert!(
                holds || link.is_named_by_a_warning(&run),
                "seed {seed}: link {number} broke in silence under {tag} {config}: {:?}",
                run.0.items
            );
            kept += usize::from(holds);
            total += 1;
        }
        let again = Run::of(function, tag, run.0.items.clone(), config);
        assert_eq!(
            again.0.items, run.0.items,
            "seed {seed}: a second run changed something"
        );
    }
    assert!(
        kept * 100 >= total * least_kept,
        "only {kept} of {total} links were kept"
    );
}

#[test]
fn a_move_keeps_each_link_or_names_it() {
    let configs = [
        data("namespace: harbour"),
        data("namespace: dock"),
        data("namespace: harbour, namespaceMatcher: dock"),
    ];
    check(
        &set_namespace::FUNCTION,
        &["v0.1", "v0.2", "latest"],
        &configs,
        90,
    );
}

#[test]
fn a_rename_keeps_each_link_or_names_it() {
    let configs = [data("prepend: qa-"), data("append: -eu")];
    check(&ensure_name_substring::FUNCTION, &["latest"], &configs, 85);
}

#[test]
fn a_label_keeps_each_link_or_names_it() {
    let configs = [
        data("team: new"),
        data("app: new"),
        data("app: a, tier: new, team: new"),
        typed(
            "SetLabels",
            "labels: {app: new, team: new}, options: {setSelectorLabels: false}",
        ),
    ];
    check(&set_labels::FUNCTION, &["v0.1", "latest"], &configs, 85);
}
