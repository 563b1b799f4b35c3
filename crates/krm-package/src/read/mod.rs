//! Reading the files of a package.

mod budget;
mod file;
mod listing;
mod lists;
pub mod loose;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use krm_core::yaml::{Input, Stream};
use krm_core::{Error, KubeObject, Result};

pub use self::file::File;
use self::listing::{Listing, Subpackages};
pub(crate) use self::listing::{entries_of, is_package, is_resource_file};
use crate::input::cannot_read;
use crate::lock::Lock;
use crate::paths::{self, folder_of, from_working_folder, join, with_slashes};
use crate::snapshot::{self, Snapshot};

/// The name of the file that makes a folder a package.
pub const KPTFILE: &str = "Kptfile";

/// What a run will do with the files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// Only read them.
    Read,
    /// Write them, so other such runs wait from before the first file is read.
    Write,
}

/// The resource files of a folder and all below it, as they were read. The default has none, and is
/// on no disk.
#[derive(Debug)]
pub struct Package {
    pub(crate) root: PathBuf,
    /// The root as the user wrote it, for messages.
    shown_root: PathBuf,
    /// By path from the root.
    pub(crate) files: BTreeMap<String, File>,
    /// Every file as bytes, in the place of `files`, if it was read [whole](Self::read_whole).
    pub(crate) whole: Snapshot,
    pub(crate) parts: Vec<Part>,
    by_directory: HashMap<Arc<str>, usize>,
    /// The folders that the user named, from the root. New files go in one of these.
    pub(crate) named_folders: Vec<String>,
    /// All that the user named, behind any links. Nothing is written outside these.
    pub(crate) named_targets: Vec<PathBuf>,
    pub(crate) lock: Option<Lock>,
    faults: Vec<Error>,
}

/// The top package, or one of its subpackages.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Part {
    /// From the root; empty for the root itself.
    pub folder: String,
    /// The absolute path, as functions see it. A plain folder has none.
    pub directory: Option<Arc<str>>,
    /// The numbers of the parts right below it.
    pub children: Vec<usize>,
    /// From the root, in the order that functions see them.
    pub(crate) files: Vec<String>,
}

impl Default for Package {
    fn default() -> Self {
        Self {
            root: PathBuf::new(),
            shown_root: "stdin".into(),
            files: BTreeMap::new(),
            whole: Snapshot::new(),
            parts: vec![Part::default()],
            by_directory: HashMap::new(),
            named_folders: vec![String::new()],
            named_targets: Vec::new(),
            lock: None,
            faults: Vec::new(),
        }
    }
}

impl Package {
    /// Reads a package and its subpackages, to render them.
    pub fn read(folder: &Path, access: Access) -> Result<Self> {
        let shown = folder.display();
        let root = folder
            .canonicalize()
            .map_err(|error| cannot_read(&shown, error))?;
        if !root.is_dir() {
            return Err(Error::new(format!(
                "{shown} is not a folder; name the package's"
            )));
        } else if !is_package(&root) {
            return Err(Error::new(format!(
                "{shown} has no Kptfile; to run one function on it, use `krm eval`"
            )));
        }
        let mut package = Self::at(root.clone(), folder, access)?;
        package.named_targets.push(root.clone());
        package.parts = Listing::of(folder, Subpackages::Apart)?;
        for (number, part) in package.parts.iter_mut().enumerate() {
            let absolute: PathBuf = root.iter().chain(Path::new(&part.folder)).collect();
            let directory = part.directory.insert(absolute.to_string_lossy().into());
            package.by_directory.insert(Arc::clone(directory), number);
        }
        package.read_files()
    }

    /// Reads any files and folders, for one function. Subpackages are only folders here. Where a
    /// folder holds the file `skipped`, that file is left out.
    pub fn read_paths(named: &[PathBuf], skipped: Option<&Path>, access: Access) -> Result<Self> {
        let real_of = |path: &PathBuf| match paths::real(path) {
            Ok(real) if real.is_dir() || real.is_file() => Ok(real),
            Ok(_) => Err(cannot_read(
                path.display(),
                Error::new("it is not a file or a folder"),
            )),
            Err(error) => Err(cannot_read(path.display(), error)),
        };
        let real = named.iter().map(real_of).collect::<Result<Vec<_>>>()?;
        let root = folder_that_holds(&real)?;
        let shown_root = match named {
            [only] => folder_of(only).to_owned(),
            _ => from_working_folder(&root),
        };
        let mut package = Self::at(root, &shown_root, access)?;
        let skipped = skipped.and_then(|file| package.path_inside(file));
        let mut files = Vec::new();
        package.named_folders.clear();
        for (path, real) in named.iter().zip(real) {
            let below = with_slashes(real.strip_prefix(&package.root)?);
            package.named_targets.push(real.canonicalize()?);
            if real.is_dir() {
                let listed = Listing::files_of(path)?
                    .into_iter()
                    .map(|file| join(&below, &file));
                files.extend(listed.filter(|file| Some(file) != skipped.as_ref()));
                package.named_folders.push(below);
            } else {
                files.push(below);
            }
        }
        let mut seen = HashSet::new();
        files.retain(|file| seen.insert(file.clone()));
        package.parts[0].files = files;
        package.read_files()
    }

