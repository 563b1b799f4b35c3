//! The input is the `patches` of a config. If they apply, they must apply to their own output too,
//! and leave it as it is.
#![no_main]

use krm_sdk::{Context, ResourceList};

const LIST: &str = "kind: ResourceList
items:
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: web, labels: {app: web}}
  spec:
    replicas: 1 # for now
    template:
      spec:
        containers:
        - name: app
          args: [-v, a]
          env:
          - {name: MODE, value: slow}
        - &side {name: side, ports: [{containerPort: 80}]}
        initContainers: [*side]
        volumes: [{name: data, configMap: {name: settings}}]
- {apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {level: low}}
functionConfig:
  apiVersion: fn.kpt.dev/v1alpha1
  kind: Patch
  patches:
";

libfuzzer_sys::fuzz_target!(|patches: &str| {
    // That field turns the promise off.
    if patches.contains("repeatable") {
        return;
    }
    let config: String = patches.lines().map(|line| format!("  {line}\n")).collect();
    let first = krm_sdk::run(
        &krm_patch::FUNCTION,
        &Context::new(),
        format!("{LIST}{config}"),
    );
    if !first.is_success() {
        return;
    }
    let second = krm_sdk::run(&krm_patch::FUNCTION, &Context::new(), first.text.as_str());
    assert!(second.is_success(), "{}", second.text);
    assert_eq!(items_of(&first.text), items_of(&second.text));
});

fn items_of(text: &str) -> Vec<String> {
    let items = ResourceList::parse(text).unwrap().items;
    items.iter().map(|item| item.to_yaml().unwrap()).collect()
}
