//! Visiting every value of a resource as it is written, with its comments.

use std::fmt;

use krm_core::annotations::{self, UPSTREAM_IDENTIFIER};
use krm_core::yaml::{Entry, Kind, Node, NodeRef, Path, Step, Style};
use krm_core::{KubeObject, Result};

use crate::trail::{self, Turn};
use crate::types::FieldType;

const STRING_TAG: &str = "tag:yaml.org,2002:str";

/// The way to a value. Its text joins keys with dots and escapes nothing: `spec.rules[0].host`.
#[derive(Clone, Copy, Debug)]
pub struct Trail<'a>(&'a Path);

impl<'a> Trail<'a> {
    /// The way as a trail.
    pub fn of(path: &'a Path) -> Self {
        Self(path)
    }

    /// Its text, as `to_string` gives it but sooner.
    pub fn text(self) -> String {
        let mut text = String::with_capacity(64);
        for (position, step) in self.0.steps().iter().enumerate() {
            match step {
                Step::Index(index) => text.extend(["[", &index.to_string(), "]"]),
                Step::Key(key) if position == 0 => text.push_str(key),
                Step::Key(key) => text.extend([".", key]),
            }
        }
        text
    }

    /// The way as a path.
    pub fn path(self) -> &'a Path {
        self.0
    }

    /// Whether it leads to an annotation that kpt or kustomize keeps for itself.
    pub fn is_hosts(self) -> bool {
        matches!(self.0.steps(), [Step::Key(metadata), Step::Key(map), Step::Key(key)]
            if metadata == "metadata" && map == "annotations" && (annotations::is_host(key) || key == UPSTREAM_IDENTIFIER))
    }

    fn is_label_or_annotation(self) -> bool {
        matches!(self.0.steps(), [.., Step::Key(metadata), Step::Key(map), Step::Key(_)]
            if metadata == "metadata" && (map == "labels" || map == "annotations"))
    }
}

impl fmt::Display for Trail<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text())
    }
}

/// Calls `visit` on each scalar, and on each list that is the value of a key, before its elements. In a map the lists come
/// first. Aliases are not visited, and follow the edits of their anchors. With a `comment`, values whose
/// line comments cannot hold that text may be passed over.
///
/// A comment ends its line, so the brackets around a value whose comment `visit` changes become blocks.
pub fn visit(
    item: &mut KubeObject,
    comment: Option<&str>,
    mut visit: impl FnMut(Trail<'_>, &mut Entry) -> Result<()>,
) -> Result<()> {
    let mut visitor = Visitor {
        comment,
        visit: &mut visit,
        trail: Path::new(),
    };
    if !visitor.enters(item.root()) {
        return Ok(());
    }
    item.entry_mut()
        .edit_shared(|root| visitor.collection(root.value_mut()).map(drop))?
}

struct Visitor<'a> {
    comment: Option<&'a str>,
    visit: &'a mut dyn FnMut(Trail<'_>, &mut Entry) -> Result<()>,
    trail: Path,
}

