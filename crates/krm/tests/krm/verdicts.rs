//! A result that is known to be wrong fails the run, unless its code is allowed.

use crate::{Package, Run, kptfile, mutators, pod, script};

const WEB: &str = "\
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: dock
spec:
  replicas: 1 # kpt-set: ${replicas}
  paused: false
  template:
    spec:
      containers:
      - name: main
        image: us.example/tide:1 # pinned by hand
";

fn web(steps: &str) -> Package {
    Package::new(&[("Kptfile", &mutators(steps)), ("web.yaml", WEB)])
}

fn in_namespace(name: &str, namespace: &str, value: &str) -> String {
    format!(
        "{{apiVersion: v1, kind: ConfigMap, metadata: {{name: {name}, namespace: {namespace}}}, data: {{k: {value}}}}}"
    )
}

#[track_caller]
fn passes_quietly(package: &Package) -> Run {
    package.render("--strict").exits(0, "Successfully")
}

#[test]
fn a_code_is_allowed_by_a_flag_a_variable_or_an_annotation() {
    let annotation = "fn.kpt.dev/allow: bad-value";
    let config = |annotations: &str| {
        format!(
            "{{apiVersion: v1, kind: ConfigMap, metadata: {{name: c, annotations: {{{annotations}}}}}, data: {{replicas: many}}}}"
        )
    };
    for function in ["image: apply-setters", "exec: apply-setters"] {
        let fresh = || {
            let package = web(&format!("{{{function}, configPath: c.yaml}}"));
            package.write("c.yaml", &config(""));
            package
        };
        let allowed = |package: Package, command: &str| {
            package
                .shell(&format!("{command} --allow-exec"))
                .exits(0, "[warning]");
            assert!(
                package.read("web.yaml").contains("replicas: many"),
                "{function}"
            );
        };
        fresh().refuses("--allow-exec --allow near-miss", "`--allow bad-value`");
        allowed(fresh(), "krm render p --allow near-miss,bad-value");
        allowed(fresh(), "KRM_ALLOW=bad-value krm render p");
        for (file, old, new) in [
            (
                "web.yaml",
                "  name: web",
                format!("  annotations: {{{annotation}}}\n  name: web"),
            ),
            (
                "Kptfile",
                "annotations: {",
                format!("annotations: {{{annotation}, "),
            ),
            (
                "c.yaml",
                "annotations: {",
                format!("annotations: {{{annotation}"),
            ),
        ] {
            let package = fresh();
            package.write(file, &package.read(file).replacen(old, &new, 1));
            allowed(package, "krm render p");
        }
    }
    web("")
        .render("--allow bad-output")
        .exits(2, "cannot be allowed");
}

#[test]
fn a_subpackage_allows_nothing_for_its_parent() {
    let package = web("{image: apply-setters, configMap: {replicas: many}}");
    package.write(
        "sub/Kptfile",
        &kptfile("{}").replace(
            "annotations: {",
            "annotations: {fn.kpt.dev/allow: bad-value, ",
        ),
    );
    package.refuses("", "[bad-value]");
}

#[test]
fn a_near_miss_fails() {
    for (step, said) in [
        (
            "{image: set-namespace, configMap: {namespace: a, namespaceMacher: b}}",
            "`namespaceMatcher`?",
        ),
        (
            "{image: set-namespace, configMap: {namespace: a, namespaceMatcher: dokc}}",
            "`dock`?",
        ),
        (
            "{image: apply-setters, configMap: {replica: '3'}}",
            "`replicas`?",
        ),
        (
            "{image: set-labels, configMap: {a: b}, selectors: [{kind: deployment}]}",
            "`Deployment`?",
        ),
        (
            "{image: set-labels, configMap: {a: b}, selectors: [{apiVersion: v1, kind: Deployment}]}",
            "`apps/v1`?",
        ),
        (
            "{image: set-labels, configMap: {a: web}, exclude: [{name: wbe}]}",
            "`web`?",
        ),
        (
            "{image: set-image, configMap: {name: tide, newTag: '2'}}",
            "`name: us.example/tide`",
        ),
        (
            "{image: set-image, configMap: {name: us.example/tdie, newTag: '2'}}",
            "`name: us.example/tide`",
        ),
        (
            "{image: set-image, configMap: {name: old/tide, newName: us.example/tide, newTag: '2'}}",
            "matches no image",
        ),
        (
            "{image: search-replace, configMap: {by-path: '', by-value: '1', put-value: '2'}}",
            "`by-path` is empty",
        ),
        (
            "{image: search-replace, configMap: {by-path: spec.replcas, put-value: '2'}}",
            "`replicas`?",
        ),
    ] {
        web(step).refuses("", said).exits(1, "[near-miss]");
    }
}

