//! The command line for authors of compositions.
//!
//! ```sh
//! fn-hcl-tools render examples/bucket/xr.yaml examples/bucket
//! ```

mod files;
mod fmt;
mod module;
mod render;
mod report;

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, anyhow, bail};
use clap::error::ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand;
use clap::{Parser, Subcommand};
use hcl_compose::{Program, txtar};

/// Checks, formats, packages and renders compositions in HCL
#[derive(Parser)]
#[command(name = "fn-hcl-tools", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Find the faults of a module that show without a request
    Analyze {
        /// The module's folder
        #[arg(default_value = ".")]
        dir: PathBuf,
    },
    /// Analyze a module, and print it as the txtar for a Composition's `hcl`
    Package {
        /// The module's folder
        #[arg(default_value = ".")]
        dir: PathBuf,
        /// Do not analyze it
        #[arg(long, num_args = 0..=1, require_equals = true, default_value = "false", default_missing_value = "true")]
        skip_analysis: Option<bool>,
    },
    /// Lay files out in the canonical way, in place
    Fmt(fmt::Arguments),
    /// Evaluate a module for a composite, and print what it desires
    Render(render::Arguments),
    /// Print the version
    Version,
    /// Not available in this implementation
    #[command(disable_help_flag = true)]
    ExtractCrds {
        #[arg(allow_hyphen_values = true, hide = true)]
        ignored: Vec<String>,
    },
}

fn main() -> ExitCode {
    let outcome = match Arguments::try_parse() {
        Ok(Arguments { command }) => on_large_stack(command),
        Err(asked)
            if !asked.use_stderr() || asked.kind() == DisplayHelpOnMissingArgumentOrSubcommand =>
        {
            print(&asked.to_string())
        }
        Err(wrong) => Err(anyhow!(
            wrong
                .to_string()
                .trim_start_matches("error: ")
                .trim_end()
                .to_owned()
        )),
    };
    outcome.map_or_else(
        |error| {
            report::tell(&format!("Error: {error:#}\n"));
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn on_large_stack(command: Command) -> Result<()> {
    let thread = std::thread::Builder::new()
        .stack_size(hcl_lang::limits::STACK_BYTES)
        .spawn(|| run(command))?;
    thread
        .join()
        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

fn run(command: Command) -> Result<()> {
    match command {
        Command::Analyze { dir } => analyze(&module::load(&dir)?),
        Command::Package { dir, skip_analysis } => {
            let files = module::load(&dir)?;
            module::check_packable(&files)?;
            if skip_analysis != Some(true) {
                analyze(&files)?;
            }
            print(&txtar::join(&files))
        }
        Command::Fmt(arguments) => fmt::run(&arguments),
        Command::Render(arguments) => render::run(&arguments),
        Command::Version => print(&format!(
            "Version     {}\nCommit      {}\nBuild date  {}\nOS/Arch     {}/{}\n",
            env!("CARGO_PKG_VERSION"),
            option_env!("KRM_COMMIT").unwrap_or("unknown"),
            option_env!("KRM_COMMIT_DATE").unwrap_or("unknown"),
            std::env::consts::OS,
            std::env::consts::ARCH,
        )),
        Command::ExtractCrds { .. } => {
            bail!(
                "extract-crds is left out, since it needs a registry client; use the Go fn-hcl-tools for it"
            )
        }
    }
}

fn analyze(files: &[(String, String)]) -> Result<()> {
    Program::analyze(files)
        .map(drop)
        .map_err(|fatal| report::failure(&fatal, "analysis failed"))
}

/// A reader that has gone, as `head` does, is no failure.
fn print(text: &str) -> Result<()> {
    let mut stdout = std::io::stdout();
    match stdout
        .write_all(text.as_bytes())
        .and_then(|()| stdout.flush())
    {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
            bail!("cannot write the output: {error}")
        }
        _ => Ok(()),
    }
}
