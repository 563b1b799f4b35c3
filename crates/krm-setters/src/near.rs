//! Comments that were meant as marks, and are not. Their fields would keep their placeholders.

use krm_core::KubeObject;
use krm_core::yaml::{EntryRef, NodeRef, Path, nearest_name};
use krm_fields::trail::{self, Turn};
use memchr::{memchr, memrchr};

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
    let mut search = Search {
        trail: Vec::new(),
        found: Vec::new(),
    };
    if item.entry().view().may_have_comments() {
        search.check(item.entry().view());
        search.below(item.root());
    }
    search.found
}

struct Search<'a> {
    /// Few fields are reported, so a path is made only for those.
    trail: Vec<Turn<'a>>,
    found: Vec<NearMark>,
}

impl<'a> Search<'a> {
    fn check(&mut self, entry: EntryRef<'_>) {
        for advice in [fault_of_line_comment(entry), fault_of_head_comment(entry)]
            .into_iter()
            .flatten()
        {
            self.found.push(NearMark {
                path: trail::to_path(&self.trail),
                advice,
            });
        }
    }

    fn below(&mut self, value: NodeRef<'a>) {
        if value.is_alias() || value.text().is_some() {
            return;
        }
        let may_have_faults = value.may_have_comment_in(&has_doubtful_comment);
        // The comments above the first entry lie outside the collection's own text.
        let entries = if may_have_faults { usize::MAX } else { 1 };
        for (index, child) in value.entries().take(entries).enumerate() {
            let key = child.key().map(|key| key.text().unwrap_or_default());
            self.trail.push(key.map_or(Turn::Index(index), Turn::Key));
            self.check(child);
            if may_have_faults {
                self.below(child.value());
            }
            self.trail.pop();
        }
    }
}

/// Whether a text has a comment about a setter that is not plainly a good mark after `key: value`.
fn has_doubtful_comment(text: &str) -> bool {
    let mut rest = text;
    while let Some(hash) = memchr(b'#', rest.as_bytes()) {
        let start = memrchr(b'\n', &rest.as_bytes()[..hash]).map_or(0, |at| at + 1);
        let end = memchr(b'\n', &rest.as_bytes()[hash..]).map_or(rest.len(), |at| hash + at);
        let (line, comment) = (&rest[start..hash], &rest[hash + 1..end]);
        rest = &rest[end..];
        let follows_scalar = line
            .trim_end()
            .ends_with(|end: char| end.is_alphanumeric() || end == '"')
            && !line
                .bytes()
                .any(|byte| matches!(byte, b'&' | b'!' | b'{' | b'[' | b'?'));
        let is_doubtful = match comment.strip_prefix(&MARK[1..]) {
            Some(pattern) => !follows_scalar || Pattern::new(pattern).names().next().is_none(),
            None => comment.contains("${") || comment.contains(MARK),
        };
        if is_doubtful {
            return true;
        }
    }
    false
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
