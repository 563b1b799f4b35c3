//! The `krm` command as a library, so that a team can build a `krm` with functions of its own.
//!
//! ```no_run
//! use krm_sdk::{Docs, Function};
//!
//! const DO_NOTHING: Function = Function::new(Docs::none().named("do-nothing"), |_, _| Ok(()));
//!
//! fn main() -> std::process::ExitCode {
//!     krm::main(krm::catalog().with(DO_NOTHING))
//! }
//! ```
//!
//! Each function with a large engine is a cargo feature of this crate. Turn off the default
//! features to leave those functions out of [`catalog()`].

mod arguments;
mod builtins;
mod engine_link;
mod eval;
mod new;
mod packages;
mod printers;
mod render;
mod serve;
mod streams;

use std::process::ExitCode;

use clap::CommandFactory;
pub use krm_catalog::registry as catalog;
use krm_core::Result;
pub use krm_engine::Registry;

use crate::arguments::{Arguments, Command};

/// Runs the command line as the whole program, with the built-in functions of `registry`.
pub fn main(registry: Registry) -> ExitCode {
    if let Some(engine) = engine_link::name() {
        return engine_link::run(engine, &registry);
    }
    run(Arguments::of_this_process(), registry).unwrap_or_else(|error| {
        printers::report(&error);
        ExitCode::FAILURE
    })
}

fn run(
    Arguments {
        command, verbosity, ..
    }: Arguments,
    registry: Registry,
) -> Result<ExitCode> {
    match command {
        Command::Render(arguments) => render::run(&arguments, verbosity, registry),
        Command::Eval(arguments) => eval::eval(&arguments, registry),
        Command::Source(arguments) => eval::source(&arguments),
        Command::Sink { folder, allow } => eval::sink(&folder, allow.codes()),
        Command::Package(command) => packages::run(*command, registry),
        Command::Serve(arguments) => serve::run(*arguments, registry),
        Command::Isolated {
            name,
            bytes,
            seconds,
        } => krm_engine::run_isolated(&registry, &name, bytes, seconds),
        Command::New(arguments) => new::run(&arguments, &registry),
        Command::List => builtins::list(&registry),
        Command::Doc(arguments) => match arguments.image {
            Some(image) => builtins::doc(&krm_engine::Image::parse(&image)?.name, &registry),
            None => builtins::doc(&arguments.name.unwrap_or_default(), &registry),
        },
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "krm", &mut script);
            streams::print(&String::from_utf8_lossy(&script))
        }
    }
}
