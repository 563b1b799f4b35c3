//! One function on one list.

use std::collections::HashMap;
use std::fmt;
use std::path::PathBuf;
use std::process::Command;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use krm_exec::{Builtin, Constraint, Engine, Executor, Image, Isolation, Version, process};
use krm_sdk::kptfile::{self, ConfigRef, Stage};
use krm_sdk::yaml::Path;
use krm_sdk::yaml::limits::MAX_INPUT_BYTES;
use krm_sdk::{Context, Error, KubeObject, ResourceList, Result, Results, Tag};

use crate::secrets::Secrets;
use crate::{Options, external, placement};

/// What runs a step.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Runner {
    /// A function in this process, by the rules of a tag.
    Builtin(Builtin, Option<Tag>),
    /// A program with its arguments.
    Binary(PathBuf, Vec<String>),
    /// An image.
    Container(Engine, Image),
    /// Nothing can, for this reason.
    Unavailable(Error),
}

impl fmt::Display for Runner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Builtin(..) => f.write_str("built in"),
            Self::Binary(program, _) => write!(f, "binary {}", program.display()),
            Self::Container(engine, _) => write!(f, "container in {}", engine.name()),
            Self::Unavailable(_) => f.write_str("cannot run"),
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Config {
    Fixed(Option<KubeObject>),
    /// As it is on disk. Earlier steps may have changed it since.
    File(KubeObject),
    Reference(ConfigRef),
}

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
    pub(crate) package: Option<String>,
    isolation: Isolation,
    time_limit: Duration,
}

/// What happened in one step. The values of the package's Secrets have been taken out of its texts.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Record {
    /// The step.
    pub step: Step,
    /// The function's exit code, or 1 after an `error`.
    pub exit_code: i32,
    /// Its results.
    pub results: Results,
    /// Its log.
    pub stderr: String,
    /// Why it could not run, or why its output was refused.
    pub error: Option<Error>,
    /// How many resources its selectors took, if it has any.
    pub selected: Option<usize>,
    /// How long it took.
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
        let runner = match written.exec.as_deref() {
            Some(command) => program(command, options),
            None => image_runner(&mut written, options),
        };
        let runner = runner.unwrap_or_else(Runner::Unavailable);
        Self {
            written,
            stage,
            runner,
            config,
            package: None,
            isolation: options.isolation,
            time_limit: options.time_limit,
        }
    }

    pub(crate) fn locate(&mut self, kptfile: &KubeObject, path: Path) {
        if let Runner::Unavailable(error) = &mut self.runner {
            *error = error.clone().at(kptfile, path);
        }
    }

    /// Its image, or else its command line.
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
            runner: Runner::Container(Engine::find()?, Image::parse(self.function())?),
            ..self.clone()
        })
    }

    /// Runs it. Only a mutator that passes changes the items.
    pub fn run(&self, items: &mut Vec<KubeObject>) -> Record {
        let start = Instant::now();
        let mut record = Record::of(self);
        let is_selective = !self.written.selectors.is_empty() || !self.written.exclude.is_empty();
        let is_selected: Vec<bool> = items.iter().map(|item| self.selects(item)).collect();
        let selected = items
            .iter()
            .zip(&is_selected)
            .filter(|(_, is_selected)| **is_selected);
        let mut list = ResourceList::new(selected.map(|(item, _)| item.clone()).collect());
        record.selected = is_selective.then_some(list.items.len());

        let outcome = self.config(items).and_then(|config| {
            list.function_config = config;
            self.call(&mut list, &mut record)?;
            if record.exit_code != 0 || self.stage == Stage::Validators {
                return Ok(None);
            }
            let mut output = if is_selective {
                put_back(items, &is_selected, &list.items)
            } else {
                list.items.clone()
            };
            placement::settle(&mut output, self.package.as_deref()).map(|()| Some(output))
        });
        let output = outcome.unwrap_or_else(|error| {
            (record.exit_code, record.error) = (record.exit_code.max(1), Some(error));
            None
        });
        Secrets::among(items.iter().chain(&list.items)).scrub_record(&mut record);
        output.into_iter().for_each(|output| *items = output);
        Record {
            elapsed: start.elapsed(),
            ..record
        }
    }

    fn selects(&self, item: &KubeObject) -> bool {
        let kptfile::Step {
            selectors, exclude, ..
        } = &self.written;
        (selectors.is_empty() || selectors.iter().any(|selector| selector.matches(item)))
            && !exclude
                .iter()
                .any(|selector| !selector.is_empty() && selector.matches(item))
    }

    fn config(&self, items: &[KubeObject]) -> Result<Option<KubeObject>> {
        let own = items
            .iter()
            .filter(|item| item.package() == self.package.as_deref());
        match &self.config {
            Config::Fixed(config) => Ok(config.clone()),
            Config::File(on_disk) => Ok(Some(
                own.into_iter()
                    .find(|item| item.file() == on_disk.file())
                    .unwrap_or(on_disk)
                    .clone(),
            )),
            Config::Reference(ConfigRef {
                api_version,
                kind,
                name,
                namespace,
                ..
            }) => {
                let matches = |item: &&KubeObject| {
                    (item.kind(), item.name()) == (kind, name)
                        && api_version
                            .as_deref()
                            .is_none_or(|wanted| wanted == item.api_version())
                        && namespace
                            .as_deref()
                            .is_none_or(|wanted| Some(wanted) == item.namespace())
                };
                match own.filter(matches).collect::<Vec<_>>()[..] {
                    [only] => Ok(Some(only.clone())),
                    ref found => Err(Error::new(format!(
                        "`configRef` must match one resource of the package, but {} are {kind} {name}",
                        found.len()
                    ))),
                }
            }
        }
    }

    fn call(&self, list: &mut ResourceList, record: &mut Record) -> Result<()> {
        let context = Context::new().with_deadline(Instant::now() + self.time_limit);
        let finished = match &self.runner {
            Runner::Unavailable(error) => return Err(error.clone()),
            Runner::Builtin(builtin, tag) => {
                call_builtin(
                    *builtin,
                    tag.iter().cloned().fold(context, Context::with_tag),
                    list,
                    record,
                );
                return Ok(());
            }
            Runner::Binary(program, arguments) => process::run(
                Command::new(program).args(arguments),
                external::request(list)?,
                MAX_INPUT_BYTES,
                &context,
            )
            .map_err(Error::from),
            Runner::Container(engine, image) => {
                engine.run(image, self.isolation, external::request(list)?, &context)
            }
        };
        let finished = finished.map_err(|error| match context.check_deadline() {
            Ok(()) => error,
            Err(_) => error.note(format_args!(
                "of {} s; --timeout sets it",
                self.time_limit.as_secs()
            )),
        })?;
        external::take_answer(finished, self.stage, list, record)
    }
}

