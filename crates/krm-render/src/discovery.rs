//! From the paths that a user names to the packages that are rendered.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use ignore::WalkBuilder;
use krm_sdk::host::ordinary_path;
use krm_sdk::{Error, Result};

use crate::tree::KPTFILE;

/// The packages that some paths stand for.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Packages {
    /// Their folders, in a stable order. None is inside another, so they can run side by side.
    pub folders: Vec<PathBuf>,
    /// The files among the paths that are in no package.
    pub strays: Vec<PathBuf>,
}

impl Packages {
    /// A folder stands for itself, and a file for the top package that holds it. If `recursive`, a
    /// folder stands for every top package below it that git does not ignore.
    pub fn find(paths: &[PathBuf], recursive: bool) -> Result<Self> {
        let (mut found, mut strays) = (Vec::new(), Vec::new());
        for path in paths {
            if path.is_file() {
                match top_package_of(path)? {
                    Some(folder) => found.push(folder),
                    None => strays.push(path.clone()),
                }
            } else if recursive {
                found.extend(top_packages_below(path)?);
            } else {
                // If it is no package, its render says so.
                found.push(path.clone());
            }
        }

        let mut by_real_path = BTreeMap::new();
        for folder in found {
            let real = folder.canonicalize().unwrap_or_else(|_| folder.clone());
            by_real_path.entry(real).or_insert(folder);
        }
        let packages: BTreeSet<PathBuf> = by_real_path
            .keys()
            .filter(|real| is_package(real))
            .cloned()
            .collect();
        by_real_path.retain(|real, _| {
            !packages.contains(real)
                || !real
                    .ancestors()
                    .skip(1)
                    .any(|above| packages.contains(above))
        });
        Ok(Self {
            folders: by_real_path.into_values().collect(),
            strays,
        })
    }
}

fn is_package(folder: &Path) -> bool {
    folder.join(KPTFILE).is_file()
}

/// The highest package above a file, inside the file's git repository if it is in one.
fn top_package_of(file: &Path) -> Result<Option<PathBuf>> {
    let absolute = std::path::absolute(file)?;
    let folder = absolute.parent().unwrap_or(&absolute).canonicalize()?;
    let mut top = None;
    for above in folder.ancestors() {
        if is_package(above) {
            top = Some(above);
        }
        if above.join(".git").exists() {
            break;
        }
    }
    Ok(top.map(from_working_folder))
}

/// The way from the working folder to an absolute path.
pub fn from_working_folder(path: &Path) -> PathBuf {
    let working = std::env::current_dir().unwrap_or_default();
    let (working, path) = (ordinary_path(&working), ordinary_path(path));
    let shared = working.iter().zip(path).take_while(|(a, b)| a == b).count();
    if shared == 0 {
        return path.to_owned();
    }
    let up = working.iter().skip(shared).map(|_| "..".as_ref());
    let relative: PathBuf = up.chain(path.iter().skip(shared)).collect();
    if relative.as_os_str().is_empty() {
        ".".into()
    } else {
        relative
    }
}

fn top_packages_below(folder: &Path) -> Result<Vec<PathBuf>> {
    if is_package(folder) {
        return Ok(vec![folder.to_owned()]);
    }
    let walk = WalkBuilder::new(folder)
        // Only the repository's own rules count, so that every machine finds the same packages.
        .standard_filters(false)
        .git_ignore(true)
        .parents(true)
        .require_git(is_in_a_repository(folder))
        .filter_entry(|entry| {
            entry.file_type().is_some_and(|kind| kind.is_dir())
                && entry.file_name() != ".git"
                && !entry.path().parent().is_some_and(is_package)
        })
        .build();
    let mut found = Vec::new();
    for entry in walk {
        match entry {
            Ok(entry) if is_package(entry.path()) => found.push(entry.into_path()),
            // A folder that cannot be read may hide a package. git passes over a bad pattern too.
            Err(error) if error.is_io() => {
                return Err(Error::new(format!(
                    "cannot search {}: {error}",
                    folder.display()
                )));
            }
            _ => {}
        }
    }
    if found.is_empty() {
        return Err(Error::new(format!(
            "there is no Kptfile below {}",
            folder.display()
        )));
    }
    Ok(found)
}

/// Inside a repository, a .gitignore above its top does not count.
fn is_in_a_repository(folder: &Path) -> bool {
    let real = folder.canonicalize().unwrap_or_default();
    real.ancestors().any(|above| above.join(".git").exists())
}
