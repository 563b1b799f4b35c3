//! Setter marks on the parts that a script reuses.

const ITEMS: &str = "\
kind: Deployment
metadata: {name: web}
base: &base
  zone: a # kpt-set: ${zone}
spec:
  image: nginx # kpt-set: ${image}
  size: 1 # litres
  args: # kpt-set: ${args}
  - a
  alias: *base
";

/// The items after a script that knows the list as `items`.
fn items_after(script: &str) -> Vec<String> {
    let source = format!("items = ctx.resource_list['items']\n{script}");
    let mut list = krm_sdk::ResourceList::new(krm_sdk::KubeObject::parse_all(ITEMS).unwrap());
    list.function_config = Some(krm_starlark::script_config("s", &source, &[]).unwrap());
    assert!(krm_sdk::execute(
        &krm_starlark::FUNCTION,
        &krm_sdk::Context::new(),
        &mut list
    ));
    list.items
        .iter()
        .map(|item| item.to_yaml().unwrap())
        .collect()
}

#[test]
fn a_new_resource_loses_the_marks_and_keeps_other_comments() {
    let items = items_after("items.append({'kind': 'Job', 'spec': items[0]['spec']})");
    assert_eq!(items[0], ITEMS);
    assert!(
        !items[1].contains("kpt-set") && items[1].contains("# litres"),
        "{}",
        items[1]
    );
}

#[test]
fn a_rebuilt_resource_keeps_its_marks() {
    let items = items_after("items[0] = dict(items[0])");
    assert!(
        items[0].contains("image: nginx # kpt-set: ${image}"),
        "{}",
        items[0]
    );
}
