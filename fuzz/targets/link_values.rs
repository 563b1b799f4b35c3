//! The input is the number of a field that has links inside a string, a space, and its value. When
//! the resources are renamed or moved together, every link must hold, and no other text may change.
#![no_main]

use krm_fields::links::Links;
use krm_sdk::yaml::Path;
use krm_sdk::{Context, KubeObject, Results};

/// The resources that a link can lead to. The sources come after them.
const TARGETS: &str = "
{apiVersion: v1, kind: Secret, metadata: {name: web, namespace: shop}}
---
{apiVersion: v1, kind: Service, metadata: {name: web, namespace: shop}}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: web, namespace: shop}}
";

/// The `apiVersion` and `kind` of a source, and the keys of its field.
#[rustfmt::skip]
const FIELDS: [(&str, &str, &[&str]); 5] = [
    ("networking.k8s.io/v1", "Ingress", &["metadata", "annotations", "nginx.ingress.kubernetes.io/auth-secret"]),
    ("cert-manager.io/v1", "Certificate", &["spec", "dnsNames"]),
    ("v1", "ConfigMap", &["metadata", "annotations", "config.kubernetes.io/depends-on"]),
    ("v1", "ConfigMap", &["metadata", "annotations", MUTATION]),
    ("v1", "ConfigMap", &["data", "text"]),
];
const MUTATION: &str = "config.kubernetes.io/apply-time-mutation";

thread_local! {
    static PARSED_TARGETS: Vec<KubeObject> = KubeObject::parse_all(TARGETS).unwrap();
}

libfuzzer_sys::fuzz_target!(|input: &str| {
    let Some((number, value)) = input.split_once(' ') else {
        return;
    };
    let Some(field) = number.parse().ok().and_then(|at: usize| FIELDS.get(at)) else {
        return;
    };
    // A value that has the new names would come to be a link.
    if !value.contains("tug") && !value.contains("dock") {
        check(field.0, field.1, field.2, value);
    }
});

fn check(api_version: &str, kind: &str, keys: &[&str], value: &str) {
    let field: Path = keys.iter().copied().collect();
    let mut source = KubeObject::new(api_version, kind, "source");
    source.set_namespace("shop").unwrap();
    source.set_string(&field, value).unwrap();
    let mut before = PARSED_TARGETS.with(Vec::clone);
    before.push(source);
    let linked = targets(&before);
    let text = |items: &[KubeObject]| items[3].at(&field).unwrap().text().unwrap().to_owned();

    for (name, namespace) in [("tug", "shop"), ("web", "dock"), ("tug", "dock")] {
        let after = relocate(&before, name, namespace);
        let still_linked = targets(&after);
        assert_eq!(linked.len(), still_linked.len(), "other references");
        for (old, new) in linked.iter().zip(&still_linked) {
            assert!(old.is_none() || old == new, "a link broke");
        }
        if linked.iter().all(Option::is_none) {
            assert_eq!(text(&after), value, "changed without a link");
        } else if !keys.contains(&MUTATION) {
            // That annotation is YAML, where an edit may respell the scalar that it replaces.
            let back = relocate(&after, "web", "shop");
            assert_eq!(text(&back), value, "moved there and back");
        }
    }
}

/// The list with another name for the targets and another namespace for all, and its links kept.
fn relocate(before: &[KubeObject], name: &str, namespace: &str) -> Vec<KubeObject> {
    let mut after = before.to_vec();
    for item in &mut after {
        item.set_namespace(namespace).unwrap();
        if item.name() != "source" {
            item.set_name(name).unwrap();
        }
    }
    Links::of(before)
        .follow(&Context::new(), &mut after, "fields", &mut Results::new())
        .unwrap();
    after
}

fn targets(items: &[KubeObject]) -> Vec<Option<usize>> {
    let links = Links::of(items);
    links.references().iter().map(|link| link.target).collect()
}
