//! set-namespace.

use krm_sdk::KubeObject;

use crate::{NOTHING, Run, data, moved, resources};

#[test]
fn references_with_a_namespace_follow_under_every_tag() {
    let items = resources(
        "
v1 Service dock/gate
v1 PersistentVolumeClaim dock/logs
cert-manager.io/v1 Certificate dock/gate spec: {dnsNames: [gate.dock.svc, gate.dock.svc.cluster.local, gate.example]}
v1 PersistentVolume disk spec: {claimRef: {name: logs, namespace: dock}}
admissionregistration.k8s.io/v1 MutatingWebhookConfiguration gate
 metadata: {annotations: {cert-manager.io/inject-ca-from: dock/gate, cert-manager.io/inject-ca-from-secret: dock/ca}},
 webhooks: [{clientConfig: {service: {name: gate, namespace: dock}}}, {clientConfig: {service: {name: far, namespace: sea}}}]
admissionregistration.k8s.io/v1 ValidatingAdmissionPolicy p spec: {paramKind: {apiVersion: v1, kind: Service}}
admissionregistration.k8s.io/v1 ValidatingAdmissionPolicyBinding p spec: {policyName: p, paramRef: {name: gate, namespace: dock}}",
    );
    for tag in ["v0.1", "v0.2", "v0.4.1"] {
        let config = data("namespace: harbour");
        let run = Run::of(&set_namespace::FUNCTION, tag, items.clone(), &config);
        let hosts = r#"["gate.harbour.svc", "gate.harbour.svc.cluster.local", "gate.example"]"#;
        assert_eq!(run.get(2, "spec.dnsNames"), hosts);
        assert_eq!(run.get(3, "spec.claimRef.namespace"), "harbour");
        let webhook = &run.0.items[4];
        assert_eq!(
            webhook.annotation("cert-manager.io/inject-ca-from"),
            Some("harbour/gate")
        );
        assert_eq!(
            webhook.annotation("cert-manager.io/inject-ca-from-secret"),
            Some("harbour/ca")
        );
        assert_eq!(
            run.get(4, "webhooks[0].clientConfig.service.namespace"),
            "harbour"
        );
        assert_eq!(
            run.get(4, "webhooks[1].clientConfig.service.namespace"),
            "sea"
        );
        assert_eq!(run.get(6, "spec.paramRef.namespace"), "harbour");
        assert_eq!(run.warned(), NOTHING);
    }
}

#[test]
fn an_apply_time_mutation_keeps_its_layout() {
    let text = |namespace: &str| {
        format!(
            "# why\n- sourceRef:\n    kind: Service\n    name: gate\n    namespace: {namespace}\n  sourcePath: $.spec\n"
        )
    };
    let key = "config.kubernetes.io/apply-time-mutation";
    let mut items = resources("v1 Service dock/gate\nv1 ConfigMap dock/c");
    items[1].set_annotation(key, &text("dock")).unwrap();
    assert_eq!(
        moved(items).0.items[1].annotation(key),
        Some(&*text("harbour"))
    );
}

#[test]
fn a_field_with_a_setter_mark_is_a_fault_and_gets_no_edit() {
    let mut items = resources("v1 PersistentVolumeClaim dock/logs");
    let volume = "apiVersion: v1\nkind: PersistentVolume\nmetadata: {name: disk}\nspec:\n  claimRef:\n    name: logs\n    \
                  namespace: dock # kpt-set: ${namespace}\n";
    items.push(KubeObject::parse(volume).unwrap());
    let run = moved(items);
    assert_eq!(run.get(1, "spec.claimRef.namespace"), "dock");
    assert_eq!(run.warned(), ["PersistentVolume spec.claimRef.namespace"]);
    assert!(run.said("setter"));
    assert_eq!(run.faults(), [krm_sdk::Code::BrokenLink]);
}

#[test]
fn a_binding_that_leaves_something_behind_gets_a_warning() {
    let run = moved(resources(
        "
v1 ServiceAccount kube-system/meter
v1 Pod dock/p
rbac.authorization.k8s.io/v1 RoleBinding kube-system/reader
 roleRef: {kind: Role, name: extension-apiserver-authentication-reader}, subjects: [{kind: ServiceAccount, name: meter}]
rbac.authorization.k8s.io/v1 RoleBinding dock/b roleRef: {kind: Role, name: theirs},
 subjects: [{kind: ServiceAccount, name: default, namespace: dock}, {kind: ServiceAccount, name: scraper, namespace: sea}]",
    ));
    assert_eq!(run.get(2, "metadata.namespace"), "kube-system");
    assert_eq!(run.get(2, "subjects[0].namespace"), "harbour");
    assert_eq!(run.warned(), ["RoleBinding roleRef.name"]);
    assert_eq!(
        [
            run.get(3, "subjects[0].namespace"),
            run.get(3, "subjects[1].namespace")
        ],
        ["harbour", "sea"]
    );
}