#[test]
fn a_step_that_has_done_its_work_passes_the_next_render_too() {
    for step in [
        "{image: set-namespace, configMap: {namespace: docks}, selectors: [{namespace: dock}]}",
        "{image: set-namespace, configMap: {namespace: docks, namespaceMatcher: dock}}",
        "{image: ensure-name-substring, configMap: {append: s}, selectors: [{name: web}]}",
        "{image: set-image, configMap: {name: us.example/tide, newName: eu.example/tide, newTag: '2'}}",
        "{image: set-image, configMap: {name: 'us.example/tide:1', newTag: '2'}}",
        "{image: set-image, configMap: {name: kiln, newTag: '2'}}",
        "{image: set-image, configMap: {name: us.example/tide, newTag: '2'}}, \
         {image: set-image, configMap: {name: us.example/tide, newName: a.example/tide}}, \
         {image: set-image, configMap: {name: a.example/tide, newName: b.example/tide}}",
        "{image: apply-setters, configMap: {replicas: '2', region: north}}",
    ] {
        let package = web(step);
        passes_quietly(&package);
        package.render("--check --strict").exits(0, "up to date");
    }
}

#[test]
fn selectors_that_match_nothing_get_a_warning() {
    let package = web("{image: set-labels, configMap: {a: b}, selectors: [{kind: Service}]}");
    package.render("").exits(0, "[empty-selection]");
}

#[test]
fn an_empty_value_matches_only_empty_values() {
    let package = Package::new(&[("a.yaml", &(pod("a") + "spec: {a: '', b: keep}\n"))]);
    package
        .shell("search-replace p --in-place 'by-path=spec.*' by-value= put-value=new")
        .exits(0, "");
    assert!(package.read("a.yaml").ends_with("{a: 'new', b: keep}\n"));
}

#[test]
fn a_word_in_a_field_for_a_number_or_a_boolean_fails() {
    web("{image: search-replace, configMap: {by-path: spec.paused, put-value: maybe}}")
        .refuses("", "`true` or `false`");
    web("{image: search-replace, configMap: {by-path: spec.minReadySeconds, put-value: 5s}}")
        .refuses("", "only an integer");
    web(&script("items[1]['spec']['replicas'] = 'three'")).refuses("", "only an integer");
    let package = web("{image: apply-replacements, configPath: r.yaml}");
    package.write(
        "r.yaml",
        &replacements(
            "{sourceValue: '1.5', targets: [{select: {name: web}, fieldPaths: [spec.replicas]}]}",
        ),
    );
    package.refuses("", "only an integer");

    let service =
        "{apiVersion: v1, kind: Service, metadata: {name: s}, spec: {ports: [{targetPort: 80}]}}";
    let package = Package::new(&[("s.yaml", service)]);
    package
        .shell("search-replace p --in-place by-value=80 put-value=http")
        .exits(0, "");
}

fn replacements(list: &str) -> String {
    format!(
        "{{apiVersion: fn.kpt.dev/v1alpha1, kind: ApplyReplacements, metadata: {{name: r}}, replacements: [{list}]}}"
    )
}

