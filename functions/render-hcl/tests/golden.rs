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

const QUEUE: &str = r#"body = { apiVersion = "v1", kind = "Queue" }"#;

/// `;` stands for a line break in the source.
fn has_error(source: &str) -> bool {
    render(&source.replace(';', "\n"), &krm_sdk::Context::new()).contains("severity: error")
}

#[test]
fn a_block_that_can_never_be_evaluated_is_an_error() {
    let select = r#"select {; apiVersion = "v1"; kind = "ConfigMap"; matchName = "absent"; }"#;
    for source in [
        "resource q { body = req.composite.absent }".to_owned(),
        "resource q { body = req.resource.other.status }".to_owned(),
        "resources q {; for_each = [1]; template { body = nosuch() }; }".to_owned(),
        format!("resource q {{; condition = req.composite.absent; {QUEUE}; }}"),
        format!("resources q {{; condition = nobody; for_each = []; template {{ {QUEUE} }}; }}"),
        format!("group {{; condition = nobody; group {{; resource q {{ {QUEUE} }}; }}; }}"),
        format!("group {{; condition = nobody; requirement r {{; {select}; }}; }}"),
        format!("requirement r {{; {select}; }}; resource q {{ body = req.extra_resources.r[0] }}"),
    ] {
        assert!(has_error(&source), "{source}");
    }
}

#[test]
fn a_block_that_is_switched_off_or_adds_nothing_to_the_package_is_no_error() {
    for source in [
        "resource q {; condition = false; body = req.composite.absent; }".to_owned(),
        "resource q {; condition = can(req.resource.other); body = req.resource.other; }"
            .to_owned(),
        format!("resource q {{; {QUEUE}; ready {{ value = self.resource.phase }}; }}"),
        "composite status { body = req.resource.q.status }".to_owned(),
        "group {; condition = req.resource.q.up; context {; key = \"k\"; value = 1; }; }"
            .to_owned(),
        format!(r#"locals {{ unused = "a${{null}}" }}; resource q {{ {QUEUE} }}"#),
    ] {
        assert!(!has_error(&source), "{source}");
    }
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
