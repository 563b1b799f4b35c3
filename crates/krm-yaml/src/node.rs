//! A value that can be edited.

use std::fmt;
use std::sync::{Arc, LazyLock};

use crate::collection::Collection;
use crate::limits::{MAX_DEPTH, too_deep};
use crate::lookup::Keys;
use crate::overlay::{Overlay, Spot};
use crate::scalar::Scalar;
use crate::source::{SlotId, Source};
use crate::view::View;
use crate::{
    Document, Entry, Error, Input, Kind, Mapping, NodeRef, Path, Result, Sequence, Step, Style,
    quoting,
};

#[derive(Clone)]
pub(crate) enum Repr {
    Parsed(Arc<Source>, SlotId),
    Scalar(Arc<Scalar>),
    Mapping(Arc<Mapping>),
    Sequence(Arc<Sequence>),
    Overlay(Arc<Overlay>),
}

/// A YAML value. Read it through [`view`](Self::view).
///
/// It refers to its source text until it is edited, and an edit opens only the collections on the way. Clones share
/// all that neither has edited.
#[derive(Clone)]
pub struct Node(pub(crate) Repr);

impl Node {
    /// The value of a single document. Prefer [`Document::parse`] to keep what surrounds it.
    pub fn parse(input: impl Into<Input>) -> Result<Self> {
        Document::parse(input).map(|document| document.into_entry().into_value())
    }

    /// `null`.
    pub fn null() -> Self {
        // Every new key starts as null, so all share one.
        static NULL: LazyLock<Node> = LazyLock::new(|| Node::scalar("null", Kind::Null, None));
        NULL.clone()
    }

    /// A scalar of whatever type its text has without quotes: `12` is an integer, and `yes` stays bare. Text that
    /// cannot stand without quotes, or that a reader would refuse without them, is a string.
    /// Prefer `Node::from` for what must be a string.
    pub fn plain(text: &str) -> Self {
        if quoting::fits_plain(text, false) && !quoting::is_misread(text) {
            Self::scalar(text, Kind::of_plain(text), Some(Style::Plain))
        } else {
            text.into()
        }
    }

    /// A string in a style of your choice, or in one that can hold it.
    pub fn styled(text: impl Into<String>, style: Style) -> Self {
        Self::scalar(text, Kind::String, (style != Style::Plain).then_some(style))
    }

    pub(crate) fn scalar(text: impl Into<String>, kind: Kind, style: Option<Style>) -> Self {
        Self(Repr::Scalar(Arc::new(Scalar {
            text: text.into(),
            kind,
            style,
            replaces: None,
        })))
    }

