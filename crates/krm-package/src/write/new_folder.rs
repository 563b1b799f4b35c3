//! Writing a folder that does not exist yet, whole or not at all.

use std::fs::{self, Metadata};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use krm_core::secrets::holds_a_secret;
use krm_core::{Error, KubeObject, Result};

use crate::interrupt::{self, Shield};
use crate::snapshot::Blob;
use crate::{Package, platform};

/// The files of a folder that is still to be written.
#[derive(Debug, Default)]
pub struct NewFolder(Vec<NewFile>);

#[derive(Debug)]
struct NewFile {
    path: String,
    bytes: Vec<u8>,
    /// The file whose mode and owner it gets.
    model: Option<Metadata>,
    is_private: bool,
    is_executable: bool,
}

impl NewFolder {
    /// The package's files with these items in them. Each file keeps its mode, except that only its
    /// owner can read a file that holds a Secret.
    pub fn of(package: &Package, items: &[KubeObject]) -> Result<Self> {
        let mut files = Vec::new();
        for (path, items) in package.by_file(items)? {
            let unchanged = || package.file(&path).map(|file| file.bytes().to_vec());
            let bytes = package
                .text_of(&path, &items)?
                .map(String::into_bytes)
                .or_else(unchanged);
            let model = package.root().zip(package.model_of(&path, &items));
            files.push(NewFile {
                bytes: bytes.unwrap_or_default(),
                model: model.and_then(|(root, (model, _))| root.join(model).metadata().ok()),
                is_private: items.into_iter().any(holds_a_secret),
                is_executable: false,
                path,
            });
        }
        Ok(Self(files))
    }

    /// Adds an ordinary file.
    pub fn add(&mut self, path: &str, content: impl Into<Blob>) {
        let blob = content.into();
        self.0.push(NewFile {
            path: path.to_owned(),
            bytes: blob.bytes.to_vec(),
            model: None,
            is_private: false,
            is_executable: blob.is_executable,
        });
    }

    /// Fails if something has the folder's name.
    pub fn check_is_free(folder: &Path) -> Result<()> {
        if folder.symlink_metadata().is_err() {
            return Ok(());
        }
        let shown = folder.display();
        Err(Error::new(format!(
            "directory \"{shown}\" already exists; choose another name"
        )))
    }

    /// Writes the folder. After a failure or a signal there is none.
    pub fn write(&self, folder: &Path) -> Result<()> {
        let cannot_write =
            |error: Error| error.context(format_args!("cannot write {}", folder.display()));
        let _shield = Shield::raise();
        Self::check_is_free(folder)?;
        let mut above = CreatedFolders::default();
        // If two runs want the folder, only one creates it, and the other must not remove it.
        let created = above
            .create_above(folder)
            .and_then(|()| fs::create_dir(folder));
        created.map_err(|error| cannot_write(error.into()))?;
        let written = self.0.iter().try_for_each(|file| {
            let path = folder.join(&file.path);
            fs::create_dir_all(path.parent().unwrap_or(folder))?;
            let mut created = platform::create(&path, file.model.as_ref(), file.is_private)?;
            if file.is_executable {
                platform::set_executable(&created, true)?;
            }
            created.write_all(&file.bytes)?;
            interrupt::check()
        });
        if let Err(error) = written {
            drop(fs::remove_dir_all(folder));
            return Err(cannot_write(error));
        }
        above.keep();
        Ok(())
    }
}

/// The folders that a write has made. They are removed again unless they are kept.
#[derive(Default)]
pub(super) struct CreatedFolders(Vec<PathBuf>);

impl CreatedFolders {
    pub(super) fn create_above(&mut self, path: &Path) -> io::Result<()> {
        let above = path.ancestors().skip(1);
        let missing: Vec<_> = above
            .take_while(|folder| *folder != "" && !folder.exists())
            .collect();
        for folder in missing.into_iter().rev() {
            // Another run may be making the same folder.
            fs::create_dir_all(folder)?;
            self.0.push(folder.to_owned());
        }
        Ok(())
    }

    pub(super) fn keep(mut self) {
        self.0.clear();
    }
}

impl Drop for CreatedFolders {
    fn drop(&mut self) {
        for folder in self.0.iter().rev() {
            drop(fs::remove_dir(folder));
        }
    }
}
