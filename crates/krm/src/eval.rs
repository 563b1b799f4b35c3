//! `krm eval`.

use std::path::Path;
use std::process::ExitCode;

use krm_engine::{Registry, interrupt};
use krm_render::Input;
use krm_sdk::{Error, KubeObject, ResourceList, Result, input, kptfile};

use crate::arguments::Eval;
use crate::printers::{Printer, Terminal, exit_code};

pub(crate) fn run(arguments: &Eval, registry: Registry) -> Result<ExitCode> {
    interrupt::install()?;
    let mut step = kptfile::Step::default();
    (step.image, step.exec) = (arguments.image.clone(), arguments.exec.clone());
    let config = match &arguments.fn_config {
        Some(path) => read_config(path)?,
        None => KubeObject::from_arguments(arguments.data.iter().map(|(key, value)| (key, value)))?,
    };
    let job = arguments
        .destination
        .job(arguments.execution.options(registry, true)?);
    let input = if arguments.folder == Path::new("-") {
        Input::Items(read_stdin()?)
    } else {
        Input::Folder(arguments.folder.clone())
    };

    let mut printer = Terminal::new();
    let verdict = job.eval(input, step, Some(config), &mut |event| {
        printer.print(&event)
    });
    exit_code(verdict, &mut printer)
}

fn read_config(path: &Path) -> Result<KubeObject> {
    let text = input::read_file(path).map_err(|error| {
        Error::from(error).context(format_args!("cannot read {}", path.display()))
    })?;
    KubeObject::parse(krm_sdk::yaml::Input::named(
        path.display().to_string(),
        text,
    ))
}

fn read_stdin() -> Result<Vec<KubeObject>> {
    let mut items = ResourceList::parse_any_limited("-", input::read_stdin()?)?.items;
    for item in &mut items {
        item.absorb_host_annotations(None)?;
    }
    Ok(items)
}
