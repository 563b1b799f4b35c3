//! Slips that would ship a placeholder.

use crate::{run, run_with_config};

const FIELDS: &str = "a: x # kpt-set: ${project-id}\nb: x # kpt-set: ${tag}\n";

#[test]
fn an_unused_setter_is_an_error_only_if_it_is_a_slip() {
    let outcome = run(FIELDS, "{tag: y, projet-id: p, owner: o}");
    assert_eq!(
        outcome.errors,
        ["error: no field uses the setter `projet-id`; did you mean `project-id`? [near-miss]"]
    );
    assert_eq!(outcome.warnings, [""; 0]);
    assert_eq!(run(FIELDS, "{project-id: p, projet-id: p}").errors, [""; 0]);
    let many = String::from_iter((0..500).map(|number| format!("s{number}: 1, ")));
    let notes = run(FIELDS, &format!("{{{many}}}")).notes;
    assert!(notes[0].ends_with("and 480 more"), "{notes:?}");
}

#[test]
fn a_config_whose_setters_are_not_under_data_fails() {
    let errors = |config| run_with_config(FIELDS, config).errors.concat();
    assert!(
        errors("{kind: ConfigMap, date: {tag: y}}")
            .contains("`date` is ignored; did you mean `data`?")
    );
    assert!(
        errors("{kind: Secret, stringData: {tag: y}}")
            .contains("no setters; `stringData` is ignored")
    );
    assert_eq!(
        errors("{kind: ConfigMap, metadata: {name: setters}, data: }"),
        ""
    );
    let warnings = run_with_config(FIELDS, "{kind: ConfigMap, data: {tag: y}, Data: {}}").warnings;
    assert!(warnings.concat().contains("`Data` is ignored"));
}

#[test]
fn a_comment_that_is_nearly_a_mark_gets_one_warning() {
    for field in [
        "c: x #kpt-set: ${tag}",
        "c: x # kpt_set: ${tag}",
        "c: x # kpt-set:${tag}",
        "c: x #  KPT-SET ${tag}",
        "c: x # ktp-set: v${tag}",
        "c: x # note # kpt-set: ${tag}",
        "c: x # kpt-set: $tag",
        "c: # kpt-set: ${tag}",
        "c: {} # kpt-set: ${tag}",
        "# kpt-set: ${tag}\nc: x",
        "c:\n  # kpt-set: ${tag}\n  d: x",
        "c:\n# kpt-set: ${tag}\n- d: x",
        "c:\n- d: x #kpt-set: ${tag}",
    ] {
        let warnings = run(&format!("{FIELDS}{field}\n"), "{tag: y}").warnings;
        assert!(
            warnings.len() == 1 && warnings[0].contains("sets nothing"),
            "{field}: {warnings:?}"
        );
    }
}

#[test]
fn other_comments_get_none() {
    for field in [
        "# c: x # kpt-set: ${tag}\nd: x",
        "# kpt-set comments mark the fields below\nc: x",
        "c: x # kpt-merge: ns/${tag}",
        "c: x # keep ${HOME} as it is",
        "c: '#kpt-set: ${tag}'",
        "c: |\n  #kpt-set: ${tag}",
        "c:\n- d: x # kpt-set: ${tag}",
    ] {
        assert_eq!(
            run(&format!("{FIELDS}{field}\n"), "{tag: y}").warnings,
            [""; 0],
            "{field}"
        );
    }
}
