//! From a path of keys to the fields that it reaches.

use std::borrow::Cow;

use krm_core::yaml::limits::MAX_DEPTH;
use krm_core::yaml::{Kind, NodeRef, Path, Step};
use krm_core::{Error, KubeObject, Result};

use crate::trail::Turn;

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
        let mut sites = Vec::new();
        self.for_each_site(item, base, path, &mut |site| {
            sites.push(site.path());
            Ok(())
        })?;
        Ok(sites)
    }

    /// Calls `found` on each field that [`sites_under`](Self::sites_under) would list. It makes no paths.
    pub fn for_each_site(
        self,
        item: &KubeObject,
        base: &Path,
        path: &str,
        found: &mut dyn FnMut(Site<'_>) -> Result<()>,
    ) -> Result<()> {
        let mut walker = Walker {
            walk: self,
            item,
            base,
            found,
        };
        walker.visit(
            item.follow(base),
            path.strip_prefix('/').unwrap_or(path),
            None,
        )
    }
}

/// A field that a [`Walk`] has reached.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    /// Its value, unless that is absent or null.
    pub value: Option<NodeRef<'a>>,
    base: &'a Path,
    last: Option<&'a Trace<'a>>,
}

impl Site<'_> {
    /// Its path, from the top of the item.
    pub fn path(self) -> Path {
        let mut steps: Vec<Step> = self.traces().map(|trace| trace.turn.into()).collect();
        steps.extend(self.base.steps().iter().rev().cloned());
        steps.into_iter().rev().collect::<Path>()
    }

    /// Whether this is its path.
    pub fn is_at(self, path: &Path) -> bool {
        let (base, depth) = (self.base.steps(), depth_of(self.last));
        let Some((start, rest)) = path.steps().split_at_checked(base.len()) else {
            return false;
        };
        rest.len() == depth
            && self
                .traces()
                .zip(rest.iter().rev())
                .all(|(trace, step)| trace.turn.is(step))
            && start == base
    }

    /// From the last step back to the base.
    fn traces(&self) -> impl Iterator<Item = &Trace<'_>> {
        std::iter::successors(self.last, |trace| trace.before)
    }
}

/// The last step of a way. The steps lie on the stack, since most branches lead nowhere.
struct Trace<'a> {
    turn: Turn<'a>,
    before: Option<&'a Trace<'a>>,
    depth: usize,
}

type Way<'a> = Option<&'a Trace<'a>>;

fn depth_of(way: Way<'_>) -> usize {
    way.map_or(0, |last| last.depth)
}

fn extended<'a>(before: Way<'a>, turn: Turn<'a>) -> Trace<'a> {
    Trace {
        turn,
        before,
        depth: depth_of(before) + 1,
    }
}

struct Walker<'a> {
    walk: Walk,
    item: &'a KubeObject,
    base: &'a Path,
    found: &'a mut dyn FnMut(Site<'_>) -> Result<()>,
}

impl Walker<'_> {
    fn visit(&mut self, node: Option<NodeRef<'_>>, path: &str, way: Way<'_>) -> Result<()> {
        let node = node.filter(|node| !node.is_null());
        if node.is_none() && !self.walk.creates {
            return Ok(());
        } else if path.is_empty() {
            return (self.found)(Site {
                value: node,
                base: self.base,
                last: way,
            });
        }
        let (key, rest) = split_first(path);
        match node {
            _ if depth_of(way) > MAX_DEPTH => {
                return Err(
                    Error::new(format!("a field path may have {MAX_DEPTH} keys at most"))
                        .about(self.item),
                );
            }
            _ if key == "*" => return self.visit_all(node, rest, way),
            Some(list) if self.walk.enters_any_list && list.is_sequence() => {
                return self.visit_elements(list, path, way);
            }
            Some(other) if !other.is_mapping() => {
                return self.wrong_shape(other, Kind::Mapping, way);
            }
            _ => {}
        }
        let list_key = key.strip_suffix("[]").or(key.strip_suffix("[*]"));
        let key = unescape(list_key.unwrap_or(key));
        let child = node.and_then(|map| map.get(&key));
        let way = Some(&extended(way, Turn::Key(&key)));
        match child {
            _ if list_key.is_none() => self.visit(child, rest, way),
            Some(list) if list.is_sequence() => self.visit_elements(list, rest, way),
            Some(other) if !other.is_null() => self.wrong_shape(other, Kind::Sequence, way),
            _ => Ok(()),
        }
    }

    /// Follows a `*`, which creates nothing.
    fn visit_all(&mut self, node: Option<NodeRef<'_>>, path: &str, way: Way<'_>) -> Result<()> {
        match node {
            None => Ok(()),
            Some(list) if list.is_sequence() => self.visit_elements(list, path, way),
            Some(map) if map.is_mapping() => {
                for (key, value) in map.pairs() {
                    let turn = Turn::Key(key.text().unwrap_or_default());
                    self.visit(Some(value), path, Some(&extended(way, turn)))?;
                }
                Ok(())
            }
            Some(other) => self.wrong_shape(other, Kind::Sequence, way),
        }
    }

    fn visit_elements(&mut self, list: NodeRef<'_>, path: &str, way: Way<'_>) -> Result<()> {
        for (index, element) in list
            .items()
            .enumerate()
            .filter(|(_, element)| !element.is_null())
        {
            self.visit(
                Some(element),
                path,
                Some(&extended(way, Turn::Index(index))),
            )?;
        }
        Ok(())
    }

    fn wrong_shape(&self, found: NodeRef<'_>, expected: Kind, way: Way<'_>) -> Result<()> {
        if self.walk.skips_wrong_shapes {
            return Ok(());
        }
        let site = Site {
            value: Some(found),
            base: self.base,
            last: way,
        };
        Err(
            Error::new(format!("expected {expected}, found {}", found.kind()))
                .at(self.item, site.path()),
        )
    }
}

/// The first key, as it is written, and the path after it.
pub(crate) fn split_first(path: &str) -> (&str, &str) {
    let bytes = path.as_bytes();
    let mut start = 0;
    while let Some(length) = bytes[start..].iter().position(|&byte| byte == b'/') {
        let end = start + length;
        if bytes[..end].last() != Some(&b'\\') {
            return (&path[..end], &path[end + 1..]);
        }
        start = end + 1;
    }
    (path, "")
}

pub(crate) fn unescape(key: &str) -> Cow<'_, str> {
    if key.bytes().any(|byte| byte == b'\\') {
        key.replace("\\/", "/").replace("\\*", "*").into()
    } else {
        key.into()
    }
}
