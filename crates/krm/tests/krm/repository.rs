//! Many packages in one run, and diagnostics for programs.

use krm_core::yaml::Node;

use crate::{Package, kptfile, mutators, pod, script};

const LABEL: &str = "{image: 'set-labels:v0.2', configMap: {a: b}}";

/// `p` holds the packages `a` (with `a/sub`), `b` and `c/deep`, and one that git ignores.
fn repository() -> Package {
    let repository = Package::new(&[
        (".gitignore", "build/\n"),
        ("c/values.yaml", "not: a resource\n"),
    ]);
    for folder in ["a", "a/sub", "b", "build", "c/deep"] {
        repository.write(&format!("{folder}/Kptfile"), &mutators(LABEL));
        repository.write(
            &format!("{folder}/pod.yaml"),
            &pod(&folder.replace('/', "-")),
        );
    }
    repository
}

fn labelled(repository: &Package) -> Vec<String> {
    let files = repository.files().into_iter();
    files
        .filter(|(name, text)| name.ends_with("pod.yaml") && text.contains("a: b"))
        .map(|(name, _)| name)
        .collect()
}

#[test]
fn every_top_package_is_found_and_told_in_order() {
    let repository = repository();
    repository
        .render("-r --check")
        .exits(3, "3 package(s): 3 would change.\n");
    assert_eq!(
        repository.render("-r").exits(0, "").stderr,
        "p/a: 2 file(s) changed\np/b: 1 file(s) changed\np/c/deep: 1 file(s) changed\n3 package(s): 3 changed.\n"
    );
    assert_eq!(
        labelled(&repository),
        [
            "a/pod.yaml",
            "a/sub/pod.yaml",
            "b/pod.yaml",
            "c/deep/pod.yaml"
        ]
    );
    assert_eq!(
        repository.render("-r --check -q").exits(0, "").stderr,
        "3 package(s): 3 up to date.\n"
    );
    repository
        .render("-r -v 1")
        .exits(0, "Package \"p/a/sub\":\n[RUNNING]");
    let one = repository
        .shell("KRM_QUIET=1 krm render p/b --check")
        .exits(0, "");
    assert_eq!(one.stderr, "The package is up to date.\n");
    repository
        .shell("mkdir none; krm render -r none")
        .exits(1, "there is no Kptfile below none");
}

#[test]
fn a_file_stands_for_its_top_package() {
    let repository = repository();
    let run = repository.shell("cd p/a/sub; krm render pod.yaml ../Kptfile . ../../c/values.yaml");
    run.exits(
        0,
        "values.yaml is in no package\n..: 2 file(s) changed\n1 package(s)",
    );
    assert_eq!(labelled(&repository), ["a/pod.yaml", "a/sub/pod.yaml"]);
}

#[test]
fn a_failure_stops_its_own_package_and_all_printing() {
    let repository = repository();
    repository.write("b/pod.yaml", "a: [");
    assert_eq!(
        repository
            .render("-r --for-apply")
            .exits(1, "p/b: failed")
            .stdout,
        ""
    );
    repository
        .render("-r")
        .exits(1, "3 package(s): 2 changed, 1 failed.");
    assert_eq!(labelled(&repository).len(), 3);
    repository
        .render("-r -o out")
        .exits(2, "are for one package");
}

#[test]
fn for_apply_has_only_what_a_cluster_takes_and_in_its_order() {
    let named =
        |api: &str, kind: &str| format!("apiVersion: {api}\nkind: {kind}\nmetadata: {{name: x}}\n");
    let repository = Package::new(&[
        ("a/Kptfile", &named("kpt.dev/v1", "Kptfile")),
        ("a/a.yaml", &pod("a")),
        ("a/config.yaml", &named("fn.kpt.dev/v1alpha1", "SetLabels")),
        ("a/kustomization.yaml", "resources: [a.yaml]\n"),
        (
            "a/local.yaml",
            &(pod("l") + "  annotations: {config.kubernetes.io/local-config: 'true'}\n"),
        ),
        ("b/Kptfile", &kptfile("{}")),
        (
            "b/crd.yaml",
            &named("apiextensions.k8s.io/v1", "CustomResourceDefinition"),
        ),
        ("b/z.yaml", &named("v1", "Namespace")),
    ]);
    let expected = [
        named("v1", "Namespace"),
        repository.read("b/crd.yaml"),
        pod("a"),
    ]
    .join("---\n");
    assert_eq!(
        repository.render("-r --for-apply").exits(0, "").stdout,
        expected
    );
}

#[test]
fn check_exits_with_3_exactly_when_a_render_would_write() {
    let package = Package::new(&[("Kptfile", &mutators(LABEL)), ("a.yaml", &pod("a"))]);
    package.render("--write-status").exits(0, "");
    package.render("--check").exits(0, "up to date");

    let reworded = package
        .read("Kptfile")
        .replace("set 1 labels in total", "labels were set");
    package.write("Kptfile", &reworded);
    package.render("--check").exits(0, "");
    package.render("").exits(0, "");
    assert_eq!(package.read("Kptfile"), reworded);

    package.write("Kptfile", &reworded.replace("\"True\"", "\"false\""));
    package.render("--check").exits(3, "Would change p/Kptfile");
    package.write("values.yaml", "not: a resource\n");
    package.render("").exits(1, "");
    assert!(package.read("Kptfile").contains("RenderFailed"));
}

