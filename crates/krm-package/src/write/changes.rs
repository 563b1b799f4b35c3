//! From resources to the new text of their files.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use krm_core::host::is_unedited;
use krm_core::secrets::holds_a_secret;
use krm_core::{Error, KubeObject, Result};

use super::text::rewrite;
use crate::snapshot::{Blob, Snapshot, folders_above};
use crate::{File, FileNames, KPTFILE, Package, parallel};

/// The files that a run would write or delete.
#[derive(Debug)]
pub struct Changes<'a> {
    pub(super) package: &'a Package,
    pub(super) files: Vec<Change>,
}

/// One file that differs.
#[derive(Debug)]
pub struct Change {
    /// The path from the root.
    pub path: String,
    /// The new text. `None` deletes the file, unless it gets a `blob`.
    pub text: Option<String>,
    /// What a file of a snapshot gets in the place of a text.
    pub(super) blob: Option<Blob>,
    /// The real file, behind any links.
    pub(super) target: PathBuf,
    /// Whether it has a resource that was not in it, or lacks one that was.
    pub(super) gains: bool,
    pub(super) loses: bool,
    /// The file whose mode and owner it gets: the file itself, or the one that it replaces.
    pub(super) model: Option<PathBuf>,
    /// Whether it holds a Secret, and held none before.
    pub(super) is_private: bool,
}

impl Change {
    pub(super) fn content(&self) -> Option<&[u8]> {
        self.text
            .as_deref()
            .map(str::as_bytes)
            .or_else(|| Some(&self.blob.as_ref()?.bytes))
    }
}

