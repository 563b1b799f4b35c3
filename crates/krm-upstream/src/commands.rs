//! What `krm pkg get`, `update`, `diff` and `init` do.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use krm_core::secrets::{Secrets, may_hold_a_secret};
use krm_core::{Code, Error, Finding, KubeObject, Result, Severity};
use krm_package::paths::{join, with_slashes};
use krm_package::snapshot::{Blob, Snapshot};
use krm_package::{KPTFILE, NewFolder, Package};
use krm_render::{Diagnostic, Event, Options, Verdict, diff_of_file};

use crate::git::Repositories;
use crate::kptfile::{self, LOCK, Strategy, UPSTREAM};
use crate::merge::{OnConflict, Versions};
use crate::plan::{Planner, Wish};
use crate::rendered::folder_of_kptfile;
use crate::source::{Source, without_password};

/// What an update does with its outcome.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// It writes the files.
    Write,
    /// It only tells what it would write.
    Preview {
        /// The verdict is `Differs` if the upstream has moved.
        checks: bool,
        /// The changes are told as a diff.
        shows_diff: bool,
    },
}

/// Which two versions a diff shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    /// From the base to the local files, where a person has edited those.
    Local,
    /// From the base to upstream.
    Remote,
    /// From the local files to upstream.
    Combined,
}

/// One run of a command. It prints nothing, and tells its listener of each [`Event`].
pub struct Session<'a> {
    options: Options,
    repositories: Repositories,
    secrets: Secrets,
    listener: &'a mut dyn FnMut(Event),
}

impl<'a> Session<'a> {
    /// The options say how a base is rendered. Their time limit holds for each run of git too.
    pub fn new(options: Options, listener: &'a mut dyn FnMut(Event)) -> Self {
        Self {
            repositories: Repositories::new(options.time_limit),
            secrets: Secrets::new(),
            options,
            listener,
        }
    }

