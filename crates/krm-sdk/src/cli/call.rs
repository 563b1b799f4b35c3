//! Running the function once, from its input to stdout or to the files.

use std::collections::HashSet;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use krm_core::host::{forget_placement, printable};
use krm_core::secrets::Secrets;
use krm_core::yaml::{Document, Stream};
use krm_core::{
    Context, Error, Finding, KubeObject, Processor, ResourceList, Result, Severity, execute,
};
use krm_package::{
    Access, Package, check_output, check_something_is_left, input, interrupt, loose,
};

/// The program's stderr, which hides the values of the Secrets that the run has seen.
#[derive(Clone, Default)]
pub(super) struct Stderr(Arc<Mutex<Secrets>>);

impl Stderr {
    fn secrets(&self) -> MutexGuard<'_, Secrets> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn say(&self, line: &str) {
        let line = printable(&self.secrets().hide(line));
        // A closed stderr is no reason to fail.
        drop(writeln!(io::stderr(), "{line}"));
    }

    pub(super) fn tell(&self, finding: &Finding) {
        self.say(&finding.to_string());
    }
}

pub(super) struct Call<'a> {
    pub(super) function: &'a dyn Processor,
    pub(super) context: Context,
    /// This takes the place of the list's own config.
    pub(super) config: Option<KubeObject>,
    pub(super) config_file: Option<&'a Path>,
    pub(super) paths: Vec<PathBuf>,
    pub(super) stderr: &'a Stderr,
}

impl Call<'_> {
    /// Prints a `ResourceList`, even after a failure. `name` is the program's.
    pub(super) fn print_list(self, name: &str) -> Result<ExitCode> {
        let (mut list, files) = match self.paths[..] {
            [] => (read_list(name)?, HashSet::new()),
            _ => loose::read(&self.paths, self.config_file)?,
        };
        let succeeded = self.run(&mut list, Severity::Error);
        if !files.is_empty() {
            forget_placement(&mut list, |file| files.contains(file));
        }
        let written = list.write(io::stdout().lock());
        // The process is about to end, and freeing a large tree takes time.
        std::mem::forget(list);
        finish_writing(written, succeeded)
    }

    /// What comes next in the pipe may be kubectl, so a failure prints nothing.
    pub(super) fn print_documents(mut self) -> Result<ExitCode> {
        if self.paths.is_empty() {
            self.paths.push("-".into());
        }
        let (mut list, _) = loose::read(&self.paths, self.config_file)?;
        if !self.run(&mut list, Severity::Warning) {
            return Ok(ExitCode::FAILURE);
        }
        let documents = list
            .items
            .iter()
            .map(|item| Document::from(item.copy_as_new().entry().clone()));
        print(&documents.collect::<Stream>().to_yaml()?)
    }

    pub(super) fn in_place(self) -> Result<ExitCode> {
        if self.paths.is_empty() || self.paths.iter().any(|path| path == "-") {
            return Err(Error::new("--in-place needs files or a folder, not stdin"));
        }
        interrupt::install()?;
        let package = Package::read_paths(&self.paths, self.config_file, Access::Write)?.sound()?;
        let input = package.items();
        let mut list = ResourceList::new(input.clone());
        if !self.run(&mut list, Severity::Warning) {
            return Ok(ExitCode::FAILURE);
        }
        if !self.function.may_remove_everything() {
            check_something_is_left(input.len(), list.items.len())?;
        }
        check_output(&input, &mut list.items, None)?;
        package.confine(&mut list.items);
        package.changes(&list.items)?.commit()?;
        Ok(ExitCode::SUCCESS)
    }

    /// Runs the function, and repeats on stderr each result that is at least as serious as `shown`.
    fn run(&self, list: &mut ResourceList, shown: Severity) -> bool {
        if self.config.is_some() {
            list.function_config.clone_from(&self.config);
        }
        let (stderr, log) = (self.stderr, self.stderr.clone());
        stderr
            .secrets()
            .learn(list.items.iter().chain(&list.function_config));
        let context = self.context.clone().with_log(move |line| log.say(line));
        let succeeded = execute(self.function, &context, list);
        stderr.secrets().learn(&list.items);
        stderr.secrets().hide_in_results(&mut list.results);
        for result in list
            .results
            .iter()
            .filter(|result| result.severity <= shown)
        {
            stderr.tell(result);
        }
        succeeded
    }
}

pub(super) fn print(text: &str) -> Result<ExitCode> {
    finish_writing(io::stdout().write_all(text.as_bytes()), true)
}

fn read_list(name: &str) -> Result<ResourceList> {
    let refuse = |error: Error| error.context("cannot read the ResourceList on stdin");
    let stream = loose::parse(input::read_stdin()?).map_err(refuse)?;
    let mut documents = stream
        .documents()
        .iter()
        .filter(|each| !each.root().is_null());
    let (first, second) = (documents.next(), documents.next());
    let kind = first.and_then(|first| first.root().get("kind")?.as_str());
    let may_be_resources = second.is_some() || kind.is_some_and(|kind| kind != "ResourceList");
    let list = stream.into_document().map_err(Error::from);
    list.and_then(ResourceList::from_document).map_err(|error| {
        if !may_be_resources {
            return refuse(error);
        }
        refuse(error).reword(|message| format!("{message}; for plain resources, run `{name} -`"))
    })
}

fn finish_writing(written: io::Result<()>, succeeded: bool) -> Result<ExitCode> {
    match written {
        Ok(()) if succeeded => Ok(ExitCode::SUCCESS),
        // The reader left on purpose, as `head` does, so there is nothing to say.
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::from(error).context("cannot write stdout"))
        }
        _ => Ok(ExitCode::FAILURE),
    }
}
