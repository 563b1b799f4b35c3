//! ensure-name-substring and generate-configmap.

use crate::{NOTHING, Run, prefixed, resources, typed};

#[test]
fn an_rbac_rule_follows_the_kind_that_it_is_about() {
    let run = prefixed(resources(
        "
v1 ServiceAccount dock/pilot
networking.k8s.io/v1 NetworkPolicy dock/fence
rbac.authorization.k8s.io/v1 Role dock/r rules: [{resources: [serviceaccounts/token], resourceNames: [pilot, fence]},
 {resources: [networkpolicies], resourceNames: [pilot, fence]}]",
    ));
    assert_eq!(
        run.get(2, "rules[0].resourceNames"),
        r#"["qa-pilot", "fence"]"#
    );
    assert_eq!(
        run.get(2, "rules[1].resourceNames"),
        r#"["pilot", "qa-fence"]"#
    );
}

#[test]
fn a_map_in_a_custom_resource_follows_only_what_fits_it() {
    let run = prefixed(resources(
        "
a.example/v1 Source dock/s
a.example/v1 Sink dock/k spec: {from: [{kind: Source, name: s}, {kind: Source, name: s, apiGroup: b.example},
 {kind: Source, name: s, namespace: sea}, {kind: Source, name: s, apiVersion: a.example/v2}]}",
    ));
    let names = [0, 1, 2, 3].map(|index| run.get(1, &format!("spec.from[{index}].name")));
    assert_eq!(names, ["qa-s", "s", "s", "qa-s"]);
}

#[test]
fn a_field_whose_key_suggests_a_kind_gets_a_warning_until_a_field_spec_names_it() {
    let items = resources(
        "
v1 Secret dock/key
a.example/v1 Source dock/s spec: {secretRef: {name: key}, tlsSecretName: key, ports: [{name: key}], title: key}",
    );
    let run = prefixed(items.clone());
    assert_eq!(
        run.warned(),
        ["Source spec.secretRef.name", "Source spec.tlsSecretName"]
    );
    assert!(run.said("add `{kind: Source, path: spec/secretRef/name}` to `additionalNameFields`"));

    let specs =
        "[{kind: Source, path: spec/secretRef/name}, {kind: Source, path: spec/tlsSecretName}]";
    let config = typed(
        "EnsureNameSubstring",
        &format!("substring: qa-, additionalNameFields: {specs}"),
    );
    let run = Run::of(&ensure_name_substring::FUNCTION, "latest", items, &config);
    assert_eq!(run.get(1, "spec.secretRef.name"), "qa-key");
    assert_eq!(run.warned(), NOTHING);
}

#[test]
fn references_that_disagree_about_the_namespace_get_a_warning() {
    let run = prefixed(resources(
        "
v1 ServiceAccount pilot
rbac.authorization.k8s.io/v1 ClusterRoleBinding b subjects: [{kind: ServiceAccount, name: pilot, namespace: default},
 {kind: ServiceAccount, name: pilot, namespace: dock}]",
    ));
    assert_eq!(run.get(1, "subjects[0].name"), "qa-pilot");
    assert_eq!(run.get(1, "subjects[1].name"), "pilot");
    assert_eq!(run.warned(), ["ClusterRoleBinding subjects[1].name"]);
}

#[test]
fn a_name_that_a_cluster_would_refuse_or_ignore_is_reported() {
    let long = "s".repeat(62);
    let run = prefixed(resources(&format!(
        "v1 Service {long}\nv1 Secret {long}\nv1 ServiceAccount default"
    )));
    assert_eq!(
        run.warned(),
        ["Service metadata.name", "ServiceAccount metadata.name"]
    );
    assert_eq!(run.faults(), [krm_sdk::Code::BadValue]);
}