    /// Reads every file of a folder as bytes, and parses none. It takes the lock only to commit.
    pub fn read_whole(folder: &Path) -> Result<Self> {
        let root = folder
            .canonicalize()
            .map_err(|error| cannot_read(folder.display(), error))?;
        Ok(Self {
            whole: snapshot::read(folder)?,
            ..Self::at(root, folder, Access::Read)?
        })
    }

    /// The files of a package that was read [whole](Self::read_whole).
    pub fn snapshot(&self) -> &Snapshot {
        &self.whole
    }

    /// What a file held when it was read.
    pub(crate) fn bytes_of(&self, path: &str) -> Option<&[u8]> {
        self.files
            .get(path)
            .map(File::bytes)
            .or_else(|| Some(&self.whole.get(path)?.bytes))
    }

    /// The files that resources from stdin would be in. They are on no disk.
    pub fn in_memory(items: &[KubeObject]) -> Result<Self> {
        let mut package = Self::default();
        for (path, items) in package.by_file(items)? {
            let text = package.text_of(&path, &items)?.unwrap_or_default();
            let stream = Stream::parse(Input::named(package.shown(&path), text))?;
            let file = File::of(stream, &path, &package.parts[0])?;
            package.parts[0].files.push(path.clone());
            package.files.insert(path, file);
        }
        Ok(package)
    }

    fn at(root: PathBuf, shown_root: &Path, access: Access) -> Result<Self> {
        let lock = (access == Access::Write).then(|| Lock::take(&root));
        let shown_root = shown_root.strip_prefix(".").unwrap_or(shown_root);
        Ok(Self {
            lock: lock.transpose()?,
            root,
            shown_root: shown_root.to_owned(),
            ..Self::default()
        })
    }

    /// What is wrong with the files that were left out. Such a package must not be rendered.
    pub fn faults(&self) -> &[Error] {
        &self.faults
    }

    /// The package, or an error with a line for each of its [faults](Self::faults).
    pub fn sound(self) -> Result<Self> {
        Error::of_all(self.faults.clone()).map_or(Ok(self), Err)
    }

    /// Lets other runs write the package.
    pub fn unlock(&mut self) {
        self.lock = None;
    }

    /// The absolute path of the top folder, if the files are on a disk.
    pub fn root(&self) -> Option<&Path> {
        Some(self.root.as_path()).filter(|root| *root != "")
    }

    /// The top package and its subpackages. Each comes before those below it.
    pub fn parts(&self) -> &[Part] {
        &self.parts
    }

    /// The file at a path from the root.
    pub fn file(&self, path: &str) -> Option<&File> {
        self.files.get(path)
    }

    /// Every resource, with its file, index and package.
    pub fn items(&self) -> Vec<KubeObject> {
        let files = self.parts.iter().flat_map(|part| &part.files);
        files
            .flat_map(|path| self.files[path].items())
            .cloned()
            .collect()
    }

    /// The number of the part that an item says it belongs to.
    pub fn part_of(&self, item: &KubeObject) -> Option<usize> {
        match (item.package(), self.parts[0].directory.as_deref()) {
            (Some(own), Some(top)) if own != top => self.by_directory.get(own).copied(),
            _ => Some(0),
        }
    }

    /// An item's file, from the root.
    pub fn path_of(&self, item: &KubeObject) -> String {
        let folder = self
            .part_of(item)
            .map_or("", |part| &self.parts[part].folder);
        join(folder, item.file().unwrap_or_default())
    }

    /// The path from the root of a file that the user named, if it is in there.
    pub fn path_inside(&self, file: &Path) -> Option<String> {
        Some(with_slashes(
            paths::real(file).ok()?.strip_prefix(self.root()?).ok()?,
        ))
    }

    /// A path from the root, as one from where the user is.
    pub fn shown(&self, path: &str) -> String {
        with_slashes(&self.shown_root.join(path))
    }

    /// A part's folder, starting with the name of the root's.
    pub fn name_of(&self, part: usize) -> String {
        let top = self.root.file_name().unwrap_or_default().to_string_lossy();
        join(&top, &self.parts[part].folder)
            .trim_end_matches('/')
            .to_owned()
    }
}

/// The deepest folder that all these absolute paths are in.
fn folder_that_holds(paths: &[PathBuf]) -> Result<PathBuf> {
    let holds_all = |folder: &&Path| paths.iter().all(|path| path.starts_with(folder));
    paths
        .first()
        .and_then(|first| folder_of(first).ancestors().find(holds_all))
        .map(Path::to_owned)
        .ok_or_else(|| Error::new("the files must be on one drive"))
}

/// The paths, from a folder, of all that a render of it would read.
pub(crate) fn resource_files_below(folder: &Path) -> Result<Vec<String>> {
    let parts = Listing::of(folder, Subpackages::Apart)?;
    Ok(parts.into_iter().flat_map(|part| part.files).collect())
}
