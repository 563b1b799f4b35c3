use krm_sdk::KubeObject;
use serde::{Deserialize, Serialize};

use crate::object;

const SERVICE: &str = "# The front.
apiVersion: v1
kind: Service
metadata:
  name: web
spec:
  big: 9007199254740993 # not a float
  ports:
  - {port: 0x50, name: 'http'} # plain
  - port: 443 # secure
    name: https
";

#[test]
fn a_typed_edit_changes_only_what_differs() {
    #[derive(Deserialize, Serialize)]
    struct Service {
        spec: Spec,
    }
    #[derive(Deserialize, Serialize)]
    struct Spec {
        ports: Vec<Port>,
        big: u64,
    }
    #[derive(Deserialize, Serialize)]
    struct Port {
        port: u16,
    }
    let mut service = object(SERVICE);
    service
        .edit(|service: &mut Service| service.spec.ports[1].port = 8443)
        .unwrap();
    assert_eq!(service.to_yaml().unwrap(), SERVICE.replace("443", "8443"));
}

#[test]
fn a_read_tells_absent_from_wrong() {
    let service = object(SERVICE);
    assert_eq!(service.get::<u16>("spec.ports[0].port").unwrap(), Some(80));
    assert_eq!(service.get::<u16>("spec.ports[2].port").unwrap(), None);
    let error = service.get::<u16>("spec.ports.port").unwrap_err();
    assert_eq!(
        error.to_string(),
        "v1/Service/web spec.ports: expected a map, found a list"
    );
}

#[test]
fn numbers_pass_through_serde_json_values() {
    let mut service = object(SERVICE);
    let mut spec: serde_json::Value = service.get("spec").unwrap().unwrap();
    assert_eq!(spec["big"].as_u64(), Some(9_007_199_254_740_993));
    spec["ratio"] = serde_json::json!(0.5);
    spec["count"] = serde_json::json!(-3);
    service.set("spec", &spec).unwrap();
    let text = service.to_yaml().unwrap();
    let mut added: Vec<_> = text.strip_prefix(SERVICE).unwrap().lines().collect();
    added.sort_unstable();
    assert_eq!(added, ["  count: -3", "  ratio: 0.5"]);
}

#[test]
fn comments_are_read_and_written() {
    let mut service = object(SERVICE);
    assert_eq!(service.head_comment("").as_deref(), Some("# The front."));
    assert_eq!(service.line_comment("spec.ports[1].port"), Some("# secure"));
    service
        .set_line_comment("metadata.name", Some("fixed"))
        .unwrap();
    assert_eq!(
        service.to_yaml().unwrap(),
        SERVICE.replace("web", "web # fixed")
    );
    assert!(service.set_line_comment("absent", None).is_err());
}

#[test]
fn a_null_on_the_way_becomes_a_map_and_the_last_label_takes_its_map_along() {
    let mut pod = object("metadata:\n  labels:\n  name: p\n");
    pod.set_label("on", "12").unwrap();
    assert_eq!(
        pod.to_yaml().unwrap(),
        "metadata:\n  labels:\n    \"on\": \"12\"\n  name: p\n"
    );
    assert!(pod.remove_label("on"));
    assert_eq!(pod.to_yaml().unwrap(), "metadata:\n  name: p\n");
}

#[test]
fn identities_follow_scope_and_upstream() {
    assert_eq!(object(SERVICE).id().to_string(), "|Service|default|web");
    assert_eq!(
        KubeObject::new("clay.example/v1", "Kiln", "k")
            .id()
            .to_string(),
        "clay.example|Kiln|~C|k"
    );
    let mut moved = object(
        "metadata: {name: b, annotations: {internal.kpt.dev/upstream-identifier: '|Pod|a|db.example'}}",
    );
    assert_eq!(moved.origin_id().name, "db.example");
    assert!(
        moved
            .set_annotation("internal.kpt.dev/upstream-identifier", "x")
            .is_err()
    );
}

#[test]
fn a_file_is_an_annotation_only_on_the_wire() {
    let mut service = object(SERVICE);
    service.set_file("web.yaml", 2);
    assert_eq!(
        (service.to_yaml().unwrap().as_str(), service.file()),
        (SERVICE, Some("web.yaml"))
    );
    let sent = service.with_host_annotations().unwrap();
    assert_eq!(
        sent.annotation("internal.config.kubernetes.io/index"),
        Some("2")
    );
    let copy = sent.copy_as_new();
    assert_eq!(
        (copy.to_yaml().unwrap().as_str(), copy.file()),
        (SERVICE, None)
    );
}

#[test]
fn host_annotations_leave_no_trace() {
    for metadata in [
        "",
        "metadata:\n",
        "metadata:\n  annotations: # none\n",
        "metadata: {annotations: {}}\n",
        "a: &a {b: c}\nmetadata: {annotations: *a}\n",
    ] {
        let text = format!("kind: Kiln\n{metadata}");
        let mut before = object(&text);
        before.set_file("a.yaml", 1);
        let mut after = before.with_host_annotations().unwrap();
        after
            .set_annotation("config.kubernetes.io/path", "b.yaml")
            .unwrap();
        after.absorb_host_annotations(Some(&before)).unwrap();
        assert_eq!(
            (after.to_yaml().unwrap(), after.file(), after.index()),
            (text, Some("b.yaml"), Some(1))
        );
    }
}
