//! Working out the new files of a package and its subpackages, in memory.

use krm_core::{Code, Error, Finding, KubeObject, Result, Severity};
use krm_package::KPTFILE;
use krm_package::paths::join;
use krm_package::snapshot::{Snapshot, folders_above};
use krm_render::Options;

use crate::git::{Repositories, Revision};
use crate::kptfile::{self, LOCK, Strategy, UPSTREAM};
use crate::merge::{OnConflict, Versions};
use crate::records;
use crate::rendered::{self, folder_of_kptfile};
use crate::source::Source;

/// How many packages may have one another as an upstream subpackage in a row.
const MAX_DEPTH: usize = 20;

pub(crate) struct Planner<'a> {
    pub(crate) repositories: &'a mut Repositories,
    /// How the base is rendered. Without them it is not.
    pub(crate) options: Option<&'a Options>,
    pub(crate) on_conflict: OnConflict,
    /// Whether a package that has a lock stays at that commit, as it does in a fetch.
    pub(crate) keeps_locks: bool,
    pub(crate) findings: Vec<Finding>,
    /// The local files of the top package, and the folder of the present one among them.
    pub(crate) top: Snapshot,
    pub(crate) below: String,
    /// The sources of the packages above the present one.
    pub(crate) chain: Vec<Source>,
}

/// What a user asks of the top package, in the place of what its Kptfile says.
#[derive(Clone, Copy, Default)]
pub(crate) struct Wish<'a> {
    pub(crate) reference: Option<&'a str>,
    pub(crate) strategy: Option<Strategy>,
}

