//! Where an object lives: its file, its place in that file and its package.
//!
//! An object read from a file keeps these beside its tree, since adding annotations to a tree and taking them off
//! again can change its text. An object that came over the wire has them as annotations, and those take precedence.

use std::borrow::Cow;
use std::num::NonZeroU64;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use krm_yaml::{Mapping, Node, NodeRef, Path};

use crate::annotations::{self, ID, INDEX, LEGACY_INDEX, LEGACY_PATH, PACKAGE_PATH, PATH};
use crate::{Error, KubeObject, Result};

/// The annotations that carry a placement over the wire, in the order in which they are added.
const ON_THE_WIRE: [&str; 5] = [LEGACY_INDEX, LEGACY_PATH, INDEX, PATH, PACKAGE_PATH];

#[derive(Clone, Debug, Default)]
pub(super) struct Placement {
    file: Option<Arc<str>>,
    index: Option<Index>,
    package: Option<Arc<str>>,
    /// The number of the list that [`with_list_members`](crate::with_list_members) took it out of.
    pub(super) open_list: Option<usize>,
}

/// A position in a file.
#[derive(Clone, Debug)]
struct Index {
    number: usize,
    /// For the few functions that ask for it as an annotation.
    text: OnceLock<String>,
}

impl From<usize> for Index {
    fn from(number: usize) -> Self {
        Self {
            number,
            text: OnceLock::new(),
        }
    }
}

impl KubeObject {
    /// Its file, relative to the package that owns it.
    pub fn file(&self) -> Option<&str> {
        self.host_annotation([PATH, LEGACY_PATH])
            .or_else(|| self.placement.as_ref()?.file.as_deref())
    }

    /// Its position in its file, from 0.
    pub fn index(&self) -> Option<usize> {
        match self.host_annotation([INDEX, LEGACY_INDEX]) {
            Some(index) => index.parse().ok(),
            None => Some(self.placement.as_ref()?.index.as_ref()?.number),
        }
    }

    /// The directory of the package that owns it. Only a render tells that.
    pub fn package(&self) -> Option<&str> {
        self.host_annotation([PACKAGE_PATH])
            .or_else(|| self.placement.as_ref()?.package.as_deref())
    }

    /// Its package, file and index, which no other resource of a run shares.
    #[doc(hidden)]
    pub fn place(&self) -> (Option<&str>, Option<&str>, Option<usize>) {
        (self.package(), self.file(), self.index())
    }

    fn host_annotation<const N: usize>(&self, keys: [&str; N]) -> Option<&str> {
        if self.is_stamped() {
            return None;
        }
        self.first_annotation(keys)
    }

    /// Marks it as checked by a host, which has left no host annotation in its tree. Until the next
    /// edit, its place is read from plain fields, and no check needs to look at it again.
    #[doc(hidden)]
    pub fn stamp(&mut self) {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        self.version = NonZeroU64::new(NEXT.fetch_add(1, Ordering::Relaxed));
    }

    /// Whether it is as it was when it was [stamped](Self::stamp).
    #[doc(hidden)]
    pub fn is_stamped(&self) -> bool {
        self.version.is_some()
    }

    /// The number of its [stamp](Self::stamp), which only its unedited copies share.
    #[doc(hidden)]
    pub fn stamp_number(&self) -> Option<NonZeroU64> {
        self.version
    }

    /// Whether both are unedited copies of one [stamped](Self::stamp) object.
    #[doc(hidden)]
    pub fn is_same_version(&self, other: &Self) -> bool {
        self.is_stamped() && self.version == other.version
    }

    /// Whether its tree has an annotation that only belongs on the wire.
    #[doc(hidden)]
    pub fn has_host_annotations(&self) -> bool {
        !self.is_stamped() && self.host_annotations().next().is_some()
    }

    /// Gives a resource that was just read its place. The resources of a file share the texts.
    #[doc(hidden)]
    pub fn set_place(&mut self, package: Option<Arc<str>>, file: Arc<str>, index: usize) {
        let placement = self.placement_mut();
        (placement.package, placement.file) = (package, Some(file));
        placement.index = Some(index.into());
    }

