//! All that a run tells, in the order that it happens. A printer turns these into text.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use krm_core::kptfile::Stage;
use krm_core::{KubeObject, Severity};

use crate::{Diagnostic, StepRef};

/// Something that happened in a [`Job`](crate::Job). An event owns its data, so it can be kept and
/// printed later. Only `Output` and `Resources` hold the data of Secrets.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Event {
    /// The pipeline of the package with this name is about to run.
    PackageStarted(String),
    /// A step is about to run.
    #[non_exhaustive]
    StepStarted {
        /// The step.
        step: Arc<StepRef>,
        /// Its place among all steps, from 1.
        number: usize,
        /// How many steps the run has.
        total: usize,
    },
    /// A step has ended.
    StepFinished(Box<StepReport>),
    /// The unified diff of what the last step changed, if the job traces. It may be empty.
    StepTraced(String),
    /// A diagnostic for each way in which the last step's image differs, if the job compares.
    StepCompared(Vec<Diagnostic>),
    /// The steps of a package, from [`Job::plan`](crate::Job::plan).
    #[non_exhaustive]
    Planned {
        /// The package's name.
        package: String,
        /// Its steps, in order.
        steps: Vec<PlannedStep>,
    },
    /// Something to say that belongs to no running step.
    Diagnostic(Box<Diagnostic>),
    /// The rendered resources, for stdout.
    Output(String),
    /// The unified diff of the files, for stdout.
    Diff(String),
    /// The functions' results were written to this file.
    ResultsWritten(PathBuf),
    /// The rendered resources, as data.
    Resources(Vec<KubeObject>),
    /// The run on one package or folder has ended.
    Finished(Summary),
    /// Among many packages, the events of the package in this folder follow.
    RunStarted(PathBuf),
    /// How many of many packages have ended.
    #[non_exhaustive]
    Progress {
        /// How many have ended.
        done: usize,
        /// How many there are.
        total: usize,
    },
    /// All of many packages have ended.
    AllFinished(Totals),
}

impl Event {
    /// Every diagnostic in the event, for a printer that shows nothing else.
    pub fn diagnostics(&self) -> impl Iterator<Item = &Diagnostic> {
        let found: Vec<&Diagnostic> = match self {
            Self::StepFinished(report) => report.results.iter().chain(&report.failure).collect(),
            Self::StepCompared(differences) => differences.iter().collect(),
            Self::Planned { steps, .. } => steps.iter().flat_map(|step| &step.obstacle).collect(),
            Self::Diagnostic(diagnostic) => vec![diagnostic],
            _ => Vec::new(),
        };
        found.into_iter()
    }
}

/// How a step went.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct StepReport {
    /// The step.
    pub step: Arc<StepRef>,
    /// What ran it, such as `built in`.
    pub executor: String,
    /// How it ended.
    pub outcome: StepOutcome,
    /// The function's exit code.
    pub exit_code: i32,
    /// How many resources its selectors took, if it has any.
    pub selected: Option<usize>,
    /// How long it took.
    pub elapsed: Duration,
    /// The function's results.
    pub results: Vec<Diagnostic>,
    /// The function's log.
    pub log: String,
    /// Why the step failed, unless an error among its results says so.
    pub failure: Option<Diagnostic>,
}

/// How a step ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StepOutcome {
    /// The function ran and passed.
    Passed,
    /// The function failed, could not run, or its output was refused.
    Failed,
    /// The function was not run on purpose.
    Skipped(Skip),
}

/// Why a step was skipped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Skip {
    /// Its `when` is false. Such a step has no [`Event::StepStarted`].
    Condition,
    /// Its executor chose so.
    Executor,
}

/// A step that would run.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PlannedStep {
    /// The step.
    pub step: Arc<StepRef>,
    /// Whether it is a mutator or a validator.
    pub stage: Stage,
    /// What would run it, such as `built in`.
    pub executor: String,
    /// Why nothing can run it, if that is so.
    pub obstacle: Option<Diagnostic>,
}

/// How a run ended. A worse verdict is greater.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    /// All went well.
    #[default]
    Passed,
    /// A check found a file to change, or a comparison found a difference.
    Differs,
    /// Something failed.
    Failed,
}

/// The figures of a run.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Summary {
    /// How the run ended.
    pub verdict: Verdict,
    /// How many functions ran and passed.
    pub functions: usize,
    /// How many packages were reached. `krm eval` has none.
    pub packages: usize,
    /// Whether the outcome of the steps was written in place. After a failure that happens only if
    /// the Kptfile asks for it.
    pub is_saved: bool,
    /// How many files were written or deleted in place, or would be. `None` if the run did not get
    /// that far, or has another destination.
    pub changed_files: Option<usize>,
    /// The step that failed and why, in one line. Its diagnostics have the details.
    pub failed_step: Option<String>,
}

/// The figures of a run on many packages. A package counts as one with all its subpackages.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Totals {
    /// The worst verdict.
    pub verdict: Verdict,
    /// How many packages there were.
    pub packages: usize,
    /// How many of them failed.
    pub failed: usize,
    /// How many had files written.
    pub changed: usize,
    /// How many would have files written.
    pub would_change: usize,
    /// How many have the files that a render gives.
    pub up_to_date: usize,
    /// How many warnings there were.
    pub warnings: usize,
}

impl Totals {
    /// Adds what an event tells.
    pub fn count(&mut self, event: &Event) {
        self.warnings += event
            .diagnostics()
            .filter(|it| it.severity == Severity::Warning)
            .count();
        let Event::Finished(summary) = event else {
            return;
        };
        self.packages += 1;
        self.verdict = self.verdict.max(summary.verdict);
        match summary.changed_files {
            _ if summary.verdict == Verdict::Failed => self.failed += 1,
            Some(0) => self.up_to_date += 1,
            Some(_) if summary.is_saved => self.changed += 1,
            Some(_) => self.would_change += 1,
            None => {}
        }
    }
}
