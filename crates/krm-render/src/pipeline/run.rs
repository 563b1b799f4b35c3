//! The one loop that runs the steps, and tells of each.

use std::rc::Rc;
use std::sync::Arc;

use krm_core::Error;
use krm_core::kptfile::Stage;
use krm_engine::Failure;
use krm_package::Package;

use super::plan::Plan;
use super::step::{Record, Step};
use crate::job::Run;
use crate::report::diff;
use crate::{Event, Skip, StepOutcome, Verdict};

impl Run<'_> {
    /// Runs every step on the working set, up to the first that fails. If one cannot run, none does.
    pub(crate) fn run_steps(&mut self, package: &Package, plan: &Plan) {
        let total = plan.steps().count();
        if let Some(step) = plan.steps().find(|step| step.chosen.is_err()) {
            return self.run_step(package, plan, step, total);
        }
        self.set
            .rest(package, |item| package.part_of(item).unwrap_or(0));
        for pipeline in &plan.pipelines {
            self.summary.packages += usize::from(pipeline.part.is_some());
            if pipeline.steps.is_empty() {
                continue;
            } else if let Some(part) = pipeline.part {
                self.emit(Event::PackageStarted(package.name_of(part)));
            }
            let part = pipeline.part.unwrap_or(0);
            self.set.gather(package, part);
            for step in &pipeline.steps {
                if self.failure.is_none() {
                    self.run_step(package, plan, step, total);
                }
            }
            // From the top down, each subpackage gets its resources back before its own turn.
            let owner = |item: &_| package.part_of(item).filter(|_| plan.is_breadth_first);
            self.set.rest(package, |item| owner(item).unwrap_or(part));
            if self.failure.is_some() {
                break;
            }
        }
        self.set.gather(package, 0);
    }

    fn run_step(&mut self, package: &Package, plan: &Plan, step: &Rc<Step>, total: usize) {
        let before = Rc::clone(&self.set.items);
        let is_due = step.is_due(&before);
        if matches!(is_due, Ok(true)) && step.chosen.is_ok() {
            self.check_selectors(step, &before);
            if self.failure.is_some() {
                return;
            }
        }
        if !matches!(is_due, Ok(false)) {
            let (step, number) = (Arc::clone(&step.reference), self.records.len() + 1);
            self.emit(Event::StepStarted {
                step,
                number,
                total,
            });
        }
        let skipped = || Record::of(step, StepOutcome::Skipped(Skip::Condition));
        let (mut record, output) = match is_due {
            Ok(true) => step.run(&before, self.allowed, &mut self.set.secrets),
            Ok(false) => (skipped(), None),
            Err(error) => (skipped().failing(error.into(), &self.set.secrets), None),
        };
        if let Some(mut output) = output {
            let results = &mut record.results;
            self.follow_generated((package, plan), step, &before, &mut output, results);
            self.set
                .accept(output, self.records.len(), !record.held_back.is_empty());
            if package.root().is_none() && record.results.has_errors() {
                record = record.failing(Failure::reported(1), &self.set.secrets);
            }
        }
        self.report_step(&record);
        let has_passed = record.outcome == StepOutcome::Passed;
        if self.job.traces && has_passed && step.stage == Stage::Mutators {
            let diff = diff::of_items(package, &before, &self.set.items, &self.set.secrets);
            self.emit(Event::StepTraced(diff));
        }
        if self.job.compares {
            self.compare_with_image(&record, &before);
        }
        self.summary.functions += usize::from(has_passed);
        if let Some(line) = record.failure_line() {
            self.summary.verdict = Verdict::Failed;
            self.failure = Some(Error::new(&line));
            self.summary.failed_step = Some(line);
        }
        self.records.push(record);
    }
}
