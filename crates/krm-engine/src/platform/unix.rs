//! Processes on Linux and macOS.

use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus};

use krm_core::Result;
use rustix::process::{self, Pid, Resource, Rlimit, Signal};

/// Makes the command the leader of a new process group.
pub(crate) fn start_own_group(command: &mut Command) {
    command.process_group(0);
}

/// Kills the group that the child leads. It does nothing if the child leads none.
pub(crate) fn kill_group(child: &Child) {
    let _ = process::kill_process_group(Pid::from_child(child), Signal::KILL);
}

/// A Rust program aborts when it is refused memory, or overflows its stack.
pub(crate) fn has_aborted(status: ExitStatus) -> bool {
    status.signal() == Some(Signal::ABORT.as_raw())
}

/// The ids of this process, as a container engine's `--user` takes them.
pub(crate) fn user_and_group() -> Result<String> {
    let (user, group) = (process::getuid(), process::getgid());
    Ok(format!("{}:{}", user.as_raw(), group.as_raw()))
}

/// From now on, this process ends if it uses more than `bytes` of memory or `seconds` of CPU.
pub(crate) fn limit_this_process(bytes: u64, seconds: u64) -> Result<()> {
    // The server stops a call at its time. This limit is for a child that outlives the server.
    lower_limit(Resource::Cpu, seconds.saturating_add(1))?;
    lower_limit(Resource::Core, 0)?;
    limit_memory(bytes)
}

#[cfg(target_os = "linux")]
fn limit_memory(bytes: u64) -> Result<()> {
    /// The interpreter's stack counts, though little of it is ever touched.
    const STACK: u64 = 512 << 20;
    lower_limit(Resource::Data, bytes.saturating_add(STACK))
}

/// `RLIMIT_DATA` and `RLIMIT_AS` are of no use on macOS. Older releases do not apply them to mapped
/// memory, and newer ones refuse a limit below the gigabytes that every process has reserved.
#[cfg(not(target_os = "linux"))]
fn limit_memory(bytes: u64) -> Result<()> {
    super::watchdog::abort_above(bytes)
}

fn lower_limit(resource: Resource, wanted: u64) -> Result<()> {
    let allowed = process::getrlimit(resource).maximum.unwrap_or(u64::MAX);
    let most = Some(wanted.min(allowed));
    let limit = Rlimit {
        current: most,
        maximum: most,
    };
    Ok(process::setrlimit(resource, limit)?)
}
