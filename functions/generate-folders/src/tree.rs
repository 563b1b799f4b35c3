//! Reads the tree of folder names that a hierarchy describes.

use std::collections::HashMap;
use std::rc::Rc;

use krm_sdk::yaml::{NodeRef, Path};
use krm_sdk::{Error, Result};

use crate::hierarchy::{Hierarchy, Version};

/// Google Cloud allows ten levels. This limit only keeps the recursion shallow.
pub(crate) const MAX_DEPTH: usize = 100;

/// A folder and all that is below it.
pub(crate) struct Branch<'a> {
    pub(crate) name: &'a str,
    /// The field that names the folder, for messages.
    pub(crate) path: Path,
    pub(crate) children: Branches<'a>,
}

/// Folders that share a subtree or a layer share one list of children.
pub(crate) type Branches<'a> = Rc<[Branch<'a>]>;

/// The top folders of a hierarchy.
pub(crate) fn read(hierarchy: Hierarchy<'_>) -> Result<Branches<'_>> {
    let Some(config) = hierarchy.field("spec.config") else {
        let problem = "has no `spec.config`, which lists the folders";
        return Err(hierarchy.error("spec.config", problem));
    };
    let mut reader = Reader {
        hierarchy,
        lists: HashMap::new(),
        subtrees: HashMap::new(),
    };
    match hierarchy.version {
        Version::V1alpha1 => reader.layers(),
        Version::V1alpha2 | Version::V1alpha3 => {
            // A subtree that nothing uses is checked too.
            for key in reader.find_lists("spec.subtrees")? {
                reader.subtree(key, &Path::from("spec.subtrees"), 0)?;
            }
            reader.branches(config, &Path::from("spec.config"), 0)
        }
    }
}

pub(crate) fn too_deep(hierarchy: Hierarchy<'_>, path: impl Into<Path>) -> Error {
    hierarchy.error(path, format!("has more than {MAX_DEPTH} levels of folders"))
}

struct Reader<'a> {
    hierarchy: Hierarchy<'a>,
    /// The subtrees or layers as they are written, by key.
    lists: HashMap<&'a str, NodeRef<'a>>,
    /// The subtrees that have been read. One that is still being read is `None`.
    subtrees: HashMap<&'a str, Option<Branches<'a>>>,
}

impl<'a> Reader<'a> {
    /// Fills `lists` from the map at `path`, and returns its keys in order.
    fn find_lists(&mut self, path: &str) -> Result<Vec<&'a str>> {
        let Some(map) = self.hierarchy.field(path) else {
            return Ok(Vec::new());
        };
        if !map.is_mapping() {
            return Err(self.mismatch(&path.into(), map, "a map of lists"));
        }
        self.lists.extend(map.fields());
        Ok(map.fields().map(|(key, _)| key).collect())
    }

    fn branches(&mut self, list: NodeRef<'a>, path: &Path, depth: usize) -> Result<Branches<'a>> {
        if depth > MAX_DEPTH {
            return Err(too_deep(self.hierarchy, path));
        }
        self.elements(list, path)?
            .into_iter()
            .map(|(path, element)| self.branch(element, path, depth))
            .collect()
    }

    fn branch(&mut self, element: NodeRef<'a>, path: Path, depth: usize) -> Result<Branch<'a>> {
        let (name, children) = match element.pairs().as_slice() {
            &[(key, below)] => {
                let name = self.name(key, &path)?;
                let path = path.clone().with(name);
                (name, self.children(below, &path, depth + 1)?)
            }
            [] => (self.name(element, &path)?, Branches::default()),
            _ => {
                let problem = "has several keys in one element; start each folder with a `-`, \
                               and indent its children further than its name";
                return Err(self.hierarchy.error(path, problem));
            }
        };
        Ok(Branch {
            name,
            path,
            children,
        })
    }

    fn children(&mut self, below: NodeRef<'a>, path: &Path, depth: usize) -> Result<Branches<'a>> {
        match below.get("$subtree").and_then(NodeRef::text) {
            Some(key) if below.len() == 1 => self.subtree(key, path, depth),
            _ if below.is_sequence() || below.is_null() => self.branches(below, path, depth),
            _ => Err(self.mismatch(path, below, "a list of folders, or only `$subtree: KEY`,")),
        }
    }

    fn subtree(&mut self, key: &'a str, used_at: &Path, depth: usize) -> Result<Branches<'a>> {
        if let Some(known) = self.subtrees.get(key) {
            let cycle = || format!("has a cycle: the subtree \"{key}\" contains itself");
            return known
                .clone()
                .ok_or_else(|| self.hierarchy.error(used_at, cycle()));
        }
        let Some(&list) = self.lists.get(key) else {
            let problem = format!("references non-existent subtree \"{key}\"");
            return Err(self.hierarchy.error(used_at, problem));
        };
        self.subtrees.insert(key, None);
        let branches = self.branches(list, &Path::from(["spec", "subtrees", key]), depth)?;
        self.subtrees.insert(key, Some(Rc::clone(&branches)));
        Ok(branches)
    }

    /// The tree of v1alpha1, in which every folder of a layer holds all the folders of the next.
    fn layers(&mut self) -> Result<Branches<'a>> {
        self.find_lists("spec.config")?;
        let path = Path::from("spec.layers");
        let layers = self.hierarchy.field(&path).ok_or_else(|| {
            self.hierarchy
                .error(&path, "has no `spec.layers`, which orders the levels")
        })?;
        if layers.len() > MAX_DEPTH {
            return Err(too_deep(self.hierarchy, path));
        }
        let mut below = Branches::default();
        for (path, layer) in self.elements(layers, &path)?.into_iter().rev() {
            let layer = self.name(layer, &path)?;
            let Some(&names) = self.lists.get(layer).filter(|names| !names.is_null()) else {
                let problem = format!("has the layer \"{layer}\", which is not in `spec.config`");
                return Err(self.hierarchy.error(path, problem));
            };
            let mut branches = Vec::new();
            for (path, name) in self.elements(names, &Path::from(["spec", "config", layer]))? {
                let name = self.name(name, &path)?;
                let children = Rc::clone(&below);
                branches.push(Branch {
                    name,
                    path,
                    children,
                });
            }
            below = branches.into();
        }
        Ok(below)
    }

    /// The elements of a list that are not null, each with its path. Null is an empty list.
    fn elements(&self, list: NodeRef<'a>, path: &Path) -> Result<Vec<(Path, NodeRef<'a>)>> {
        if !list.is_sequence() && !list.is_null() {
            return Err(self.mismatch(path, list, "a list"));
        }
        let present = list.items().enumerate().filter(|(_, item)| !item.is_null());
        Ok(present
            .map(|(index, item)| (path.clone().with(index), item))
            .collect())
    }

    fn name(&self, value: NodeRef<'a>, path: &Path) -> Result<&'a str> {
        value
            .text()
            .ok_or_else(|| self.mismatch(path, value, "a name"))
    }

    fn mismatch(&self, path: &Path, found: NodeRef<'_>, expected: &str) -> Error {
        let problem = format!("has {} where {expected} belongs", found.kind());
        self.hierarchy.error(path, problem)
    }
}
