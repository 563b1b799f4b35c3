//! A whole run of `krm render` or `krm eval`, from the files to the verdict.

mod apply;
mod apply_order;
mod deliver;
mod eval;
mod many;

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use krm_core::host::{Allowed, Base};
use krm_core::{Error, Finding, KubeObject, Result, Severity};
use krm_package::interrupt::Shield;
use krm_package::{Access, Ledger, NewFolder, Package};

pub use self::deliver::Destination;
pub use self::eval::{Evaluation, Input};
use crate::bases::{Includer, Shelf, base_of};
use crate::pipeline::plan::Plan;
use crate::pipeline::step::{Record, Step};
use crate::pipeline::working_set::WorkingSet;
use crate::report::status;
use crate::{Code, Event, Options, Summary, Verdict};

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
    /// The bases that it shares with other packages, if it is one of many. Then resources for stdout
    /// are told as data, to be joined with theirs.
    shared: Option<Arc<Shelf>>,
}

/// The state of one run of a job.
pub(crate) struct Run<'a> {
    pub(crate) job: &'a Job,
    pub(crate) listener: &'a mut dyn FnMut(Event),
    /// The folder of the run, as the user wrote it.
    pub(crate) folder: Option<&'a Path>,
    pub(crate) set: WorkingSet,
    pub(crate) ledger: Ledger,
    /// What the options and the top Kptfile allow.
    pub(crate) allowed: Allowed,
    /// The steps that ran, or could not.
    pub(crate) records: Vec<Record>,
    pub(crate) summary: Summary,
    /// The first failure, for the files that record the outcome.
    pub(crate) failure: Option<Error>,
    pub(crate) includer: Arc<Includer>,
    /// The warnings that have been told.
    pub(crate) warnings: Vec<String>,
    /// How many excerpts the present step has had.
    pub(crate) excerpts: usize,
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
            shared: None,
        }
    }

    /// Runs the pipelines of a package and its subpackages.
    pub fn render(&self, folder: &Path, listener: &mut dyn FnMut(Event)) -> Verdict {
        let mut run = Run::new(self, Some(folder), listener);
        let package = run.read(|access| Package::read(folder, access));
        if let Some(package) = &package {
            run.render(package);
        }
        run.finish(package)
    }

    /// Tells what would run each step of a package, and runs nothing.
    pub fn plan(&self, folder: &Path, listener: &mut dyn FnMut(Event)) -> Verdict {
        let job = Self::new(self.options.clone());
        let mut run = Run::new(&job, Some(folder), listener);
        let package = run.read(|_| Package::read(folder, Access::Read));
        if let Some(package) = &package
            && let Some(plan) = run.plan(package)
        {
            run.report_plan(package, &plan);
        }
        run.finish(package)
    }
}

impl<'a> Run<'a> {
    pub(crate) fn new(
        job: &'a Job,
        folder: Option<&'a Path>,
        listener: &'a mut dyn FnMut(Event),
    ) -> Self {
        Self {
            job,
            listener,
            folder: folder.map(|folder| folder.strip_prefix(".").unwrap_or(folder)),
            set: WorkingSet::default(),
            ledger: Ledger::default(),
            allowed: job.options.allowed,
            records: Vec::new(),
            summary: Summary::default(),
            failure: None,
            includer: Includer::new(
                &job.options,
                job.shared.clone().unwrap_or_default(),
                Vec::new(),
            )
            .into(),
            warnings: Vec::new(),
            excerpts: 0,
        }
    }

    fn fail(&mut self, code: Code, error: Error) {
        self.report(code, error.finding(), None);
        self.note_failure(error);
    }

    fn note_failure(&mut self, error: Error) {
        self.failure
            .get_or_insert(self.set.secrets.hide_in_error(error));
        self.summary.verdict = Verdict::Failed;
    }

    /// Tells of a finding that has a code. A fault that is not allowed fails the run.
    pub(crate) fn judge_and_report(
        &mut self,
        mut finding: Finding,
        allowed: Allowed,
        step: Option<&Step>,
    ) {
        finding.judge(allowed);
        self.report(Code::FunctionResult, &finding, step);
        if finding.severity == Severity::Error {
            self.note_failure(finding.into());
        }
    }

    fn take_items(&mut self, items: Vec<KubeObject>) {
        self.allowed = self.allowed | Allowed::by_top_kptfile(&items);
        self.set.fill(items);
    }

