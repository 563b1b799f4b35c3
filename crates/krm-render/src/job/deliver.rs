//! Where the outcome of a run goes.

use std::path::PathBuf;

use krm_sdk::{Finding, KubeObject, Result, Severity};

use super::Run;
use crate::{Code, Event, Location, Plan, Rendered, Tree, Verdict, output, status};

/// Where a [`Job`](crate::Job) puts the rendered resources.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Destination {
    /// Back into the files that they came from.
    InPlace,
    /// Nowhere. The job only tells what would change.
    Nowhere {
        /// Each file that would change is a diagnostic, and makes the verdict `Differs`.
        checks: bool,
        /// The changes are told as an [`Event::Diff`].
        shows_diff: bool,
    },
    /// Into a folder that does not exist yet.
    Folder(PathBuf),
    /// Into an [`Event::Output`], as a `ResourceList`.
    List,
    /// Into an [`Event::Output`], as plain documents.
    Documents,
    /// Into an [`Event::Output`], as [what a cluster should get](output::for_apply).
    ForApply,
    /// Into an [`Event::Resources`].
    Resources,
}

impl Destination {
    /// Whether the resources themselves are told in an event, as they are for stdout.
    pub fn is_stdout(&self) -> bool {
        matches!(
            self,
            Self::List | Self::Documents | Self::ForApply | Self::Resources
        )
    }

    /// Whether the job writes the files in place, or tells what that would change.
    pub(super) fn is_about_the_files(&self) -> bool {
        matches!(self, Self::InPlace | Self::Nowhere { .. })
    }
}

impl Run<'_> {
    pub(super) fn deliver_render(&mut self, plan: &Plan<'_>, rendered: &Rendered) -> Result<()> {
        let items = self.with_status(plan.tree, rendered, rendered.items.clone())?;
        let would_change = self.deliver(Some(plan.tree), &items)?;
        if would_change {
            for restless in plan.find_restless(items) {
                for finding in &restless.findings {
                    self.reporter
                        .report(Code::NeverSettles, finding, Some(&restless.step));
                }
            }
        }
        Ok(())
    }

    /// After a failure only the status is written, unless the Kptfile asks for the steps that
    /// passed to be saved. No file is deleted.
    pub(super) fn save_failed_render(
        &mut self,
        tree: &Tree,
        plan: Option<&Plan<'_>>,
        rendered: &Rendered,
    ) -> Result<()> {
        if self.job.destination != Destination::InPlace {
            return Ok(());
        }
        let saves = plan.is_some_and(Plan::saves_on_failure);
        let items = if saves {
            rendered.items.clone()
        } else {
            tree.items()
        };
        let items = self.with_status(tree, rendered, items)?;
        tree.changes(&items)?.without_deletions().commit()?;
        self.summary.is_saved = saves;
        Ok(())
    }

    fn with_status(
        &self,
        tree: &Tree,
        rendered: &Rendered,
        mut items: Vec<KubeObject>,
    ) -> Result<Vec<KubeObject>> {
        let is_wanted = self.job.writes_status || status::is_in_kptfile(tree);
        if is_wanted && self.job.destination.is_about_the_files() {
            status::keep_current(tree, rendered, &mut items, self.job.writes_status)?;
        }
        Ok(items)
    }

    /// Returns whether a check found a file to change.
    pub(super) fn deliver(&mut self, tree: Option<&Tree>, items: &[KubeObject]) -> Result<bool> {
        match (&self.job.destination, tree) {
            (Destination::Documents, _) => {
                self.reporter.emit(Event::Output(output::documents(items)?));
            }
            (Destination::ForApply, _) => {
                self.reporter.emit(Event::Output(output::for_apply(items)?))
            }
            (Destination::Resources, _) => self.reporter.emit(Event::Resources(items.to_vec())),
            (Destination::List, _) | (_, None) => {
                self.reporter
                    .emit(Event::Output(output::resource_list(tree, items)?));
            }
            (Destination::Folder(folder), Some(tree)) => output::to_folder(tree, items, folder)?,
            (Destination::InPlace, Some(tree)) => {
                let changes = tree.changes(items)?.checked_against_the_disk()?;
                changes.commit()?;
                self.summary.changed_files = Some(changes.files.len());
                self.summary.is_saved = true;
            }
            (&Destination::Nowhere { checks, shows_diff }, Some(tree)) => {
                let changes = tree.changes(items)?.checked_against_the_disk()?;
                self.summary.changed_files = Some(changes.files.len());
                if shows_diff {
                    self.reporter.emit(Event::Diff(changes.diff()));
                }
                if checks && !changes.is_empty() {
                    changes
                        .first_changed_lines()
                        .for_each(|place| self.report_would_change(place));
                    self.summary.verdict = Verdict::Differs;
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    fn report_would_change(&mut self, location: Location) {
        let finding = Finding::new(Severity::Error, "a render would change this file");
        let mut diagnostic = self.reporter.diagnostic(Code::WouldChange, &finding, None);
        diagnostic.location = Some(location);
        self.reporter.emit(Event::Diagnostic(diagnostic.into()));
    }
}
