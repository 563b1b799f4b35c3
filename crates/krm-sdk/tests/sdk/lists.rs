use std::sync::{Arc, Mutex};
use std::time::Instant;

use krm_sdk::{Context, Error, Items, ItemsMut, Processor, ResourceList, Result, Selector, run};

use crate::object;

fn nothing(_: &Context, _: &mut ResourceList) -> Result<()> {
    Ok(())
}

#[test]
fn an_untouched_list_comes_out_byte_for_byte() {
    let inputs = [
        "\u{feff}---\r\n# head\r\nitems:\r\n  - {a: &x 1,   b: *x}\r\n\r\n  - a: 1\r\n    a: 2\r\nkind: ResourceList\r\n...\r\n",
        r#"{"kind":"ResourceList","items":[{"n":1e3}],"functionConfig":{}}"#,
    ];
    for input in inputs {
        assert_eq!(run(&nothing, &Context::new(), input).text, input);
    }
}

#[test]
fn the_output_always_has_items_and_never_a_null_config() {
    let output = run(
        &nothing,
        &Context::new(),
        "kind: ResourceList\nfunctionConfig: null\n",
    );
    assert_eq!(output.text, "kind: ResourceList\nitems: []\n");
}

#[test]
fn earlier_results_pass_on_and_do_not_fail_the_run() {
    let warn = |_: &Context, list: &mut ResourceList| {
        let earlier = list.earlier_results();
        list.results.warning(format!("after {}", earlier[0]));
        Ok(())
    };
    let input = "kind: ResourceList\nitems: []\nresults:\n- {message: m, severity: error}\n";
    let output = run(&warn, &Context::new(), input);
    assert!(output.is_success());
    assert_eq!(
        output.text,
        format!("{input}- message: \"after error: m\"\n  severity: warning\n")
    );
}

#[test]
fn a_result_carries_its_resource_file_and_field() {
    let check = |_: &Context, list: &mut ResourceList| {
        list.results
            .error("closed")
            .at(&list.items[0], "spec.ports[0]")
            .current(80)
            .proposed("http");
        Ok(())
    };
    let input = "kind: ResourceList
items:
- {kind: Service, metadata: {name: web, annotations: {config.kubernetes.io/path: a.yaml, config.kubernetes.io/index: '1'}}}
";
    let output = run(&check, &Context::new(), input);
    assert_eq!(
        output.errors,
        ["error: a.yaml: Service/web spec.ports[0]: closed"]
    );
    let expected = "results:
- message: closed
  severity: error
  resourceRef:
    kind: Service
    name: web
  field:
    path: spec.ports[0]
    currentValue: 80
    proposedValue: http
  file:
    path: a.yaml
    index: 1
";
    assert_eq!(output.text, format!("{input}{expected}"));
}

#[test]
fn a_chain_goes_on_after_an_error_result_and_stops_at_a_returned_error() {
    let report = |_: &Context, list: &mut ResourceList| {
        list.results.error("reported");
        Ok(())
    };
    let stop = |_: &Context, _: &mut ResourceList| Err(Error::new("returned"));
    let output = run(
        &report.then(stop).then(report),
        &Context::new(),
        "kind: ResourceList",
    );
    assert_eq!(output.errors, ["error: reported", "error: returned"]);
}

#[test]
fn the_host_has_the_log_and_the_deadline() {
    let lines = Arc::new(Mutex::new(Vec::new()));
    let sink = Arc::clone(&lines);
    let context = Context::new().with_log(move |line| sink.lock().unwrap().push(line.to_owned()));
    let greet = |context: &Context, _: &mut ResourceList| {
        context.log("hello");
        Ok(())
    };
    assert!(run(&greet, &context, "kind: ResourceList").is_success());
    let late = run(
        &greet,
        &context.with_deadline(Instant::now()),
        "kind: ResourceList",
    );
    assert_eq!(late.errors, ["error: the function ran past its deadline"]);
    assert_eq!(*lines.lock().unwrap(), ["hello"]);
}

