//! Match rules and enforcement actions.

use serde_json::{Value as Json, json};

use crate::{constraint, pod, rego_template, results};

const NAME_EACH: &str = r#"violation[{"msg": name}] {
    not contains(input.review.kind.group, "gatekeeper")
    name := object.get(input.review.object.metadata, "generateName", input.review.name)
}"#;

fn matched(rules: &Json) -> Vec<String> {
    let item = |api_version: &str, kind: &str, metadata: Json| json!({"apiVersion": api_version, "kind": kind, "metadata": metadata});
    let mut found = results(&[
        rego_template(NAME_EACH),
        constraint(&json!({"match": rules})),
        item(
            "v1",
            "Namespace",
            json!({"name": "shop", "labels": {"env": "prod"}}),
        ),
        item(
            "v1",
            "Pod",
            json!({"name": "web", "namespace": "shop", "labels": {"app": "web"}}),
        ),
        item(
            "batch/v1",
            "Job",
            json!({"generateName": "job-", "namespace": "kube-system"}),
        ),
        item("v1", "Pod", json!({"name": "loose"})),
    ]);
    found.sort();
    found
        .iter()
        .map(|line| line.replace("error: ", ""))
        .collect()
}

#[test]
fn each_key_narrows_the_items() {
    let expression = |operator, values: &[&str]| json!({"matchExpressions": [{"key": "app", "operator": operator, "values": values}]});
    for (rules, expected) in [
        (
            json!({"kinds": [], "namespaces": [], "source": "Original"}),
            "job- loose shop web",
        ),
        (
            json!({"kinds": [{"apiGroups": [""], "kinds": ["Pod", "Job"]}]}),
            "loose web warning: no Job is checked against c; to match them, write \
             `{apiGroups: [\"batch\"], kinds: [Job]}`",
        ),
        (
            json!({"kinds": [{"apiGroups": ["batch"]}, {"apiGroups": ["*"], "kinds": ["Namespace"]}]}),
            "job- shop",
        ),
        (json!({"scope": "Namespaced"}), "job- loose web"),
        (json!({"scope": "Cluster"}), "shop"),
        (json!({"name": "*o*"}), "job- loose shop"),
        (json!({"name": "job-"}), ""),
        (json!({"name": "*eb"}), "web"),
        (json!({"namespaces": ["kube-*"]}), "job- loose"),
        (
            json!({"excludedNamespaces": ["*-system"]}),
            "loose shop web",
        ),
        (
            json!({"labelSelector": {"matchLabels": {"app": "web"}}}),
            "web",
        ),
        (
            json!({"labelSelector": expression("NotIn", &["web"])}),
            "job- loose shop",
        ),
        (json!({"labelSelector": expression("Exists", &[])}), "web"),
        (
            json!({"namespaces": ["shop"], "namespaceSelector": {"matchLabels": {"env": "prod"}}}),
            "loose shop web",
        ),
        (
            json!({"namespaces": ["shop"], "namespaceSelector": {"matchLabels": {"env": "dev"}}}),
            "loose",
        ),
        (json!({"source": "Generated"}), ""),
    ] {
        assert_eq!(matched(&rules).join(" "), expected, "{rules}");
    }
}

#[test]
fn a_missing_namespace_is_one_warning() {
    let rules = json!({"match": {"namespaceSelector": {"matchLabels": {"env": "prod"}}}});
    let found = results(&[rego_template(NAME_EACH), constraint(&rules), pod(), pod()]);
    let expected = "warning: v1/Pod/shop/web violates c if the Namespace shop has the labels that it \
                    selects; add that Namespace";
    assert_eq!(found, [expected]);
}

#[test]
fn the_action_gives_the_severity() {
    let scoped = |actions: &[(&str, &str)]| {
        let actions = actions.iter().map(
            |(action, point)| json!({"action": action, "enforcementPoints": [{"name": point}]}),
        );
        json!({"enforcementAction": "scoped", "scopedEnforcementActions": actions.collect::<Vec<_>>()})
    };
    for (spec, expected) in [
        (json!({"enforcementAction": "deny"}), "error: web"),
        (json!({"enforcementAction": "warn"}), "warning: web"),
        (json!({"enforcementAction": "dryrun"}), "info: web"),
        (
            scoped(&[
                ("dryrun", "*"),
                ("warn", "gator.gatekeeper.sh"),
                ("deny", "audit.gatekeeper.sh"),
            ]),
            "warning: web",
        ),
        (
            scoped(&[("deny", "validation.gatekeeper.sh")]),
            "error: web",
        ),
        (scoped(&[("warn", "vap.k8s.io")]), "warning: web"),
        (scoped(&[("deny", "audit.gatekeeper.sh")]), "info: web"),
    ] {
        let found = results(&[rego_template(NAME_EACH), constraint(&spec), pod()]);
        assert_eq!(found.join(" "), expected);
    }
}

#[test]
fn a_namespace_has_the_label_of_its_name_even_if_it_is_absent() {
    for (name, expected) in [("shop", "error: web"), ("other", "")] {
        let selector = json!({"matchLabels": {"kubernetes.io/metadata.name": name}});
        let rules = json!({"match": {"namespaceSelector": selector}});
        let found = results(&[rego_template(NAME_EACH), constraint(&rules), pod()]);
        assert_eq!(found.join(" "), expected);
    }
}
