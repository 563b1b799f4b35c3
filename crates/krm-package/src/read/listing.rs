//! Finding the files and the subpackages below a folder.

use std::collections::HashSet;
use std::fs::DirEntry;
use std::io;
use std::path::{Path, PathBuf};

use krm_core::{Error, KubeObject, Result};

use super::{KPTFILE, Part};
use crate::charts::{CHART_FILE, is_chart};
use crate::ignore::Rules;
use crate::input::{self, cannot_read};
use crate::paths::has_resource_name;
use crate::paths::{join, with_slashes};

/// Whether a folder has a Kptfile. One that is a broken link counts, so that reading it fails.
pub(crate) fn is_package(folder: &Path) -> bool {
    let kptfile = folder.join(KPTFILE);
    kptfile.symlink_metadata().is_ok() && !kptfile.is_dir()
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Subpackages {
    /// Each is a part of its own, as in a render.
    Apart,
    /// They are only folders, which a .krmignore can hide, though each has its own.
    Merged,
}

pub(super) struct Listing<'a> {
    root: &'a Path,
    subpackages: Subpackages,
    parts: Vec<Part>,
}

/// The package that a folder is in.
#[derive(Clone, Copy)]
struct Owner<'a> {
    part: usize,
    folder: &'a str,
    rules: &'a Rules,
    /// As in git, no rule brings back a file whose folder is ignored. A render still takes a subpackage there.
    hides_all: bool,
}

impl Owner<'_> {
    fn hides(&self, path: &str, is_folder: bool) -> bool {
        let own_path = path[self.folder.len()..].trim_start_matches('/');
        self.hides_all || self.rules.hides(own_path, is_folder) == Some(true)
    }
}

impl<'a> Listing<'a> {
    pub(super) fn of(root: &'a Path, subpackages: Subpackages) -> Result<Vec<Part>> {
        let mut listing = Self {
            root,
            subpackages,
            parts: vec![Part::default()],
        };
        listing.list_package("", 0)?;
        let folders = Vec::from_iter(listing.parts.iter().map(|part| part.folder.clone()));
        for part in &mut listing.parts {
            part.children.sort_by_key(|&child| &folders[child]);
        }
        Ok(listing.parts)
    }

    /// The paths of all resource files, from the root.
    pub(super) fn files_of(root: &'a Path) -> Result<Vec<String>> {
        Ok(Self::of(root, Subpackages::Merged)?.remove(0).files)
    }

    fn shown(&self, path: &str) -> String {
        with_slashes(&self.root.strip_prefix(".").unwrap_or(self.root).join(path))
    }

    fn list_package(&mut self, folder: &str, part: usize) -> Result<()> {
        let rules = &Rules::of_krmignore(&self.root.join(folder))?;
        let owner = Owner {
            part,
            folder,
            rules,
            hides_all: false,
        };
        self.list_folder(folder, owner)
    }

    fn list_folder(&mut self, folder: &str, mut owner: Owner<'_>) -> Result<()> {
        let entries = match entries_of(&self.root.join(folder)) {
            Err(_) if owner.hides_all => return Ok(()),
            listed => listed.map_err(|error| cannot_read(self.shown(folder), error))?,
        };
        // A package's own folder holds resources, whatever else it is.
        owner.hides_all |= folder != owner.folder
            && entries.iter().any(|entry| entry.file_name() == CHART_FILE)
            && is_chart(&self.root.join(folder));
        for entry in entries {
            let (name, kind, on_disk) = (entry.file_name(), entry.file_type()?, entry.path());
            let path = join(folder, &name.to_string_lossy());
            // A path becomes an annotation, so it must be text.
            let named = name.to_str().ok_or_else(|| {
                Error::new(format!(
                    "the name of {} is not UTF-8; rename it",
                    self.shown(&path)
                ))
            });
            if kind.is_dir() && self.subpackages == Subpackages::Merged && owner.hides(&path, true)
            {
                continue;
            }
            if kind.is_dir() && is_package(&on_disk) {
                named?;
                let part = self.part_for(&path, owner.part);
                self.list_package(&path, part)?;
            } else if kind.is_dir() {
                let hides_all = owner.hides(&path, true);
                if named.is_ok() || !hides_all {
                    named?;
                    self.list_folder(&path, Owner { hides_all, ..owner })?;
                }
            } else if kind.is_symlink() && on_disk.is_dir() {
                self.check_link(&path, owner)?;
            } else if name == KPTFILE && self.subpackages == Subpackages::Apart
                // A named pipe is no file, but a broken link is a fault that reading will name.
                || has_resource_name(&path)
                    && (kind.is_file() || on_disk.is_file() || !on_disk.exists())
                    && !owner.hides(&path, false)
            {
                named?;
                self.parts[owner.part].files.push(path);
            }
        }
        Ok(())
    }

    fn part_for(&mut self, folder: &str, parent: usize) -> usize {
        if self.subpackages == Subpackages::Merged {
            return parent;
        }
        let number = self.parts.len();
        self.parts.push(Part {
            folder: folder.to_owned(),
            ..Part::default()
        });
        self.parts[parent].children.push(number);
        number
    }

    /// A link to a folder is not followed, since a render would then edit what others share.
    fn check_link(&self, link: &str, owner: Owner<'_>) -> Result<()> {
        if !self.holds_resources(link, owner, &mut HashSet::new()) {
            return Ok(());
        }
        Err(Error::new(format!(
            "{} is a link to a folder that holds resources, and such a link is not followed; put a \
             copy of the folder in its place, or list it in .krmignore",
            self.shown(link)
        )))
    }

    fn holds_resources(&self, path: &str, owner: Owner<'_>, seen: &mut HashSet<PathBuf>) -> bool {
        let on_disk = self.root.join(path);
        if owner.hides(path, on_disk.is_dir()) || is_chart(&on_disk) {
            return false;
        } else if !on_disk.is_dir() {
            return has_resource_name(path) && is_resource_file(&on_disk);
        }
        let is_new = on_disk.canonicalize().is_ok_and(|real| seen.insert(real));
        is_new
            && entries_of(&on_disk).map_or(true, |entries| {
                let mut paths = entries
                    .iter()
                    .map(|entry| join(path, &entry.file_name().to_string_lossy()));
                paths.any(|below| self.holds_resources(&below, owner, seen))
            })
    }
}

/// The entries of a folder by name, without what git and editors keep there.
pub(crate) fn entries_of(folder: &Path) -> io::Result<Vec<DirEntry>> {
    let mut entries = folder.read_dir()?.collect::<io::Result<Vec<_>>>()?;
    entries.retain(|entry| {
        let name = entry.file_name();
        // Emacs locks `a.yaml` with a link named `.#a.yaml`, which leads nowhere.
        name != ".git" && (!name.as_encoded_bytes().starts_with(b".#") || entry.path().is_dir())
    });
    entries.sort_by_cached_key(DirEntry::file_name);
    Ok(entries)
}

/// A file that does not parse, or that this user may not read, could hold resources too.
pub(crate) fn is_resource_file(file: &Path) -> bool {
    let Ok(bytes) = input::read_file(file).map(input::yaml) else {
        return file.is_file();
    };
    let mentions_a_version = memchr::memmem::find(&bytes, b"apiVersion").is_some();
    let has_a_kind = |all: Vec<KubeObject>| all.iter().any(|each| !each.kind().is_empty());
    mentions_a_version && KubeObject::parse_all(bytes).map_or(true, has_a_kind)
}
