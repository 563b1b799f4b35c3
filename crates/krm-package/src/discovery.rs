//! From the paths that a user names to the packages that are rendered.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::process::Command;

use krm_core::{Error, KubeObject, Result};

use crate::KPTFILE;
use crate::charts::is_chart;
use crate::ignore::Rules;
use crate::paths::{from_working_folder, has_resource_name, with_slashes};
use crate::read::{entries_of, is_package, is_resource_file, loose};
use crate::write::missing_identity;

/// The packages that some paths stand for.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Packages {
    /// Their folders, in a stable order. None is inside another, so they can run side by side.
    pub folders: Vec<PathBuf>,
    /// The files among the paths that are in no package.
    pub strays: Vec<PathBuf>,
    /// The YAML and JSON files that a search has passed, outside every package.
    passed: Vec<Passed>,
}

#[derive(Clone, Debug)]
struct Passed {
    file: PathBuf,
    /// The folder that the search started from.
    top: PathBuf,
}

impl Passed {
    fn is_in_a_chart(&self) -> bool {
        let folders = self.file.ancestors().skip(1);
        folders
            .take_while(|folder| folder.starts_with(&self.top))
            .any(is_chart)
    }

    fn is_in_krmignore(&self) -> bool {
        let folders = self.file.ancestors().skip(1);
        folders
            .take_while(|folder| folder.starts_with(&self.top))
            .any(|folder| {
                let (Ok(rules), Ok(path)) =
                    (Rules::of_krmignore(folder), self.file.strip_prefix(folder))
                else {
                    return false;
                };
                path.ancestors()
                    .any(|part| rules.hides(&with_slashes(part), part != path) == Some(true))
            })
    }
}

impl Packages {
    /// The resources that lie beside the packages of a search, unless git or a .krmignore ignores
    /// them. A file that seems to hold some, and cannot be read, gives its error.
    pub fn loose_resources(&self) -> impl Iterator<Item = Result<KubeObject>> {
        let files = self
            .passed
            .iter()
            .filter(|passed| !passed.is_in_krmignore() && !passed.is_in_a_chart());
        files.flat_map(
            |Passed { file, .. }| match loose::read(std::slice::from_ref(file), None) {
                Ok((list, _)) => list
                    .items
                    .into_iter()
                    .filter(|item| missing_identity(item).is_none())
                    .map(Ok)
                    .collect(),
                Err(error) if is_resource_file(file) => vec![Err(error)],
                Err(_) => Vec::new(),
            },
        )
    }

    /// A folder stands for itself, and a file for the top package that holds it. If `recursive`, a
    /// folder stands for every top package below it that git tracks or does not ignore.
    pub fn find(paths: &[PathBuf], recursive: bool) -> Result<Self> {
        let (mut found, mut strays, mut passed) = (Vec::new(), Vec::new(), Vec::new());
        for path in paths {
            if path.is_file() {
                match top_package_of(path)? {
                    Some(folder) => found.push(folder),
                    None => strays.push(path.clone()),
                }
            } else if recursive {
                let search = Search::below(path)?;
                found.extend(search.found);
                passed.extend(search.files.into_iter().map(|file| Passed {
                    file,
                    top: path.clone(),
                }));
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
        let packages =
            BTreeSet::from_iter(by_real_path.keys().filter(|real| is_package(real)).cloned());
        by_real_path.retain(|real, _| {
            let mut above = real.ancestors().skip(1);
            !(packages.contains(real) && above.any(|above| packages.contains(above)))
        });
        Ok(Self {
            folders: by_real_path.into_values().collect(),
            strays,
            passed,
        })
    }
}

/// The highest package above a file, inside the file's git repository if it is in one.
fn top_package_of(file: &Path) -> Result<Option<PathBuf>> {
    let absolute = std::path::absolute(file)?;
    let folder = absolute.parent().unwrap_or(&absolute).canonicalize()?;
    let packages = up_to_repository(&folder).filter(|above| is_package(above));
    Ok(packages.last().map(from_working_folder))
}

/// The top folder of the git repository that an absolute path is in.
pub(crate) fn repository_of(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|above| above.join(".git").exists())
}

/// A folder and those above it, as far as its git repository goes if it is in one.
fn up_to_repository(folder: &Path) -> impl Iterator<Item = &Path> {
    let top = repository_of(folder);
    folder
        .ancestors()
        .take_while(move |above| top.is_none_or(|top| above.starts_with(top)))
}

/// A folder that cannot be read may hide a package.
fn cannot_search(folder: &Path, error: std::io::Error) -> Error {
    Error::from(error).context(format_args!("cannot search {}", folder.display()))
}

#[derive(Default)]
struct Search {
    found: Vec<PathBuf>,
    /// The files outside those packages that could hold resources.
    files: Vec<PathBuf>,
    /// The folders that a .gitignore lists.
    ignored: Vec<PathBuf>,
    /// The links to folders that are still to be followed.
    links: Vec<PathBuf>,
    /// By their real paths, so that a circle of links ends.
    visited: HashSet<PathBuf>,
}

impl Search {
    /// Finds the top packages in and below a folder.
    fn below(folder: &Path) -> Result<Self> {
        let real = folder
            .canonicalize()
            .map_err(|error| cannot_search(folder, error))?;
        let mut search = Self::default();
        // Only the repository's own rules count, so that every machine finds the same packages.
        let above = up_to_repository(&real).skip(1);
        let mut rules =
            Vec::from_iter(above.map(|above| (above.to_owned(), Rules::of_gitignore(above))));
        rules.reverse();
        search.visit(folder, &real, &mut rules)?;
        // Links come last, so that a package that has a path without one is known by that path.
        while let Some(link) = search.links.pop() {
            let real = link
                .canonicalize()
                .map_err(|error| cannot_search(&link, error))?;
            search.visit(&link, &real, &mut Vec::new())?;
        }
        if !search.ignored.is_empty() {
            search.add_tracked(folder)?;
        }
        if search.found.is_empty() {
            return Err(Error::new(format!(
                "there is no Kptfile below {}",
                folder.display()
            )));
        }
        Ok(search)
    }

