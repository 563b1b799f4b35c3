//! Every golden case gives the same through its binary, `krm eval` and `krm serve`, and leaves the
//! same files through `--in-place` and `krm eval`.
//!
//! The binaries are those beside `krm`, which only `cargo test --workspace` brings up to date.

use std::collections::BTreeMap;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use krm_core::yaml::{Node, NodeRef};
use krm_core::{KubeObject, ResourceList};
use krm_server::proto::EvaluateFunctionRequest;

use crate::Server;

const KRM: &str = env!("CARGO_BIN_EXE_krm");

/// What a host gave. A failed run has no items.
#[derive(Debug, PartialEq)]
struct Answer {
    items: Option<Vec<KubeObject>>,
    results: Vec<String>,
}

fn sorted_entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = folder
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    paths.sort();
    paths
}

fn name_of(path: &Path) -> &str {
    path.file_name().unwrap().to_str().unwrap()
}

/// The list that kpt would send for a case.
fn input_of(case: &Path) -> String {
    let mut list = ResourceList::new(Vec::new());
    for file in sorted_entries(case) {
        let name = name_of(&file);
        let holds_items = name == "Kptfile"
            || [".yaml", ".yml", ".json"]
                .iter()
                .any(|end| name.ends_with(end));
        if holds_items && !name.starts_with('_') {
            let read = ResourceList::parse_any(name, std::fs::read(&file).unwrap()).unwrap();
            list.function_config = read.function_config.or(list.function_config);
            for (index, mut item) in read.items.into_iter().enumerate() {
                if item.file().is_none() {
                    item.set_file(name, index);
                }
                complete_identity(&mut item);
                list.items.push(item);
            }
        }
    }
    if let Ok(config) = std::fs::read(case.join("_fnconfig.yaml")) {
        list.function_config = Some(KubeObject::parse(config).unwrap());
    }
    list.to_yaml().unwrap()
}

/// Cases leave out what their function does not look at, and `krm eval` takes only resources.
fn complete_identity(item: &mut KubeObject) {
    for (field, value) in [
        ("apiVersion", "v1"),
        ("kind", "Example"),
        ("metadata.name", "example"),
    ] {
        if item.at(field).is_none() {
            item.set_string(field, value).unwrap();
        }
    }
}

fn program_of(function: &str) -> Command {
    let name = if function == "patch" {
        "krm-patch"
    } else {
        function
    };
    Command::new(Path::new(KRM).with_file_name(name))
}

fn run(command: &mut Command, input: &str) -> Output {
    let mut stdin = tempfile::tempfile().unwrap();
    stdin.write_all(input.as_bytes()).unwrap();
    stdin.rewind().unwrap();
    let output = command.stdin(stdin).output();
    output.expect("a function's binary is missing; run `cargo test --workspace`")
}

/// Hosts differ in the annotations that say where an item goes, so those are left out.
fn items_of(list: &[u8]) -> Vec<KubeObject> {
    let items = ResourceList::parse(list).unwrap().items;
    items
        .iter()
        .map(KubeObject::without_host_annotations)
        .collect()
}

fn results_of(results: Option<NodeRef<'_>>) -> Vec<String> {
    let describe = |result: NodeRef<'_>| {
        let parts = [
            "severity",
            "message",
            "resourceRef.kind",
            "resourceRef.name",
            "field.path",
        ];
        parts
            .map(|part| result.at(part).and_then(NodeRef::text).unwrap_or_default())
            .join(" | ")
    };
    results
        .into_iter()
        .flat_map(NodeRef::items)
        .map(describe)
        .collect()
}

fn answer_of(has_passed: bool, list: &[u8]) -> Answer {
    Answer {
        items: has_passed.then(|| items_of(list)),
        results: results_of(Node::parse(list).unwrap().get("results")),
    }
}

fn through_eval(image: &str, input: &str) -> Answer {
    let folder = tempfile::tempdir().unwrap();
    let mut command = Command::new(KRM);
    command
        .env_clear()
        .args(["eval", "-", "--image", image, "--results-dir"])
        .arg(folder.path());
    if let Some(config) = ResourceList::parse(input).unwrap().function_config {
        std::fs::write(folder.path().join("config"), config.to_yaml().unwrap()).unwrap();
        command.arg("--fn-config").arg(folder.path().join("config"));
    }
    let output = run(&mut command, input);
    let results = Node::parse(std::fs::read(folder.path().join("results.yaml")).unwrap()).unwrap();
    Answer {
        items: output.status.success().then(|| items_of(&output.stdout)),
        results: results_of(results.at("items[0].results")),
    }
}

