//! Which files a package's configs may name.

use std::path::{Component, Path, PathBuf};

use krm_core::{Context, Error, Need, Result};

use crate::discovery::repository_of;
use crate::input::{self, cannot_read};
use crate::paths::{from_working_folder, with_slashes};
use crate::read::resource_files_below;

/// The files that a config may name: those in the package's git repository, apart from `.git`.
///
/// A Kptfile may come from anyone, so read what it names through this.
#[derive(Clone, Debug)]
pub struct Reach {
    /// The folder that relative paths start from.
    base: PathBuf,
    /// The folder that no path may leave.
    root: PathBuf,
}

impl Reach {
    /// What a function may read in this call. It needs [`Need::Files`], and a folder to run on.
    pub fn of(context: &Context) -> Result<Self> {
        match (context.folder(), context.root_folder()) {
            (Some(base), Some(root)) if context.allows(Need::Files) => Self::new(base, root),
            _ => Err(Error::new(
                "a function reads no files in a server, or when its resources come from stdin, as under kpt and kustomize",
            )),
        }
    }

    /// Paths start from `base`, and stay inside `root`.
    #[doc(hidden)]
    pub fn new(base: &Path, root: &Path) -> Result<Self> {
        Ok(Self {
            base: base.canonicalize()?,
            root: root.canonicalize()?,
        })
    }

    /// The root for a package at an absolute path, unless the user names one.
    #[doc(hidden)]
    pub fn default_root(package: &Path) -> &Path {
        repository_of(package).unwrap_or(package)
    }

    /// The folder that relative paths start from.
    pub fn base(&self) -> &Path {
        &self.base
    }

    /// The absolute path, behind any links, for a path of a config. It need not exist.
    pub fn resolve(&self, written: &Path) -> Result<PathBuf> {
        let path = self.base.join(written);
        let path = path.canonicalize().unwrap_or_else(|_| without_dots(&path));
        let shown = written
            .strip_prefix(&self.base)
            .unwrap_or(written)
            .display();
        match path.strip_prefix(&self.root) {
            Ok(inside) if inside.iter().any(|name| name.eq_ignore_ascii_case(".git")) => {
                Err(Error::new(format!(
                    "`{shown}` leads into .git, which a package may not read"
                )))
            }
            Ok(_) => Ok(path),
            Err(_) if repository_of(&self.root) == Some(&self.root) => Err(Error::new(format!(
                "`{shown}` leads outside the package's git repository; move what it names into the repository"
            ))),
            Err(_) => Err(Error::new(format!(
                "`{shown}` leads outside the package; move what it names into the package, keep both \
                 in one git repository, or give krm a --root that holds both"
            ))),
        }
    }

    /// The bytes of a file that a config names.
    pub fn read(&self, written: &Path) -> Result<Vec<u8>> {
        let path = self.resolve(written)?;
        input::read_file(&path).map_err(|error| cannot_read(Self::shown(&path), error))
    }

    /// Fails if a resource file below a folder is a link to what may not be read.
    #[doc(hidden)]
    pub fn check_folder(&self, folder: &Path) -> Result<()> {
        for file in resource_files_below(folder)? {
            self.resolve(&folder.join(file))?;
        }
        Ok(())
    }

    /// An absolute path as a message shows it.
    pub fn shown(path: &Path) -> String {
        with_slashes(&from_working_folder(path))
    }
}

/// Resolves `..` in a path that does not exist. What is left may exist, and be a link.
fn without_dots(path: &Path) -> PathBuf {
    let mut clean = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => _ = clean.pop(),
            _ => clean.push(component),
        }
    }
    clean.canonicalize().unwrap_or(clean)
}
