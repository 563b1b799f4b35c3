//! Comments that were meant as marks, and are not. Their fields would keep their placeholders.

use krm_core::KubeObject;
use krm_core::yaml::{EntryRef, Path, Step, nearest_name};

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
    search(item.entry().view(), &mut Vec::new(), &mut found);
    found
}

/// An entry with its position. Few are reported, so a path is made only for those.
type Visited<'a> = (usize, EntryRef<'a>);

fn search<'a>(entry: EntryRef<'a>, way: &mut Vec<Visited<'a>>, found: &mut Vec<NearMark>) {
    found.extend(fault_of_line_comment(entry).map(|advice| near_mark(way, advice)));
    found.extend(fault_of_head_comment(entry).map(|advice| near_mark(way, advice)));
    let value = entry.value();
    if value.is_alias() || value.text().is_some() {
        return;
    }
    let may_have_faults = value.may_have_comment("${") || value.may_have_comment(MARK);
    for (index, child) in value.entries().enumerate() {
        way.push((index, child));
        if may_have_faults {
            search(child, way, found);
        } else {
            // The comments above the first entry lie outside the collection's own text.
            found.extend(fault_of_head_comment(child).map(|advice| near_mark(way, advice)));
        }
        way.pop();
        if !may_have_faults {
            break;
        }
    }
}

fn near_mark(way: &[Visited<'_>], advice: &'static str) -> NearMark {
    let step = |&(index, entry): &Visited<'_>| match entry.key() {
        Some(key) => Step::from(key.text().unwrap_or_default()),
        None => Step::Index(index),
    };
    NearMark {
        path: way.iter().map(step).collect(),
        advice,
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
