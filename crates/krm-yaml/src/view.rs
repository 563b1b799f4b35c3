//! Reading a value, whether it lies in its source or was made by code.

use std::collections::HashSet;
use std::fmt;
use std::sync::Arc;

use crate::collection::Collection;
use crate::entry::Entries;
use crate::fields::Fields;
use crate::lookup::{KeySlots, bit_of_key};
use crate::node::Repr;
use crate::overlay::{Overlay, OverlayContents};
use crate::scalar::{self, Scalar};
use crate::source::{Children, Shape, SlotId, Source};
use crate::{Entry, EntryRef, Error, Kind, Mapping, Node, Path, Position, Sequence, Step, Style};

#[derive(Clone, Copy)]
pub(crate) enum View<'a> {
    Parsed(&'a Arc<Source>, SlotId),
    Scalar(&'a Arc<Scalar>),
    Mapping(&'a Arc<Mapping>),
    Sequence(&'a Arc<Sequence>),
    Overlay(&'a Arc<Overlay>),
}

/// A value to read. It follows aliases and merge keys, and of duplicate keys it takes the last.
///
/// Two values are equal when their data is: comments, quoting, the spelling of numbers and the order of keys
/// play no part.
#[derive(Clone, Copy)]
pub struct NodeRef<'a>(pub(crate) View<'a>);

impl<'a> NodeRef<'a> {
    #[inline]
    pub(crate) fn parsed(source: &'a Arc<Source>, id: SlotId) -> Self {
        Self(View::Parsed(source, id))
    }

    #[inline]
    pub(crate) fn resolved(self) -> View<'a> {
        match self.0 {
            View::Parsed(source, id) => View::Parsed(source, source.resolve(id)),
            other => other,
        }
    }

    pub(crate) fn opened(self) -> Option<&'a Collection> {
        match self.0 {
            View::Mapping(mapping) => Some(&mapping.0),
            View::Sequence(sequence) => Some(&sequence.0),
            _ => None,
        }
    }

    /// The slot that it is, was opened from, or replaced. That may be an alias.
    pub(crate) fn origin(self) -> Option<(&'a Arc<Source>, SlotId)> {
        let origin = match self.0 {
            View::Parsed(source, id) => return Some((source, id)),
            View::Overlay(overlay) => return Some((&overlay.source, overlay.id)),
            View::Scalar(scalar) => &scalar.replaces,
            _ => &self.opened()?.origin,
        };
        origin.as_ref().map(|(source, id)| (source, *id))
    }

    /// As [`origin`](Self::origin), but for an alias its target.
    pub(crate) fn resolved_origin(self) -> Option<(&'a Arc<Source>, SlotId)> {
        let (source, id) = self.origin()?;
        Some((source, source.resolve(id)))
    }

    /// A value of your own, with the same text. Nothing is copied.
    pub fn to_node(self) -> Node {
        Node(match self.0 {
            View::Parsed(source, id) => Repr::Parsed(source.clone(), id),
            View::Scalar(scalar) => Repr::Scalar(scalar.clone()),
            View::Mapping(mapping) => Repr::Mapping(mapping.clone()),
            View::Sequence(sequence) => Repr::Sequence(sequence.clone()),
            View::Overlay(overlay) => Repr::Overlay(overlay.clone()),
        })
    }

    /// Its type.
    pub fn kind(self) -> Kind {
        match self.resolved() {
            View::Scalar(scalar) => scalar.kind,
            View::Mapping(_) => Kind::Mapping,
            View::Sequence(_) => Kind::Sequence,
            View::Overlay(overlay) if overlay.is_mapping() => Kind::Mapping,
            View::Overlay(_) => Kind::Sequence,
            View::Parsed(source, id) => {
                let shape = source.slot(id).shape;
                match (source.scalar_text(id), source.tag(id)) {
                    (None, _) if shape.is_mapping() => Kind::Mapping,
                    (None, _) => Kind::Sequence,
                    (Some(text), Some(tag)) => Kind::of_tagged(&tag.name, text),
                    (Some(text), None) if matches!(shape, Shape::Plain | Shape::Omitted) => {
                        Kind::of_plain(text)
                    }
                    _ => Kind::String,
                }
            }
        }
    }

    /// Whether it is null.
    #[inline]
    pub fn is_null(self) -> bool {
        let may_be_null = |text: &str| matches!(text, "" | "~" | "null" | "Null" | "NULL");
        self.text().is_some_and(may_be_null) && self.kind() == Kind::Null
    }

    /// Whether it is a mapping.
    #[inline]
    pub fn is_mapping(self) -> bool {
        match self.resolved() {
            View::Parsed(source, id) => source.slot(id).shape.is_mapping(),
            View::Overlay(overlay) => overlay.is_mapping(),
            view => matches!(view, View::Mapping(_)),
        }
    }

    /// Whether it is a sequence.
    #[inline]
    pub fn is_sequence(self) -> bool {
        match self.resolved() {
            View::Parsed(source, id) => source.slot(id).shape.is_sequence(),
            View::Overlay(overlay) => !overlay.is_mapping(),
            view => matches!(view, View::Sequence(_)),
        }
    }

    /// The text of any scalar, without quotes: `1.10` gives `1.10`. Prefer [`as_str`](Self::as_str) when only a
    /// string will do.
    #[inline(always)]
    pub fn text(self) -> Option<&'a str> {
        match self.resolved() {
            View::Parsed(source, id) => source.scalar_text(id),
            View::Scalar(scalar) => Some(&scalar.text),
            _ => None,
        }
    }

    fn text_of(self, kind: Kind) -> Option<&'a str> {
        self.text().filter(|_| self.kind() == kind)
    }

    /// Its value if it is a string. Prefer [`text`](Self::text) when a number or boolean should count as text.
    pub fn as_str(self) -> Option<&'a str> {
        self.text_of(Kind::String)
    }

    /// Its value if it is a boolean.
    pub fn as_bool(self) -> Option<bool> {
        scalar::parse_bool(self.text_of(Kind::Bool)?)
    }

    /// As [`as_bool`](Self::as_bool), but a bare `yes`, `no`, `on`, `off`, `y` or `n` counts too, as it does for kubectl.
    pub fn as_yaml_1_1_bool(self) -> Option<bool> {
        match self
            .text()
            .filter(|_| self.style() == Some(Style::Plain) && self.tag().is_none())
        {
            Some("y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON") => Some(true),
            Some("n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF") => Some(false),
            _ => self.as_bool(),
        }
    }

    /// Its value if it is an integer. Every integer fits.
    pub fn as_i128(self) -> Option<i128> {
        scalar::parse_int(self.text_of(Kind::Int)?)
    }

    /// Its value if it is an integer that fits.
    pub fn as_i64(self) -> Option<i64> {
        self.as_i128()?.try_into().ok()
    }

    /// Its value if it is any number.
    pub fn as_f64(self) -> Option<f64> {
        let text = self
            .text()
            .filter(|_| matches!(self.kind(), Kind::Int | Kind::Float))?;
        scalar::parse_int(text)
            .map(|int| int as f64)
            .or_else(|| scalar::parse_float(text))
    }

    /// The value of a key, if this is a mapping that has it. Keys match by their text.
    pub fn get(self, key: &str) -> Option<NodeRef<'a>> {
        self.get_constant(key)
    }

    /// As [`get`](Self::get). It is compiled into its caller, which halves the work for a constant key.
    #[doc(hidden)]
    #[inline(always)]
    pub fn get_constant(self, key: &str) -> Option<NodeRef<'a>> {
        let Some((source, keys, overlay)) = self.simple_keys() else {
            return self.get_from_any(key);
        };
        match (source.simple_value(keys, key), overlay) {
            (Some(slot), None) => Some(Self::parsed(source, slot)),
            (Some(slot), Some(overlay)) => Some(overlay.value(slot)),
            (None, _) => overlay?.added_value(key),
        }
    }

    /// Nearly every mapping has simple keys, and those are read without the general rules.
    #[inline(always)]
    pub(crate) fn simple_keys(
        self,
    ) -> Option<(&'a Arc<Source>, KeySlots<'a>, Option<&'a Overlay>)> {
        match self.0 {
            View::Parsed(source, id) => Some((source, source.simple_keys(id)?, None)),
            View::Overlay(overlay) => Some((
                &overlay.source,
                overlay.source.simple_keys(overlay.id)?,
                Some(overlay),
            )),
            _ => None,
        }
    }

    #[inline(never)]
    fn get_from_any(self, key: &str) -> Option<NodeRef<'a>> {
        match self.resolved() {
            View::Mapping(mapping) => mapping.get(key),
            _ if key == "<<" => self.get_merge_like(),
            View::Parsed(source, id) if source.slot(id).shape.is_mapping() => {
                match source.last_value(id, key) {
                    Some(value) => Some(Self::parsed(source, value)),
                    None if source.may_merge => self.get_inherited(key),
                    None => None,
                }
            }
            View::Overlay(overlay) => overlay.get(key),
            _ => None,
        }
    }

    /// The value of a `<<` that merges nothing, and so is an ordinary key.
    #[cold]
    fn get_merge_like(self) -> Option<NodeRef<'a>> {
        self.written_pairs()
            .filter(|&(name, value)| name.text() == Some("<<") && !is_merge(name, value))
            .last()
            .map(|(_, value)| value)
            .or_else(|| self.get_inherited("<<"))
    }

    pub(crate) fn get_inherited(self, key: &str) -> Option<NodeRef<'a>> {
        match self.resolved() {
            View::Mapping(mapping) => mapping.inherited(key),
            View::Parsed(source, id) if self.is_mapping() => {
                source.keys_named(id, "<<").into_iter().find_map(|name| {
                    let value = Self::parsed(source, source.after(name));
                    is_merge(Self::parsed(source, name), value).then(|| value.get_merged(key))?
                })
            }
            // A mapping with a `<<` never gets an overlay.
            _ => None,
        }
    }

    /// What the value of a `<<` supplies for a key.
    pub(crate) fn get_merged(self, key: &str) -> Option<NodeRef<'a>> {
        merged_mappings(self).find_map(|mapping| mapping.get(key))
    }

    /// The element at an index, if this is a sequence that long. Prefer [`items`](Self::items) in a loop.
    pub fn item(self, index: usize) -> Option<NodeRef<'a>> {
        match self.resolved() {
            View::Sequence(sequence) => Some(sequence.entries().get(index)?.value().view()),
            View::Parsed(source, id) if self.is_sequence() => {
                Some(Self::parsed(source, source.element(id, index)?))
            }
            View::Overlay(_) => self.items().nth(index),
            _ => None,
        }
    }

    /// The value at a path, if it is there.
    pub fn at(self, path: impl Into<Path>) -> Option<NodeRef<'a>> {
        self.follow(path.into().steps())
    }

    /// As [`at`](Self::at), for a path that you keep. It saves a copy of that path.
    pub fn follow(self, steps: &[Step]) -> Option<NodeRef<'a>> {
        steps.iter().try_fold(self, NodeRef::step)
    }

    pub(crate) fn step(self, step: &Step) -> Option<NodeRef<'a>> {
        match step {
            Step::Key(key) => self.get(key),
            Step::Index(index) => self.item(*index),
        }
    }

    /// The elements of a sequence; nothing for any other value.
    pub fn items(self) -> impl Iterator<Item = NodeRef<'a>> + Clone {
        self.contents(self.is_sequence()).map(|(_, value)| value)
    }

    /// The keys and values of a mapping as data: each key once, and inherited ones in the place of their `<<`.
    /// Nothing for any other value. Prefer [`entries`](Self::entries) for comments and for the text as written.
    pub fn pairs(self) -> std::vec::IntoIter<(NodeRef<'a>, NodeRef<'a>)> {
        if !self.is_mapping() {
            return Vec::new().into_iter();
        }
        // Most mappings fit, so the list need not grow.
        let mut written = Vec::with_capacity(8);
        for pair in self.written_pairs() {
            written.push(pair);
        }
        if !has_repeats_or_merges(&written) {
            return written.into_iter();
        }
        let mut seen = HashSet::new();
        let mut is_unseen = |key: NodeRef<'a>| key.text().is_none_or(|text| seen.insert(text));
        // Of duplicate keys the last counts, so they are read from the end.
        written.reverse();
        written.retain(|&(key, value)| is_merge(key, value) || is_unseen(key));
        let mut pairs = Vec::new();
        for (key, value) in written.into_iter().rev() {
            if is_merge(key, value) {
                let inherited = merged_mappings(value).flat_map(NodeRef::pairs);
                pairs.extend(inherited.filter(|&(key, _)| is_unseen(key)));
            } else {
                pairs.push((key, value));
            }
        }
        pairs.into_iter()
    }

    /// As [`pairs`](Self::pairs), with each key as its text, and quicker. A key that is no scalar is left out.
    #[inline]
    pub fn fields(self) -> impl Iterator<Item = (&'a str, NodeRef<'a>)> {
        Fields::of(self)
    }

    /// The entries of a mapping or sequence as they are written, with their comments: duplicate keys and `<<` too.
    pub fn entries(self) -> impl Iterator<Item = EntryRef<'a>> + Clone {
        Entries::of(self)
    }

    /// The entry, with its comments, that a mapping has for a key. An inherited key has none.
    pub fn entry(self, key: &str) -> Option<EntryRef<'a>> {
        self.entries().filter(|entry| entry.has_key(key)).last()
    }

    /// The number of elements or distinct keys; 0 for a scalar.
    pub fn len(self) -> usize {
        match self.0 {
            View::Sequence(sequence) => sequence.len(),
            _ if self.is_mapping() => self.pairs().len(),
            _ => self.items().count(),
        }
    }

    /// Whether it has no elements or keys.
    pub fn is_empty(self) -> bool {
        if self.is_mapping() {
            self.written_pairs().all(|(key, value)| {
                is_merge(key, value) && merged_mappings(value).all(NodeRef::is_empty)
            })
        } else {
            self.items().next().is_none()
        }
    }

    /// How a scalar is written; `None` for a collection, and for a new scalar whose style is still open.
    pub fn style(self) -> Option<Style> {
        match self.resolved() {
            View::Scalar(scalar) => scalar.style,
            View::Parsed(source, id) => match source.slot(id).shape {
                Shape::Plain | Shape::Omitted => Some(Style::Plain),
                Shape::SingleQuoted => Some(Style::SingleQuoted),
                Shape::DoubleQuoted => Some(Style::DoubleQuoted),
                Shape::Literal => Some(Style::Literal),
                Shape::Folded => Some(Style::Folded),
                _ => None,
            },
            _ => None,
        }
    }

    /// Whether it is a collection written in brackets, as all of JSON is.
    pub fn is_flow(self) -> bool {
        match self.resolved() {
            View::Parsed(source, id) => {
                source.slot(id).shape.is_collection() && source.slot(id).shape.is_inline()
            }
            _ => self.opened().is_some_and(|collection| collection.is_flow),
        }
    }

    /// Whether it is written as `*name`.
    #[inline]
    pub fn is_alias(self) -> bool {
        matches!(self.0, View::Parsed(source, id) if source.slot(id).shape == Shape::Alias)
    }

    /// Whether both are one unedited value of one input, and so have the same text.
    pub fn is_same_node(self, other: NodeRef<'_>) -> bool {
        matches!(other.settled().0, View::Parsed(source, id) if self.settled().is_slot(source, id))
    }

    /// Whether code made or changed it. Opening a collection is no change.
    pub fn is_edited(self) -> bool {
        !matches!(self.settled().0, View::Parsed(..))
    }

    /// Its anchor's name.
    pub fn anchor(self) -> Option<&'a str> {
        self.origin().and_then(|(source, id)| source.anchor(id))
    }

    /// Its tag in full, such as `tag:yaml.org,2002:binary` or `!Ref`.
    pub fn tag(self) -> Option<&'a str> {
        let (source, id) = match self.0 {
            View::Scalar(_) => return None,
            _ => self.resolved_origin()?,
        };
        Some(&source.tag(id)?.name)
    }

    /// Where it starts in its input. The first call indexes the lines of that input.
    pub fn position(self) -> Option<Position> {
        self.origin()
            .map(|(source, id)| source.position(source.slot(id).start()))
    }

    /// The name of the input that it came from.
    pub fn source_name(self) -> Option<&'a str> {
        self.origin()?.0.name.as_deref()
    }

    /// An error at this value's position: "expected a map, found a string".
    pub fn mismatch(self, expected: impl fmt::Display) -> Error {
        Error::new(format!("expected {expected}, found {}", self.kind()))
            .located(|| self.position())
    }

    pub(crate) fn written_pairs(self) -> impl Iterator<Item = (NodeRef<'a>, NodeRef<'a>)> {
        self.contents(self.is_mapping())
            .filter_map(|(key, value)| Some((key?, value)))
    }

    fn contents(self, wanted: bool) -> Contents<'a> {
        match self.resolved() {
            View::Parsed(source, id) if wanted => Contents::Parsed {
                source,
                children: source.children(id),
                keyed: source.slot(id).shape.is_mapping(),
            },
            View::Overlay(overlay) if wanted => Contents::Overlay(overlay.contents()),
            _ if wanted && let Some(open) = self.opened() => Contents::Opened(open.entries.iter()),
            _ => Contents::Opened([].iter()),
        }
    }
}