impl Planner<'_> {
    /// The files of the package in `folder` after an update. One without a lock is fetched.
    pub(crate) fn update(
        &mut self,
        local: &Snapshot,
        folder: &str,
        wish: Wish<'_>,
        is_trusted: bool,
    ) -> Result<Snapshot> {
        let own = kptfile::read(local, "", folder)?;
        let Some((mut own, old_source)) = own
            .as_ref()
            .map(|it| kptfile::source_in(it, UPSTREAM))
            .transpose()?
            .flatten()
            .and_then(|source| Some((own?, source)))
        else {
            return self.update_subpackages(local.clone(), folder, |_| is_trusted);
        };
        if self.keeps_locks && own.at(LOCK).is_some() {
            return self.update_subpackages(local.clone(), folder, |_| false);
        }
        let source = Source::new(
            &old_source.repository,
            &old_source.directory,
            wish.reference.or(old_source.reference.as_deref()),
        )?;
        if self.chain.len() > MAX_DEPTH
            || self.chain.iter().any(|it| {
                (&it.repository, &it.directory) == (&source.repository, &source.directory)
            })
        {
            return Err(Error::new("this package is its own upstream's subpackage, so the fetch would never end; remove its `upstream`").at(&own, UPSTREAM));
        }
        let strategy = wish
            .strategy
            .map_or_else(|| kptfile::strategy_of(&own), Ok)?;
        let (mut revision, mut upstream) = self.upstream_of(&own, &source, folder, is_trusted)?;
        let is_replaced = strategy == Strategy::ForceDeleteReplace;
        let mut base = if is_replaced {
            None
        } else {
            self.base_of(&own, is_trusted)?
        };
        let is_fetched = |path: &str| {
            upstream.contains_key(path) || base.as_ref().is_some_and(|it| it.contains_key(path))
        };
        let fetched_kptfiles = Vec::from_iter(
            local
                .keys()
                .chain(upstream.keys())
                .filter(|it| folder_of_kptfile(it).is_some() && is_fetched(it))
                .cloned(),
        );
        if let Some(base) = &mut base {
            leave_subpackages_their_own(base, local, &mut upstream, folder)?;
        }
        let mut files = match base {
            _ if is_replaced => upstream,
            Some(base) => self.combine([&base, local, &upstream], folder, strategy)?,
            // All that there is so far is a Kptfile that says what to fetch, and it wins.
            None => {
                Versions {
                    base: &Snapshot::new(),
                    rendered: &Snapshot::new(),
                    local,
                    upstream: &upstream,
                    folder,
                }
                .merge(OnConflict::Local)?
                .files
            }
        };
        // kpt may have locked this very commit by a short hash, or by that of a tag.
        let locked = kptfile::locked_commit(&own);
        if !locked.is_empty()
            && self
                .repositories
                .get(&source.repository, is_trusted)?
                .commit_of(locked)
                .is_ok_and(|it| it == revision.commit)
        {
            locked.clone_into(&mut revision.commit);
        }
        kptfile::set_source(&mut own, &source, strategy, Some(&revision))?;
        if has_markers(&files) {
            set_source_among_markers(&mut files, &own)?;
            return Ok(files);
        }
        kptfile::copy_fields(&mut files, "", &own, &[UPSTREAM, LOCK])?;
        pass_ref_down(&mut files, &old_source, &revision.asked, folder)?;
        self.chain.push(source);
        let files = self.update_subpackages(files, folder, |path| {
            is_trusted && !fetched_kptfiles.iter().any(|it| it == path)
        });
        self.chain.pop();
        files
    }

    /// The newest files of a source, as a fetch would write them into the package of `own`.
    pub(crate) fn upstream_of(
        &mut self,
        own: &KubeObject,
        source: &Source,
        folder: &str,
        is_trusted: bool,
    ) -> Result<(Revision, Snapshot)> {
        let repository = self.repositories.get(&source.repository, is_trusted)?;
        let revision = repository.resolve(source)?;
        let missing = || {
            repository.error(&format!(
                "it has no folder `{}` at {}",
                source.directory, revision.found
            ))
        };
        let fetched = repository
            .read(&revision.commit, &source.directory)?
            .ok_or_else(missing)?;
        for path in &fetched.skipped {
            let message = format!(
                "{} is a link or a submodule upstream, and was left out",
                join(folder, path)
            );
            self.findings
                .push_mut(Finding::new(Severity::Warning, message))
                .coded(Code::Updated);
        }
        Ok((revision, as_fetched(fetched.files, own)?))
    }

    /// The files of the locked commit. `None` if the package has no lock.
    pub(crate) fn base_of(
        &mut self,
        own: &KubeObject,
        is_trusted: bool,
    ) -> Result<Option<Snapshot>> {
        let Some(source) = kptfile::source_in(own, LOCK)? else {
            return Ok(None);
        };
        let repository = self.repositories.get(&source.repository, is_trusted)?;
        let commit = repository
            .commit_of(kptfile::locked_commit(own))
            .map_err(|error| error.at(own, [LOCK, "git", "commit"]))?;
        let missing = || {
            repository.error(&format!(
                "it has no folder `{}` at the locked commit",
                source.directory
            ))
        };
        as_fetched(
            repository
                .read(&commit, &source.directory)?
                .ok_or_else(missing)?
                .files,
            own,
        )
        .map(Some)
    }

    /// The base after the local pipelines, or else the plain base with the reason.
    pub(crate) fn rendered(
        &self,
        base: &Snapshot,
        local: &Snapshot,
    ) -> (Snapshot, Option<Finding>) {
        let Some(options) = self.options.filter(|_| base != local) else {
            return (base.clone(), None);
        };
        let in_its_parents = self.rendered_in_its_parents(base, options);
        match in_its_parents.map_or_else(|| rendered::base(base, local, options), Ok) {
            Ok(rendered) => (rendered, None),
            Err(error) => {
                let message = format!(
                    "every difference from the base counts as a hand edit, since the base does not render: {error}"
                );
                let mut warning = Finding::new(Severity::Warning, message);
                warning.coded(Code::Updated);
                (base.clone(), Some(warning))
            }
        }
    }

    /// The pipelines above a subpackage write to it too.
    fn rendered_in_its_parents(&self, base: &Snapshot, options: &Options) -> Option<Snapshot> {
        if self.below.is_empty() {
            return None;
        }
        let (start, mut whole) = (format!("{}/", self.below), self.top.clone());
        whole.retain(|path, _| !path.starts_with(&start));
        whole.extend(
            base.iter()
                .map(|(path, blob)| (join(&self.below, path), blob.clone())),
        );
        let rendered = rendered::base(&whole, &self.top, options).ok()?.into_iter();
        Some(
            rendered
                .filter_map(|(path, blob)| Some((path.strip_prefix(&start)?.to_owned(), blob)))
                .collect(),
        )
    }

    fn combine(
        &mut self,
        [base, local, upstream]: [&Snapshot; 3],
        folder: &str,
        strategy: Strategy,
    ) -> Result<Snapshot> {
        if base == upstream {
            return Ok(local.clone());
        } else if strategy == Strategy::CopyMerge {
            let added = local.iter().filter(|(path, _)| !base.contains_key(*path));
            return Ok(added
                .chain(upstream)
                .map(|(path, blob)| (path.clone(), blob.clone()))
                .collect());
        }
        let (rendered, warning) = self.rendered(base, local);
        self.findings.extend(warning);
        let versions = Versions {
            base,
            rendered: &rendered,
            local,
            upstream,
            folder,
        };
        if strategy == Strategy::FastForward {
            let mut edited = versions.edited_files()?;
            // `get --for-deployment` writes the package context.
            edited.retain(|path| !is_in_a_fetched_subpackage(local, path) && !is_a_context(path));
            if !edited.is_empty() {
                let files = Vec::from_iter(edited.iter().map(|path| join(folder, path))).join(", ");
                let message = format!(
                    "the strategy fast-forward allows no local edit, but there are some in {files}; use `--strategy resource-merge`"
                );
                return Err(Error::new(message).with_code(Code::Conflict));
            }
            let is_its_own = |path: &String| {
                is_in_a_fetched_subpackage(local, path)
                    || is_a_context(path) && local.get(path) != base.get(path)
            };
            if !local.keys().any(is_its_own) {
                return Ok(upstream.clone());
            }
        }
        let merged = versions.merge(self.on_conflict)?;
        self.findings.extend(merged.findings);
        Ok(merged.files)
    }

    /// Updates each nearest subpackage from its own source. `is_trusted` is asked about its Kptfile.
    fn update_subpackages(
        &mut self,
        mut files: Snapshot,
        folder: &str,
        is_trusted: impl Fn(&str) -> bool,
    ) -> Result<Snapshot> {
        for below in nearest_subpackages(&files) {
            let start = format!("{below}/");
            let own = files.extract_if(.., |path, _| path.starts_with(&start));
            let own: Snapshot = own
                .map(|(path, blob)| (path[start.len()..].to_owned(), blob))
                .collect();
            let above = self.below.clone();
            self.below = join(&above, &below);
            let updated = match has_markers(&own) {
                true => own,
                false => self.update(
                    &own,
                    &join(folder, &below),
                    Wish::default(),
                    is_trusted(&join(&below, KPTFILE)),
                )?,
            };
            self.below = above;
            files.extend(
                updated
                    .into_iter()
                    .map(|(path, blob)| (join(&below, &path), blob)),
            );
        }
        Ok(files)
    }
}

