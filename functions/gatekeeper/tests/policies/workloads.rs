//! The Pods of workloads, and ExpansionTemplates.

use serde_json::{Value as Json, json};

use crate::{constraint, for_pods, rego_template, results};

fn no_host_network() -> Json {
    rego_template(
        r#"violation[{"msg": input.review.kind.kind}] { input.review.object.spec.hostNetwork }"#,
    )
}

fn workload(api_version: &str, kind: &str) -> Json {
    let mut spec = json!({"template": {"spec": {"hostNetwork": true}}});
    if kind == "CronJob" {
        spec = json!({"jobTemplate": {"spec": spec}});
    }
    let metadata = json!({"name": "web", "namespace": "shop"});
    json!({"apiVersion": api_version, "kind": kind, "metadata": metadata, "spec": spec})
}

fn expansion(group: &str, kind: &str, source: &str) -> Json {
    json!({
        "apiVersion": "expansion.gatekeeper.sh/v1beta1",
        "kind": "ExpansionTemplate",
        "metadata": {"name": "e"},
        "spec": {
            "applyTo": [{"groups": [group], "versions": ["v1"], "kinds": [kind]}],
            "templateSource": source,
            "generatedGVK": {"group": "", "version": "v1", "kind": "Pod"},
        },
    })
}

#[test]
fn a_constraint_for_pods_checks_the_pod_of_every_workload() {
    for (api_version, kind) in [
        ("apps/v1", "DaemonSet"),
        ("apps/v1", "Deployment"),
        ("apps/v1", "ReplicaSet"),
        ("apps/v1", "StatefulSet"),
        ("batch/v1", "CronJob"),
        ("batch/v1", "Job"),
        ("v1", "ReplicationController"),
    ] {
        let items = [no_host_network(), for_pods(), workload(api_version, kind)];
        assert_eq!(results(&items), ["error: Pod"], "{kind}");
    }
}

#[test]
fn a_workload_that_is_matched_itself_is_reported_once() {
    let always = rego_template(r#"violation[{"msg": input.review.kind.kind}] { true }"#);
    let everything = constraint(&json!({"match": {"scope": "Namespaced"}}));
    let items = [always, everything, workload("apps/v1", "Deployment")];
    assert_eq!(results(&items), ["error: Deployment"]);
}

#[test]
fn a_workload_that_passes_while_its_pod_would_not_is_a_warning() {
    for (action, severity) in [("deny", "warning"), ("dryrun", "info")] {
        let everything = constraint(&json!({"enforcementAction": action}));
        let items = [
            no_host_network(),
            everything,
            workload("apps/v1", "Deployment"),
        ];
        let expected = "apps/v1/Deployment/shop/web passes c, but its Pods would not: Pod";
        assert_eq!(results(&items), [format!("{severity}: {expected}")]);
    }
}

#[test]
fn an_expansion_template_gives_the_pod_of_a_custom_workload() {
    let check = |constraint: Json, expansion: Json| {
        results(&[
            no_host_network(),
            constraint,
            expansion,
            workload("example.com/v1", "Fleet"),
        ])
    };
    let from = |source| constraint(&json!({"match": {"source": source}}));
    let mut fleets = expansion("example.com", "Fleet", "spec.template");
    assert_eq!(check(for_pods(), fleets.clone()), ["error: Pod"]);
    assert_eq!(check(from("Generated"), fleets.clone()), ["error: Pod"]);
    assert_eq!(check(from("Original"), fleets.clone()), [""; 0]);
    fleets["spec"]["enforcementAction"] = json!("warn");
    assert_eq!(check(for_pods(), fleets), ["warning: Pod"]);
    assert_eq!(
        check(for_pods(), expansion("example.com", "Fleet", "spec.pod")),
        ["error: the ExpansionTemplate e finds no template at spec.pod"]
    );
}

#[test]
fn a_pod_that_an_expansion_template_also_gives_is_checked_once() {
    let expansion = expansion("apps", "Deployment", "spec.template");
    let items = [
        no_host_network(),
        for_pods(),
        expansion,
        workload("apps/v1", "Deployment"),
    ];
    assert_eq!(results(&items), ["error: Pod"]);
}
