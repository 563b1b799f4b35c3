//! Tests of the public API, in one binary so that they link once.

mod aliases;
mod comments;
mod edits;
mod external;
mod generate;
mod long;
mod model;
mod overlays;
mod random;
mod readers;
mod refusals;
mod scalars;
mod streams;
mod typed;

use krm_yaml::{Document, Node};

/// The text after an edit of the root.
fn edited(text: &str, edit: impl FnOnce(&mut Node)) -> String {
    let mut document = Document::parse(text).unwrap();
    edit(document.root_mut());
    document.to_yaml().unwrap()
}

fn set(text: &str, path: &str, value: impl Into<Node>) -> String {
    edited(text, |root| root.set_at(path, value).unwrap())
}

fn removed(text: &str, path: &str) -> String {
    edited(text, |root| assert!(root.remove_at(path).is_some()))
}

fn node(text: &str) -> Node {
    Node::parse(text).unwrap()
}
