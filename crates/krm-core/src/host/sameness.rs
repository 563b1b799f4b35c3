//! Whether a resource has changed, by two standards.

use krm_yaml::{EntryRef, NodeRef, Style, is_ambiguous};

use crate::KubeObject;

/// Whether nothing was edited: not the data, the spelling of a value, the order of keys or a
/// comment. Only the indentation may differ, since a resource made in code has none.
pub fn is_unedited(old: &KubeObject, new: &KubeObject) -> bool {
    new.is_same_version(old)
        || old == new && is_written_alike(old.entry().view(), new.entry().view())
}

fn is_written_alike(old: EntryRef<'_>, new: EntryRef<'_>) -> bool {
    let (old_value, new_value) = (old.value(), new.value());
    if old.key().and_then(NodeRef::text) != new.key().and_then(NodeRef::text)
        || old.line_comment() != new.line_comment()
        || old.head_comment() != new.head_comment()
    {
        return false;
    }
    if new_value.is_same_node(old_value) {
        return true;
    }
    if old_value.text().is_some() {
        // A new scalar has no style until it is printed.
        let has_new_style = new_value
            .style()
            .is_some_and(|style| old_value.style() != Some(style));
        return old_value.text() == new_value.text()
            && old_value.tag() == new_value.tag()
            && !has_new_style
            && !gains_needed_quotes(old_value, new_value);
    }
    let (old_entries, new_entries) = (old_value.entries(), new_value.entries());
    old_entries.clone().count() == new_entries.clone().count()
        && old_entries
            .zip(new_entries)
            .all(|(old, new)| is_written_alike(old, new))
}

/// Whether `new` has the data of `old` and no new comment. This is the standard for another
/// program's output, since programs reorder keys, respell numbers and drop comments as they print.
pub fn differs_only_in_format(old: &KubeObject, new: &KubeObject) -> bool {
    old == new && adds_nothing(old.entry().view(), new.entry().view())
}

fn adds_nothing(old: EntryRef<'_>, new: EntryRef<'_>) -> bool {
    let (old_value, new_value) = (old.value(), new.value());
    if new
        .line_comment()
        .is_some_and(|comment| old.line_comment() != Some(comment))
        || new
            .head_comment()
            .is_some_and(|comment| old.head_comment() != Some(comment))
    {
        return false;
    }
    if old_value.text().is_some() {
        return !gains_needed_quotes(old_value, new_value);
    }
    if new_value.is_same_node(old_value) {
        return true;
    }
    if new_value.is_sequence() {
        let mut pairs = old_value.entries().zip(new_value.entries());
        return pairs.all(|(old, new)| adds_nothing(old, new));
    }
    let old_by_key: std::collections::HashMap<_, _> = old_value
        .entries()
        .map(|entry| (entry.key().and_then(NodeRef::text), entry))
        .collect();
    new_value.entries().all(|new| {
        let old = old_by_key.get(&new.key().and_then(NodeRef::text));
        old.is_none_or(|&old| adds_nothing(old, new))
    })
}

/// A bare `on` is a boolean to Kubernetes, so quoting it is a change.
fn gains_needed_quotes(old: NodeRef<'_>, new: NodeRef<'_>) -> bool {
    let is_bare = |node: NodeRef<'_>| node.style() == Some(Style::Plain);
    is_bare(old) && !is_bare(new) && old.as_str().is_some_and(is_ambiguous)
}