#[tokio::test]
async fn every_golden_case_gives_the_same_under_every_host() {
    let server = Server::start(&[]);
    let (mut count, mut differing) = (0, Vec::new());
    for function in sorted_entries(Path::new("../../testdata")) {
        for case in sorted_entries(&function)
            .into_iter()
            .filter(|case| case.is_dir())
        {
            let tag = std::fs::read_to_string(case.join("_tag")).unwrap_or("latest".to_owned());
            let (image, input) = (
                format!("{}:{}", name_of(&function), tag.trim()),
                input_of(&case),
            );

            let mut binary = program_of(name_of(&function));
            let output = run(binary.env_clear().args(["--as-tag", tag.trim()]), &input);
            let expected = answer_of(output.status.success(), &output.stdout);

            let evaluated = through_eval(&image, &input);
            if evaluated != expected {
                differing.push(format!(
                    "eval {}\n{expected:?}\n{evaluated:?}",
                    case.display()
                ));
            }

            let request = EvaluateFunctionRequest {
                resource_list: input.into(),
                image,
                ..Default::default()
            };
            let served = server.send(request).await;
            let is_same = match &served {
                Ok(list) => answer_of(true, list.as_bytes()) == expected,
                // A failed call has only a message, with every result in it.
                Err(status) => {
                    let mut messages = expected
                        .results
                        .iter()
                        .map(|result| result.split(" | ").nth(1));
                    expected.items.is_none()
                        && messages.all(|message| status.message().contains(message.unwrap()))
                }
            };
            if !is_same {
                differing.push(format!(
                    "serve {}\n{expected:?}\n{served:?}",
                    case.display()
                ));
            }
            count += 1;
        }
    }
    assert!(count > 0, "no case was found");
    assert!(differing.is_empty(), "{}", differing.join("\n\n"));
}

/// Writes a case as a folder `p` and a file `config`. A file is copied if it holds whole resources.
fn lay_out(case: &Path, folder: &Path) {
    let list = ResourceList::parse(input_of(case)).unwrap();
    std::fs::create_dir(folder.join("p")).unwrap();
    let mut texts = BTreeMap::<&str, Vec<String>>::new();
    for item in &list.items {
        texts
            .entry(item.file().unwrap())
            .or_default()
            .push(item.copy_as_new().to_yaml().unwrap());
    }
    for (name, documents) in texts {
        let is_whole = |text: &String| {
            KubeObject::parse_all(text.as_str())
                .unwrap()
                .iter()
                .all(|item| {
                    let mut completed = item.clone();
                    complete_identity(&mut completed);
                    completed == *item && item.file().is_none()
                })
        };
        let text = std::fs::read_to_string(case.join(name))
            .ok()
            .filter(is_whole);
        let path = folder.join("p").join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text.unwrap_or_else(|| documents.join("---\n"))).unwrap();
    }
    if let Some(config) = list.function_config {
        std::fs::write(folder.join("config"), config.to_yaml().unwrap()).unwrap();
    }
}

fn files_below(folder: &Path, top: &Path) -> Vec<(PathBuf, String)> {
    let read = |path: PathBuf| match std::fs::read_to_string(&path) {
        Ok(text) => vec![(path.strip_prefix(top).unwrap().to_owned(), text)],
        Err(_) => files_below(&path, top),
    };
    sorted_entries(folder).into_iter().flat_map(read).collect()
}

#[test]
fn every_golden_case_leaves_the_same_files_in_place_and_through_eval() {
    let mut changed = 0;
    let functions = sorted_entries(Path::new("../../testdata")).into_iter();
    let functions = functions.map(|cases| (name_of(&cases).to_owned(), cases));
    let helm = (
        "render-helm-chart".to_owned(),
        "../../functions/render-helm-chart/tests/cases".into(),
    );
    for (function, cases) in functions.chain([helm]) {
        for case in sorted_entries(&cases)
            .into_iter()
            .filter(|case| case.is_dir())
        {
            let tag = std::fs::read_to_string(case.join("_tag")).unwrap_or("latest".to_owned());
            let mut own = program_of(&function);
            own.args(["p", "--in-place", "--as-tag", tag.trim()]);
            let mut eval = Command::new(KRM);
            eval.args([
                "eval",
                "p",
                "--image",
                &format!("{function}:{}", tag.trim()),
            ]);
            let [own, eval] = [own, eval].map(|mut command| {
                let folder = tempfile::tempdir().unwrap();
                let top = folder.path();
                lay_out(&case, top);
                if top.join("config").exists() {
                    command.args(["--fn-config", "config"]);
                }
                let before = files_below(top, top);
                let output = run(command.env_clear().current_dir(top), "");
                let after = files_below(top, top);
                changed += usize::from(before != after);
                (output.status.code(), after)
            });
            assert_eq!(own, eval, "{}", case.display());
        }
    }
    assert!(changed > 100, "only {changed} runs changed a file");
}
