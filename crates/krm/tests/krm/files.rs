use std::os::unix::fs::{MetadataExt, PermissionsExt};

use crate::{Package, mutators, pod, script};

const LABEL: &str = "{image: set-labels, configMap: {a: b}}";

#[test]
fn only_the_edited_lines_change() {
    let yaml = "\u{feff}# Licence\r\n\r\n---\r\napiVersion: v1   # old\r\nkind: Pod\r\nmetadata:\r\n    name: a\r\n\r\n--- # nothing\r\n---\r\nnull";
    let json = "{\n\t\"kind\": \"Pod\", \"apiVersion\": \"v1\",\n\t\"metadata\": {\"name\": \"<b>\", \"n\": 1.10}\n}";
    let local = "apiVersion: v1\nkind: Pod\nmetadata: {name: c, annotations: {config.kubernetes.io/local-config: x, config.kubernetes.io/path: old}}";
    let package = Package::new(&[
        ("Kptfile", &mutators(LABEL)),
        ("my é.yaml", yaml),
        ("b.json", json),
        ("c.yml", local),
        ("empty.yaml", ""),
    ]);
    std::fs::set_permissions(package.path("b.json"), PermissionsExt::from_mode(0o464)).unwrap();
    let inode = |name| package.path(name).metadata().unwrap().ino();
    let (mut expected, untouched) = (package.files(), inode("c.yml"));
    package.render("").exits(0, "(built in)");
    expected.insert(
        "my é.yaml".into(),
        yaml.replace("name: a\r\n", "name: a\r\n    labels:\r\n      a: b\r\n"),
    );
    expected.insert(
        "b.json".into(),
        json.replace("1.10", "1.10, \"labels\": {\"a\": \"b\"}"),
    );
    assert_eq!(package.files(), expected);
    assert_eq!(
        (
            inode("c.yml"),
            package.path("b.json").metadata().unwrap().mode() & 0o777
        ),
        (untouched, 0o464)
    );
}

#[test]
fn resources_are_generated_moved_and_deleted() {
    let source = "
def place(item, path):
    item['metadata']['annotations'] = {'config.kubernetes.io/path': path}
    return item
new = lambda name: {'apiVersion': 'v1', 'kind': 'Pod', 'metadata': {'name': name, 'namespace': 'ns'}}
kptfile, a, b, c = items
ctx.resource_list['items'] = [kptfile, place(new('last'), './a.yaml'), a, place(b, '/deep/b.yaml'), new('d'), place(new('e'), 'e.json')]";
    let first = format!("# Licence\n---\n{}---\n# Of b.\n{}", pod("a"), pod("b"));
    let package = Package::new(&[
        ("Kptfile", &mutators(&script(source))),
        ("a.yaml", &first),
        ("c.yaml", &pod("c")),
    ]);
    package.render("").exits(0, "");
    assert_eq!(
        Vec::from_iter(package.files().into_keys()),
        [
            "Kptfile",
            "a.yaml",
            "deep/b.yaml",
            "e.json",
            "ns/pod_d.yaml"
        ]
    );
    assert_eq!(
        package.read("a.yaml"),
        format!(
            "# Licence\n---\n{}---\n{}  namespace: ns\n",
            pod("a"),
            pod("last")
        )
    );
    assert_eq!(
        package.read("deep/b.yaml"),
        format!("# Of b.\n{}", pod("b"))
    );
    assert!(
        package
            .read("e.json")
            .starts_with("{\n  \"apiVersion\": \"v1\",\n")
    );
}

#[test]
fn a_change_of_comments_or_of_needed_quotes_is_written() {
    let steps = "{image: create-setters, configMap: {app: web}, selectors: [{kind: Pod}]}, {image: set-labels, configMap: {a: on}}";
    let labelled = |name, value| format!("{}  labels: {{a: {value}}}\n", pod(name));
    let package = Package::new(&[
        ("Kptfile", &mutators(steps)),
        ("a.yaml", &labelled("web", "'on'")),
        ("b.yaml", &labelled("b", "on")),
    ]);
    package.render("").exits(0, "on 2 resource(s)");
    assert_eq!(
        package.read("a.yaml"),
        labelled("web # kpt-set: ${app}", "'on'")
    );
    assert_eq!(package.read("b.yaml"), labelled("b", "\"on\""));
}

