//! `krm render`.

use std::process::ExitCode;

use krm_engine::{Registry, interrupt};
use krm_render::Destination;
use krm_sdk::{Error, Result};

use crate::arguments::Render;
use crate::printers::{Printer, Terminal, exit_code};

pub(crate) fn run(arguments: &Render, registry: Registry) -> Result<ExitCode> {
    if arguments.allow_alpha_wasm {
        return Err(Error::new(
            "WebAssembly steps are not supported; render without --allow-alpha-wasm",
        ));
    }
    interrupt::install()?;
    let options = arguments
        .execution
        .options(registry, arguments.allow_exec)?;
    let mut job = arguments.destination.job(options);
    job.writes_status = arguments.write_status;
    job.render_status.clone_from(&arguments.render_status);
    job.compares = arguments.compare;
    if arguments.compare {
        job.destination = Destination::Nowhere {
            checks: false,
            shows_diff: arguments.destination.diff,
        };
    }

    let mut printer = Terminal::new();
    let verdict = if arguments.plan {
        job.plan(&arguments.folder, &mut |event| printer.print(&event))
    } else {
        job.render(&arguments.folder, &mut |event| printer.print(&event))
    };
    exit_code(verdict, &mut printer)
}
