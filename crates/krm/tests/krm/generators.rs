//! Generated resources follow their source, and no hand edit is lost.

use std::path::Path;

use crate::{Package, mutators, pod, read_all, script};

const OUTPUT: &str = "configmap_c.yaml";
const STEP: &str = "{image: generate-configmap, configPath: g.yaml}";

fn config(name: &str, output: &str, literals: &str) -> String {
    format!(
        "apiVersion: fn.kpt.dev/v1alpha1\nkind: GenerateConfigMap\nmetadata: {{name: {name}}}\n\
         configMapGenerator: [{{name: {output}, literals: [{literals}]}}]\n"
    )
}

fn rendered(literals: &str) -> Package {
    let (kptfile, config) = (mutators(STEP), config("g", "c", literals));
    let package = Package::new(&[("Kptfile", &kptfile), ("g.yaml", &config)]);
    package.render("").exits(0, "");
    package
}

#[track_caller]
fn edit(package: &Package, file: &str, old: &str, new: &str) {
    let text = package.read(file);
    assert!(text.contains(old), "{text}");
    package.write(file, &text.replace(old, new));
}

/// Makes a file what an older release would have written.
fn drop_fingerprint(package: &Package, file: &str) {
    let text = package.read(file);
    let line = text.lines().find(|it| it.starts_with("# krm-generated"));
    edit(package, file, &format!("{}\n", line.unwrap()), "");
}

/// A step whose script replaces the ConfigMaps of an owner by those that it names.
fn generating(owner: &str, names: &str, level: &str) -> String {
    script(&format!(
        "def mark(item):
  return item['metadata'].get('annotations', {{}}).get('fn.kpt.dev/generated-by', '')
def make(name):
  metadata = {{'name': name, 'annotations': {{'fn.kpt.dev/generated-by': '{owner}/' + name}}}}
  data = {{'keep': 'old', 'level': '{level}'}}
  return {{'apiVersion': 'v1', 'kind': 'ConfigMap', 'metadata': metadata, 'data': data}}
names = '{names}'.split()
others = [it for it in items if mark(it) not in ['{owner}/' + name for name in names]]
ctx.resource_list['items'] = others + [make(name) for name in names]"
    ))
}

#[test]
fn the_output_of_a_step_that_is_taken_out_stays_as_ordinary_files() {
    let package = rendered("keep=old");
    package.write(
        "Kptfile",
        &mutators("{image: set-labels, configMap: {a: b}}"),
    );
    package
        .render("--strict")
        .exits(0, "ordinary files: configmap_c.yaml");
    edit(&package, OUTPUT, "keep: old", "keep: mine");
    assert!(
        !package
            .render("--check --strict")
            .exits(0, "")
            .stderr
            .contains("ordinary")
    );
    package.write("Kptfile", &mutators(STEP));
    package.refuses("", "hand edit of `data.keep`");
}

#[test]
fn a_step_for_another_config_is_no_successor_unless_the_old_config_is_gone() {
    for is_renamed in [false, true] {
        let package = rendered("keep=old");
        package.write("h.yaml", &config("h", "d", "keep=old"));
        edit(&package, "Kptfile", "g.yaml", "h.yaml");
        if is_renamed {
            std::fs::remove_file(package.path("g.yaml")).unwrap();
        }
        package.render("").exits(0, "");
        assert_eq!(package.path(OUTPUT).exists(), !is_renamed);
    }
}

#[test]
fn two_configs_of_one_name_do_not_swallow_each_other() {
    let package = rendered("keep=old");
    let steps = format!("{STEP}, {}", STEP.replace("g.yaml", "h.yaml"));
    package.write("Kptfile", &mutators(&steps));
    for output in ["c", "d"] {
        package.write("h.yaml", &config("g, namespace: other", output, "keep=new"));
        package.refuses("", "give their configs different names");
    }
}

#[test]
fn a_script_keeps_its_output_when_it_is_edited() {
    let configure = |package: &Package, names, level| {
        let steps = [generating("s", names, level), generating("t", "e", level)];
        package.write("Kptfile", &mutators(&steps.join(", ")));
    };
    let package = Package::new(&[]);
    configure(&package, "c d", "high");
    package.render("").exits(0, "");
    edit(&package, OUTPUT, "keep: old", "keep: mine");
    package.refuses("", "hand edit of `data.keep`;");
    configure(&package, "c", "low");
    package.refuses("", "hand edit of `data.keep`;");

    edit(&package, OUTPUT, "keep: mine", "keep: old");
    let said = package.render("--strict").exits(0, "").stderr;
    assert!(
        !said.contains("taken out") && said.matches("removed").count() == 1,
        "{said}"
    );
    assert!(package.read(OUTPUT).contains("low") && !package.path("configmap_d.yaml").exists());
    package.render("--check").exits(0, "");
}

#[test]
fn the_older_output_of_a_script_gains_a_fingerprint_when_it_changes() {
    let package = Package::new(&[("Kptfile", &mutators(&generating("s", "c", "high")))]);
    package.render("").exits(0, "");
    drop_fingerprint(&package, OUTPUT);
    package.render("--check --strict").exits(0, "");
    edit(&package, "Kptfile", "high", "low");
    package.render("").exits(0, "`data.level` (was \"high\")");
    assert!(package.read(OUTPUT).contains("# krm-generated"));
}

