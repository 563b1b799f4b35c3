//! Checks against data from outside the repository. `cargo test -- --ignored` runs them.

use std::path::{Path, PathBuf};

use fastrand::Rng;
use krm_yaml::{Node, Stream};
use serde_json::Value;

use crate::model::{Pair, read_all};
use crate::random::{check_edits, open_everything};

/// Valid cases whose data we read differently. docs/yaml.md gives the reasons.
const READ_DIFFERENTLY: [&str; 2] = ["JEF9/02", "L24T/01"];

/// Invalid cases that we accept, as Go does.
const ACCEPTED_AS_GO_DOES: [&str; 8] = [
    "9C9N", "9JBA", "CVW2", "DK95/01", "MUS6/00", "QB6E", "SU5Z", "X4QW",
];

fn required(variable: &str) -> PathBuf {
    std::env::var_os(variable)
        .unwrap_or_else(|| panic!("set {variable}; see docs/testing.md"))
        .into()
}

/// Gives every entry a comment, so that none can be copied whole and the data must still be the same.
pub(crate) fn touch_everything(node: &mut Node) {
    let entries = match node.view().is_mapping() {
        true => node.as_mapping_mut().map(|mapping| mapping.entries_mut()),
        false => node
            .as_sequence_mut()
            .map(|sequence| &mut sequence.entries_mut()[..]),
    };
    for entry in entries.into_iter().flatten() {
        entry.set_line_comment(Some("touched"));
        touch_everything(entry.value_mut());
    }
}

fn check_lossless(name: &str, text: &str, stream: &Stream) {
    let mut copy = stream.clone();
    copy.documents_mut()
        .iter_mut()
        .for_each(|document| open_everything(document.root_mut()));
    assert_eq!(copy.to_yaml().unwrap(), text, "{name}");

    copy.documents_mut()
        .iter_mut()
        .for_each(|document| touch_everything(document.root_mut()));
    let touched = copy.to_yaml().unwrap();
    let reread = Stream::parse(touched.as_str())
        .unwrap_or_else(|error| panic!("{name}: {error}\n{text}\n{touched}"));
    let roots = |stream: &Stream| {
        stream
            .documents()
            .iter()
            .map(|document| document.root().to_node())
            .collect::<Vec<_>>()
    };
    assert_eq!(roots(&reread), roots(stream), "{name}\n{text}\n{touched}");

    let list: Node = roots(stream)
        .into_iter()
        .collect::<krm_yaml::Sequence>()
        .into();
    let moved = list.to_yaml().unwrap();
    assert_eq!(
        Node::parse(moved.as_str()).as_ref(),
        Ok(&list),
        "{name}\n{text}\n{moved}"
    );
}

fn same_json(ours: &Value, theirs: &Value) -> bool {
    match (ours, theirs) {
        (Value::Number(a), Value::Number(b)) => a.as_f64() == b.as_f64(),
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same_json(a, b))
        }
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len()
                && a.iter()
                    .all(|(key, a)| b.get(key).is_some_and(|b| same_json(a, b)))
        }
        _ => ours == theirs,
    }
}

#[test]
#[ignore = "needs the YAML test suite as JSON, in KRM_YAML_SUITE"]
fn yaml_test_suite() {
    let cases: Vec<Value> =
        serde_json::from_slice(&std::fs::read(required("KRM_YAML_SUITE")).unwrap()).unwrap();
    assert!(cases.len() > 400);
    let (mut different, mut accepted) = (Vec::new(), Vec::new());
    for case in &cases {
        let (id, text) = (case["id"].as_str().unwrap(), case["yaml"].as_str().unwrap());
        let stream = match (Stream::parse(text), case["error"] == true) {
            (Err(_), true) => continue,
            (Err(error), false) => panic!("{id}: {error}"),
            (Ok(stream), is_invalid) => {
                accepted.extend(is_invalid.then_some(id));
                stream
            }
        };
        check_lossless(id, text, &stream);
        let Some(json) = case["json"].as_str().filter(|_| case["error"] != true) else {
            continue;
        };
        let mut expected: Vec<Value> = serde_json::Deserializer::from_str(json)
            .into_iter()
            .map(Result::unwrap)
            .collect();
        if expected.is_empty() {
            expected.push(Value::Null);
        }
        let ours = stream
            .documents()
            .iter()
            .map(|document| document.root().decode::<Value>().unwrap());
        if !same_json(&ours.collect(), &expected.into()) {
            different.push(id);
        }
    }
    assert_eq!(
        (different, accepted),
        (READ_DIFFERENTLY.to_vec(), ACCEPTED_AS_GO_DOES.to_vec())
    );
}

