//! The model itself, as an author of a function or a host uses it.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use krm_fields::FieldSpec;
use krm_fields::links::{Dangling, Links};
use krm_sdk::yaml::Node;
use krm_sdk::{Context, KubeObject, Results};

use crate::{Run, data, resources};

fn targets(lines: &str) -> Vec<Option<usize>> {
    let items = resources(lines);
    let links = Links::of(&items);
    links.references().iter().map(|each| each.target).collect()
}

#[test]
fn a_resource_without_a_namespace_is_where_its_references_agree_that_it_is() {
    let list = |first: &str, second: &str| {
        targets(&format!(
            "v1 ServiceAccount pilot
v1 Pod {first}/a spec: {{serviceAccountName: pilot}}
v1 Pod {second}/b spec: {{serviceAccountName: pilot}}"
        ))
    };
    assert_eq!(list("dock", "dock"), [Some(0), Some(0)]);
    assert_eq!(list("dock", "yard"), [None, None]);
    assert_eq!(list("dock", "default"), [None, Some(0)]);
}

#[test]
fn local_config_and_other_groups_are_no_targets() {
    let found = targets(
        "
v1 ServiceAccount pilot metadata: {annotations: {config.kubernetes.io/local-config: 'true'}}
iam.example/v1 ServiceAccount pilot
v1 Pod a spec: {serviceAccountName: pilot}
v1 Pod b metadata: {annotations: {config.kubernetes.io/local-config: 'true'}}, spec: {serviceAccountName: pilot}",
    );
    assert_eq!(found, [None]);
}

#[test]
fn a_star_in_a_field_spec_is_any_element_or_an_error() {
    let item = &resources(
        "a/v1 Kiln k spec: {shelves: [{a: 1}, {a: 2}], doors: {x: {a: 3}, '*': {a: 4}}}",
    )[0];
    let sites = |path: &str| {
        let node = Node::parse(format!("{{kind: '*', path: '{path}'}}")).unwrap();
        let spec: FieldSpec = node.view().decode().map_err(|error| error.to_string())?;
        let sites = spec.sites(item).map_err(|error| error.to_string())?;
        Ok::<_, String>(
            sites
                .iter()
                .map(ToString::to_string)
                .collect::<Vec<_>>()
                .join(" "),
        )
    };
    for path in ["spec/shelves/*/a", "spec/shelves[*]/a"] {
        assert_eq!(sites(path).unwrap(), "spec.shelves[0].a spec.shelves[1].a");
    }
    assert_eq!(
        sites("spec/doors/*/a").unwrap(),
        "spec.doors.x.a spec.doors.*.a"
    );
    assert_eq!(sites(r"spec/doors/\*/a").unwrap(), "spec.doors.*.a");
    assert!(sites("spec/shel*/a").unwrap_err().contains("stands alone"));
    assert!(
        sites("spec.shelves.*.a")
            .unwrap_err()
            .contains("stands alone")
    );
}

const APP: &str = "
v1 ConfigMap dock/settings
v1 Service dock/web spec: {selector: {app: web}}
v1 Pod dock/web metadata: {labels: {app: web}}, spec: {volumes: [{configMap: {name: settings}}]}";

fn broken(edit: impl Fn(&mut Vec<KubeObject>), then_repair: bool) -> Vec<String> {
    let mut before = resources(APP);
    for (index, item) in before.iter_mut().enumerate() {
        item.set_file("app.yaml", index);
    }
    let mut after = before.clone();
    edit(&mut after);
    let end = if then_repair { &before } else { &after };
    let found = Dangling::of(end).broken_by(&before, &after);
    found
        .iter()
        .map(|each| format!("{}: {}", each.path, each.message))
        .collect()
}

#[test]
fn a_step_that_removes_moves_or_relabels_breaks_a_link() {
    let volume =
        "spec.volumes[0].configMap.name: this field no longer leads to ConfigMap `dock/settings`";
    let selector = "spec.selector: this selector no longer matches the pods of Pod `dock/web`";
    assert_eq!(broken(|items| drop(items.remove(0)), false), [volume]);
    assert_eq!(
        broken(|items| items[2].set_namespace("yard").unwrap(), false),
        [volume, selector]
    );
    assert_eq!(
        broken(|items| items[2].set_label("app", "shop").unwrap(), false),
        [selector]
    );
    let narrow =
        |items: &mut Vec<KubeObject>| items[1].set_string("spec.selector.tier", "a").unwrap();
    assert_eq!(broken(narrow, false), [selector]);
}

#[test]
fn a_link_that_was_repaired_removed_or_pointed_elsewhere_is_not_broken() {
    assert_eq!(broken(|items| drop(items.remove(0)), true), crate::NOTHING);
    assert_eq!(
        broken(|items| drop(items[2].remove("spec.volumes")), false),
        crate::NOTHING
    );
    let repoint = |items: &mut Vec<KubeObject>| {
        items[1].set_string("spec.selector.app", "other").unwrap();
        items[2]
            .set_string("spec.volumes[0].configMap.name", "other")
            .unwrap();
    };
    assert_eq!(broken(repoint, false), crate::NOTHING);
}

#[test]
fn following_stops_when_the_call_is_cancelled() {
    let before = resources(APP);
    let mut items = before.clone();
    items[0].set_name("other").unwrap();
    let context = Context::new().with_cancellation(Arc::new(AtomicBool::new(true)));
    let links = Links::of(&before);
    let error = links
        .follow(&context, &mut items, "fields", &mut Results::new())
        .unwrap_err();
    assert!(error.to_string().contains("cancelled"));
}

#[test]
fn no_function_touches_a_kustomization_without_a_kind() {
    let mut file = KubeObject::parse("resources: [app.yaml]\n").unwrap();
    file.set_file("base/kustomization.yaml", 0);
    let config = data("namespace: harbour");
    let runs = [
        Run::of(
            &set_namespace::FUNCTION,
            "v0.1",
            vec![file.clone()],
            &config,
        ),
        Run::of(&set_labels::FUNCTION, "v0.1", vec![file.clone()], &config),
        Run::of(&set_labels::FUNCTION, "v0.2", vec![file.clone()], &config),
        Run::of(
            &set_annotations::FUNCTION,
            "v0.1",
            vec![file.clone()],
            &config,
        ),
    ];
    for run in runs {
        assert_eq!(run.0.items[0], file);
    }
}