    /// `rules` has each .gitignore above, with the real path of its folder.
    fn visit(
        &mut self,
        folder: &Path,
        real: &Path,
        rules: &mut Vec<(PathBuf, Rules)>,
    ) -> Result<()> {
        if !self.visited.insert(real.to_owned()) {
            return Ok(());
        } else if is_package(folder) {
            self.found.push(folder.to_owned());
            return Ok(());
        }
        rules.push((real.to_owned(), Rules::of_gitignore(folder)));
        for entry in entries_of(folder).map_err(|error| cannot_search(folder, error))? {
            let (path, kind) = (entry.path(), entry.file_type()?);
            let is_folder = kind.is_dir() || kind.is_symlink() && path.is_dir();
            if !(is_folder
                || has_resource_name(&entry.file_name().to_string_lossy()) && path.is_file())
            {
                continue;
            }
            let real = real.join(entry.file_name());
            let verdict = rules.iter().rev().find_map(|(top, rules)| {
                rules.hides(&with_slashes(real.strip_prefix(top).ok()?), is_folder)
            });
            if !is_folder {
                self.files.extend((verdict != Some(true)).then_some(path));
            } else if verdict == Some(true) {
                self.ignored.push(path);
            } else if kind.is_symlink() {
                self.links.push(path);
            } else {
                self.visit(&path, &real, rules)?;
            }
        }
        rules.pop();
        Ok(())
    }

    /// A .gitignore does not hold for what git tracks already.
    fn add_tracked(&mut self, searched: &Path) -> Result<()> {
        let mut by_repository = BTreeMap::<PathBuf, Vec<(PathBuf, PathBuf)>>::new();
        for folder in std::mem::take(&mut self.ignored) {
            let parent = folder.parent().unwrap_or(searched).canonicalize()?;
            let real = parent.join(folder.file_name().unwrap_or_default());
            if let Some(top) = repository_of(&parent) {
                let folders = by_repository.entry(top.to_owned()).or_default();
                folders.push((folder, real));
            }
        }
        for (top, folders) in by_repository {
            let tracked = tracked_paths(&top);
            for (folder, real) in folders {
                match &tracked {
                    Ok(tracked) => self.add_listed(&folder, &real, tracked),
                    Err(error) if Self::below(&folder).is_ok() => {
                        return Err(Error::new(format!(
                            "a .gitignore lists {}, which holds a package, and git cannot tell whether it \
                             is tracked: {error}; repair that, or name the folders to render",
                            folder.display()
                        )));
                    }
                    Err(_) => {}
                }
            }
        }
        Ok(())
    }

    /// Adds the packages among the tracked paths below one ignored folder.
    fn add_listed(&mut self, folder: &Path, real: &Path, tracked: &BTreeSet<PathBuf>) {
        let inside = tracked
            .range(real.to_owned()..)
            .map_while(|path| path.strip_prefix(real).ok());
        for below in inside {
            let mut path: PathBuf = folder.iter().chain(below).collect();
            if below.ends_with(KPTFILE) {
                path.pop();
                self.found.extend(is_package(&path).then_some(path));
            } else if path.is_dir() {
                // A link or a submodule.
                self.found
                    .extend(Self::below(&path).unwrap_or_default().found);
            }
        }
    }
}

/// All that the repository at `top` tracks, as absolute paths.
fn tracked_paths(top: &Path) -> Result<BTreeSet<PathBuf>> {
    let listed = Command::new("git")
        // A hook of git's is started with these, which lead to its own repository and index.
        .env_remove("GIT_DIR")
        .env_remove("GIT_WORK_TREE")
        .env_remove("GIT_INDEX_FILE")
        .current_dir(top)
        .args(["-c", "core.fsmonitor=false", "ls-files", "-z"])
        .output()?;
    if !listed.status.success() {
        return Err(Error::new(String::from_utf8_lossy(&listed.stderr).trim()));
    }
    let text = String::from_utf8_lossy(&listed.stdout);
    let paths = text.split_terminator('\0');
    Ok(paths.map(|path| top.join(path)).collect())
}
