//! Finding the files and the subpackages below a folder.

use std::path::Path;

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use krm_sdk::{Error, Result, input};

use super::{KPTFILE, Package, Tree};
use crate::paths::join;

impl Tree {
    pub(super) fn add_package(&mut self, folder: &str) -> usize {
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

    pub(super) fn ignore_rules(&self, folder: &str) -> Result<Gitignore> {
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

    pub(super) fn list_folder(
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
            // Emacs locks `a.yaml` with a link named `.#a.yaml`, which leads nowhere.
            let is_editors_lock = name.as_encoded_bytes().starts_with(b".#") && !kind.is_dir();
            if kind.is_dir() && name == ".git" || is_editors_lock {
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
}
