//! What paths and field specs reach.

use krm_fields::{FieldSpec, Walk, depends_on};
use krm_sdk::KubeObject;
use krm_sdk::yaml::Node;

const KILN: &str = "
apiVersion: clay.example/v2
kind: Kiln
metadata: {name: k, annotations: {clay.example/zone: a}}
spec:
  size: 3
  none:
  shelves: [{zone: a}, null, {zone: null}, {}]
  racks: [[{zone: a}]]
";

fn sites(walk: Walk, path: &str) -> String {
    match walk.sites(&KubeObject::parse(KILN).unwrap(), path) {
        Ok(sites) => sites
            .iter()
            .map(ToString::to_string)
            .collect::<Vec<_>>()
            .join(" "),
        Err(error) => error.to_string(),
    }
}

fn spec(text: &str) -> Result<FieldSpec, String> {
    Node::parse(text)
        .unwrap()
        .view()
        .decode()
        .map_err(|error| error.message().to_owned())
}

#[test]
fn finds_only_what_is_there_unless_it_creates() {
    assert_eq!(
        sites(Walk::EXISTING, "spec/shelves[]/zone"),
        "spec.shelves[0].zone"
    );
    assert_eq!(sites(Walk::EXISTING, "spec/none/a"), "");
    let creating = Walk::EXISTING.creating(true);
    assert_eq!(
        sites(creating, "spec/shelves[]/zone"),
        "spec.shelves[0].zone spec.shelves[2].zone spec.shelves[3].zone"
    );
    assert_eq!(sites(creating, "/spec/none/a/b"), "spec.none.a.b");
    assert_eq!(sites(creating, "spec/none[]/a"), "");
    assert_eq!(sites(creating, "spec/absent/list[]/a"), "");
}

#[test]
fn an_escaped_slash_is_part_of_a_key() {
    assert_eq!(
        sites(Walk::EXISTING, r"metadata/annotations/clay.example\/zone"),
        r#"metadata.annotations["clay.example/zone"]"#
    );
}

#[test]
fn a_wrong_shape_is_an_error_unless_the_walk_is_lenient() {
    let kiln = "clay.example/v2/Kiln/k";
    assert_eq!(
        sites(Walk::EXISTING, "spec/size/a"),
        format!("{kiln} spec.size: expected a map, found an integer")
    );
    assert_eq!(
        sites(Walk::EXISTING, "spec/racks/a"),
        format!("{kiln} spec.racks: expected a map, found a list")
    );
    assert_eq!(
        sites(Walk::EXISTING, "spec[]/a"),
        format!("{kiln} spec: expected a list, found a map")
    );
    assert_eq!(sites(Walk::LENIENT, "spec/size/a"), "");
    assert_eq!(
        sites(Walk::EXISTING.entering_lists(), "spec/racks/zone"),
        "spec.racks[0][0].zone"
    );
}

#[test]
fn an_endless_path_is_refused() {
    assert!(
        sites(Walk::EXISTING.creating(true), &"a/".repeat(100_000))
            .ends_with("may have 255 keys at most")
    );
}

#[test]
fn a_spec_applies_to_its_kinds() {
    let kiln = KubeObject::parse(KILN).unwrap();
    let count = |text: &str| spec(text).unwrap().sites(&kiln).unwrap().len();
    assert_eq!(
        count("{path: spec/size, group: clay.example, version: v2, kind: Kiln}"),
        1
    );
    for other in ["group: clay", "version: v1", "kind: kiln"] {
        assert_eq!(count(&format!("{{path: spec/size, {other}}}")), 0);
    }
}

#[test]
fn a_spec_with_an_empty_key_is_refused() {
    for path in ["", "/", "a//b", "a/", "a/[]/b"] {
        assert!(
            spec(&format!("path: '{path}'"))
                .unwrap_err()
                .contains("has an empty key"),
            "{path}"
        );
    }
    assert_eq!(spec(r"path: 'a\/'").unwrap().path, r"a\/");
}

#[test]
fn depends_on_keeps_its_spacing() {
    let mut item = KubeObject::new("v1", "Pod", "p");
    let key = "config.kubernetes.io/depends-on";
    item.set_annotation(
        key,
        " apps/namespaces/a/Deployment/x ,junk,, /Namespace/x\n",
    )
    .unwrap();
    depends_on::rewrite(&mut item, |reference| reference.name = "y".into()).unwrap();
    assert_eq!(
        item.annotation(key),
        Some(" apps/namespaces/a/Deployment/y ,junk,, /Namespace/y\n")
    );
}
