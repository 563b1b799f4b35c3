//! Files as editors, Windows and macOS save them.

use crate::{Package, mutators, pod};

const RENDER: &str = "krm render p --allow-exec --function-config 'p/my functions' -o unwrap";

fn files() -> [(&'static str, String); 7] {
    let steps = "{image: set-labels:v0.2, configPath: mes réglages/a b.yaml}, {image: example.org/same:1.10}, \
                 {image: kubeconform, configMap: {schema_location: p/schémas/pod.json}}";
    [
        ("Kptfile", mutators(steps)),
        (".krmignore", "schémas/\n".into()),
        (
            "my functions",
            "functions:\n- function: /bin/cat\n  images: [example.org/same:1.10]\n".into(),
        ),
        (
            "mes réglages/a b.yaml",
            "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: c}\ndata:\n  v: 1.10\n".into(),
        ),
        ("é a.yaml", pod("a")),
        ("schémas/pod.json", "{\n\"$ref\": \"any.json\"}\n".into()),
        ("schémas/any.json", "{\n\"type\": \"object\"}\n".into()),
    ]
}

fn package() -> Package {
    let package = Package::new(&[]);
    files()
        .iter()
        .for_each(|(name, text)| package.write(name, text));
    package
}

fn data(package: &Package) -> Vec<krm_core::yaml::Node> {
    let objects =
        krm_core::KubeObject::parse_all(package.shell(RENDER).exits(0, "").stdout).unwrap();
    objects
        .iter()
        .map(|object| object.root().to_node())
        .collect()
}

#[test]
fn line_ends_marks_and_empty_documents_change_nothing() {
    let package = package();
    let clean = data(&package);
    assert!(
        format!("{clean:?}").contains(r#""labels": {"v": "1.10"}"#),
        "{clean:?}"
    );
    for (name, text) in files() {
        let mut forms = vec![
            format!("\u{feff}{}", text.replace('\n', "  \r\n")),
            text.trim_end().to_owned(),
        ];
        forms
            .extend((!name.ends_with("json")).then(|| format!("---\n---\n{text}---\n# The end\n")));
        for form in forms.into_iter().chain([text]) {
            package.write(name, &form);
            assert_eq!(data(&package), clean, "{name}: {form:?}");
        }
    }
}

#[test]
fn utf_16_is_read_and_another_encoding_is_named() {
    let clean = data(&package());
    for (name, text) in files() {
        let package = package();
        for order in [u16::to_le_bytes, u16::to_be_bytes] {
            let utf16: Vec<u8> = format!("\u{feff}{text}")
                .encode_utf16()
                .flat_map(order)
                .collect();
            std::fs::write(package.path(name), &utf16).unwrap();
            assert_eq!(data(&package), clean, "{name}");
            std::fs::write(package.path(name), &utf16[..utf16.len() - 1]).unwrap();
            package.shell(RENDER).exits(1, "UTF-16");
        }
        std::fs::write(package.path(name), b"# caf\xe9\n").unwrap();
        package.shell(RENDER).exits(1, "not valid UTF-8");
    }
}

#[test]
fn what_other_systems_leave_is_passed_over_or_named() {
    let package = package();
    let clean = data(&package);
    package.write("._é a.yaml", "\0\u{5}\u{16}\u{7}\0\u{2}\0\0Mac OS X");
    package.write(".krmignore", "other\rschémas/\r");
    assert_eq!(data(&package), clean);

    if cfg!(target_os = "linux") {
        package
            .shell(&format!("touch p/caf$(printf '\\351').yaml; {RENDER}"))
            .exits(1, "is not UTF-8; rename it");
        package.shell("rm p/caf*").exits(0, "");
    }
    package.write(
        "Kptfile",
        &mutators(r"{image: set-labels:v0.2, configPath: mes réglages\a b.yaml}"),
    );
    package.shell(RENDER).exits(1, "write `/` between folders");
}
