//! From a path of keys to the fields that it reaches.

use std::borrow::Cow;

use krm_core::yaml::limits::MAX_DEPTH;
use krm_core::yaml::{Kind, NodeRef, Path, Step};
use krm_core::{Error, KubeObject, Result};

/// How to follow a path: keys joined by `/`, where `\/` is a slash in a key and `key[]` is every element of a list.
/// The key `*` is every element of a list or every value of a map, and `\*` is a star in a key.
///
/// A list is never created, and its null elements are passed over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Walk {
    creates: bool,
    enters_any_list: bool,
    skips_wrong_shapes: bool,
}

impl Walk {
    /// Finds the fields that are there and not null. A value of the wrong shape on the way is an error.
    pub const EXISTING: Self = Self {
        creates: false,
        enters_any_list: false,
        skips_wrong_shapes: false,
    };

    /// As [`EXISTING`](Self::EXISTING), but a value of the wrong shape only ends its branch.
    pub const LENIENT: Self = Self {
        skips_wrong_shapes: true,
        ..Self::EXISTING
    };

    /// Also finds the fields that are absent or null, or lie under a map that is.
    pub const fn creating(self, creates: bool) -> Self {
        Self { creates, ..self }
    }

    /// Enters every list on the way, marked with `[]` or not.
    pub const fn entering_lists(self) -> Self {
        Self {
            enters_any_list: true,
            ..self
        }
    }

    /// The fields that `path` reaches from the top of an item, in their order.
    pub fn sites(self, item: &KubeObject, path: &str) -> Result<Vec<Path>> {
        self.sites_under(item, &Path::new(), path)
    }

    /// The fields that `path` reaches from the field at `base`. An empty path reaches that field itself.
    pub fn sites_under(self, item: &KubeObject, base: &Path, path: &str) -> Result<Vec<Path>> {
        let mut walker = Walker {
            walk: self,
            item,
            base,
            trail: Vec::new(),
            sites: Vec::new(),
        };
        walker.visit(item.follow(base), path.strip_prefix('/').unwrap_or(path))?;
        Ok(walker.sites)
    }
}

/// A [`Step`] that borrows its key, since most branches lead nowhere.
enum Trace<'p> {
    Key(Cow<'p, str>),
    Index(usize),
}

struct Walker<'a, 'p> {
    walk: Walk,
    item: &'a KubeObject,
    base: &'a Path,
    trail: Vec<Trace<'p>>,
    sites: Vec<Path>,
}

impl<'a, 'p> Walker<'a, 'p> {
    fn visit(&mut self, node: Option<NodeRef<'a>>, path: &'p str) -> Result<()> {
        let node = node.filter(|node| !node.is_null());
        if node.is_none() && !self.walk.creates {
            return Ok(());
        }
        let (key, rest) = split_first(path);
        match node {
            _ if path.is_empty() => {
                self.sites.push(self.here());
                return Ok(());
            }
            _ if self.trail.len() > MAX_DEPTH => {
                return Err(
                    Error::new(format!("a field path may have {MAX_DEPTH} keys at most"))
                        .about(self.item),
                );
            }
            _ if key == "*" => return self.visit_all(node, rest),
            Some(list) if list.is_sequence() && self.walk.enters_any_list => {
                return self.visit_elements(list, path);
            }
            Some(other) if !other.is_mapping() => return self.wrong_shape(other, Kind::Mapping),
            _ => {}
        }
        let list_key = key.strip_suffix("[]").or(key.strip_suffix("[*]"));
        let key = unescape(list_key.unwrap_or(key));
        let child = node
            .and_then(|map| map.get(&key))
            .filter(|child| !child.is_null());
        self.trail.push(Trace::Key(key));
        match (list_key, child) {
            (None, _) => self.visit(child, rest)?,
            (Some(_), None) => {}
            (Some(_), Some(list)) if list.is_sequence() => self.visit_elements(list, rest)?,
            (Some(_), Some(other)) => self.wrong_shape(other, Kind::Sequence)?,
        }
        self.trail.pop();
        Ok(())
    }

    /// Follows a `*`, which creates nothing.
    fn visit_all(&mut self, node: Option<NodeRef<'a>>, path: &'p str) -> Result<()> {
        match node {
            None => Ok(()),
            Some(list) if list.is_sequence() => self.visit_elements(list, path),
            Some(map) if map.is_mapping() => {
                for (key, value) in map.pairs() {
                    let key = key.text().unwrap_or_default().to_owned();
                    self.trail.push(Trace::Key(key.into()));
                    self.visit(Some(value), path)?;
                    self.trail.pop();
                }
                Ok(())
            }
            Some(other) => self.wrong_shape(other, Kind::Sequence),
        }
    }

    fn visit_elements(&mut self, list: NodeRef<'a>, path: &'p str) -> Result<()> {
        for (index, element) in list
            .items()
            .enumerate()
            .filter(|(_, element)| !element.is_null())
        {
            self.trail.push(Trace::Index(index));
            self.visit(Some(element), path)?;
            self.trail.pop();
        }
        Ok(())
    }

    fn wrong_shape(&self, found: NodeRef<'_>, expected: Kind) -> Result<()> {
        if self.walk.skips_wrong_shapes {
            return Ok(());
        }
        Err(
            Error::new(format!("expected {expected}, found {}", found.kind()))
                .at(self.item, self.here()),
        )
    }

    fn here(&self) -> Path {
        let steps = self.trail.iter().map(|trace| match trace {
            Trace::Key(key) => Step::from(&**key),
            Trace::Index(index) => Step::Index(*index),
        });
        self.base.steps().iter().cloned().chain(steps).collect()
    }
}

/// The first key, as it is written, and the path after it.
pub(crate) fn split_first(path: &str) -> (&str, &str) {
    let bytes = path.as_bytes();
    let is_separator = |&at: &usize| bytes[at] == b'/' && bytes[..at].last() != Some(&b'\\');
    let end = (0..bytes.len()).find(is_separator);
    end.map_or((path, ""), |end| (&path[..end], &path[end + 1..]))
}

pub(crate) fn unescape(key: &str) -> Cow<'_, str> {
    if key.bytes().any(|byte| byte == b'\\') {
        key.replace("\\/", "/").replace("\\*", "*").into()
    } else {
        key.into()
    }
}
