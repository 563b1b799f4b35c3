//! The syntax of a field path, and reading the one field that it names.

use std::fmt;
use std::sync::OnceLock;

use krm_gocompat::{PatternError, Regex};
use krm_yaml::{NodeRef, Path};

/// Many paths can miss in one large map, and each miss looks for a key that is spelt alike.
const MAX_KEYS_TO_SUGGEST: usize = 200;

/// A path as kustomize's replacements write it: parts joined by dots.
///
/// | Part | Meaning |
/// |---|---|
/// | `key`, `a\.b`, `[a.b]`, `["a.b"]` | An entry of a map |
/// | `0`, `-` | An element by index, or the last. On a map, a key |
/// | `[name=web]`, `[=web]` | The elements whose field, or whose own text, is `web` |
/// | `*` | Every element |
#[derive(Clone, Debug)]
pub struct FieldPath {
    text: String,
    pub(super) parts: Vec<Part>,
}

#[derive(Clone, Debug)]
pub(super) enum Part {
    Key(String),
    Index { index: usize, key: String },
    Last,
    Every,
    Filter(Filter),
}

#[derive(Clone, Debug)]
pub(super) struct Filter {
    pub(super) field: String,
    pub(super) value: String,
    regex: OnceLock<Result<Regex, PatternError>>,
}

/// Why a path did not lead to a field.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PathError {
    /// The part of the path that was found.
    pub reached: Path,
    /// What was wrong there.
    pub reason: String,
    /// Whether something was only absent, and not of the wrong shape.
    pub is_missing: bool,
}

impl fmt::Display for PathError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.reached {
            top if top.is_empty() => write!(f, "{}, at the top", self.reason),
            reached => write!(f, "{}, at `{reached}`", self.reason),
        }
    }
}

impl std::error::Error for PathError {}

impl FieldPath {
    /// Splits a path into its parts. This cannot fail: a wrong path only finds no field.
    pub fn new(text: &str) -> Self {
        let (mut parts, mut rest) = (Vec::new(), text.strip_prefix('.').unwrap_or(text));
        while let Some((before, key, after)) = split_at_quoted_key(rest) {
            if !before.is_empty() {
                parts.extend(split_at_dots(before.strip_suffix('.').unwrap_or(before)));
            }
            parts.push(Part::Key(key.to_owned()));
            rest = after.strip_prefix('.').unwrap_or(after);
        }
        if !rest.is_empty() || parts.is_empty() {
            parts.extend(split_at_dots(rest));
        }
        Self {
            text: text.to_owned(),
            parts,
        }
    }

    /// The one field that it names. A filter takes the first equal element, and `*` is an error.
    pub fn get<'a>(&self, root: NodeRef<'a>) -> Result<NodeRef<'a>, PathError> {
        let (mut node, mut reached) = (root, Path::new());
        for part in &self.parts {
            let fail = |reason, is_missing| PathError {
                reached: reached.clone(),
                reason,
                is_missing,
            };
            let (step, next) = match (part, part.key_in(node)) {
                (Part::Every, _) => {
                    return Err(fail("`*` cannot name one field".to_owned(), false));
                }
                _ if node.is_null() => None,
                (_, Some(key)) => node.get(key).map(|next| (key.into(), next)),
                _ if !part.enters(node) => return Err(fail(part.misfit(node), false)),
                _ => (part.elements(node).first())
                    .and_then(|&index| Some((krm_yaml::Step::from(index), node.item(index)?))),
            }
            .ok_or_else(|| fail(part.absence(node), true))?;
            reached.push(step);
            node = next;
        }
        Ok(node)
    }
}

/// The text before the first `["key"]` or `['key']`, the key, and the text after it. Brackets
/// inside a filter belong to the filter's regular expression.
fn split_at_quoted_key(text: &str) -> Option<(&str, &str, &str)> {
    let mut depth = 0_usize;
    for (at, bracket) in text.match_indices(['[', ']']) {
        if bracket == "]" {
            depth = depth.saturating_sub(1);
            continue;
        }
        let quoted = [("[\"", "\"]"), ("['", "']")]
            .into_iter()
            .filter(|_| depth == 0)
            .find_map(|(open, close)| text[at..].strip_prefix(open)?.split_once(close));
        if let Some((key, after)) = quoted {
            return Some((&text[..at], key, after));
        }
        depth += 1;
    }
    None
}

fn split_at_dots(text: &str) -> impl Iterator<Item = Part> {
    let mut pieces: Vec<String> = Vec::new();
    let (mut is_escaped, mut is_bracketed) = (false, false);
    for piece in text.split('.') {
        match pieces.last_mut().filter(|_| is_escaped || is_bracketed) {
            Some(last) => {
                last.truncate(last.len() - usize::from(is_escaped));
                last.extend([".", piece]);
            }
            None => pieces.push(piece.to_owned()),
        }
        is_escaped = piece.ends_with('\\');
        is_bracketed = pieces
            .last()
            .is_some_and(|last| last.starts_with('[') && !last.ends_with(']'));
    }
    pieces.into_iter().map(Part::new)
}