#[test]
fn a_matcher_that_parts_two_resources_is_a_fault() {
    let items = resources(
        "
v1 ConfigMap yard/c metadata: {annotations: {internal.kpt.dev/upstream-identifier: '|ConfigMap|dock|c'}}
v1 Pod yard/p spec: {volumes: [{configMap: {name: c}}]}",
    );
    let config = data("namespace: harbour, namespaceMatcher: dock");
    let run = |tag| Run::of(&set_namespace::FUNCTION, tag, items.clone(), &config);
    assert_eq!(run("v0.4").warned(), ["Pod spec.volumes[0].configMap.name"]);
    assert_eq!(run("v0.4").faults(), [krm_sdk::Code::BrokenLink]);
    assert!(!run("v0.4").said("namespaceMatcher"));
    assert!(run("v0.4.1").said("kpt would move everything"));
    assert_eq!(run("v0.4.1").get(1, "metadata.namespace"), "yard");
}

#[test]
fn a_crd_gives_the_scope_and_one_result_lists_the_other_kinds() {
    let run = moved(resources(
        "
apiextensions.k8s.io/v1 CustomResourceDefinition a spec: {group: a.example, scope: Namespaced, names: {kind: Buoy}}
apiextensions.k8s.io/v1 CustomResourceDefinition b spec: {group: a.example, scope: Cluster, names: {kind: Sea}}
a.example/v1 Buoy one
a.example/v1 Sea two
a.example/v1 Tide three
a.example/v1 Reef four",
    ));
    let namespaces = [2, 3, 4].map(|position| run.get(position, "metadata.namespace"));
    assert_eq!(namespaces, ["harbour", "", ""]);
    assert!(run.said("without one: Reef, Tide"));
}

#[test]
fn resources_with_only_a_generate_name_are_no_duplicates() {
    let job = |namespace| {
        let metadata = format!("{{generateName: seed-, namespace: {namespace}}}");
        KubeObject::parse(format!(
            "{{apiVersion: batch/v1, kind: Job, metadata: {metadata}}}"
        ))
        .unwrap()
    };
    let run = moved(vec![job("dock"), job("yard")]);
    assert_eq!(run.get(1, "metadata.namespace"), "harbour");
    assert_eq!(run.warned(), NOTHING);
}

#[test]
fn a_selector_looks_where_its_matches_have_gone() {
    let items = resources(
        "
v1 Service dock/feed metadata: {labels: {app: feed}}
v1 Pod dock/feed metadata: {labels: {app: feed}}, spec: {affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution:
 [{namespaces: [sea, dock], labelSelector: {matchLabels: {app: feed}}}]}}}
monitoring.coreos.com/v1 ServiceMonitor dock/a spec: {namespaceSelector: {matchNames: [dock, harbour]}, selector: {matchLabels: {app: feed}}}
monitoring.coreos.com/v1 ServiceMonitor dock/b spec: {namespaceSelector: {matchNames: [dock]}, selector: {matchLabels: {app: other}}}
networking.k8s.io/v1 NetworkPolicy dock/n spec: {ingress: [{from: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: dock}}}]}]}
v1 Namespace dock",
    );
    let run = moved(items);
    let term =
        "spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution[0].namespaces";
    assert_eq!(run.get(1, term), r#"["sea", "harbour"]"#);
    assert_eq!(
        run.get(2, "spec.namespaceSelector.matchNames"),
        r#"["harbour"]"#
    );
    assert!(run.get(4, "spec.ingress").contains("harbour"));
    assert_eq!(
        run.warned(),
        ["ServiceMonitor spec.namespaceSelector.matchNames[0]"]
    );
}

#[test]
fn an_empty_selector_follows_the_pods_that_it_matched() {
    let chooser_after = |home: &str, chosen: &str, selector: &str| {
        let run = moved(resources(&format!(
            "v1 Pod {home}/p
networking.k8s.io/v1 NetworkPolicy {home}/n spec: {{ingress: [{{from: [{{{selector}
  namespaceSelector: {{matchLabels: {{kubernetes.io/metadata.name: {chosen}}}}}}}]}}]}}
monitoring.coreos.com/v1 PodMonitor {home}/m spec: {{selector: {{}}, namespaceSelector: {{matchNames: [{chosen}]}}}}"
        )));
        let name = run.get(2, "spec.namespaceSelector.matchNames[0]");
        assert!(run.get(1, "spec.ingress").contains(&name));
        (name, run.warned().len())
    };
    for selector in ["", "podSelector: {},"] {
        assert_eq!(
            chooser_after("dock", "dock", selector),
            ("harbour".into(), 0)
        );
        assert_eq!(chooser_after("dock", "sea", selector), ("sea".into(), 0));
        assert_eq!(
            chooser_after("kube-system", "kube-system", selector).0,
            "kube-system"
        );
    }
}
