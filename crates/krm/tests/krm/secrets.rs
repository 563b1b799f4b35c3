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

#[test]
fn a_misspelt_setter_of_a_secret_shows_no_value() {
    let secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: s}\nstringData:\n  p: old # kpt-set: ${phrase}\n";
    let config =
        "{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {phrasse: plum orchard}}";
    for function in ["image", "exec"] {
        let kptfile = mutators(&format!(
            "{{{function}: apply-setters, configPath: c.yaml}}"
        ));
        let package = Package::new(&[
            ("Kptfile", &kptfile),
            ("s.yaml", secret),
            ("c.yaml", config),
        ]);
        let run = package.refuses("--allow-exec", "did you mean `phrase`?");
        assert!(!run.stderr.contains("plum"), "{}", run.stderr);
    }
}

#[test]
fn a_file_that_gains_its_first_secret_is_for_its_owner_only() {
    use std::os::unix::fs::PermissionsExt;

    let step = crate::script(
        "for r in items:\n  if r['kind'] == 'Secret':\n    for prefix in ['', 'internal.']:\n      \
         r['metadata']['annotations'][prefix + 'config.kubernetes.io/path'] = 'a.yaml'\n      \
         r['metadata']['annotations'][prefix + 'config.kubernetes.io/index'] = '1'",
    );
    let package = Package::new(&[
        ("Kptfile", &mutators(&step)),
        ("s.yaml", SECRET),
        ("a.yaml", &pod("a")),
    ]);
    let mode = || {
        package
            .path("a.yaml")
            .metadata()
            .unwrap()
            .permissions()
            .mode()
            & 0o777
    };
    package
        .shell("chmod 644 p/a.yaml; krm render p")
        .exits(0, "");
    assert!(package.read("a.yaml").contains("kind: Secret"));
    assert_eq!(mode(), 0o600);
    // The mode of a file that has a Secret already is its owner's choice.
    package
        .shell("chmod 640 p/a.yaml; krm eval p -i set-labels -- a=b")
        .exits(0, "");
    assert_eq!(mode(), 0o640);
}
