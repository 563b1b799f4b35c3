//! A whole run of `krm render` or `krm eval`, from the files to the verdict.

mod deliver;
mod eval;
mod many;
mod reporter;
mod warnings;
mod watcher;

use std::path::{Path, PathBuf};

use krm_sdk::{Error, Result};

pub use self::deliver::Destination;
pub use self::eval::{Evaluation, Input};
use self::reporter::Reporter;
use self::watcher::Watcher;
use crate::tree::{Fault, Reading};
use crate::{Code, Event, Options, Plan, Rendered, Summary, Tree, Verdict, output, status};

/// What to do with a package, and where the outcome goes. Start from [`Job::new`].
///
/// A job prints nothing. It tells its listener of each [`Event`], and returns the [`Verdict`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Job {
    /// How steps may run.
    pub options: Options,
    /// Where the rendered resources go. The default is in place.
    pub destination: Destination,
    /// Whether to tell what each step changed.
    pub traces: bool,
    /// Whether to run the image of each built-in step too, and tell where its data differs.
    pub compares: bool,
    /// Whether any warning fails the run, before a resource is written or printed.
    pub is_strict: bool,
    /// Whether to record the outcome in the top Kptfile. A status that is there is kept current
    /// anyway.
    pub writes_status: bool,
    /// The folder for kpt's `results.yaml`.
    pub results_folder: Option<PathBuf>,
    /// The file for Porch's `renderStatus`.
    pub render_status: Option<PathBuf>,
    /// Freeing a large package takes time, which a process that is about to end can save.
    pub leaks_memory: bool,
}

/// The state of one run of a job.
struct Run<'a> {
    job: &'a Job,
    reporter: Reporter<'a>,
    summary: Summary,
    /// The first failure, for the files that record the outcome.
    failure: Option<Error>,
}

impl Job {
    /// A job that renders in place.
    pub fn new(options: Options) -> Self {
        Self {
            options,
            destination: Destination::InPlace,
            traces: false,
            compares: false,
            is_strict: false,
            writes_status: false,
            results_folder: None,
            render_status: None,
            leaks_memory: false,
        }
    }

    /// Runs the pipelines of a package and its subpackages.
    pub fn render(&self, package: &Path, listener: &mut dyn FnMut(Event)) -> Verdict {
        let mut run = Run::new(self, Some(package), listener);
        let tree = run.read(package, Reading::Package);
        let rendered = tree.as_ref().map(|tree| run.render(tree));
        run.finish(tree, rendered.unwrap_or_default())
    }

    /// Tells what would run each step of a package, and runs nothing.
    pub fn plan(&self, package: &Path, listener: &mut dyn FnMut(Event)) -> Verdict {
        let mut job = Self::new(self.options.clone());
        job.destination = Destination::Nowhere {
            checks: false,
            shows_diff: false,
        };
        let mut run = Run::new(&job, Some(package), listener);
        let tree = run.read(package, Reading::Package);
        if let Some(plan) = tree.as_ref().and_then(|tree| run.plan(tree))
            && !run.reporter.describe_plan(&plan)
        {
            run.summary.verdict = Verdict::Failed;
        }
        run.finish(tree, Rendered::default())
    }
}

impl<'a> Run<'a> {
    fn new(job: &'a Job, folder: Option<&Path>, listener: &'a mut dyn FnMut(Event)) -> Self {
        Self {
            job,
            reporter: Reporter::new(folder, listener),
            summary: Summary::default(),
            failure: None,
        }
    }

    fn fail(&mut self, code: Code, error: Error) {
        let error = self.reporter.report_error(code, error);
        self.failure.get_or_insert(error);
        self.summary.verdict = Verdict::Failed;
    }

