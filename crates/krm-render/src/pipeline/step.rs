//! One function on one list.

use std::borrow::Cow;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

use krm_core::host::Allowed;
use krm_core::kptfile::{self, Stage};
use krm_core::secrets::Secrets;
use krm_core::{Context, Error, Function, KubeObject, Need, Processor, Result, Results, yaml};
use krm_engine::{Call, Cause, ContainerEngine, Failure, Image, Outcome};
use krm_fields::audit;
use krm_package::{Package, check_output, check_something_is_left, interrupt};

use super::executor::{Chosen, Kind};
use super::selection::{self, Config};
use super::when;
use crate::bases::Includer;
use crate::{Location, Options, Skip, StepOutcome, StepRef};

/// A step of a pipeline, ready to run.
#[derive(Clone, Debug)]
pub(crate) struct Step {
    /// As the Kptfile has it, but with the image in full.
    pub(crate) written: kptfile::Step,
    pub(crate) stage: Stage,
    /// What runs it, or why nothing can.
    pub(crate) chosen: Result<Chosen>,
    /// How diagnostics name it.
    pub(crate) reference: Arc<StepRef>,
    /// The Kptfile, and the step's field in it.
    pub(crate) place: Option<(KubeObject, yaml::Path)>,
    /// The folder of its package, from the top package.
    pub(crate) folder: String,
    /// The file of its own package whose resource it is not sent, because that is its config.
    pub(crate) held_back_file: Option<String>,
    /// Says which built-in the image is nearly the name of.
    pub(crate) hint: Option<String>,
    config: Config,
    /// The directory of its package, as the items have it.
    package: Option<Arc<str>>,
    context: Context,
    may_remove_everything: bool,
    time_limit: Duration,
}

/// What happened in one step. The values of Secrets have been taken out of its texts.
#[derive(Debug)]
pub(crate) struct Record {
    pub(crate) step: Rc<Step>,
    pub(crate) outcome: StepOutcome,
    /// Why it failed, if that is the outcome.
    pub(crate) failure: Option<Failure>,
    pub(crate) results: Results,
    /// The faults that a later step may still repair.
    pub(crate) held_back: Results,
    /// All that is allowed for this step.
    pub(crate) allowed: Allowed,
    pub(crate) log: String,
    /// How many resources the step's selectors took, if it has any.
    pub(crate) selected: Option<usize>,
    pub(crate) elapsed: Duration,
}

impl Step {
    pub(crate) fn alone(
        written: kptfile::Step,
        config: Option<KubeObject>,
        options: &Options,
    ) -> Self {
        Self::new(
            written,
            Stage::Mutators,
            Config::Fixed(config),
            None,
            options,
        )
    }

    /// `kptfile_folder` is where a program is looked for that the working folder lacks.
    pub(super) fn new(
        mut written: kptfile::Step,
        stage: Stage,
        config: Config,
        kptfile_folder: Option<&Path>,
        options: &Options,
    ) -> Self {
        let chosen = Chosen::for_step(&mut written, kptfile_folder, options);
        let image = written
            .image
            .as_deref()
            .and_then(|image| Image::parse(image).ok());
        let kind = chosen
            .as_ref()
            .map_or(Kind::Container, |chosen| chosen.kind);
        // What a function may do holds for its image too, when a container or a binary runs it.
        let function = match kind {
            Kind::BuiltIn(function) => Some(function),
            _ => image
                .as_ref()
                .and_then(|image| options.registry.function_behind(image)),
        };
        let needs_a_container = image.filter(|_| matches!(kind, Kind::Container));
        Self {
            held_back_file: match &config {
                Config::File(config) if options.excludes_own_config => {
                    config.file().map(str::to_owned)
                }
                _ => None,
            },
            hint: needs_a_container.and_then(|image| options.registry.near_miss(&image)),
            reference: Arc::new(StepRef {
                function: written
                    .image
                    .clone()
                    .or(written.exec.clone())
                    .unwrap_or_default(),
                name: written.name.clone(),
                location: None,
            }),
            context: Context::new()
                .with_cancellation(interrupt::flag())
                .with_environment(options.extras.environment.clone()),
            may_remove_everything: function
                .is_some_and(|function| function.may_remove_everything()),
            time_limit: options.time_limit,
            folder: String::new(),
            package: None,
            place: None,
            written,
            stage,
            chosen,
            config,
        }
    }

