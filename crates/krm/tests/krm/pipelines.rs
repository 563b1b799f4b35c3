use crate::{Package, kptfile, mutators, pod, script};

fn order(top: &str) -> String {
    let step = mutators(&script(
        "print([item['metadata']['name'] for item in items if item['kind'] == 'Pod'])",
    ));
    let mut files = vec![
        (
            "Kptfile".to_owned(),
            step.replace("config.kubernetes.io/local-config", top),
        ),
        ("z.yaml".into(), pod("top")),
    ];
    for folder in ["b", "b/c", "a/x"] {
        files.extend([
            (format!("{folder}/Kptfile"), step.clone()),
            (format!("{folder}/z.yaml"), pod(folder)),
        ]);
    }
    let package = Package::new(
        &files
            .iter()
            .map(|(name, text)| (&**name, &**text))
            .collect::<Vec<_>>(),
    );
    let stderr = package.render("").exits(0, "").stderr;
    stderr
        .lines()
        .filter_map(|line| line.strip_prefix("    "))
        .collect::<String>()
        .replace('"', "")
}

#[test]
fn packages_run_children_first_or_level_by_level() {
    assert_eq!(order("other"), "[a/x][b/c][b, b/c][top, a/x, b, b/c]");
    assert_eq!(
        order("kpt.dev/bfs-rendering"),
        "[top, a/x, b, b/c][a/x][b, b/c][b/c]"
    );
}

#[test]
fn a_config_is_taken_as_earlier_steps_left_it() {
    let config = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: c, annotations: {config.kubernetes.io/local-config: 'true'}}\ndata: {a: old}\n";
    for way in [
        "configPath: ./c.yaml",
        "configRef: {kind: ConfigMap, name: c}",
    ] {
        let edit =
            "{image: search-replace, configMap: {by-path: data.a, by-value: old, put-value: new}}";
        let steps = format!(
            "{edit}, {{image: set-labels, {way}, selectors: [{{kind: Pod}}, {{name: a}}], exclude: [{{}}, {{name: b}}]}}"
        );
        let package = Package::new(&[
            ("Kptfile", &mutators(&steps)),
            ("a.yaml", &pod("a")),
            ("b.yaml", &pod("b")),
            ("c.yaml", config),
        ]);
        package.render("").exits(0, "on 1 resource(s)");
        assert_eq!(
            (package.read("a.yaml"), package.read("b.yaml")),
            (pod("a") + "  labels:\n    a: new\n", pod("b"))
        );
    }
}

#[test]
fn a_validator_changes_nothing() {
    let package = Package::new(&[(
        "Kptfile",
        &kptfile(&format!("{{validators: [{}]}}", script("items.clear()"))),
    )]);
    let before = package.files();
    package.render("").exits(0, "1 function(s)");
    assert_eq!(package.files(), before);
}

#[test]
fn a_step_that_cannot_run_is_refused_before_any_does() {
    let cases = [
        ("{exec: cat, when: 'false'}", "--allow-exec"),
        ("{exec: cat, image: ''}", "--allow-exec"),
        (
            "{image: set-labels, exclude: [{kinds: Pod}]}",
            "`pipeline.mutators[1].exclude[0].kinds`; did you mean `kind`?",
        ),
        (
            "{image: 'set-namespace:v0.3.4'}",
            "set-namespace:v0.3.4 is not built in",
        ),
        ("{image: set-labels, tag: '>9'}", "is not built in"),
        ("{image: --privileged}", "not a valid image"),
        (
            "{image: set-labels, configPath: absent.yaml}",
            "p/Kptfile:4:",
        ),
    ];
    for (step, said) in cases {
        let package = Package::new(&[(
            "Kptfile",
            &mutators(&format!("{}, {step}", script("print('ran')"))),
        )]);
        let run = package
            .shell(&format!("PATH= {} render p", crate::KRM))
            .exits(1, said);
        assert!(!run.stderr.contains("[PASS]"));
    }
}

#[test]
fn a_constraint_chooses_the_rules() {
    let package = Package::new(&[(
        "Kptfile",
        &mutators("{image: 'set-namespace:v9', tag: '<0.4', configMap: {namespace: n}}"),
    )]);
    package.render("").exits(0, "/set-namespace:v0.2.0\"");
    assert!(
        package
            .read("Kptfile")
            .contains("'true'}, namespace: \"n\"}")
    );
}

#[test]
fn a_failure_saves_only_if_asked() {
    let steps = mutators(&format!(
        "{{image: set-labels, configMap: {{a: b}}}}, {}",
        script("items.clear(); fail('no')")
    ));
    let package = Package::new(&[("Kptfile", &steps), ("a.yaml", &pod("a"))]);
    package.refuses("", "[error]: fail: no");
    package.write(
        "Kptfile",
        &steps.replace(
            "annotations: {",
            "annotations: {kpt.dev/save-on-render-failure: 'TRUE', ",
        ),
    );
    package
        .render("")
        .exits(1, "Partially executed 1 function(s) in 1 package(s).");
    assert!(package.read("a.yaml").contains("a: b"));
}

#[test]
fn eval_runs_one_function_on_a_folder_or_on_stdin() {
    let package = Package::new(&[("sub/a.yaml", &pod("a"))]);
    package
        .shell("krm eval p --image set-namespace:v0.4 -- namespace=x")
        .exits(0, "[PASS]");
    assert_eq!(package.read("sub/a.yaml"), pod("a") + "  namespace: x\n");
    let piped = package
        .shell("krm eval p --exec cat -o stdout | krm eval - -i set-labels -- a=b | krm eval - --exec cat -o unwrap");
    assert_eq!(
        piped.exits(0, "").stdout,
        pod("a") + "  namespace: x\n  labels:\n    a: b\n"
    );
    assert!(
        package
            .shell("krm eval p --exec cat -o stdout")
            .stdout
            .contains("config.kubernetes.io/path: sub/a.yaml")
    );
}