impl fmt::Display for FieldPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl Part {
    fn new(text: String) -> Self {
        if let Some(inner) = text.strip_prefix('[').and_then(|it| it.strip_suffix(']')) {
            return match inner.split_once('=') {
                Some((field, value)) => Self::Filter(Filter {
                    field: field.into(),
                    value: value.into(),
                    regex: OnceLock::new(),
                }),
                None => Self::Key(inner.to_owned()),
            };
        }
        match text.as_str() {
            "-" => Self::Last,
            "*" => Self::Every,
            _ if text.is_empty() || !text.bytes().all(|byte| byte.is_ascii_digit()) => {
                Self::Key(text)
            }
            _ => Self::Index {
                index: text.parse().unwrap_or(usize::MAX),
                key: text,
            },
        }
    }

    /// The key that it stands for, if the node is a map.
    pub(super) fn key_in(&self, node: NodeRef<'_>) -> Option<&str> {
        match self {
            _ if !node.is_mapping() => None,
            Self::Key(key) | Self::Index { key, .. } => Some(key),
            Self::Last => Some("-"),
            Self::Every | Self::Filter(_) => None,
        }
    }

    /// Whether it stands for elements of the node.
    pub(super) fn enters(&self, node: NodeRef<'_>) -> bool {
        node.is_sequence() && !matches!(self, Self::Key(_))
    }

    /// The indexes that it stands for in a list. A filter takes equal texts only.
    pub(super) fn elements(&self, list: NodeRef<'_>) -> Vec<usize> {
        match self {
            Self::Key(_) => Vec::new(),
            Self::Index { index, .. } => list.item(*index).map(|_| *index).into_iter().collect(),
            Self::Last => list.len().checked_sub(1).into_iter().collect(),
            Self::Every => (0..list.len()).collect(),
            Self::Filter(filter) => filter.elements(list, |text| text == filter.value),
        }
    }

    pub(super) fn misfit(&self, node: NodeRef<'_>) -> String {
        match self {
            Self::Key(key) if node.is_sequence() => {
                format!(
                    "expected a map with the key `{key}`, found a list; give an index, `*` or `[field=value]` first"
                )
            }
            Self::Key(key) => format!("expected a map with the key `{key}`, found {}", node.kind()),
            _ => format!("expected a list, found {}", node.kind()),
        }
    }

    pub(super) fn absence(&self, node: NodeRef<'_>) -> String {
        match (self, self.key_in(node)) {
            _ if node.is_null() => "the value is null".to_owned(),
            (_, Some(key)) => {
                let keys = node.entries().take(MAX_KEYS_TO_SUGGEST);
                let nearest =
                    krm_yaml::nearest_name(key, keys.filter_map(|entry| entry.key()?.text()));
                let advice = match nearest {
                    _ if key.contains('[') => {
                        " (a filter or index is a part of its own: `a.[b=c]`, `a.0`)".to_owned()
                    }
                    Some(nearest) => format!(" (did you mean `{nearest}`?)"),
                    None => String::new(),
                };
                format!("there is no key `{key}`{advice}")
            }
            (Self::Index { key, .. }, _) => format!(
                "index {key} specified but only {} elements found",
                node.len()
            ),
            (Self::Filter(Filter { field, value, .. }), _) => {
                format!("no element matches `[{field}={value}]`")
            }
            _ => "the list is empty".to_owned(),
        }
    }
}

impl Filter {
    fn elements(&self, list: NodeRef<'_>, takes: impl Fn(&str) -> bool) -> Vec<usize> {
        let is_taken = |item: NodeRef<'_>| match self.field.as_str() {
            "" => item.text().is_some_and(&takes),
            field => item.get(field).and_then(NodeRef::text).is_some_and(&takes),
        };
        let taken = list.items().enumerate().filter(|&(_, item)| is_taken(item));
        taken.map(|(index, _)| index).collect()
    }

    /// The elements in whose text its value is found as a regular expression.
    pub(super) fn search(&self, list: NodeRef<'_>) -> Result<Vec<usize>, PatternError> {
        if krm_gocompat::is_literal(&self.value) {
            return Ok(self.elements(list, |text| text.contains(&self.value)));
        }
        let compiled = self.regex.get_or_init(|| krm_gocompat::regex(&self.value));
        let regex = compiled.as_ref().map_err(Clone::clone)?;
        Ok(self.elements(list, |text| regex.is_match(text)))
    }

    /// Whether its value is meant as a name. Names have dots.
    pub(super) fn is_plain(&self) -> bool {
        self.value.split('.').all(krm_gocompat::is_literal)
    }
}
