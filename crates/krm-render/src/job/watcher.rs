//! Telling of each step as it runs: its results, its diff, and how its image differs.

use krm_engine::Image;
use krm_sdk::kptfile::Stage;
use krm_sdk::{Finding, KubeObject, Need, Severity};

use super::reporter::{Reporter, reference_to};
use crate::compare::differences;
use crate::diff::diff_items_hiding;
use crate::link_check::History;
use crate::{Code, Diagnostic, Event, Job, Observer, Record, Step, StepOutcome, StepReport, Tree};

pub(super) struct Watcher<'r, 'a> {
    job: &'r Job,
    tree: Option<&'r Tree>,
    reporter: &'r mut Reporter<'a>,
    started: usize,
    total: usize,
    /// Whether an image gave other data than its built-in, or could not run.
    pub(super) has_differences: bool,
    pub(super) history: History,
}

impl<'r, 'a> Watcher<'r, 'a> {
    pub(super) fn new(
        job: &'r Job,
        tree: Option<&'r Tree>,
        total: usize,
        reporter: &'r mut Reporter<'a>,
    ) -> Self {
        Self {
            job,
            tree,
            reporter,
            started: 0,
            total,
            has_differences: false,
            history: History::default(),
        }
    }

    fn report_of(&mut self, record: &Record) -> StepReport {
        let step = Some(&record.step);
        let results = record.results.iter();
        let results =
            results.map(|result| self.reporter.diagnostic(Code::FunctionResult, result, step));
        let results = results.collect();
        let explanation = match &record.error {
            Some(error) => Some(error.finding().clone()),
            None if record.results.has_errors() => None,
            None => {
                let message = format!("exit code {}\n{}", record.exit_code, record.stderr);
                Some(Finding::new(Severity::Error, message.trim_end()))
            }
        };
        let failure = record.cause.zip(explanation);
        StepReport {
            step: reference_to(&record.step),
            executor: record.step.runner.to_string(),
            outcome: match record.cause {
                Some(_) => StepOutcome::Failed,
                None if record.is_skipped => StepOutcome::Skipped,
                None => StepOutcome::Passed,
            },
            is_condition_false: record.is_condition_false,
            exit_code: record.exit_code,
            selected: record.selected,
            elapsed: record.elapsed,
            results,
            log: record.stderr.clone(),
            failure: failure.map(|(cause, why)| self.reporter.diagnostic(cause.into(), &why, step)),
        }
    }

    fn give_advice(&mut self, Record { step, cause, .. }: &Record) {
        // Running another tag in a container may well be meant, so only a failure makes it a warning.
        let severity = if cause.is_some() {
            Severity::Warning
        } else {
            Severity::Info
        };
        self.reporter.report_hint(step, severity);

        let reads_files = step
            .runner
            .function()
            .is_some_and(|it| it.needs().contains(&Need::Files));
        if reads_files && !step.extras.mounts.is_empty() {
            let message = "a built-in reads this machine's files, and has no mounts; give its config \
                           the mount's source path, or run the image with --no-builtins";
            self.reporter.report(
                Code::UnusedMount,
                &Finding::new(Severity::Warning, message),
                Some(step),
            );
        }
    }

    /// Whether a built-in ran the step, and a container could too.
    fn has_an_image_to_compare(&self, step: &Step) -> bool {
        let registry = self.job.options.registry();
        step.runner.function().is_some()
            && Image::parse(step.function()).is_ok_and(|image| registry.is_published(&image))
    }

    /// Runs the step's image on the same input.
    fn compare(
        &mut self,
        record: &Record,
        before: &[KubeObject],
        after: &[KubeObject],
    ) -> Vec<Diagnostic> {
        let error = |message: String| Finding::new(Severity::Error, message);
        let mut theirs = before.to_vec();
        let in_container = record.step.in_container();
        let findings = match in_container
            .map(|step| step.run_hiding(&mut theirs, &mut self.reporter.secrets))
        {
            Err(cause) => vec![error(format!("the image could not run: {cause}"))],
            Ok(other) if (other.exit_code == 0) != (record.exit_code == 0) => {
                vec![error(match other.failure() {
                    Some(why) => format!("{why}\n{}", other.stderr),
                    None => "the image passes".to_owned(),
                })]
            }
            Ok(_) => {
                let mut findings = Vec::new();
                for difference in differences(after, &theirs) {
                    let finding = findings.push_mut(error(difference.in_the_image().to_owned()));
                    finding.at(difference.item, difference.path);
                }
                findings
            }
        };
        self.has_differences |= !findings.is_empty();
        let step = Some(&record.step);
        findings
            .iter()
            .map(|found| self.reporter.diagnostic(Code::ImageDiffers, found, step))
            .collect()
    }
}

impl Observer for Watcher<'_, '_> {
    fn package(&mut self, name: &str) {
        self.history.start_pipeline();
        self.reporter.emit(Event::PackageStarted(name.to_owned()));
    }

    fn starting(&mut self, step: &Step) {
        self.started += 1;
        self.reporter.emit(Event::StepStarted {
            step: reference_to(step),
            number: self.started,
            total: self.total,
        });
    }

    fn finished(&mut self, record: &Record, before: &[KubeObject], after: &[KubeObject]) {
        // Such a step never starts, but it keeps its number.
        self.started += usize::from(record.is_condition_false);
        self.reporter.learn_secrets(after);
        let report = self.report_of(record);
        let has_changed_items =
            report.outcome == StepOutcome::Passed && record.step.stage == Stage::Mutators;
        self.reporter.emit(Event::StepFinished(report.into()));
        self.give_advice(record);
        if has_changed_items {
            self.history.add_mutator(self.started - 1, before, after);
        }

        if let Some(tree) = self.tree.filter(|_| self.job.traces && has_changed_items) {
            let diff = diff_items_hiding(tree, before, after, &self.reporter.secrets);
            self.reporter.emit(Event::StepTraced(diff));
        }
        if self.job.compares && !record.is_skipped && self.has_an_image_to_compare(&record.step) {
            let differences = self.compare(record, before, after);
            self.reporter.emit(Event::StepCompared(differences));
        }
    }
}
