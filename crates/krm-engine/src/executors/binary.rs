//! Running a function that is a program of this machine.

use std::path::PathBuf;
use std::process::Command;

use derive_more::Display;
use krm_core::Context;
use krm_package::interrupt::Shield;

use crate::process::{self, Finished};
use crate::{Executor, Failure, Reply, Request, platform};

/// Runs a program. If it has to be stopped, every process that it started is stopped with it.
#[derive(Clone, Debug, Display)]
#[display("binary {}", program.display())]
pub struct Binary {
    program: PathBuf,
    arguments: Vec<String>,
    max_output: usize,
}

impl Binary {
    /// Runs `program` with `arguments`, and takes at most `max_output` bytes from it.
    pub fn new(program: PathBuf, arguments: Vec<String>, max_output: usize) -> Self {
        Self {
            program,
            arguments,
            max_output,
        }
    }
}

impl Executor for Binary {
    fn execute(&self, request: Request<'_>, context: &Context) -> Result<Reply, Failure> {
        let mut command = Command::new(&self.program);
        command.args(&self.arguments);
        run_as_group(command, request, self.max_output, context).map(Reply::Written)
    }
}

/// Runs a command as the leader of a process group, so that all of the group can be killed.
pub(super) fn run_as_group(
    mut command: Command,
    request: Request<'_>,
    max_output: usize,
    context: &Context,
) -> Result<Finished, Failure> {
    platform::start_own_group(&mut command);
    let input = request.to_text()?;
    // A terminal's Ctrl-C does not reach another group, so the host must live to kill it.
    let _shield = Shield::raise();
    Ok(process::run(&mut command, input, max_output, context)?)
}
