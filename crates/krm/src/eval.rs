//! `krm eval`, `krm source` and `krm sink`.

use std::path::Path;
use std::process::ExitCode;

use krm_core::host::allowed_in;
use krm_core::{Context, Error, ResourceList, Result, Severity};
use krm_engine::Registry;
use krm_package::loose::{self, read_config};
use krm_package::{input, interrupt};
use krm_render::{Allowed, Code, Destination, Diagnostic, Evaluation, Event, Input, Job, Options};

use crate::arguments::{Eval, Format, Source};
use crate::printers::{self, Detail};

pub(crate) fn eval(arguments: &Eval, registry: Registry) -> Result<ExitCode> {
    let reads_stdin = arguments.path == Path::new("-");
    let format = arguments
        .output
        .format(reads_stdin && arguments.output.is_in_place());
    let detail = if arguments.output.quiet {
        Detail::Problems
    } else {
        Detail::Steps
    };
    printers::tell(format, detail, |listener| {
        if arguments.include_meta_resources {
            return Err(Error::new(
                "--include-meta-resources is no longer needed: a Kptfile is always included",
            ));
        }
        interrupt::install()?;
        let config = match &arguments.fn_config {
            Some(path) => read_config(path)?,
            None => arguments.config_from_words()?,
        };
        let mut evaluation = Evaluation::new(arguments.step(), Some(config));
        evaluation.config_file.clone_from(&arguments.fn_config);
        evaluation.saves_in = arguments.saves_in();
        let mut options = arguments.execution.options(registry, true)?;
        options.extras = arguments.extras();
        // As in kpt, only a command that names a module is taken for WebAssembly.
        options.expects_wasm &= arguments
            .exec
            .as_ref()
            .is_none_or(|command| command.ends_with(".wasm"));
        let job = arguments.output.job(options);
        let input = if reads_stdin {
            let list = list_of(
                input::read_piped_resources()?,
                job.options.allowed,
                listener,
            )?;
            if list.function_config.is_some() && !arguments.has_config() {
                evaluation.config = list.function_config;
            }
            Input::Items(list.items)
        } else {
            Input::Path(arguments.path.clone())
        };
        Ok(job.eval(input, &evaluation, &mut |event| match event {
            // The diagnostics take the place of the resources that came from stdin.
            Event::Output(_) if format != Format::Text => {}
            event => listener(event),
        }))
    })
}

pub(crate) fn source(arguments: &Source) -> Result<ExitCode> {
    printers::tell(Format::Text, Detail::Steps, |listener| {
        let config = arguments
            .fn_config
            .as_deref()
            .map(read_config)
            .transpose()?;
        let mut job = Job::new(Options::new(Registry::new()));
        if arguments.output == "unwrap" {
            job.destination = Destination::Documents;
        }
        Ok(job.source(&arguments.folder, config, listener))
    })
}

pub(crate) fn sink(folder: &Path, allowed: Allowed) -> Result<ExitCode> {
    printers::tell(Format::Text, Detail::Steps, |listener| {
        interrupt::install()?;
        let items = list_of(input::read_piped_resources()?, allowed, listener)?.items;
        Ok(Job::new(Options::new(Registry::new())).sink(items, folder, listener))
    })
}

/// Only the items go on from here, so the errors of an earlier function must stop the run.
fn list_of(
    stdin: Vec<u8>,
    allowed: Allowed,
    listener: &mut dyn FnMut(Event),
) -> Result<ResourceList> {
    let mut list = loose::list_of_stdin(stdin)?;
    list.items.iter_mut().try_for_each(krm_render::unpack)?;
    if let Some(mut fault) = list.earlier_failure() {
        fault.judge(allowed_in(&Context::new().with_allowed(allowed), &list));
        if fault.severity == Severity::Error {
            return Err(fault.into());
        }
        listener(Event::Diagnostic(
            Diagnostic::new(Code::FailedInput, &fault).into(),
        ));
    }
    Ok(list)
}
