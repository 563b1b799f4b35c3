//! Printing results one at a time, with no tree in between.
//!
//! apply-setters reports every field that it sets, and a tree of those results would cost more than
//! the function does. The text is the same that serializing a [`Finding`] gives.

use std::io::{self, Write};

use krm_yaml::{Kind, Node, Sequence, push_string};

use crate::{FieldRef, FileRef, Finding, ResourceRef};

/// Text is handed to the sink in pieces of about this size.
const PIECE_BYTES: usize = 32 << 10;

/// Writes the key `results` and its list.
pub(crate) fn write(results: &[Finding], mut sink: impl Write) -> io::Result<()> {
    let mut text = String::from("results:\n");
    for finding in results {
        let start = text.len();
        if push_finding(&mut text, finding).is_none() {
            text.truncate(start);
            text += &through_a_tree(finding).map_err(io::Error::other)?;
        }
        if text.len() >= PIECE_BYTES {
            sink.write_all(text.as_bytes())?;
            text.clear();
        }
    }
    sink.write_all(text.as_bytes())?;
    sink.flush()
}

fn through_a_tree(finding: &Finding) -> krm_yaml::Result<String> {
    Node::from(Sequence::from_iter([Node::encode(finding)?])).to_yaml()
}

/// Gives up at anything but strings of one line.
fn push_finding(text: &mut String, finding: &Finding) -> Option<()> {
    push_line(text, "- message: ", &finding.message)?;
    push_line(text, "  severity: ", finding.severity.as_str())?;
    if let Some(resource) = &finding.resource_ref {
        push_resource(text, resource)?;
    }
    if let Some(field) = &finding.field {
        push_field(text, field)?;
    }
    if let Some(FileRef { path, index }) = &finding.file {
        push_line(text, "  file:\n    path: ", path)?;
        if *index > 0 {
            text.extend(["    index: ", &index.to_string(), "\n"]);
        }
    }
    finding.tags.is_empty().then_some(())
}

fn push_resource(text: &mut String, resource: &ResourceRef) -> Option<()> {
    let lines = [
        ("    apiVersion: ", &resource.api_version),
        ("    kind: ", &resource.kind),
        ("    name: ", &resource.name),
        ("    namespace: ", &resource.namespace),
    ];
    text.push_str("  resourceRef:\n");
    let start = text.len();
    for (label, value) in lines {
        if !value.is_empty() {
            push_line(text, label, value)?;
        }
    }
    (text.len() > start).then_some(())
}

fn push_field(text: &mut String, field: &FieldRef) -> Option<()> {
    push_line(text, "  field:\n    path: ", &field.path)?;
    for (label, value) in [
        ("    currentValue: ", &field.current_value),
        ("    proposedValue: ", &field.proposed_value),
    ] {
        match value.as_ref().map(Node::view) {
            Some(value) if value.kind() == Kind::String => push_line(text, label, value.text()?)?,
            Some(_) => return None,
            None => {}
        }
    }
    Some(())
}

fn push_line(text: &mut String, label: &str, value: &str) -> Option<()> {
    if value.as_bytes().contains(&b'\n') {
        return None;
    }
    text.push_str(label);
    push_string(text, value);
    text.push('\n');
    Some(())
}
