//! Resources as a stream of documents that kubectl can read.

use krm_yaml::{Document, Entry, Node, Stream, Style};

use crate::{KubeObject, Result};

/// The resources as documents, with no host annotations.
pub fn documents(items: &[KubeObject]) -> Result<String> {
    let mut entries: Vec<_> = items
        .iter()
        .map(|item| item.copy_as_new().entry().clone())
        .collect();
    let mut text = print(&entries)?;
    // kubectl's YAML has neither `\/` nor surrogate pairs, which a JSON file may bring.
    if [r"\/", r"\ud", r"\uD"]
        .iter()
        .any(|escape| text.contains(escape))
    {
        for entry in &mut entries {
            entry.edit_shared(respell)?;
        }
        text = print(&entries)?;
    }
    // After a brace kubectl reads JSON, and stops at the first `---`.
    if text.trim_start().starts_with('{') {
        text.insert_str(0, "---\n");
    }
    Ok(text)
}

fn print(entries: &[Entry]) -> Result<String> {
    let stream: Stream = entries.iter().cloned().map(Document::from).collect();
    Ok(stream.to_yaml()?)
}

/// Gives new text to each quoted key and value that could hold such an escape.
fn respell(entry: &mut Entry) {
    let anew = |node: krm_yaml::NodeRef<'_>| {
        let text = node
            .text()
            .filter(|_| node.style() == Some(Style::DoubleQuoted))?;
        let may_be_escaped = text.chars().any(|c| c == '/' || c.len_utf16() > 1);
        may_be_escaped.then(|| Node::styled(text, Style::DoubleQuoted))
    };
    if let Some(key) = entry.key().and_then(anew) {
        *entry = entry.clone().with_key(key);
    }
    let value = entry.value_mut();
    if value.view().is_alias() {
        return;
    }
    if let Some(new) = anew(value.view()) {
        *value = new;
    } else if let Some(mapping) = value.as_mapping_mut() {
        mapping.entries_mut().iter_mut().for_each(respell);
    } else if let Some(sequence) = value.as_sequence_mut() {
        sequence.entries_mut().iter_mut().for_each(respell);
    }
}

#[test]
fn json_becomes_yaml_that_kubectl_reads() {
    let item =
        KubeObject::parse(r#"{"kind": "A", "a\/b": ["c\/d \ud83d\ude00", "e\\/f"]}"#).unwrap();
    let text = documents(&[item]).unwrap();
    assert_eq!(
        text,
        "---\n{\"kind\": \"A\", \"a/b\": [\"c/d \u{1F600}\", \"e\\\\/f\"]}"
    );
}
