//! A value with its key and its comments.

use std::fmt;
use std::sync::Arc;

use crate::layout::{Layout, Layouts, Place};
use crate::overlay::{Added, Overlay};
use crate::source::{SlotId, Source};
use crate::view::{View, is_merge};
use crate::{Node, NodeRef, quoting, text};

/// Comments set by code. `None` keeps what the source has.
#[derive(Clone, Debug, Default)]
pub(crate) struct Comments {
    pub(crate) head: Option<Vec<String>>,
    pub(crate) line: Option<Option<String>>,
}

/// Why an entry of a mapping may be left out of the output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Own,
    /// Copied from a `<<` so that it can be edited. It is written only if it was.
    Inherited,
    /// An earlier duplicate of a key that was handed out for editing. It is written only if that key was not edited.
    Shadowed,
}

/// A field of a mapping, an element of a sequence or the root of a document: a value with its comments and layout.
///
/// An entry owns the comments and blank lines above it and the comment on its line. They stay when its value is
/// replaced, and go along when it is moved, even to another document.
#[derive(Clone)]
pub struct Entry {
    pub(crate) key: Option<Node>,
    pub(crate) value: Node,
    pub(crate) origin: Option<(Arc<Source>, Place)>,
    pub(crate) comments: Option<Box<Comments>>,
    pub(crate) role: Role,
}

impl Entry {
    /// An entry with no key and no comments.
    pub fn new(value: impl Into<Node>) -> Self {
        Self {
            key: None,
            value: value.into(),
            origin: None,
            comments: None,
            role: Role::Own,
        }
    }

    /// The same entry under another key.
    #[must_use]
    pub fn with_key(mut self, key: impl Into<Node>) -> Self {
        self.key = Some(key.into());
        self
    }

    /// Reads it, comments included.
    #[inline]
    pub fn view(&self) -> EntryRef<'_> {
        EntryRef {
            key: self.key(),
            value: self.value.view(),
            layout: self.origin.as_ref().map(|(source, place)| Layout {
                source,
                place: *place,
            }),
            comments: self.comments.as_deref(),
        }
    }

    /// Its key, in a mapping.
    #[inline]
    pub fn key(&self) -> Option<NodeRef<'_>> {
        self.key.as_ref().map(Node::view)
    }

    /// Its value.
    #[inline]
    pub fn value(&self) -> &Node {
        &self.value
    }

    /// Its value, to edit.
    pub fn value_mut(&mut self) -> &mut Node {
        &mut self.value
    }

    /// Its value, without the key and the comments.
    pub fn into_value(self) -> Node {
        self.value
    }

    /// Whether code has changed its comments.
    pub fn has_new_comments(&self) -> bool {
        self.comments.is_some()
    }

    /// Sets or removes the comment on its line. A missing `#` is added, and line breaks become spaces.
    /// A JSON document has no comments, so there it is not written.
    pub fn set_line_comment(&mut self, comment: Option<&str>) {
        let comment = comment.map(as_comment);
        if self.view().line_comment() != comment.as_deref() {
            self.comments.get_or_insert_default().line = Some(comment);
        }
    }

    /// Sets or removes the comment lines above it. A missing `#` is added to each line.
    pub fn set_head_comment(&mut self, comment: Option<&str>) {
        let lines: Vec<String> = comment
            .into_iter()
            .flat_map(str::lines)
            .map(as_comment)
            .collect();
        if !self.view().head_lines().eq(&lines) {
            self.comments.get_or_insert_default().head = Some(lines);
        }
    }
}

fn as_comment(line: &str) -> String {
    let line = line.replace(|c| c == '\n' || quoting::needs_escape(c), " ");
    if line.starts_with('#') {
        line
    } else {
        format!("# {line}").trim_end().to_owned()
    }
}

impl fmt::Debug for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.view().fmt(f)
    }
}

/// An [`Entry`] to read.
#[derive(Clone, Copy)]
pub struct EntryRef<'a> {
    pub(crate) key: Option<NodeRef<'a>>,
    pub(crate) value: NodeRef<'a>,
    pub(crate) layout: Option<Layout<'a>>,
    pub(crate) comments: Option<&'a Comments>,
}

impl<'a> EntryRef<'a> {
    pub(crate) fn bare(key: Option<NodeRef<'a>>, value: NodeRef<'a>) -> Self {
        Self {
            key,
            value,
            layout: None,
            comments: None,
        }
    }

    pub(crate) fn parsed(layout: Layout<'a>) -> Self {
        let node = |id| NodeRef::parsed(layout.source, id);
        Self {
            key: layout.key().map(node),
            value: node(layout.value()),
            layout: Some(layout),
            comments: None,
        }
    }

