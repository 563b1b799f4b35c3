//! No run that passes loses a resource or an edit.

use std::time::Duration;

use crate::{Package, mutators, pod, script};

#[test]
fn a_step_that_would_leave_no_file_fails() {
    for source in ["ctx.resource_list['items'] = None", "items.clear()"] {
        let package = Package::new(&[
            ("Kptfile", &mutators(&script(source))),
            ("a.yaml", &pod("a")),
        ]);
        package.refuses("", "[FAIL]");
    }
    let folder = Package::new(&[("a.yaml", &pod("a"))]);
    let clear = "--image starlark -- 'source=ctx.resource_list[\"items\"].clear()'";
    folder
        .shell(&format!("krm eval p {clear}"))
        .exits(1, "would delete every file");
    // A filter in a pipe deletes nothing.
    let piped = folder
        .shell(&format!("krm eval - <p/a.yaml {clear}"))
        .exits(0, "");
    assert!(piped.stdout.contains("items: []"));
}

#[test]
fn removing_local_config_may_leave_nothing() {
    let package = Package::new(&[(
        "Kptfile",
        &mutators("{image: remove-local-config-resources}"),
    )]);
    package.render("").exits(0, "");
    assert!(package.files().is_empty());
}

#[test]
fn a_new_spelling_of_an_equal_number_is_written() {
    let respell = "{image: search-replace, configMap: {by-path: x, put-value: '0x10'}, selectors: [{kind: Pod}]}";
    for (step, before, after) in [
        (
            "{image: apply-setters, configMap: {v: '1.10'}}",
            "x: 1.1 # kpt-set: ${v}\n",
            "x: 1.10 # kpt-set: ${v}\n",
        ),
        (respell, "x: 16\n", "x: 0x10\n"),
    ] {
        let package = Package::new(&[
            ("Kptfile", &mutators(step)),
            ("a.yaml", &(pod("a") + before)),
        ]);
        package.render("--check").exits(3, "Would change p/a.yaml");
        package.render("").exits(0, "");
        assert_eq!(package.read("a.yaml"), pod("a") + after);
        package.render("--check").exits(0, "");
    }
}

#[test]
fn a_generators_own_way_of_printing_changes_no_file() {
    let made = "{kind: Pod, metadata: {name: a}, size: 1.1, apiVersion: v1}";
    let file = pod("a") + "size: 1.10 # litres\n";
    let package = Package::new(&[("pod_a.yaml", &file), ("step", &format!("echo '{made}'"))]);
    package.shell("krm eval p --exec 'sh p/step'").exits(0, "");
    assert_eq!(package.read("pod_a.yaml"), file);
}

#[test]
fn a_run_waits_for_another_on_its_package_or_on_the_parent() {
    for second in ["p", "p/sub"] {
        let slow = "touch started; sleep 0.3; sed 's/x: old/x: new/'";
        let package = Package::new(&[("sub/a.yaml", &(pod("a") + "x: old\n")), ("step", slow)]);
        package
            .shell(&format!(
                "krm eval p --exec 'sh p/step' & until [ -e started ]; do sleep 0.01; done; \
                 krm eval {second} --image set-labels -- a=b && wait $!"
            ))
            .exits(0, "");
        let text = package.read("sub/a.yaml");
        assert!(text.contains("x: new") && text.contains("a: b"), "{text}");
        assert_eq!(package.files().len(), 2);
    }
}

/// A step whose child holds a pipe open for as long as it lives.
fn with_a_lingering_child() -> Package {
    let step = "sleep 60 >alive 2>/dev/null & touch started; wait";
    let package = Package::new(&[("a.yaml", &pod("a")), ("step", step)]);
    package.shell("mkfifo alive").exits(0, "");
    package
}

#[test]
fn a_timeout_or_a_signal_ends_all_that_a_binary_started() {
    for (stop, code) in [
        ("", 1),
        ("until [ -e started ]; do sleep 0.01; done; kill $!;", 143),
    ] {
        let (package, start) = (with_a_lingering_child(), std::time::Instant::now());
        package
            .shell(&format!(
                "cat alive & reader=$!; krm eval p --exec 'sh p/step' --timeout 1 & {stop} \
                 wait $!; code=$?; wait $reader; exit $code"
            ))
            .exits(code, "");
        assert!(
            start.elapsed() < Duration::from_secs(50),
            "the child was left to end by itself"
        );
    }
}
