//! Writing the changes so that, whenever it stops, no resource is lost and no file is half written.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use krm_engine::interrupt::{self, Shield};
use krm_sdk::host::{Lock, check_replaceable, create_like};
use krm_sdk::{Error, Result};
use tempfile::TempPath;

use crate::changes::{Change, Changes};
use crate::parallel;

/// A file's new text, beside the file.
struct Staged {
    temporary: TempPath,
    target: PathBuf,
}

impl Changes<'_> {
    /// Writes the changes, while no other run can.
    ///
    /// All text is staged first, and nothing is replaced if a file has changed since it was read.
    /// Then files are replaced, those that gain resources before those that lose some, and
    /// deletions come last. Ctrl-C undoes the staging, and waits for the rest.
    pub fn commit(&self) -> Result<()> {
        if self.is_empty() {
            return Ok(());
        }
        let _lock = match self.tree.lock {
            Some(_) => None,
            None => Some(Lock::take(&self.tree.root)?),
        };
        let _shield = Shield::raise();
        let mut created = Vec::new();
        let staged = self.stage_all(&mut created).and_then(|staged| {
            self.check_unchanged()?;
            interrupt::check()?;
            Ok(staged)
        });
        let staged = staged.map_err(|error| {
            created
                .iter()
                .rev()
                .for_each(|folder| drop(fs::remove_dir(folder)));
            error.note("nothing was written")
        })?;
        let failed = |error: io::Error, path: &Path| {
            Error::from(error)
                .context(format_args!("cannot replace {}", path.display()))
                .note("some files are rendered; render again")
        };
        for wave in staged {
            parallel::try_map(wave, |Staged { temporary, target }| {
                temporary
                    .persist(&target)
                    .map_err(|error| failed(error.error, &target))
            })?;
        }
        let mut deleted = self
            .files
            .iter()
            .filter(|change| change.text.is_none())
            .map(|change| self.tree.root.join(&change.path));
        deleted.try_for_each(|path| fs::remove_file(&path).map_err(|error| failed(error, &path)))
    }

    /// Leaves out what a commit would not write: an ignored file that has the right text already.
    /// It fails where a commit would refuse a path.
    pub(crate) fn checked_against_the_disk(mut self) -> Result<Self> {
        if !self.tree.is_on_disk() {
            return Ok(self);
        }
        for change in std::mem::take(&mut self.files) {
            let is_needed = match &change.text {
                Some(text) => self
                    .target_of(&change, text)
                    .map_err(|error| self.cannot_write(&change, error))?
                    .is_some(),
                None => true,
            };
            if is_needed {
                self.files.push(change);
            }
        }
        Ok(self)
    }

    /// In two waves. All of the first must be in place before any of the second.
    fn stage_all(&self, created: &mut Vec<PathBuf>) -> Result<[Vec<Staged>; 2]> {
        let (mut first, mut second, mut texts) = (Vec::new(), Vec::new(), HashMap::new());
        let gainers = self.files.iter().filter(|change| change.gains).count();
        for (change, text) in self
            .files
            .iter()
            .filter_map(|change| Some((change, change.text.as_deref()?)))
        {
            let Some(target) = self
                .target_of(change, text)
                .map_err(|error| self.cannot_write(change, error))?
            else {
                continue;
            };
            if texts
                .insert(target.clone(), text)
                .is_some_and(|other| other != text)
            {
                let shown = self.tree.shown(&change.path);
                return Err(Error::new(format!(
                    "{shown} and a link to it would get different texts"
                )));
            }
            if !self.tree.files.contains_key(&change.path) {
                create_folder_of(&target, created)
                    .map_err(|error| self.cannot_write(change, error.into()))?;
            }
            // Files that trade resources have no safe order, so for a moment such a file has both the old and the new.
            if change.gains && change.loses && gainers > 1 {
                let old = self
                    .tree
                    .files
                    .get(&change.path)
                    .map_or("", |old| old.stream.source_text());
                first.push((
                    change,
                    target.clone(),
                    Cow::from(format!("{text}\n---\n{old}")),
                ));
                second.push((change, target, Cow::from(text)));
            } else {
                if change.gains {
                    &mut first
                } else {
                    &mut second
                }
                .push((change, target, Cow::from(text)));
            }
        }
        let stage = |(change, target, text): (&Change, PathBuf, Cow<'_, str>)| {
            interrupt::check()?;
            let model = change
                .model
                .as_ref()
                .map(|model| self.tree.root.join(model));
            stage(&target, &text, model.as_deref())
                .map_err(|error| self.cannot_write(change, error.into()))
        };
        Ok([
            parallel::try_map(first, stage)?,
            parallel::try_map(second, stage)?,
        ])
    }

    fn cannot_write(&self, change: &Change, error: Error) -> Error {
        error.context(format_args!(
            "cannot write {}",
            self.tree.shown(&change.path)
        ))
    }

    /// The real file, behind any links. `None` if it is not the package's to write, and is right already.
    fn target_of(&self, change: &Change, text: &str) -> Result<Option<PathBuf>> {
        let (path, was_read) = (
            self.tree.root.join(&change.path),
            self.tree.files.contains_key(&change.path),
        );
        let existing = path
            .ancestors()
            .find(|path| path.symlink_metadata().is_ok())
            .unwrap_or(&self.tree.root);
        // Reading followed no link to a folder, so only the file itself can be one.
        if was_read && !existing.is_symlink() {
            return Ok(Some(path));
        }
        let mut target = existing.canonicalize()?;
        target.extend(path.strip_prefix(existing)?);
        let reason = match target.strip_prefix(&self.tree.root) {
            Err(_) => "a link leads outside the package",
            Ok(_) if was_read => return Ok(Some(target)),
            Ok(inside) if inside.iter().any(|part| part.eq_ignore_ascii_case(".git")) => {
                "it is inside .git"
            }
            _ if existing != path => return Ok(Some(target)),
            _ if path.is_dir() => "it is a folder",
            _ if path.is_file() && fs::read(&path)? == text.as_bytes() => return Ok(None),
            _ => "it exists, but is ignored or is no resource file",
        };
        Err(Error::new(reason))
    }

    fn check_unchanged(&self) -> Result<()> {
        let checked = parallel::try_map(&self.tree.files, |(path, file)| {
            match self
                .tree
                .read_bytes(path)
                .is_ok_and(|now| now == file.text().as_bytes())
            {
                true => Ok(()),
                false => Err(Error::new(format!(
                    "{} changed on disk during the render",
                    self.tree.shown(path)
                ))),
            }
        });
        checked.map(drop)
    }
}

fn create_folder_of(file: &Path, created: &mut Vec<PathBuf>) -> io::Result<()> {
    let missing: Vec<_> = file
        .ancestors()
        .skip(1)
        .take_while(|folder| !folder.exists())
        .collect();
    for folder in missing.into_iter().rev() {
        fs::create_dir(folder)?;
        created.push(folder.to_owned());
    }
    Ok(())
}

fn stage(target: &Path, text: &str, model: Option<&Path>) -> io::Result<Staged> {
    check_replaceable(target)?;
    // Its name is no resource file's, in case a kill leaves it behind.
    let mut staged = tempfile::Builder::new()
        .prefix(".krm-")
        .suffix(".tmp")
        .make_in(target.parent().unwrap_or(target), |path| {
            create_like(path, model)
        })?;
    staged.write_all(text.as_bytes())?;
    Ok(Staged {
        temporary: staged.into_temp_path(),
        target: target.to_owned(),
    })
}
