//! Inputs whose edits are known to go wrong. Kubernetes takes none of them.

use krm_yaml::{NodeRef, Style};

/// A comment with no space before it may hold a control character, which is refused once the comment has moved.
pub fn may_hide_a_control(text: &str) -> bool {
    text.split_once('#').is_some_and(|(_, rest)| rest.contains(|c: char| c.is_control() && !"\t\r\n".contains(c)))
}

/// Keys match by their text, so an omitted one is also `""`. A bare `<<` starts to merge when it is given a map.
pub fn has_unstable_key(node: NodeRef<'_>) -> bool {
    node.entries().any(|entry| {
        let is_unstable = |key: NodeRef<'_>| {
            let is_bare_merge = key.text() == Some("<<") && key.style() == Some(Style::Plain) && !entry.is_merge();
            key.is_null() || is_bare_merge || has_unstable_key(key)
        };
        entry.key().is_some_and(is_unstable) || has_unstable_key(entry.value())
    })
}