    /// Reads it.
    #[inline]
    pub fn view(&self) -> NodeRef<'_> {
        NodeRef(match &self.0 {
            Repr::Parsed(source, id) => View::Parsed(source, *id),
            Repr::Scalar(scalar) => View::Scalar(scalar),
            Repr::Mapping(mapping) => View::Mapping(mapping),
            Repr::Sequence(sequence) => View::Sequence(sequence),
            Repr::Overlay(overlay) => View::Overlay(overlay),
        })
    }

    /// Whether it is a scalar with this text.
    #[inline]
    pub(crate) fn has_text(&self, text: &str) -> bool {
        match &self.0 {
            Repr::Parsed(source, id) => source.has_text(*id, text),
            Repr::Scalar(scalar) => scalar.text == text,
            _ => false,
        }
    }

    /// The value of a key: see [`NodeRef::get`].
    pub fn get(&self, key: &str) -> Option<NodeRef<'_>> {
        self.view().get(key)
    }

    /// The value at a path: see [`NodeRef::at`].
    pub fn at(&self, path: impl Into<Path>) -> Option<NodeRef<'_>> {
        self.view().at(path)
    }

    /// The value as a document of its own.
    pub fn to_yaml(&self) -> Result<String> {
        Document::new(self.clone()).to_yaml()
    }

    /// Replaces the value. An equal one changes nothing; a scalar keeps its anchor and, while it is a string, its
    /// quotes. Prefer [`update`](Self::update) to keep the comments inside a collection.
    pub fn set(&mut self, value: impl Into<Node>) {
        let value = value.into();
        let (old, new) = (self.view(), value.view());
        let is_same = match new.text() {
            Some(text) => old.kind() == new.kind() && (old.text() == Some(text) || new.is_null()),
            None => old == new,
        };
        if !is_same {
            self.replace(value);
        }
    }

    /// Makes it a string for every reader. Unlike [`set`](Self::set), it quotes a bare `on` or `no` that has the
    /// right text already, since Kubernetes would read a boolean.
    pub fn set_string(&mut self, text: &str) {
        let old = self.view();
        let is_bare = old.style() == Some(Style::Plain) && old.tag().is_none();
        if old.text().is_none() {
            *self = text.into();
        } else if old.as_str() != Some(text) || is_bare && quoting::is_ambiguous(text) {
            self.replace_scalar(text, Kind::String, quotes_of(old));
        }
    }

    fn replace(&mut self, value: Node) {
        let (old, new) = (self.view(), value.view());
        // A tagged scalar such as `!!binary` means more than its text.
        let (Some(text), Some(_), None) = (new.text(), old.text(), new.tag()) else {
            *self = value;
            return;
        };
        let style = match new.0 {
            View::Scalar(scalar) if scalar.style.is_some() => scalar.style,
            _ if new.kind() == Kind::String => quotes_of(old).or(quotes_of(new)),
            _ => None,
        };
        let is_omitted = new.is_null() && text.is_empty();
        let text = if is_omitted { "null" } else { text };
        self.replace_scalar(text, new.kind(), style);
    }

    /// The new scalar remembers the old one's place, and with it any anchor.
    fn replace_scalar(&mut self, text: &str, kind: Kind, style: Option<Style>) {
        let origin = self.view().origin();
        self.0 = Repr::Scalar(Arc::new(Scalar {
            text: text.to_owned(),
            kind,
            style,
            replaces: origin.map(|(source, id)| (source.clone(), id)),
        }));
    }

    fn open(&mut self) {
        let (Repr::Parsed(..) | Repr::Overlay(_)) = &self.0 else {
            return;
        };
        let node = self.view();
        if node.is_mapping() {
            self.0 = Repr::Mapping(Arc::new(Mapping(Collection::open(node), Keys::default())));
        } else if node.is_sequence() {
            self.0 = Repr::Sequence(Arc::new(Sequence(Collection::open(node))));
        }
    }

    /// Opens a mapping for editing. That alone changes nothing.
    pub fn as_mapping_mut(&mut self) -> Option<&mut Mapping> {
        self.open();
        match &mut self.0 {
            Repr::Mapping(mapping) => Some(Arc::make_mut(mapping)),
            _ => None,
        }
    }

    /// Opens a sequence for editing. That alone changes nothing.
    pub fn as_sequence_mut(&mut self) -> Option<&mut Sequence> {
        self.open();
        match &mut self.0 {
            Repr::Sequence(sequence) => Some(Arc::make_mut(sequence)),
            _ => None,
        }
    }

    /// Opens a mapping for editing. Null becomes an empty one, and anything else is an error.
    pub fn make_mapping(&mut self) -> Result<&mut Mapping> {
        self.require(Kind::Mapping, || Mapping::new().into())?;
        self.as_mapping_mut()
            .ok_or_else(|| Error::new("expected a map"))
    }

    /// Opens a sequence for editing. Null becomes an empty one, and anything else is an error.
    pub fn make_sequence(&mut self) -> Result<&mut Sequence> {
        self.require(Kind::Sequence, || Sequence::new().into())?;
        self.as_sequence_mut()
            .ok_or_else(|| Error::new("expected a list"))
    }

    fn require(&mut self, kind: Kind, empty: fn() -> Node) -> Result<()> {
        match self.view().kind() {
            Kind::Null => *self = empty(),
            found if found != kind => return Err(self.view().mismatch(kind)),
            _ => {}
        }
        Ok(())
    }

    /// The value of a key, to edit.
    pub fn get_mut(&mut self, key: &str) -> Option<&mut Node> {
        match self.spot_of_key(key) {
            Some(Spot::NewKey) if self.get(key).is_none() => None,
            Some(spot) => self.spot_mut(spot, key, || key.into()),
            None => self.as_mapping_mut()?.get_mut(key),
        }
    }

    fn element_mut(&mut self, index: usize) -> Option<&mut Node> {
        match self.spot_of_element(index) {
            Some(spot) => self.spot_mut(spot, "", Node::null),
            None => self.as_sequence_mut()?.get_mut(index),
        }
    }

    /// The value of a key, which is added last as null if it is absent. Null becomes a mapping first,
    /// and any other value is an error.
    ///
    /// The key is a node so that many mappings can share it. Prefer [`make_at`](Self::make_at) otherwise.
    pub fn make_field(&mut self, key: &Node) -> Result<&mut Node> {
        let text = key.view().text();
        let text = text.ok_or_else(|| key.view().mismatch("a scalar as the key"))?;
        self.field_or_null(text, || key.clone())
    }

    fn field_or_null(&mut self, key: &str, new_key: impl FnOnce() -> Node) -> Result<&mut Node> {
        match self.spot_of_key(key) {
            Some(spot) => {
                (self.spot_mut(spot, key, new_key)).ok_or_else(|| Error::new("expected a map"))
            }
            None => Ok(self.make_mapping()?.get_or_insert_as(key, new_key)),
        }
    }

    /// The value at a path, to edit. Prefer [`make_at`](Self::make_at) to create it.
    pub fn at_mut(&mut self, path: impl Into<Path>) -> Option<&mut Node> {
        let path = path.into();
        path.steps().iter().try_fold(self, |node, step| match step {
            Step::Key(key) => node.get_mut(key),
            Step::Index(index) => node.element_mut(*index),
        })
    }

    /// The entry at a path, to edit its comments.
    pub fn entry_at_mut(&mut self, path: impl Into<Path>) -> Option<&mut Entry> {
        let mut parent = path.into();
        match (parent.pop()?, self.at_mut(parent)?) {
            (Step::Key(key), parent) => parent.as_mapping_mut()?.entry_mut(&key),
            (Step::Index(index), parent) => parent.as_sequence_mut()?.entries_mut().get_mut(index),
        }
    }

    /// The value at a path, created as null if it is absent. What is absent or null on the way becomes a mapping or a
    /// sequence, and an index just past the end appends. After an error nothing has changed.
    pub fn make_at(&mut self, path: impl Into<Path>) -> Result<&mut Node> {
        self.make_along(path.into().steps())
    }

    /// As [`make_at`](Self::make_at), for a path that you keep. It saves a copy of that path.
    pub fn make_along(&mut self, steps: &[Step]) -> Result<&mut Node> {
        // Along keys alone, all that can fail comes before anything is created.
        if steps.len() > MAX_DEPTH || steps.iter().any(|step| matches!(step, Step::Index(_))) {
            self.check_creatable(steps)?;
        }
        let mut node = self;
        for (depth, step) in steps.iter().enumerate() {
            let next = match step {
                Step::Key(key) => node.field_or_null(key, || key.into()),
                Step::Index(index) => node.element_or_null(*index),
            };
            node = next.map_err(|error| error.under(&steps[..depth]))?;
        }
        Ok(node)
    }

    fn element_or_null(&mut self, index: usize) -> Result<&mut Node> {
        if self.view().item(index).is_none() {
            self.make_sequence()?.push(Node::null());
        }
        self.element_mut(index)
            .ok_or_else(|| Error::new("expected a list"))
    }

    fn check_creatable(&self, steps: &[Step]) -> Result<()> {
        if steps.len() > MAX_DEPTH {
            return Err(too_deep());
        }
        let mut next = Some(self.view());
        for (depth, step) in steps.iter().enumerate() {
            let node = next.filter(|node| !node.is_null());
            let length = || node.map_or(0, NodeRef::len);
            let fault = match (step, node) {
                (Step::Key(_), Some(node)) if !node.is_mapping() => node.mismatch(Kind::Mapping),
                (Step::Index(_), Some(node)) if !node.is_sequence() => {
                    node.mismatch(Kind::Sequence)
                }
                (Step::Index(index), _) if *index > length() => Error::new(format!(
                    "index {index} is past the end of a list of {}",
                    length()
                ))
                .located(|| node?.position()),
                _ => {
                    next = node.and_then(|node| node.step(step));
                    continue;
                }
            };
            return Err(fault.under(&steps[..depth]));
        }
        Ok(())
    }

    /// Sets the value at a path: [`make_at`](Self::make_at), then [`set`](Self::set).
    pub fn set_at(&mut self, path: impl Into<Path>, value: impl Into<Node>) -> Result<()> {
        self.make_at(path).map(|node| node.set(value))
    }

    /// Removes the entry at a path, with its comments.
    pub fn remove_at(&mut self, path: impl Into<Path>) -> Option<Entry> {
        let mut parent = path.into();
        match (parent.pop()?, self.at_mut(parent)?) {
            (Step::Key(key), parent) => parent.as_mapping_mut()?.remove(&key),
            (Step::Index(index), parent) => {
                let entries = parent.as_sequence_mut()?.entries_mut();
                (index < entries.len()).then(|| entries.remove(index))
            }
        }
    }
}

fn quotes_of(node: NodeRef<'_>) -> Option<Style> {
    node.style().filter(|&style| style != Style::Plain)
}

impl Default for Node {
    fn default() -> Self {
        Self::null()
    }
}

impl fmt::Debug for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.view().fmt(f)
    }
}
