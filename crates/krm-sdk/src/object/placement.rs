//! Where an object lives: its file, its place in that file and its package.
//!
//! An object read from a file keeps these beside its tree, since adding annotations to a tree and taking them off
//! again can change its text. An object that came over the wire has them as annotations, and those take precedence.

use std::borrow::Cow;
use std::sync::Arc;

use krm_yaml::{Mapping, Node, NodeRef, Path, Sequence};

use crate::annotations::{self, INDEX, LEGACY_INDEX, LEGACY_PATH, PACKAGE_PATH, PATH};
use crate::{Error, KubeObject, Result};

#[derive(Clone, Debug, Default)]
pub(super) struct Placement {
    file: Option<String>,
    index: Option<Index>,
    package: Option<String>,
    /// The number of the list that [`with_list_members`](crate::with_list_members) took it out of.
    pub(super) open_list: Option<usize>,
}

/// A position in a file, with the text that its annotation has.
#[derive(Clone, Debug)]
struct Index {
    number: usize,
    text: String,
}

impl From<usize> for Index {
    fn from(number: usize) -> Self {
        let text = number.to_string();
        Self { number, text }
    }
}

impl KubeObject {
    /// Its file, relative to the package that owns it.
    pub fn file(&self) -> Option<&str> {
        self.first_annotation([PATH, LEGACY_PATH])
            .or_else(|| self.placement.as_ref()?.file.as_deref())
    }

    /// Its position in its file, from 0.
    pub fn index(&self) -> Option<usize> {
        match self.first_annotation([INDEX, LEGACY_INDEX]) {
            Some(index) => index.parse().ok(),
            None => Some(self.placement.as_ref()?.index.as_ref()?.number),
        }
    }

    /// The directory of the package that owns it. Only a render tells that.
    pub fn package(&self) -> Option<&str> {
        self.written_annotation(PACKAGE_PATH)
            .or_else(|| self.placement.as_ref()?.package.as_deref())
    }