fn with_three_problems() -> Package {
    let repository = repository();
    repository.write("a/sub/pod.yaml", &(pod("s") + "  labels: none\n"));
    repository.write("b/a b.yaml", "a: 1\n b: 2\n");
    repository
}

#[test]
fn each_format_has_the_real_file_and_line_of_each_problem() {
    let repository = with_three_problems();
    let output = |format| {
        repository
            .shell(&format!(
                "krm render -r $PWD/p --check -q --format {format}"
            ))
            .exits(1, "")
            .stdout
    };
    let expected = [
        ("function-result", "p/a/sub/pod.yaml", 5),
        ("syntax", "p/b/a b.yaml", 2),
        ("would-change", "p/c/deep/pod.yaml", 4),
    ];

    let (json, sarif) = (
        Node::parse(output("json")).unwrap(),
        Node::parse(output("sarif")).unwrap(),
    );
    let github = output("github");
    assert_eq!(json.get("diagnostics").unwrap().len(), 3);
    assert_eq!(json.at("summary.failed").unwrap().as_i64(), Some(2));
    for (index, (code, file, line)) in expected.into_iter().enumerate() {
        let line = line.to_string();
        let found = json.get("diagnostics").unwrap().item(index).unwrap();
        assert_eq!(
            ["code", "file", "line"].map(|key| found.get(key).unwrap().text().unwrap()),
            [code, file, &line]
        );
        let result = sarif
            .at(format!("runs[0].results[{index}]").as_str())
            .unwrap();
        let fields = [
            "ruleId",
            "locations[0].physicalLocation.artifactLocation.uri",
            "locations[0].physicalLocation.region.startLine",
        ];
        assert_eq!(
            fields.map(|path| result.at(path).unwrap().text().unwrap()),
            [code, &file.replace(' ', "%20"), &line]
        );
        assert!(
            github
                .lines()
                .nth(index)
                .unwrap()
                .starts_with(&format!("::error file={file},line={line},")),
            "{github}"
        );
    }
    let early =
        repository.shell("krm eval p/b -i set-labels --fn-config 'p/b/a b.yaml' --format github");
    assert!(
        early
            .stdout
            .starts_with("::error file=p/b/a b.yaml,line=2,"),
        "{}",
        early.stdout
    );
    repository
        .render("-r --format json --diff")
        .exits(2, "needs stdout");
}

#[test]
fn a_message_cannot_start_a_workflow_command() {
    let shout =
        script(r"print('::add-mask::a'); fail('b\n::stop-commands::c\r  ::error::d ##[error]e')");
    let package = Package::new(&[("Kptfile", &mutators(&shout))]);
    for format in ["text", "json", "sarif", "github"] {
        let run = package
            .render(&format!("--format {format}"))
            .exits(1, "add-mask");
        let said = run.stdout + &run.stderr;
        let commands = said
            .split(['\n', '\r'])
            .filter(|line| line.trim_start().starts_with("::"));
        assert_eq!(commands.count(), usize::from(format == "github"), "{said}");
        assert!(!said.contains("##["), "{said}");
    }
}

#[test]
fn an_image_that_is_nearly_built_in_gets_a_hint_with_its_line() {
    for (image, hint) in [
        (
            "gcr.io/kpt-fn/set-label:v0.2",
            "did you mean `set-labels`? That is built in for the tags v0.1, v0.2",
        ),
        (
            "set-labels:v9",
            "`set-labels` is built in, but only for the tags v0.1, v0.2",
        ),
        (
            "mirror.example/set-labels:v0.2",
            "if mirror.example is a mirror of that",
        ),
    ] {
        let package = Package::new(&[("Kptfile", &mutators(&format!("{{image: '{image}'}}")))]);
        let said = package
            .shell("KRM_FN_RUNTIME=none krm render p")
            .exits(1, hint)
            .stderr;
        assert!(said.contains("warning: p/Kptfile:4:"), "{said}");
    }
}

#[test]
fn only_the_environment_and_not_a_package_can_allow_a_program() {
    let package = Package::new(&[
        ("Kptfile", &mutators("{exec: cat, tag: ignored}")),
        (".env", "KRM_ALLOW_EXEC=1"),
    ]);
    package.shell("cd p; krm render").exits(1, "--allow-exec");
    package
        .shell("KRM_ALLOW_EXEC=1 krm render p --allow-exec=false")
        .exits(1, "--allow-exec");
    package
        .shell("KRM_ALLOW_EXEC=maybe krm render p")
        .exits(2, "give true or false");
    package
        .shell("KRM_ALLOW_EXEC=1 krm fn render p --truncate-output=false -v 2")
        .exits(0, "");
}

#[test]
fn the_variable_for_the_format_never_takes_the_place_of_resources() {
    let package = Package::new(&[
        ("Kptfile", &mutators(&format!("null, {LABEL}"))),
        ("a.yaml", &pod("a")),
    ]);
    let in_ci = |command: &str| package.shell(&format!("export KRM_FORMAT=github; {command}"));
    in_ci("krm source p | krm eval - -i set-labels -- a=b | krm sink out").exits(0, "");
    assert!(package.read("../out/a.yaml").contains("a: b"));
    assert!(
        in_ci("krm render p --for-apply")
            .exits(0, "")
            .stdout
            .starts_with("apiVersion")
    );
    assert!(
        in_ci("krm render p --check")
            .exits(3, "")
            .stdout
            .starts_with("::error")
    );
    in_ci("KRM_FORMAT= krm render p --check").exits(3, "");
    in_ci("true | krm sink none").exits(1, "stdin is empty");
}