#[test]
fn krmignore_hides_files_but_no_subpackage() {
    let package = Package::new(&[
        ("Kptfile", &mutators(LABEL)),
        (
            ".krmignore",
            "\u{feff}charts/\r\n!a.yaml\r\n{{x\r\nvalues.yaml\r\nsub\r\n",
        ),
        ("charts/a.yaml", "{{ template }}: ["),
        ("deep/values.yaml", "replicas: 1"),
        ("sub/Kptfile", &mutators("")),
        ("sub/values.yaml", &pod("a")),
    ]);
    package.render("").exits(0, "1 function(s) in 2 package(s)");
    assert!(package.read("sub/values.yaml").contains("a: b"));
    package.write("other.yaml", "# Helm\nreplicas: 1");
    package.refuses("", "p/other.yaml:2:1: input resource list must contain only KRM resources: other.yaml: resource must have `apiVersion`");
}

#[test]
fn an_error_has_its_line_and_an_excerpt_unless_it_is_in_a_secret() {
    let broken = format!("{}  labels: [hunter2]\n", pod("a"));
    let package = Package::new(&[("Kptfile", &mutators(LABEL)), ("a.yaml", &broken)]);
    package.refuses(
        "",
        "at p/a.yaml:5:11\n        |\n      5 |   labels: [hunter2]\n        |           ^\n",
    );
    package.write("a.yaml", &broken.replace("Pod", "Secret"));
    assert!(
        !package
            .refuses("", "at p/a.yaml:5:11")
            .stderr
            .contains("hunter2")
    );
    package.write("a.yaml", "a: 1\n b: 2\n");
    package.refuses("", "2 |  b: 2");
}

#[test]
fn a_header_outlasts_the_first_resource_and_follows_a_renamed_file() {
    let step = script(
        "items[3]['metadata']['annotations']['config.kubernetes.io/path'] = 'new.yaml'\nitems.pop(1)",
    );
    let (first, second) = (
        format!("# Licence\n\n# Of a.\n{}---\n{}", pod("a"), pod("b")),
        format!("# Licence\n---\n{}---\n# End\n", pod("c")),
    );
    let package = Package::new(&[
        ("Kptfile", &mutators(&step)),
        ("a.yaml", &first),
        ("c.yaml", &second),
    ]);
    package.render("").exits(0, "");
    assert_eq!(
        (package.read("a.yaml"), package.read("new.yaml")),
        (format!("# Licence\n\n{}", pod("b")), second)
    );
}

#[test]
fn save_takes_only_a_config_that_a_render_would_take() {
    let config = "{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {a: b}}\n";
    let package = Package::new(&[
        ("Kptfile", &mutators("")),
        (".krmignore", "ignored.yaml\n"),
        ("ignored.yaml", config),
        ("sub/Kptfile", &mutators("")),
        ("sub/c.yaml", config),
        ("plain/c.yaml", &config.replace("name: c", "name: d")),
    ]);
    let save = |file: &str| {
        package.shell(&format!(
            "krm eval p -i set-labels --save --type mutator --fn-config p/{file}"
        ))
    };
    let before = package.files();
    save("sub/c.yaml").exits(1, "is in a subpackage");
    save("ignored.yaml").exits(1, ".krmignore");
    assert_eq!(package.files(), before);
    save("plain/c.yaml").exits(0, "");
    package.render("").exits(0, "");
}

#[test]
fn a_comment_that_a_program_moves_above_its_line_is_kept() {
    let text = pod("web # of team A")
        + "spec:\n  containers:\n  - name: web # the first\n    args:\n    - web # a word\n";
    let [built_in, program] = ["--image", "--exec"].map(|flag| {
        let package = Package::new(&[("a.yaml", &text)]);
        package
            .shell(&format!("krm eval p {flag} create-setters -- app=web"))
            .exits(0, "");
        package.read("a.yaml")
    });
    for comment in ["# of team A", "# the first", "# a word"] {
        assert_eq!(program.matches(comment).count(), 1, "{program}");
    }
    assert_eq!(program, built_in);
}

#[test]
fn a_field_that_cannot_hold_a_mark_is_named() {
    let json = r#"{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web"}}"#;
    let package = Package::new(&[("a.json", json)]);
    let mark = || package.shell("krm eval p -i create-setters -- app=web");
    mark().exits(1, "JSON cannot hold a setter's comment");
    package.write("b.yaml", &(pod("web-b") + "note: ' web '\n"));
    mark().exits(0, "JSON cannot hold").exits(0, "white space");
    assert!(
        package
            .read("b.yaml")
            .ends_with("${app}-b\nnote: ' web '\n")
    );
    package
        .shell("krm eval p -i search-replace -- by-value=web put-comment=mine")
        .exits(0, "JSON cannot hold");
}