#[test]
fn a_generated_config_map_is_followed_by_the_same_table() {
    let items = resources(
        "
v1 List all items: [{apiVersion: v1, kind: Pod, metadata: {name: p},
 spec: {ephemeralContainers: [{envFrom: [{configMapRef: {name: tides}}]}]}}]
a.example/v1 Release r spec: {valuesFrom: [{kind: ConfigMap, name: tides}], configMapName: tides}",
    );
    let config = typed(
        "GenerateConfigMap",
        "configMapGenerator: [{name: tides, literals: [LEVEL=low]}]",
    );
    let run = Run::of(&generate_configmap::FUNCTION, "latest", items, &config);
    let in_list = "items[0].spec.ephemeralContainers[0].envFrom[0].configMapRef.name";
    assert_eq!(run.get(0, in_list), "tides-6g9d4m7844");
    assert_eq!(run.get(1, "spec.valuesFrom[0].name"), "tides-6g9d4m7844");
    assert_eq!(run.warned(), ["Release spec.configMapName"]);
}

#[test]
fn a_source_without_a_namespace_is_in_default_and_may_be_elsewhere() {
    let run = prefixed(resources(
        "
v1 Service default/db
v1 Secret dock/key
v1 Pod p spec: {imagePullSecrets: [{name: key}], containers: [{args: ['--url=sql://db']}]}",
    ));
    assert_eq!(
        run.warned(),
        [
            "Pod spec.imagePullSecrets[0].name",
            "Pod spec.containers[0].args[0]"
        ]
    );
}

#[test]
fn a_claim_that_a_stateful_set_adopts_by_name_is_a_fault() {
    let items = resources(
        "
apps/v1 StatefulSet dock/db spec: {volumeClaimTemplates: [{metadata: {name: data}}]}
v1 PersistentVolumeClaim dock/data-db-0
v1 PersistentVolumeClaim dock/data-other-0",
    );
    let run = prefixed(items.clone());
    assert_eq!(run.warned(), ["PersistentVolumeClaim metadata.name"]);
    assert!(run.said("name it `data-qa-db-0`"));
    assert_eq!(run.faults(), [krm_sdk::Code::BrokenLink]);
    assert_eq!(crate::moved(items).warned(), NOTHING);
}

#[test]
fn the_references_of_keda_istio_and_endpoints_are_kept_or_named() {
    let run = prefixed(resources(
        "
apps/v1 Deployment dock/web
keda.sh/v1alpha1 ScaledObject dock/o spec: {scaleTargetRef: {name: web}}
v1 Service dock/web
v1 Endpoints dock/web
networking.istio.io/v1 VirtualService dock/v spec: {http: [{route: [{destination: {host: web}}]}]}",
    ));
    assert_eq!(run.get(1, "spec.scaleTargetRef.name"), "qa-web");
    assert_eq!(
        run.warned(),
        ["VirtualService spec.http[0].route[0].destination.host"]
    );
}

#[test]
fn the_pod_spec_of_a_custom_workload_follows() {
    let pods = "{spec: {serviceAccountName: pilot, containers: [{name: main}]}}";
    let run = prefixed(resources(&format!(
        "v1 ServiceAccount dock/pilot
a.example/v1 Fleet dock/f spec: {{ships: [{{template: {pods}}}]}}
a.example/v1 Parcel dock/p spec: {{content: {{apiVersion: apps/v1, metadata: {{name: x}}, spec: {{template: {pods}}}}}}}"
    )));
    assert_eq!(
        run.get(1, "spec.ships[0].template.spec.serviceAccountName"),
        "qa-pilot"
    );
    assert_eq!(
        run.get(2, "spec.content.spec.template.spec.serviceAccountName"),
        "pilot"
    );
}

#[test]
fn an_operator_gets_one_warning() {
    let run = prefixed(resources(
        "apiextensions.k8s.io/v1 CustomResourceDefinition kilns.a.example\napps/v1 Deployment a\napps/v1 Deployment b",
    ));
    assert_eq!(run.warned(), ["Deployment metadata.name"]);
}
