//! The jobs that need no Kptfile: one function on any resources, and kpt's `source` and `sink`.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use krm_core::host::documents;
use krm_core::kptfile::{self, Stage};
use krm_core::{Error, Finding, KubeObject, Result, Severity};
use krm_package::paths::folder_of;
use krm_package::{Access, NewFolder, Package, check_output};

use super::Run;
use crate::pipeline::plan::Plan;
use crate::pipeline::saving;
use crate::pipeline::step::Step;
use crate::report::output;
use crate::{Code, Destination, Event, Job, Verdict};

/// What [`Job::eval`] runs a function on.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Input {
    /// The files of any folder, or one file. What a function adds to one file goes in that file.
    Path(PathBuf),
    /// Resources that are in no file, such as those of stdin. In place, they are printed.
    Items(Vec<KubeObject>),
}

/// The one function that [`Job::eval`] runs. Start from [`Evaluation::new`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Evaluation {
    /// The function and its selectors, as a Kptfile would have them.
    pub step: kptfile::Step,
    /// The function's config.
    pub config: Option<KubeObject>,
    /// The file that the config came from. In the folder, it is left out of the function's items.
    pub config_file: Option<PathBuf>,
    /// The list of the folder's Kptfile to which the step is added once it has passed.
    pub saves_in: Option<Stage>,
}

impl Evaluation {
    /// Runs `step` with `config`, and saves nothing.
    pub fn new(step: kptfile::Step, config: Option<KubeObject>) -> Self {
        Self {
            step,
            config,
            config_file: None,
            saves_in: None,
        }
    }
}

impl Job {
    /// Runs one function, as a mutator.
    pub fn eval(
        &self,
        input: Input,
        evaluation: &Evaluation,
        listener: &mut dyn FnMut(Event),
    ) -> Verdict {
        let paths = match &input {
            Input::Path(path) => vec![path.clone()],
            Input::Items(_) => Vec::new(),
        };
        let mut run = Run::new(self, paths.first().map(|path| folder_of(path)), listener);
        run.set.secrets.learn(&evaluation.config);
        let package = match input {
            Input::Path(_) => run.read(|access| Package::read_paths(&paths, None, access)),
            Input::Items(items) => run.take_up(items, evaluation),
        };
        if let Some(package) = package.as_ref().filter(|_| run.failure.is_none()) {
            run.eval(package, evaluation);
        }
        run.finish(package)
    }

    /// Reads a folder and runs nothing, as `kpt fn source` does. The resources are told as
    /// [documents](Destination::Documents) if the job says so, and otherwise as a list.
    pub fn source(
        &self,
        folder: &Path,
        config: Option<KubeObject>,
        listener: &mut dyn FnMut(Event),
    ) -> Verdict {
        let mut run = Run::new(self, Some(folder), listener);
        let package = run.read(|_| Package::read_paths(&[folder.to_owned()], None, Access::Read));
        if let Some(package) = package.as_ref().filter(|_| run.failure.is_none()) {
            let text = match self.destination {
                Destination::Documents => documents(&run.set.items),
                _ => output::resource_list(package, &run.set.items).and_then(|mut list| {
                    list.function_config = config;
                    list.to_yaml()
                }),
            };
            if let Some(text) = run.or_fail(Code::CannotWrite, text) {
                run.emit(Event::Output(text));
            }
        }
        run.finish(package)
    }

    /// Writes resources to the files that their annotations name, in a new folder, as `kpt fn sink`
    /// does.
    pub fn sink(
        &self,
        mut items: Vec<KubeObject>,
        folder: &Path,
        listener: &mut dyn FnMut(Event),
    ) -> Verdict {
        let mut run = Run::new(self, None, listener);
        run.set.secrets.learn(&items);
        let written = check_output(&[], &mut items, None)
            .and_then(|()| NewFolder::of(&Package::default(), &items)?.write(folder));
        run.or_fail(Code::CannotWrite, written);
        run.finish(None)
    }
}

impl Run<'_> {
    /// Fills the working set with resources that are on no disk.
    fn take_up(&mut self, mut items: Vec<KubeObject>, evaluation: &Evaluation) -> Option<Package> {
        self.set.secrets.learn(&items);
        let mut package = Package::default();
        if evaluation.saves_in.is_some() {
            self.fail(
                Code::Usage,
                Error::new("--save needs a package's folder, not stdin"),
            );
        } else if self.job.traces || matches!(self.job.destination, Destination::Nowhere { .. }) {
            // A diff is between files, so the resources get the files that `sink` would give them.
            let files =
                check_output(&[], &mut items, None).and_then(|()| Package::in_memory(&items));
            package = self.or_fail(Code::NotAResource, files)?;
            items = package.items();
        }
        self.take_items(items);
        Some(package)
    }

    fn eval(&mut self, package: &Package, evaluation: &Evaluation) {
        let options = &self.job.options;
        let config_path = evaluation
            .config_file
            .as_ref()
            .and_then(|file| package.path_inside(file));
        let to_save = saving::step_to_save(
            evaluation,
            package,
            &self.set.items,
            config_path.as_deref(),
            options,
        );
        let Some(to_save) = self.or_fail(Code::Usage, to_save) else {
            return;
        };
        let mut step = Step::alone(evaluation.step.clone(), evaluation.config.clone(), options);
        step.put_in(package, 0, &self.includer);
        step.held_back_file.clone_from(&config_path);
        self.run_and_check(package, &Plan::of_one_step(step), config_path.as_deref());
        if self.failure.is_none() {
            package.confine(Rc::make_mut(&mut self.set.items).as_mut_slice());
            let delivered = match to_save {
                Some((stage, step)) => self.deliver_and_save(package, stage, &step),
                None => self.deliver(package),
            };
            self.or_fail(Code::CannotWrite, delivered);
        }
    }

    fn deliver_and_save(
        &mut self,
        package: &Package,
        stage: Stage,
        step: &kptfile::Step,
    ) -> Result<()> {
        let options = &self.job.options;
        let note;
        if self.job.destination.is_about_the_files() {
            note = saving::save(
                stage,
                step,
                Rc::make_mut(&mut self.set.items).as_mut_slice(),
                options,
            )?;
            self.deliver(package)?;
        } else {
            self.deliver(package)?;
            let mut on_disk = package.items();
            note = saving::save(stage, step, &mut on_disk, options)?;
            package.changes(&on_disk)?.commit()?;
        }
        self.report(Code::Saved, &Finding::new(Severity::Info, note), None);
        Ok(())
    }
}
