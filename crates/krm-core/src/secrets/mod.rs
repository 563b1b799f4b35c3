//! Keeping the data of Secrets out of everything that a host, or a function's own program, shows or stores.
//!
//! This prevents accidents. It is no defence against a script that sets out to leak a value.

mod by_shape;
mod finder;
mod masking;

use std::borrow::Cow;

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use foldhash::HashSet;
use krm_yaml::NodeRef;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

pub use self::by_shape::{is_sensitive, is_sensitive_name, looks_like_credential, shown};
use self::finder::{Finder, MIN_LENGTH, Pieces};
use self::masking::mask_fingerprints;
pub use self::masking::mask_versions;
use crate::{Error, Finding, KubeObject, ResourceList, Results};

/// What stands for a hidden value.
pub const REDACTED: &str = "<redacted>";

/// The keys that hold a Secret's data. kubectl's annotation repeats all of it.
const DATA_KEYS: [&str; 3] = ["data", "stringData", LAST_APPLIED];
const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

const ESCAPED_IN_A_URL: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~');

/// The values of the Secrets that a host has seen, to hide them wherever else they turn up.
///
/// A value of six characters or more is found as it is, in and out of base64, quoted, and folded
/// over several lines. In a message it is also found when it has been cut short.
#[derive(Debug, Default)]
pub struct Secrets {
    values: HashSet<String>,
    finder: Finder,
}

impl Secrets {
    /// Knows no Secret yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Learns the values of the Secrets among these resources, and inside their lists.
    pub fn learn<'a>(&mut self, resources: impl IntoIterator<Item = &'a KubeObject>) {
        for resource in resources {
            for field in data_fields(resource.root()) {
                self.learn_values_under(field);
            }
        }
    }

    /// Learns from the text of a `ResourceList`. Most have no Secret, and those are not parsed.
    pub fn learn_from_list_text(&mut self, text: &[u8]) {
        if may_hold_a_secret(&String::from_utf8_lossy(text))
            && let Ok(list) = ResourceList::parse(text)
        {
            self.learn(list.items.iter().chain(&list.function_config));
        }
    }

    /// Entries include the values that a merge key or a repeated key overrides.
    fn learn_values_under(&mut self, node: NodeRef<'_>) {
        match node.text() {
            Some(value) => self.learn_value(value),
            None => node
                .entries()
                .for_each(|entry| self.learn_values_under(entry.value())),
        }
    }

    fn learn_value(&mut self, value: &str) {
        if value.len() < MIN_LENGTH || self.values.contains(value) {
            return;
        }
        self.values.insert(value.to_owned());
        let unwrapped: String = value.split_whitespace().collect();
        let decoded = BASE64.decode(unwrapped).ok();
        let decoded = decoded.and_then(|bytes| String::from_utf8(bytes).ok());
        // `stringData` is easily encoded on its way into `data`, and `data` decoded by a script.
        let other_form = decoded.unwrap_or_else(|| BASE64.encode(value));
        for form in [value, &other_form] {
            let is_one_line = !form.trim().contains('\n');
            for line in form.lines().map(str::trim) {
                self.learn_line(line, is_one_line);
            }
        }
    }

    fn learn_line(&mut self, line: &str, is_whole_value: bool) {
        if line.len() < MIN_LENGTH {
            return;
        }
        self.finder.add(
            &utf8_percent_encode(line, ESCAPED_IN_A_URL).to_string(),
            is_whole_value,
        );
        // No language escapes any of these, which most values are made of.
        if line.bytes().all(|byte| {
            byte.is_ascii_alphanumeric() || matches!(byte, b' ' | b'+'..=b':' | b'=' | b'_')
        }) {
            return self.finder.add(line, is_whole_value);
        }
        let inside = |quoted: String| quoted[1..quoted.len() - 1].to_owned();
        let in_json = inside(krm_gocompat::json_string(line));
        let spellings = [
            line.to_owned(),
            line.replace('\'', "''"),
            // As Python writes a string that has both kinds of quotes.
            line.replace('\\', "\\\\").replace('\'', "\\'"),
            inside(krm_gocompat::quote(line)),
            inside(format!("{line:?}")),
            inside(krm_gocompat::json_string(&in_json)),
            in_json,
        ];
        for spelling in HashSet::from_iter(spellings) {
            self.finder.add(&spelling, is_whole_value);
        }
    }

    /// A message or a log, without the values and without pieces cut from them.
    pub fn hide<'a>(&self, message: &'a str) -> Cow<'a, str> {
        mask_fingerprints(self.finder.replace(message, Pieces::Included))
    }

    /// The text of a file, without the values. Every line stays a line, with its indentation.
    pub fn hide_in_file<'a>(&self, text: &'a str) -> Cow<'a, str> {
        mask_fingerprints(self.finder.replace(text, Pieces::Excluded))
    }

    /// An error, without the values.
    pub fn hide_in_error(&self, error: Error) -> Error {
        error.reword(|message| self.hide(message).into_owned())
    }

    /// Hides the values in results, and tells whether that changed any.
    pub fn hide_in_results(&self, results: &mut Results) -> bool {
        let mut has_changed = false;
        for result in results.iter_mut() {
            has_changed |= self.hide_in_result(result);
        }
        has_changed
    }

    fn hide_in_result(&self, result: &mut Finding) -> bool {
        let mut has_changed = false;
        for text in std::iter::once(&mut result.message).chain(result.tags.values_mut()) {
            if let Cow::Owned(hidden) = self.hide(text) {
                (*text, has_changed) = (hidden, true);
            }
        }
        let is_about_a_secret = matches!(&result.resource_ref, Some(it) if it.kind == "Secret");
        let Some(field) = &mut result.field else {
            return has_changed;
        };
        let values = [&mut field.current_value, &mut field.proposed_value];
        for value in values.into_iter().flatten() {
            if value.view().text() != Some(REDACTED)
                && (is_about_a_secret || self.is_in(value.view()))
            {
                (*value, has_changed) = (REDACTED.into(), true);
            }
        }
        has_changed
    }

    fn is_in(&self, node: NodeRef<'_>) -> bool {
        match node.text() {
            Some(text) => matches!(self.hide(text), Cow::Owned(_)),
            None => node.entries().any(|entry| self.is_in(entry.value())),
        }
    }
}