fn yaml_files(folder: &Path, found: &mut Vec<PathBuf>) {
    for path in std::fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
    {
        if path.is_dir() {
            yaml_files(&path, found);
        } else if path.ends_with("Kptfile")
            || path
                .extension()
                .is_some_and(|kind| kind == "yaml" || kind == "yml" || kind == "json")
        {
            found.push(path);
        }
    }
}

#[test]
#[ignore = "needs a folder of real packages, in KRM_CORPUS"]
fn real_packages() {
    let mut files = Vec::new();
    yaml_files(&required("KRM_CORPUS"), &mut files);
    files.sort();
    let mut rng = Rng::with_seed(1);
    let mut previous: Option<Pair> = None;
    let (mut compared, mut unreadable) = (0, Vec::new());
    for path in &files {
        let (name, text) = (
            path.display().to_string(),
            std::fs::read_to_string(path).unwrap(),
        );
        let (stream, data) = match (Stream::parse(text.as_str()), read_all(&text)) {
            (Ok(stream), data) => (stream, data),
            (Err(error), Ok(_)) => panic!("{name}: {error}"),
            (Err(_), Err(error)) => {
                unreadable.push(format!("{name}: {error}"));
                continue;
            }
        };
        check_lossless(&name, &text, &stream);
        let Ok(data) =
            data.inspect_err(|error| unreadable.push(format!("{name}: only we read it: {error}")))
        else {
            continue;
        };
        for (document, data) in stream
            .documents()
            .iter()
            .zip(data)
            .filter(|(document, _)| !document.is_empty())
        {
            assert_same_data(&name, document.root(), &data);
            let pair = Pair {
                tree: document.entry().clone(),
                data,
            };
            check_edits(
                &mut rng,
                document.clone(),
                pair.clone(),
                previous.as_ref().unwrap_or(&pair),
                3,
            );
            previous = Some(pair);
            compared += 1;
        }
    }
    println!(
        "{} files, {compared} documents compared; not compared: {unreadable:#?}",
        files.len()
    );
    assert!(compared > 1000 && unreadable.len() < 10);
}

fn assert_same_data(name: &str, ours: krm_yaml::NodeRef<'_>, theirs: &serde_yaml::Value) {
    match theirs {
        serde_yaml::Value::Sequence(items) if ours.len() == items.len() => {
            ours.items()
                .zip(items)
                .for_each(|(ours, theirs)| assert_same_data(name, ours, theirs));
        }
        serde_yaml::Value::Mapping(pairs) if ours.len() == pairs.len() => {
            for (key, value) in ours.pairs() {
                assert_same_data(
                    name,
                    value,
                    &pairs[key.decode::<serde_yaml::Value>().unwrap()],
                );
            }
        }
        // serde_yaml takes `0755` for a string, and Go for an octal number.
        serde_yaml::Value::String(text) if text.starts_with('0') && ours.as_f64().is_some() => {
            assert_eq!(ours.text(), Some(&text[..]))
        }
        _ => assert_eq!(
            &ours.decode::<serde_yaml::Value>().unwrap(),
            theirs,
            "{name}"
        ),
    }
}
