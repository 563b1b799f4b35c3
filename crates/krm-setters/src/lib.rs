//! Setters: named parameters, which a comment attaches to a field.
//!
//! ```
//! let mut pod = krm_core::KubeObject::parse("image: nginx:1.27 # kpt-set: nginx:${tag}")?;
//! let mut found = Vec::new();
//! krm_setters::visit_marks(&mut pod, |_, entry, pattern| {
//!     let values = pattern.read_back(entry.value().view().text().unwrap_or_default());
//!     found.extend(values.iter().map(|(name, value)| format!("{name}={value}")));
//!     Ok(())
//! })?;
//! assert_eq!(found, ["tag=1.27"]);
//! # Ok::<(), krm_core::Error>(())
//! ```

mod near;
mod pattern;
mod split;

use krm_core::yaml::{Entry, Node, NodeRef};
use krm_core::{KubeObject, Result};
use krm_fields::scalars::{self, Trail};

pub use crate::near::{NearMark, near_marks};
pub use crate::pattern::Pattern;
pub use crate::split::{Split, Values};

/// How the line comment of a marked field starts.
pub const MARK: &str = "# kpt-set: ";

/// Calls `visit` on each marked scalar and list, as [`scalars::visit`] does.
pub fn visit_marks(
    item: &mut KubeObject,
    mut visit: impl FnMut(Trail<'_>, &mut Entry, &Pattern<'_>) -> Result<()>,
) -> Result<()> {
    scalars::visit(item, Some(MARK), |trail, entry| {
        let value = entry.value().view();
        match mark_of(entry) {
            Some(pattern) if !is_omitted(value) => {
                let pattern = pattern.trim().to_owned();
                visit(trail, entry, &Pattern::new(&pattern))
            }
            _ => Ok(()),
        }
    })
}

/// Removes every mark inside a value. An alias of a marked value is written out without its marks.
pub fn remove_marks(value: &mut Node) {
    if !value.view().is_alias() && !value.view().may_have_comment(MARK) {
        return;
    }
    let entries = if value.view().is_mapping() {
        value.as_mapping_mut().map(|mapping| mapping.entries_mut())
    } else {
        value
            .as_sequence_mut()
            .map(|list| &mut list.entries_mut()[..])
    };
    for entry in entries.unwrap_or_default() {
        if mark_of(entry).is_some() {
            entry.set_line_comment(None);
        }
        remove_marks(entry.value_mut());
    }
}

/// What follows [`MARK`] in an entry's line comment.
fn mark_of(entry: &Entry) -> Option<&str> {
    entry.view().line_comment()?.strip_prefix(MARK)
}

fn is_omitted(value: NodeRef<'_>) -> bool {
    value.is_null() && value.text() == Some("")
}

/// A setter's value as text: `1.10` stays `1.10`, and null is empty. `None` for a list or a map.
pub fn text_of(value: NodeRef<'_>) -> Option<&str> {
    if value.is_null() {
        Some("")
    } else {
        value.text()
    }
}

/// A setter's value as a list, if it is one or is text that parses as one.
pub fn list_of(value: NodeRef<'_>) -> Option<Node> {
    let node = value
        .text()
        .map_or_else(|| Some(value.to_node()), |text| Node::parse(text).ok());
    node.filter(|node| node.view().is_sequence())
}
