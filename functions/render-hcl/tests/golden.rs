//! The cases in testdata.

#[test]
fn golden() {
    krm_sdk::assert_golden!(render_hcl::FUNCTION, "../../testdata/render-hcl");
}

/// Runs a program over two ConfigMaps of one name, in the namespaces `a` and `b`.
fn render(source: &str, context: &krm_sdk::Context) -> String {
    let input = format!(
        "kind: ResourceList
items:
- {{apiVersion: v1, kind: ConfigMap, metadata: {{name: m, namespace: a}}}}
- {{apiVersion: v1, kind: ConfigMap, metadata: {{name: m, namespace: b}}}}
functionConfig:
  apiVersion: fn.kpt.dev/v1alpha1
  kind: RenderHcl
  metadata: {{name: c}}
  source: {source:?}
"
    );
    krm_sdk::run(&render_hcl::FUNCTION, context, input).text
}

#[test]
fn a_collection_waits_for_a_requirement_in_a_namespace() {
    let source = r#"
        resources copy {
          for_each = toset(req.extra_resources.maps[*].metadata.namespace)
          template { body = { apiVersion = "v1", kind = "Copy" } }
        }
        requirement maps {
          select {
            apiVersion = "v1"
            kind       = "ConfigMap"
            matchName  = "m"
            namespace  = "b"
          }
        }"#;
    let output = render(source, &krm_sdk::Context::new());
    assert!(
        output.contains("name: copy-b") && !output.contains("copy-a"),
        "{output}"
    );
}

#[test]
fn the_deadline_stops_a_program_before_the_limit_on_steps() {
    let endless = "locals { a = [for x in range(999) : [for y in range(999) : range(999)[0]]] }";
    let deadline = std::time::Instant::now() + std::time::Duration::from_millis(20);
    let output = render(endless, &krm_sdk::Context::new().with_deadline(deadline));
    assert!(
        output.contains("the function ran past its deadline"),
        "{output}"
    );
}