#[test]
fn an_upsert_keeps_the_place_file_and_comments_of_the_old_item() {
    let old = "kind: Kiln\nmetadata:\n  name: a\n  annotations: {config.kubernetes.io/path: a.yaml}\nsize: 1 # litres\n";
    let mut items = vec![object(old), object("{kind: Kiln, metadata: {name: b}}")];
    items
        .upsert(object("{size: 2, kind: Kiln, metadata: {name: a}}"))
        .unwrap();
    assert_eq!(
        items[0].to_yaml().unwrap(),
        old.replace("size: 1", "size: 2")
    );
    assert!(!items.insert_if_absent(object("{kind: Kiln, metadata: {name: b}}")));
    assert_eq!(
        items.single(&Selector::new().name("b")).unwrap().name(),
        "b"
    );
    assert!(
        items
            .single(&Selector::new().kind("Kiln"))
            .unwrap_err()
            .to_string()
            .ends_with("found 2")
    );
}

#[test]
fn a_copied_item_has_no_alias_into_its_original() {
    let copy = |_: &Context, list: &mut ResourceList| {
        let part = list.items[0].at("b").unwrap().to_node();
        list.items[1].root_mut().set_at("c", part)?;
        Ok(())
    };
    let output = run(
        &copy,
        &Context::new(),
        "kind: ResourceList\nitems:\n- {a: &x 1, b: [*x]}\n- {d: 2}\n",
    );
    assert!(
        output.text.ends_with("- {d: 2, c: [1]}\n"),
        "{}",
        output.text
    );
}

#[test]
fn an_alias_that_is_written_out_loses_the_hosts_annotations() {
    let input = "kind: ResourceList
items:
- metadata: &m {name: b, annotations: {internal.config.kubernetes.io/id: '1', config.k8s.io/id: '1'}}
  spec: {template: {metadata: *m}}
";
    let edit = |path: &'static str| {
        let set = move |_: &Context, list: &mut ResourceList| list.items[0].set_string(path, "x");
        run(&set, &Context::new(), input)
            .text
            .lines()
            .last()
            .unwrap()
            .to_owned()
    };
    assert_eq!(
        edit("metadata.namespace"),
        "  spec: {template: {metadata: {name: b}}}"
    );
    assert_eq!(
        edit("spec.template.metadata.name"),
        "  spec: {template: {metadata: {name: x}}}"
    );
    assert_eq!(
        edit("spec.zone"),
        "  spec: {template: {metadata: *m}, zone: x}"
    );
}

#[test]
fn writing_a_list_gives_the_text_of_to_yaml() {
    let inputs = [
        "kind: ResourceList\nitems:\n- {kind: Pod, metadata: {name: a}}\n",
        "kind: ResourceList\nitems:\n- kind: Pod\n  note: |\n    no final line break",
        "kind: ResourceList\nitems:\n- kind: Pod\n  note: |+\n    kept\n\n",
        "kind: ResourceList\nitems: [{kind: Pod}]\n# a foot comment\n",
        "kind: ResourceList\r\nitems: [{kind: Pod}]\r\n",
        "---\nkind: ResourceList\nitems: [{kind: Pod}]\n...\n",
        "  kind: ResourceList\n  items: [{kind: Pod}]",
        "kind: ResourceList\nresults: [{message: old}]\nitems: [{kind: Pod}]",
        r#"{"kind": "ResourceList", "items": [{"kind": "Pod"}]}"#,
    ];
    let mut placed = object("{apiVersion: v1, kind: Pod, metadata: {name: '1', namespace: n}}");
    placed.set_file("a: b.yaml", 2);
    for input in inputs {
        let mut list = ResourceList::parse(input).unwrap();
        for text in [
            "plain",
            "",
            "yes",
            "1.0",
            "a: b",
            " #",
            "two\nlines\n\n",
            "\t\"é\u{85}",
        ] {
            list.results.info(text);
            list.results
                .error(text)
                .at(&placed, [text])
                .current(text)
                .proposed(text);
            list.results.warning(text).in_file(text).tag(text, text);
            list.results.info(text).about(&list.items[0]).proposed(3);
        }
        let mut written = Vec::new();
        list.write(&mut written).unwrap();
        assert_eq!(
            String::from_utf8(written).unwrap(),
            list.to_yaml().unwrap(),
            "{input}"
        );
    }
}
