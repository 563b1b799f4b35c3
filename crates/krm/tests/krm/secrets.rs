//! No output shows the data of a Secret.

use crate::{Package, kptfile, mutators, pod};

const SECRET: &str =
    "apiVersion: v1\nkind: Secret\nmetadata: {name: s}\nstringData: {p: plum orchard in May}\n";

#[test]
fn an_excerpt_hides_a_value_even_when_it_is_folded() {
    let faulty = pod("a")
        + "spec:\n  containers:\n  - name: a\n    args: --password=plum orchard\n      in May\n";
    let package = Package::new(&[("s.yaml", SECRET), ("a.yaml", &faulty)]);
    let run = package
        .shell("krm eval p -i kubeconform")
        .exits(1, "args: --password=<redacted>\n");
    assert!(!run.stderr.contains("plum"), "{}", run.stderr);
}

#[test]
fn a_subpackage_and_a_selector_hide_the_secrets_that_the_step_was_not_sent() {
    let show = "{image: search-replace, configMap: {by-path: note}, selectors: [{kind: Pod}]}";
    let package = Package::new(&[
        ("Kptfile", &kptfile("{}")),
        ("s.yaml", SECRET),
        (
            "sub/Kptfile",
            &mutators(&format!(
                "{show}, {{image: set-labels, configMap: {{a: b}}}}"
            )),
        ),
        (
            "sub/a.yaml",
            &(pod("a") + "note: plum orchard in May # plum orchard in May\n"),
        ),
    ]);
    let shown = package
        .render("--diff --trace")
        .exits(0, "note: <redacted> # <redacted>");
    let stored = package
        .render("--write-status --results-dir r --render-status s")
        .exits(0, "");
    let files = ["Kptfile", "../r/results.yaml", "../s"].map(|file| package.read(file));
    assert!(
        files.iter().all(|text| text.contains("<redacted>")),
        "{files:?}"
    );
    let all = [shown.stdout, shown.stderr, stored.stderr, files.concat()].concat();
    assert!(!all.contains("plum"), "{all}");
}