    fn or_fail<T>(&mut self, code: Code, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.fail(code, error)).ok()
    }

    /// Fills the working set. Each file that is at fault is reported, and fails the run.
    fn read(&mut self, read: impl FnOnce(Access) -> Result<Package>) -> Option<Package> {
        let access = match &self.job.destination {
            Destination::InPlace => Access::Write,
            Destination::Folder(new) => {
                self.or_fail(Code::CannotWrite, NewFolder::check_is_free(new))?;
                Access::Read
            }
            _ => Access::Read,
        };
        let package = self.or_fail(Code::CannotRead, read(access))?;
        self.take_items(package.items());
        for fault in package.faults() {
            self.fail(Code::CannotRead, fault.clone());
        }
        Some(package)
    }

    fn plan(&mut self, package: &Package) -> Option<Plan> {
        if self.failure.is_some() {
            return None;
        }
        self.or_fail(Code::InvalidKptfile, Plan::of(package, &self.includer))
    }

    fn render(&mut self, package: &Package) {
        let plan = self.plan(package);
        if let Some(plan) = &plan {
            self.run_and_check(package, plan, None);
        }
        let written = match &plan {
            Some(plan) if self.failure.is_none() => self.deliver_render(package, plan),
            _ if self.is_stopped_by_warnings() => Ok(()),
            // What the checks have refused is never saved.
            _ => {
                let saves_steps = self.summary.failed_step.is_some()
                    && plan.as_ref().is_some_and(|plan| {
                        plan.saves_on_failure && self.settle_generated(package, plan)
                    });
                self.save_failed_render(package, saves_steps)
            }
        };
        self.or_fail(Code::CannotWrite, written);
    }

    /// `None` if it fails, which the listener is told of.
    pub(crate) fn render_as_base(&mut self, package: &Package) -> Option<Result<Base>> {
        self.take_items(package.items());
        let plan = self.plan(package)?;
        self.run_and_check(package, &plan, None);
        self.failure.is_none().then(|| self.as_base(package, &plan))
    }

    fn as_base(&self, package: &Package, plan: &Plan) -> Result<Base> {
        base_of(package, plan, &self.set.items, self.warnings.clone())
    }

    /// `config_file` is a config in the package that no Kptfile names.
    fn run_and_check(&mut self, package: &Package, plan: &Plan, config_file: Option<&str>) {
        let start = Rc::clone(&self.set.items);
        if package.root().is_some() {
            self.ledger = Ledger::open(package);
        }
        self.run_steps(package, plan);
        if self.failure.is_some() {
            return;
        }
        self.audit(&start);
        self.settle_generated(package, plan);
        if let (None, Some(shelf), Some(root)) = (&self.failure, &self.job.shared, package.root()) {
            shelf.offer(root, || self.as_base(package, plan));
        }
        if self.failure.is_none() && self.job.destination == Destination::ForApply {
            self.keep_what_is_for_a_cluster(package, config_file);
        }
        if self.failure.is_none() && self.is_stopped_by_warnings() {
            let count = self.warnings.len();
            let message =
                format!("--strict allows no warning, but the run has {count}; nothing was written");
            self.fail(Code::Strict, Error::new(message));
        }
    }

    /// Whether warnings forbid this run to write or print any resource.
    fn is_stopped_by_warnings(&self) -> bool {
        self.job.is_strict && !self.warnings.is_empty()
    }

    /// Writes the files that record the outcome, and tells the summary.
    fn finish(mut self, mut package: Option<Package>) -> Verdict {
        if let Some(path) = &self.job.render_status {
            let written = status::porch_status(&self).and_then(|text| write_file(path, &text));
            self.or_fail(Code::CannotWrite, written);
        }
        if let Some(folder) = &self.job.results_folder {
            let path = folder.join("results.yaml");
            let written = status::results_file(&self).and_then(|text| write_file(&path, &text));
            if self.or_fail(Code::CannotWrite, written).is_some() {
                self.emit(Event::ResultsWritten(path));
            }
        }
        if let Some(package) = &mut package {
            package.unlock();
        }
        let verdict = self.summary.verdict;
        (self.listener)(Event::Finished(self.summary));
        if self.job.leaks_memory {
            std::mem::forget((package, self.set, self.records));
        }
        verdict
    }
}

fn write_file(path: &Path, text: &str) -> Result<()> {
    // A pipe can keep the write waiting, and then a signal must end it.
    let _shield = path
        .metadata()
        .map_or(true, |it| it.is_file())
        .then(Shield::raise);
    std::fs::create_dir_all(path.parent().unwrap_or(path))
        .and_then(|()| std::fs::write(path, text))
        .map_err(|error| {
            Error::from(error).context(format_args!("cannot write {}", path.display()))
        })
}
