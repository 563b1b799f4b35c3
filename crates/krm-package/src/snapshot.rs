//! Every file of a folder as bytes, for work that is about more than its resources.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use krm_core::{Error, Result};

use crate::charts::CHART_FILE;
use crate::ignore::Rules;
use crate::input::{self, cannot_read};
use crate::paths::join;
use crate::read::entries_of;
use crate::{KPTFILE, platform};

/// The content of one file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Blob {
    /// What it holds.
    pub bytes: Arc<[u8]>,
    /// Whether it may be run.
    pub is_executable: bool,
}

impl From<String> for Blob {
    fn from(text: String) -> Self {
        Self {
            bytes: text.into_bytes().into(),
            is_executable: false,
        }
    }
}

impl Blob {
    /// Its text, unless it is binary.
    pub fn text(&self) -> Option<&str> {
        std::str::from_utf8(&self.bytes)
            .ok()
            .filter(|text| !text.contains('\0'))
    }

    /// The same file with another text.
    #[must_use]
    pub fn with_text(&self, text: String) -> Self {
        Self {
            is_executable: self.is_executable,
            ..text.into()
        }
    }
}

/// Files by their paths, which have slashes.
pub type Snapshot = BTreeMap<String, Blob>;

/// The regular files below a folder, apart from those of git.
pub fn read(folder: &Path) -> Result<Snapshot> {
    let (mut files, mut folders) = (Snapshot::new(), vec![String::new()]);
    while let Some(below) = folders.pop() {
        let on_disk = folder.join(&below);
        for entry in entries_of(&on_disk).map_err(|error| cannot_read(on_disk.display(), error))? {
            let (name, kind, file) = (entry.file_name(), entry.file_type()?, entry.path());
            let not_text = || {
                Error::new(format!(
                    "the name of {} is not UTF-8; rename it",
                    file.display()
                ))
            };
            let path = join(&below, name.to_str().ok_or_else(not_text)?);
            if kind.is_dir() {
                folders.push(path);
            } else if kind.is_file() {
                let bytes =
                    input::read_file(&file).map_err(|error| cannot_read(file.display(), error))?;
                files.insert(
                    path,
                    Blob {
                        bytes: bytes.into(),
                        is_executable: platform::is_executable(&entry.metadata()?),
                    },
                );
            }
        }
    }
    Ok(files)
}

/// The folders above a path, the nearest first. The top one is empty.
pub fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    path.rmatch_indices('/')
        .map(|(slash, _)| &path[..slash])
        .chain([""])
}

/// The folder of the nearest Kptfile above a file.
pub fn package_of<'a>(files: &Snapshot, path: &'a str) -> &'a str {
    folders_above(path)
        .find(|folder| files.contains_key(&join(folder, KPTFILE)))
        .unwrap_or_default()
}

/// The paths of the YAML files that a render would read.
pub fn yaml_files(files: &Snapshot) -> Vec<&str> {
    let mut rules = BTreeMap::new();
    let mut is_read = |path: &&str| {
        let package = package_of(files, path);
        let own = path[package.len()..].trim_start_matches('/');
        let rules = rules.entry(package.to_owned()).or_insert_with(|| {
            Rules::of_krmignore_text(
                files
                    .get(&join(package, ".krmignore"))
                    .and_then(Blob::text)
                    .unwrap_or_default(),
            )
        });
        let is_hidden = |folder: &str| {
            rules.hides(folder, true) == Some(true)
                || files.contains_key(&join(&join(package, folder), CHART_FILE))
        };
        own == KPTFILE
            || (own.ends_with(".yaml") || own.ends_with(".yml"))
                && rules.hides(own, false) != Some(true)
                && !folders_above(own).any(|folder| !folder.is_empty() && is_hidden(folder))
    };
    files
        .keys()
        .map(String::as_str)
        .filter(|path| is_read(path))
        .collect()
}