/// Whether the resource is a Secret, or a list with one.
pub fn holds_a_secret(resource: &KubeObject) -> bool {
    !secrets_in(resource.root()).is_empty()
}

/// Whether YAML text could have a Secret in it. It serves for text that does not parse.
pub fn may_hold_a_secret(text: &str) -> bool {
    text.contains("Secret")
}

fn kind_of(node: NodeRef<'_>) -> &str {
    node.get_constant("kind")
        .and_then(NodeRef::text)
        .unwrap_or_default()
}

/// The Secrets of a document: the document itself, or the members of a list.
fn secrets_in(root: NodeRef<'_>) -> Vec<NodeRef<'_>> {
    let members = || root.get("items").into_iter().flat_map(NodeRef::items);
    match kind_of(root) {
        "Secret" => vec![root],
        // The members of a typed list need not repeat their kind.
        "SecretList" => members().collect(),
        kind if kind.ends_with("List") => members().flat_map(secrets_in).collect(),
        _ => Vec::new(),
    }
}

/// The fields of a document that hold the data of Secrets.
fn data_fields(root: NodeRef<'_>) -> impl Iterator<Item = NodeRef<'_>> {
    secrets_in(root).into_iter().flat_map(|secret| {
        let last_applied = secret.at(["metadata", "annotations", LAST_APPLIED]);
        [secret.get("data"), secret.get("stringData"), last_applied]
            .into_iter()
            .flatten()
    })
}
