//! Writing the changes so that, whenever it stops, no resource is lost and no file is half written.

use std::collections::HashMap;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use krm_core::{Error, Result};
use tempfile::TempPath;

use super::new_folder::CreatedFolders;
use super::{Change, Changes};
use crate::interrupt::{self, Shield};
use crate::lock::Lock;
use crate::{input, parallel, platform};

/// A text for a file, beside that file.
struct Staged<'a> {
    change: &'a Change,
    temporary: Mutex<TempPath>,
}

impl Changes<'_> {
    /// Writes all of the changes or none, while no other run can.
    ///
    /// Every file is checked, and all text is staged, before the first file is replaced. Those that
    /// gain resources are replaced before those that lose some, and deletions come last. A signal
    /// undoes the staging, and waits for the rest.
    pub fn commit(&self) -> Result<()> {
        if self.files.is_empty() {
            return Ok(());
        }
        let _lock = match self.package.lock {
            Some(_) => None,
            None => Some(Lock::take(&self.package.root)?),
        };
        let _shield = Shield::raise();
        let mut folders = CreatedFolders::default();
        let waves = self
            .prepare(&mut folders)
            .map_err(|error| error.note("nothing was written"))?;
        if let Err(error) = self.replace_all(&waves) {
            return Err(match self.undo() {
                Ok(()) => error.note("nothing was written"),
                Err(_) => error.note("some files are written; run it again"),
            });
        }
        folders.keep();
        self.remove_emptied_folders();
        Ok(())
    }

    /// A snapshot has no empty folders, as a commit of git has none.
    fn remove_emptied_folders(&self) {
        let deleted = self
            .files
            .iter()
            .filter(|change| change.content().is_none());
        for change in deleted.filter(|change| self.package.whole.contains_key(&change.path)) {
            let folders = change
                .target
                .ancestors()
                .skip(1)
                .take_while(|folder| *folder != self.package.root);
            // A folder that still holds something is not removed, which ends the climb.
            drop(folders.into_iter().try_for_each(fs::remove_dir));
        }
    }

    /// Stages the texts in two waves. All of the first must be in place before any of the second.
    fn prepare(&self, folders: &mut CreatedFolders) -> Result<[Vec<Staged<'_>>; 2]> {
        let package = self.package;
        let (mut first, mut second, mut texts) = (Vec::new(), Vec::new(), HashMap::new());
        let gainers = self.files.iter().filter(|change| change.gains).count();
        for change in &self.files {
            let (old, text) = (package.file(&change.path), change.content());
            if texts
                .insert(&change.target, text)
                .is_some_and(|other| other != text)
            {
                let shown = package.shown(&change.path);
                return Err(Error::new(format!(
                    "{shown} and a link to it would get different texts"
                )));
            }
            if package.bytes_of(&change.path).is_none() {
                folders
                    .create_above(&change.target)
                    .map_err(|error| package.cannot_write(&change.path, error))?;
            }
            match (text, old) {
                (None, _) => {}
                // Files that trade resources have no safe order, so for a moment such a file has both the old and the new.
                (Some(text), Some(old)) if change.gains && change.loses && gainers > 1 => {
                    first.push((
                        change,
                        [text, b"\n---\n", old.stream.source_text().as_bytes()],
                    ));
                    second.push((change, [text, b"", b""]));
                }
                (Some(text), _) if change.gains => first.push((change, [text, b"", b""])),
                (Some(text), _) => second.push((change, [text, b"", b""])),
            }
        }
        let waves = [self.stage_all(&first)?, self.stage_all(&second)?];
        parallel::try_map(&self.files, |change| {
            check_writable(&change.target)
                .map_err(|error| package.cannot_write(&change.path, error))
        })?;
        self.check_unchanged()?;
        interrupt::check()?;
        Ok(waves)
    }

    fn stage_all<'c>(&self, texts: &[(&'c Change, [&[u8]; 3])]) -> Result<Vec<Staged<'c>>> {
        parallel::try_map(texts, |&(change, pieces)| {
            interrupt::check()?;
            let temporary = stage(change, &pieces);
            let temporary =
                temporary.map_err(|error| self.package.cannot_write(&change.path, error))?;
            Ok(Staged {
                change,
                temporary: temporary.into(),
            })
        })
    }

    /// The result may depend on any file that was read, so all are compared.
    fn check_unchanged(&self) -> Result<()> {
        let package = self.package;
        let read = package
            .files
            .iter()
            .map(|(path, file)| (path, Some(file.bytes())));
        let read = read.chain(
            package
                .whole
                .iter()
                .map(|(path, blob)| (path, Some(&*blob.bytes))),
        );
        let new = self
            .files
            .iter()
            .filter(|change| package.bytes_of(&change.path).is_none());
        let expected: Vec<_> = read.chain(new.map(|change| (&change.path, None))).collect();
        let checked = parallel::try_map(&expected, |&(path, bytes)| {
            if input::read_file(package.root.join(path)).ok().as_deref() == bytes {
                return Ok(());
            }
            Err(Error::new(format!(
                "{} changed on disk during the render",
                package.shown(path)
            )))
        });
        checked.map(drop)
    }

    fn replace_all(&self, waves: &[Vec<Staged<'_>>; 2]) -> Result<()> {
        for wave in waves {
            parallel::try_map(wave, |Staged { change, temporary }| {
                let mut temporary = temporary.lock().unwrap_or_else(PoisonError::into_inner);
                fs::rename(&*temporary, &change.target)
                    .map_err(|error| self.package.cannot_write(&change.path, error))?;
                temporary.disable_cleanup(true);
                Ok::<_, Error>(())
            })?;
        }
        for change in self
            .files
            .iter()
            .filter(|change| change.content().is_none())
        {
            fs::remove_file(&change.target)
                .map_err(|error| self.package.cannot_write(&change.path, error))?;
        }
        Ok(())
    }

    /// For what no check can foresee, such as a file that is a mount point. New files go last, so
    /// that this loses no resource either.
    fn undo(&self) -> io::Result<()> {
        let mut new_files: Vec<&PathBuf> = Vec::new();
        for change in &self.files {
            let now = input::read_file(&change.target).ok();
            match self.package.bytes_of(&change.path) {
                Some(old) if now.as_deref() != Some(old) => {
                    stage(change, &[old])?.persist(&change.target)?;
                }
                None if now.is_some() => new_files.push(&change.target),
                _ => {}
            }
        }
        new_files.into_iter().try_for_each(fs::remove_file)
    }
}

/// Replacing or deleting a file needs only its folder's leave, but the file's own counts too.
fn check_writable(file: &Path) -> io::Result<()> {
    match file.metadata() {
        // Opening a named pipe would wait. It was not there when the files were read, which is noticed next.
        Ok(metadata) if metadata.is_file() || metadata.is_dir() => {
            fs::File::options().write(true).open(file).map(drop)
        }
        _ => Ok(()),
    }
}

fn stage(change: &Change, pieces: &[&[u8]]) -> io::Result<TempPath> {
    let model = change
        .model
        .as_ref()
        .and_then(|model| model.metadata().ok());
    let folder = change.target.parent().unwrap_or(&change.target);
    // Its name is no resource file's, in case a kill leaves it behind.
    let mut staged = tempfile::Builder::new()
        .prefix(".krm-")
        .suffix(".tmp")
        .make_in(folder, |path| {
            platform::create(path, model.as_ref(), change.is_private)
        })?;
    if let Some(blob) = &change.blob {
        platform::set_executable(staged.as_file(), blob.is_executable)?;
    }
    for piece in pieces {
        staged.as_file_mut().write_all(piece)?;
    }
    Ok(staged.into_temp_path())
}
