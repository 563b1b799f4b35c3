//! `krm eval`, `krm source` and `krm sink`.

use std::path::Path;
use std::process::ExitCode;

use krm_core::{Error, KubeObject, Result};
use krm_engine::Registry;
use krm_package::loose::{self, read_config};
use krm_package::{input, interrupt};
use krm_render::{Destination, Evaluation, Event, Input, Job, Options};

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
            Input::Items(items_of(input::read_stdin()?)?)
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

pub(crate) fn sink(folder: &Path) -> Result<ExitCode> {
    printers::tell(Format::Text, Detail::Steps, |listener| {
        interrupt::install()?;
        let text = input::read_stdin()?;
        if text.trim_ascii().is_empty() {
            return Err(Error::new(
                "stdin is empty; did the command before `krm sink` fail?",
            ));
        }
        Ok(Job::new(Options::new(Registry::new())).sink(items_of(text)?, folder, listener))
    })
}

fn items_of(stdin: Vec<u8>) -> Result<Vec<KubeObject>> {
    let mut items = loose::items_of_stdin(stdin)?;
    items.iter_mut().try_for_each(krm_render::unpack)?;
    Ok(items)
}