#[test]
fn a_program_runs_twice_only_to_show_what_it_still_makes() {
    let adds = r#"echo $1 >>calls; list=$(cat); mark="fn.kpt.dev/generated-by: $1/it"
case "$list" in *"$mark"*) echo "$list"; exit ;; esac
[ -e "no-$1" ] && { echo "$list"; exit; }
echo "$list" | sed "s|^items:.*|&\n- {apiVersion: v1, kind: ConfigMap, metadata: {name: $1, annotations: {$mark}}}|"
"#;
    let steps = "{exec: sh p/add.sh c}, {exec: sh p/add.sh d}";
    let package = Package::new(&[("Kptfile", &mutators(steps)), ("add.sh", adds)]);
    let calls = |before: &str| {
        let command = format!("{before} krm render p --allow-exec && cat calls && rm calls");
        package
            .shell(&command)
            .exits(0, "")
            .stdout
            .replace('\n', "")
    };
    assert_eq!(calls(""), "cd");
    let files = package.files();
    assert_eq!(calls(""), "ccdd");
    assert_eq!(package.files(), files);
    assert_eq!(calls("touch no-c;"), "ccdd");
    assert!(!package.path(OUTPUT).exists() && package.path("configmap_d.yaml").exists());
    assert_eq!(calls(""), "cdd");
}

#[test]
fn a_step_that_only_annotates_a_resource_does_not_own_it() {
    let step = "{exec: \"sed 's|owner: me|fn.kpt.dev/generated-by: me/a|'\"}";
    let mine = pod("a") + "  annotations:\n    owner: me\n";
    let package = Package::new(&[("Kptfile", &mutators(step)), ("a.yaml", &mine)]);
    for _ in 0..2 {
        package.render("--allow-exec").exits(0, "");
        assert!(package.read("a.yaml").contains("me/a"));
    }
}

/// The second command needs `cargo test --workspace`.
#[test]
fn one_function_guards_an_edit_too() {
    for generate in [
        "krm eval p --image generate-configmap --fn-config p/g.yaml",
        "generate-configmap p --in-place --fn-config p/g.yaml",
    ] {
        let package = Package::new(&[("g.yaml", &config("g", "c", "level=high"))]);
        package.shell(generate).exits(0, "");
        edit(&package, "g.yaml", "high", "low");
        package.shell(generate).exits(0, "");
        assert!(package.read(OUTPUT).contains("level: low"));
        package
            .shell("krm eval p --image set-labels --match-kind ConfigMap -- tier=web")
            .exits(0, "");
        let before = package.files();
        package
            .shell(generate)
            .exits(1, "hand edit of `metadata.labels.tier`");
        assert_eq!(package.files(), before);
    }
}

#[test]
fn many_edits_pass_once_they_are_all_in_the_source() {
    let package = rendered("a=old, b=old, c=old, d=old, e=old, f=old");
    edit(&package, OUTPUT, "old", "mine");
    package.refuses("", "too many hand edits");
    edit(&package, "g.yaml", "old", "mine");
    edit(&package, "g.yaml", "f=mine", "f=other");
    package.refuses("", "the change of `data.f` would");
    edit(&package, "g.yaml", "f=other", "f=mine");
    package.render("--strict").exits(0, "");
}

#[test]
fn without_a_fingerprint_the_hash_in_the_name_tells_an_edit() {
    let older = || {
        let package = rendered("keep=old, level=high");
        drop_fingerprint(&package, OUTPUT);
        package
    };
    let unedited = older();
    edit(&unedited, "g.yaml", "high", "low");
    unedited.render("--strict").exits(0, "");
    assert!(unedited.read(OUTPUT).contains("# krm-generated"));

    let edited = older();
    edit(&edited, OUTPUT, "keep: old", "keep: mine");
    edited.refuses("", "`data.keep`");
    edit(&edited, "g.yaml", "high", "low");
    edited.refuses("", "`data.keep`");
    edited.write("g.yaml", &config("g", "d", "keep=old"));
    edited.refuses("", "may lose a hand edit");
    edited.write("g.yaml", &config("g", "c", "keep=mine, level=high"));
    edited.render("--strict").exits(0, "");
}

#[test]
fn no_fingerprint_is_shown_beside_a_hidden_value() {
    let step = generating("s", "c", "pin7").replace("ConfigMap'", "Secret'");
    let step = step.replace("'data': data", "'stringData': data");
    let package = Package::new(&[("Kptfile", &mutators(&step))]);
    package.render("").exits(0, "");
    assert!(package.read("secret_c.yaml").contains("data="));
    edit(&package, "Kptfile", "pin7", "pin8");
    for flag in ["--diff", "--trace"] {
        let run = package.render(flag);
        let shown = run.stdout + &run.stderr;
        assert!(
            shown.contains("<redacted, changed>") && !shown.contains("data="),
            "{shown}"
        );
    }
}

#[test]
fn what_an_older_release_rendered_keeps_its_bytes_and_an_added_field() {
    for entry in Path::new("tests/rendered-by-1d438d0").read_dir().unwrap() {
        let (stored, package) = (entry.unwrap(), Package::new(&[]));
        let files = read_all(&stored.path());
        for (name, text) in &files {
            package.write(name, text);
        }
        package.render("").exits(0, "");
        assert_eq!(package.files(), files);
        let source = read_all(&Path::new("../../examples").join(stored.file_name()));
        let (name, text) = files
            .iter()
            .find(|(name, _)| !source.contains_key(*name))
            .unwrap();
        package.write(name, &format!("{text}added: by hand\n"));
        package.refuses("", "`added`");
    }
}
