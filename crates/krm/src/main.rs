//! The `krm` command: arguments in, progress and an exit code out.
//!
//! ```sh
//! krm render examples/shop --diff
//! ```

mod arguments;
mod catalog;
mod eval;
mod progress;
mod render;
mod serve;
mod terminal;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use crate::arguments::{Arguments, Command};

/// `--check` found a file to change, or `--compare` a difference. A failure is 1, and a wrong command line 2.
const DIFFERS: u8 = 3;

fn main() -> ExitCode {
    let outcome = match Arguments::parse().command {
        Command::Render(arguments) => render::run(&arguments),
        Command::Eval(arguments) => eval::run(&arguments),
        Command::Serve(arguments) => serve::run(*arguments),
        Command::Isolated {
            name,
            bytes,
            seconds,
        } => krm_server::run_isolated(&name, bytes, seconds),
        Command::List => catalog::list(),
        Command::Doc { name } => catalog::doc(&name),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "krm", &mut script);
            terminal::print(&String::from_utf8_lossy(&script))
        }
    };
    outcome.unwrap_or_else(|error| {
        terminal::report(&error);
        ExitCode::FAILURE
    })
}
