//! The text of a file with the data of its Secrets masked, however short a value is.

use std::borrow::Cow;
use std::collections::HashSet;

use krm_yaml::{Document, Entry, Node, NodeRef, Stream};

use super::{DATA_KEYS, REDACTED, data_fields, kind_of, may_hold_a_secret, secrets_in};
use crate::generated::record::RECORD_START;

const CHANGED: &str = "<redacted, changed>";

/// Two versions of a file, for a diff, with the data of their Secrets and the comments in that data
/// masked. A value that is new in the second version is marked as changed.
pub fn mask_versions(old: &str, new: &str) -> [String; 2] {
    let mut masker = Masker::default();
    let old = masker.mask_file(old);
    masker.is_new_version = true;
    [old, masker.mask_file(new)]
}

/// Masks the fingerprints in a text that has a hidden value. With the rest of a resource in sight, its
/// fingerprint would confirm a guess of that value.
pub(super) fn mask_fingerprints(text: Cow<'_, str>) -> Cow<'_, str> {
    if !has_masked_value(&[&text]) || !text.contains(RECORD_START) {
        return text;
    }
    let mut masked = String::new();
    for line in text.split_inclusive('\n') {
        match line.split_once(RECORD_START) {
            Some((before, rest)) => {
                let line_break = &rest[rest.trim_end_matches(['\r', '\n']).len()..];
                masked.extend([before, RECORD_START, " ", REDACTED, line_break]);
            }
            None => masked += line,
        }
    }
    masked.into()
}

#[derive(Default)]
struct Masker {
    /// The place and the text of each value of the old version.
    old_values: HashSet<String>,
    old_comments: HashSet<String>,
    is_new_version: bool,
    /// A Secret can take its data from an anchor anywhere in its document.
    masks_anchors: bool,
}

/// Where a node is.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Zone {
    Elsewhere,
    InSecret,
    InData,
}

impl Masker {
    fn mask_file(&mut self, text: &str) -> String {
        if !may_hold_a_secret(text) {
            return text.to_owned();
        }
        self.try_mask_file(text)
            .unwrap_or_else(|| format!("{REDACTED}\n"))
    }

    fn try_mask_file(&mut self, text: &str) -> Option<String> {
        let mut stream = Stream::parse(text).ok()?;
        for document in stream.documents_mut() {
            self.mask_document(document)?;
        }
        let masked = mask_data_comments(&stream.to_yaml().ok()?);
        Some(self.mask_new_comments(&masked))
    }

    /// A step can copy a value into a comment anywhere in a Secret.
    fn mask_new_comments(&mut self, text: &str) -> String {
        let lines: Vec<&str> = text.split_inclusive('\n').collect();
        let mut masked = String::new();
        for document in lines.chunk_by(|_, next| !next.starts_with("---")) {
            let has_data = has_masked_value(document);
            for line in document {
                let comment = split_comment(line).map_or("", |(_, comment)| comment.trim());
                if !self.is_new_version {
                    self.old_comments.insert(comment.to_owned());
                }
                if has_data && !self.old_comments.contains(comment) {
                    masked += &mask_comment(line);
                } else {
                    masked += line;
                }
            }
        }
        masked
    }

    fn mask_document(&mut self, document: &mut Document) -> Option<()> {
        let secrets = secrets_in(document.root());
        if secrets.is_empty() {
            return Some(());
        }
        let inherits = |secret: &NodeRef<'_>| {
            secret.is_alias() || secret.entries().any(|entry| entry.is_merge())
        };
        self.masks_anchors =
            secrets.iter().any(inherits) || data_fields(document.root()).any(has_alias);
        let mask_root = |root: &mut Entry| self.mask(root.value_mut(), Zone::Elsewhere, "");
        document.entry_mut().edit_shared(mask_root).ok()
    }

    fn mask(&mut self, node: &mut Node, mut zone: Zone, place: &str) {
        let view = node.view();
        if view.is_alias() || view.is_null() {
            return;
        }
        if self.masks_anchors && view.anchor().is_some() {
            zone = Zone::InData;
        } else if zone == Zone::Elsewhere && matches!(kind_of(view), "Secret" | "SecretList") {
            zone = Zone::InSecret;
        }
        if let Some(text) = view.text() {
            if zone == Zone::InData {
                let is_unseen = self.old_values.insert(format!("{place} {text}"));
                let is_changed = is_unseen && self.is_new_version;
                node.set(if is_changed { CHANGED } else { REDACTED });
            }
            return;
        }
        let entries = match view.is_mapping() {
            true => node.as_mapping_mut().map(|mapping| mapping.entries_mut()),
            false => node
                .as_sequence_mut()
                .map(|sequence| &mut sequence.entries_mut()[..]),
        };
        for entry in entries.into_iter().flatten() {
            let key = entry.key().and_then(NodeRef::text).unwrap_or_default();
            let starts_data = zone == Zone::InSecret && DATA_KEYS.contains(&key);
            let place = format!("{place}.{key}");
            let zone = if starts_data { Zone::InData } else { zone };
            self.mask(entry.value_mut(), zone, &place);
        }
    }
}

fn has_alias(node: NodeRef<'_>) -> bool {
    node.is_alias() || node.entries().any(|entry| has_alias(entry.value()))
}

/// People note the plain or the former value beside a Secret's data. This masks the comments in
/// each `data` or `stringData` block whose values are masked.
fn mask_data_comments(text: &str) -> String {
    let lines: Vec<&str> = text.split_inclusive('\n').collect();
    let (mut masked, mut next) = (String::new(), 0);
    while let Some(first) = lines.get(next) {
        let key = first.trim_start_matches([' ', '-']);
        let mut length = 1;
        if key.starts_with("data:") || key.starts_with("stringData:") {
            let indent = first.len() - key.len();
            length += lines[next + 1..]
                .iter()
                .take_while(|line| is_inside(line, indent))
                .count();
        }
        let block = &lines[next..next + length];
        if has_masked_value(block) {
            masked.extend(block.iter().map(|line| mask_comment(line)));
        } else {
            masked.extend(block.iter().copied());
        }
        next += length;
    }
    masked
}

fn is_inside(line: &str, indent_of_key: usize) -> bool {
    let content = line.trim_start();
    content.is_empty() || content.starts_with('#') || line.len() - content.len() > indent_of_key
}

fn has_masked_value(lines: &[&str]) -> bool {
    lines
        .iter()
        .any(|line| line.contains(REDACTED) || line.contains(CHANGED))
}

/// The text before the `#` that starts a comment, and the text after it.
fn split_comment(line: &str) -> Option<(&str, &str)> {
    let mut splits = line
        .match_indices('#')
        .map(|(at, _)| (&line[..at], &line[at + 1..]));
    splits
        .find(|(before, _)| before.is_empty() || before.ends_with([' ', '\t', '"', '\'', '}', ']']))
}

/// A setter's mark stays if it is only a name. Any other text in it is a part of the value.
fn mask_comment(line: &str) -> String {
    let is_bare_mark = |comment: &str| {
        let pattern = comment.trim().strip_prefix("kpt-set:").unwrap_or_default();
        let name = pattern.trim().strip_prefix("${").unwrap_or_default();
        name.split_once('}')
            .is_some_and(|(_, rest)| rest.is_empty())
    };
    match split_comment(line) {
        Some((before, comment)) if !is_bare_mark(comment) => {
            let line_break = &comment[comment.trim_end_matches(['\r', '\n']).len()..];
            format!("{before}# {REDACTED}{line_break}")
        }
        _ => line.to_owned(),
    }
}
