//! Where the outcome of a run goes.

use std::path::PathBuf;
use std::rc::Rc;

use krm_core::host::documents;
use krm_core::{Finding, KubeObject, Result, Severity};
use krm_package::{Change, File, NewFolder, Package};

use super::Run;
use super::apply_order::in_order_of_applying;
use crate::pipeline::plan::Plan;
use crate::report::{diff, output, status};
use crate::{Code, Event, Location, Verdict};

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
    /// Into an [`Event::Output`], as what a cluster should get.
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

    /// The event that tells the resources themselves.
    pub(super) fn event_for(&self, package: &Package, items: &[KubeObject]) -> Result<Event> {
        Ok(match self {
            Self::Resources => Event::Resources(items.to_vec()),
            Self::Documents => Event::Output(documents(items)?),
            Self::ForApply => Event::Output(documents(&in_order_of_applying(items))?),
            _ => Event::Output(output::resource_list(package, items)?.to_yaml()?),
        })
    }

    /// Whether the job writes the files in place, or tells what that would change.
    pub(super) fn is_about_the_files(&self) -> bool {
        matches!(self, Self::InPlace | Self::Nowhere { .. })
    }
}

impl Run<'_> {
    pub(super) fn deliver_render(&mut self, package: &Package, plan: &Plan) -> Result<()> {
        self.update_status(package)?;
        self.deliver(package)?;
        if self.summary.verdict == Verdict::Differs && !self.job.compares {
            self.check_that_steps_settle(package, plan);
        }
        Ok(())
    }

    /// After a failure only the status is written, unless the Kptfile asks for the steps that
    /// passed to be saved. No file is deleted.
    pub(super) fn save_failed_render(
        &mut self,
        package: &Package,
        saves_steps: bool,
    ) -> Result<()> {
        if self.job.destination != Destination::InPlace {
            return Ok(());
        } else if !saves_steps {
            self.set.items = package.items().into();
        }
        self.update_status(package)?;
        package
            .changes(&self.set.items)?
            .without_deletions()
            .commit()?;
        self.summary.is_saved = saves_steps;
        Ok(())
    }

    fn update_status(&mut self, package: &Package) -> Result<()> {
        let is_wanted = self.job.writes_status || status::is_in_kptfile(package);
        if is_wanted && self.job.destination.is_about_the_files() {
            let mut items = self.set.items.to_vec();
            status::keep_current(package, self, &mut items, self.job.writes_status)?;
            self.set.items = items.into();
        }
        Ok(())
    }

    /// Puts the working set where the job says. In place, resources that are on no disk are printed.
    pub(super) fn deliver(&mut self, package: &Package) -> Result<()> {
        let items = Rc::clone(&self.set.items);
        match &self.job.destination {
            Destination::InPlace if package.root().is_some() => {
                let changes = package.changes(&items)?;
                let _writing = self.includer.shelf.disk.read();
                changes.commit()?;
                self.summary.changed_files = Some(changes.files().len());
                self.summary.is_saved = true;
            }
            &Destination::Nowhere { checks, shows_diff } => {
                let changes = package.changes(&items)?;
                self.summary.changed_files = Some(changes.files().len());
                if shows_diff {
                    self.emit(Event::Diff(diff::of_files(
                        package,
                        changes.files(),
                        &self.set.secrets,
                    )));
                }
                for change in changes.files().iter().filter(|_| checks) {
                    self.report_would_change(package, change);
                }
            }
            Destination::Folder(folder) => NewFolder::of(package, &items)?.write(folder)?,
            _ if self.job.shared.is_some() => self.emit(Event::Resources(items.to_vec())),
            printed => self.emit(printed.event_for(package, &items)?),
        }
        Ok(())
    }

    /// It points at the first line that differs. For a new or a deleted file that is line 1.
    fn report_would_change(&mut self, package: &Package, change: &Change) {
        let old = package
            .file(&change.path)
            .map(File::text)
            .unwrap_or_default();
        let pairs = old
            .lines()
            .zip(change.text.as_deref().unwrap_or_default().lines());
        let same = pairs.take_while(|(old, new)| old == new).count();
        let finding = Finding::new(Severity::Error, "a render would change this file");
        for mut diagnostic in self.diagnostics(Code::WouldChange, [&finding], None) {
            diagnostic.location = Some(Location {
                line: Some((same + 1).min(old.lines().count()).max(1)),
                ..Location::file(package.shown(&change.path))
            });
            self.emit(Event::Diagnostic(diagnostic.into()));
        }
        self.summary.verdict = Verdict::Differs;
    }
}
