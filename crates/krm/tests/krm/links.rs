//! The link check around a pipeline, and `--strict`.

use crate::{Package, kptfile, mutators, script};

const SETTINGS: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings\n";
const WEB: &str = "\
apiVersion: v1
kind: Pod
metadata:
  name: web
spec:
  volumes:
  - configMap:
      name: settings
";
const BROKEN: &str = "no longer leads to ConfigMap `settings`";

fn named(name: &str, step: &str) -> String {
    step.replacen('{', &format!("{{name: {name}, "), 1)
}

fn rename(old: &str, new: &str) -> String {
    script(&format!(
        "def main():\n  for r in items:\n    if r['metadata']['name'] == '{old}':\n      r['metadata']['name'] = '{new}'\nmain()"
    ))
}

fn app(steps: &[&str]) -> Package {
    let kptfile = mutators(&steps.join(", "));
    Package::new(&[
        ("Kptfile", &kptfile),
        ("settings.yaml", SETTINGS),
        ("web.yaml", WEB),
    ])
}

#[test]
fn a_broken_link_names_the_step_the_line_and_the_target() {
    let steps = [
        &named("innocent", "{image: set-labels, configMap: {a: b}}"),
        &named("guilty", &rename("settings", "other")),
        &named("later", &rename("web", "shop")),
        "{image: set-namespace, configMap: {namespace: dock}}",
    ];
    let run = app(&steps).refuses("", BROKEN);
    let (_, error) = run.stderr.split_once("error").unwrap();
    assert!(
        error.contains("p/web.yaml:8:13") && error.contains("guilty"),
        "{error}"
    );
    assert_eq!(run.stderr.matches("error").count(), 1, "{}", run.stderr);
}

#[test]
fn a_link_that_a_later_step_repairs_is_no_finding() {
    let package = app(&[&rename("settings", "other"), &rename("other", "settings")]);
    package.render("--strict").exits(0, "Successfully");
}

#[test]
fn a_link_that_one_step_makes_and_another_breaks_is_found() {
    let package = app(&[&rename("other", "settings"), &rename("settings", "third")]);
    package.write("settings.yaml", &SETTINGS.replace("settings", "other"));
    package.refuses("", BROKEN);
}

#[test]
fn a_built_in_that_is_sent_only_the_target_breaks_a_link() {
    let step =
        "{image: ensure-name-substring, configMap: {prepend: qa-}, selectors: [{kind: ConfigMap}]}";
    app(&[step]).refuses("", BROKEN);
}

#[test]
fn a_subpackage_that_breaks_a_link_of_its_parent_is_named() {
    let package = Package::new(&[
        ("Kptfile", &kptfile("{}")),
        ("web.yaml", WEB),
        (
            "sub/Kptfile",
            &mutators(&named("guilty", &rename("settings", "other"))),
        ),
        ("sub/settings.yaml", SETTINGS),
    ]);
    package.refuses("", BROKEN).exits(1, "guilty");
}

#[test]
fn a_field_that_the_step_has_warned_of_gets_no_second_warning() {
    let package = app(&["{image: ensure-name-substring, configMap: {prepend: qa-}}"]);
    let custom = "apiVersion: a.example/v1\nkind: Kiln\nmetadata: {name: k}\nspec: {configMapName: settings}\n";
    package.write("web.yaml", custom);
    let run = package.render("").exits(0, "additionalNameFields");
    assert!(!run.stderr.contains(BROKEN), "{}", run.stderr);
}

#[test]
fn strict_writes_nothing_after_any_warning() {
    let package = app(&[&rename("settings", "other")]);
    let saving = "annotations: {kpt.dev/save-on-render-failure: 'true', ";
    package.write(
        "Kptfile",
        &package.read("Kptfile").replace("annotations: {", saving),
    );
    package.refuses("", BROKEN);
    package.refuses(
        "--allow broken-link --strict --write-status",
        "--strict allows no warning",
    );
    assert_eq!(package.refuses("--strict -o stdout", BROKEN).stdout, "");

    let package = app(&[
        "{image: 'set-namespace:v0.4.1', configMap: {namespace: a, namespaceMatcher: default}}",
    ]);
    package.refuses("--strict", "namespaceMatcher");
    package.render("").exits(0, "Successfully");
}

#[test]
fn eval_checks_links_too() {
    let package = app(&[]);
    let before = package.files();
    let command = "krm eval p --exec 'sed \"s/^    name: settings/    name: other/\"'";
    package.shell(command).exits(1, BROKEN);
    assert_eq!(package.files(), before);
}

#[test]
fn a_script_that_replaces_all_metadata_is_caught_too() {
    let step =
        script("for r in items[1:]:\n  r['metadata'] = {'name': 'x-' + r['metadata']['name']}");
    app(&[&step]).refuses("", BROKEN);
}

