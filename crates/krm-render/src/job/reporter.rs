//! Turning findings into diagnostics, and passing events to the listener.

use std::path::{Path, PathBuf};

use krm_engine::Secrets;
use krm_sdk::host::with_slashes;
use krm_sdk::{Error, Finding, KubeObject, Severity};

use crate::{Code, Diagnostic, Event, Location, Plan, PlannedStep, Runner, Step, StepRef};

/// Each excerpt reads its file, and more than these in one step tell nothing new.
const MAX_EXCERPTS: usize = 20;

pub(super) struct Reporter<'a> {
    listener: &'a mut dyn FnMut(Event),
    /// The folder of the run as the user wrote it, and as an absolute path.
    folder: Option<(PathBuf, PathBuf)>,
    pub(super) secrets: Secrets,
    excerpts_left: usize,
    /// How many warnings have been told.
    pub(super) warnings: usize,
}

impl<'a> Reporter<'a> {
    pub(super) fn new(folder: Option<&Path>, listener: &'a mut dyn FnMut(Event)) -> Self {
        let with_absolute = |folder: &Path| {
            let shown = folder.strip_prefix(".").unwrap_or(folder);
            (shown.to_owned(), folder.canonicalize().unwrap_or_default())
        };
        Self {
            listener,
            folder: folder.map(with_absolute),
            secrets: Secrets::new(),
            excerpts_left: MAX_EXCERPTS,
            warnings: 0,
        }
    }

    pub(super) fn emit(&mut self, event: Event) {
        if matches!(event, Event::StepStarted { .. } | Event::StepFinished(_)) {
            self.excerpts_left = MAX_EXCERPTS;
        }
        let diagnostics = event.diagnostics();
        self.warnings += diagnostics
            .filter(|each| each.severity == Severity::Warning)
            .count();
        (self.listener)(event);
    }

    pub(super) fn learn_secrets<'i>(&mut self, items: impl IntoIterator<Item = &'i KubeObject>) {
        self.secrets.learn(items);
    }

    /// Tells of a finding that belongs to no running step.
    pub(super) fn report(&mut self, code: Code, finding: &Finding, step: Option<&Step>) {
        let mut diagnostic = self.diagnostic(code, finding, step);
        diagnostic.message = self.secrets.hide(&diagnostic.message).into_owned();
        self.emit(Event::Diagnostic(diagnostic.into()));
    }

    /// Tells of an error, and gives it back without the values of Secrets.
    pub(super) fn report_error(&mut self, code: Code, error: Error) -> Error {
        self.report(code, error.finding(), None);
        self.secrets.hide_in_error(error)
    }

    /// A diagnostic with the real file of a finding, and an excerpt for an error or a warning.
    pub(super) fn diagnostic(
        &mut self,
        code: Code,
        finding: &Finding,
        step: Option<&Step>,
    ) -> Diagnostic {
        let mut diagnostic = Diagnostic::new(code, finding);
        let package = self.package_folder(step);
        if diagnostic.location.is_none()
            && let Some(file) = &finding.file
        {
            // The resource is new, so its file is one that the render is about to write.
            let path = package.clone().unwrap_or_default().join(&file.path);
            diagnostic.location = Some(Location::file(with_slashes(&path)));
        }
        diagnostic.package = package.map(|folder| match folder.as_os_str().is_empty() {
            true => ".".to_owned(),
            false => with_slashes(&folder),
        });
        diagnostic.step = step.map(reference_to);
        let has_line = diagnostic
            .location
            .as_ref()
            .is_some_and(|place| place.line.is_some());
        if has_line && finding.severity != Severity::Info && self.excerpts_left > 0 {
            self.excerpts_left -= 1;
            diagnostic.excerpt = diagnostic.read_excerpt(&self.secrets);
        }
        diagnostic
    }

    /// The folder of the step's package, or else of the run, from the working folder.
    fn package_folder(&self, step: Option<&Step>) -> Option<PathBuf> {
        let (shown, absolute) = self.folder.as_ref()?;
        let below = step.and_then(|step| step.folder.as_ref()?.strip_prefix(absolute).ok());
        Some(shown.iter().chain(below.into_iter().flatten()).collect())
    }

    /// Tells the steps of each package, and returns whether all of them can run.
    pub(super) fn describe_plan(&mut self, plan: &Plan<'_>) -> bool {
        let mut can_run = true;
        for (package, steps) in plan.packages().filter(|(_, steps)| !steps.is_empty()) {
            let described: Vec<_> = steps.iter().map(|step| self.describe_step(step)).collect();
            can_run &= described.iter().all(|step| step.obstacle.is_none());
            self.emit(Event::Planned {
                package,
                steps: described,
            });
            steps
                .iter()
                .for_each(|step| self.report_hint(step, Severity::Info));
        }
        can_run
    }

    /// Tells that the step's image is nearly a built-in, if it is.
    pub(super) fn report_hint(&mut self, step: &Step, severity: Severity) {
        if let Some(hint) = &step.hint {
            let mut finding = step
                .place
                .clone()
                .unwrap_or_else(|| Finding::new(severity, ""));
            (finding.severity, finding.message) = (severity, hint.clone());
            self.report(Code::NearlyBuiltIn, &finding, Some(step));
        }
    }

    fn describe_step(&mut self, step: &Step) -> PlannedStep {
        let obstacle = match &step.runner {
            Runner::Unavailable(error) => {
                Some(self.diagnostic(Code::CannotRun, error.finding(), Some(step)))
            }
            _ => None,
        };
        PlannedStep {
            step: reference_to(step),
            stage: step.stage,
            executor: step.runner.to_string(),
            obstacle,
        }
    }
}

pub(super) fn reference_to(step: &Step) -> StepRef {
    StepRef {
        function: step.function().to_owned(),
        name: step.written.name.clone(),
        location: step.place.as_ref().and_then(Location::of),
    }
}
