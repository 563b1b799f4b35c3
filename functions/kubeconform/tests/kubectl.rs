//! A file is read as kubectl reads it.

use krm_sdk::{Context, KubeObject, ResourceList};

fn results(items: &str, is_strict: bool) -> Vec<String> {
    let mut list = ResourceList::new(KubeObject::parse_all(items).unwrap());
    list.function_config = Some(KubeObject::parse(format!("strict: {is_strict}")).unwrap());
    krm_sdk::execute(&kubeconform::FUNCTION, &Context::new(), &mut list);
    list.results.iter().map(ToString::to_string).collect()
}

#[test]
fn a_bare_yes_is_a_boolean() {
    let items =
        "{apiVersion: v1, kind: ConfigMap, immutable: on, data: {a: no, b: 'no', c: !!str no}}";
    assert_eq!(
        results(items, false),
        ["error: v1/ConfigMap data.a: got boolean, want null or string"]
    );
}

#[test]
fn strict_mode_refuses_a_duplicate_key_but_not_an_override_of_a_merge() {
    let items = "{apiVersion: v1, kind: ConfigMap, data: {<<: {b: x}, a: x, b: x, a: x, a: x}}";
    assert_eq!(results(items, false), [""; 0]);
    assert_eq!(
        results(items, true),
        ["error: v1/ConfigMap data.a: duplicate key 'a'; only its last value would count"]
    );
}

#[test]
fn what_never_reaches_a_cluster_is_passed_over() {
    let items = "\
{apiVersion: v1, kind: ConfigMap, data: {a: 1}, metadata: {annotations: {config.kubernetes.io/local-config: 'true'}}}
---
{apiVersion: kustomize.config.k8s.io/v1beta1, kind: Kustomization}
---
{resources: [], metadata: {annotations: {config.kubernetes.io/path: base/kustomization.yaml}}}
";
    assert_eq!(results(items, true), [""; 0]);
    assert_eq!(results("resources: []", true).len(), 1);
}

#[test]
fn secret_data_that_is_not_base64_fails_without_its_value() {
    let items = r#"{apiVersion: v1, kind: Secret, data: {a: hunter2, b: "YW\nI=", c: ""}, stringData: {d: x}}"#;
    assert_eq!(
        results(items, true),
        [
            "error: v1/Secret data.a: the value is not base64; encode it, or move it to `stringData` [bad-value]"
        ]
    );
}

#[test]
fn a_custom_resource_has_the_metadata_of_any_kind_and_no_null_elements() {
    let items = "\
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
spec:
  group: a.b
  scope: Cluster
  names: {kind: Kiln, plural: kilns}
  versions:
  - name: v1
    served: true
    storage: true
    schema: {openAPIV3Schema: {properties: {zones: {items: {type: string}}}}}
---
{apiVersion: a.b/v1, kind: Kiln, metadata: {labels: {rev: 1}, lables: {}}, zones: [null]}
";
    let wrong_type = "error: a.b/v1/Kiln metadata.labels.rev: got number, want null or string";
    assert_eq!(results(items, false), [wrong_type]);
    assert_eq!(
        results(items, true),
        [
            wrong_type,
            "error: a.b/v1/Kiln metadata: additional properties 'lables' not allowed [unknown-field]",
            "error: a.b/v1/Kiln zones.0: got null, want string",
        ]
    );
}
