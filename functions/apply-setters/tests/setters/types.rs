//! A setter's value has the type that Kubernetes wants.

use fastrand::Rng;
use krm_sdk::yaml::{Node, Path, Step, Style};
use serde_json::Value;

use crate::{joined, run};

/// What YAML 1.1 reads as something other than a string, after the types at yaml.org/type. The
/// numbers also take in Go's wider spellings.
const NOT_A_STRING: &str = concat!(
    "~|null|Null|NULL|<<|=|[yYnN]|yes|Yes|YES|no|No|NO|on|On|ON|off|Off|OFF",
    "|true|True|TRUE|false|False|FALSE|[-+]?[.](inf|Inf|INF)|[.](nan|NaN|NAN)",
    "|[-+]?(0b[01_]+|0o[0-7_]+|0x[0-9a-fA-F_]+)",
    "|[-+]?[0-9][0-9_]*(:[0-5]?[0-9])+([.][0-9_]*)?",
    "|[-+]?([0-9][0-9_]*([.][0-9_]*)?|[.][0-9][0-9_]*)([eE][-+]?[0-9]+)?",
    "|[0-9]{4}-[0-9]{2}-[0-9]{2}",
);

/// A random way through a schema. It is `None` unless it ends at a string.
fn string_field(rng: &mut Rng, schemas: &Value, kind: &str) -> Option<Path> {
    let (mut schema, mut path) = (&schemas[kind], Path::new());
    while schema["type"] != "string" {
        if let Some(name) = schema["$ref"].as_str() {
            schema = &schemas[name];
        } else if let Some(fields) = schema["properties"].as_object() {
            let (key, field) = rng.choice(fields)?;
            path.push(key.as_str());
            schema = field;
        } else if let Some(items) = schema.get("items") {
            path.push(0);
            schema = items;
        } else {
            path.push("key");
            schema = schema.get("additionalProperties")?;
        }
    }
    Some(path).filter(|path| !matches!(&*path.to_string(), "apiVersion" | "kind"))
}

#[test]
fn any_value_in_any_string_field_of_a_built_in_kind_reads_back_under_yaml_1_1() {
    // These are the schemas themselves, not the table that the function reads.
    let file = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../kubeconform/data/kubernetes.json"
    );
    let schemas: Value = serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap();
    let names = schemas.as_object().unwrap().keys();
    let kinds = Vec::from_iter(names.filter(|name| name.contains('/')));
    let not_a_string = krm_gocompat::whole_regex(NOT_A_STRING).unwrap();
    let pieces = [
        "0",
        "1",
        "45",
        "007",
        ".",
        "e",
        "-",
        "+",
        "_",
        ":",
        "0x",
        "0o",
        "0b",
        "yes",
        "No",
        "on",
        "y",
        "true",
        "null",
        "~",
        "<<",
        "=",
        ".inf",
        "2025-01-31",
        "a",
        " ",
        "#",
        "\n",
        "[",
        "'",
    ];
    let (mut checked, mut needed_quotes) = (0, 0);
    for seed in 0..8000 {
        let mut rng = Rng::with_seed(seed);
        let kind = kinds[rng.usize(..kinds.len())];
        let Some(path) = string_field(&mut rng, &schemas, kind) else {
            continue;
        };
        let (api_version, kind) = kind.rsplit_once('/').unwrap();
        let mut item = Node::parse(format!("apiVersion: {api_version}\nkind: {kind}\n")).unwrap();
        item.set_at(&path, Node::plain(["old", "1", "true"][rng.usize(..3)]))
            .unwrap();
        item.entry_at_mut(&path)
            .unwrap()
            .set_line_comment(Some("kpt-set: ${v}"));
        let value = joined(&mut rng, &pieces, 2) + pieces[rng.usize(..pieces.len())];

        let data = serde_json::json!({ "v": value }).to_string();
        let text = run(&item.to_yaml().unwrap(), &data).text;
        let document: serde_yaml::Value = serde_yaml::from_str(&text).unwrap();
        let read = path
            .steps()
            .iter()
            .fold(&document, |parent, step| match step {
                Step::Key(key) => &parent[key.as_str()],
                Step::Index(index) => &parent[*index],
            });
        assert_eq!(read.as_str(), Some(value.as_str()), "seed {seed}\n{text}");
        if not_a_string.is_match(&value) {
            let style = Node::parse(text.as_str())
                .unwrap()
                .at(&path)
                .unwrap()
                .style();
            assert_ne!(style, Some(Style::Plain), "seed {seed}\n{text}");
            needed_quotes += 1;
        }
        checked += 1;
    }
    assert!(
        checked > 2000 && needed_quotes > 500,
        "{checked}, {needed_quotes}"
    );
}

