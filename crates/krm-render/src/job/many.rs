//! Rendering many packages on all cores.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::thread;

use krm_sdk::KubeObject;

use crate::parallel::STACK_BYTES;
use crate::{Destination, Event, Job, Totals, Verdict, output};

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
        for_each_in_order(&job, packages, |progress| match progress {
            Progress::Counted(done) => listener(Event::Progress {
                done,
                total: packages.len(),
            }),
            Progress::Next(package, events) => {
                listener(Event::RunStarted(package.clone()));
                for event in events {
                    match event {
                        Event::Resources(items) => resources.extend(items),
                        other => {
                            totals.count(&other);
                            listener(other);
                        }
                    }
                }
            }
        });
        if self.destination.is_stdout() && totals.verdict != Verdict::Failed {
            listener(self.output_of_all(resources).unwrap_or_else(|error| {
                totals.verdict = Verdict::Failed;
                Event::Diagnostic(
                    crate::Diagnostic::new(crate::Code::CannotWrite, error.finding()).into(),
                )
            }));
        }
        let verdict = totals.verdict;
        listener(Event::AllFinished(totals));
        verdict
    }

    fn output_of_all(&self, resources: Vec<KubeObject>) -> krm_sdk::Result<Event> {
        Ok(match self.destination {
            Destination::Resources => Event::Resources(resources),
            Destination::ForApply => Event::Output(output::for_apply(&resources)?),
            Destination::List => Event::Output(output::resource_list(None, &resources)?),
            _ => Event::Output(output::documents(&resources)?),
        })
    }
}

enum Progress<'a> {
    /// This many packages have ended, in any order.
    Counted(usize),
    /// The next package in order, with its events.
    Next(&'a PathBuf, Vec<Event>),
}

fn for_each_in_order<'a>(job: &Job, packages: &'a [PathBuf], mut tell: impl FnMut(Progress<'a>)) {
    let next_to_start = AtomicUsize::new(0);
    let (sender, receiver) = mpsc::channel();
    let work = |sender: mpsc::Sender<(usize, Vec<Event>)>| loop {
        let position = next_to_start.fetch_add(1, Ordering::Relaxed);
        let Some(package) = packages.get(position) else {
            return;
        };
        let mut events = Vec::new();
        job.render(package, &mut |event| events.push(event));
        drop(sender.send((position, events)));
    };
    thread::scope(|scope| {
        let cores = thread::available_parallelism().map_or(1, usize::from);
        let start_worker = |_: &usize| {
            let sender = sender.clone();
            let builder = thread::Builder::new().stack_size(STACK_BYTES);
            builder.spawn_scoped(scope, || work(sender)).is_ok()
        };
        if (0..cores.min(packages.len())).filter(start_worker).count() == 0 {
            work(sender.clone());
        }
        drop(sender);

        let (mut waiting, mut next_to_tell) = (BTreeMap::new(), 0);
        for (earlier, (position, events)) in receiver.into_iter().enumerate() {
            waiting.insert(position, events);
            while let Some(events) = waiting.remove(&next_to_tell) {
                tell(Progress::Next(&packages[next_to_tell], events));
                next_to_tell += 1;
            }
            tell(Progress::Counted(earlier + 1));
        }
    });
}
