//! The three-way merge of a package's files.
//!
//! ```
//! use krm_package::snapshot::Snapshot;
//! use krm_upstream::merge::{OnConflict, Versions};
//!
//! let notes = |text: &str| Snapshot::from([("notes.txt".to_owned(), text.to_owned().into())]);
//! let (base, local, upstream) = (notes("a\nb\nc\n"), notes("A\nb\nc\n"), notes("a\nb\nC\n"));
//! let versions = Versions { base: &base, rendered: &base, local: &local, upstream: &upstream, folder: "p" };
//! assert_eq!(versions.merge(OnConflict::Stop)?.files, notes("A\nb\nC\n"));
//! # Ok::<(), krm_core::Error>(())
//! ```

mod comments;
pub(crate) mod files;
mod lines;
mod lists;
mod loose_comments;
mod pairing;
mod resources;
mod soundness;
mod subpackages;
mod values;

use std::collections::BTreeSet;

use krm_core::{Code, Error, Finding, Result, Severity};
use krm_package::paths::join;
use krm_package::snapshot::{Blob, Snapshot};

use self::files::Parsed;

/// The versions of one package.
#[derive(Clone, Copy)]
pub struct Versions<'a> {
    /// What was last fetched.
    pub base: &'a Snapshot,
    /// The base after the local pipeline. A local value that equals it is no hand edit.
    pub rendered: &'a Snapshot,
    /// What is on disk.
    pub local: &'a Snapshot,
    /// What is fetched now.
    pub upstream: &'a Snapshot,
    /// How messages name the package's folder.
    pub folder: &'a str,
}

/// What to do where both sides changed the same thing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum OnConflict {
    /// Report an error, after which nothing may be written.
    #[default]
    Stop,
    /// Keep the local version.
    Local,
    /// Take upstream's version.
    Upstream,
    /// Write both, between git's markers, and report an error.
    Markers,
}

/// The outcome of a merge.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Merged {
    /// The package's new files.
    pub files: Snapshot,
    /// The conflicts, and what else a person should know.
    pub findings: Vec<Finding>,
}

/// Collects the findings, and says which side wins a conflict.
struct Referee {
    on_conflict: OnConflict,
    findings: Vec<Finding>,
}

impl Referee {
    /// Returns whether upstream wins.
    fn conflict(&mut self, mut finding: Finding) -> bool {
        let (severity, outcome) = match self.on_conflict {
            OnConflict::Stop => (Severity::Error, ""),
            OnConflict::Markers => (Severity::Error, "; choose between the markers"),
            OnConflict::Local => (Severity::Warning, "; local was kept"),
            OnConflict::Upstream => (Severity::Warning, "; upstream's was taken"),
        };
        finding.severity = severity;
        finding.message += outcome;
        finding.coded(Code::Conflict);
        self.findings.push(finding);
        self.on_conflict == OnConflict::Upstream
    }

    fn note(&mut self, mut finding: Finding) {
        finding.coded(Code::Updated);
        self.findings.push(finding);
    }
}

const REMOVED_LOCALLY: &str =
    "upstream changed this, but it was removed locally, and stays removed";

