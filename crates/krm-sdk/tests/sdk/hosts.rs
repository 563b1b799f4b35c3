//! A function behaves the same under every host, and golden tests notice when it does not.

use krm_sdk::annotations::{INDEX, PATH};
use krm_sdk::golden::check_behaviour;
use krm_sdk::{Context, ResourceList, Result};

use crate::object;

#[test]
fn the_hosts_annotations_read_the_same_in_process_and_on_the_wire() {
    let mut in_process = object("metadata: {annotations: {a: b}}");
    in_process.set_file("app.yaml", 2);
    let text = ResourceList::new(vec![in_process.clone()])
        .to_yaml()
        .unwrap();
    let on_wire = ResourceList::parse(text).unwrap().items.remove(0);
    assert!(in_process.annotations().eq(on_wire.annotations()));
    for mut item in [in_process, on_wire] {
        assert_eq!(item.annotation(PATH), Some("app.yaml"));
        assert_eq!(item.annotation(INDEX), Some("2"));
        assert!(item.user_annotations().eq([("a", "b")]));
        assert!(item.remove_annotation(PATH));
        assert_eq!(
            (item.annotation(PATH), item.file()),
            (None, Some("app.yaml"))
        );
    }
}

fn case() -> tempfile::TempDir {
    let case = tempfile::tempdir().unwrap();
    std::fs::write(case.path().join("a.yaml"), "metadata: {name: a}").unwrap();
    case
}

#[test]
fn a_golden_case_fails_if_the_hosts_disagree() {
    let count = |_: &Context, list: &mut ResourceList| -> Result<()> {
        let count = list.items[0].annotations().count();
        list.items[0].set("count", &count)
    };
    let error = check_behaviour(&count, case().path(), false).unwrap_err();
    assert!(error.to_string().contains("under kpt"), "{error}");
}

#[test]
fn a_golden_case_fails_if_a_second_run_changes_it_unless_it_opts_out() {
    let lengthen = |_: &Context, list: &mut ResourceList| -> Result<()> {
        let name = format!("{}a", list.items[0].name());
        list.items[0].set_name(&name)
    };
    let case = case();
    let error = check_behaviour(&lengthen, case.path(), true).unwrap_err();
    assert!(
        error.to_string().contains("a second run changes"),
        "{error}"
    );
    check_behaviour(&lengthen, case.path(), false).unwrap();
    std::fs::write(case.path().join("_unsettled"), "It appends.").unwrap();
    check_behaviour(&lengthen, case.path(), true).unwrap();
}
