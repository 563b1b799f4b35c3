//! Locations and schema files.

mod support;

use std::fs;
use std::path::Path;

use support::kiln;

const SECRET: &str = "{apiVersion: v1, kind: Secret, spec: [hunter2, hunter2]}";

fn at(location: &Path, item: &str) -> Vec<String> {
    support::results(
        &kubeconform::FUNCTION,
        &format!("{{schema_location: '{}'}}", location.display()),
        &[item],
    )
}

fn check(schema: &str, item: &str) -> Vec<String> {
    let folder = tempfile::Builder::new()
        .prefix("my schemas")
        .tempdir()
        .unwrap();
    fs::write(folder.path().join("a.json"), schema).unwrap();
    fs::write(
        folder.path().join("b.json"),
        r#"{"definitions": {"b": {"required": ["x", "y", "z"]}}}"#,
    )
    .unwrap();
    at(&folder.path().join("a.json"), item)
}

fn of_spec(schema: &str) -> String {
    format!(r#"{{"properties": {{"spec": {schema}}}}}"#)
}

#[test]
fn locations_are_searched_in_order() {
    let folder = tempfile::tempdir().unwrap();
    for name in [
        "master-standalone-strict/kiln-pots-v1",
        "pots.example/kiln_v1",
        "v1/secret_v1",
    ] {
        let path = folder.path().join(format!("{name}.json"));
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, format!(r#"{{"required": ["{name}"]}}"#)).unwrap();
    }
    let run = |strict: bool| {
        let root = folder.path().display();
        let template = "{{ .Group }}/{{.ResourceKind}}_{{ .ResourceAPIVersion }}.json";
        let config = format!(
            "{{strict: {strict}, additional_schema_locations: 'file://{root} , {root}/{template}'}}"
        );
        support::results(
            &kubeconform::FUNCTION,
            &config,
            &[&kiln("1"), "{apiVersion: v1, kind: Secret}"],
        )
    };
    assert_eq!(
        run(true),
        [": missing property 'master-standalone-strict/kiln-pots-v1'"]
    );
    assert_eq!(run(false), [": missing property 'pots.example/kiln_v1'"]);
    assert_eq!(
        at(folder.path(), SECRET),
        [": could not find schema for Secret"]
    );
    let climbing = at(
        &folder.path().join("v1/{{.ResourceKind}}.json"),
        "{apiVersion: v1, kind: ../v1/secret_v1}",
    );
    assert_eq!(
        climbing,
        [
            ": could not find schema for ../v1/secret_v1: Kubernetes has no such kind in `v1`; it may have been removed"
        ]
    );
}

#[test]
fn bad_locations_are_config_errors() {
    for (location, reason) in [
        ("https://127.0.0.1/schemas", "no HTTP client"),
        ("ftp://127.0.0.1/a.json", "a location is"),
        ("{{ .Kind }}.json", "unknown variable `.Kind`"),
        ("{{ .Group.json", "not closed"),
    ] {
        let faults = at(Path::new(location), SECRET);
        assert!(
            faults[0].contains(location) && faults[0].contains(reason),
            "{faults:?}"
        );
    }
}

#[test]
fn a_server_reads_no_files() {
    let run = |config| support::results(&kubeconform::function_without_files(), config, &[SECRET]);
    for config in [
        "{schema_location: a.json}",
        "{data: {additional_schema_locations: 'default,file:///a'}}",
    ] {
        assert!(run(config)[0].contains("schema files cannot be read"));
    }
    assert_eq!(
        run("{schema_location: 'file:///jsonschema'}"),
        [": additional properties 'spec' not allowed"]
    );
}

#[test]
fn faults_are_worded_like_the_others() {
    for (schema, spec, fault) in [
        (
            r#"{"$ref": "b.json#/definitions/b"}"#,
            "{'y': 1}",
            "spec: missing properties 'x', 'z'",
        ),
        (
            r#"{"type": "string"}"#,
            "null",
            "spec: got null, want string",
        ),
        (
            r#"{"additionalProperties": {"type": "string"}}"#,
            "{a/b: 1}",
            "spec.a/b: got number, want string",
        ),
        (
            r#"{"oneOf": [{"type": "null"}, {"items": {"type": "string"}}]}"#,
            "[1]",
            "spec.0: got number, want string",
        ),
        ("{}", "[.nan]", "spec.0: a number must be finite"),
    ] {
        assert_eq!(check(&of_spec(schema), &kiln(spec)), [fault]);
    }
}

#[test]
fn numbers_count_by_value() {
    for (schema, spec, is_valid) in [
        (r#"{"type": "integer", "enum": [3.00]}"#, "3.0", true),
        (r#"{"enum": [1.50, 1e2]}"#, "1.5", true),
        (r#"{"enum": [1.50, 1e2]}"#, "0x64", true),
        (r#"{"multipleOf": 0.1}"#, "0.3", true),
        (
            r#"{"maximum": 9007199254740992}"#,
            "9007199254740993",
            false,
        ),
        (r#"{"minimum": 1, "exclusiveMinimum": true}"#, "1", false),
        (r#"{"maximum": 1e999}"#, "1", false),
        (r#"{"maximum": 1}"#, "123456789012345678901234567890", false),
    ] {
        assert_eq!(
            check(&of_spec(schema), &kiln(spec)).is_empty(),
            is_valid,
            "{schema}"
        );
    }
}

#[test]
fn the_draft_is_the_files_own() {
    let rule = r#""properties": {"kind": {"const": "Oven"}}"#;
    assert_eq!(check(&format!("{{{rule}}}"), &kiln("1")), [""; 0]);
    for draft in ["draft-07/schema#", "schema#"] {
        let schema = format!(r#"{{"$schema": "http://json-schema.org/{draft}", {rule}}}"#);
        assert!(
            check(&schema, &kiln("1"))[0].starts_with("kind: "),
            "{draft}"
        );
    }
}

#[test]
fn no_message_quotes_a_value() {
    let each = r#"{"enum": [1], "const": 1, "pattern": "^x", "maxLength": 1, "format": "date", "not": {}}"#;
    for spec in [
        &format!(r#"{{"items": {each}}}"#),
        r#"{"uniqueItems": true, "maxItems": 1, "contains": false, "oneOf": [{}, {}]}"#,
        r#"{"unevaluatedItems": false}"#,
        r#"{"items": [{}], "additionalItems": false}"#,
        r#"{"anyOf": [false, {"minItems": 3}]}"#,
    ] {
        let schema = of_spec(spec).replacen(
            '{',
            r#"{"$schema": "https://json-schema.org/draft/2019-09/schema", "#,
            1,
        );
        let faults = check(&schema, SECRET);
        assert!(
            faults[0].starts_with("spec") && !faults.concat().contains("hunter2"),
            "{faults:?}"
        );
    }
}

#[test]
fn a_broken_file_is_an_error() {
    let deep = "[".repeat(100_000);
    let references = [
        r#"{"$ref": "none.json"}"#,
        r##"{"$ref": "#/none"}"##,
        r#"{"$ref": "http://127.0.0.1/a"}"#,
    ];
    for schema in [
        "",
        "a: b",
        "[]",
        "3",
        r#"{"type": 3}"#,
        r#"{"$schema": "a"}"#,
        &deep,
    ]
    .iter()
    .chain(&references)
    {
        assert!(
            check(schema, SECRET)[0].contains("cannot use the schema"),
            "{schema}"
        );
    }
}

#[cfg(unix)]
#[test]
fn only_regular_files_of_a_sane_size_are_read() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    fs::create_dir(path("folder.json")).unwrap();
    fs::File::create(path("huge.json"))
        .unwrap()
        .set_len(1 << 30)
        .unwrap();
    assert!(
        std::process::Command::new("mkfifo")
            .args([path("pipe.json"), path("pipe")])
            .status()
            .unwrap()
            .success()
    );
    for name in ["folder.json", "huge.json", "pipe.json", "pipe"] {
        assert!(
            at(&path(name), SECRET)[0].contains("cannot use the schema"),
            "{name}"
        );
    }
}

#[test]
fn references_cannot_hang_or_overflow() {
    let chain = |length: usize, link: &str| {
        let next = |index: usize| format!(r##"{{"$ref": "#/definitions/{index}"}}"##);
        let links = (0..length)
            .map(|index| format!(r#""{index}": {}, "#, link.replace("NEXT", &next(index + 1))));
        let links: String = links.collect();
        format!(
            r#"{{"allOf": [{}], "definitions": {{{links} "{length}": {{"type": "null"}}}}}}"#,
            next(0)
        )
    };
    let looping = r##"{"allOf": [{"$ref": "#"}]}"##.to_owned();
    for schema in [
        looping,
        chain(20_000, "NEXT"),
        chain(60, r#"{"anyOf": [NEXT, NEXT]}"#),
    ] {
        assert!(check(&schema, SECRET)[0].contains("checking stopped"));
    }
    assert_eq!(
        check(&chain(390, r#"{"anyOf": [NEXT]}"#), SECRET),
        [": got object, want null"]
    );

    let recursive = r##"{"type": ["array", "object", "string"], "items": {"$ref": "#"}, "additionalProperties": {"$ref": "#"}}"##;
    let faults = check(
        recursive,
        &kiln(&format!("{}1{}", "[".repeat(240), "]".repeat(240))),
    );
    assert_eq!(
        faults,
        [format!(
            "spec{}: got number, want string or array or object",
            ".0".repeat(240)
        )]
    );
}
