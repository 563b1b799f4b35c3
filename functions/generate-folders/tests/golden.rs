//! The cases in testdata.

#[test]
fn golden() {
    krm_sdk::assert_golden!(
        generate_folders::FUNCTION,
        "../../testdata/generate-folders"
    );
}

#[test]
fn it_stops_when_the_call_is_cancelled() {
    let config = "{}";
    krm_sdk::golden::assert_stops_when_cancelled(&generate_folders::FUNCTION, config);
}

/// The errors for a hierarchy of `levels` subtrees, each of which holds the next under `names`.
fn errors_for_nested_subtrees(levels: usize, names: &[&str]) -> String {
    let mut input = "
kind: ResourceList
items:
- apiVersion: blueprints.cloud.google.com/v1alpha3
  kind: ResourceHierarchy
  spec:
    parentRef: {external: '42'}
    config: [{top: {$subtree: s0}}]
    subtrees:
"
    .to_owned();
    for level in 0..levels {
        input += &format!("      s{level}:\n");
        for name in names {
            input += &format!("      - {name}: {{$subtree: s{}}}\n", level + 1);
        }
    }
    input += &format!("      s{levels}: []\n");
    krm_sdk::run(&generate_folders::FUNCTION, &krm_sdk::Context::new(), input)
        .errors
        .concat()
}

#[test]
fn subtrees_cannot_nest_or_multiply_without_end() {
    assert_eq!(errors_for_nested_subtrees(99, &["a"]), "");
    assert!(errors_for_nested_subtrees(100, &["a"]).contains("more than 100 levels"));
    assert!(errors_for_nested_subtrees(5000, &["a"]).contains("more than 100 levels"));
    assert!(errors_for_nested_subtrees(40, &["a", "b"]).contains("more than 100000 folders"));
}