#[test]
fn replacements_add_their_parts_once() {
    let add = |value: &str, index: i32| {
        format!(
            "{{sourceValue: {value}, targets: [{{select: {{name: c}}, fieldPaths: [data.k], options: {{delimiter: '-', index: {index}}}}}]}}"
        )
    };
    let package = web("{image: apply-replacements, configPath: r.yaml}");
    package.write("c.yaml", &in_namespace("c", "dock", "a-x-b-c"));
    package.write(
        "r.yaml",
        &replacements(&[add("x", 99), add("z", 99), add("p", -1)].join(", ")),
    );
    for _ in 0..2 {
        passes_quietly(&package);
        assert_eq!(
            package.read("c.yaml"),
            in_namespace("c", "dock", "p-a-x-b-c-x-z")
        );
    }
}

#[test]
fn two_resources_cannot_become_one() {
    let with = |steps: &str| {
        let package = web(steps);
        package.write("a.yaml", &in_namespace("a", "one", "x"));
        package.write("b.yaml", &in_namespace("a", "two", "z"));
        package
    };
    let moving = "{image: set-namespace, configMap: {namespace: shop}}";
    with(moving).refuses("", "`one/a` and `two/a` are one resource now");
    with(&script(
        "for r in items[1:]:\n  r['metadata']['namespace'] = 'shop'",
    ))
    .refuses("", "[duplicate-resource]");
    with("")
        .shell("set-namespace p namespace=shop")
        .exits(1, "[duplicate-resource]");
    let parting = "{image: search-replace, configMap: {by-file-path: b.yaml, by-path: metadata.name, put-value: b}}";
    passes_quietly(&with(&format!("{moving}, {parting}")));
}

#[test]
fn a_run_leaves_no_kptfile_that_a_render_would_refuse() {
    let package = web("{image: set-labels, configPath: c.yaml}");
    package.write("c.yaml", &in_namespace("c", "dock", "x"));
    let before = package.files();
    for command in [
        "krm eval p --image search-replace -- by-value=c.yaml put-value=d.yaml",
        "search-replace p --in-place by-value=kpt.dev/v1 put-value=kpt.dev/v2",
        "krm eval p --image starlark -- 'source=ctx.resource_list[\"items\"].pop(1)'",
    ] {
        package.shell(command).exits(1, "[invalid-kptfile]");
        assert_eq!(package.files(), before);
    }
    // The field is created only where it can be.
    package
        .shell("krm eval p --image search-replace -- by-path=spec.replicas put-value=3")
        .exits(0, "");
    assert_eq!(
        (package.read("Kptfile"), package.read("c.yaml")),
        (before["Kptfile"].clone(), before["c.yaml"].clone())
    );
    assert!(package.read("web.yaml").contains("replicas: 3"));
}

#[test]
fn what_a_validator_refused_does_not_leave_a_pipe() {
    let package = Package::new(&[("c.yaml", &in_namespace("c", "dock", "1"))]);
    for end in [
        "set-labels -o unwrap a=b",
        "krm eval - --image set-labels -- a=b",
        "krm sink out",
    ] {
        let run = package.shell(&format!("kubeconform p | set-labels c=d | {end}"));
        assert_eq!(run.exits(1, "[failed-input]").stdout, "");
    }
    package
        .shell("kubeconform p | krm sink out --allow failed-input && test -d out")
        .exits(0, "warning");
}

#[test]
fn kubeconform_refuses_what_kubectl_does_unless_strict_is_off() {
    for (resource, said) in [
        (
            "apiVersion: apps/v1, kind: Deploymnet",
            "`Deployment`? [unknown-kind]",
        ),
        ("apiVersion: app/v1, kind: Deployment", "use `apps/v1`"),
        (
            "apiVersion: extensions/v1beta1, kind: Ingress",
            "use `networking.k8s.io/v1`",
        ),
        (
            "apiVersion: v1, kind: ConfigMap, dtaa: {}",
            "[unknown-field]",
        ),
    ] {
        let package =
            Package::new(&[("a.yaml", &format!("{{{resource}, metadata: {{name: a}}}}"))]);
        package
            .shell("kubeconform p ignore_missing_schemas=true")
            .exits(1, said);
        package.shell("kubeconform p strict=false").exits(0, "");
    }
    let encrypted = "{apiVersion: v1, kind: Secret, metadata: {name: a}, data: {k: 'ENC[x]'}, sops: {version: 3}}";
    Package::new(&[("a.yaml", encrypted)])
        .shell("kubeconform p")
        .exits(0, "");
}

