//! The SDK's flags for people's files: a folder, `-o unwrap` and `--in-place`.

use std::path::Path;

use assert_cmd::Command;

const POD: &str =
    "# The shop\n---\napiVersion: v1\nkind: Pod\nmetadata:\n  name: web # the front\n";
const LABELS: &str = "  labels:\n    a: b\n";

fn folder(files: &[(&str, &str)]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    folder
}

/// The exit code, stdout and stderr.
fn run(folder: &Path, arguments: &str, stdin: &str) -> (i32, String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_set-labels"));
    let output = command
        .current_dir(folder)
        .args(arguments.split(' '))
        .write_stdin(stdin)
        .output()
        .unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (
        output.status.code().unwrap(),
        text(output.stdout),
        text(output.stderr),
    )
}

#[test]
fn unwrap_prints_plain_documents_and_nothing_after_a_failure() {
    let here = Path::new(".");
    let plain = POD.replace("---\n", "") + LABELS;
    assert_eq!(
        run(here, "- -o unwrap a=b", POD),
        (0, plain.clone(), String::new())
    );
    let (_, list, _) = run(here, "- a=b", POD);
    assert_eq!(run(here, "-o unwrap a=b", &list).1, plain);

    let (code, stdout, stderr) = run(here, "- -o unwrap a=b", &format!("{POD}  labels: none\n"));
    assert!(
        code == 1 && stdout.is_empty() && stderr.contains("-:7:11"),
        "{stderr}"
    );
}

#[test]
fn a_folder_is_edited_in_place_except_what_it_ignores() {
    let json = r#"{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "j"}}"#;
    let windows = format!("\u{feff}{}", POD.replace('\n', "\r\n"));
    let ignored = [
        "p/chart/a.yaml",
        "p/deep/x.skip.yaml",
        "p/top.yaml",
        "p/.git/a.yaml",
        "p/a.txt",
    ];
    let edited = ["p/a.yaml", "p/deep/top.yaml", "p/deep/keep.skip.yaml"];
    let mut files: Vec<_> = ignored
        .iter()
        .chain(&edited)
        .map(|&name| (name, POD))
        .collect();
    files.extend([("p/j.json", json), ("p/w.yml", &windows)]);
    files.push((
        "p/.krmignore",
        "# rules\nchart/\n*.skip.yaml\n!keep.*\n/top.yaml\n",
    ));
    let folder = folder(&files);

    assert_eq!(
        run(folder.path(), "p -o unwrap a=b", "")
            .1
            .matches("kind")
            .count(),
        5
    );
    assert_eq!(
        run(folder.path(), "p --in-place a=b", ""),
        (0, String::new(), String::new())
    );
    let read = |name| std::fs::read_to_string(folder.path().join(name)).unwrap();
    assert_eq!(ignored.map(read), [POD; 5]);
    assert_eq!(edited.map(read), [(); 3].map(|()| POD.to_owned() + LABELS));
    assert_eq!(read("p/w.yml"), windows + &LABELS.replace('\n', "\r\n"));
    assert_eq!(
        read("p/j.json"),
        json.replace(r#""j""#, r#""j", "labels": {"a": "b"}"#)
    );
}

#[test]
fn nothing_is_written_after_any_fault() {
    for (text, said) in [
        ("replicas: 3\n", "list it in .krmignore"),
        (
            "apiVersion: v1\nkind: Pod\nmetadata: {name: b, labels: none}\n",
            "expected a map",
        ),
        ("kind: Pod\nmetadata: {{ .Values.x }}\n", "placeholder"),
    ] {
        let folder = folder(&[("a.yaml", POD), ("b.yaml", text)]);
        let (code, _, stderr) = run(folder.path(), ". --in-place a=b", "");
        assert!(code == 1 && stderr.contains(said), "{stderr}");
        assert_eq!(
            std::fs::read_to_string(folder.path().join("a.yaml")).unwrap(),
            POD
        );
        assert_eq!(folder.path().read_dir().unwrap().count(), 2);
    }
    assert!(
        run(Path::new("."), "- --in-place a=b", POD)
            .2
            .contains("not stdin")
    );
}

#[cfg(unix)]
#[test]
fn in_place_spares_the_config_and_what_is_outside_the_folder() {
    let config = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: c}\ndata: {a: b}\n";
    let folder = folder(&[
        ("p/a.yaml", POD),
        ("p/c.yaml", config),
        ("outside.yaml", POD),
    ]);
    let read = |name| std::fs::read_to_string(folder.path().join(name)).unwrap();
    assert_eq!(
        run(folder.path(), "p --in-place --fn-config p/c.yaml", "").0,
        0
    );
    assert_eq!(
        [read("p/a.yaml"), read("p/c.yaml")],
        [POD.to_owned() + LABELS, config.to_owned()]
    );

    std::os::unix::fs::symlink("../outside.yaml", folder.path().join("p/link.yaml")).unwrap();
    let (code, _, stderr) = run(folder.path(), "p --in-place c=d", "");
    assert!(
        code == 1 && stderr.contains("a link leads outside the package"),
        "{stderr}"
    );
    assert_eq!([read("outside.yaml"), read("p/c.yaml")], [POD, config]);
}
