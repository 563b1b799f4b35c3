//! Reading the files of a package.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use krm_sdk::yaml::{Input, Stream};
use krm_sdk::{Error, KubeObject, Result, annotations, input};

use crate::parallel;
use crate::paths::join;
use crate::placement::missing_identity;

pub(crate) const KPTFILE: &str = "Kptfile";

/// The start of the `._NAME` files in which macOS keeps attributes, in archives and on other systems' disks.
const APPLE_DOUBLE: &[u8] = &[0, 5, 0x16, 7];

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
}

#[derive(Debug)]
pub(crate) struct File {
    pub(crate) stream: Stream,
    pub(crate) has_bom: bool,
    /// Its resources, by index.
    pub(crate) items: Vec<KubeObject>,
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
        Self::read(path, true)
    }

    /// Reads any folder, for one function. Subpackages are only folders here.
    pub fn of_folder(path: &Path) -> Result<Self> {
        Self::read(path, false)
    }

    fn read(path: &Path, is_package: bool) -> Result<Self> {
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
        let shown_root = path.strip_prefix(".").unwrap_or(path).to_owned();
        let mut tree = Self {
            root,
            shown_root,
            files: BTreeMap::new(),
            packages: Vec::new(),
            by_directory: HashMap::new(),
            is_package,
        };
        let top = tree.add_package("");
        tree.list_folder("", top, &tree.ignore_rules("")?, false)?;
        tree.read_files()?;
        let folders: Vec<String> = tree
            .packages
            .iter()
            .map(|package| package.folder.clone())
            .collect();
        tree.packages
            .iter_mut()
            .for_each(|package| package.children.sort_by_key(|&child| &folders[child]));
        Ok(tree)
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
        self.shown_root.join(path).display().to_string()
    }

    /// A package's folder, starting with the name of the root's.
    pub(crate) fn name_of(&self, package: usize) -> String {
        let top = self.root.file_name().unwrap_or_default().to_string_lossy();
        join(&top, &self.packages[package].folder)
            .trim_end_matches('/')
            .to_owned()
    }

    fn add_package(&mut self, folder: &str) -> usize {
        let absolute = if folder.is_empty() {
            self.root.clone()
        } else {
            self.root.join(folder)
        };
        let directory = self
            .is_package
            .then(|| absolute.to_string_lossy().into_owned());
        self.by_directory.extend(
            directory
                .clone()
                .map(|directory| (directory, self.packages.len())),
        );
        self.packages.push(Package {
            folder: folder.to_owned(),
            directory,
            children: Vec::new(),
            files: Vec::new(),
        });
        self.packages.len() - 1
    }

    fn ignore_rules(&self, folder: &str) -> Result<Gitignore> {
        let (mut builder, path) = (
            GitignoreBuilder::new(self.root.join(folder)),
            join(folder, ".krmignore"),
        );
        if self.root.join(&path).is_file() {
            let bytes = self.read_bytes(&path)?;
            for line in input::text(&bytes)
                .map_err(|error| error.context(self.shown(&path)))?
                .split(['\r', '\n'])
            {
                // To git a brace is itself.
                let line = line
                    .replace("\\{", "{")
                    .replace("\\}", "}")
                    .replace('{', "\\{")
                    .replace('}', "\\}");
                builder
                    .add_line(None, &line)
                    .map_err(|error| Error::from(error).context(self.shown(&path)))?;
            }
        }
        Ok(builder.build()?)
    }

    fn list_folder(
        &mut self,
        folder: &str,
        package: usize,
        rules: &Gitignore,
        is_hidden: bool,
    ) -> Result<()> {
        // As in git, no rule brings back a file whose folder is ignored.
        let is_ignored = |path: &Path, is_folder| {
            is_hidden || !rules.is_empty() && rules.matched(path, is_folder).is_ignore()
        };
        let listed = std::fs::read_dir(self.root.join(folder))
            .and_then(Iterator::collect::<std::io::Result<Vec<_>>>);
        let mut entries = match listed {
            Err(_) if is_hidden => return Ok(()),
            listed => listed.map_err(|error| {
                Error::from(error).context(format_args!("cannot read {}", self.shown(folder)))
            })?,
        };
        entries.sort_by_cached_key(std::fs::DirEntry::file_name);
        for entry in entries {
            let (name, kind, absolute) = (entry.file_name(), entry.file_type()?, entry.path());
            let path = join(folder, &name.to_string_lossy());
            let holds_resources = name == KPTFILE
                || [".yaml", ".yml", ".json"]
                    .iter()
                    .any(|end| path.ends_with(end));
            if kind.is_dir() && name == ".git" {
                continue;
            } else if kind.is_dir() && absolute.join(KPTFILE).is_file() {
                self.check_name(&path, &absolute)?;
                let own = if self.is_package {
                    self.add_package(&path)
                } else {
                    package
                };
                self.packages[package]
                    .children
                    .extend((own != package).then_some(own));
                self.list_folder(&path, own, &self.ignore_rules(&path)?, false)?;
            } else if kind.is_dir() && name.to_str().is_none() && is_ignored(&absolute, true) {
                continue;
            } else if kind.is_dir() {
                self.check_name(&path, &absolute)?;
                self.list_folder(&path, package, rules, is_ignored(&absolute, true))?;
            } else if holds_resources
                && (name == KPTFILE && self.is_package || !is_ignored(&absolute, false))
            {
                // A pipe or a link to a folder is no file, but a broken link is a fault.
                if kind.is_file() || absolute.is_file() || !absolute.exists() {
                    self.check_name(&path, &absolute)?;
                    self.packages[package].files.push(path);
                }
            }
        }
        Ok(())
    }

    /// A path becomes an annotation, so it must be text.
    fn check_name(&self, path: &str, absolute: &Path) -> Result<()> {
        let fault = || {
            Error::new(format!(
                "the name of {} is not UTF-8; rename it",
                self.shown(path)
            ))
        };
        absolute
            .file_name()
            .and_then(|name| name.to_str())
            .map(drop)
            .ok_or_else(fault)
    }

    pub(crate) fn read_bytes(&self, path: &str) -> Result<Vec<u8>> {
        input::read_file(self.root.join(path)).map_err(|error| {
            Error::from(error).context(format_args!("cannot read {}", self.shown(path)))
        })
    }

    fn read_files(&mut self) -> Result<()> {
        let listed = self
            .packages
            .iter()
            .flat_map(|package| package.files.iter().map(move |path| (path, package)));
        let listed: Vec<_> = listed.collect();
        let read = parallel::try_map(&listed, |(path, package)| self.read_file(path, package))?;
        self.files = listed
            .iter()
            .zip(read)
            .filter_map(|(&(path, _), file)| Some((path.clone(), file?)))
            .collect();
        self.packages
            .iter_mut()
            .for_each(|package| package.files.retain(|path| self.files.contains_key(path)));
        Ok(())
    }

    fn read_file(
        &self,
        path: &str,
        Package {
            folder, directory, ..
        }: &Package,
    ) -> Result<Option<File>> {
        const ADVICE: &str = "if the file holds no resources, list it in .krmignore";
        let bytes = self.read_bytes(path)?;
        if bytes.starts_with(APPLE_DOUBLE) {
            return Ok(None);
        }
        let has_bom = bytes.starts_with("\u{feff}".as_bytes());
        let stream = Stream::parse(Input::named(self.shown(path), bytes))
            .map_err(|error| Error::in_text(&error))?;
        let own_path = path[folder.len()..].trim_start_matches('/');
        let not_krm = |error: Error, fault: &str| {
            error.reword(|_| {
                format!("input resource list must contain only KRM resources: {own_path}: {fault}; {ADVICE}")
            })
        };

        let mut items = Vec::new();
        for document in stream
            .documents()
            .iter()
            .filter(|document| !document.root().is_null())
        {
            let mismatch = || {
                not_krm(
                    Error::in_text(&document.root().mismatch("a map")),
                    "resource must be a map",
                )
            };
            let mut item =
                KubeObject::from_entry(document.entry().clone()).map_err(|_| mismatch())?;
            // Left by another tool. What counts is where the resource really is.
            if item.annotations().any(|(key, _)| annotations::is_host(key)) {
                item = item.copy_as_new();
            }
            item.set_file(own_path, items.len());
            directory
                .iter()
                .for_each(|directory| item.set_package(directory));
            if let Some(fault) = missing_identity(&item) {
                return Err(not_krm(Error::new("").about(&item), &fault));
            }
            items.push(item);
        }
        Ok(Some(File {
            stream,
            has_bom,
            items,
        }))
    }
}

impl File {
    pub(crate) fn text(&self) -> String {
        [
            if self.has_bom { "\u{feff}" } else { "" },
            self.stream.source_text(),
        ]
        .concat()
    }
}
