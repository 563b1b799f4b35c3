//! The limits of a script, and the watch that keeps those which the interpreter checks too seldom.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use krm_sdk::{Context, Error, Result};

pub(crate) const MAX_CALL_DEPTH: usize = 10_000;
/// A step is a call, or a pass of a loop.
pub(crate) const MAX_STEPS: u64 = 1_000_000_000;
pub(crate) const MAX_MEMORY: usize = 1 << 30;
/// For brackets in a script, and for values that are printed.
pub(crate) const MAX_NESTING: usize = 1_000;
/// The tokens of a chain such as `a + b + c`, whose tree is as deep as it is long.
pub(crate) const MAX_CHAIN: usize = 10_000;
/// For one text that a script prints or encodes.
pub(crate) const MAX_TEXT: usize = 256 << 20;
/// As kpt's own.
const MAX_TIME: Duration = Duration::from_secs(300);

/// Calls use the native stack. Only what is touched costs memory.
const STACK: usize = 512 << 20;
const WATCH_INTERVAL: Duration = Duration::from_millis(10);

pub(crate) const OUT_OF_MEMORY: &str =
    "the script uses more than its memory limit of 1 GiB; does a value grow without end?";

/// Runs a script on a thread of its own. Past a limit the thread is told to stop, and is not waited for, since one
/// built-in can run long.
pub(crate) fn supervise<T: Send + 'static>(
    context: &Context,
    script: impl FnOnce(&AtomicBool) -> Result<T> + Send + 'static,
) -> Result<T> {
    let (start, resident_before) = (Instant::now(), resident_bytes());
    let (stop, (sender, receiver)) = (Arc::new(AtomicBool::new(false)), mpsc::channel());
    let told_to_stop = Arc::clone(&stop);
    let thread = (std::thread::Builder::new().stack_size(STACK))
        .spawn(move || drop(sender.send(script(&told_to_stop))))
        .map_err(|error| {
            Error::from(error).context(format_args!(
                "cannot reserve {} MiB for the script's stack",
                STACK >> 20
            ))
        })?;
    loop {
        let passed = match receiver.recv_timeout(WATCH_INTERVAL) {
            Ok(outcome) => return outcome,
            Err(RecvTimeoutError::Disconnected) => return Err(crash(thread)),
            _ if resident_bytes().saturating_sub(resident_before) > MAX_MEMORY => {
                Err(Error::new(OUT_OF_MEMORY))
            }
            _ if start.elapsed() > MAX_TIME => Err(Error::new(
                "the script ran past its time limit of 5 minutes",
            )),
            _ => context.check_deadline(),
        };
        passed.inspect_err(|_| stop.store(true, Ordering::Relaxed))?;
    }
}

/// The interpreter panics when it is asked for one value of more than 4 GiB.
fn crash(thread: JoinHandle<()>) -> Error {
    let panic = thread.join().err();
    let message = panic.as_ref().and_then(|panic| {
        panic
            .downcast_ref::<String>()
            .map(String::as_str)
            .or_else(|| panic.downcast_ref::<&str>().copied())
    });
    let is_size = message.is_some_and(|message| message.contains("must not exceed u32::MAX"));
    Error::new(if is_size {
        OUT_OF_MEMORY
    } else {
        "the interpreter crashed"
    })
}

/// 0 where the system does not tell, which leaves the interpreter's own check.
fn resident_bytes() -> usize {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let kilobytes = status
        .split_once("VmRSS:")
        .and_then(|(_, rest)| rest.split_whitespace().next()?.parse().ok());
    kilobytes.unwrap_or(0) << 10
}
