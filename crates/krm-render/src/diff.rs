//! What differs between resources, and between files.

use std::collections::BTreeMap;
use std::time::Duration;

use krm_sdk::KubeObject;
use krm_sdk::yaml::{EntryRef, NodeRef, Path, Style};
use similar::TextDiff;

use crate::secrets::{Secrets, mask};
use crate::{Changes, Tree};

/// Whether two resources have the same data and comments, so that either's text will do.
pub(crate) fn says_the_same(old: &KubeObject, new: &KubeObject) -> bool {
    old == new && has_the_same_notes(old.entry().view(), new.entry().view())
}

fn has_the_same_notes(old: EntryRef<'_>, new: EntryRef<'_>) -> bool {
    let (old_value, new_value) = (old.value(), new.value());
    let is_bare = |node: NodeRef<'_>| node.style() == Some(Style::Plain);
    let partner = |(index, child): (usize, EntryRef<'_>)| match child.key().and_then(NodeRef::text)
    {
        Some(key) => old_value.entry(key),
        None => old_value.entries().nth(index),
    };
    match old_value.text() {
        _ if new
            .line_comment()
            .is_some_and(|comment| old.line_comment() != Some(comment)) =>
        {
            false
        }
        _ if new
            .head_comment()
            .is_some_and(|comment| old.head_comment() != Some(comment)) =>
        {
            false
        }
        // A bare `on` is a boolean to Kubernetes, so quoting it is a change.
        Some(text) => {
            !(is_bare(old_value)
                && !is_bare(new_value)
                && old_value.as_str().is_some()
                && krm_sdk::yaml::is_ambiguous(text))
        }
        None if new_value.is_same_node(old_value) => true,
        None => (new_value.entries().enumerate())
            .all(|child| partner(child).is_none_or(|old| has_the_same_notes(old, child.1))),
    }
}

/// Where an item is, or for one without an index, which it is.
fn key(item: &KubeObject) -> impl Ord {
    (
        item.package(),
        item.file(),
        item.index().ok_or((item.kind(), item.name())),
    )
}

fn paired<'a>(
    before: &'a [KubeObject],
    after: &'a [KubeObject],
) -> impl Iterator<Item = [Option<&'a KubeObject>; 2]> {
    let mut pairs = BTreeMap::<_, [Option<&KubeObject>; 2]>::new();
    for (side, items) in [before, after].into_iter().enumerate() {
        items
            .iter()
            .for_each(|item| pairs.entry(key(item)).or_default()[side] = Some(item));
    }
    pairs
        .into_values()
        .filter(|pair| !matches!(pair, [Some(old), Some(new)] if says_the_same(old, new)))
}

pub(crate) fn is_same(before: &[KubeObject], after: &[KubeObject]) -> bool {
    before.len() == after.len() && paired(before, after).next().is_none()
}

fn unified(name: &str, old: Option<String>, new: Option<String>, secrets: &Secrets) -> String {
    let header = |text: &Option<String>| if text.is_some() { name } else { "/dev/null" };
    let headers = (header(&old), header(&new));
    let [old, new] = mask(&old.unwrap_or_default(), &new.unwrap_or_default());
    let diff = TextDiff::configure()
        .timeout(Duration::from_secs(2))
        .diff_lines(&old, &new);
    secrets
        .scrub(&diff.unified_diff().header(headers.0, headers.1).to_string())
        .into_owned()
}

/// A unified diff of each resource that differs, without the data of Secrets.
pub fn diff_items(tree: &Tree, before: &[KubeObject], after: &[KubeObject]) -> String {
    let secrets = Secrets::among(before.iter().chain(after));
    let diff = |pair: [Option<&KubeObject>; 2]| {
        let item = pair[1].or(pair[0])?;
        let [old, new] = pair.map(|item| item?.to_yaml().ok());
        Some(unified(
            &format!("{} {}", tree.shown(&tree.path_of(item)), item.reference()),
            old,
            new,
            &secrets,
        ))
    };
    paired(before, after).filter_map(diff).collect()
}

/// A line for each field in whose data two lists differ. It holds no values.
pub fn differing_fields(ours: &[KubeObject], theirs: &[KubeObject]) -> Vec<String> {
    let mut lines = Vec::new();
    for pair in paired(ours, theirs) {
        let mut paths = Vec::new();
        compare(
            pair.map(|item| item.map(KubeObject::root)),
            &mut Path::new(),
            &mut paths,
        );
        let Some(item) = pair[0].or(pair[1]) else {
            continue;
        };
        lines.extend(paths.iter().map(|path| {
            format!(
                "{}: {} {path}",
                item.file().unwrap_or_default(),
                item.reference()
            )
        }));
    }
    lines
}

fn compare(pair: [Option<NodeRef<'_>>; 2], trail: &mut Path, found: &mut Vec<String>) {
    let mut descend = |step: krm_sdk::yaml::Step, pair| {
        trail.push(step);
        compare(pair, trail, found);
        trail.pop();
    };
    match pair {
        [a, b] if a == b => {}
        [Some(a), Some(b)] if a.is_mapping() && b.is_mapping() => {
            let keys: std::collections::BTreeSet<_> = a
                .pairs()
                .chain(b.pairs())
                .filter_map(|(key, _)| key.text())
                .collect();
            keys.into_iter()
                .for_each(|key| descend(key.into(), [a.get(key), b.get(key)]));
        }
        [Some(a), Some(b)] if a.is_sequence() && b.is_sequence() && a.len() == b.len() => {
            a.items()
                .zip(b.items())
                .enumerate()
                .for_each(|(index, (a, b))| descend(index.into(), [Some(a), Some(b)]));
        }
        [None, _] => found.push(format!("{trail} is only in the image's output")),
        [_, None] => found.push(format!("{trail} is not in the image's output")),
        _ => found.push(format!("{trail} differs")),
    }
}

impl Changes<'_> {
    /// A unified diff, without the data of Secrets.
    pub fn diff(&self) -> String {
        let written = self.files.iter().filter_map(|change| {
            change
                .text
                .as_deref()
                .filter(|text| text.contains("Secret"))
        });
        let written: Vec<_> = written
            .filter_map(|text| KubeObject::parse_all(text).ok())
            .flatten()
            .collect();
        let secrets = Secrets::among(
            self.tree
                .files
                .values()
                .flat_map(|file| &file.items)
                .chain(&written),
        );
        let diffs = self.files.iter().map(|change| {
            let old = self.tree.files.get(&change.path).map(|file| file.text());
            unified(
                &self.tree.shown(&change.path),
                old,
                change.text.clone(),
                &secrets,
            )
        });
        diffs.collect()
    }
}
