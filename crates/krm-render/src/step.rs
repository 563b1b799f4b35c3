//! One function on one list.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use krm_engine::{
    Call, Cause, ContainerEngine, Extras, Failure, Image, Isolation, Outcome, Secrets, interrupt,
};
use krm_sdk::kptfile::{self, Stage};
use krm_sdk::yaml::Path;
use krm_sdk::{Context, Error, Finding, KubeObject, Need, ResourceList, Result, Results};

use crate::selection::{self, Config};
use crate::{Options, Runner, placement, when};

/// A step of a pipeline, ready to run.
#[derive(Clone, Debug)]
pub struct Step {
    /// As the Kptfile has it, but with the image in full.
    pub written: kptfile::Step,
    /// Whether it changes the resources or checks them.
    pub stage: Stage,
    /// What runs it.
    pub runner: Runner,
    config: Config,
    /// The directory of its package, as the items have it.
    pub(crate) package: Option<String>,
    /// The folder whose files it runs on, if it does. Only there can resources be lost.
    pub(crate) folder: Option<PathBuf>,
    /// In a render, the folder of the top package.
    pub(crate) root_folder: Option<PathBuf>,
    /// Where the Kptfile has the step.
    pub(crate) place: Option<Finding>,
    /// The file of its own package whose resource it is not sent, because that is its config.
    pub(crate) held_back_file: Option<String>,
    /// Says which built-in the image is nearly the name of.
    pub(crate) hint: Option<String>,
    may_remove_everything: bool,
    isolation: Isolation,
    pub(crate) extras: Extras,
    time_limit: Duration,
}

/// What happened in one step. The values of Secrets have been taken out of its texts.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Record {
    /// The step.
    pub step: Step,
    /// The function's exit code, or 1 after an `error`.
    pub exit_code: i32,
    /// The function's results.
    pub results: Results,
    /// The function's log.
    pub stderr: String,
    /// Why the function could not run, or why its output was refused.
    pub error: Option<Error>,
    /// The kind of failure, if the step failed.
    pub cause: Option<Cause>,
    /// Whether the function was not run on purpose.
    pub is_skipped: bool,
    /// Whether it was the step's `when` that skipped it.
    pub is_condition_false: bool,
    /// How many resources the step's selectors took, if it has any.
    pub selected: Option<usize>,
    /// How long the step took.
    pub elapsed: Duration,
}

impl Step {
    /// A mutator on its own, outside any package.
    pub fn alone(written: kptfile::Step, config: Option<KubeObject>, options: &Options) -> Self {
        Self::prepare(written, Stage::Mutators, Config::Fixed(config), options)
    }

    pub(crate) fn prepare(
        mut written: kptfile::Step,
        stage: Stage,
        config: Config,
        options: &Options,
    ) -> Self {
        let runner = Runner::choose(&mut written, options);
        // This holds for the function's image too, when a container or a binary runs it.
        let function = runner.function().or_else(|| {
            let image = Image::parse(written.image.as_deref()?).ok()?;
            options.registry().function_behind(&image)
        });
        let held_back_file = match &config {
            Config::File(config) if options.excludes_own_config => config.file().map(str::to_owned),
            _ => None,
        };
        Self {
            held_back_file,
            hint: runner.hint(&written, options),
            extras: options.extras.clone(),
            written,
            stage,
            runner,
            config,
            package: None,
            folder: None,
            root_folder: None,
            place: None,
            may_remove_everything: function
                .is_some_and(|function| function.needs().contains(&Need::RemoveEverything)),
            isolation: options.isolation,
            time_limit: options.time_limit,
        }
    }

    /// Notes where the Kptfile has the step, for messages.
    pub(crate) fn locate(&mut self, kptfile: &KubeObject, path: Path) {
        self.place = Some(Error::new("").at(kptfile, path.clone()).into());
        if let Runner::Unavailable(error) = &mut self.runner {
            *error = error.clone().at(kptfile, path);
        }
    }

    /// The step's image, or else its command line.
    pub fn function(&self) -> &str {
        self.written
            .image
            .as_deref()
            .or(self.written.exec.as_deref())
            .unwrap_or_default()
    }

    /// The same step, run by its image in a container.
    pub fn in_container(&self) -> Result<Self> {
        Ok(Self {
            runner: Runner::Container(ContainerEngine::find()?, Image::parse(self.function())?),
            ..self.clone()
        })
    }

    /// Runs the step. Only a mutator that passes changes the items.
    pub fn run(&self, items: &mut Vec<KubeObject>) -> Record {
        let mut secrets = Secrets::new();
        secrets.learn(&*items);
        self.stopped_by_condition(items, &secrets)
            .unwrap_or_else(|| self.run_hiding(items, &mut secrets))
    }

