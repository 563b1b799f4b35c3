//! The keywords of a CustomResourceDefinition, and definitions that ask for too much.

mod support;

fn check(schema: &str, spec: &str) -> Vec<String> {
    let definition = format!(
        "{{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, spec: {{group: pots.example, \
         names: {{kind: Kiln, plural: kilns}}, scope: Cluster, versions: [{{name: v1, served: true, storage: true, \
         schema: {{openAPIV3Schema: {{properties: {{spec: {schema}}}}}}}}}]}}}}"
    );
    support::results(
        &kubeconform::function_without_files(),
        "{strict: true}",
        &[&support::kiln(spec), &definition],
    )
}

#[test]
fn accepts() {
    for (schema, spec) in [
        ("{type: integer, enum: [3]}", "3.0"),
        ("{type: string}", "2024-01-02"),
        ("{multipleOf: 0.1}", "0.3"),
        ("{multipleOf: 0.25}", "1e300"),
        ("{minimum: 1, maximum: 1}", "0x1"),
        ("{maxLength: 2}", "éé"),
        ("{pattern: '(?=a)'}", "b"),
        (
            "{required: [a], properties: {a: {type: string, default: x}}}",
            "{}",
        ),
        (
            "{allOf: [{required: [a]}], properties: {a: {default: 1}}}",
            "{}",
        ),
        (
            "{required: [a], properties: {a: {type: string, nullable: true}}}",
            "{a: null}",
        ),
        (
            "{properties: {}, x-kubernetes-preserve-unknown-fields: true}",
            "{a: 1}",
        ),
        (
            "{properties: {}, x-kubernetes-embedded-resource: true}",
            "{kind: A, metadata: {labels: {b: c}}}",
        ),
        ("{oneOf: [{properties: {a: {}}}]}", "{b: 1}"),
        ("{items: {type: string, nullable: true}}", "[null]"),
        ("{$ref: v1/Service}", "1"),
    ] {
        assert_eq!(check(schema, spec), [""; 0], "{schema}");
    }
}

#[test]
fn refuses() {
    for (schema, spec, fault) in [
        (
            "{type: integer}",
            "3.5",
            "spec: got number, want null or integer",
        ),
        (
            "{type: integer}",
            ".inf",
            "spec: got number, want null or integer",
        ),
        (
            "{x-kubernetes-int-or-string: true}",
            "true",
            "spec: got boolean, want null or integer or string",
        ),
        (
            "{maximum: 9007199254740992}",
            "9007199254740993",
            "spec: maximum: want at most 9007199254740992",
        ),
        (
            "{minimum: 1, exclusiveMinimum: true}",
            "1",
            "spec: minimum: want more than 1",
        ),
        (
            "{multipleOf: 0.1}",
            "0.35",
            "spec: multipleOf: want a multiple of 0.1",
        ),
        (
            "{enum: [a, 1]}",
            "'1'",
            r#"spec: value must be one of "a", 1"#,
        ),
        (
            r"{pattern: '^\d$'}",
            "٣",
            r"spec: does not match pattern '^\d$'",
        ),
        ("{minItems: 1}", "[]", "spec: minItems: want at least 1"),
        (
            "{maxProperties: 0}",
            "{a: 1}",
            "spec: maxProperties: want at most 0",
        ),
        (
            "{required: [a], properties: {a: {type: string}}}",
            "{a: null}",
            "spec.a: got null, want string",
        ),
        (
            "{required: [a]}",
            "{a: null}",
            "spec.a: got null, want a value",
        ),
        (
            "{properties: {}}",
            "{b: 1, a: 1}",
            "spec: additional properties 'a', 'b' not allowed",
        ),
        (
            "{not: {required: [a]}}",
            "{a: 1}",
            "spec: matches the schema under 'not'",
        ),
        (
            "{oneOf: [{}, {}]}",
            "1",
            "spec: matches more than one of the alternatives of oneOf",
        ),
        (
            "{anyOf: [{type: integer}, {type: string}]}",
            "[]",
            "spec: got array, want null or integer or string",
        ),
        (
            "{anyOf: [{minItems: 2}, {items: {type: string}}]}",
            "[1]",
            "spec.0: got number, want null or string",
        ),
        (
            "{oneOf: [{required: [a]}, {required: [b]}]}",
            "{}",
            "spec: matches none of the alternatives: missing property 'a'; or missing property 'b'",
        ),
        (
            "{type: int}",
            "1",
            "spec: the CustomResourceDefinition gives this field the unknown type 'int'",
        ),
    ] {
        assert_eq!(check(schema, spec), [fault], "{schema}");
    }
}

#[test]
fn the_definition_is_checked_at_any_depth() {
    let faults = check("{items: {tpye: string}}", "[]");
    let path = "spec.versions.0.schema.openAPIV3Schema.properties.spec.items";
    assert_eq!(
        faults,
        [format!("{path}: additional properties 'tpye' not allowed")]
    );
}

#[test]
fn the_deepest_schema_fits_the_stack() {
    let schema = format!(
        "{}{{type: string}}{}",
        "{items: ".repeat(240),
        "}".repeat(240)
    );
    let faults = check(&schema, &format!("{}1{}", "[".repeat(240), "]".repeat(240)));
    assert_eq!(
        faults,
        [format!(
            "spec{}: got number, want null or string",
            ".0".repeat(240)
        )]
    );
}

#[test]
fn too_much_work_ends_the_run() {
    let branches = format!("{{allOf: [{}]}}", "{}, ".repeat(10_000));
    for schema in [&branches, "{pattern: '(a{1000}){90}b'}"] {
        assert!(check(schema, &"a".repeat(1 << 17))[0].contains("too much work"));
    }
}

#[test]
fn faults_past_the_limit_are_counted() {
    let faults = check(
        "{items: {type: string}}",
        &format!("[{}]", "1, ".repeat(1005)),
    );
    assert_eq!(faults[1000..], [": further faults that are not shown: 5"]);
}
