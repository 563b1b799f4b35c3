//! Packages that include a base.

use crate::{Package, SECRET, kptfile, mutators, pod, script};

const INCLUDE: &str = "{image: include, configMap: {path: ../base}}";
const PREFIX: &str = "{image: ensure-name-substring, configMap: {prepend: qa-}}";
const WEB: &str = "# The shop's front.\n\napiVersion: v1\nkind: Pod\nmetadata:\n  name: web\nspec:\n  hostname:   north # by the pier\n";

/// The package `p` in a git repository, with `base` beside it.
fn environment(steps: &str) -> Package {
    Package::new(&[
        ("Kptfile", &mutators(steps)),
        ("../.git/HEAD", ""),
        ("../base/web.yaml", WEB),
    ])
}

fn edit(package: &Package, file: &str, from: &str, to: &str) {
    assert!(package.read(file).contains(from), "{}", package.read(file));
    package.write(file, &package.read(file).replace(from, to));
}

/// Renders, and checks that the files are those of a render from nothing.
#[track_caller]
fn follows_the_base(package: &Package) {
    package.render("--check").exits(3, "");
    package.render("--strict").exits(0, "");
    let files = package.files();
    package.render("--check --strict").exits(0, "");
    package.shell("rm -r p/base && krm render p").exits(0, "");
    assert_eq!(files, package.files());
}

#[test]
fn a_copy_follows_the_data_the_comments_and_the_files_of_its_base() {
    let package = environment(&format!("{INCLUDE}, {PREFIX}"));
    package.render("").exits(0, "");
    let copy = package.read("base/web.yaml");
    assert!(
        copy.starts_with("# The shop's front.\n\n") && copy.contains("name: qa-web\n"),
        "{copy}"
    );
    assert!(
        copy.ends_with("  hostname:   north # by the pier\n"),
        "{copy}"
    );
    assert_eq!(package.read("../base/web.yaml"), WEB);
    for (from, to) in [
        ("north", "south"),
        ("pier", "quay"),
        (" # by the quay", ""),
        ("front", "door"),
        ("apiVersion", &format!("{}---\napiVersion", pod("first"))),
    ] {
        edit(&package, "../base/web.yaml", from, to);
        follows_the_base(&package);
    }
    package
        .shell("mkdir base/sub && mv base/web.yaml base/sub/front.yaml")
        .exits(0, "");
    follows_the_base(&package);
    for year in [2025, 2026] {
        package.write(
            "../base/sub/front.yaml",
            &format!("# Copyright {year}\n---\n{}", pod("other")),
        );
        follows_the_base(&package);
        assert!(
            package
                .read("base/sub/front.yaml")
                .starts_with(&format!("# Copyright {year}\napiVersion"))
        );
    }
    package.write("Kptfile", &mutators(INCLUDE));
    follows_the_base(&package);
    assert!(
        package
            .read("base/sub/front.yaml")
            .contains("name: other\n")
    );
}