impl Versions<'_> {
    /// Merges upstream's changes into the local files.
    pub fn merge(self, on_conflict: OnConflict) -> Result<Merged> {
        let parsed = Parsed::of(self);
        let mut merged = self.merge_parsed(&parsed, on_conflict)?;
        if on_conflict == OnConflict::Markers
            && merged
                .findings
                .iter()
                .any(|it| it.severity == Severity::Error)
        {
            // The two outcomes differ exactly where there are conflicts.
            let theirs = self.merge_parsed(&parsed, OnConflict::Upstream)?.files;
            merged.files = lines::with_markers(merged.files, &theirs);
        }
        Ok(merged)
    }

    /// The files in which a person has changed, added or removed something. Upstream plays no part.
    pub fn edited_files(self) -> Result<Vec<String>> {
        let parsed = Parsed::of(self);
        let mut edited = resources::edited_files(&parsed)?;
        for path in self.paths().into_iter().filter(|path| !parsed.has(path)) {
            let local = self.local.get(path);
            if local != self.base.get(path)
                && local != self.rendered.get(path)
                && !loose_comments::is_only_reformatted(self, path)
            {
                edited.insert(path.clone());
            }
        }
        edited.extend(
            self.local
                .keys()
                .filter(|path| !loose_comments::added(self, path).is_empty())
                .cloned(),
        );
        Ok(edited.into_iter().collect())
    }

    fn paths(&self) -> BTreeSet<&String> {
        self.base
            .keys()
            .chain(self.local.keys())
            .chain(self.upstream.keys())
            .collect()
    }

    fn merge_parsed(self, parsed: &Parsed, on_conflict: OnConflict) -> Result<Merged> {
        let mut referee = Referee {
            on_conflict,
            findings: Vec::new(),
        };
        let mut files = resources::merge(self, parsed, &mut referee)?;
        for path in self.paths().into_iter().filter(|path| !parsed.has(path)) {
            files.extend(
                self.merge_other_file(path, &mut referee)
                    .map(|blob| (path.clone(), blob)),
            );
        }
        for path in self.local.keys().filter(|path| parsed.has(path)) {
            loose_comments::guard(self, path, &mut files, &mut referee);
        }
        subpackages::drop_leftovers(self, &mut files, &mut referee);
        for (path, blob) in &mut files {
            let [base, local, upstream] = [self.base, self.local, self.upstream]
                .map(|it| it.get(path).map(|it| it.is_executable));
            blob.is_executable = if local == base {
                upstream.or(local)
            } else {
                local.or(upstream)
            }
            .unwrap_or_default();
        }
        Ok(Merged {
            files,
            findings: referee.findings,
        })
    }

    /// A file without resources merges by lines, and a binary one as one value.
    fn merge_other_file(self, path: &str, referee: &mut Referee) -> Option<Blob> {
        let [base, rendered, local, upstream] =
            [self.base, self.rendered, self.local, self.upstream].map(|it| it.get(path));
        let is_same =
            |a: Option<&Blob>, b: Option<&Blob>| a.map(|it| &it.bytes) == b.map(|it| &it.bytes);
        let at_line = |line, message: String| {
            Finding::from(Error::in_source_file(
                message,
                &join(self.folder, path),
                line,
                1,
            ))
        };
        if is_same(base, upstream) || is_same(local, upstream) {
            return local.cloned();
        } else if is_same(local, base)
            || local.is_some() && is_same(local, rendered)
            || loose_comments::is_only_reformatted(self, path)
        {
            return upstream.cloned();
        }
        let Some(local) = local else {
            if upstream.is_some() {
                let mut note = at_line(1, REMOVED_LOCALLY.to_owned());
                note.severity = Severity::Info;
                referee.note(note);
            }
            return None;
        };
        let reason = match (
            base.map_or(Some(""), Blob::text),
            local.text(),
            upstream.map(Blob::text),
        ) {
            (Some(base), Some(own), Some(Some(new))) => {
                let is_secret = [own, new]
                    .into_iter()
                    .any(krm_core::secrets::may_hold_a_secret);
                let findings_before = referee.findings.len();
                let text = lines::merge([base, own, new], |line, versions| {
                    let shown = versions.map(|text| {
                        if is_secret {
                            values::HIDDEN.to_owned()
                        } else {
                            values::quoted(&text)
                        }
                    });
                    referee.conflict(at_line(
                        line,
                        values::three_values("both sides changed these lines", &shown),
                    ))
                });
                let has_stopped = referee.findings[findings_before..]
                    .iter()
                    .any(|it| it.severity == Severity::Error);
                if has_stopped || !soundness::is_broken(path, &text, [own, new]) {
                    return Some(local.with_text(text));
                }
                "the changes of both sides together break this file's syntax, or repeat a key"
            }
            (_, _, None) => "upstream removed this file, which was edited locally",
            _ => "both sides changed this binary file",
        };
        if referee.conflict(at_line(1, reason.to_owned())) {
            upstream.cloned()
        } else {
            Some(local.clone())
        }
    }
}
