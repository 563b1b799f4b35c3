//! Slips that would ship a placeholder.

use crate::{run, run_with_config};

const FIELDS: &str = "a: x # kpt-set: ${project-id}\nb: x # kpt-set: ${tag}\n";

#[test]
fn unused_setters_share_one_warning() {
    assert_eq!(run(FIELDS, "{tag: y}").warnings, [""; 0]);
    assert_eq!(
        run(FIELDS, "{tag: y, projet-id: p, owner: o}").warnings,
        ["warning: no field uses the setters `projet-id` (did you mean `project-id`?), `owner`"]
    );
    let many = String::from_iter((0..500).map(|number| format!("s{number}: 1, ")));
    let warning = run(FIELDS, &format!("{{{many}}}")).warnings.concat();
    assert!(warning.ends_with("and 480 more"), "{warning}");
}

#[test]
fn a_config_without_data_gets_a_warning() {
    for (config, expected) in [
        (
            "{kind: ConfigMap, date: {tag: y}}",
            "`date` is ignored; did you mean `data`?",
        ),
        (
            "{kind: ConfigMap, data: {tag: y}, Data: {}}",
            "`Data` is ignored",
        ),
        (
            "{kind: Secret, stringData: {tag: y}}",
            "no setters; `stringData` is ignored",
        ),
        (
            "{kind: ConfigMap, metadata: {name: setters}, data: }",
            "has no `data`",
        ),
    ] {
        let warnings = run_with_config(FIELDS, config).warnings;
        assert!(
            warnings.len() == 1 && warnings[0].contains(expected),
            "{config}: {warnings:?}"
        );
    }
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