    /// The record of a step whose `when` is false or has an error. `None` if the step is to run.
    pub(crate) fn stopped_by_condition(
        &self,
        items: &[KubeObject],
        secrets: &Secrets,
    ) -> Option<Record> {
        let condition = self
            .written
            .when
            .as_deref()
            .filter(|text| !text.is_empty())?;
        // A step that cannot run fails, even if it would be skipped.
        if matches!(self.runner, Runner::Unavailable(_)) {
            return None;
        }
        let start = Instant::now();
        let selected: Vec<_> = items
            .iter()
            .filter(|item| self.selects(item))
            .cloned()
            .collect();
        let context = match start.checked_add(self.time_limit) {
            Some(deadline) => self.context().with_deadline(deadline),
            None => self.context(),
        };
        let mut record = Record::of(self);
        match when::holds(&context, condition, &selected) {
            Ok(true) => return None,
            Ok(false) => (record.is_skipped, record.is_condition_false) = (true, true),
            Err(error) => {
                record.exit_code = 1;
                record.cause = Some(Cause::CouldNotRun);
                record.error = Some(secrets.hide_in_error(error));
            }
        }
        record.elapsed = start.elapsed();
        Some(record)
    }

    /// Runs the function, whatever the step's `when` says. It hides the Secrets of the whole
    /// render, which a step may not be sent.
    pub(crate) fn run_hiding(&self, items: &mut Vec<KubeObject>, secrets: &mut Secrets) -> Record {
        let start = Instant::now();
        let mut record = Record::of(self);
        if let Err(failure) = self.try_run(items, secrets, &mut record) {
            record.exit_code = failure.exit_code;
            record.cause = Some(failure.cause);
            record.error = failure.error.map(|error| secrets.hide_in_error(error));
        }
        record.elapsed = start.elapsed();
        record
    }

    fn try_run(
        &self,
        items: &mut Vec<KubeObject>,
        secrets: &mut Secrets,
        record: &mut Record,
    ) -> Result<(), Failure> {
        let is_selective = !self.written.selectors.is_empty() || !self.written.exclude.is_empty();
        let is_selected: Vec<bool> = items.iter().map(|item| self.selects(item)).collect();
        let selected = items
            .iter()
            .zip(&is_selected)
            .filter(|(_, is_selected)| **is_selected);
        let mut list = ResourceList::new(selected.map(|(item, _)| item.clone()).collect());
        record.selected = is_selective.then_some(list.items.len());
        list.function_config = self.config.find(items, self.package.as_deref())?;

        let executor = self.runner.executor(self.isolation, &self.extras)?;
        let report = Call::new(&*executor)
            .with_context(self.context())
            .with_time_limit(self.time_limit)
            .as_validator(self.stage == Stage::Validators)
            .on_list(&list, secrets);
        (record.results, record.stderr) = (report.results, report.log);
        match report.outcome {
            Outcome::Failed(failure) => return Err(failure),
            Outcome::Skipped => record.is_skipped = true,
            Outcome::Passed(_) if self.stage == Stage::Validators => {}
            Outcome::Passed(mut output) => {
                if is_selected.contains(&false) || is_selective {
                    output = selection::put_back(items, &is_selected, &output);
                }
                self.check_something_is_left(items, &output)
                    .and_then(|()| placement::assign_files(&mut output, self.package.as_deref()))
                    .map_err(|error| Failure::new(Cause::BadOutput, error))?;
                *items = output;
            }
        }
        Ok(())
    }

    fn selects(&self, item: &KubeObject) -> bool {
        !self.holds_back(item) && selection::selects(&self.written, item)
    }

    fn holds_back(&self, item: &KubeObject) -> bool {
        self.held_back_file.is_some()
            && item.file() == self.held_back_file.as_deref()
            && item.package() == self.package.as_deref()
    }

    fn context(&self) -> Context {
        let mut context = Context::new()
            .with_cancellation(interrupt::flag())
            .with_environment(self.extras.environment.clone());
        if let Some(root) = &self.root_folder {
            context = context.with_root_folder(root.clone());
        }
        match &self.folder {
            Some(folder) => context.with_folder(folder.clone()),
            None => context,
        }
    }

    fn check_something_is_left(&self, before: &[KubeObject], after: &[KubeObject]) -> Result<()> {
        let has_any = |items: &[KubeObject]| items.iter().any(|item| !self.holds_back(item));
        let deletes_every_file = self.folder.is_some() && has_any(before) && !has_any(after);
        if deletes_every_file && !self.may_remove_everything {
            return Err(Error::new(format!(
                "the function removed all {} resource(s), which would delete every file; if that \
                 is what you want, delete the files yourself",
                before.len()
            )));
        }
        Ok(())
    }
}

impl Record {
    fn of(step: &Step) -> Self {
        Self {
            step: step.clone(),
            exit_code: 0,
            results: Results::new(),
            stderr: String::new(),
            error: None,
            cause: None,
            is_skipped: false,
            is_condition_false: false,
            selected: None,
            elapsed: Duration::ZERO,
        }
    }

    /// Why the step failed, in one line, if it did.
    pub fn failure(&self) -> Option<String> {
        let name = self
            .step
            .written
            .name
            .as_deref()
            .unwrap_or(self.step.function());
        match &self.error {
            Some(error) => Some(format!("{name}: {}", error.finding().message)),
            None => (self.exit_code != 0).then(|| format!("{name}: exit code {}", self.exit_code)),
        }
    }
}
