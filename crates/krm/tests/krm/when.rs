//! `when` on a step.

use crate::{Package, mutators, pod};

fn labelling(when: &str, more: &str) -> String {
    format!("{{image: set-labels, configMap: {{tier: web}}, when: {when:?}, {more}}}")
}

fn package(steps: &str) -> Package {
    Package::new(&[("Kptfile", &mutators(steps)), ("pod.yaml", &pod("a"))])
}

#[test]
fn a_step_runs_if_its_condition_holds_or_is_empty() {
    for when in ["resources.exists(r, r.kind == 'Pod')", ""] {
        let package = package(&labelling(when, ""));
        package.render("").exits(0, "1 function(s)");
        assert!(package.read("pod.yaml").contains("tier: web"));
    }
}

#[test]
fn a_false_condition_skips_the_step() {
    let package = package(&labelling("resources.exists(r, r.kind == 'Job')", ""));
    let before = package.files();
    let run = package.render("").exits(0, "(celCondition not met)");
    assert!(run.stderr.contains("[SKIPPED] \"") && run.stderr.contains("0 function(s)"));
    assert!(!run.stderr.contains("[RUNNING]"));
    assert_eq!(package.files(), before);
}

#[test]
fn the_condition_sees_what_the_function_would_get() {
    let first = "{image: set-namespace, configMap: {namespace: shop}}";
    let when = "resources.map(r, r.metadata.namespace) == ['shop']";
    let second = labelling(when, "selectors: [{kind: Pod}]");
    let package = package(&format!("{first}, {second}"));
    package.render("").exits(0, "2 function(s)");
}

#[test]
fn the_status_and_the_results_record_a_skipped_step() {
    let steps = format!("{}, {}", labelling("1 > 2", ""), labelling("2 > 1", ""));
    let package = package(&steps);
    let status = "status:\n  renderStatus:\n    mutationSteps: []\n";
    package.write("Kptfile", &(mutators(&steps) + status));
    let results = package.shell("krm render p --results-dir out && cat out/results.yaml");
    assert_eq!(
        results.exits(0, "").stdout.matches("skipped: true").count(),
        1
    );
    let kptfile = package.read("Kptfile");
    let words = kptfile.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(
        words.contains("exitCode: 0 when: 1 > 2 skipped: true"),
        "{kptfile}"
    );
    assert!(words.contains("when: 2 > 1"), "{kptfile}");
    assert_eq!(words.matches("skipped").count(), 1);
    package.render("--check").exits(0, "");
}

#[test]
fn a_faulty_condition_fails_the_render() {
    for (when, said) in [
        ("resources.exists(r,", "Syntax error"),
        ("resources[0].spec.paused", "add `== true`"),
        ("resources.all(r, r.spec.paused)", "no such key: spec"),
    ] {
        let package = package(&labelling(when, ""));
        let before = package.files();
        package
            .render("")
            .exits(1, "cannot evaluate `when`")
            .exits(1, said);
        assert_eq!(package.files(), before);
    }
}
