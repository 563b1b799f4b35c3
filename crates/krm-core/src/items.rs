//! Helpers for a list of objects. For filtering and splitting, use iterators with a [`Selector`].

use std::collections::HashSet;

use crate::{Error, KubeObject, Result, Selector, generated};

/// Finding and ordering objects in a slice, such as the items of a [`Runner`](crate::Runner).
///
/// ```
/// use krm_sdk::{Items, KubeObject, Selector};
///
/// let mut items = [KubeObject::new("v1", "Service", "web"), KubeObject::new("v1", "Pod", "web")];
/// for service in items.select_mut(&Selector::new().kind("Service")) {
///     service.set_label("tier", "front")?;
/// }
/// assert_eq!(items.single(&Selector::new().label("tier", "front"))?.kind(), "Service");
/// assert!(items.single(&Selector::new().name("web")).is_err());
/// # Ok::<(), krm_sdk::Error>(())
/// ```
pub trait Items {
    /// The objects that a selector takes.
    fn select<'a>(&'a self, selector: &Selector) -> impl Iterator<Item = &'a KubeObject>;

    /// The objects that a selector takes, to edit.
    fn select_mut<'a>(
        &'a mut self,
        selector: &Selector,
    ) -> impl Iterator<Item = &'a mut KubeObject>;

    /// The one object that a selector takes. None or several is an error.
    fn single(&self, selector: &Selector) -> Result<&KubeObject>;

    /// Each object that has the [`id`](KubeObject::id) of an earlier one. A cluster gives each
    /// object with only a `generateName` a name of its own, so those are never duplicates.
    fn duplicates(&self) -> impl Iterator<Item = &KubeObject>;

    /// The position of the top package's Kptfile: the one nearest the root, and of several the last.
    fn root_kptfile(&self) -> Option<usize>;

    /// Orders them by `apiVersion`, kind, namespace and name. Nothing in this SDK does so unasked.
    fn sort_by_identity(&mut self);
}

impl Items for [KubeObject] {
    fn select<'a>(&'a self, selector: &Selector) -> impl Iterator<Item = &'a KubeObject> {
        self.iter().filter(|item| selector.matches(item))
    }

    fn select_mut<'a>(
        &'a mut self,
        selector: &Selector,
    ) -> impl Iterator<Item = &'a mut KubeObject> {
        self.iter_mut().filter(|item| selector.matches(item))
    }

    fn single(&self, selector: &Selector) -> Result<&KubeObject> {
        match self.select(selector).collect::<Vec<_>>()[..] {
            [only] => Ok(only),
            ref found => {
                let wanted = krm_yaml::Node::encode(selector)?;
                Err(Error::new(format!(
                    "expected one resource that matches {wanted:?}, found {}",
                    found.len()
                )))
            }
        }
    }

    fn duplicates(&self) -> impl Iterator<Item = &KubeObject> {
        let mut seen = HashSet::new();
        self.iter()
            .filter(|item| !item.name().is_empty() || item.generate_name().is_none())
            .filter(move |item| !seen.insert(item.id()))
    }

    fn root_kptfile(&self) -> Option<usize> {
        let depth = |path: Option<&str>| path.map_or(0, |path| path.matches('/').count());
        (0..self.len())
            .rev()
            .filter(|&at| self[at].is_kptfile())
            .min_by_key(|&at| (depth(self[at].package()), depth(self[at].file())))
    }

    fn sort_by_identity(&mut self) {
        self.sort_by_cached_key(|item| {
            let namespace = item.namespace().unwrap_or_default();
            [item.api_version(), item.kind(), namespace, item.name()].map(str::to_owned)
        });
    }
}

/// Adding items, which a [`Generator`](crate::Generator) or a [`Processor`](crate::Processor) may do.
pub trait ItemsMut {
    /// Adds an object, or [updates](KubeObject::update) the one with the same [`id`](KubeObject::id), which keeps its
    /// place, its file and its comments. Returns the object in the list.
    ///
    /// The object counts as [generated](crate::generated), unless it is a copy of an item that is in a file.
    fn upsert(&mut self, object: KubeObject) -> Result<&mut KubeObject> {
        let id = object.id();
        self.upsert_by(object, |existing| existing.id() == id)
    }

    /// As [`upsert`](Self::upsert), with your own test for which object is the same.
    fn upsert_by(
        &mut self,
        object: KubeObject,
        is_same: impl Fn(&KubeObject) -> bool,
    ) -> Result<&mut KubeObject>;

    /// Adds an object unless one with the same [`id`](KubeObject::id) is there. Returns whether it was added.
    fn insert_if_absent(&mut self, object: KubeObject) -> bool;
}

impl ItemsMut for Vec<KubeObject> {
    fn upsert_by(
        &mut self,
        mut object: KubeObject,
        is_same: impl Fn(&KubeObject) -> bool,
    ) -> Result<&mut KubeObject> {
        let Some(position) = self.iter().position(is_same) else {
            generated::mark_as_new(&mut object);
            return Ok(self.push_mut(object));
        };
        let old = &mut self[position];
        if object.index().is_some() && object.place() == old.place() {
            old.update(&object)?;
        } else {
            generated::update_in_place(old, object)?;
        }
        Ok(old)
    }

    fn insert_if_absent(&mut self, object: KubeObject) -> bool {
        let id = object.id();
        let is_absent = self.iter().all(|existing| existing.id() != id);
        if is_absent {
            self.push(object);
        }
        is_absent
    }
}