    /// Its key, in a mapping.
    #[inline]
    pub fn key(self) -> Option<NodeRef<'a>> {
        self.key
    }

    /// Its value.
    #[inline]
    pub fn value(self) -> NodeRef<'a> {
        self.value
    }

    /// Whether it is a `<<` that merges other mappings into its own.
    pub fn is_merge(self) -> bool {
        self.key.is_some_and(|key| is_merge(key, self.value))
    }

    /// The comment on its line, from the `#`: after a scalar or a flow collection, after a block scalar's header,
    /// or after the key of a block collection.
    pub fn line_comment(self) -> Option<&'a str> {
        match self.comments.and_then(|comments| comments.line.as_ref()) {
            Some(set) => set.as_deref(),
            None => self.layout?.line_comment().map(text::trim_start),
        }
    }

    /// The comment lines above it, each from its `#`. For an element or a root, those above its first key too.
    pub fn head_comment(self) -> Option<String> {
        if self.comments.is_none() && !self.layout?.may_have_head_comment() {
            return None;
        }
        let lines: Vec<&str> = self.head_lines().collect();
        (!lines.is_empty()).then(|| lines.join("\n"))
    }

    /// An entry of your own, with the same text.
    pub fn to_entry(self) -> Entry {
        Entry {
            key: self.key.map(NodeRef::to_node),
            value: self.value.to_node(),
            origin: self
                .layout
                .map(|layout| (layout.source.clone(), layout.place)),
            comments: self.comments.cloned().map(Box::new),
            role: Role::Own,
        }
    }

    /// Whether code has set or removed the comment lines above it.
    pub(crate) fn sets_head(self) -> bool {
        self.comments.is_some_and(|set| set.head.is_some())
    }

    /// Whether code has set or removed the comment on its line.
    pub(crate) fn sets_line(self) -> bool {
        self.comments.is_some_and(|set| set.line.is_some())
    }

    pub(crate) fn head_lines(self) -> impl Iterator<Item = &'a str> {
        let set = self.comments.and_then(|comments| comments.head.as_ref());
        let written = self
            .layout
            .filter(|_| set.is_none())
            .into_iter()
            .flat_map(Layout::head_comments);
        set.into_iter().flatten().map(String::as_str).chain(written)
    }

    pub(crate) fn has_key(self, key: &str) -> bool {
        self.key.and_then(NodeRef::text) == Some(key) && !self.is_merge()
    }

    pub(crate) fn has_original_key(self) -> bool {
        self.layout
            .is_some_and(|layout| match (self.key, layout.key()) {
                (Some(key), Some(id)) => key.is_slot(layout.source, id),
                (key, id) => key.is_none() && id.is_none(),
            })
    }

    /// Whether its source text still says what it holds.
    pub(crate) fn is_untouched(self) -> bool {
        let has_old_value = |layout| self.value.settled().is_value_of(layout);
        self.comments.is_none() && self.has_original_key() && self.layout.is_some_and(has_old_value)
    }
}

impl NodeRef<'_> {
    pub(crate) fn is_slot(self, source: &Arc<Source>, id: SlotId) -> bool {
        matches!(self.0, View::Parsed(own, own_id) if own_id == id && Arc::ptr_eq(own, source))
    }

    /// Whether it is the value that the entry had, unedited.
    pub(crate) fn is_value_of(self, layout: Layout<'_>) -> bool {
        self.is_slot(layout.source, layout.value())
    }

    /// Whether it is the value in a slot, or was opened from that value or replaced it.
    pub(crate) fn came_from(self, source: &Arc<Source>, id: SlotId) -> bool {
        self.origin()
            .is_some_and(|(own, own_id)| own_id == id && Arc::ptr_eq(own, source))
    }
}

impl fmt::Debug for EntryRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.key {
            Some(key) => write!(f, "{key:?}: {:?}", self.value),
            None => self.value.fmt(f),
        }
    }
}

/// The entries of a collection that will be written.
#[derive(Clone)]
pub(crate) enum Entries<'a> {
    Parsed(Layouts<'a>),
    Overlay(&'a Overlay, Layouts<'a>, Added<'a>),
    Opened {
        parent: NodeRef<'a>,
        rest: std::slice::Iter<'a, Entry>,
    },
}

impl<'a> Entries<'a> {
    pub(crate) fn of(parent: NodeRef<'a>) -> Self {
        match parent.resolved() {
            View::Parsed(source, id) if source.slot(id).shape.is_collection() => {
                Self::Parsed(Layouts::of(source, id))
            }
            View::Overlay(overlay) => {
                let layouts = Layouts::of(&overlay.source, overlay.id);
                Self::Overlay(overlay, layouts, overlay.added())
            }
            _ => Self::Opened {
                parent,
                rest: parent.opened().map_or(&[][..], |open| &open.entries).iter(),
            },
        }
    }
}

impl<'a> Iterator for Entries<'a> {
    type Item = EntryRef<'a>;

    fn next(&mut self) -> Option<EntryRef<'a>> {
        match self {
            Self::Parsed(layouts) => layouts.next().map(EntryRef::parsed),
            Self::Overlay(overlay, layouts, added) => Some(match layouts.next() {
                Some(layout) => EntryRef {
                    value: overlay.value(layout.value()),
                    ..EntryRef::parsed(layout)
                },
                None => added
                    .next()
                    .map(|(key, value)| EntryRef::bare(Some(key), value))?,
            }),
            Self::Opened { parent, rest } => rest
                .find(|entry| is_written(entry, *parent))
                .map(Entry::view),
        }
    }
}

fn is_written(entry: &Entry, parent: NodeRef<'_>) -> bool {
    let key = match (entry.role, &entry.key) {
        (Role::Own, _) | (_, None) => return true,
        (_, Some(key)) => key.view().text().unwrap_or_default(),
    };
    if entry.role == Role::Inherited {
        return entry.comments.is_some() || parent.get_inherited(key) != Some(entry.value.view());
    }
    let View::Mapping(mapping) = parent.0 else {
        return true;
    };
    let last = mapping.position(key).map(|last| &mapping.entries()[last]);
    last.is_none_or(|last| std::ptr::eq(last, entry) || last.view().is_untouched())
}
