//! Reading the files of a package.

mod file;
mod listing;
mod lists;

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use krm_engine::Secrets;
use krm_sdk::host::{Lock, with_slashes};
use krm_sdk::{Error, KubeObject, Result};

pub(crate) use self::file::{Fault, File};
use crate::paths::join;

pub(crate) const KPTFILE: &str = "Kptfile";

/// What a folder is read as.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reading {
    /// A package with its subpackages.
    Package,
    /// Any folder, or one file. Subpackages are only folders here.
    Folder,
}

/// The resource files of a folder and all below it, as they were read.
#[derive(Debug)]
pub struct Tree {
    pub(crate) root: PathBuf,
    /// The root as the user wrote it, for messages.
    shown_root: PathBuf,
    /// By path from the root.
    pub(crate) files: BTreeMap<String, File>,
    /// Each comes before those below it.
    pub(crate) packages: Vec<Package>,
    by_directory: HashMap<String, usize>,
    is_package: bool,
    /// Held from before the files were read, for a run that will write them.
    pub(crate) lock: Option<Lock>,
    /// The name of the file, if one file was read and not its whole folder.
    pub(crate) only_file: Option<String>,
}

#[derive(Debug)]
pub(crate) struct Package {
    /// From the root; empty for the root itself.
    pub(crate) folder: String,
    /// The absolute path, as functions see it. A plain folder has none.
    pub(crate) directory: Option<String>,
    pub(crate) children: Vec<usize>,
    /// From the root, in the order that functions see them.
    pub(crate) files: Vec<String>,
}

impl Tree {
    /// Reads a package and its subpackages, to render them.
    pub fn of_package(path: &Path) -> Result<Self> {
        Self::read_sound(path, Reading::Package)
    }

    /// Reads any folder, for one function. Subpackages are only folders here.
    pub fn of_folder(path: &Path) -> Result<Self> {
        Self::read_sound(path, Reading::Folder)
    }

    /// Fails with the first fault, followed by a line for each other one.
    fn read_sound(path: &Path, reading: Reading) -> Result<Self> {
        let (tree, faults) = Self::read(path, reading, false)?;
        let mut errors = faults.into_iter().map(|fault| fault.error);
        let Some(first) = errors.next() else {
            return Ok(tree);
        };
        let others: String = errors.map(|error| format!("\n{error}")).collect();
        Err(first.reword(|message| format!("{message}{others}")))
    }

    /// The files that could be read, and what is wrong with the others.
    pub(crate) fn read(path: &Path, reading: Reading, locks: bool) -> Result<(Self, Vec<Fault>)> {
        let is_package = reading == Reading::Package;
        let only_file = path.file_name().filter(|_| !is_package && path.is_file());
        let path = if only_file.is_some() {
            folder_of(path)
        } else {
            path
        };
        let root = path.canonicalize().map_err(|error| {
            Error::from(error).context(format_args!("cannot read {}", path.display()))
        })?;
        if !root.is_dir() {
            return Err(Error::new(format!(
                "{} is not a folder; name the package's",
                path.display()
            )));
        } else if is_package && !root.join(KPTFILE).is_file() {
            return Err(Error::new(format!(
                "{} has no Kptfile; to run one function on it, use `krm eval`",
                path.display()
            )));
        }
        let mut tree = Self::empty(root, path.strip_prefix(".").unwrap_or(path), is_package);
        tree.lock = locks.then(|| Lock::take(&tree.root)).transpose()?;
        tree.only_file = only_file.map(|name| name.to_string_lossy().into_owned());
        match tree.only_file.clone() {
            Some(name) => tree.packages[0].files.push(name),
            None => tree.list_folder("", 0, &tree.ignore_rules("")?, false)?,
        }
        let faults = tree.read_files()?;
        let folders: Vec<String> = tree
            .packages
            .iter()
            .map(|package| package.folder.clone())
            .collect();
        tree.packages
            .iter_mut()
            .for_each(|package| package.children.sort_by_key(|&child| &folders[child]));
        Ok((tree, faults))
    }

    fn empty(root: PathBuf, shown_root: &Path, is_package: bool) -> Self {
        let mut tree = Self {
            root,
            shown_root: shown_root.to_owned(),
            files: BTreeMap::new(),
            packages: Vec::new(),
            by_directory: HashMap::new(),
            is_package,
            lock: None,
            only_file: None,
        };
        tree.add_package("");
        tree
    }

    /// The files that resources from stdin would be in. They are on no disk.
    pub(crate) fn in_memory(items: &[KubeObject]) -> Result<Self> {
        let mut tree = Self::empty(PathBuf::new(), Path::new("stdin"), false);
        for (path, items) in tree.by_file(items)? {
            let text = tree.text_of(&path, &items)?.unwrap_or_default();
            let file = tree.file_of_text(&path, text)?;
            tree.packages[0].files.push(path.clone());
            tree.files.insert(path, file);
        }
        Ok(tree)
    }

    pub(crate) fn is_on_disk(&self) -> bool {
        !self.root.as_os_str().is_empty()
    }

    /// The same tree, letting other runs write the package.
    pub(crate) fn unlocked(mut self) -> Self {
        self.lock = None;
        self
    }

    /// The Secrets in the files.
    pub(crate) fn secrets(&self) -> Secrets {
        let mut secrets = Secrets::new();
        secrets.learn(self.files.values().flat_map(|file| &file.items));
        secrets
    }

    /// Every resource, with its file, index and package.
    pub fn items(&self) -> Vec<KubeObject> {
        let files = self.packages.iter().flat_map(|package| &package.files);
        files
            .flat_map(|path| &self.files[path].items)
            .cloned()
            .collect()
    }

    /// The package that an item says it belongs to.
    pub(crate) fn package_of(&self, item: &KubeObject) -> Option<usize> {
        item.package()
            .filter(|_| self.is_package)
            .map_or(Some(0), |directory| {
                self.by_directory.get(directory).copied()
            })
    }

    /// An item's file, from the root.
    pub fn path_of(&self, item: &KubeObject) -> String {
        let folder = self
            .package_of(item)
            .map_or("", |package| &self.packages[package].folder);
        join(folder, item.file().unwrap_or_default())
    }

    /// A path from the root, as one from where the user is.
    pub(crate) fn shown(&self, path: &str) -> String {
        with_slashes(&self.shown_root.join(path))
    }

    /// A package's folder, starting with the name of the root's.
    pub(crate) fn name_of(&self, package: usize) -> String {
        let top = self.root.file_name().unwrap_or_default().to_string_lossy();
        join(&top, &self.packages[package].folder)
            .trim_end_matches('/')
            .to_owned()
    }
}

/// The path itself, or the folder that it is in if it is a file.
pub(crate) fn folder_of(path: &Path) -> &Path {
    match path.parent().filter(|_| path.is_file()) {
        Some(folder) if folder.as_os_str().is_empty() => Path::new("."),
        Some(folder) => folder,
        None => path,
    }
}
