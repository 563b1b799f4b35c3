//! A value that is copied into itself ends in an error.

fn errors(replacement: &str, times: usize) -> String {
    let input = format!(
        "kind: ResourceList\nitems: [{{spec: {{a: {}, b: x}}}}]\n\
         functionConfig: {{apiVersion: fn.kpt.dev/v1alpha1, kind: ApplyReplacements, replacements: [{}]}}",
        "x".repeat(100_000),
        replacement.repeat(times)
    );
    let mut list = krm_sdk::ResourceList::parse(input).unwrap();
    krm_sdk::execute(
        &apply_replacements::FUNCTION,
        &krm_sdk::Context::new(),
        &mut list,
    );
    list.results.errors().map(ToString::to_string).collect()
}

#[test]
fn doubling_is_refused() {
    let errors = errors(
        "{source: {fieldPath: spec}, targets: [{select: {}, fieldPaths: [spec.a, spec.b]}]},",
        100,
    );
    assert!(errors.contains("larger than 64 MiB"), "{errors}");
}

#[test]
fn deepening_is_refused() {
    let errors = errors(
        "{source: {fieldPath: spec}, targets: [{select: {}, fieldPaths: [spec.a]}]},",
        300,
    );
    assert!(errors.contains("nested more than 255 levels"), "{errors}");
}

#[test]
fn the_sum_of_all_copies_is_limited() {
    let targets = "spec.b,".repeat(200);
    let copies = format!(
        "{{source: {{fieldPath: spec.a}}, targets: [{{select: {{}}, fieldPaths: [{targets}]}}]}},"
    );
    let errors = errors(&copies, 54);
    assert!(errors.contains("write more than 1 GiB"), "{errors}");
}
