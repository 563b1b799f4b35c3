//! Running the function once, from its input to stdout or to the files.

use std::collections::HashSet;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use krm_core::host::generated::{ASKS_FOR_CLAIMS, Claim, hand_over};
use krm_core::host::{Allowed, allowed_in, documents, forget_placement, printable};
use krm_core::secrets::Secrets;
use krm_core::{
    Context, Error, Finding, KubeObject, Processor, ResourceList, Result, Results, Severity,
    execute,
};
use krm_fields::audit::{self, Audit, Edit};
use krm_package::{
    Access, Ledger, Maker, Occasion, Package, check_output, check_something_is_left, input,
    interrupt, loose,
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

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    /// A host or another function reads the results, and may repair what this one breaks.
    InAChain,
    /// The resources go to files or to a cluster, and the results only to stderr.
    Last,
}

/// Who keeps the records of what a generator makes.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Keeper {
    /// This program, since it writes the files.
    ThisProgram,
    /// The host that sent the list, which is `krm`.
    Krm,
    /// Nobody: the output goes to another tool.
    Nobody,
}

impl Call<'_> {
    /// Prints a `ResourceList`, even after a failure. `name` is the program's.
    pub(super) fn print_list(self, name: &str) -> Result<ExitCode> {
        let ((mut list, files), keeper) = match self.paths[..] {
            [] => {
                let (list, keeper) = read_list(name)?;
                ((list, HashSet::new()), keeper)
            }
            _ => (loose::read(&self.paths, self.config_file)?, Keeper::Nobody),
        };
        let succeeded = self.run(&mut list, Role::InAChain, keeper);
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
        if !self.run(&mut list, Role::Last, Keeper::Nobody) {
            return Ok(ExitCode::FAILURE);
        }
        print(&documents(&list.items)?)
    }

    pub(super) fn in_place(self) -> Result<ExitCode> {
        if self.paths.is_empty() || self.paths.iter().any(|path| path == "-") {
            return Err(Error::new("--in-place needs files or a folder, not stdin"));
        }
        interrupt::install()?;
        let package = Package::read_paths(&self.paths, self.config_file, Access::Write)?.sound()?;
        let input = package.items();
        let mut list = ResourceList::new(input.clone());
        if !self.run(&mut list, Role::Last, Keeper::ThisProgram) {
            return Ok(ExitCode::FAILURE);
        }
        if !self.function.may_remove_everything() {
            check_something_is_left(input.len(), list.items.len())?;
        }
        check_output(&input, &mut list.items, None)?;
        if !self.settle_generated(&package, &input, &mut list)? {
            return Ok(ExitCode::FAILURE);
        }
        package.confine(&mut list.items);
        package.changes(&list.items)?.commit()?;
        Ok(ExitCode::SUCCESS)
    }

    /// Records what the function has generated. Returns whether writing it would lose no edit.
    fn settle_generated(
        &self,
        package: &Package,
        input: &[KubeObject],
        list: &mut ResourceList,
    ) -> Result<bool> {
        let maker = Maker {
            config: list.function_config.as_ref(),
            key_for: &|_| None,
        };
        let mut ledger = Ledger::open(package);
        ledger.observe(package, input, &mut list.items, &maker);
        let findings = ledger
            .settle(&mut list.items, Occasion::OneFunction)?
            .findings;
        for finding in &findings {
            self.stderr.tell(finding);
        }
        Ok(findings.iter().all(|it| it.severity != Severity::Error))
    }

    /// Runs the function, and repeats on stderr the results that nobody would see otherwise.
    fn run(&self, list: &mut ResourceList, role: Role, keeper: Keeper) -> bool {
        if self.config.is_some() {
            list.function_config.clone_from(&self.config);
        }
        let (stderr, log) = (self.stderr, self.stderr.clone());
        stderr
            .secrets()
            .learn(list.items.iter().chain(&list.function_config));
        let context = self.context.clone().with_log(move |line| log.say(line));
        match role {
            Role::InAChain => _ = execute(self.function, &context, list),
            Role::Last => self.execute_and_audit(context, list),
        }
        if let Err(error) = pass_on_claims(list, keeper) {
            list.results.push(error);
        }
        stderr.secrets().learn(&list.items);
        stderr.secrets().hide_in_results(&mut list.results);
        for result in list.results.iter() {
            if result.severity == Severity::Error
                || result.severity == Severity::Warning && role == Role::Last
            {
                stderr.tell(result);
            }
        }
        let allowable: Allowed = list
            .results
            .errors()
            .filter_map(Finding::fault_code)
            .collect();
        allowable
            .advice()
            .iter()
            .for_each(|advice| stderr.say(advice));
        !list.results.has_errors()
    }

    /// Holds the outcome to what `krm eval` asks of it.
    fn execute_and_audit(&self, context: Context, list: &mut ResourceList) {
        let (start, allowed) = (list.items.clone(), allowed_in(&context, list));
        list.results.extend(list.earlier_failure());
        if !execute(
            self.function,
            &context.with_allowed(allowed | audit::repairable()),
            list,
        ) {
            return;
        }
        let all = std::mem::take(&mut list.results).into_iter();
        let (held_back, shown): (Results, Results) = all.partition(audit::is_held_back);
        let edit = Edit {
            before: &start,
            after: &list.items,
            shown: &shown,
            held_back: &held_back,
            is_unchecked: true,
        };
        let found = Audit {
            start: &start,
            end: &list.items,
            edits: &[edit],
            has_partial_steps: false,
        }
        .run();
        list.results = shown
            .into_iter()
            .chain(found.into_iter().map(|each| each.finding))
            .collect();
        list.results.judge(allowed);
    }
}

fn pass_on_claims(list: &mut ResourceList, keeper: Keeper) -> Result<()> {
    if keeper == Keeper::Krm {
        // Even after an error, since the host may allow it.
        return Claim::send_all(&mut list.items);
    }
    if keeper == Keeper::Nobody && !list.results.has_errors() && list.items.iter().any(Claim::is_on)
    {
        // Only a package is stored, and can come to `krm` later.
        let is_package = list.items.iter().any(KubeObject::is_kptfile);
        let findings = hand_over(&mut list.items, list.function_config.as_ref(), is_package)?;
        list.results.extend(findings);
    }
    Ok(())
}

pub(super) fn print(text: &str) -> Result<ExitCode> {
    finish_writing(io::stdout().write_all(text.as_bytes()), true)
}

fn read_list(name: &str) -> Result<(ResourceList, Keeper)> {
    let refuse = |error: Error| error.context("cannot read the ResourceList on stdin");
    let stream = loose::parse(input::read_stdin()?).map_err(refuse)?;
    let keeper = match stream.source_text().starts_with(ASKS_FOR_CLAIMS) {
        true => Keeper::Krm,
        false => Keeper::Nobody,
    };
    let mut documents = stream
        .documents()
        .iter()
        .filter(|each| !each.root().is_null());
    let (first, second) = (documents.next(), documents.next());
    let kind = first.and_then(|first| first.root().get("kind")?.as_str());
    let may_be_resources = second.is_some() || kind.is_some_and(|kind| kind != "ResourceList");
    let list = stream.into_document().map_err(Error::from);
    let list = list.and_then(ResourceList::from_document);
    list.map(|list| (list, keeper)).map_err(|error| {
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
