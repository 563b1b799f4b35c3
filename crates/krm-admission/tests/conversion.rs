//! From a file to what a policy sees. tests/hosts/test_policy_view.py compares many more fields
//! with a real API server.

use krm_admission::{Cluster, Placement, Resource};
use krm_core::KubeObject;
use serde_json::{Value as Json, json};

fn parse(texts: &[&str]) -> Vec<KubeObject> {
    texts
        .iter()
        .map(|text| KubeObject::parse(*text).unwrap())
        .collect()
}

/// The last of the items.
fn seen_among(texts: &[&str]) -> Json {
    let items = parse(texts);
    let cluster = Cluster::of(&items);
    Json::clone(Resource::new(items.last().unwrap(), &cluster).object())
}

fn seen(api_version: &str, kind: &str, fields: &str) -> Json {
    let text =
        format!("{{apiVersion: {api_version}, kind: {kind}, metadata: {{name: a}}, {fields}}}");
    seen_among(&[&text])
}

#[test]
fn yes_and_no_are_booleans_unless_they_are_quoted() {
    let object = seen(
        "example.com/v1",
        "Any",
        "spec: [yes, No, on, 'yes', 2.0, 0440]",
    );
    assert_eq!(object["spec"], json!([true, false, true, "yes", 2, 288]));
}

#[test]
fn string_data_replaces_data() {
    let secret = seen(
        "v1",
        "Secret",
        "data: {a: eA==, b: eA==}, stringData: {a: new}",
    );
    assert_eq!(secret["data"], json!({"a": "bmV3", "b": "eA=="}));
    assert_eq!(
        (secret.get("stringData"), &secret["type"]),
        (None, &json!("Opaque"))
    );
}

#[test]
fn an_empty_field_is_absent_unless_it_is_a_pointer() {
    let fields = "spec: {hostPID: false, volumes: [], hostname: '', os: null, hostUsers: false}";
    let spec = &seen("v1", "Pod", fields)["spec"];
    for key in ["hostPID", "volumes", "hostname", "os", "containers"] {
        assert_eq!(spec.get(key), None, "{key}");
    }
    assert_eq!(spec["hostUsers"], false);
}

#[test]
fn defaults_are_filled_in() {
    let fields = "spec: {containers: [{name: a, image: a, resources: {limits: {cpu: 0.5}}}]}";
    let container = &seen("v1", "Pod", fields)["spec"]["containers"][0];
    assert_eq!(container["imagePullPolicy"], "Always");
    assert_eq!(container["resources"]["requests"], json!({"cpu": "500m"}));
    assert_eq!(
        seen("apps/v1", "Deployment", "spec: {}")["spec"]["replicas"],
        1
    );
    let service = &seen("v1", "Service", "spec: {ports: [{port: 80}]}")["spec"];
    assert_eq!(service["type"], "ClusterIP");
    assert_eq!(
        service["ports"],
        json!([{"port": 80, "targetPort": 80, "protocol": "TCP"}])
    );
}

#[test]
fn a_new_resource_is_not_being_deleted() {
    let text = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a, deletionTimestamp: now}}";
    assert_eq!(
        seen_among(&[text])["metadata"],
        json!({"name": "a", "namespace": "default"})
    );
}

#[test]
fn a_value_of_the_wrong_shape_stays() {
    for spec in [
        "[a]",
        "a",
        "{containers: a, affinity: [], securityContext: 1, resources: a}",
    ] {
        for (api_version, kind) in [
            ("v1", "Pod"),
            ("v1", "Service"),
            ("apps/v1", "StatefulSet"),
            ("batch/v1", "Job"),
        ] {
            let object = seen(api_version, kind, &format!("spec: {spec}"));
            assert_eq!(object["spec"].is_object(), spec.starts_with('{'));
        }
    }
}

#[test]
fn a_custom_resource_gets_the_scope_and_the_defaults_of_its_definition() {
    let definition = "
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: d}
spec:
  group: example.com
  names: {kind: Fleet}
  scope: Namespaced
  versions:
  - name: v1
    schema: {openAPIV3Schema: {properties: {spec: {properties: {size: {default: 2}}}}}}
";
    let fleet = "{apiVersion: example.com/v1, kind: Fleet, metadata: {name: a}, spec: {}}";
    let object = seen_among(&[definition, fleet]);
    assert_eq!(object["spec"], json!({"size": 2}));
    assert_eq!(object["metadata"]["namespace"], "default");
}

#[test]
fn the_pod_of_a_workload_has_an_owner_and_the_place_of_the_template() {
    let items = parse(&["
apiVersion: batch/v1
kind: CronJob
metadata: {name: a, labels: {of: job}}
spec: {jobTemplate: {spec: {template: {metadata: {labels: {app: a}}}}}}
"]);
    let cluster = Cluster::of(&items);
    let pod = Resource::new(&items[0], &cluster).pod().unwrap();
    assert_eq!(pod.path.to_string(), "spec.jobTemplate.spec.template");
    assert_eq!(pod.placement, Placement::AnyNamespace);
    assert_eq!((pod.label("app"), pod.label("of")), (Some("a"), None));
    assert_eq!(
        pod.object()["metadata"]["ownerReferences"][0]["kind"],
        "Job"
    );
}

#[test]
fn a_pod_gets_what_its_account_gives() {
    let pod = "{apiVersion: v1, kind: Pod, metadata: {name: a, namespace: shop}, spec: {containers: [{name: a}]}}";
    let spec = &seen_among(&[pod])["spec"];
    assert_eq!(spec["serviceAccountName"], "default");
    assert_eq!(
        spec["containers"][0]["volumeMounts"][0]["name"],
        spec["volumes"][0]["name"]
    );
    assert_eq!(spec["volumes"][0]["name"], "kube-api-access-xxxxx");

    let account = "{apiVersion: v1, kind: ServiceAccount, metadata: {name: default, namespace: shop}, \
                   automountServiceAccountToken: false, imagePullSecrets: [{name: registry}]}";
    let spec = &seen_among(&[account, pod])["spec"];
    assert_eq!(spec.get("volumes"), None);
    assert_eq!(spec["imagePullSecrets"], json!([{"name": "registry"}]));
    let loose_pod = pod.replace(", namespace: shop", "");
    assert_eq!(
        seen_among(&[account, &loose_pod])["spec"].get("volumes"),
        None
    );
    let elsewhere = account.replace("shop", "other");
    assert!(seen_among(&[&elsewhere, pod])["spec"]["volumes"].is_array());
}
