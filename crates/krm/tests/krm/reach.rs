//! The files that a package's configs name.

use crate::{Package, mutators, pod};

const OWNER: &str = "for item in ctx.resource_list['items']:\n  if item['kind'] == 'Pod':\n    item['spec'] = {'hostname': owner()}\n";

fn generator(entry: &str) -> String {
    format!(
        "apiVersion: fn.kpt.dev/v1alpha1\nkind: GenerateConfigMap\nmetadata: {{name: gen}}\nconfigMapGenerator: [{{name: tides, {entry}}}]\n"
    )
}

/// Each way to name a file in the folder `FOLDER`, with a package that uses it.
fn readers(folder: &str) -> Vec<Package> {
    let steps = [
        "{image: include, configMap: {path: FOLDER}}",
        "{image: include, configMap: {path: FOLDER/map.yaml}}",
        "{image: set-labels, configPath: FOLDER/map.yaml}",
        "{image: generate-configmap, configPath: gen.yaml}",
        "{image: starlark, configMap: {sourcePath: FOLDER/main.star}}",
        "{image: starlark, configMap: {sourcePath: loads.star}}",
    ];
    let package = |step: &str| {
        Package::new(&[
            ("Kptfile", &mutators(&step.replace("FOLDER", folder))),
            ("a.yaml", &pod("a")),
            (
                "gen.yaml",
                &generator(&format!("files: [{folder}/main.star]")),
            ),
            (
                "loads.star",
                &format!("load('./{folder}/owners.star', 'owner')\n{OWNER}"),
            ),
            (
                "../common/map.yaml",
                "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: m}\ndata: {a: heron}\n",
            ),
            ("../common/owners.star", "def owner():\n  return 'heron'\n"),
            (
                "../common/main.star",
                &format!("def owner():\n  return 'heron'\n{OWNER}"),
            ),
        ])
    };
    steps.map(package).into()
}

fn reads(package: &Package, flags: &str) {
    let printed = package
        .render(&format!("--for-apply {flags}"))
        .exits(0, "")
        .stdout;
    assert!(printed.contains("heron"), "{printed}");
}

#[test]
fn a_package_reads_in_its_repository_or_its_root() {
    for package in readers("../common") {
        package.refuses("", "give krm a --root");
        reads(&package, "--root .");
        package.write("../.git", "gitdir: elsewhere\n");
        reads(&package, "");
        package.write(".git/HEAD", "");
        package.refuses("", "outside the package's git repository");
    }
}

#[test]
fn a_package_reads_nothing_in_git_or_through_a_link_that_leaves() {
    for package in readers("../.git/x") {
        package.shell("mkdir .git && mv common .git/x").exits(0, "");
        package.refuses("", "leads into .git");
    }
    for links in [
        "ln -s ../common repo/common",
        "mkdir repo/common && ln -s \"$PWD\"/common/* repo/common",
    ] {
        for package in readers("../common") {
            let run = package.shell(&format!(
                "mkdir -p repo/.git && mv p repo && {links} && krm render repo/p --for-apply"
            ));
            let run = run.exits(1, "outside the package's git repository");
            assert!(!(run.stdout + &run.stderr).contains("heron"));
        }
    }
}

#[test]
fn a_config_map_takes_its_files_from_disk_unless_the_config_has_them() {
    let package = Package::new(&[
        (
            "Kptfile",
            &mutators("{image: generate-configmap, configPath: gen.yaml}"),
        ),
        (
            "gen.yaml",
            &(generator("envs: [app.env], files: [a.ini, b.ini]") + "contents: {b.ini: given}\n"),
        ),
        ("app.env", "LEVEL=low\r\n"),
        ("a.ini", "depth = 12\n"),
        ("b.ini", "on disk"),
    ]);
    for command in [
        "krm render p --for-apply",
        "generate-configmap p --fn-config p/gen.yaml -o unwrap",
    ] {
        let printed = package.shell(command).exits(0, "").stdout;
        assert!(
            ["LEVEL: low\n", "depth = 12", "b.ini: given"]
                .iter()
                .all(|text| printed.contains(text)),
            "{printed}"
        );
    }
    // The working folder need not be the package's, so a file of that name could be any.
    package
        .shell("cd p && krm source --fn-config gen.yaml | generate-configmap")
        .exits(1, "from stdin");
}

#[test]
fn an_error_in_a_script_names_its_file_and_line() {
    let package = Package::new(&[
        (
            "Kptfile",
            &mutators("{image: starlark, configMap: {sourcePath: scripts/main.star}}"),
        ),
        ("a.yaml", &pod("a")),
        (
            "scripts/main.star",
            &format!("load('./lib/owners.star', 'owner')\n{OWNER}"),
        ),
        ("scripts/names.star", "NAME = 'heron'\n"),
    ]);
    for (library, said) in [
        (
            "def owner():\n  share = 1 // 0\n  return share\n",
            "p/scripts/lib/owners.star:2:",
        ),
        ("\n\nfail('early')\n", "p/scripts/lib/owners.star:3:"),
        ("\ndef owner(:\n", "p/scripts/lib/owners.star:2:"),
        ("load('../main.star', 'owner')\n", "in a cycle"),
        (
            "load('./gone.star', 'owner')\n",
            "cannot read p/scripts/lib/gone.star",
        ),
    ] {
        package.write("scripts/lib/owners.star", library);
        package.refuses("", said);
    }
    package.write(
        "scripts/lib/owners.star",
        "load('../names.star', 'NAME')\ndef owner():\n  return NAME\n",
    );
    reads(&package, "");
    for command in ["krm eval p -o unwrap", "starlark p -o unwrap"] {
        let printed = package
            .shell(&format!("{command} --script p/scripts/main.star"))
            .exits(0, "")
            .stdout;
        assert!(printed.contains("hostname: heron"), "{printed}");
    }
}

#[test]
fn a_config_of_the_package_above_is_not_deployed() {
    let package = Package::new(&[
        ("Kptfile", &mutators("")),
        (
            "labels.yaml",
            "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: m}\ndata: {a: heron}\n",
        ),
        (
            "sub/Kptfile",
            &mutators("{image: set-labels, configPath: ../labels.yaml}"),
        ),
        ("sub/a.yaml", &pod("a")),
    ]);
    let printed = package.render("--for-apply").exits(0, "").stdout;
    assert!(
        printed.contains("heron") && !printed.contains("ConfigMap"),
        "{printed}"
    );
}
