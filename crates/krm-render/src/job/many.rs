//! Rendering many packages on all cores.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::mpsc;

use krm_package::{Package, parallel};

use crate::{Code, Destination, Diagnostic, Event, Job, Totals, Verdict};

impl Job {
    /// Renders several packages side by side, and returns the worst verdict.
    ///
    /// The listener gets each package's events together and in the order of `packages`, after an
    /// [`Event::RunStarted`]. A failure stops only its own package. Resources for stdout are told
    /// once, at the end, and only if no package failed: a part of them could pass for all.
    pub fn render_all(&self, packages: &[PathBuf], listener: &mut dyn FnMut(Event)) -> Verdict {
        let mut job = self.clone();
        job.leaks_memory = false;
        if self.destination.is_stdout() {
            job.destination = Destination::Resources;
        }
        let (mut totals, mut resources) = (Totals::default(), Vec::new());
        let (mut waiting, mut told, mut done) = (BTreeMap::new(), 0, 0);
        job.render_side_by_side(packages, |position, events| {
            waiting.insert(position, events);
            while let Some(events) = waiting.remove(&told) {
                listener(Event::RunStarted(packages[told].clone()));
                told += 1;
                for event in events {
                    totals.count(&event);
                    match event {
                        Event::Resources(items) => resources.extend(items),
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
            let output = self.destination.event_for(&Package::default(), &resources);
            listener(output.unwrap_or_else(|error| {
                totals.verdict = Verdict::Failed;
                Event::Diagnostic(Diagnostic::new(Code::CannotWrite, error.finding()).into())
            }));
        }
        let verdict = totals.verdict;
        listener(Event::AllFinished(totals));
        verdict
    }

    /// Calls `ended` on this thread with each package's position and events, as the packages end.
    fn render_side_by_side(&self, packages: &[PathBuf], mut ended: impl FnMut(usize, Vec<Event>)) {
        let events_of = |position: usize| {
            let mut events = Vec::new();
            self.render(&packages[position], &mut |event| events.push(event));
            events
        };
        let Some(pool) = (packages.len() > 1).then(parallel::pool).flatten() else {
            for position in 0..packages.len() {
                ended(position, events_of(position));
            }
            return;
        };
        pool.in_place_scope_fifo(|scope| {
            let (sender, receiver) = mpsc::channel();
            for position in 0..packages.len() {
                let sender = sender.clone();
                scope.spawn_fifo(move |_| drop(sender.send((position, events_of(position)))));
            }
            drop(sender);
            for (position, events) in receiver {
                ended(position, events);
            }
        });
    }
}
