//! Rendering many packages on all cores.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, mpsc};

use krm_core::host::Allowed;
use krm_core::{Finding, KubeObject, Severity};
use krm_package::{Package, Packages, parallel};

use super::apply;
use crate::bases::{Includer, Shelf, waves};
use crate::{Code, Destination, Diagnostic, Event, Job, Totals, Verdict};

/// The resources of many packages, for stdout.
#[derive(Default)]
struct Joined {
    items: Vec<KubeObject>,
    /// For each item, the number of its package and what the Kptfile of that allows.
    owners: Vec<(usize, Allowed)>,
}

impl Job {
    /// Tells of the files that are in no package. That fails a job which prints resources, since a
    /// deployer that prunes deletes whatever the output lacks.
    pub fn check_nothing_is_passed_over(
        &self,
        packages: &Packages,
        listener: &mut dyn FnMut(Event),
    ) -> Verdict {
        let mut findings = Vec::new();
        for file in &packages.strays {
            let message = format!("{} is in no package", file.display());
            findings.push(if self.destination.is_stdout() {
                let advice = "so the output would lack its resources; put a Kptfile in its folder, or use `krm eval`";
                Finding::fault(Code::NoPackage, format!("{message}, {advice}"))
            } else {
                Finding::new(Severity::Info, message)
            });
        }
        if self.destination.is_stdout() {
            findings.extend(packages.loose_resources().filter_map(apply::in_no_package));
        }
        let mut verdict = Verdict::Passed;
        for mut finding in findings {
            finding.judge(self.options.allowed);
            verdict = verdict.max(self.tell(Code::NoPackage, &finding, listener));
        }
        verdict
    }

    /// Tells of a finding that belongs to no one package, and returns what follows from it.
    fn tell(&self, code: Code, finding: &Finding, listener: &mut dyn FnMut(Event)) -> Verdict {
        listener(Event::Diagnostic(Diagnostic::new(code, finding).into()));
        match finding.severity {
            Severity::Error => Verdict::Failed,
            Severity::Warning if self.is_strict => Verdict::Failed,
            _ => Verdict::Passed,
        }
    }

    /// Renders several packages side by side, and returns the worst verdict.
    ///
    /// The listener gets each package's events together and in the order of `packages`, after an
    /// [`Event::RunStarted`]. A failure stops only its own package. Resources for stdout are told
    /// once, at the end, and only if no package failed: a part of them could pass for all.
    pub fn render_all(&self, packages: &[PathBuf], listener: &mut dyn FnMut(Event)) -> Verdict {
        let mut job = self.clone();
        let shelf = Arc::default();
        (job.leaks_memory, job.shared) = (false, Some(Arc::clone(&shelf)));
        let (mut totals, mut joined) = (Totals::default(), Joined::default());
        let (mut waiting, mut told, mut done) = (BTreeMap::new(), 0, 0);
        job.render_in_waves(packages, shelf, |position, events| {
            waiting.insert(position, events);
            while let Some(events) = waiting.remove(&told) {
                listener(Event::RunStarted(packages[told].clone()));
                told += 1;
                for event in events {
                    totals.count(&event);
                    match event {
                        Event::Resources(items) => {
                            let owner = (told, Allowed::by_top_kptfile(&items));
                            joined.items.extend(items);
                            joined.owners.resize(joined.items.len(), owner);
                        }
                        other => listener(other),
                    }
                }
            }
            done += 1;
            listener(Event::Progress {
                done,
                total: packages.len(),
            });
        });
        if self.destination.is_stdout() && totals.verdict != Verdict::Failed {
            totals.verdict = totals.verdict.max(self.print_joined(&joined, listener));
        }
        let verdict = totals.verdict;
        listener(Event::AllFinished(totals));
        verdict
    }

    fn print_joined(&self, joined: &Joined, listener: &mut dyn FnMut(Event)) -> Verdict {
        let mut verdict = Verdict::Passed;
        if self.destination == Destination::ForApply {
            for (positions, mut fault) in apply::rivals(&joined.items) {
                let [(one, by_one), (other, by_other)] =
                    positions.map(|position| joined.owners[position]);
                // A package has told of its own.
                if one != other {
                    fault.judge(self.options.allowed | by_one | by_other);
                    verdict = verdict.max(self.tell(Code::DuplicateResource, &fault, listener));
                }
            }
        }
        if verdict == Verdict::Passed {
            match self
                .destination
                .event_for(&Package::default(), &joined.items)
            {
                Ok(output) => listener(output),
                Err(error) => verdict = self.tell(Code::CannotWrite, error.finding(), listener),
            }
        }
        verdict
    }

    /// Calls `ended` on this thread with each package's position and events, as the packages end.
    fn render_in_waves(
        &self,
        packages: &[PathBuf],
        shelf: Arc<Shelf>,
        mut ended: impl FnMut(usize, Vec<Event>),
    ) {
        let events_of = |&position: &usize| {
            let mut events = Vec::new();
            self.render(&packages[position], &mut |event| events.push(event));
            (position, events)
        };
        let includer = Includer::new(&self.options, shelf, Vec::new());
        for wave in waves(packages, &self.options, &includer.shelf) {
            // The shelf keeps a failure for the packages that it concerns.
            side_by_side(
                &wave.other_bases,
                |base| includer.get(base, Vec::new()),
                drop,
            );
            side_by_side(&wave.packages, events_of, |(position, events)| {
                ended(position, events)
            });
        }
    }
}

/// Does `work` for each task on all cores, and calls `ended` on this thread.
fn side_by_side<T: Sync, R: Send>(
    tasks: &[T],
    work: impl Fn(&T) -> R + Sync,
    ended: impl FnMut(R),
) {
    let Some(pool) = (tasks.len() > 1).then(parallel::pool).flatten() else {
        return tasks.iter().map(work).for_each(ended);
    };
    pool.in_place_scope_fifo(|scope| {
        let (sender, receiver) = mpsc::channel();
        for task in tasks {
            let (sender, work) = (sender.clone(), &work);
            scope.spawn_fifo(move |_| drop(sender.send(work(task))));
        }
        drop(sender);
        receiver.into_iter().for_each(ended);
    });
}
