//! The jobs that need no Kptfile: one function on any resources, and kpt's `source` and `sink`.

use std::path::{Path, PathBuf};

use krm_sdk::kptfile::{self, Stage};
use krm_sdk::{Error, Finding, KubeObject, ResourceList, Result, Severity};

use super::Run;
use crate::placement::{assign_files, gather_in_file};
use crate::tree::Reading;
use crate::{Code, Destination, Event, Job, Rendered, Step, Tree, Verdict, output, saving};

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

    /// The config's file from the root of the tree, if it is in there.
    fn config_path_in(&self, tree: &Tree) -> Option<String> {
        let file = std::path::absolute(self.config_file.as_ref()?).ok()?;
        // The file itself may be a link, which is a file of the package wherever it leads.
        let real = file.parent()?.canonicalize().ok()?.join(file.file_name()?);
        let parts = real
            .strip_prefix(&tree.root)
            .ok()?
            .iter()
            .map(|part| part.to_str());
        Some(parts.collect::<Option<Vec<_>>>()?.join("/"))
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
        match input {
            Input::Path(path) => {
                let mut run = Run::new(self, Some(crate::tree::folder_of(&path)), listener);
                run.reporter.learn_secrets(&evaluation.config);
                let tree = run.read(&path, Reading::Folder);
                let rendered = tree
                    .as_ref()
                    .and_then(|tree| run.eval_on_disk(tree, evaluation));
                run.finish(tree, rendered.unwrap_or_default())
            }
            Input::Items(items) => {
                let mut run = Run::new(self, None, listener);
                run.reporter
                    .learn_secrets(items.iter().chain(&evaluation.config));
                let rendered = run.eval_in_memory(items, evaluation);
                run.finish(None, rendered.unwrap_or_default())
            }
        }
    }

    /// Reads a folder and runs nothing, as `kpt fn source` does. The resources are told as
    /// [documents](Destination::Documents) if the job says so, and otherwise as a list.
    pub fn source(
        &self,
        folder: &Path,
        config: Option<KubeObject>,
        listener: &mut dyn FnMut(Event),
    ) -> Verdict {
        let mut job = self.clone();
        if job.destination != Destination::Documents {
            job.destination = Destination::List;
        }
        let mut run = Run::new(&job, Some(folder), listener);
        let tree = run.read(folder, Reading::Folder);
        if let Some(tree) = &tree {
            let text = match job.destination {
                Destination::Documents => output::documents(&tree.items()),
                _ => output::placed_list(Some(tree), &tree.items()).and_then(
                    |mut list: ResourceList| {
                        list.function_config = config;
                        list.to_yaml()
                    },
                ),
            };
            if let Some(text) = run.or_fail(Code::CannotWrite, text) {
                run.reporter.emit(Event::Output(text));
            }
        }
        run.finish(tree, Rendered::default())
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
        run.reporter.learn_secrets(&items);
        let written = assign_files(&mut items, None)
            .and_then(|()| output::to_folder(&Tree::in_memory(&[])?, &items, folder));
        run.or_fail(Code::CannotWrite, written);
        run.finish(None, Rendered::default())
    }
}

impl Run<'_> {
    fn eval_on_disk(&mut self, tree: &Tree, evaluation: &Evaluation) -> Option<Rendered> {
        let config_path = evaluation.config_path_in(tree);
        let to_save = saving::step_to_save(evaluation, config_path.as_deref(), &self.job.options);
        let to_save = self.or_fail(Code::Usage, to_save)?;

        let mut step = self.step_of(evaluation);
        step.folder = Some(tree.root.clone());
        step.held_back_file = config_path;
        let mut rendered = self.watch(Some(tree), 1, |watcher| {
            Rendered::by_step(&step, tree.items(), watcher)
        });
        if self.failure.is_none() {
            if let Some(file) = &tree.only_file {
                gather_in_file(&mut rendered.items, file);
            }
            let delivered = self.deliver_and_save(tree, &mut rendered.items, to_save);
            self.or_fail(Code::CannotWrite, delivered);
        }
        Some(rendered)
    }

    fn deliver_and_save(
        &mut self,
        tree: &Tree,
        items: &mut [KubeObject],
        to_save: Option<(Stage, kptfile::Step)>,
    ) -> Result<()> {
        let Some((stage, step)) = to_save else {
            return self.deliver(Some(tree), items).map(drop);
        };
        let note = if self.job.destination.is_about_the_files() {
            let note = saving::save(stage, &step, items, &self.job.options)?;
            self.deliver(Some(tree), items)?;
            note
        } else {
            self.deliver(Some(tree), items)?;
            let mut on_disk = tree.items();
            let note = saving::save(stage, &step, &mut on_disk, &self.job.options)?;
            tree.changes(&on_disk)?.commit()?;
            note
        };
        self.reporter
            .report(Code::Saved, &Finding::new(Severity::Info, note), None);
        Ok(())
    }

    fn eval_in_memory(
        &mut self,
        mut items: Vec<KubeObject>,
        evaluation: &Evaluation,
    ) -> Option<Rendered> {
        if evaluation.saves_in.is_some() {
            self.fail(
                Code::Usage,
                Error::new("--save needs a package's folder, not stdin"),
            );
            return None;
        }
        // A diff is between files, so the resources get the files that `sink` would give them.
        let shows_changes =
            self.job.traces || matches!(self.job.destination, Destination::Nowhere { .. });
        let mut tree = None;
        if shows_changes {
            let files = assign_files(&mut items, None).and_then(|()| Tree::in_memory(&items));
            items = tree
                .insert(self.or_fail(Code::NotAResource, files)?)
                .items();
        }
        let step = self.step_of(evaluation);
        let rendered = self.watch(tree.as_ref(), 1, |watcher| {
            Rendered::by_step(&step, items, watcher)
        });
        if self.failure.is_none() {
            let delivered = match &self.job.destination {
                Destination::Folder(folder) => Tree::in_memory(&[])
                    .and_then(|no_files| output::to_folder(&no_files, &rendered.items, folder)),
                Destination::Nowhere { .. } => {
                    self.deliver(tree.as_ref(), &rendered.items).map(drop)
                }
                _ => self.deliver(None, &rendered.items).map(drop),
            };
            self.or_fail(Code::CannotWrite, delivered);
        }
        Some(rendered)
    }

    fn step_of(&self, evaluation: &Evaluation) -> Step {
        Step::alone(
            evaluation.step.clone(),
            evaluation.config.clone(),
            &self.job.options,
        )
    }
}
