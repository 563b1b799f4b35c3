//! An old name or namespace that is the whole value of a field whose meaning no schema gives.

use krm_sdk::KubeObject;
use krm_sdk::yaml::Input;

use crate::{NOTHING, Run, moved, prefixed, resources, typed};

#[test]
fn a_name_is_found_by_its_key_or_because_it_means_nothing_else() {
    let with = |resource: &str| {
        let others =
            "v1 Service dock/tide-feed\nv1 Service dock/web metadata: {labels: {app: web}}";
        prefixed(resources(&format!("{others}\n{resource}"))).warned()
    };
    assert_eq!(
        with("a.example/v1 Buoy dock/b spec: {from: [tide-feed]}"),
        ["Buoy spec.from[0]"]
    );
    assert_eq!(
        with("v1 ConfigMap dock/c data: {API_HOST: web}"),
        ["ConfigMap data.API_HOST"]
    );
    assert_eq!(
        with("storage.k8s.io/v1 StorageClass s parameters: {pool: tide-feed}"),
        ["StorageClass parameters.pool"]
    );
    for innocent in [
        "a.example/v1 Buoy dock/b spec: {tier: web, podLabels: {of: tide-feed}, ports: [{name: tide-feed}]}",
        "a.example/v1 Buoy dock/tide-feed spec: {title: tide-feed, instance: tide-feed}",
        "a.example/v1 Buoy sea/b spec: {from: tide-feed}",
    ] {
        assert_eq!(with(innocent), NOTHING, "{innocent}");
    }
}

#[test]
fn a_file_in_a_config_map_is_searched_without_its_comments() {
    let text = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: c, namespace: dock}\ndata:\n  mesh.yaml: |\n    \
                # namespace: dock\n    level: low # not in namespace: dock\n    watch:\n    - dock\n";
    let run = moved(vec![
        KubeObject::parse(Input::named("c.yaml", text)).unwrap(),
    ]);
    let warning = run.0.results.last().unwrap();
    assert!(
        warning.message.starts_with("line 4 of this text") && !warning.message.contains("so does"),
        "{warning}"
    );
    assert_eq!(warning.position().unwrap().line, 9);
}

#[test]
fn a_new_hash_is_looked_for_too() {
    let items = resources(
        "v1 Pod dock/p spec: {containers: [{args: [--name=tug, --table=tide-table]}]}\nv1 Service dock/tug",
    );
    let config = typed(
        "GenerateConfigMap",
        "configMapGenerator: [{name: tide-table, namespace: dock}, {name: tug, namespace: dock}]",
    );
    let run = Run::of(&generate_configmap::FUNCTION, "latest", items, &config);
    assert_eq!(run.warned(), ["Pod spec.containers[0].args[1]"]);
}