    /// An annotation as a function that was sent this object would see it: its file, index and package included.
    #[doc(hidden)]
    pub fn annotation_or_placement(&self, key: &str) -> Option<Cow<'_, str>> {
        self.written_annotation(key)
            .map(Cow::from)
            .or_else(|| match key {
                _ if self.placement.is_none() => None,
                PATH | LEGACY_PATH => self.file().map(Cow::from),
                INDEX | LEGACY_INDEX => self.index().map(|index| index.to_string().into()),
                PACKAGE_PATH => self.package().map(Cow::from),
                _ => None,
            })
    }

    /// The value that an annotation would have on the wire, from what is kept beside the tree.
    pub(super) fn placement_annotation(&self, key: &str) -> Option<&str> {
        let placement = self.placement.as_ref()?;
        match key {
            PATH | LEGACY_PATH => placement.file.as_deref(),
            INDEX | LEGACY_INDEX => Some(&placement.index.as_ref()?.text),
            PACKAGE_PATH => placement.package.as_deref(),
            _ => None,
        }
    }

    /// The annotations that the object would gain on the wire.
    pub(super) fn unwritten_annotations(&self) -> impl Iterator<Item = (&str, &str)> {
        [LEGACY_INDEX, LEGACY_PATH, INDEX, PATH, PACKAGE_PATH]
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
        (placement.file, placement.index) = (Some(file.to_owned()), Some(index.into()));
    }

    /// Gives a [new copy](Self::copy_as_new) the file, the index and the package of the object that it replaces.
    #[doc(hidden)]
    pub fn take_place_of(&mut self, old: &Self) {
        let (file, package) = (
            old.file().map(str::to_owned),
            old.package().map(str::to_owned),
        );
        self.placement = Some(Arc::new(Placement {
            file,
            index: old.index().map(Index::from),
            package,
            open_list: old.open_list(),
        }));
    }

    /// Gives it a file, and leaves its index as it is. This is for hosts.
    #[doc(hidden)]
    pub fn set_path(&mut self, file: &str) {
        self.overwrite_annotations([PATH, LEGACY_PATH], file);
        self.placement_mut().file = Some(file.to_owned());
    }

    /// Says which package owns it. This is for hosts.
    #[doc(hidden)]
    pub fn set_package(&mut self, directory: &str) {
        self.overwrite_annotations([PACKAGE_PATH], directory);
        self.placement_mut().package = Some(directory.to_owned());
    }

    /// A copy that a host will take for a new resource: it has no file and no host annotations.
    #[must_use]
    pub fn copy_as_new(&self) -> Self {
        self.without_host_annotations().without_placement()
    }

    /// A copy with only the file, index and package that it has beside its tree.
    #[must_use]
    pub fn without_host_annotations(&self) -> Self {
        let mut copy = self.clone();
        for (key, _) in self
            .written_annotations()
            .filter(|(key, _)| annotations::is_host(key))
        {
            copy.remove_from("annotations", key);
        }
        copy
    }

    /// A copy as it goes over the wire, with its file, index and package as annotations.
    #[doc(hidden)]
    pub fn with_host_annotations(&self) -> Result<Self> {
        let mut copy = self.clone();
        if self.placement.is_some() {
            for key in [LEGACY_INDEX, LEGACY_PATH, INDEX, PATH, PACKAGE_PATH] {
                if let Some(value) = self
                    .annotation_or_placement(key)
                    .filter(|_| self.written_annotation(key).is_none())
                {
                    copy.set_annotation(key, &value)?;
                }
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
            let values = spellings.map(|key| self.written_annotation(key));
            let old = before.and_then(|before| before.annotation_or_placement(spellings[0]));
            match values.map(|value| value.filter(|value| Some(*value) != old.as_deref())) {
                [Some(a), Some(b)] if a != b => {
                    let message = format!(
                        "`{}` says `{a}`, but `{}` says `{b}`",
                        spellings[0], spellings[1]
                    );
                    Err(Error::new(message).at(self, ["metadata", "annotations"]))
                }
                [a, b] => Ok(a
                    .or(b)
                    .or(values[0])
                    .or(values[1])
                    .filter(|value| !value.is_empty())),
            }
        };
        let index = changed([INDEX, LEGACY_INDEX])?.map(|index| {
            index.parse::<usize>().map_err(|_| {
                Error::new(format!("its index `{index}` is not a number from 0")).about(self)
            })
        });
        let placement = Placement {
            file: changed([PATH, LEGACY_PATH])?.map(str::to_owned),
            index: index.transpose()?.map(Index::from),
            package: self.written_annotation(PACKAGE_PATH).map(str::to_owned),
            open_list: self.open_list(),
        };
        self.placement = Some(Arc::new(placement));
        let sent = self.clone();
        let added = sent
            .written_annotations()
            .filter(|(key, _)| annotations::is_host(key));
        for (key, _) in added
            .filter(|(key, _)| before.is_none_or(|before| before.written_annotation(key).is_none()))
        {
            self.remove(["metadata", "annotations", key]);
        }
        for path in [Path::from("metadata.annotations"), Path::from("metadata")] {
            if self
                .at(&path)
                .is_some_and(|map| map.is_mapping() && map.is_empty() && map.is_edited())
            {
                match (
                    before
                        .and_then(|before| before.at(&path))
                        .filter(|old| old.is_empty()),
                    self.at_mut(&path),
                ) {
                    (Some(old), Some(emptied)) => *emptied = old.to_node(),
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
        let Some(metadata) = self.root().get("metadata") else {
            return;
        };
        let anchored = [Some(metadata), metadata.get("annotations")]
            .into_iter()
            .flatten()
            .filter(|node| node.anchor().is_some());
        let Some(expands_aliases) = anchored.map(NodeRef::is_edited).reduce(|a, b| a || b) else {
            return;
        };
        for entry in self
            .root_mut()
            .as_mapping_mut()
            .into_iter()
            .flat_map(Mapping::entries_mut)
        {
            if entry.key().and_then(NodeRef::text) != Some("metadata") {
                remove_host_annotations(entry.value_mut(), expands_aliases);
            }
        }
    }

    pub(crate) fn without_placement(self) -> Self {
        Self {
            placement: None,
            ..self
        }
    }

    pub(super) fn open_list(&self) -> Option<usize> {
        self.placement.as_ref()?.open_list
    }

    pub(super) fn placement_mut(&mut self) -> &mut Placement {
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
    for element in node
        .as_sequence_mut()
        .into_iter()
        .flat_map(Sequence::iter_mut)
    {
        remove_host_annotations(element, enters_aliases);
    }
    let Some(map) = node.as_mapping_mut() else {
        return false;
    };
    let is_annotations = map
        .position(INDEX)
        .or(map.position(annotations::ID))
        .is_some();
    let mut doomed = Vec::new();
    for entry in map.entries_mut() {
        let key = entry
            .key()
            .and_then(NodeRef::text)
            .unwrap_or_default()
            .to_owned();
        if is_annotations && annotations::is_host(&key)
            || remove_host_annotations(entry.value_mut(), enters_aliases) && key == "annotations"
        {
            doomed.push(key);
        }
    }
    doomed.iter().for_each(|key| _ = map.remove(key));
    !doomed.is_empty() && map.entries().is_empty()
}
