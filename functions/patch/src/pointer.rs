//! The path of a JSON operation. A part such as `[name=app]` or `[=--debug]` selects an element.

use std::fmt;

use krm_sdk::yaml::{NodeRef, Path};

pub(crate) struct Pointer {
    text: String,
    pub(crate) parts: Vec<String>,
}

/// Where a pointer leads in one resource.
pub(crate) enum Place {
    /// A key of the map at this path, which need not have it.
    Key(Path, String),
    /// An element of the list at this path.
    Element(Path, usize),
    /// Just past the end of that list.
    End(Path),
    /// The whole resource.
    Root,
}

/// A pointer that leads nowhere: how far it got, and the number of the part that failed.
pub(crate) struct Lost {
    pub(crate) reached: Path,
    pub(crate) part: usize,
}

impl Pointer {
    pub(crate) fn new(text: &str) -> Self {
        let mut parts = Vec::new();
        let mut rest = Some(text.strip_prefix('/').unwrap_or(text)).filter(|_| !text.is_empty());
        while let Some(remaining) = rest {
            // A selector's value may have slashes, as a mount's path does.
            let selector_end = remaining
                .find("]/")
                .map(|end| end + 1)
                .or(remaining.ends_with(']').then_some(remaining.len()));
            let end = selector_end.filter(|&end| selector_in(&remaining[..end]).is_some());
            let end = end.or(remaining.find('/')).unwrap_or(remaining.len());
            parts.push(remaining[..end].replace("~1", "/").replace("~0", "~"));
            rest = remaining.get(end + 1..);
        }
        Self {
            text: text.to_owned(),
            parts,
        }
    }

    /// Whether its last part is a position, which means another element once one has gone.
    pub(crate) fn ends_in_an_index(&self) -> bool {
        self.parts
            .last()
            .is_some_and(|part| part == "-" || part.parse::<isize>().is_ok())
    }

    pub(crate) fn resolve(&self, root: NodeRef<'_>) -> Result<Place, Lost> {
        let mut place = Place::Root;
        for (number, part) in self.parts.iter().enumerate() {
            let lost = |reached: Path, part| Lost { reached, part };
            let path = place.path();
            let Some(parent) = place.value(root).filter(|parent| parent.text().is_none()) else {
                return Err(lost(path, number.saturating_sub(1)));
            };
            place = match parent.is_sequence().then(|| index_in(parent, part)) {
                None => Place::Key(path, part.clone()),
                Some(Some(index)) if index < parent.len() => Place::Element(path, index),
                Some(Some(index)) if index == parent.len() => Place::End(path),
                Some(_) => return Err(lost(path, number)),
            };
        }
        Ok(place)
    }
}

impl fmt::Display for Pointer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl Place {
    /// For the end of a list, that is the list's.
    pub(crate) fn path(&self) -> Path {
        match self {
            Self::Key(map, key) => map.clone().with(key.as_str()),
            Self::Element(list, index) => list.clone().with(*index),
            Self::End(list) => list.clone(),
            Self::Root => Path::new(),
        }
    }

    pub(crate) fn value<'a>(&self, root: NodeRef<'a>) -> Option<NodeRef<'a>> {
        root.at(self.path())
            .filter(|_| !matches!(self, Self::End(_)))
    }
}

/// The key and the value of `[key=value]`. The key is empty for a scalar.
pub(crate) fn selector_in(part: &str) -> Option<(&str, &str)> {
    part.strip_prefix('[')?.strip_suffix(']')?.split_once('=')
}

pub(crate) fn selected(list: NodeRef<'_>, key: &str, value: &str) -> Option<usize> {
    list.items().position(|element| {
        let field = if key.is_empty() {
            Some(element)
        } else {
            element.get(key)
        };
        field.and_then(NodeRef::text) == Some(value)
    })
}

fn index_in(list: NodeRef<'_>, part: &str) -> Option<usize> {
    if let Some((key, value)) = selector_in(part) {
        return selected(list, key, value);
    }
    match part {
        "-" => Some(list.len()),
        _ => match part.parse::<isize>().ok()? {
            index @ 0.. => Some(index.unsigned_abs()),
            from_the_end => list.len().checked_add_signed(from_the_end),
        },
    }
}
