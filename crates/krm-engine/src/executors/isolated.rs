//! Running a built-in function in a child process, within limits that the system keeps.

use std::ffi::OsString;
use std::io::{Read, Write};
use std::process::{Command, ExitCode};
use std::time::Duration;

use derive_more::Display;
use krm_core::{Context, Error, Function, Result, Tag};

use super::binary::run_as_group;
use crate::{Cause, Executor, Failure, Permissions, Registry, Reply, Request, platform};

/// The only variable in the child's environment.
const TAG_VARIABLE: &str = "KRM_FN_AS_TAG";

/// Runs a built-in function that needs [a process of its own](krm_core::Need::OwnProcess).
///
/// The child has no environment and no permissions. It is the host's own program, which must call
/// [`run_isolated`] with the three arguments that are added to `command`.
#[derive(Clone, Debug, Display)]
#[display("built in, in a process of its own")]
pub struct Isolated {
    /// The built-in.
    pub function: Function,
    /// The tag whose rules it follows.
    pub tag: Option<Tag>,
    /// The host's program, and its first arguments.
    pub command: Vec<OsString>,
    /// The most memory that it may use, in bytes.
    pub max_memory: u64,
    /// The most time that it may use.
    pub max_time: Duration,
    /// The most bytes that it may write.
    pub max_output: usize,
}

impl Executor for Isolated {
    fn execute(&self, request: Request<'_>, context: &Context) -> Result<Reply, Failure> {
        let Some((program, arguments)) = self.command.split_first() else {
            return Err(Error::new("no program is set for scripts").into());
        };
        let mut command = Command::new(program);
        command
            .args(arguments)
            .arg(self.function.name())
            .arg(self.max_memory.to_string())
            .arg(self.max_time.as_secs().to_string())
            .env_clear();
        if let Some(tag) = &self.tag {
            command.env(TAG_VARIABLE, tag.as_str());
        }
        let finished = run_as_group(command, request, self.max_output, context)?;
        if platform::has_aborted(finished.status) {
            let message = "it ran out of memory; for a script, --script-memory sets the limit";
            return Err(Failure::new(Cause::Crashed, Error::new(message)));
        }
        Ok(Reply::Written(finished))
    }
}

/// The child's side of [`Isolated`]: runs the built-in `name` from stdin to stdout, as the whole
/// process, within `bytes` of memory and `seconds` of CPU.
pub fn run_isolated(registry: &Registry, name: &str, bytes: u64, seconds: u64) -> Result<ExitCode> {
    let function = registry
        .named(name)
        .ok_or_else(|| Error::new(format!("`{name}` is not built in")))?;
    platform::limit_this_process(bytes, seconds)?;
    // The parent has bounded the input already.
    let mut input = Vec::new();
    std::io::stdin().read_to_end(&mut input)?;
    let mut context = Context::new().with_grants(Permissions::none().grants(&function));
    if let Ok(tag) = std::env::var(TAG_VARIABLE) {
        context = context.with_tag(Tag::new(tag));
    }
    let output = krm_core::run(&function, &context, input);
    for error in &output.errors {
        context.log(error);
    }
    std::io::stdout().write_all(output.text.as_bytes())?;
    std::io::stdout().flush()?;
    Ok(if output.is_success() {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}