    /// Makes it run on the files of one part of a package.
    pub(crate) fn put_in(&mut self, package: &Package, part: usize, includer: &Arc<Includer>) {
        let part = &package.parts()[part];
        (self.folder, self.package) = (part.folder.clone(), part.directory.clone());
        if let Some(root) = package.root() {
            let folder = self.package.as_deref().map_or(root, Path::new).to_owned();
            self.context = self
                .context
                .clone()
                .with_root_folder(includer.options.root_for(root).to_owned())
                .with_bases(includer.clone())
                .with_folder(folder);
        }
    }

    /// Notes where the Kptfile has the step, for messages.
    pub(super) fn locate(&mut self, kptfile: &KubeObject, path: yaml::Path) {
        Arc::make_mut(&mut self.reference).location = Location::in_object(kptfile, &path);
        if let Err(error) = &mut self.chosen {
            *error = error.clone().at(kptfile, &path);
        }
        self.place = Some((kptfile.clone(), path));
    }

    /// The step's name, or else its image or command line.
    pub(crate) fn name(&self) -> &str {
        self.written
            .name
            .as_deref()
            .unwrap_or(&self.reference.function)
    }

    /// What runs it, in the words of a progress line.
    pub(crate) fn executor(&self) -> String {
        self.chosen
            .as_ref()
            .map_or("cannot run".to_owned(), |chosen| {
                chosen.executor.to_string()
            })
    }

    pub(crate) fn built_in(&self) -> Option<Function> {
        match self.chosen.as_ref().ok()?.kind {
            Kind::BuiltIn(function) => Some(function),
            _ => None,
        }
    }

    /// The same step, run by its image in a container.
    pub(crate) fn in_container(&self, options: &Options) -> Result<Self> {
        let (engine, image) = (
            ContainerEngine::find()?,
            Image::parse(&self.reference.function)?,
        );
        Ok(Self {
            chosen: Ok(Chosen::container(engine, image, options)),
            ..self.clone()
        })
    }

    /// The config as it is now.
    pub(crate) fn config_among(&self, items: &[KubeObject]) -> Result<Option<KubeObject>> {
        self.config.find(items, self.package.as_deref())
    }

    /// What the step's config and its own Kptfile allow.
    pub(crate) fn allowed_with(&self, config: Option<&KubeObject>) -> Allowed {
        let kptfile = self.place.as_ref().map(|(kptfile, _)| kptfile);
        kptfile.into_iter().chain(config).map(Allowed::by).collect()
    }

    /// Whether the step's `when` lets it run. A step that cannot run fails, whatever that says.
    pub(super) fn is_due(&self, items: &[KubeObject]) -> Result<bool> {
        let Some(condition) = self.written.when.as_deref().filter(|_| self.chosen.is_ok()) else {
            return Ok(true);
        };
        let selected: Vec<_> = items
            .iter()
            .filter(|item| self.selects(item))
            .cloned()
            .collect();
        let context = match Instant::now().checked_add(self.time_limit) {
            Some(deadline) => self.context.clone().with_deadline(deadline),
            None => self.context.clone(),
        };
        when::holds(&context, condition, &selected)
    }

    /// Runs the function, whatever the step's `when` says. A mutator that passes gives the new list.
    pub(crate) fn run(
        self: &Rc<Self>,
        items: &[KubeObject],
        allowed: Allowed,
        secrets: &mut Secrets,
    ) -> (Record, Option<Vec<KubeObject>>) {
        let start = Instant::now();
        let mut record = Record::of(self, StepOutcome::Passed);
        record.allowed = allowed;
        let output = self.try_run(items, secrets, &mut record);
        record.elapsed = start.elapsed();
        match output {
            Ok(output) => (record, output),
            Err(failure) => (record.failing(failure, secrets), None),
        }
    }

