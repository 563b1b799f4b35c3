//! What `kpt fn` has beside `render`, and `krm` in the place of a container engine.

use crate::{KRM, Package, kptfile, mutators, pod};

const LABELLED: &str = "  labels:\n    a: b\n";

#[test]
fn eval_selects_and_saves_its_step() {
    let package = Package::new(&[
        (
            "Kptfile",
            &kptfile(
                "\n  mutators:\n  # The labels\n  - image: set-labels:v0.2\n    configMap: {old: x}",
            ),
        ),
        ("a.yaml", &pod("a")),
        ("b.yaml", &pod("b")),
    ]);
    let eval = |flags: &str| package.shell(&format!("krm fn eval p {flags}"));
    eval("-i set-labels:v0.2 --match-kind Pod --exclude-name b -s -t mutator -- a=b")
        .exits(0, "after an earlier step");
    eval("-i set-labels:v0.2 --match-kind Pod --exclude-name b -s -t mutator -- a=b")
        .exits(0, "is already");
    assert_eq!(
        (package.read("a.yaml"), package.read("b.yaml")),
        (pod("a") + LABELLED, pod("b"))
    );
    eval("--exec cat --save --type validator").exits(0, "added \"cat\" as validator");
    let saved = "    configMap: {old: x}\n  - image: ghcr.io/kptdev/krm-functions-catalog/set-labels:v0.2\n    configMap:\n      a: b\n    \
                 selectors:\n    - kind: Pod\n    exclude:\n    - name: b\n  validators:\n  - exec: cat\n";
    assert!(
        package.read("Kptfile").ends_with(saved),
        "{}",
        package.read("Kptfile")
    );
    package.render("--allow-exec").exits(0, "3 function(s)");

    package.write("../config.yaml", &pod("c"));
    eval("--exec cat -s -t mutator --fn-config config.yaml").exits(1, "is outside it");
    std::fs::remove_file(package.path("Kptfile")).unwrap();
    eval("--exec cat -s -t mutator").exits(1, "needs a folder with a Kptfile");
    eval("--exec cat -s").exits(2, "--type");
    eval("--exec cat -e A=b").exits(2, "--env");
    eval("--exec cat -m").exits(1, "no longer needed");
}