    fn planner(&mut self, on_conflict: OnConflict, renders: bool) -> Planner<'_> {
        let options = renders.then_some(&self.options);
        Planner {
            repositories: &mut self.repositories,
            options,
            on_conflict,
            keeps_locks: false,
            top: Snapshot::new(),
            below: String::new(),
            findings: Vec::new(),
            chain: Vec::new(),
        }
    }

    /// Copies a folder of a repository to a new folder. If `destination` exists, that is inside it.
    pub fn get(
        &mut self,
        source: &str,
        destination: &Path,
        strategy: Strategy,
        is_for_deployment: bool,
    ) -> Result<()> {
        let source = Source::parse(source)?;
        let folder = if destination.is_dir() {
            destination.join(source.name())
        } else {
            destination.to_owned()
        };
        NewFolder::check_is_free(&folder)?;
        if let Some(parent) = folder.parent().filter(|it| *it != "" && !it.is_dir()) {
            return Err(Error::new(format!(
                "there is no folder {}; make it first",
                parent.display()
            )));
        }
        let (name, shown) = (
            folder.file_name().unwrap_or_default().to_string_lossy(),
            shown(&folder),
        );
        let mut own = KubeObject::new("kpt.dev/v1", "Kptfile", &name);
        kptfile::set_source(&mut own, &source, strategy, None)?;
        let request = Snapshot::from([(KPTFILE.to_owned(), own.to_yaml()?.into())]);
        let mut planner = self.planner(OnConflict::Stop, false);
        planner.keeps_locks = true;
        let wish = Wish {
            reference: None,
            strategy: Some(Strategy::ForceDeleteReplace),
        };
        let mut files = planner.update(&request, &shown, wish, true)?;
        let findings = planner.findings;
        kptfile::edit(&mut files, KPTFILE, &own, |own| {
            kptfile::set_strategy(own, strategy)
        })?;
        let packages = Vec::from_iter(
            files
                .keys()
                .filter_map(|path| folder_of_kptfile(path))
                .map(str::to_owned),
        );
        for below in packages.iter().filter(|_| is_for_deployment) {
            let name = kptfile::read(&files, below, &shown)?.map(|it| it.name().to_owned());
            kptfile::set_context(&mut files, below, &name.unwrap_or_default())?;
        }
        if self.tell_all(&findings) == Verdict::Failed {
            return Err(Error::new(
                "a subpackage cannot be fetched without a conflict; nothing was written",
            ));
        }
        let (count, mut new) = (files.len(), NewFolder::default());
        files
            .into_iter()
            .for_each(|(path, blob)| new.add(&path, blob));
        new.write(&folder)?;
        self.say(format!("fetched {count} file(s) into {shown}"));
        Ok(())
    }

    /// Updates packages, with their subpackages. After an error or an open conflict, none is written.
    pub fn update(
        &mut self,
        folders: &[PathBuf],
        reference: Option<&str>,
        strategy: Option<Strategy>,
        (on_conflict, mode): (OnConflict, Mode),
    ) -> Result<Verdict> {
        // A bare check asks only whether anything would change, so conflicts are no concern of it.
        let is_bare_check = mode
            == Mode::Preview {
                checks: true,
                shows_diff: false,
            };
        let (mut planned, mut verdict) = (Vec::new(), Verdict::Passed);
        for folder in folders {
            let package = read(folder)?;
            let mut planner = self.planner(
                if is_bare_check {
                    OnConflict::Local
                } else {
                    on_conflict
                },
                !is_bare_check,
            );
            let wish = Wish {
                reference,
                strategy: if is_bare_check { None } else { strategy },
            };
            planner.top.clone_from(package.snapshot());
            let outcome = planner.update(package.snapshot(), &shown(folder), wish, true);
            let findings = planner.findings;
            self.learn_secrets(package.snapshot());
            let files = match outcome {
                Err(error) if is_bare_check && error.finding().code == Some(Code::Conflict) => {
                    Snapshot::new()
                }
                outcome => outcome.map_err(|error| self.secrets.hide_in_error(error))?,
            };
            self.learn_secrets(&files);
            if !is_bare_check {
                verdict = verdict.max(self.tell_all(&findings));
            }
            planned.push((package, files));
        }
        if !planned
            .iter()
            .any(|(package, _)| has_an_upstream(package.snapshot()))
        {
            return Err(Error::new(
                "no Kptfile there has an `upstream`, so there is nothing to update from; fetch a package with `krm pkg get`",
            ));
        } else if verdict == Verdict::Failed && on_conflict == OnConflict::Stop {
            let advice = "nothing was written; make the local files agree, or give --on-conflict with local, upstream or markers";
            return Err(Error::new(advice).with_code(Code::Conflict));
        }
        let changes = planned
            .iter()
            .map(|(package, files)| package.changes_to(files))
            .collect::<Result<Vec<_>>>()?;
        for ((package, files), changes) in planned.iter().zip(changes) {
            let (name, count) = (package.shown(KPTFILE), changes.files().len());
            let folder = name.strip_suffix("/Kptfile").unwrap_or(".");
            match mode {
                _ if count == 0 && has_an_upstream(files) => {
                    self.say(format!("{folder} is up to date"))
                }
                _ if count == 0 => {}
                Mode::Write => {
                    changes.commit()?;
                    self.say(format!(
                        "updated {count} file(s) in {folder}; now run `krm render {folder}`"
                    ));
                }
                Mode::Preview { checks, shows_diff } => {
                    if shows_diff {
                        self.tell_diff(package, package.snapshot(), files);
                    }
                    self.say(format!("the upstream of {folder} has moved"));
                    verdict = verdict.max(if checks {
                        Verdict::Differs
                    } else {
                        Verdict::Passed
                    });
                }
            }
        }
        Ok(verdict)
    }

    /// Tells the unified diff between two versions of a package.
    pub fn diff(
        &mut self,
        folder: &Path,
        reference: Option<&str>,
        comparisons: &[Comparison],
    ) -> Result<()> {
        let (package, name) = (read(folder)?, shown(folder));
        let local = package.snapshot();
        let own = kptfile::read(local, "", &name)?
            .filter(|it| it.at(UPSTREAM).is_some() && it.at(LOCK).is_some());
        let lacks_a_source = || {
            Error::new(format!(
                "{} has no `upstream` or no `upstreamLock`; run `krm pkg update` first",
                join(&name, KPTFILE)
            ))
        };
        let own = own.ok_or_else(lacks_a_source)?;
        let source = kptfile::source_in(&own, UPSTREAM)?.ok_or_else(lacks_a_source)?;
        let source = Source::new(
            &source.repository,
            &source.directory,
            reference.or(source.reference.as_deref()),
        )?;
        for &comparison in comparisons {
            let mut planner = self.planner(OnConflict::Stop, true);
            let base = planner.base_of(&own, true)?.unwrap_or_default();
            let (old, new) = match comparison {
                Comparison::Remote => (base, planner.upstream_of(&own, &source, &name, true)?.1),
                Comparison::Combined => (
                    local.clone(),
                    planner.upstream_of(&own, &source, &name, true)?.1,
                ),
                Comparison::Local => {
                    let (rendered, warning) = planner.rendered(&base, local);
                    planner.findings.extend(warning);
                    let versions = Versions {
                        base: &base,
                        rendered: &rendered,
                        local,
                        upstream: &Snapshot::new(),
                        folder: &name,
                    };
                    (before_hand_edits(versions)?, local.clone())
                }
            };
            let findings = planner.findings;
            [&old, &new]
                .into_iter()
                .for_each(|files| self.learn_secrets(files));
            self.tell_all(&findings);
            self.tell_diff(&package, &old, &new);
        }
        Ok(())
    }

    fn learn_secrets(&mut self, files: &Snapshot) {
        for text in files
            .values()
            .filter_map(Blob::text)
            .filter(|text| may_hold_a_secret(text))
        {
            self.secrets
                .learn(&KubeObject::parse_all(text).unwrap_or_default());
        }
    }

    fn tell_diff(&mut self, package: &Package, old: &Snapshot, new: &Snapshot) {
        let mut diff = String::new();
        for path in BTreeSet::from_iter(old.keys().chain(new.keys())) {
            let (name, versions) = (package.shown(path), [old.get(path), new.get(path)]);
            match versions.map(|it| it.map(Blob::text)) {
                _ if versions[0] == versions[1] => {}
                [Some(None), _] | [_, Some(None)] => {
                    diff += &format!("Binary file {name} differs\n")
                }
                [old, new] => {
                    diff += &diff_of_file(&name, old.flatten(), new.flatten(), &self.secrets)
                }
            }
        }
        (self.listener)(Event::Diff(without_password(&diff)));
    }

    fn tell_all(&mut self, findings: &[Finding]) -> Verdict {
        for finding in findings {
            let mut diagnostic = Diagnostic::new(Code::Updated, finding);
            diagnostic.message = without_password(&self.secrets.hide(&diagnostic.message));
            (self.listener)(Event::Diagnostic(diagnostic.into()));
        }
        if findings.iter().any(|it| it.severity == Severity::Error) {
            Verdict::Failed
        } else {
            Verdict::Passed
        }
    }

    fn say(&mut self, message: String) {
        self.tell_all(&[Finding::new(Severity::Info, message)]);
    }
}

