//! A long list of resources, which are found through an index.

use krm_sdk::{Context, KubeObject, ResourceList};

#[test]
fn each_of_many_resources_replaces_its_own_item_or_goes_last_in_its_file() {
    const COUNT: usize = 2000;
    let items = (0..COUNT).map(|number| {
        let mut item = KubeObject::new("v1", "Pod", &format!("p{number}"));
        item.set_file("a.yaml", number);
        item
    });
    let mut list = ResourceList::new(items.collect());
    // The last one repeats a resource that the list itself has added.
    let resources = (0..2 * COUNT).chain([COUNT]).map(|number| {
        format!(
            "- {{apiVersion: v1, kind: Pod, spec: {number}, metadata: {{name: p{number}, \
             annotations: {{config.kubernetes.io/target-path: a.yaml}}}}}}\n"
        )
    });
    let config = format!("kind: List\nitems:\n{}", String::from_iter(resources));
    list.function_config = Some(KubeObject::parse(config).unwrap());

    assert!(krm_sdk::execute(
        &upsert_resource::FUNCTION,
        &Context::new(),
        &mut list
    ));
    assert_eq!(list.items.len(), 2 * COUNT);
    for (number, item) in list.items.iter().enumerate() {
        assert_eq!((item.file(), item.index()), (Some("a.yaml"), Some(number)));
        assert_eq!(item.get::<usize>("spec").unwrap(), Some(number));
    }
}
