//! Input that is not what it seems, and output that others could not read.

use std::os::unix::fs::{PermissionsExt, symlink};

use crate::{Package, mutators, pod, script};

const LABEL: &str = "{image: set-labels, configMap: {a: b}}";

#[test]
fn one_run_names_every_file_that_is_not_what_it_seems() {
    let package = Package::new(&[
        ("Kptfile", &mutators(LABEL)),
        (
            "chart.yaml",
            &(pod("a") + "  labels: {{ .Values.labels }}\n"),
        ),
        ("if.yaml", &pod("{{ .Release.Name }}-web")),
        ("joined.yaml", &(pod("a") + &pod("b"))),
        ("values.yaml", "replicas: 3\n"),
    ]);
    let said = package.refuses("", "").stderr;
    for expected in [
        "p/chart.yaml:5:11: `{{ }}` is a placeholder of a template; render the template first",
        "5 |   labels: {{ .Values.labels }}\n",
        "p/if.yaml:4:",
        "if `{{ }}` is a placeholder, render",
        "p/joined.yaml:5:1: a second resource starts here; put a line with `---` before it",
        "p/values.yaml:1:1: input resource list must contain only KRM resources",
    ] {
        assert!(said.contains(expected), "{expected}\n{said}");
    }
    package
        .shell("krm eval - -i set-labels -- a=b <p/joined.yaml")
        .exits(1, "-:5:1: a second");
}

#[test]
fn an_editors_lock_is_passed_over_and_another_broken_link_is_not() {
    let package = Package::new(&[("Kptfile", &mutators(LABEL)), ("a.yaml", &pod("a"))]);
    symlink("user@host.123", package.path(".#a.yaml")).unwrap();
    package.render("").exits(0, "");
    symlink("gone.yaml", package.path("b.yaml")).unwrap();
    package.refuses("", "cannot read p/b.yaml");
}

#[test]
fn a_json_file_stays_json() {
    let json = r#"{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "a"}, "n": 1}"#;
    let running = |step: &str| Package::new(&[("Kptfile", &mutators(step)), ("a.json", json)]);
    let putting = |value| {
        running(&format!(
            "{{image: search-replace, configMap: {{by-path: n, put-value: '{value}'}}, selectors: [{{kind: Pod}}]}}"
        ))
    };
    putting(".inf").refuses(
        "",
        "cannot write p/a.json: JSON cannot hold the number .inf",
    );
    let hexadecimal = putting("0x10");
    hexadecimal.render("").exits(0, "");
    assert!(hexadecimal.read("a.json").contains("\"n\": 16"));

    let second = "items.append({'apiVersion': 'v1', 'kind': 'Pod', 'metadata': {'name': 'b', \
                  'annotations': {'config.kubernetes.io/path': 'a.json'}}})";
    running(&script(second)).refuses("", "a JSON file holds one resource, but 2 have this path");
}

#[test]
fn a_private_file_stays_private_in_a_new_folder_and_under_a_new_name() {
    let rename = "items[1]['metadata']['annotations']['config.kubernetes.io/path'] = 'b.yaml'";
    let package = Package::new(&[
        ("Kptfile", &mutators(&script(rename))),
        ("a.yaml", &pod("a")),
    ]);
    package
        .shell("chmod 640 p/a.yaml p/Kptfile; krm render p -o out && krm render p")
        .exits(0, "");
    for file in ["../out/Kptfile", "../out/b.yaml", "b.yaml"] {
        let mode = package.path(file).metadata().unwrap().permissions().mode();
        assert_eq!(mode & 0o777, 0o640, "{file}");
    }
}

#[test]
fn a_files_name_cannot_break_a_diff_or_steer_the_terminal() {
    let name = "a \"b\"\x1b[2J\n.yaml";
    let package = Package::new(&[("Kptfile", &mutators(LABEL)), (name, &pod("a"))]);
    let run = package
        .render("--check --diff --trace")
        .exits(3, "Would change p/a \"b\" [2J .yaml\n");
    assert!(
        run.stdout
            .starts_with("--- \"p/a \\\"b\\\"\\033[2J\\012.yaml\"\n"),
        "{}",
        run.stdout
    );

    package.write(name, "a: [");
    let run = package
        .shell("CLICOLOR_FORCE=1 krm render p")
        .exits(1, "b\" [2J .yaml:");
    assert!(!run.stderr.contains("\x1b[2J"));
}