fn as_fetched(mut files: Snapshot, own: &KubeObject) -> Result<Snapshot> {
    records::add_all(&mut files)?;
    kptfile::copy_fields(&mut files, "", own, &[UPSTREAM, LOCK])
        .map_err(|error| error.context("upstream's package"))?;
    Ok(files)
}

fn is_a_context(path: &str) -> bool {
    path.rsplit('/').next() == Some(kptfile::CONTEXT_FILE)
}

fn subpackages(files: &Snapshot) -> impl Iterator<Item = &str> {
    files
        .keys()
        .filter_map(|path| folder_of_kptfile(path))
        .filter(|folder| !folder.is_empty())
}

fn nearest_subpackages(files: &Snapshot) -> Vec<String> {
    let is_nested = |folder: &str| {
        folders_above(folder)
            .any(|above| !above.is_empty() && files.contains_key(&join(above, KPTFILE)))
    };
    subpackages(files)
        .filter(|folder| !is_nested(folder))
        .map(str::to_owned)
        .collect()
}

fn is_in_a_fetched_subpackage(files: &Snapshot, path: &str) -> bool {
    let has_lock = |folder| {
        kptfile::read(files, folder, "")
            .ok()
            .flatten()
            .is_some_and(|it| it.at(LOCK).is_some())
    };
    folders_above(path).any(|folder| !folder.is_empty() && has_lock(folder))
}