impl Package {
    /// The changes that turn a package which was read [whole](Self::read_whole) into `new`. Kptfiles
    /// are written last, and nothing is written through a link.
    pub fn changes_to(&self, new: &Snapshot) -> Result<Changes<'_>> {
        let added = new.keys().filter(|path| !self.whole.contains_key(*path));
        FileNames::HERE.check_distinct(self.whole.keys(), added.clone())?;
        let mut files = Vec::new();
        for path in self.whole.keys().chain(added) {
            let (old, blob, target) = (self.whole.get(path), new.get(path), self.root.join(path));
            if old == blob {
                continue;
            }
            let mut way = folders_above(path).chain([path.as_str()]);
            if let Some(link) = way.find(|part| self.root.join(part).is_symlink()) {
                let reason = format!(
                    "{} is a link; put a copy of what it leads to in its place",
                    self.shown(link)
                );
                return Err(self.cannot_write(path, Error::new(reason)));
            }
            files.push(Change {
                path: path.clone(),
                text: None,
                blob: blob.cloned(),
                gains: target.file_name().is_some_and(|name| name != KPTFILE),
                loses: false,
                model: old.map(|_| target.clone()),
                is_private: false,
                target,
            });
        }
        Ok(Changes {
            package: self,
            files,
        })
    }

    /// The files that differ once the items are in them. A file whose resources are all gone is
    /// deleted. It fails if a path leads to what is not the package's to write.
    pub fn changes(&self, items: &[KubeObject]) -> Result<Changes<'_>> {
        let mut by_file = self.by_file(items)?;
        for (path, file) in &self.files {
            if !file.items().is_empty() {
                by_file.entry(path.clone()).or_default();
            }
        }
        let by_file = Vec::from_iter(by_file);
        let files = parallel::try_map(&by_file, |(path, items)| self.change_of(path, items))?;
        Ok(Changes {
            package: self,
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
        let target = match &text {
            Some(text) if self.root().is_some() => self
                .target_of(path, text)
                .map_err(|error| self.cannot_write(path, error))?,
            _ => Some(self.root.join(path)),
        };
        let Some(target) = target else {
            return Ok(None);
        };
        let (old, name) = (self.files.get(path), self.shown(path));
        let stayed = items
            .iter()
            .filter(|item| item.root().source_name() == Some(&name))
            .count();
        Ok(Some(Change {
            path: path.to_owned(),
            text,
            blob: None,
            target,
            gains: stayed < items.len(),
            loses: old.is_some_and(|old| stayed < old.items().len()),
            model: self
                .model_of(path, items)
                .map(|(path, _)| self.root.join(path)),
            is_private: items.iter().copied().any(holds_a_secret)
                && old.is_none_or(|old| !old.items().iter().any(holds_a_secret)),
        }))
    }

    /// The real file, behind any links. `None` if it is not the package's to write, and is right already.
    fn target_of(&self, path: &str, text: &str) -> Result<Option<PathBuf>> {
        let (was_read, path) = (self.files.contains_key(path), self.root.join(path));
        let existing = path
            .ancestors()
            .find_map(|path| Some((path, path.symlink_metadata().ok()?)));
        let (existing, metadata) = existing.ok_or_else(|| Error::new("its folder is gone"))?;
        // Reading followed no link to a folder, so only the file itself can be one.
        if was_read && !metadata.is_symlink() {
            return Ok(Some(path));
        }
        let mut target = existing.canonicalize()?;
        target.extend(path.strip_prefix(existing)?);
        let inside = self
            .named_targets
            .iter()
            .find_map(|named| target.strip_prefix(named).ok());
        let reason = match inside {
            None => "a link leads outside the package",
            Some(_) if was_read => return Ok(Some(target)),
            Some(inside) if inside.iter().any(|part| part.eq_ignore_ascii_case(".git")) => {
                "it is inside .git"
            }
            _ if existing != path => return Ok(Some(target)),
            _ if path.is_dir() => "it is a folder",
            _ if path.is_file() && std::fs::read(&path)? == text.as_bytes() => return Ok(None),
            _ => "it exists, but is ignored or is no resource file",
        };
        Err(Error::new(reason))
    }

    pub(super) fn cannot_write(&self, path: &str, error: impl Into<Error>) -> Error {
        error
            .into()
            .context(format_args!("cannot write {}", self.shown(path)))
    }

    /// The items of each file, in their order.
    pub fn by_file<'i>(
        &self,
        items: &'i [KubeObject],
    ) -> Result<BTreeMap<String, Vec<&'i KubeObject>>> {
        let mut by_file = BTreeMap::<_, Vec<_>>::new();
        for neighbours in items.chunk_by(|a, b| (a.file(), a.package()) == (b.file(), b.package()))
        {
            let first = &neighbours[0];
            if self.part_of(first).is_none() {
                let package = first.package().unwrap_or_default();
                return Err(Error::new(format!(
                    "function must not modify resources outside of package: {package} is none"
                ))
                .about(first));
            }
            by_file
                .entry(self.path_of(first))
                .or_default()
                .extend(neighbours);
        }
        let new_files = by_file
            .keys()
            .filter(|path| !self.files.contains_key(*path));
        FileNames::HERE.check_distinct(self.files.keys(), new_files)?;
        for items in by_file.values_mut() {
            items.sort_by_key(|item| item.index().unwrap_or(usize::MAX));
        }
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
        let is_whole = file.items().len() == items.len()
            && items
                .iter()
                .all(|item| item.root().source_name() == Some(source));
        (is_whole && source.ends_with(".json") == path.ends_with(".json"))
            .then_some((old_path, file))
    }

    /// The text of a file with these items, unless that is the text that it has.
    pub(crate) fn text_of(&self, path: &str, items: &[&KubeObject]) -> Result<Option<String>> {
        let old = self.files.get(path);
        if let Some(old) = old.map(File::items)
            && old.len() == items.len()
            && old
                .iter()
                .zip(items)
                .all(|(old, new)| is_unedited(old, new))
        {
            return Ok(None);
        }
        let model = self.model_of(path, items).map(|(_, file)| file);
        let closed = model.map_or(Ok(None), |file| file.close_lists(items))?;
        let documents = match &closed {
            Some(closed) => closed.iter().collect(),
            None => items.to_vec(),
        };
        let text = rewrite(&self.shown(path), model, &documents)?;
        Ok(Some(text).filter(|text| old.is_none_or(|old| old.text() != *text)))
    }
}

impl Changes<'_> {
    /// The files that differ, by path.
    pub fn files(&self) -> &[Change] {
        &self.files
    }

    /// The same changes, less those that delete a file.
    #[must_use]
    pub fn without_deletions(mut self) -> Self {
        self.files.retain(|change| change.content().is_some());
        self
    }
}