impl Visitor<'_> {
    fn enters(&self, collection: NodeRef<'_>) -> bool {
        self.comment
            .is_none_or(|text| collection.may_have_comment(text))
    }

    fn may_be_wanted(&self, scalar: &Entry) -> bool {
        let has = |text| {
            scalar
                .view()
                .line_comment()
                .is_some_and(|comment| comment.contains(text))
        };
        self.comment.is_none_or(has)
    }

    /// Returns whether a comment in it changed.
    fn collection(&mut self, node: &mut Node) -> Result<bool> {
        if self.comment.is_none() || node.view().may_have_own_comment() {
            return self.entries(node);
        }
        // Opening a collection is costly, and this one is only on the way.
        let (before, mut is_commented) = (node.clone(), false);
        let mut turns = Vec::new();
        trail::for_each_collection(before.view(), |turn, child| {
            turns.extend(self.enters(child).then_some(turn))
        });
        for turn in turns {
            let (step, child) = match turn {
                Turn::Key(key) => (Step::from(key), node.get_mut(key)),
                Turn::Index(index) => (Step::Index(index), node.at_mut(Path::new().with(index))),
            };
            self.trail.push(step);
            is_commented |= child.map_or(Ok(false), |child| self.collection(child))?;
            self.trail.pop();
        }
        Ok(is_commented)
    }

    fn entries(&mut self, node: &mut Node) -> Result<bool> {
        let (before, mut is_commented) = (node.clone(), false);
        let is_mapping = before.view().is_mapping();
        let entries = match is_mapping {
            true => node.as_mapping_mut().map(|mapping| mapping.entries_mut()),
            false => node
                .as_sequence_mut()
                .map(|sequence| &mut sequence.entries_mut()[..]),
        };
        let entries = entries.unwrap_or_default();
        for is_first_pass in [true, false] {
            for (index, entry) in entries.iter_mut().enumerate() {
                let value = entry.value().view();
                let is_visited = if is_first_pass {
                    is_mapping && value.is_sequence()
                } else {
                    value.text().is_some()
                };
                if is_visited && !is_first_pass && !self.may_be_wanted(entry) {
                    continue;
                }
                if value.is_alias() || !is_visited && (is_first_pass || !self.enters(value)) {
                    continue;
                }
                let key = entry
                    .key()
                    .filter(|_| is_mapping)
                    .map(|key| key.text().unwrap_or_default());
                self.trail.push(key.map_or(Step::Index(index), Step::from));
                is_commented |= if is_visited {
                    self.entry(entry)?
                } else {
                    self.collection(entry.value_mut())?
                };
                self.trail.pop();
            }
        }
        if is_commented {
            make_block(node);
        } else if !node.view().is_edited() {
            // Closing it again frees its entries.
            *node = before;
        } else {
            node.compact();
        }
        Ok(is_commented)
    }

    fn entry(&mut self, entry: &mut Entry) -> Result<bool> {
        let before = entry.clone();
        (self.visit)(Trail(&self.trail), entry)?;
        let is_commented =
            entry.has_new_comments() && entry.view().line_comment() != before.view().line_comment();
        if is_commented && !entry.value().view().is_empty() {
            make_block(entry.value_mut());
        }
        Ok(is_commented)
    }
}

fn make_block(collection: &mut Node) {
    collection
        .as_mapping_mut()
        .into_iter()
        .for_each(|mapping| mapping.set_flow(false));
    collection
        .as_sequence_mut()
        .into_iter()
        .for_each(|sequence| sequence.set_flow(false));
}

/// Gives a scalar new text in its old style. It stays a string if it has quotes or a `!!str` tag,
/// or if the schema of its `resource` asks for a string. Otherwise it takes the type that the text
/// reads as.
///
/// Returns why a cluster would refuse the field now, if the text is new and that is known.
pub fn set_text(
    scalar: &mut Node,
    trail: Trail<'_>,
    text: &str,
    resource: &FieldType,
) -> Option<&'static str> {
    let field = resource.at(trail.0.steps());
    let refusal = field
        .refusal_of(text)
        .filter(|_| scalar.view().text() != Some(text));
    if !text.is_empty() && !has_string_tag(scalar.view()) && field.is_string() {
        scalar.set_string(text);
    } else {
        retype(scalar, trail, text);
    }
    refusal
}

/// Whether only a `!!str` tag keeps it a string, whatever its text.
pub fn has_string_tag(scalar: NodeRef<'_>) -> bool {
    scalar.tag() == Some(STRING_TAG) && scalar.style() == Some(Style::Plain)
}

/// As [`set_text`], for a resource without a schema: only labels and annotations are known to be
/// strings.
pub fn retype(scalar: &mut Node, trail: Trail<'_>, text: &str) {
    let old = scalar.view();
    let is_quoted = match (old.style(), old.text()) {
        (Some(style), _) => style != Style::Plain,
        // An earlier step made it, and it will get quotes if it needs them.
        (None, old_text) => {
            old.kind() == Kind::String
                && old_text.is_some_and(|old| Kind::of_plain(old) != Kind::String)
        }
    };
    // A new value loses the tag, so quotes take over its job for the next one.
    if text.is_empty() || has_string_tag(old) {
        scalar.set(Node::styled(text, Style::DoubleQuoted));
    } else if is_quoted || trail.is_label_or_annotation() {
        scalar.set_string(text);
    } else {
        scalar.set(Node::plain(text));
    }
}
