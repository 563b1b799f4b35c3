use krm_yaml::{Document, Stream};

use crate::Folder;

const XR: (&str, &str) = (
    "xr.yaml",
    "{apiVersion: v1, kind: XShop, metadata: {name: shop}, spec: {open: yes}}",
);

fn bucket() -> Folder {
    let read = |name| std::fs::read_to_string(format!("../../examples/bucket/{name}")).unwrap();
    let names = ["xr.yaml", "observed.yaml", "main.hcl"];
    let folder = Folder::new(&[]);
    names
        .iter()
        .for_each(|name| folder.write(name, read(*name)));
    folder
}

/// The text at a path in each document that has one.
fn column(output: &str, path: &str) -> Vec<String> {
    let stream = Stream::parse(output).unwrap();
    stream
        .documents()
        .iter()
        .map(Document::root)
        .filter_map(|root| Some(root.at(path)?.text()?.to_owned()))
        .collect()
}

#[test]
fn the_policy_waits_for_the_buckets_status() {
    let folder = bucket();
    let first = folder.passes("render xr.yaml");
    assert_eq!(column(&first.stdout, "kind"), ["XBucket", "Bucket"]);
    assert!(first.stderr.contains(
        "Deferred: resource policy, at main.hcl:19,10-26,4\n\t main.hcl:23,29-36: Unsupp"
    ));
    assert!(
        first
            .stderr
            .contains("23 |       bucket  = req.resource.bucket.status.arn\n")
    );
    folder.fails("render xr.yaml --strict", "the run has 2");

    let second = folder.passes("render xr.yaml . --strict -o observed.yaml");
    assert_eq!(
        column(&second.stdout, "kind"),
        ["XBucket", "Bucket", "BucketPolicy"]
    );
    assert_eq!(
        column(&second.stdout, "spec.bucket"),
        column(&second.stdout, "status.arn")
    );
    assert_eq!(second.stderr, "");
}

#[test]
fn what_would_be_deleted_is_fatal_or_told() {
    let folder = bucket();
    let observed = |name| {
        format!("metadata: {{annotations: {{crossplane.io/composition-resource-name: {name}}}}}")
    };
    folder.write("seen/a.yml", observed("old"));
    folder.write("seen/notes.txt", "{");
    assert!(
        folder
            .passes("render xr.yaml -o seen")
            .stderr
            .contains("resource old exists but is not desired")
    );
    folder.write("seen/b.yaml", observed("policy"));
    folder.fails(
        "render xr.yaml -o seen",
        "existing resource policy could not be evaluated",
    );
    folder.fails(
        "render xr.yaml -o seen -o seen/a.yml",
        "seen/a.yml:1:1: another observed resource is named old",
    );
    folder.fails(
        "render xr.yaml -o xr.yaml",
        "needs the annotation crossplane.io/composition-resource-name",
    );
}

fn requirement(name: &str, match_name: &str) -> String {
    format!(
        "requirement {name} {{\nselect {{\napiVersion = \"v1\"\nkind = \"Link\"\nmatchName = {match_name}\n}}\n}}\n"
    )
}

fn links(pairs: [(&str, &str); 2]) -> String {
    let items = pairs.map(|(name, next)| {
        format!("{{apiVersion: v1, kind: Link, metadata: {{name: {name}}}, next: {next}}}")
    });
    format!("{{kind: List, items: [{}]}}", items.join(", "))
}

#[test]
fn requirements_are_answered_until_they_settle() {
    let module = requirement("one", "\"a\"")
        + &requirement("two", "req.extra_resources.one[0].next")
        + "resource r { body = { end = req.extra_resources.two[0].next } }";
    let folder = Folder::new(&[
        XR,
        ("m.hcl", &module),
        ("extra.yaml", &links([("a", "b"), ("b", "z")])),
    ]);
    assert_eq!(
        column(
            &folder
                .passes("render xr.yaml --strict -e extra.yaml")
                .stdout,
            "end"
        ),
        ["z"]
    );

    folder.write(
        "m.hcl",
        requirement("one", "try(req.extra_resources.one[0].next, \"a\")"),
    );
    folder.write("extra.yaml", links([("a", "b"), ("b", "a")]));
    folder.fails(
        "render xr.yaml -e extra.yaml",
        "still change after 6 rounds",
    );
}

