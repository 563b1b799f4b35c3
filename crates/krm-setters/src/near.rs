//! Comments that were meant as marks, and are not. Their fields would keep their placeholders.

use krm_sdk::KubeObject;
use krm_sdk::yaml::{EntryRef, Path, Step, nearest_name};

use crate::{MARK, Pattern, is_omitted};

/// A comment that looks like a mark, but sets nothing.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct NearMark {
    /// The field that it stands beside or above.
    pub path: Path,
    /// Why it is no mark, and how to make it one.
    pub advice: &'static str,
}

/// Finds the comments of a resource that are nearly marks.
pub fn near_marks(item: &KubeObject) -> Vec<NearMark> {
    let mut found = Vec::new();
    search(item.entry().view(), &mut Path::new(), &mut found);
    found
}

fn search(entry: EntryRef<'_>, path: &mut Path, found: &mut Vec<NearMark>) {
    let advice = fault_of_line_comment(entry)
        .into_iter()
        .chain(fault_of_head_comment(entry));
    found.extend(advice.map(|advice| NearMark {
        path: path.clone(),
        advice,
    }));
    let value = entry.value();
    if value.is_alias() || value.text().is_some() {
        return;
    }
    // The comments above the first entry lie outside the collection's own text.
    let count = if value.may_have_comment("#") {
        usize::MAX
    } else {
        1
    };
    for (index, child) in value.entries().enumerate().take(count) {
        let key = child.key().map(|key| key.text().unwrap_or_default());
        path.push(key.map_or(Step::Index(index), Step::from));
        search(child, path, found);
        path.pop();
    }
}

fn fault_of_line_comment(entry: EntryRef<'_>) -> Option<&'static str> {
    let (comment, value) = (entry.line_comment()?, entry.value());
    let Some(pattern) = comment.strip_prefix(MARK) else {
        return (comment.split('#').any(resembles_a_mark))
            .then_some("a mark starts with exactly `# kpt-set: `");
    };
    if value.is_alias() {
        // It follows its anchor, which may well have the same mark.
        None
    } else if Pattern::new(pattern).names().next().is_none() {
        Some("it names no setter; write the name as `${name}`")
    } else if is_omitted(value) {
        Some("the field has no value; give it one, such as `\"\"` or `[]`")
    } else if value.is_mapping() || value.is_sequence() && entry.key().is_none() {
        Some("only a scalar, or a list under a key, can be marked")
    } else {
        None
    }
}

/// Only the start of a line counts, so a field that is commented out with its mark is no fault.
fn fault_of_head_comment(entry: EntryRef<'_>) -> Option<&'static str> {
    let comment = entry.head_comment()?;
    let mut lines = comment.lines().map(|line| line.trim_start_matches('#'));
    lines
        .any(resembles_a_mark)
        .then_some("a mark must be on the same line as its field")
}

/// Whether the text starts with some spelling of `kpt-set`, and then refers to a setter.
fn resembles_a_mark(text: &str) -> bool {
    let Some((before_reference, _)) = text.split_once("${") else {
        return false;
    };
    let keyword = before_reference.split(':').next().unwrap_or_default();
    let letters = keyword
        .replace(|c: char| !c.is_alphabetic(), "")
        .to_lowercase();
    letters.starts_with('k') && nearest_name(&letters, ["kptset"]).is_some()
}
