//! `--compare`: running a built-in step's image too, on the same input.

use std::rc::Rc;

use krm_core::{Finding, KubeObject, Severity};
use krm_engine::Image;

use super::compare::differences;
use crate::job::Run;
use crate::pipeline::step::Record;
use crate::{Code, Event, StepOutcome, Verdict};

impl Run<'_> {
    /// Tells how the image differs, if a built-in has just run the step and a container could too.
    pub(crate) fn compare_with_image(&mut self, record: &Record, before: &[KubeObject]) {
        let step = &record.step;
        let image = Image::parse(&step.reference.function);
        let is_published = image.is_ok_and(|image| self.job.options.registry.is_published(&image));
        if step.built_in().is_none()
            || !is_published
            || matches!(record.outcome, StepOutcome::Skipped(_))
        {
            return;
        }
        let findings = self.differences_of_image(record, before);
        if !findings.is_empty() {
            self.summary.verdict = self.summary.verdict.max(Verdict::Differs);
        }
        let diagnostics = self.diagnostics(Code::ImageDiffers, &findings, Some(step));
        self.emit(Event::StepCompared(diagnostics));
    }

    fn differences_of_image(&mut self, ours: &Record, before: &[KubeObject]) -> Vec<Finding> {
        let error = |message: String| Finding::new(Severity::Error, message);
        let (theirs, output) = match ours.step.in_container(&self.job.options) {
            Ok(step) => Rc::new(step).run(before, self.allowed, &mut self.set.secrets),
            Err(cause) => return vec![error(format!("the image could not run: {cause}"))],
        };
        if theirs.outcome != ours.outcome {
            return vec![error(match theirs.failure_line() {
                Some(why) => format!("{why}\n{}", theirs.log),
                None => "the image passes".to_owned(),
            })];
        }
        let mut findings = Vec::new();
        for difference in differences(&self.set.items, output.as_deref().unwrap_or(before)) {
            let finding = findings.push_mut(error(difference.in_the_image().to_owned()));
            finding.at(difference.item, difference.path);
        }
        findings
    }
}
