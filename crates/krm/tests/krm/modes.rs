use crate::{Package, mutators, pod, script};

fn labelling() -> Package {
    Package::new(&[
        (
            "Kptfile",
            &mutators("{name: label, image: set-labels, configMap: {a: b}}"),
        ),
        ("a.yaml", &pod("a")),
        ("README.md", ""),
    ])
}

#[test]
fn check_diff_plan_and_outputs_write_nothing() {
    let package = labelling();
    let (before, labelled) = (package.files(), pod("a") + "  labels:\n    a: b\n");
    assert!(
        !package
            .render("--check")
            .exits(3, "Would change p/a.yaml")
            .stderr
            .contains("never settles")
    );
    let diff = "--- p/a.yaml\n+++ p/a.yaml\n@@ -2,3 +2,5 @@\n kind: Pod\n metadata:\n   name: a\n+  labels:\n+    a: b\n";
    assert_eq!(
        package
            .render("--diff --trace")
            .exits(0, "+++ p/a.yaml v1/Pod/a\n")
            .stdout,
        diff
    );
    assert!(
        package
            .shell("CLICOLOR_FORCE=1 krm render p --diff")
            .stdout
            .contains("\x1b[32m+  labels:")
    );
    assert!(
        package
            .render("--plan")
            .exits(0, "")
            .stdout
            .ends_with("/set-labels:latest\": built in\n")
    );
    assert!(
        package
            .render("-o unwrap")
            .exits(0, "")
            .stdout
            .ends_with(&format!("---\n{labelled}"))
    );
    assert!(
        package
            .render("-o stdout")
            .exits(0, "")
            .stdout
            .contains("seqindent: compact")
    );
    package.render("-o out").exits(0, "");
    assert_eq!(
        (
            package.read("../out/a.yaml"),
            package.path("../out/README.md").exists()
        ),
        (labelled, false)
    );
    package
        .render("-o out")
        .exits(1, "directory \"out\" already exists");
    assert_eq!(package.files(), before);
}

#[test]
fn check_names_the_step_that_never_settles() {
    let grow = script("items[1]['metadata']['name'] += 'x'");
    let steps =
        format!("{{image: search-replace, configMap: {{by-path: copy, put-value: 1}}}}, {grow}");
    let package = Package::new(&[("Kptfile", &mutators(&steps)), ("a.yaml", &pod("a"))]);
    assert_eq!(
        package
            .render("--check")
            .exits(3, "metadata.name: the step \"ghcr.io/kptdev/krm-functions-catalog/starlark:latest\" never settles")
            .stderr
            .matches("never settles")
            .count(),
        1
    );
}

#[test]
fn status_is_written_on_request_and_then_kept_current() {
    let package = labelling();
    let before = package.read("Kptfile");
    package
        .render("--write-status --results-dir r --render-status s.yaml")
        .exits(0, "see r/results.yaml");
    let step = "image: ghcr.io/kptdev/krm-functions-catalog/set-labels:latest";
    let expected = format!(
        "{before}status:
  conditions:
  - type: Rendered
    status: \"True\"
    reason: RenderSuccess
  renderStatus:
    mutationSteps:
    - name: label
      {step}
      exitCode: 0
      results:
      - message: set 1 labels in total
        severity: info
"
    );
    assert_eq!(package.read("Kptfile"), expected);
    assert!(package.read("../r/results.yaml").contains(&format!(
        "name: fnresults\nexitCode: 0\nitems:\n- {step}\n  exitCode: 0\n"
    )));
    assert!(package.read("../s.yaml").starts_with(&format!(
        "error: \"\"\nresult:\n  exitCode: 0\n  items:\n  - {step}\n"
    )));
    package.write("a.yaml", &(pod("a") + "  labels: none\n"));
    package.render("").exits(1, "");
    let failed = package.read("Kptfile");
    assert!(
        [
            "RenderFailed",
            "errorResults:",
            "errorSummary: \"label: exit code 1\""
        ]
        .iter()
        .all(|part| failed.contains(part)),
        "{failed}"
    );
}

#[test]
fn nothing_shows_a_secrets_data() {
    let secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: s}\ndata:\n  kept: aHVudGVyMg==\nstringData:\n  pin: '1234'\n  quoted: a\"hunter3\n";
    let step = script(
        "print('hun' + 'ter2', items[1]['data'], [items[1]['stringData']['quoted']]); items[1]['stringData']['pin'] = str(5600 + 78)",
    );
    let package = Package::new(&[("Kptfile", &mutators(&step)), ("s.yaml", secret)]);
    let run = package
        .render("--diff --trace --render-status s.yaml")
        .exits(0, "<redacted> {\"kept\": \"<redacted>\"}");
    assert!(
        run.stdout.contains(
            "   kept: <redacted>\n stringData:\n-  pin: '<redacted>'\n+  pin: '<redacted, changed>'"
        ),
        "{}",
        run.stdout
    );
    package.render("--write-status").exits(0, "");
    let shown = [
        run.stdout,
        run.stderr,
        package.read("../s.yaml"),
        package.read("Kptfile"),
    ]
    .concat();
    assert!(
        ["hunter2", "hunter3", "aHVudGVyMg", "1234", "5678"]
            .iter()
            .all(|value| !shown.contains(value)),
        "{shown}"
    );
}