    fn or_fail<T>(&mut self, code: Code, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.fail(code, error)).ok()
    }

    /// Reads the files, and reports every file that is at fault.
    fn read(&mut self, folder: &Path, reading: Reading) -> Option<Tree> {
        if let Destination::Folder(new) = &self.job.destination {
            self.or_fail(Code::CannotWrite, output::check_new_folder(new))?;
        }
        let locks = self.job.destination == Destination::InPlace;
        let (tree, faults) = self.or_fail(Code::CannotRead, Tree::read(folder, reading, locks))?;
        self.reporter
            .learn_secrets(tree.files.values().flat_map(|file| &file.items));
        let is_sound = faults.is_empty();
        for Fault { code, error } in faults {
            self.fail(code, error);
        }
        if !is_sound && reading == Reading::Package {
            // Otherwise the Kptfile would go on saying that the last render passed.
            let rendered = Rendered {
                failure: self.failure.clone(),
                ..Rendered::default()
            };
            let saved = self.save_failed_render(&tree, None, &rendered);
            self.or_fail(Code::CannotWrite, saved);
        }
        is_sound.then_some(tree)
    }

    fn plan<'t>(&mut self, tree: &'t Tree) -> Option<Plan<'t>> {
        self.or_fail(Code::InvalidKptfile, Plan::of(tree, &self.job.options))
    }

    /// Runs steps, and reports each as it ends.
    fn watch(
        &mut self,
        tree: Option<&Tree>,
        total: usize,
        run_steps: impl FnOnce(&mut Watcher<'_, 'a>) -> Rendered,
    ) -> Rendered {
        let mut watcher = Watcher::new(self.job, tree, total, &mut self.reporter);
        let rendered = run_steps(&mut watcher);
        let history = watcher.history;
        if watcher.has_differences {
            self.summary.verdict = Verdict::Differs;
        }
        let has_passed = |record: &&crate::Record| record.exit_code == 0 && !record.is_skipped;
        self.summary.functions = rendered.records.iter().filter(has_passed).count();
        self.summary.packages = rendered.packages;
        if let Some(failure) = &rendered.failure {
            self.summary.verdict = Verdict::Failed;
            self.summary.failed_step = Some(failure.to_string());
            self.failure = Some(failure.clone());
        } else {
            self.check_links(&history, tree, &rendered);
            self.fail_if_strict();
        }
        if self.job.leaks_memory {
            std::mem::forget(history);
        }
        rendered
    }

    fn render(&mut self, tree: &Tree) -> Rendered {
        let plan = self.plan(tree);
        let mut rendered = Rendered::default();
        if let Some(plan) = &plan {
            let total = plan.packages().map(|(_, steps)| steps.len()).sum();
            rendered = self.watch(Some(tree), total, |watcher| plan.run(tree.items(), watcher));
        }
        rendered.failure.clone_from(&self.failure);

        let written = match &plan {
            Some(plan) if self.failure.is_none() => self.deliver_render(plan, &rendered),
            _ if self.is_stopped_by_warnings() => Ok(()),
            _ => self.save_failed_render(tree, plan.as_ref(), &rendered),
        };
        self.or_fail(Code::CannotWrite, written);
        rendered
    }

    /// Writes the files that record the outcome, and tells the summary.
    fn finish(mut self, tree: Option<Tree>, mut rendered: Rendered) -> Verdict {
        rendered.failure.clone_from(&self.failure);
        if let Some(path) = &self.job.render_status {
            let written = status::porch_status(&rendered).and_then(|text| write_file(path, &text));
            self.or_fail(Code::CannotWrite, written);
        }
        if let Some(folder) = &self.job.results_folder {
            let path = folder.join("results.yaml");
            let written = status::results_file(&rendered).and_then(|text| write_file(&path, &text));
            if self.or_fail(Code::CannotWrite, written).is_some() {
                self.reporter.emit(Event::ResultsWritten(path));
            }
        }
        let tree = tree.map(Tree::unlocked);
        if self.job.leaks_memory {
            std::mem::forget((tree, rendered));
        }
        let verdict = self.summary.verdict;
        self.reporter.emit(Event::Finished(self.summary));
        verdict
    }
}

fn write_file(path: &Path, text: &str) -> Result<()> {
    std::fs::create_dir_all(path.parent().unwrap_or(path))
        .and_then(|()| std::fs::write(path, text))
        .map_err(|error| {
            Error::from(error).context(format_args!("cannot write {}", path.display()))
        })
}
