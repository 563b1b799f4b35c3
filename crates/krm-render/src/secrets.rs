//! Keeping the data of Secrets out of what is shown or stored.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::HashSet;

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};
use base64::Engine;
use krm_fields::redact::REDACTED;
use krm_sdk::KubeObject;
use krm_sdk::yaml::{Node, NodeRef, Path, Stream};

use crate::Record;

/// A shorter value would be found by chance, all over any text.
const MIN_LENGTH: usize = 6;

/// The fields of a resource, or of those in a `List`, that hold a Secret's data.
fn fields(root: NodeRef<'_>) -> Vec<(Path, NodeRef<'_>)> {
    match root.get("kind").and_then(NodeRef::text) {
        Some("Secret") => {
            let last_applied = Path::from([
                "metadata",
                "annotations",
                "kubectl.kubernetes.io/last-applied-configuration",
            ]);
            let places = [Path::from("data"), Path::from("stringData"), last_applied];
            let present = places
                .into_iter()
                .filter_map(|path| Some((root.at(&path).filter(|node| !node.is_null())?, path)));
            let entries = present.flat_map(|(node, path)| match node.is_mapping() {
                true => node
                    .pairs()
                    .map(|(key, value)| (path.clone().with(key.text().unwrap_or_default()), value))
                    .collect(),
                false => vec![(path, node)],
            });
            entries.collect()
        }
        Some("List") => {
            let items = root
                .get("items")
                .into_iter()
                .flat_map(NodeRef::items)
                .enumerate();
            let under = |index, (path, value)| (Path::from("items").with(index).join(path), value);
            items
                .flat_map(|(index, item)| {
                    fields(item)
                        .into_iter()
                        .map(move |field| under(index, field))
                })
                .collect()
        }
        _ => Vec::new(),
    }
}

/// The values of some Secrets: line by line, decoded, and escaped as logs have them.
pub(crate) struct Secrets {
    lines: HashSet<String>,
    finder: OnceCell<Option<AhoCorasick>>,
}

impl Secrets {
    pub(crate) fn among<'a>(items: impl Iterator<Item = &'a KubeObject>) -> Self {
        let mut lines = HashSet::new();
        for text in items
            .flat_map(|item| fields(item.root()))
            .filter_map(|(_, value)| value.text())
        {
            let decoded = base64::engine::general_purpose::STANDARD
                .decode(text)
                .ok()
                .and_then(|bytes| String::from_utf8(bytes).ok());
            let own = text
                .lines()
                .chain(decoded.iter().flat_map(|decoded| decoded.lines()))
                .map(str::trim);
            lines.extend(
                own.filter(|line| line.len() >= MIN_LENGTH)
                    .map(str::to_owned),
            );
        }
        Self {
            lines,
            finder: OnceCell::new(),
        }
    }

    pub(crate) fn scrub<'a>(&self, text: &'a str) -> Cow<'a, str> {
        if self.lines.is_empty() || text.len() < MIN_LENGTH {
            return text.into();
        }
        let build = || {
            let escaped = self
                .lines
                .iter()
                .flat_map(|line| [krm_gocompat::quote(line), krm_gocompat::json_string(line)]);
            let forms: HashSet<String> = escaped
                .map(|quoted| quoted[1..quoted.len() - 1].to_owned())
                .chain(self.lines.clone())
                .collect();
            AhoCorasick::builder()
                .match_kind(MatchKind::LeftmostLongest)
                .kind(Some(AhoCorasickKind::NoncontiguousNFA))
                .build(forms)
                .ok()
        };
        match self.finder.get_or_init(build) {
            Some(finder) if !finder.is_match(text) => text.into(),
            Some(finder) => finder
                .replace_all(text, &vec![REDACTED; finder.patterns_len()])
                .into(),
            None => REDACTED.to_owned().into(),
        }
    }

    pub(crate) fn scrub_record(&self, record: &mut Record) {
        if self.lines.is_empty() && record.results.iter().all(|result| result.field.is_none()) {
            return;
        }
        record.stderr = self.scrub(&record.stderr).into_owned();
        record.error = record
            .error
            .take()
            .map(|error| error.reword(|message| self.scrub(message).into_owned()));
        let scrubbed = std::mem::take(&mut record.results)
            .into_iter()
            .map(|mut result| {
                result.message = self.scrub(&result.message).into_owned();
                let is_secret = result
                    .resource_ref
                    .as_ref()
                    .is_some_and(|resource| resource.kind == "Secret");
                for value in result
                    .field
                    .iter_mut()
                    .flat_map(|field| [&mut field.current_value, &mut field.proposed_value])
                    .flatten()
                {
                    if is_secret
                        || !self.lines.is_empty()
                            && matches!(self.scrub(&format!("{value:?}")), Cow::Owned(_))
                    {
                        *value = REDACTED.into();
                    }
                }
                result
            });
        record.results = scrubbed.collect();
    }
}

/// Two versions of a file with the data of its Secrets replaced. A value that is new in the second says so.
pub(crate) fn mask(old: &str, new: &str) -> [String; 2] {
    let mut old_values = HashSet::new();
    [(old, false), (new, true)].map(|(text, is_new)| {
        let Some(mut stream) = text
            .contains("Secret")
            .then(|| Stream::parse(text).ok())
            .flatten()
        else {
            return text.to_owned();
        };
        for document in stream.documents_mut() {
            let mut masks = Vec::new();
            for (path, value) in fields(document.root()) {
                let has_changed = old_values.insert(format!("{path} {value:?}")) && is_new;
                masks.push((
                    path,
                    if has_changed {
                        "<redacted, changed>"
                    } else {
                        REDACTED
                    },
                ));
            }
            if !masks.is_empty() {
                let set = |root: &mut Node| {
                    masks
                        .iter()
                        .try_for_each(|(path, mask)| root.set_at(path, *mask))
                };
                if !matches!(
                    document
                        .entry_mut()
                        .edit_shared(|root| set(root.value_mut())),
                    Ok(Ok(()))
                ) {
                    return format!("{REDACTED}\n");
                }
            }
        }
        stream.to_yaml().unwrap_or_else(|_| format!("{REDACTED}\n"))
    })
}
