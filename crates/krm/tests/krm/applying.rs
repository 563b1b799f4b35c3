//! `--for-apply` prints all that a cluster should get, in an order that it accepts, or nothing.

use crate::{Package, kptfile, mutators, pod};

fn resource(api_version: &str, kind: &str, rest: &str) -> String {
    format!("---\n{{apiVersion: {api_version}, kind: {kind}, metadata: {{name: a{rest}}}}}\n")
}

fn with(files: &[(&str, &str)]) -> Package {
    Package::new(&[&[("Kptfile", &*kptfile("{}"))], files].concat())
}

fn kinds_of(text: &str) -> Vec<String> {
    let items = krm_sdk::KubeObject::parse_all(text).unwrap();
    items.iter().map(|item| item.kind().to_owned()).collect()
}

#[test]
fn what_a_pod_needs_comes_first_and_webhooks_last() {
    let order = [
        ("v1", "Namespace"),
        ("apiextensions.k8s.io/v1", "CustomResourceDefinition"),
        ("scheduling.k8s.io/v1", "PriorityClass"),
        ("v1", "ServiceAccount"),
        ("rbac.authorization.k8s.io/v1", "Role"),
        ("rbac.authorization.k8s.io/v1", "RoleBinding"),
        ("v1", "Secret"),
        ("v1", "Pod"),
        ("apiregistration.k8s.io/v1", "APIService"),
        (
            "admissionregistration.k8s.io/v1",
            "ValidatingWebhookConfiguration",
        ),
    ];
    let text: String = order
        .iter()
        .rev()
        .map(|(version, kind)| resource(version, kind, ""))
        .collect();
    let printed = with(&[("all.yaml", &text)]).render("--for-apply").stdout;
    assert_eq!(kinds_of(&printed), order.map(|(_, kind)| kind));
    assert!(printed.starts_with("---\n{"), "{printed}");
}

#[test]
fn a_config_is_left_out_unless_it_says_otherwise() {
    let package = Package::new(&[
        (
            "Kptfile",
            &mutators("{image: set-labels, configPath: ./c.yaml}"),
        ),
        ("a.yaml", &pod("a")),
    ]);
    let config = |rest: &str| {
        format!("{{apiVersion: v1, kind: ConfigMap, data: {{a: b}}, metadata: {{name: c{rest}}}}}")
    };
    let marked =
        |value: &str| format!(", annotations: {{config.kubernetes.io/local-config: '{value}'}}");
    package.write("c.yaml", &config(""));
    package.write("empty.yaml", &resource("v1", "Secret", &marked("")));
    assert_eq!(
        kinds_of(&package.render("--for-apply").exits(0, "left out").stdout),
        ["Pod"]
    );
    package.write(
        "a.yaml",
        &(pod("a") + "spec: {volumes: [{configMap: {name: c}}]}\n"),
    );
    package.refuses("--for-apply", "needs the ConfigMap `c`");
    package.write("c.yaml", &config(&marked("false")));
    assert_eq!(
        kinds_of(&package.render("--for-apply").stdout),
        ["ConfigMap", "Pod"]
    );
}

#[test]
fn two_resources_of_one_identity_fail_unless_they_are_equal() {
    let package = with(&[
        ("a.yaml", &pod("a")),
        ("../q/Kptfile", &kptfile("{}")),
        ("../q/a.yaml", &pod("a")),
    ]);
    assert_eq!(kinds_of(&package.render("q --for-apply").stdout), ["Pod"]);
    let other = pod("a") + "spec: {}\n";
    package.write("../q/a.yaml", &other);
    assert_eq!(
        package
            .refuses("q --for-apply", "p/a.yaml has another Pod `a`")
            .stdout,
        ""
    );
    package.write("b.yaml", &other);
    package.refuses("--for-apply", "[duplicate-resource]");
}

#[test]
fn a_resource_beside_the_packages_fails_unless_it_is_ignored() {
    let package = with(&[
        ("a.yaml", &pod("a")),
        ("../.github/ci.yaml", "on: push\n"),
        ("../chart/Chart.yaml", "name: c\n"),
        (
            "../chart/templates/t.yaml",
            "apiVersion: {{ x }}\nkind: A\n",
        ),
    ]);
    let render = |flags: &str| package.shell(&format!("krm render -r . {flags}"));
    render("--for-apply").exits(0, "");
    package.write("../more/b.yaml", &pod("b"));
    assert_eq!(render("--for-apply").exits(1, "more/b.yaml").stdout, "");
    package.write("../more/b.yaml", &(pod("b") + "- broken\n"));
    render("--for-apply").exits(1, "more/b.yaml");
    render("--check").exits(0, "");
    package.write("../.krmignore", "more/\n");
    render("--for-apply").exits(0, "");
}

#[test]
fn a_mutation_fails_until_its_token_is_gone() {
    let annotation = ", annotations: {config.kubernetes.io/apply-time-mutation: '[{token: $uid}]'}, labels: {owner: $uid}";
    let waiting = resource("v1", "Pod", annotation);
    with(&[("a.yaml", &waiting)]).refuses("--for-apply", "[unfilled-mutation]");
    with(&[("a.yaml", &waiting.replace("owner: $uid", "owner: x"))])
        .render("--for-apply")
        .exits(0, "");
}

#[test]
fn a_kustomization_may_only_list_the_files() {
    let beside = |text: &str| with(&[("a.yaml", &pod("a")), ("kustomization.yaml", text)]);
    beside("resources: [./a.yaml]\npatches: []\n")
        .render("--for-apply")
        .exits(0, "");
    for text in [
        "resources: [a.yaml, ../base]",
        "patches: [{path: b.yaml}]",
        "configMapGenerator: [{name: c}]",
        "namespace: shop",
    ] {
        beside(text).refuses("--for-apply", "[needs-kustomize]");
        with(&[("a.yaml", &pod("a")), ("Kustomization", text)])
            .refuses("--for-apply", "p/Kustomization:1");
    }
}