#[test]
fn another_spelling_of_an_image_gets_a_warning() {
    let both =
        pod("a") + "spec: {containers: [{image: 'tide:1'}, {image: 'docker.io/library/tide:1'}]}\n";
    let package = Package::new(&[("a.yaml", &both)]);
    package
        .shell("set-image p --in-place name=tide newTag=2")
        .exits(0, "(tide|docker.io/library/tide)");
}

#[test]
fn a_digest_stays_while_the_tag_does() {
    let package = Package::new(&[("web.yaml", &WEB.replace("tide:1", "tide:1@sha256:ab"))]);
    package
        .shell("set-image p --in-place name=us.example/tide newName=eu.example/tide newTag=1")
        .exits(0, "");
    assert!(
        package
            .read("web.yaml")
            .contains("eu.example/tide:1@sha256:ab")
    );
}

#[test]
fn a_new_setter_keeps_a_comment_and_an_earlier_setter() {
    let package = Package::new(&[("web.yaml", WEB)]);
    for setter in ["app=tide", "registry=us.example", "app=tide"] {
        package
            .shell(&format!("create-setters p --in-place {setter}"))
            .exits(0, "");
    }
    let marked = "        # pinned by hand\n        image: us.example/tide:1 # kpt-set: ${registry}/${app}:1\n";
    assert!(
        package.read("web.yaml").ends_with(marked),
        "{}",
        package.read("web.yaml")
    );
}

#[test]
fn a_list_on_stdin_brings_its_config() {
    let run = web("").shell("echo \"{kind: ResourceList, items: [{apiVersion: v1, kind: Pod, metadata: {name: a}}], \
        functionConfig: {apiVersion: v1, kind: ConfigMap, data: {team: tides}}}\" | krm eval - --image set-labels -o unwrap");
    assert!(run.stdout.contains("team: tides"), "{}", run.stderr);
}

#[test]
fn a_program_is_found_beside_the_kptfile() {
    let package = web("{exec: ./mark.sh}");
    package.write("mark.sh", "#!/bin/sh\nexec set-labels by=script\n");
    package
        .shell("chmod +x p/mark.sh && krm render p --allow-exec")
        .exits(0, "");
    assert!(package.read("web.yaml").contains("by: script"));
}

#[test]
fn an_error_in_a_script_has_the_line_of_its_file() {
    let steps = "\n  mutators:\n  - image: starlark\n    configMap:\n      source: |\n        a = 1\n        fail(a)";
    Package::new(&[("Kptfile", &kptfile(steps))]).refuses("", "at p/Kptfile:10:9");

    let config = "apiVersion: fn.kpt.dev/v1alpha1\nkind: RenderHcl\nmetadata: {name: h}\nsource: |\n  -- a.hcl --\n  \
                  -- b.hcl --\n  resource a {\n    body = nothing\n  }\n";
    let package = web("{image: render-hcl, configPath: h.yaml}");
    package.write("h.yaml", config);
    package.refuses("", "at p/h.yaml:8:12");
}

#[test]
fn github_gets_failures_first_and_sarif_a_place_for_each() {
    let package = web("{image: set-labels, configMap: {a: b}}");
    package.write("../q/Kptfile", &mutators("{image: set-image}"));
    let commands = package
        .shell("krm render -r . --check --format github")
        .stdout;
    assert!(commands.starts_with("::error file=q/Kptfile"), "{commands}");
    let sarif = package.shell("krm render nowhere --format sarif").stdout;
    assert!(sarif.contains("\"uri\":\"nowhere\""), "{sarif}");
}
