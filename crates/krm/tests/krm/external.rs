use std::os::unix::fs::PermissionsExt;

use crate::{Package, mutators, pod};

const AWKWARD: &str = "# Licence
---
apiVersion: v1
kind: Pod
metadata: &meta
    name: a   # the name
    annotations:

spec: {size: 1.10, copy: *meta}
";

/// A package whose one step is a shell script.
fn running(script: &str) -> Package {
    let package = Package::new(&[
        ("Kptfile", &mutators("{exec: \"sh 'p/my step'\"}")),
        ("a.yaml", AWKWARD),
        ("my step", script),
    ]);
    package.write("b.yaml", &pod("b"));
    package
}

#[test]
fn the_wire_leaves_no_trace() {
    let package = running("cat");
    let before = package.files();
    package.render("--allow-exec").exits(0, "(binary sh)");
    assert_eq!(package.files(), before);
}

#[test]
fn edits_and_new_comments_come_back_into_the_old_layout() {
    let package =
        running("sed 's/   # the name//; s/size: 1.10/size: 2/; s/name: b/name: b # new/'");
    package.render("--allow-exec").exits(0, "");
    assert_eq!(
        (package.read("a.yaml"), package.read("b.yaml")),
        (AWKWARD.replace("1.10", "2"), pod("b # new"))
    );
}

#[test]
fn json_from_a_function_does_not_reach_yaml_files() {
    let item = r#"{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "c"}}"#;
    let package = running(&format!(
        r#"echo '{{"kind": "ResourceList", "items": [{item}]}}'"#
    ));
    package.render("--allow-exec").exits(0, "");
    assert_eq!(package.read("pod_c.yaml"), pod("c"));
}

#[test]
fn bad_output_is_refused_with_the_functions_stderr() {
    let cases = [
        ("true", "the function wrote nothing"),
        ("echo null", "the function wrote nothing"),
        ("echo 'kind: ResourceList'", "the function wrote nothing"),
        ("echo 'a: ['", "cannot read the function's output"),
        (
            "sed '/kind: Pod/d'",
            "output resource list must contain only KRM resources",
        ),
        (
            "sed 's/path: b.yaml/path: a.yaml/'",
            "resource at path \"a.yaml\" and index \"0\" already exists",
        ),
        (
            "sed 's/ config.kubernetes.io.path: b/&x/; s/internal.config.kubernetes.io.path: b/&y/'",
            "says `by.yaml`, but",
        ),
        ("kill -9 $$", "ended by signal"),
        ("cat; exit 7", "Exit code: 7"),
    ];
    for (script, said) in cases {
        let run =
            running(&format!("echo from the function >&2; {script}")).refuses("--allow-exec", said);
        assert!(
            run.stderr.contains("Stderr:\n    from the function"),
            "{}",
            run.stderr
        );
    }
    running("exec sleep 60").refuses(
        "--allow-exec --timeout 1",
        "past its deadline (of 1 s; --timeout sets it)",
    );
}

#[test]
fn a_function_config_maps_an_image_to_a_binary() {
    let package = Package::new(&[
        ("Kptfile", &mutators("{image: 'example.org/rename:v1'}")),
        ("b.yaml", &pod("b")),
    ]);
    package.write("../fns/rename", "#!/bin/sh\nsed 's/name: b/name: c/'");
    package.write(
        "../fns/config.yaml",
        "functions: [{function: rename, images: ['example.org/rename:v1']}]",
    );
    std::fs::set_permissions(
        package.path("../fns/rename"),
        PermissionsExt::from_mode(0o755),
    )
    .unwrap();
    package
        .render("--function-config fns")
        .exits(0, "fns/rename)");
    assert_eq!(package.read("b.yaml"), pod("c"));
}