/// Writes those of a Kptfile, a package context and a README that a folder lacks. Returns their names.
pub fn init(folder: &Path, description: Option<&str>) -> Result<Vec<String>> {
    if !folder.is_dir() {
        return Err(Error::new(format!(
            "there is no folder {}; make it first",
            folder.display()
        )));
    }
    let package = Package::read_whole(folder)?;
    let name = package.name_of(0);
    let (mut kptfile, mut files) = (kptfile::new_kptfile(&name)?, Snapshot::new());
    if let Some(description) = description {
        kptfile.set_string("info.description", description)?;
    }
    let readme = format!(
        "# {name}\n\n{}\n\nRender it with `krm render`.\n",
        description.unwrap_or("A package of Kubernetes resources.")
    );
    files.extend([
        (KPTFILE.to_owned(), kptfile.to_yaml()?.into()),
        ("README.md".to_owned(), readme.into()),
    ]);
    kptfile::set_context(&mut files, "", "example")?;
    files.retain(|path, _| folder.join(path).symlink_metadata().is_err());
    let written = files.keys().map(|path| package.shown(path)).collect();
    files.extend(package.snapshot().clone());
    package.changes_to(&files)?.commit()?;
    Ok(written)
}

fn read(folder: &Path) -> Result<Package> {
    if !folder.join(KPTFILE).is_file() {
        return Err(Error::new(format!(
            "{} has no Kptfile; name a package's folder",
            folder.display()
        )));
    }
    Package::read_whole(folder)
}

fn shown(folder: &Path) -> String {
    with_slashes(folder.strip_prefix(".").unwrap_or(folder))
}

fn has_an_upstream(files: &Snapshot) -> bool {
    let mut folders = files.keys().filter_map(|path| folder_of_kptfile(path));
    folders.any(|folder| {
        kptfile::read(files, folder, "")
            .ok()
            .flatten()
            .is_some_and(|it| it.at([UPSTREAM, "git"]).is_some())
    })
}

/// The local files, with each edited one as it was in the base. That is the rendered base if the
/// local file has more lines of that.
fn before_hand_edits(versions: Versions<'_>) -> Result<Snapshot> {
    let mut files = versions.local.clone();
    for path in versions.edited_files()? {
        let own = BTreeSet::from_iter(
            files
                .get(&path)
                .and_then(Blob::text)
                .unwrap_or_default()
                .lines()
                .map(str::to_owned),
        );
        let distance = |blob: &&Blob| {
            own.symmetric_difference(
                &blob
                    .text()
                    .unwrap_or_default()
                    .lines()
                    .map(str::to_owned)
                    .collect(),
            )
            .count()
        };
        match [versions.base, versions.rendered]
            .iter()
            .filter_map(|it| it.get(&path))
            .min_by_key(distance)
        {
            Some(blob) => files.insert(path, blob.clone()),
            None => files.remove(&path),
        };
    }
    Ok(files)
}
