//! What is written, and with which type.

use krm_sdk::{Context, KubeObject, ResourceList, Tag};

const SOURCE: &str =
    "{kind: Values, text: '0123', number: 80, dotted: a.b, none: {}, list: [1, on]}";

/// The target after one replacement, and then the results.
fn replace(context: &Context, target: &str, from: &str, to: &str) -> String {
    let items = KubeObject::parse_all(format!("{SOURCE}\n---\n{target}")).unwrap();
    let mut list = ResourceList::new(items);
    let config = format!(
        "{{apiVersion: fn.kpt.dev/v1alpha1, kind: ApplyReplacements, replacements: [{{\
         source: {{kind: Values, fieldPath: {from}}}, \
         targets: [{{select: {{}}, reject: [{{kind: Values}}], {to}}}]}}]}}"
    );
    list.function_config = Some(KubeObject::parse(config).unwrap());
    krm_sdk::execute(&apply_replacements::FUNCTION, context, &mut list);
    let results = list.results.iter().map(ToString::to_string);
    list.items[1].to_yaml().unwrap() + &String::from_iter(results)
}

#[test]
fn string_fields_stay_strings_under_every_tag() {
    let service = "{apiVersion: v1, kind: Service, spec: {selector: {rev: 1}, ports: [{port: 1}]}}";
    let pod = "{apiVersion: v1, kind: Pod, spec: {containers: [{args: [], image: a}]}}";
    let to = |path| format!("fieldPaths: [{path}], options: {{create: true}}");
    for context in [Context::new(), Context::new().with_tag(Tag::new("v0.1.1"))] {
        for (target, from, path, expected) in [
            (service, "number", "spec.selector.rev", "{rev: \"80\"}"),
            (
                service,
                "number",
                "spec.externalName",
                "externalName: \"80\"",
            ),
            (service, "number", "spec.ports.0.port", "{port: 80}"),
            (service, "none", "spec.selector", "selector: {}"),
            (
                service,
                "number",
                "spec.selector.a.b/c",
                "`spec.selector.a` must be a string",
            ),
            (pod, "list", "spec.containers.0.args", "[\"1\", \"on\"]"),
            (
                pod,
                "list",
                "spec.containers.0.image",
                "would become a list",
            ),
            (pod, "none", "spec.containers.0.image", "would become a map"),
            (
                "{kind: Kiln, size: !!str 1}",
                "number",
                "size",
                "size: \"80\"",
            ),
        ] {
            let output = replace(&context, target, from, &to(path));
            assert!(output.contains(expected), "{path}: {output}");
        }
    }
}

#[test]
fn a_value_that_holds_the_delimiter_is_written_once() {
    let replace_part = |target: &str, index: i32| {
        let to = format!("fieldPaths: [host], options: {{delimiter: ., index: {index}}}");
        replace(&Context::new(), target, "dotted", &to)
    };
    let first = replace_part("host: x.old.example\n", 1);
    let (written, warning) = first.split_once('\n').unwrap();
    assert_eq!(written, "host: x.a.b.example");
    assert!(warning.contains("holds the delimiter"), "{warning}");
    assert_eq!(replace_part(written, 1), written);
    assert!(replace_part(written, -1).contains("holds the delimiter"));
}

#[test]
fn a_label_selector_sees_the_labels_that_earlier_replacements_wrote() {
    let input = "
kind: ResourceList
items:
- {kind: Kiln, metadata: {labels: {tier: a}}, size: 0}
- {kind: Tray, metadata: {labels: {tier: b}}, size: 0}
functionConfig:
  apiVersion: fn.kpt.dev/v1alpha1
  kind: ApplyReplacements
  replacements:
  - {sourceValue: b, targets: [{select: {labelSelector: tier=a}, fieldPaths: [metadata.labels.tier]}]}
  - {sourceValue: 1, targets: [{select: {kind: Kiln, labelSelector: tier=b}, fieldPaths: [size]}]}
  - {sourceValue: 2, targets: [{select: {labelSelector: tier=a}, fieldPaths: [size]}]}
";
    let output = krm_sdk::run(&apply_replacements::FUNCTION, &Context::new(), input).text;
    assert!(
        output.contains("Kiln, metadata: {labels: {tier: b}}, size: 1}"),
        "{output}"
    );
    assert!(
        output.contains("Tray, metadata: {labels: {tier: b}}, size: 0}"),
        "{output}"
    );
}

#[test]
fn a_number_that_replaces_text_in_an_integer_field_is_a_number() {
    let service =
        "{apiVersion: v1, kind: Service, spec: {ports: [{name: a, port: TODO, targetPort: http}]}}";
    let to = "fieldPaths: [spec.ports.0.name, spec.ports.0.port, spec.ports.0.targetPort]";
    let written = replace(&Context::new(), service, "number", to);
    assert!(
        written.contains("{name: \"80\", port: 80, targetPort: 80}"),
        "{written}"
    );
}