/// A subpackage with a source of its own keeps its lock. If a person changed that source, it takes
/// nothing from its parent.
fn leave_subpackages_their_own(
    base: &mut Snapshot,
    local: &Snapshot,
    upstream: &mut Snapshot,
    folder: &str,
) -> Result<()> {
    for below in subpackages(local) {
        let [old, own, new] =
            [&*base, local, &*upstream].map(|files| kptfile::read(files, below, folder));
        match (old?, own?, new?) {
            (None, Some(own), Some(_)) => {
                return Err(Error::new(
                    "both sides added this subpackage; move or remove the local one",
                )
                .about(&own)
                .with_code(Code::Conflict));
            }
            (Some(old), Some(own), new) => {
                if kptfile::source_in(&own, UPSTREAM)? != kptfile::source_in(&old, UPSTREAM)?
                    && own.at(UPSTREAM).is_some()
                    && old.at([UPSTREAM, "git", "ref"]).is_some()
                {
                    for files in [&mut *base, &mut *upstream] {
                        files.retain(|path, _| !path.starts_with(&format!("{below}/")));
                    }
                } else if own.at(LOCK) != old.at(LOCK) && new.is_some() {
                    kptfile::copy_fields(base, below, &own, &[LOCK])?;
                    kptfile::copy_fields(upstream, below, &own, &[LOCK])?;
                }
            }
            _ => {}
        }
    }
    Ok(())
}

/// A subpackage that was at its parent's ref, in a folder within its parent's, moves on with it.
fn pass_ref_down(files: &mut Snapshot, old: &Source, new_ref: &str, folder: &str) -> Result<()> {
    for below in Vec::from_iter(subpackages(files).map(str::to_owned)) {
        let Ok(Some(own)) = kptfile::read(files, &below, folder) else {
            continue;
        };
        let moves = |it: Source| {
            (&it.repository, &it.reference) == (&old.repository, &old.reference)
                && folders_above(&it.directory).any(|above| above == old.directory)
        };
        if kptfile::source_in(&own, UPSTREAM)?.is_some_and(moves) {
            kptfile::edit(files, &join(&below, KPTFILE), &own, |own| {
                own.set_string([UPSTREAM, "git", "ref"], new_ref)
            })?;
        }
    }
    Ok(())
}

const FIRST_MARKER: &str = "<<<<<<< local\n";

/// Whether the top Kptfile has a conflict, and so does not parse.
fn has_markers(files: &Snapshot) -> bool {
    files
        .get(KPTFILE)
        .and_then(|it| it.text())
        .is_some_and(|text| text.contains(FIRST_MARKER))
}

/// Markers are about other fields than the source, so its lines can be replaced as text.
fn set_source_among_markers(files: &mut Snapshot, own: &KubeObject) -> Result<()> {
    let blob = &files[KPTFILE];
    let (mut text, mut is_in_source) = (String::new(), false);
    for line in blob.text().unwrap_or_default().split_inclusive('\n') {
        let key = [UPSTREAM, LOCK]
            .into_iter()
            .find(|key| line.starts_with(&format!("{key}:")));
        is_in_source = key.is_some() || is_in_source && line.starts_with(' ');
        if let Some((key, value)) = key.and_then(|key| Some((key, own.root().get(key)?))) {
            let mut alone = krm_core::yaml::Node::null();
            alone.set_at([key], value.to_node())?;
            text += &alone.to_yaml()?;
        } else if !is_in_source {
            text += line;
        }
    }
    files.insert(KPTFILE.to_owned(), blob.with_text(text));
    Ok(())
}
