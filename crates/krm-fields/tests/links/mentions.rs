//! Text that names what is gone gets a warning, and text that only looks so gets none.

use krm_sdk::KubeObject;

use crate::{Run, moved, prefixed, resources};

fn with_container(fields: &str) -> Vec<KubeObject> {
    resources(&format!(
        "v1 Service dock/store\nv1 ServiceAccount dock/pilot\nv1 ConfigMap dock/settings
v1 Pod dock/p spec: {{containers: [{{{fields}}}]}}"
    ))
}

/// Whether a move warns, and whether a rename does.
fn warns(fields: &str) -> (bool, bool) {
    let warns = |run: Run| !run.warned().is_empty();
    (
        warns(moved(with_container(fields))),
        warns(prefixed(with_container(fields))),
    )
}

#[test]
fn each_form_of_mention_is_found() {
    let after_both = [
        "store.dock",
        "https://store.dock.svc:443/v1",
        "user:word@db-0.store.dock.svc.cluster.local.",
        "--config=dock/settings",
        "system:serviceaccount:dock:pilot",
    ];
    for text in after_both {
        assert_eq!(warns(&format!("args: ['{text}']")), (true, true), "{text}");
    }
    let after_a_rename = [
        "args: [--backend=store]",
        "args: [--backend, store]",
        "args: ['--config=$(POD_NAMESPACE)/settings']",
        "args: ['store.$(POD_NAMESPACE).svc']",
        "env: [{name: URL, value: 'redis://store'}]",
        "env: [{name: ADDRESS, value: 'store:6379'}]",
        "env: [{name: DB_HOST, value: store}]",
    ];
    for fields in after_a_rename {
        assert_eq!(warns(fields), (false, true), "{fields}");
    }
    let after_a_move = [
        "args: [--leader-election-namespace=dock]",
        "env: [{name: WATCH_NAMESPACE, value: dock}]",
        "namespace: dock",
        "namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: dock}}",
        "matchExpressions: [{key: kubernetes.io/metadata.name, operator: In, values: [dock]}]",
        "query: 'up{namespace=\"dock\"}'",
    ];
    for fields in after_a_move {
        assert_eq!(warns(fields), (true, false), "{fields}");
    }
}

#[test]
fn text_that_only_looks_like_a_mention_is_passed_over() {
    let innocent = [
        "name: store, image: dock/store",
        "args: [/etc/dock/settings, /etc/store.dock, 'registry.example/dock/store:1', 'dock/store:1']",
        "args: [store, restore.dock.svc, store.dockyard.svc, store.dock.example, store.sea.svc]",
        "args: [--user=pilot, 'postgres://store:word@db.example']",
        "env: [{name: OTEL_SERVICE_NAME, value: store}, {name: METRICS_NAMESPACE, value: dock}]",
        "namespace: sea",
        "openAPIV3Schema: {description: 'such as store.dock.svc'}",
    ];
    for fields in innocent {
        assert_eq!(warns(fields), (false, false), "{fields}");
    }
}

#[test]
fn warnings_are_grouped_and_capped_and_quote_no_value() {
    let secret = |number| {
        format!(
            "v1 Secret dock/s{number} stringData: {{a: 'u:hunter2@store.dock', b: store.dock}}\n"
        )
    };
    let secrets: String = (0..60).map(secret).collect();
    let run = moved(resources(&format!("v1 Service dock/store\n{secrets}")));
    assert_eq!(run.warned().len(), 51);
    assert!(run.said("so does stringData.b") && run.said("10 more resources"));
    assert!(!run.said("hunter2"));
}

#[test]
fn a_principal_and_a_namespace_for_kubectl_are_found() {
    assert_eq!(
        warns("principals: [cluster.local/ns/dock/sa/pilot]"),
        (true, true)
    );
    for fields in [
        "principals: ['cluster.local/ns/dock/sa/*']",
        "command: [kubectl, -n, dock, get, pods]",
        "image: 'bitnami/kubectl:1.30', args: [get, pods, -n, dock]",
        "command: [sh, -c, 'date; kubectl get pods -n dock']",
    ] {
        assert_eq!(warns(fields), (true, false), "{fields}");
    }
    for fields in [
        "principals: [cluster.local/ns/sea/sa/pilot]",
        "command: [echo, -n, dock]",
        "command: [sh, -c, 'kubectl get pods | grep -n dock']",
        "hosts: ['dock/*']",
    ] {
        assert_eq!(warns(fields), (false, false), "{fields}");
    }
}

#[test]
fn the_names_of_traefik_and_the_hosts_of_istio_are_found() {
    let items = || {
        resources(
            "traefik.io/v1alpha1 Middleware dry-dock/basic-auth
networking.k8s.io/v1 Ingress dry-dock/i metadata: {annotations: {m: 'x@file,dry-dock-basic-auth@kubernetescrd'}}
networking.k8s.io/v1 Ingress dry-dock/j metadata: {annotations: {m: sea-basic-auth@kubernetescrd}}
networking.istio.io/v1 Sidecar dry-dock/s spec: {egress: [{hosts: ['./*', 'dry-dock/*']}]}",
        )
    };
    let ingress = "Ingress metadata.annotations.m";
    assert_eq!(
        moved(items()).warned(),
        [ingress, "Sidecar spec.egress[0].hosts[1]"]
    );
    assert_eq!(prefixed(items()).warned(), [ingress]);
}