#[test]
fn a_hand_edit_of_a_copy_stops_the_render_and_points_at_the_base() {
    let package = environment(&format!("{INCLUDE}, {PREFIX}"));
    package.write("../base/data.json", r#"{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "data"}, "data": {"a": "low"}}"#);
    package.render("").exits(0, "");
    edit(&package, "base/web.yaml", "north", "west");
    package.refuses("", "The source is base/web.yaml:8:");
    edit(
        &package,
        "../base/web.yaml",
        "apiVersion",
        &format!("{}---\napiVersion", pod("first")),
    );
    package.refuses("", "spec.hostname");
    edit(&package, "../base/web.yaml", "north", "west");
    package.render("").exits(0, "");
    edit(&package, "base/data.yaml", "\"low\"", "\"high\"");
    package.refuses("", "data.a");
}

#[test]
fn a_comment_that_is_added_to_a_copy_stays() {
    let package = environment(INCLUDE);
    package.render("").exits(0, "");
    edit(
        &package,
        "base/web.yaml",
        "name: web\n",
        "name: web # ask the night shift\n",
    );
    package.render("--check").exits(0, "");
    for (from, to) in [("north", "south"), ("name: web", "name: web # public")] {
        edit(&package, "../base/web.yaml", from, to);
        package.render("").exits(0, "");
        let copy = package.read("base/web.yaml");
        assert!(
            copy.contains(to) && copy.matches("# ask the night shift").count() == 1,
            "{copy}"
        );
    }
}

#[test]
fn a_base_is_rendered_first_and_keeps_what_serves_only_itself() {
    let package = environment(INCLUDE);
    let local = "annotations: {config.kubernetes.io/local-config: 'true'}";
    package.write("../base/Kptfile", &mutators("{image: include, configMap: {path: ../core/a.yaml}}, {image: set-labels, configPath: labels.yaml}"));
    package.write("../core/a.yaml", &pod("a"));
    package.write(
        "../base/labels.yaml",
        "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: labels}\ndata: {tier: front}\n",
    );
    package.write(
        "../base/policy.yaml",
        &format!("apiVersion: example.org/v1\nkind: Rule\nmetadata: {{name: r, {local}}}\n"),
    );
    package.write(
        "../base/inventory.yaml",
        "apiVersion: kpt.dev/v1alpha1\nkind: ResourceGroup\nmetadata: {name: i}\n",
    );
    package.render("--strict").exits(0, "");
    assert_eq!(
        Vec::from_iter(package.files().into_keys()),
        [
            "Kptfile",
            "base/a/a.yaml",
            "base/policy.yaml",
            "base/web.yaml"
        ]
    );
    let nested = package.read("base/a/a.yaml");
    assert!(
        nested.contains("tier: front") && nested.matches("# krm-").count() == 2,
        "{nested}"
    );
    assert_eq!(package.read("../base/web.yaml"), WEB);
    // Whether the base's files are rendered makes no difference to the copies.
    package
        .shell("krm render base && krm render p --check --diff")
        .exits(0, "");

    package.write("../base/Kptfile", &mutators(&script("fail('low tide')")));
    package
        .refuses("", "the base base does not render")
        .exits(1, "low tide");
}

#[test]
fn many_packages_render_their_base_once() {
    let package = environment(INCLUDE);
    package.write(
        "../base/Kptfile",
        &mutators("{exec: \"sh -c 'echo >>runs; cat'\"}"),
    );
    for name in ["a", "q", "r"] {
        package.write(&format!("../{name}/Kptfile"), &mutators(INCLUDE));
    }
    for paths in ["-r .", "a p q r"] {
        package.write("../runs", "");
        package
            .shell(&format!("krm render --allow-exec {paths}"))
            .exits(0, "");
        assert_eq!(package.read("../runs"), "\n");
    }
    edit(&package, "../base/web.yaml", "north", "south");
    let check = package
        .shell("krm render --allow-exec -r --check")
        .exits(3, "");
    for name in ["a", "p", "q", "r"] {
        assert!(
            check.stderr.contains(&format!("{name}/base/web.yaml")),
            "{}",
            check.stderr
        );
    }
}

#[test]
fn what_cannot_be_a_base_is_refused() {
    for (path, file, text, said) in [
        (
            "../base",
            "../base/Kptfile",
            &*mutators("{image: include, configMap: {path: ../p}}"),
            "cycle: p -> base -> p",
        ),
        ("..", "a.yaml", &pod("a"), "cycle"),
        ("parts", "parts/a.yaml", &pod("a"), "inside the package"),
        ("../bsae", "a.yaml", &pod("a"), "`../bsae` does not exist"),
        ("../empty", "../empty/notes.txt", "", "has no resources"),
        (
            "../base",
            "../base/kustomization.yaml",
            "resources: [web.yaml]\n",
            "kustomize build",
        ),
        (
            "../base",
            "../base/sub/Kptfile",
            &kptfile("{}"),
            "include that folder itself",
        ),
        ("../base", "mine.yaml", &pod("web"), "has this resource too"),
        (
            "../base",
            "base/web.yaml",
            &pod("web"),
            "delete the file to take the base's",
        ),
        (
            "../base",
            "base/Kptfile",
            &kptfile("{}"),
            "would be in a subpackage",
        ),
        (
            "../base, into: ../up",
            "a.yaml",
            &pod("a"),
            "inside the package",
        ),
    ] {
        let package = environment(&format!("{{image: include, configMap: {{path: {path}}}}}"));
        package.write(file, text);
        package.refuses("", said);
        package.shell("krm render -r --check").exits(1, "");
    }
}

#[test]
fn a_base_that_is_taken_elsewhere_leaves_no_old_copy() {
    let package = environment(INCLUDE);
    package.write("base/web.yaml", WEB);
    package.render("").exits(0, "");
    package.write(
        "Kptfile",
        &mutators("{image: include, configMap: {path: ../base, into: shared/web}}"),
    );
    package.render("--no-builtins").exits(0, "");
    assert_eq!(
        Vec::from_iter(package.files().into_keys()),
        ["Kptfile", "shared/web/web.yaml"]
    );
}

#[test]
fn references_follow_a_config_map_that_the_base_generates() {
    let generator = |entry: &str| {
        format!(
            "apiVersion: fn.kpt.dev/v1alpha1\nkind: GenerateConfigMap\nmetadata: {{name: gen}}\nconfigMapGenerator: [{{name: tides, {entry}}}]\n"
        )
    };
    let user =
        |name| pod(name) + "spec:\n  volumes:\n  - name: v\n    configMap:\n      name: tides\n";
    let generate = "{image: generate-configmap, configPath: gen.yaml}";
    for own_step in [
        String::new(),
        format!(", {generate}"),
        format!(", {PREFIX}"),
    ] {
        let package = environment(&format!("{INCLUDE}{own_step}"));
        package.write("../base/Kptfile", &mutators(generate));
        package.write("../base/web.yaml", &user("web"));
        package.write("own.yaml", &user("own"));
        package.write(
            "gen.yaml",
            &generator("behavior: merge, literals: [OWN=yes]"),
        );
        for level in ["low", "high"] {
            package.write(
                "../base/gen.yaml",
                &generator(&format!("literals: [LEVEL={level}]")),
            );
            package.render("--strict").exits(0, "");
            let printed = package.render("--for-apply").exits(0, "").stdout;
            let name = printed
                .split_whitespace()
                .find(|word| word.contains("tides-"))
                .unwrap();
            assert_eq!(
                printed.matches(&format!("name: {name}")).count(),
                3,
                "{printed}"
            );
            assert!(
                printed.contains(level) && printed.contains("OWN") == own_step.contains("generate"),
                "{printed}"
            );
            package.render("--check").exits(0, "");
        }
    }
}

#[test]
fn a_diagnostic_about_a_copy_names_both_files() {
    let package = environment(INCLUDE);
    package.write("../base/secret.yaml", SECRET);
    edit(&package, "../base/web.yaml", "hostname", "hostnmae");
    for _ in 0..2 {
        package.write(
            "Kptfile",
            &kptfile(&format!(
                "{{mutators: [{INCLUDE}], validators: [{{image: kubeconform}}]}}"
            )),
        );
        let run = package
            .refuses("--trace", " base/web.yaml:8:")
            .exits(1, "p/base/web.yaml");
        assert!(!(run.stdout + &run.stderr).contains("Otter5"));
        package.write("Kptfile", &mutators(INCLUDE));
        package.render("").exits(0, "");
    }
}

#[test]
fn two_bases_cannot_share_a_folder() {
    let package = environment(&format!(
        "{INCLUDE}, {{image: include, configMap: {{path: ../db/base}}}}"
    ));
    package.write("../db/base/db.yaml", &pod("db"));
    package.refuses("", "give one of the two steps another folder");
    edit(&package, "Kptfile", "../db/base", "../db/base, into: db");
    package.render("").exits(0, "");
    assert_eq!(package.files().len(), 3);
}

#[test]
fn a_patch_may_replace_the_annotations_of_a_copy_and_then_rename_it() {
    let package = environment(&format!(
        "{INCLUDE}, {{image: patch, configPath: patches.yaml}}"
    ));
    edit(
        &package,
        "../base/web.yaml",
        "spec:\n",
        "spec:\n  args: [--a, x]\n",
    );
    package.write(
        "patches.yaml",
        "apiVersion: fn.kpt.dev/v1alpha1\nkind: Patch\nmetadata: {name: p}\npatches:
- target: {name: web}
  patch:
  - {op: add, path: /spec/args/-, value: --b}
  - {op: add, path: /metadata/annotations, value: {tide: low}}
  - {op: add, path: /spec/args/-, value: x}
- {target: {name: web}, patch: [{op: replace, path: /metadata/name, value: shop}]}\n",
    );
    package.render("").exits(0, "");
    edit(&package, "../base/web.yaml", "north", "south");
    follows_the_base(&package);
    let copy = package.read("base/web.yaml");
    assert!(
        ["[--a, x, --b, x]", "tide: low", "name: shop"]
            .iter()
            .all(|text| copy.contains(text)),
        "{copy}"
    );
}
