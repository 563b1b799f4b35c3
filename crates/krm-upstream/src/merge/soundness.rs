//! Whether YAML or JSON is still sound after a merge by lines, which knows nothing of its syntax.

use krm_core::yaml::{Document, Node, NodeRef, Stream};
use krm_package::paths::has_resource_extension;

/// Whether the merge of a YAML or JSON file has a fault that neither side has.
pub(super) fn is_broken(path: &str, merged: &str, sides: [&str; 2]) -> bool {
    let repeats = |text| data_of(text).map(|roots| repeated_keys(&roots));
    if !has_resource_extension(path) {
        return false;
    }
    // A template has no syntax to break.
    let [Some(local), Some(upstream)] = sides.map(repeats) else {
        return false;
    };
    repeats(merged).is_none_or(|count| count > local + upstream)
}

/// Both sides may have added one key in different places, and a reader would see only the last.
pub(super) fn repeated_keys(roots: &[Node]) -> usize {
    roots.iter().map(|root| repeats_in(root.view())).sum()
}

fn repeats_in(value: NodeRef<'_>) -> usize {
    let written = value.entries().filter(|_| value.is_mapping()).count();
    let children = value
        .entries()
        .map(|it| it.value())
        .filter(|it| !it.is_alias());
    written.saturating_sub(value.len()) + children.map(repeats_in).sum::<usize>()
}

pub(super) fn roots_of(stream: &Stream) -> Vec<Node> {
    let roots = stream.documents().iter().map(Document::root);
    roots
        .filter(|root| !root.is_null())
        .map(NodeRef::to_node)
        .collect()
}

/// `None` for a text that does not parse.
pub(super) fn data_of(text: &str) -> Option<Vec<Node>> {
    Some(roots_of(&Stream::parse(text).ok()?))
}
