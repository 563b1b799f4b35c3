//! Turning findings into diagnostics, and passing events to the listener.

use std::sync::Arc;

use krm_core::{Finding, Need, Severity};
use krm_engine::Cause;
use krm_package::Package;
use krm_package::paths::with_slashes;

use crate::job::Run;
use crate::pipeline::plan::Plan;
use crate::pipeline::step::{Record, Step};
use crate::{Code, Diagnostic, Event, Location, PlannedStep, StepReport, Verdict};

/// Each excerpt reads its file, and more than these in one step tell nothing new.
const MAX_EXCERPTS: usize = 20;

impl Run<'_> {
    pub(crate) fn emit(&mut self, event: Event) {
        if matches!(event, Event::StepStarted { .. } | Event::StepFinished(_)) {
            self.excerpts = 0;
        }
        let diagnostics = event.diagnostics();
        let warnings = diagnostics.filter(|each| each.severity == Severity::Warning);
        self.warnings.extend(warnings.map(ToString::to_string));
        (self.listener)(event);
    }

    /// Tells of a finding that belongs to no running step.
    pub(crate) fn report(&mut self, code: Code, finding: &Finding, step: Option<&Step>) {
        for mut diagnostic in self.diagnostics(code, [finding], step) {
            diagnostic.message = self.set.secrets.hide(&diagnostic.message).into_owned();
            self.emit(Event::Diagnostic(diagnostic.into()));
        }
    }

    /// A diagnostic with the real file of each finding, and an excerpt for an error or a warning.
    pub(crate) fn diagnostics<'f>(
        &mut self,
        code: Code,
        findings: impl IntoIterator<Item = &'f Finding>,
        step: Option<&Step>,
    ) -> Vec<Diagnostic> {
        let below = step.map_or("", |step| &step.folder);
        let folder = self
            .folder
            .as_ref()
            .map(|top| top.join(below).components().collect::<std::path::PathBuf>());
        let package: Option<Arc<str>> = folder.as_ref().map(|folder| match with_slashes(folder) {
            top if top.is_empty() => ".".into(),
            other => other.into(),
        });
        let folder = folder.unwrap_or_default();
        let describe = |finding: &Finding| {
            let mut diagnostic = Diagnostic::new(code, finding);
            diagnostic.package.clone_from(&package);
            diagnostic.step = step.map(|step| Arc::clone(&step.reference));
            if diagnostic.location.is_none() {
                // The resource is new, so its file is one that the render is about to write.
                let file = finding.file.as_ref();
                diagnostic.location =
                    file.map(|file| Location::file(with_slashes(&folder.join(&file.path))));
            } else if finding.severity != Severity::Info && self.excerpts < MAX_EXCERPTS {
                self.excerpts += 1;
                diagnostic.excerpt = diagnostic.read_excerpt(&self.set.secrets);
            }
            if finding.severity != Severity::Info && self.includer.has_copied() {
                self.name_both_places(&mut diagnostic, finding, &folder);
            }
            diagnostic
        };
        findings.into_iter().map(describe).collect()
    }

    /// A diagnostic about a copy says where the copy is, and where its base has the field.
    fn name_both_places(
        &self,
        diagnostic: &mut Diagnostic,
        finding: &Finding,
        folder: &std::path::Path,
    ) -> Option<()> {
        let file = finding.file.as_ref()?;
        let mut in_file = self
            .set
            .items
            .iter()
            .filter(|item| item.file() == Some(&file.path));
        let copy = in_file.find(|item| finding.resource_ref == Some(item.reference()))?;
        let field = diagnostic.field.as_deref().unwrap_or_default();
        let origin = self.includer.origin_of(copy, &field.into())?;
        diagnostic.message += &match diagnostic
            .location
            .as_ref()
            .filter(|it| it.file == origin.file)
        {
            Some(_) => format!(" (copied to {})", with_slashes(&folder.join(&file.path))),
            None if diagnostic.code == Code::HandEdit => {
                format!(". The source is {origin}, and a patch is such a later step")
            }
            None => format!(" (copied from {origin})"),
        };
        Some(())
    }

    /// Tells how a step went, and what its user may want to change.
    pub(crate) fn report_step(&mut self, record: &Record) {
        let step = &*record.step;
        let report = StepReport {
            step: Arc::clone(&step.reference),
            executor: step.executor(),
            outcome: record.outcome,
            exit_code: record.exit_code(),
            selected: record.selected,
            elapsed: record.elapsed,
            results: self.diagnostics(Code::FunctionResult, record.results.iter(), Some(step)),
            log: record.log.clone(),
            failure: self.explain_failure(record),
        };
        self.emit(Event::StepFinished(report.into()));
        // Running another tag in a container may well be meant, so only a failure makes it a warning.
        self.report_hint(
            step,
            if record.failure.is_some() {
                Severity::Warning
            } else {
                Severity::Info
            },
        );
        let reads_files = step
            .built_in()
            .is_some_and(|it| it.needs().contains(&Need::Files));
        if reads_files && !self.job.options.extras.mounts.is_empty() {
            let message = "a built-in reads this machine's files, and has no mounts; give its config \
                           the mount's source path, or run the image with --no-builtins";
            self.report(
                Code::UnusedMount,
                &Finding::new(Severity::Warning, message),
                Some(step),
            );
        }
    }

    /// `None` if the step did not fail, or if an error among its results says why.
    fn explain_failure(&mut self, record: &Record) -> Option<Diagnostic> {
        let code = match record.failure.as_ref()?.cause {
            Cause::Reported => Code::FunctionFailed,
            Cause::TimedOut => Code::Timeout,
            Cause::Crashed => Code::Crash,
            Cause::BadOutput | Cause::TooMuchOutput => Code::BadOutput,
            _ => Code::CannotRun,
        };
        let mut finding = match record.error() {
            Some(error) => error.finding().clone(),
            None if record.results.has_errors() => return None,
            None => {
                let message = format!("exit code {}\n{}", record.exit_code(), record.log);
                Finding::new(Severity::Error, message.trim_end())
            }
        };
        finding.code = Some(code);
        self.diagnostics(code, [&finding], Some(&record.step)).pop()
    }

    /// Tells that the step's image is nearly a built-in, if it is.
    fn report_hint(&mut self, step: &Step, severity: Severity) {
        if let Some(hint) = &step.hint {
            let mut finding = Finding::new(severity, hint);
            if let Some((kptfile, path)) = &step.place {
                finding.at(kptfile, path);
            }
            self.report(Code::NearlyBuiltIn, &finding, Some(step));
        }
    }

    /// Tells the steps of each package. One that cannot run fails the run.
    pub(crate) fn report_plan(&mut self, package: &Package, plan: &Plan) {
        for pipeline in plan.pipelines.iter().filter(|each| !each.steps.is_empty()) {
            let steps = pipeline
                .steps
                .iter()
                .map(|step| self.describe_step(step))
                .collect();
            self.emit(Event::Planned {
                package: package.name_of(pipeline.part.unwrap_or(0)),
                steps,
            });
            for step in &pipeline.steps {
                self.report_hint(step, Severity::Info);
            }
        }
    }

    fn describe_step(&mut self, step: &Step) -> PlannedStep {
        let obstacle = step.chosen.as_ref().err().map(krm_core::Error::finding);
        if obstacle.is_some() {
            self.summary.verdict = Verdict::Failed;
        }
        PlannedStep {
            step: Arc::clone(&step.reference),
            stage: step.stage,
            executor: step.executor(),
            obstacle: self
                .diagnostics(Code::CannotRun, obstacle, Some(step))
                .pop(),
        }
    }
}
