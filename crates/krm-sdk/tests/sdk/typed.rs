use k8s_openapi::api::core::v1::{Container, Pod, Service};
use krm_sdk::annotations::PATH;
use krm_sdk::typed::TypedItems;

use crate::object;

const POD: &str = "apiVersion: v1
kind: Pod
metadata:
  name: web # the front
spec:
  future: true
  containers:
  - name: app
    resources: {limits: {cpu: 1, memory: 1Gi}}
    readinessProbe: {httpGet: {port: 80}}
  - name: old # to go
    image: old
    unknown: 1
";

#[test]
fn only_items_of_the_type_are_visited() {
    let items = [
        object(POD),
        object("{apiVersion: example.org/v1, kind: Pod}"),
    ];
    assert_eq!(items.of_type::<Pod>().map(Result::unwrap).count(), 1);
    let error = items[0].to_typed::<Service>().unwrap_err();
    assert!(
        error.to_string().contains("expected `v1 Service`"),
        "{error}"
    );
}

#[test]
fn a_new_container_gets_nothing_from_the_one_that_it_replaces() {
    let mut items = [object(POD)];
    let replace = |pod: &mut Pod| {
        pod.spec.as_mut().unwrap().containers[1] = Container {
            name: "new".into(),
            image: Some("new".into()),
            ..Container::default()
        };
        Ok(())
    };
    items.edit_each(replace).unwrap();
    let (kept, _) = POD.split_once("  - name: old").unwrap();
    assert_eq!(
        items[0].to_yaml().unwrap(),
        format!("{kept}  - image: new\n    name: new\n")
    );
}

#[test]
fn replacing_the_annotations_keeps_those_of_the_host() {
    let mut pod = object(POD);
    pod.set_annotation(PATH, "pod.yaml").unwrap();
    let replace = |pod: &mut Pod| {
        Ok(pod
            .metadata
            .annotations
            .replace([("a".into(), "b".into())].into()))
    };
    assert_eq!(pod.edit_typed(replace).unwrap(), None);
    assert_eq!(
        (pod.file(), pod.annotation("a")),
        (Some("pod.yaml"), Some("b"))
    );
}