    fn try_run(
        &self,
        items: &[KubeObject],
        secrets: &mut Secrets,
        record: &mut Record,
    ) -> Result<Option<Vec<KubeObject>>, Failure> {
        let is_selective = !self.written.selectors.is_empty() || !self.written.exclude.is_empty();
        let is_selected: Vec<bool> = items.iter().map(|item| self.selects(item)).collect();
        let mut sent = Cow::from(items);
        if is_selected.contains(&false) {
            let marked = items.iter().zip(&is_selected);
            sent = marked
                .filter(|(_, is_selected)| **is_selected)
                .map(|(item, _)| item.clone())
                .collect();
        }
        record.selected = is_selective.then_some(sent.len());
        let config = self.config_among(items)?;
        record.allowed = record.allowed | self.allowed_with(config.as_ref());
        let repairable = if self.stage == Stage::Mutators {
            audit::repairable()
        } else {
            Allowed::default()
        };
        let executor = self.chosen.clone()?.executor;
        let report = Call::new(&*executor)
            .with_context(
                self.context_among(items, &is_selected)
                    .with_allowed(record.allowed | repairable),
            )
            .with_time_limit(self.time_limit)
            .as_validator(self.stage == Stage::Validators)
            .on_items(&sent, config.as_ref(), secrets);
        (record.results, record.log) = (report.results, report.log);
        let mut output = match report.outcome {
            Outcome::Passed(Some(output)) => {
                if record.results.iter().any(audit::is_held_back) {
                    let all = std::mem::take(&mut record.results);
                    (record.held_back, record.results) =
                        all.into_iter().partition(audit::is_held_back);
                }
                output
            }
            Outcome::Passed(None) => return Ok(None),
            Outcome::Failed(failure) => return Err(failure),
            Outcome::Skipped => {
                record.outcome = StepOutcome::Skipped(Skip::Executor);
                return Ok(None);
            }
        };
        if is_selective || sent.len() < items.len() {
            output = selection::put_back(items, &is_selected, &output);
        }
        self.check(items, &mut output)
            .map_err(|error| Failure::new(Cause::BadOutput, error))?;
        Ok(Some(output))
    }

    /// The context of a call, with the unselected resources if the function asks for them.
    fn context_among(&self, items: &[KubeObject], is_selected: &[bool]) -> Context {
        let needs = self.built_in().map(|function| function.needs());
        if !needs.unwrap_or_default().contains(&Need::Unselected) {
            return self.context.clone();
        }
        let marked = items.iter().zip(is_selected);
        let unselected = marked.filter(|(_, is_selected)| !**is_selected);
        self.context
            .clone()
            .with_unselected(unselected.map(|(item, _)| item.clone()))
    }

    fn check(&self, input: &[KubeObject], output: &mut [KubeObject]) -> Result<()> {
        // Only resources that are in files can be lost.
        if self.context.folder().is_some() && !self.may_remove_everything {
            let count =
                |items: &[KubeObject]| items.iter().filter(|item| !self.holds_back(item)).count();
            check_something_is_left(count(input), count(output))?;
        }
        check_output(input, output, self.package.as_deref())
    }

    pub(super) fn selects(&self, item: &KubeObject) -> bool {
        !self.holds_back(item) && selection::selects(&self.written, item)
    }

    fn holds_back(&self, item: &KubeObject) -> bool {
        self.held_back_file.is_some()
            && item.file() == self.held_back_file.as_deref()
            && item.package() == self.package.as_deref()
    }
}

impl Record {
    pub(super) fn of(step: &Rc<Step>, outcome: StepOutcome) -> Self {
        Self {
            step: Rc::clone(step),
            outcome,
            failure: None,
            results: Results::new(),
            held_back: Results::new(),
            allowed: Allowed::default(),
            log: String::new(),
            selected: None,
            elapsed: Duration::ZERO,
        }
    }

    pub(super) fn failing(self, mut failure: Failure, secrets: &Secrets) -> Self {
        failure.error = failure.error.map(|error| secrets.hide_in_error(error));
        Self {
            outcome: StepOutcome::Failed,
            failure: Some(failure),
            ..self
        }
    }

    pub(crate) fn exit_code(&self) -> i32 {
        self.failure.as_ref().map_or(0, |failure| failure.exit_code)
    }

    /// Why the function could not run, or why its output was refused.
    pub(crate) fn error(&self) -> Option<&Error> {
        self.failure.as_ref()?.error.as_ref()
    }

    /// Why the step failed, in one line, if it did.
    pub(crate) fn failure_line(&self) -> Option<String> {
        let (name, exit_code) = (self.step.name(), self.failure.as_ref()?.exit_code);
        Some(match self.error() {
            Some(error) => format!("{name}: {}", error.finding().message),
            None => format!("{name}: exit code {exit_code}"),
        })
    }
}