#[test]
fn a_function_gets_the_kind_and_the_variables_that_are_given() {
    let package = Package::new(&[("a.yaml", &pod("a"))]);
    package
        .shell("krm eval p --exec 'tee sent' -- Custom a=b")
        .exits(0, "");
    assert!(package.read("../sent").contains("  kind: Custom\n"));
    package
        .shell("B=2 C=3 krm eval p -i starlark -e A=1 -e B -- 'source=print(ctx.environment)'")
        .exits(0, r#"{"A": "1", "B": "2"}"#);
}

#[test]
fn a_step_is_sent_its_own_config_only_in_a_render() {
    let config = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: c\ndata: {a: b}\n";
    let step = "{image: set-labels, configPath: ./c.yaml}";
    let package = Package::new(&[
        ("Kptfile", &mutators(step)),
        ("c.yaml", config),
        ("a.yaml", &pod("a")),
    ]);
    package
        .shell("krm eval p -i set-labels --fn-config p/../p/c.yaml")
        .exits(0, "");
    package.render("--exclude-own-config").exits(0, "");
    assert_eq!(
        (package.read("c.yaml"), package.read("a.yaml")),
        (config.to_owned(), pod("a") + LABELLED)
    );
    package.render("--check").exits(3, "Would change p/c.yaml");
}

#[test]
fn what_a_function_adds_to_one_file_goes_in_that_file() {
    let package = Package::new(&[
        ("a.txt", &pod("a")),
        ("b.yaml", "not: read\n"),
        ("../new.yaml", &pod("n")),
    ]);
    for _ in 0..2 {
        package
            .shell("krm eval p/a.txt -i upsert-resource --fn-config new.yaml")
            .exits(0, "");
        assert_eq!(
            (package.read("a.txt"), package.files().len()),
            (pod("a") + "---\n" + &pod("n"), 2)
        );
    }
}

#[test]
fn source_eval_and_sink_keep_the_files() {
    let wide = pod("a") + "spec:\n  containers:\n    - name: a # the first\n";
    let package = Package::new(&[("Kptfile", &kptfile("{}")), ("sub/a.yaml", &wide)]);
    let list = package
        .shell("krm source p --fn-config p/sub/a.yaml")
        .exits(0, "")
        .stdout;
    assert!(
        list.contains("seqindent: wide") && list.contains("functionConfig:"),
        "{list}"
    );
    package
        .shell("krm source p | krm eval - --exec cat | krm sink out")
        .exits(0, "");
    package
        .shell("krm source p | krm eval - --exec cat -o out2")
        .exits(0, "");
    assert_eq!(crate::read_all(&package.path("../out")), package.files());
    assert_eq!(crate::read_all(&package.path("../out2")), package.files());
    package
        .shell("krm source p | krm sink out")
        .exits(1, "already exists");
    assert!(
        package
            .shell("krm source p -o unwrap")
            .stdout
            .ends_with(&wide)
    );

    let diff = package
        .shell("krm eval - -i set-labels --diff -- a=b <p/sub/a.yaml")
        .exits(0, "")
        .stdout;
    assert!(
        diff.starts_with("--- stdin/pod_a.yaml\n") && diff.contains("+  labels:\n+    a: b\n"),
        "{diff}"
    );
}

#[test]
fn every_kptfile_that_kpt_accepts_is_rendered() {
    let wasm =
        "{image: 'ghcr.io/kptdev/krm-functions-catalog/wasm/set-labels:v0.9.9', configMap: {a: b}}";
    let rest = "info: {readinessGates: [{}]}\nstatus: {conditions: [{type: A, status: 'false'}, {status: ''}]}\n";
    let package = Package::new(&[("Kptfile", &(mutators(wasm) + rest)), ("a.yaml", &pod("a"))]);
    package
        .render("--allow-alpha-wasm --write-status")
        .exits(0, "(built in)");
    assert!(
        package.read("Kptfile").contains("status: 'false'")
            && package.read("a.yaml").contains("a: b")
    );
    package.write("Kptfile", &mutators("{image: 'mine:v1'}"));
    package.refuses("--allow-alpha-wasm", "WebAssembly steps are not supported");
    let plan = package.shell("KRM_FN_RUNTIME=none krm render p --plan --image-prefix ''");
    assert!(
        plan.stdout.contains("mutator \"mine:v1\""),
        "{}",
        plan.stdout
    );
}

#[test]
fn a_link_named_docker_runs_built_ins_and_nothing_else() {
    let package = Package::new(&[
        ("Kptfile", &mutators("{image: 'example.org/other:v1'}")),
        ("a.yaml", &pod("a")),
    ]);
    package.write(
        "../config.yaml",
        "{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {a: b}}",
    );
    std::os::unix::fs::symlink(KRM, package.path("../docker")).unwrap();
    let docker = |words: &str| {
        package.shell(&format!(
            "krm source p --fn-config config.yaml | ./docker {words}"
        ))
    };
    assert!(
        docker("run --rm -i gcr.io/kpt-fn/set-labels:v0.2")
            .exits(0, "")
            .stdout
            .contains("set 1 labels")
    );
    assert!(
        docker("run set-namespace:v0.4")
            .exits(1, "error: ")
            .stdout
            .contains("severity: error")
    );
    docker("run set-label").exits(
        125,
        "this `docker` is a link to krm: set-label is not built in",
    );
    docker("ps").exits(125, "it answers only `run` and `version`");
    // krm does not take the link for an engine.
    package
        .shell("KRM_FN_RUNTIME=docker PATH=$PWD $(command -v krm) render p")
        .exits(1, "not an installed");
}