impl Record {
    pub(crate) fn of(step: &Step) -> Self {
        let (results, stderr) = Default::default();
        Self {
            step: step.clone(),
            exit_code: 0,
            results,
            stderr,
            error: None,
            selected: None,
            elapsed: Duration::ZERO,
        }
    }

    /// Why it failed, in one line, if it did.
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

fn call_builtin(builtin: Builtin, context: Context, list: &mut ResourceList, record: &mut Record) {
    let log = Arc::new(Mutex::new(String::new()));
    let sink = Arc::clone(&log);
    let context = context.with_log(move |line| {
        let mut log = sink.lock().unwrap_or_else(PoisonError::into_inner);
        if log.len() < process::MAX_STDERR {
            log.extend([line, "\n"]);
        }
    });
    record.exit_code = i32::from(!krm_sdk::execute(&builtin, &context, list));
    record.results = std::mem::take(&mut list.results);
    record.stderr = std::mem::take(&mut log.lock().unwrap_or_else(PoisonError::into_inner));
}

/// An output that is still in its file takes the place of its input, and any other goes last.
fn put_back(items: &[KubeObject], is_selected: &[bool], outputs: &[KubeObject]) -> Vec<KubeObject> {
    fn place(item: &KubeObject) -> (Option<&str>, Option<&str>, Option<usize>) {
        (item.package(), item.file(), item.index())
    }
    let mut by_place: HashMap<_, _> = outputs
        .iter()
        .enumerate()
        .rev()
        .map(|(position, output)| (place(output), position))
        .collect();
    let mut outputs: Vec<_> = outputs.iter().map(Some).collect();
    let in_place =
        items
            .iter()
            .zip(is_selected)
            .filter_map(|(item, is_selected)| match is_selected {
                true => outputs[by_place.remove(&place(item))?].take(),
                false => Some(item),
            });
    let in_place: Vec<_> = in_place.collect();
    in_place
        .into_iter()
        .chain(outputs.into_iter().flatten())
        .cloned()
        .collect()
}

fn program(command: &str, options: &Options) -> Result<Runner> {
    if !options.allows_exec {
        return Err(Error::new(
            "must run with `--allow-exec` option to allow running function binaries",
        ));
    }
    match shlex::split(command).as_deref() {
        Some([program, arguments @ ..]) => Ok(Runner::Binary(program.into(), arguments.to_vec())),
        _ => Err(Error::new(format!(
            "`{command}` is not a command line: it is empty, or a quote is not closed"
        ))),
    }
}

/// Also writes the image in full.
fn image_runner(written: &mut kptfile::Step, options: &Options) -> Result<Runner> {
    let mut image = options
        .catalog
        .expand(&Image::parse(written.image.as_deref().unwrap_or_default())?);
    let tag = written.tag.as_deref().filter(|tag| !tag.is_empty());
    let constraint = tag
        .filter(|tag| Version::parse(tag).is_none())
        .and_then(Constraint::parse);
    match tag.filter(|_| constraint.is_none()) {
        Some(literal) if Image::is_tag(literal) => image = image.with_tag(literal),
        Some(other) => {
            return Err(Error::new(format!(
                "the `tag` `{other}` is neither a tag nor a version constraint"
            )));
        }
        None => {}
    }
    written.image = Some(image.to_string());

    if let Some((executor, chosen)) = options.catalog.resolve(&image, constraint.as_ref()) {
        written.image = Some(
            constraint
                .map_or_else(|| image.clone(), |_| image.with_tag(&chosen))
                .to_string(),
        );
        return Ok(match executor {
            Executor::Builtin { builtin, tag } => Runner::Builtin(builtin, tag),
            Executor::Binary(path) => Runner::Binary(path, Vec::new()),
        });
    }
    let engine = Engine::find().map_err(|error| {
        Error::new(format!(
            "{image} is not built in, and {error}. Install a container engine, map the image to a binary or a built-in with \
             --function-config, or use a tag that `krm list` shows"
        ))
    })?;
    if let Some(constraint) = constraint {
        let best = engine.best_tag(&image, &constraint)?.ok_or_else(|| {
            let (repository, tag) = (image.repository(), tag.unwrap_or_default());
            Error::new(format!(
                "no tag could be found matching the version constraint `{tag}`; pull a tag of {repository} that does"
            ))
        })?;
        image = image.with_tag(&best);
        written.image = Some(image.to_string());
    }
    Ok(Runner::Container(engine, image))
}