/// The keys and values of a collection, without the cost of finding their layout.
#[derive(Clone)]
enum Contents<'a> {
    Parsed {
        source: &'a Arc<Source>,
        children: Children<'a>,
        keyed: bool,
    },
    Opened(std::slice::Iter<'a, Entry>),
    Overlay(OverlayContents<'a>),
}

impl<'a> Iterator for Contents<'a> {
    type Item = (Option<NodeRef<'a>>, NodeRef<'a>);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        match self {
            Self::Parsed {
                source,
                children,
                keyed,
            } => {
                let key = if *keyed {
                    Some(NodeRef::parsed(source, children.next()?))
                } else {
                    None
                };
                Some((key, NodeRef::parsed(source, children.next()?)))
            }
            Self::Opened(entries) => entries
                .next()
                .map(|entry| (entry.key(), entry.value().view())),
            Self::Overlay(contents) => contents.next(),
        }
    }
}

/// Whether the pair is a `<<` that merges a mapping, or a list of them.
pub(crate) fn is_merge(key: NodeRef<'_>, value: NodeRef<'_>) -> bool {
    key.text() == Some("<<")
        && matches!(key.0, View::Parsed(source, id) if source.slot(id).shape == Shape::Plain)
        && key
            .tag()
            .is_none_or(|tag| tag.strip_prefix(scalar::CORE_TAG_PREFIX) == Some("merge"))
        && (value.is_mapping() || value.is_sequence() && value.items().all(NodeRef::is_mapping))
}

