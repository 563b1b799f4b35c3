//! The members of a `List` or a typed list.

use krm_sdk::{Context, Items, KubeObject, ResourceList, with_list_members};

use crate::object;

const TYPED: &str = "\
apiVersion: v1
kind: ConfigMapList
items:
# The first.
- metadata: {name: a}
- apiVersion: v1
  kind: ConfigMap
  metadata:
    name: b # stays
";

fn edited(text: &str, edit: impl Fn(&mut Vec<KubeObject>) + Send + Sync) -> Vec<String> {
    let function = with_list_members(|_: &Context, list: &mut ResourceList| {
        edit(&mut list.items);
        Ok(())
    });
    let mut list = ResourceList::new(KubeObject::parse_all(text).unwrap());
    assert!(krm_sdk::execute(&function, &Context::new(), &mut list));
    list.items
        .iter()
        .map(|item| item.to_yaml().unwrap())
        .collect()
}

#[test]
fn members_are_edited_in_place_and_get_the_kind_of_their_list() {
    assert_eq!(edited(TYPED, |_| {}), [TYPED]);
    let output = edited(TYPED, |items| {
        for item in items.iter_mut().filter(|item| item.is("", "ConfigMap")) {
            item.set_name(&format!("qa-{}", item.name())).unwrap();
        }
    });
    assert_eq!(output, [TYPED.replace("name: ", "name: qa-")]);
}

#[test]
fn a_removed_member_leaves_its_list_and_a_copy_stands_alone() {
    let output = edited(TYPED, |items| items[1] = items[1].copy_as_new());
    assert_eq!(output.len(), 2);
    assert!(output[0].contains("name: a") && !output[0].contains("name: b"));
    assert_eq!(object(&output[1]).name(), "b");
}

#[test]
fn nested_and_empty_lists_keep_their_places() {
    let documents = [
        "{kind: List, items: []}\n",
        "{kind: Pod}\n",
        "{kind: List, items: [{kind: List, items: [{kind: Job}]}, {kind: List, items: null}, {kind: Role}]}\n",
    ];
    let output = edited(&documents.join("---\n"), |items| {
        let kinds: Vec<_> = items.iter().map(KubeObject::kind).collect();
        assert_eq!(kinds, ["Pod", "Job", "Role"]);
    });
    assert_eq!(output, documents);
}

#[test]
fn a_custom_resource_whose_kind_ends_in_list_is_no_list() {
    assert!(object(TYPED).is_list());
    assert!(!object("{kind: AllowList, metadata: {name: a}, items: [{host: b}]}").is_list());
    assert!(!object("{kind: AllowList, metadata: {name: a}, items: []}").is_list());
    assert!(!object("{kind: List, items: [a]}").is_list());
}

#[test]
fn resources_with_only_a_generate_name_are_no_duplicates() {
    let job = object("{kind: Job, metadata: {generateName: seed-}}");
    assert_eq!(job.generate_name(), Some("seed-"));
    assert_eq!([job.clone(), job].duplicates().count(), 0);
}
