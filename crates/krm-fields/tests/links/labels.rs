//! set-labels.

use crate::{NOTHING, Run, labelled, resources, typed};

const WEB: &str = "selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}}";

#[test]
fn a_custom_workload_gets_the_labels_when_a_service_needs_them() {
    let workload = format!("a.example/v1 Rollout web spec: {{{WEB}}}");
    let alone = labelled(resources(&workload), "app: shop, team: a");
    assert_eq!(
        alone.get(0, "spec.template.metadata.labels"),
        r#"{"app": "web"}"#
    );

    let items = resources(&format!(
        "{workload}\nv1 Service web spec: {{selector: {{app: web}}}}"
    ));
    let run = labelled(items, "app: shop, team: a");
    let both = r#"{"app": "shop", "team": "a"}"#;
    assert_eq!(run.get(0, "spec.template.metadata.labels"), both);
    assert_eq!(
        run.get(0, "spec.selector.matchLabels"),
        r#"{"app": "shop"}"#
    );
    assert_eq!(run.get(1, "spec.selector"), both);
    assert_eq!(run.warned(), NOTHING);
}

#[test]
fn a_selector_for_an_operators_pods_stays_and_one_for_unknown_pods_gets_a_warning() {
    let items = resources(
        "
a.example/v1 Gauge g spec: {podMetadata: {labels: {app: g}}}
v1 Service g spec: {selector: {app: g}}
v1 Service far spec: {selector: {app: far}}
v1 Service bare
policy/v1 PodDisruptionBudget far spec: {selector: {matchLabels: {app: far}}}",
    );
    let run = labelled(items, "team: a");
    assert_eq!(run.get(1, "spec.selector"), r#"{"app": "g"}"#);
    assert_eq!(run.get(2, "spec.selector.team"), "a");
    assert_eq!(run.warned(), ["Service spec.selector"; 2]);
    assert!(run.said("had no selector") && run.said("setSelectorLabels"));
    assert_eq!(labelled(run.0.items, "team: a").warned(), NOTHING);
}

#[test]
fn expressions_and_monitors_follow_a_new_value() {
    let items = resources(&format!(
        "apps/v1 Deployment web spec: {{{WEB}}}
v1 Service web metadata: {{labels: {{app: web}}}}, spec: {{selector: {{app: web}}}}
monitoring.coreos.com/v1 ServiceMonitor web spec: {{selector: {{matchLabels: {{app: web}}}}}}
policy/v1 PodDisruptionBudget a spec: {{selector: {{matchExpressions: [{{key: app, operator: In, values: [web]}}]}}}}
policy/v1 PodDisruptionBudget b spec: {{selector: {{matchExpressions: [{{key: app, operator: NotIn, values: [shop]}}]}}}}
a.example/v1 Mesh m spec: {{workloadSelector: {{matchLabels: {{app: web}}}}}}"
    ));
    let run = labelled(items, "app: shop");
    assert_eq!(run.get(2, "spec.selector.matchLabels.app"), "shop");
    assert_eq!(
        run.get(3, "spec.selector.matchExpressions[0].values"),
        r#"["web", "shop"]"#
    );
    assert_eq!(
        run.warned(),
        [
            "Deployment spec.selector",
            "PodDisruptionBudget spec.selector",
            "Mesh spec.workloadSelector"
        ]
    );
    assert_eq!(run.faults(), []);
}

#[test]
fn a_label_that_makes_two_workloads_alike_gets_a_warning() {
    let items = resources(&format!(
        "apps/v1 Deployment web spec: {{{WEB}}}\napps/v1 Deployment db spec: {{{}}}
v1 Service web spec: {{selector: {{app: web}}}}",
        WEB.replace("web", "db")
    ));
    assert!(labelled(items, "app: shop").said("also matches the pods of Deployment `db`"));
}

#[test]
fn the_opt_out_spares_what_cannot_change_and_what_a_selector_depends_on() {
    let items = resources(&format!(
        "apps/v1 StatefulSet web spec: {{{WEB}, volumeClaimTemplates: [{{metadata: {{name: d}}}}]}}
batch/v1 Job seed spec: {{template: {{spec: {{}}}}}}"
    ));
    let config = typed(
        "SetLabels",
        "labels: {app: shop, release: r2}, options: {setSelectorLabels: false}",
    );
    let run = Run::of(&set_labels::FUNCTION, "latest", items, &config);
    assert_eq!(
        run.get(0, "spec.template.metadata.labels"),
        r#"{"app": "web", "release": "r2"}"#
    );
    assert_eq!(
        run.get(0, "spec.volumeClaimTemplates[0].metadata.labels"),
        ""
    );
    assert_eq!(run.get(1, "spec.template.metadata"), "");
    assert_eq!(run.warned(), ["StatefulSet spec.template.metadata.labels"]);
}

#[test]
fn a_selector_that_is_written_as_labels_gets_a_warning() {
    let items = resources(
        "
v1 Pod dock/p metadata: {labels: {app: a}}
networking.istio.io/v1 Sidecar dock/s spec: {workloadSelector: {labels: {app: a}}}",
    );
    assert_eq!(
        labelled(items, "app: shop").warned(),
        ["Sidecar spec.workloadSelector.labels"]
    );
}