fn merged_mappings(value: NodeRef<'_>) -> impl Iterator<Item = NodeRef<'_>> {
    value
        .is_mapping()
        .then_some(value)
        .into_iter()
        .chain(value.items())
}

/// True for any long mapping, for which hashing is quicker than this check.
fn has_repeats_or_merges(pairs: &[(NodeRef<'_>, NodeRef<'_>)]) -> bool {
    // A key is compared with the earlier ones only if one of them has its bit.
    let mut seen = 0_u64;
    pairs.len() > 12
        || pairs.iter().enumerate().any(|(index, (key, _))| {
            let text = key.text();
            let bytes = text.unwrap_or_default().as_bytes();
            let bit = bit_of_key(bytes.len(), *bytes.first().unwrap_or(&0));
            let may_repeat = seen & bit != 0;
            seen |= bit;
            text == Some("<<")
                || may_repeat && pairs[..index].iter().any(|(key, _)| key.text() == text)
        })
}

impl fmt::Debug for NodeRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.kind(), self.text()) {
            (Kind::Null, _) => f.write_str("null"),
            (Kind::String, Some(text)) => text.fmt(f),
            (_, Some(text)) => f.write_str(text),
            (Kind::Mapping, None) => f.debug_map().entries(self.pairs()).finish(),
            (_, None) => f.debug_list().entries(self.items()).finish(),
        }
    }
}