const DEFINITION: &str = "\
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
spec:
  group: tides.example
  names: {kind: Kiln}
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        properties:
          spec:
            type: object
            properties:
              rev: {type: string}
              size: {type: integer}
              port: {x-kubernetes-int-or-string: true}
              tags: {type: object, additionalProperties: {type: string}}
---
";

#[test]
fn only_string_fields_get_quotes() {
    for (identity, path, expected) in [
        ("tides.example/v1 Kiln", "spec.rev", "\"80\""),
        ("tides.example/v1 Kiln", "spec.tags.any", "\"80\""),
        ("tides.example/v1 Kiln", "spec.size", "80"),
        ("tides.example/v1 Kiln", "spec.port", "80"),
        ("tides.example/v2 Kiln", "spec.rev", "80"),
        ("other.example/v1 Service", "spec.selector.rev", "80"),
        ("other.example/v1 Service", "metadata.namespace", "\"80\""),
        ("v1 Service", "spec.selector.rev", "\"80\""),
        ("v1 Service", "spec.ports[0].port", "80"),
        ("v1 Service", "spec.ports[0].targetPort", "80"),
        ("apps/v1 Deployment", "spec.replicas", "80"),
        ("batch/v1beta1 CronJob", "spec.schedule", "\"80\""),
    ] {
        let (api_version, kind) = identity.split_once(' ').unwrap();
        let mut item = Node::parse(format!("apiVersion: {api_version}\nkind: {kind}\n")).unwrap();
        item.set_at(path, "old").unwrap();
        item.entry_at_mut(path)
            .unwrap()
            .set_line_comment(Some("kpt-set: ${v}"));
        let text = run(
            &format!("{DEFINITION}{}", item.to_yaml().unwrap()),
            "{v: 80}",
        )
        .text;
        assert!(
            text.ends_with(&format!(": {expected} # kpt-set: ${{v}}\n")),
            "{path}\n{text}"
        );
    }
}

#[test]
fn the_items_of_a_list_have_their_own_types() {
    let items = "apiVersion: v1\nkind: List\nitems:\n\
                 - apiVersion: v1\n  kind: ConfigMap\n  data:\n    k: old # kpt-set: ${v}\n";
    assert!(run(items, "{v: 80}").text.contains("k: \"80\""));
}

#[test]
fn a_string_tag_keeps_a_string_in_later_runs_too() {
    let first = run("k: !!str 1 # kpt-set: ${v}\n", "{v: text}").text;
    assert_eq!(
        run(&first, "{v: 0755}").text,
        "k: \"0755\" # kpt-set: ${v}\n"
    );
}

#[test]
fn the_elements_of_a_list_setter_keep_their_types() {
    let pod =
        "apiVersion: v1\nkind: Pod\nspec:\n  containers:\n  - args: # kpt-set: ${v}\n    - on\n";
    assert!(
        run(pod, "{v: '[-p, 80]'}")
            .text
            .ends_with("    - -p\n    - \"80\"\n")
    );
    assert!(run(pod, "{v: [on]}").text.ends_with("    - \"on\"\n"));
    let error = run(pod, "{v: [a, {b: c}]}").errors.concat();
    assert!(
        error.contains("`[1]` must be a string, but would become a map"),
        "{error}"
    );

    let config_map = "apiVersion: v1\nkind: ConfigMap\ndata:\n  k: [] # kpt-set: ${v}\n";
    let error = run(config_map, "{v: [a]}").errors.concat();
    assert!(
        error.contains("data.k") && error.contains("would become a list"),
        "{error}"
    );
}

#[test]
fn a_kind_that_a_setter_gives_decides_the_types_in_the_same_run() {
    let item = "apiVersion: v1\nkind: KIND # kpt-set: ${kind}\ndata:\n  k: old # kpt-set: ${v}\n";
    assert!(
        run(item, "{kind: ConfigMap, v: 80}")
            .text
            .contains("k: \"80\"")
    );
}

#[test]
fn an_element_that_pyyaml_would_refuse_gets_quotes() {
    let text = run("k: [] # kpt-set: ${v}\n", r#"{v: "- =\n- 1\n"}"#).text;
    assert_eq!(text, "k: # kpt-set: ${v}\n- \"=\"\n- 1\n");
}
