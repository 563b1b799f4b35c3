//! Inputs whose edits are known to go wrong. Kubernetes takes none of them.

use krm_yaml::{NodeRef, Style};

/// Keys match by their text, so an omitted one is also `""`. A bare `<<` starts to merge when it is given a map.
pub fn has_unstable_key(node: NodeRef<'_>) -> bool {
    node.entries().any(|entry| {
        let is_unstable = |key: NodeRef<'_>| {
            let is_bare_merge =
                key.text() == Some("<<") && key.style() == Some(Style::Plain) && !entry.is_merge();
            key.is_null() || is_bare_merge || has_unstable_key(key)
        };
        entry.key().is_some_and(is_unstable) || has_unstable_key(entry.value())
    })
}