#[test]
fn a_program_of_its_own_checks_links_before_it_writes_or_unwraps() {
    let package = app(&[]);
    let before = package.files();
    let edit = "by-path=metadata.name by-value=settings put-value=other";
    package
        .shell(&format!("search-replace p --in-place {edit}"))
        .exits(1, BROKEN);
    assert_eq!(
        package
            .shell(&format!("search-replace p -o unwrap {edit}"))
            .exits(1, BROKEN)
            .stdout,
        ""
    );
    assert_eq!(package.files(), before);
    package
        .shell(&format!(
            "search-replace p --in-place --allow broken-link {edit}"
        ))
        .exits(0, "warning: ");
    assert!(package.read("settings.yaml").contains("other"));
}

#[test]
fn a_fault_of_a_function_counts_only_if_no_later_step_repairs_it() {
    let marked = "apiVersion: v1\nkind: Pod\nmetadata: {name: qa-web}\nspec:\n  serviceAccount: pilot # kpt-set: ${account}\n";
    for prefix in [
        "{image: ensure-name-substring, configMap: {prepend: qa-}}",
        "{exec: ensure-name-substring prepend=qa-}",
    ] {
        let with = |steps: &[&str]| {
            let package = app(steps);
            package.write("web.yaml", marked);
            package.write(
                "settings.yaml",
                "{apiVersion: v1, kind: ServiceAccount, metadata: {name: pilot}}",
            );
            package
        };
        let run = with(&[prefix]).refuses("--allow-exec", "change the setter's value");
        assert!(!run.stderr.contains("no longer leads"), "{}", run.stderr);
        let setters = "{image: apply-setters, configMap: {account: qa-pilot}}";
        with(&[prefix, setters])
            .render("--allow-exec --strict")
            .exits(0, "Successfully");
    }
}

#[test]
fn a_removed_target_fails_the_run_unless_it_is_optional() {
    let package = app(&[&script(
        "ctx.resource_list['items'] = [r for r in items if r['kind'] != 'ConfigMap']",
    )]);
    package.refuses("", BROKEN);
    package.write("web.yaml", &format!("{WEB}      optional: true\n"));
    package.render("").exits(0, "[doubtful-link]");
}

#[test]
fn a_reference_without_the_hash_fails() {
    let generator =
        "{image: generate-configmap, configPath: settings.yaml, selectors: [{kind: ConfigMap}]}";
    let package = app(&[generator]);
    package.write(
        "settings.yaml",
        "{apiVersion: fn.kpt.dev/v1alpha1, kind: GenerateConfigMap, metadata: {name: g}, configMapGenerator: [{name: settings}]}",
    );
    package.refuses("", "[unhashed-name]");
}

#[test]
fn a_program_in_a_chain_reports_the_link_that_it_breaks() {
    let package = app(&[]);
    package.write(
        "settings.yaml",
        &SETTINGS.replace("settings", "settings # kpt-set: ${name}"),
    );
    for command in [
        "apply-setters name=other",
        "search-replace by-path=metadata.name by-value=settings put-value=other",
    ] {
        package
            .shell(&format!("krm source p | {command}"))
            .exits(1, BROKEN);
        package
            .shell(&format!("{command} p --allow broken-link"))
            .exits(0, "");

        let step = format!("{{exec: {command}}}");
        package.write("Kptfile", &mutators(&step));
        let run = package.refuses("--allow-exec", BROKEN);
        assert_eq!(run.stderr.matches(BROKEN).count(), 1, "{}", run.stderr);
        package.write(
            "Kptfile",
            &mutators(&format!("{step}, {}", rename("other", "settings"))),
        );
        package.render("--allow-exec -o unwrap").exits(0, "");
    }
}

#[test]
fn a_target_and_its_reference_must_get_the_same_new_name() {
    let package = app(&["{image: apply-setters, configMap: {env: prod}}"]);
    let mark = |text: &str, pattern: &str| {
        text.replace("settings", &format!("settings # kpt-set: {pattern}"))
    };
    package.write("web.yaml", &mark(WEB, "${env}-config"));
    // A field that alone is pointed elsewhere means a resource outside the package.
    package.render("--strict -o unwrap").exits(0, "");
    package.write("settings.yaml", &mark(SETTINGS, "${env}-cfg"));
    package.refuses("", BROKEN);
    package.shell("apply-setters p env=prod").exits(1, BROKEN);
    package.write("settings.yaml", &mark(SETTINGS, "${env}-config"));
    package.render("--strict").exits(0, "");
}

#[test]
fn an_added_resource_must_not_end_with_the_identity_of_another() {
    let source = "ctx.resource_list['items'].append({'apiVersion': 'v1', 'kind': 'ConfigMap', \
                  'metadata': {'name': 'settings'}, 'data': {'k': 'v'}})";
    let package = app(&[&script(source)]);
    let run = package.refuses("", "[duplicate-resource]");
    assert_eq!(run.stderr.matches("[duplicate-resource]").count(), 1);
    package.write("../add.star", source);
    package
        .shell("starlark p --in-place --script add.star")
        .exits(1, "[duplicate-resource]");

    let repair = script("[r for r in items if 'data' in r][0]['metadata']['name'] = 'more'");
    app(&[&script(source), &repair]).render("").exits(0, "");

    // Duplicates that were there before are no step's doing.
    let package = app(&[&script(&source.replace("settings", "more"))]);
    package.write("twin.yaml", &format!("{SETTINGS}data: {{a: b}}\n"));
    package.render("").exits(0, "");
}
