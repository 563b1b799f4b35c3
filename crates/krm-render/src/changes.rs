//! From resources to the new text of their files.

use std::collections::BTreeMap;
use std::path::Path;

use krm_engine::sameness::is_unedited;
use krm_sdk::host::{FileNames, rewrite};
use krm_sdk::{Error, KubeObject, Result};

use crate::tree::File;
use crate::{Location, Tree, parallel};

/// The files that a render would write or delete.
#[derive(Debug)]
pub struct Changes<'a> {
    pub(crate) tree: &'a Tree,
    pub(crate) files: Vec<Change>,
}

#[derive(Debug)]
pub(crate) struct Change {
    /// From the root.
    pub(crate) path: String,
    /// `None` deletes the file.
    pub(crate) text: Option<String>,
    /// Whether it has a resource that was not in it, or lacks one that was.
    pub(crate) gains: bool,
    pub(crate) loses: bool,
    /// The file whose mode and owner it gets: the file itself, or the one that it replaces.
    pub(crate) model: Option<String>,
}

impl Tree {
    /// The files that differ once the items are in them. A file whose resources are all gone is deleted.
    pub fn changes(&self, items: &[KubeObject]) -> Result<Changes<'_>> {
        let mut by_file = self.by_file(items)?;
        for (path, _) in self.files.iter().filter(|(_, file)| !file.items.is_empty()) {
            by_file.entry(path.clone()).or_default();
        }
        let files = parallel::try_map(by_file, |(path, items)| self.change_of(&path, &items))?;
        Ok(Changes {
            tree: self,
            files: files.into_iter().flatten().collect(),
        })
    }

    fn change_of(&self, path: &str, items: &[&KubeObject]) -> Result<Option<Change>> {
        let text = match items {
            [] => None,
            _ => match self.text_of(path, items)? {
                None => return Ok(None),
                changed => changed,
            },
        };
        let (old, name) = (self.files.get(path), self.shown(path));
        let stayed = items
            .iter()
            .filter(|item| item.root().source_name() == Some(&name))
            .count();
        let (gains, loses) = (
            stayed < items.len(),
            old.is_some_and(|old| stayed < old.items.len()),
        );
        Ok(Some(Change {
            path: path.to_owned(),
            text,
            gains,
            loses,
            model: self.model_of(path, items).map(|(path, _)| path.to_owned()),
        }))
    }

    /// The items of each file, in their order.
    pub(crate) fn by_file<'i>(
        &self,
        items: &'i [KubeObject],
    ) -> Result<BTreeMap<String, Vec<&'i KubeObject>>> {
        let mut by_file = BTreeMap::<_, Vec<_>>::new();
        for item in items {
            if self.package_of(item).is_none() {
                let package = item.package().unwrap_or_default();
                return Err(Error::new(format!(
                    "function must not modify resources outside of package: {package} is none"
                ))
                .about(item));
            }
            by_file.entry(self.path_of(item)).or_default().push(item);
        }
        let new_files = by_file
            .keys()
            .filter(|path| !self.files.contains_key(*path));
        FileNames::HERE.check_distinct(self.files.keys(), new_files)?;
        by_file
            .values_mut()
            .for_each(|items| items.sort_by_cached_key(|item| item.index().unwrap_or(usize::MAX)));
        Ok(by_file)
    }

    /// The file that `path` was read as, or else the file that it is a renaming of.
    pub(crate) fn model_of(&self, path: &str, items: &[&KubeObject]) -> Option<(&String, &File)> {
        self.files
            .get_key_value(path)
            .or_else(|| self.renamed_file(path, items))
    }

    /// Detects a rename: the old file whose resources all moved to `path`. The new file inherits
    /// its header, its loose comments and its mode.
    fn renamed_file(&self, path: &str, items: &[&KubeObject]) -> Option<(&String, &File)> {
        let source = items.first()?.root().source_name()?;
        let old_path = Path::new(source).strip_prefix(self.shown("")).ok()?;
        let (old_path, file) = self.files.get_key_value(old_path.to_str()?)?;
        let is_whole = file.items.len() == items.len()
            && items
                .iter()
                .all(|item| item.root().source_name() == Some(source));
        (is_whole && source.ends_with(".json") == path.ends_with(".json"))
            .then_some((old_path, file))
    }

    /// The text of a file with these items, unless that is the text that it has.
    pub(crate) fn text_of(&self, path: &str, items: &[&KubeObject]) -> Result<Option<String>> {
        let old = self.files.get(path);
        if old.is_some_and(|old| {
            old.items.len() == items.len()
                && old
                    .items
                    .iter()
                    .zip(items)
                    .all(|(old, new)| is_unedited(old, new))
        }) {
            return Ok(None);
        }
        let model = self.model_of(path, items).map(|(_, file)| file);
        let closed = model
            .map(|file| file.close_lists(items))
            .transpose()?
            .flatten();
        let documents = closed
            .as_ref()
            .map_or_else(|| items.to_vec(), |closed| closed.iter().collect());
        let originals: Vec<&KubeObject> = model.into_iter().flat_map(File::documents).collect();
        let text = rewrite(
            &self.shown(path),
            model.map(|file| &file.stream),
            &documents,
            |index, new| is_unedited(originals[index], new),
        )?;
        Ok(Some(text).filter(|text| old.is_none_or(|old| old.text() != *text)))
    }
}

impl Changes<'_> {
    /// Whether every file is right already.
    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    /// The files, as paths from where the user is.
    pub fn paths(&self) -> impl Iterator<Item = String> {
        self.files
            .iter()
            .map(|change| self.tree.shown(&change.path))
    }

    /// The first line that differs in each file. For a new or a deleted file that is line 1.
    pub(crate) fn first_changed_lines(&self) -> impl Iterator<Item = Location> {
        self.files.iter().map(|change| {
            let old = self
                .tree
                .files
                .get(&change.path)
                .map(File::text)
                .unwrap_or_default();
            let new = change.text.as_deref().unwrap_or_default();
            let same = old
                .lines()
                .zip(new.lines())
                .take_while(|(old, new)| old == new)
                .count();
            Location {
                file: self.tree.shown(&change.path),
                line: Some((same + 1).min(old.lines().count()).max(1)),
                column: None,
            }
        })
    }

    /// The same changes, less those that delete a file.
    #[must_use]
    pub fn without_deletions(mut self) -> Self {
        self.files.retain(|change| change.text.is_some());
        self
    }
}
