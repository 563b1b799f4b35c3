//! Processes on Windows.

use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::Duration;

use krm_core::{Error, Result};

/// Windows needs no group, since it records the parent of each process.
pub(crate) fn start_own_group(_: &mut Command) {}

/// Kills the child and its descendants. It cannot find one whose parent has ended already.
pub(crate) fn kill_group(child: &Child) {
    let _ = Command::new("taskkill")
        .args(["/F", "/T", "/PID", &child.id().to_string()])
        .stdin(Stdio::null())
        .output();
}

/// A Rust program aborts when it is refused memory, or overflows its stack.
pub(crate) fn has_aborted(status: ExitStatus) -> bool {
    const FAILED_FAST: u32 = 0xC000_0409;
    const STACK_OVERFLOW: u32 = 0xC000_00FD;
    let code = status.code().map(i32::cast_unsigned);
    matches!(code, Some(FAILED_FAST | STACK_OVERFLOW))
}

/// Always fails, so that a container does not run as another user than the one asked for.
pub(crate) fn user_and_group() -> Result<String> {
    Err(Error::new(
        "a Windows user has no id that a container can run as; leave out --as-current-user",
    ))
}

/// From now on, this process ends if it uses more than `bytes` of memory or lives for `seconds`.
pub(crate) fn limit_this_process(bytes: u64, seconds: u64) -> Result<()> {
    // The server stops a call at its time. This limit is for a child that outlives the server.
    std::thread::Builder::new().spawn(move || {
        std::thread::sleep(Duration::from_secs(seconds.saturating_add(1)));
        std::process::exit(1);
    })?;
    super::watchdog::abort_above(bytes)
}