#[test]
fn context_comes_from_files_and_values_and_connection_details_are_never_shown() {
    let module = "
resource r { body = { sum = req.context.a.n + req.context.b, open = req.composite.spec.open == true } }
composite connection { body = { password = base64encode(upper(\"tide\")) } }";
    let folder = Folder::new(&[
        XR,
        ("m.hcl", module),
        ("a.json", "{\"n\": 1}"),
        ("b.json", "5"),
    ]);
    let run = folder.passes(
        "render xr.yaml -c --context-files a=a.json --context-files b=b.json --context-values b=2",
    );
    assert_eq!(
        ["sum", "open", "fields.b"].map(|path| column(&run.stdout, path).concat()),
        ["3", "true", "2"]
    );
    assert!(!run.stdout.contains("TIDE") && !run.stdout.contains("VElERQ"));
}

#[test]
fn an_unknown_local_is_traced_to_its_error() {
    let module = "locals { zone = req.composite.spec.zone }\nresource r { body = { zone = zone } }";
    let told = Folder::new(&[XR, ("m.hcl", module)])
        .passes("render xr.yaml")
        .stderr;
    assert!(
        told.contains("m.hcl:2,30-34: zone is not known yet"),
        "{told}"
    );
    assert!(
        told.contains("Warning: m.hcl:1,35-40: Unsupported attribute"),
        "{told}"
    );
}

#[test]
fn a_programs_own_conditions_stay() {
    let module = "composite status { body = { conditions = [{ type = \"Open\" }] } }";
    let output = Folder::new(&[XR, ("m.hcl", module)])
        .passes("render xr.yaml")
        .stdout;
    let types =
        [0, 1].map(|index| column(&output, &format!("status.conditions[{index}].type")).concat());
    assert_eq!(types, ["Open", "FullyResolved"]);
}

#[test]
fn every_deletion_is_listed_and_one_by_an_incomplete_condition_fails() {
    let observed = |name| {
        format!("metadata: {{annotations: {{crossplane.io/composition-resource-name: {name}}}}}\n")
    };
    let folder = Folder::new(&[
        ("xr.yaml", "kind: X"),
        ("gone.yaml", &observed("gone")),
        ("db.yaml", &observed("db")),
        (
            "main.hcl",
            "group {\ncondition = req.composite.on\nresource db { body = {} }\n}",
        ),
    ]);
    let command = "render xr.yaml -o gone.yaml -o db.yaml";
    folder.fails(command, "main.hcl:2,13-29: existing resource db");
    folder.write("xr.yaml", "{kind: X, 'on': false}");
    let stderr = folder.passes(&format!("{command} --strict")).stderr;
    for name in ["gone", "db"] {
        let warning =
            format!("resource {name} exists but is not desired, so Crossplane would delete it\n");
        assert!(stderr.contains(&warning), "{stderr}");
    }
}

#[test]
fn the_composite_is_not_ready_while_a_resource_is_deferred() {
    let folder = bucket();
    let first_condition = |flags: &str| {
        let output = folder.passes(&format!("render xr.yaml {flags}")).stdout;
        ["type", "status"]
            .map(|key| column(&output, &format!("status.conditions[0].{key}")).concat())
    };
    assert_eq!(first_condition(""), ["Ready", "False"]);
    assert_eq!(
        first_condition("--hold-readiness=false"),
        ["FullyResolved", "False"]
    );
    assert_eq!(
        first_condition("-o observed.yaml"),
        ["FullyResolved", "True"]
    );
}

#[test]
fn a_selector_looks_in_its_namespace_and_fails_if_it_needs_one() {
    let map = |namespace| {
        format!(
            "{{apiVersion: v1, kind: ConfigMap, metadata: {{name: m, namespace: {namespace}}}}}\n"
        )
    };
    let folder = Folder::new(&[
        ("xr.yaml", "kind: X"),
        ("maps.yaml", &[map("a"), map("b")].join("---\n")),
    ]);
    let look_in = |namespace: &str| {
        let select = r#"apiVersion = "v1"; kind = "ConfigMap"; matchName = "m""#.replace(';', "\n");
        let source = format!(
            "requirement r {{\nselect {{\n{select}\n{namespace}\n}}\n}}
            resource r {{ body = {{ found = join(\"+\", req.extra_resources.r[*].metadata.namespace) }} }}"
        );
        folder.write("main.hcl", source);
    };
    look_in(r#"namespace = "b""#);
    let within = folder.passes("render xr.yaml -e maps.yaml");
    assert!(within.stdout.contains("found: b\n") && within.stderr.is_empty());
    look_in("");
    folder.fails(
        "render xr.yaml -e maps.yaml",
        "requirement r has no namespace",
    );
}