    /// An annotation as a function that was sent this object would see it: its file, index and package included.
    pub(crate) fn annotation_or_placement(&self, key: &str) -> Option<Cow<'_, str>> {
        match key {
            _ if let Some(written) = self.written_annotation(key) => Some(written.into()),
            _ if self.placement.is_none() => None,
            PATH | LEGACY_PATH => self.file().map(Cow::from),
            INDEX | LEGACY_INDEX => self.index().map(|index| index.to_string().into()),
            PACKAGE_PATH => self.package().map(Cow::from),
            _ => None,
        }
    }

    /// The value that an annotation would have on the wire, from what is kept beside the tree.
    pub(super) fn placement_annotation(&self, key: &str) -> Option<&str> {
        let placement = self.placement.as_ref()?;
        match key {
            PATH | LEGACY_PATH => placement.file.as_deref(),
            INDEX | LEGACY_INDEX => {
                let index = placement.index.as_ref()?;
                Some(index.text.get_or_init(|| index.number.to_string()))
            }
            PACKAGE_PATH => placement.package.as_deref(),
            _ => None,
        }
    }

    /// The annotations that the object would gain on the wire.
    pub(super) fn unwritten_annotations(&self) -> impl Iterator<Item = (&str, &str)> {
        ON_THE_WIRE
            .into_iter()
            .filter_map(|key| Some((key, self.placement_annotation(key)?)))
            .filter(|(key, _)| self.written_annotation(key).is_none())
    }

    /// Gives the object the form that it has on the wire, so that one annotation can be removed.
    pub(super) fn move_placement_into_tree(&mut self) {
        if let Ok(sent) = self.with_host_annotations() {
            *self = sent;
            let placement = self.placement_mut();
            (placement.file, placement.index, placement.package) = (None, None, None);
        }
    }

    /// Moves it to a file, at a position that no other object in that file has.
    pub fn set_file(&mut self, file: &str, index: usize) {
        self.overwrite_annotations([PATH, LEGACY_PATH], file);
        self.overwrite_annotations([INDEX, LEGACY_INDEX], &index.to_string());
        let placement = self.placement_mut();
        (placement.file, placement.index) = (Some(file.into()), Some(index.into()));
    }

    /// Gives a [new copy](Self::copy_as_new) the file, the index and the package of the object that it replaces.
    #[doc(hidden)]
    pub fn take_place_of(&mut self, old: &Self) {
        *self.placement_mut() = Placement {
            file: old.file().map(Arc::from),
            index: old.index().map(Index::from),
            package: old.package().map(Arc::from),
            open_list: old.open_list(),
        };
    }

    /// Gives it a file, and leaves its index as it is. This is for hosts.
    #[doc(hidden)]
    pub fn set_path(&mut self, file: &str) {
        self.overwrite_annotations([PATH, LEGACY_PATH], file);
        self.placement_mut().file = Some(file.into());
    }

    /// Says which package owns it. This is for hosts.
    #[doc(hidden)]
    pub fn set_package(&mut self, directory: &str) {
        self.overwrite_annotations([PACKAGE_PATH], directory);
        self.placement_mut().package = Some(directory.into());
    }

    /// A copy that a host will take for a new resource: it has no file and no host annotations.
    #[must_use]
    pub fn copy_as_new(&self) -> Self {
        let mut copy = self.without_host_annotations();
        copy.clear_placement();
        copy
    }

    /// A copy with only the file, index and package that it has beside its tree.
    #[must_use]
    pub fn without_host_annotations(&self) -> Self {
        let mut copy = self.clone();
        for (key, _) in self.host_annotations() {
            copy.remove_from("annotations", key);
        }
        copy
    }

    /// A copy as it goes over the wire, with its file, index and package as annotations.
    #[doc(hidden)]
    pub fn with_host_annotations(&self) -> Result<Self> {
        let mut copy = self.clone();
        for key in ON_THE_WIRE {
            if self.is_placed()
                && self.written_annotation(key).is_none()
                && let Some(value) = self.annotation_or_placement(key)
            {
                copy.set_annotation(key, &value)?;
            }
        }
        Ok(copy)
    }

    /// The reverse of [`with_host_annotations`](Self::with_host_annotations): its file, index and package become what the
    /// annotations say, and the host annotations go. `before` is the object as it was before they were added. If it is
    /// given, they leave no trace, and those that it had of its own stay.
    #[doc(hidden)]
    pub fn absorb_host_annotations(&mut self, before: Option<&Self>) -> Result<()> {
        // A function may have changed either spelling.
        let changed = |spellings: [&str; 2]| {
            let [key, legacy_key] = spellings;
            let [value, legacy] = spellings.map(|key| self.written_annotation(key));
            let old = before.and_then(|before| before.annotation_or_placement(key));
            let is_new = |value: &&str| Some(*value) != old.as_deref();
            match (value.filter(is_new), legacy.filter(is_new)) {
                (Some(a), Some(b)) if a != b => {
                    let message = format!("`{key}` says `{a}`, but `{legacy_key}` says `{b}`");
                    Err(Error::new(message).at(self, ["metadata", "annotations"]))
                }
                (a, b) => Ok(a.or(b).or(value).or(legacy).filter(|it| !it.is_empty())),
            }
        };
        let index = changed([INDEX, LEGACY_INDEX])?.map(|index| {
            index.parse::<usize>().map_err(|_| {
                Error::new(format!("its index `{index}` is not a number from 0")).about(self)
            })
        });
        let placement = Placement {
            file: changed([PATH, LEGACY_PATH])?.map(Arc::from),
            index: index.transpose()?.map(Index::from),
            package: self.written_annotation(PACKAGE_PATH).map(Arc::from),
            open_list: self.open_list(),
        };
        *self.placement_mut() = placement;
        for (key, _) in self.clone().host_annotations() {
            if before.is_none_or(|before| before.written_annotation(key).is_none()) {
                self.remove(["metadata", "annotations", key]);
            }
        }
        let was_emptied = |map: NodeRef<'_>| map.is_mapping() && map.is_empty() && map.is_edited();
        for path in [Path::from("metadata.annotations"), Path::from("metadata")] {
            if self.at(&path).is_some_and(was_emptied) {
                let old = before.and_then(|before| before.at(&path));
                match (old, self.at_mut(&path)) {
                    (Some(old), Some(emptied)) if old.is_empty() => *emptied = old.to_node(),
                    _ => _ = self.remove(&path),
                }
            }
        }
        Ok(())
    }

    /// Whether it has a file, an index or a package beside its tree.
    #[doc(hidden)]
    pub fn is_placed(&self) -> bool {
        self.placement.is_some()
    }

    /// A host puts its annotations inside an anchored `metadata`, and takes them only from there. An alias that is
    /// written out in full must lose them, or they would end in the user's file.
    pub(crate) fn confine_host_annotations(&mut self) {
        let Some(metadata) = self.root().get_constant("metadata") else {
            return;
        };
        let anchored = [Some(metadata), metadata.get_constant("annotations")]
            .into_iter()
            .flatten()
            .filter(|node| node.anchor().is_some());
        let Some(expands_aliases) = anchored.map(NodeRef::is_edited).reduce(|a, b| a || b) else {
            return;
        };
        let root = self.root_mut().as_mapping_mut();
        for entry in root.into_iter().flat_map(Mapping::entries_mut) {
            if entry.key().and_then(NodeRef::text) != Some("metadata") {
                remove_host_annotations(entry.value_mut(), expands_aliases);
            }
        }
    }

    pub(crate) fn clear_placement(&mut self) {
        (self.placement, self.version) = (None, None);
    }

    pub(super) fn open_list(&self) -> Option<usize> {
        self.placement.as_ref()?.open_list
    }

    pub(super) fn placement_mut(&mut self) -> &mut Placement {
        self.version = None;
        Arc::make_mut(self.placement.get_or_insert_default())
    }

    fn overwrite_annotations<const N: usize>(&mut self, keys: [&str; N], value: &str) {
        for key in keys {
            if self.written_annotation(key).is_some()
                && let Some(annotation) = self.at_mut(["metadata", "annotations", key])
            {
                annotation.set(value);
            }
        }
    }
}

/// Returns whether that left the node empty.
fn remove_host_annotations(node: &mut Node, enters_aliases: bool) -> bool {
    if node.view().is_alias() && !enters_aliases {
        return false;
    }
    if let Some(list) = node.as_sequence_mut() {
        for element in list.iter_mut() {
            remove_host_annotations(element, enters_aliases);
        }
    }
    let Some(map) = node.as_mapping_mut() else {
        return false;
    };
    let is_annotations = map.position(INDEX).is_some() || map.position(ID).is_some();
    let mut doomed = Vec::new();
    for entry in map.entries_mut() {
        let key = entry.key().and_then(NodeRef::text);
        let key = key.unwrap_or_default().to_owned();
        if is_annotations && annotations::is_host(&key)
            || remove_host_annotations(entry.value_mut(), enters_aliases) && key == "annotations"
        {
            doomed.push(key);
        }
    }
    doomed.iter().for_each(|key| _ = map.remove(key));
    !doomed.is_empty() && map.entries().is_empty()
}
