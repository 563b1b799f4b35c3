//! The limits of a script, and the watch that keeps those which the interpreter checks too seldom.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use krm_sdk::{Context, Error, Result};

use crate::meter::Meter;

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

/// The interpreter panics when it is asked for one value of more than 4 GiB.
const CRASHED: &str = "the interpreter gave up, as it does when one value is far over the script's \
                       memory limit of 1 GiB; does a value grow without end?";

/// Runs a script on a thread of its own. Past a limit the thread is told to stop, and is not waited for, since one
/// built-in can run long.
pub(crate) fn supervise<T: Send + 'static>(
    context: &Context,
    script: impl FnOnce(&AtomicBool) -> Result<T> + Send + 'static,
) -> Result<T> {
    let (start, meter) = (Instant::now(), Arc::new(Meter::start()));
    let script_meter = Arc::clone(&meter);
    let (stop, (sender, receiver)) = (Arc::new(AtomicBool::new(false)), mpsc::channel());
    let told_to_stop = Arc::clone(&stop);
    (std::thread::Builder::new().stack_size(STACK))
        .spawn(move || {
            script_meter.watch_this_thread();
            drop(sender.send(script(&told_to_stop)));
        })
        .map_err(|error| {
            Error::from(error).context(format_args!(
                "cannot reserve {} MiB for the script's stack",
                STACK >> 20
            ))
        })?;
    loop {
        let passed = match receiver.recv_timeout(WATCH_INTERVAL) {
            Ok(outcome) => return outcome,
            Err(RecvTimeoutError::Disconnected) => return Err(Error::new(CRASHED)),
            _ if meter.bytes_used() > MAX_MEMORY => Err(Error::new(OUT_OF_MEMORY)),
            _ if start.elapsed() > MAX_TIME => Err(Error::new(
                "the script ran past its time limit of 5 minutes",
            )),
            _ => context.check_deadline(),
        };
        passed.inspect_err(|_| stop.store(true, Ordering::Relaxed))?;
    }
}
