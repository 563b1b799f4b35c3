//! Runs a user's script or policy within limits of time and memory.
//!
//! An interpreter checks its limits only between steps, if at all. So the work runs on a thread of
//! its own, and the caller's thread watches it.
//!
//! ```
//! let watch = krm_watch::Watch::new("the script");
//! assert_eq!(watch.run(&krm_core::Context::new(), |_stop| Ok(6 * 7))?, 42);
//! # Ok::<(), krm_core::Error>(())
//! ```

#[cfg_attr(not(target_os = "linux"), path = "process_meter.rs")]
mod meter;

use std::cell::OnceCell;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use krm_core::{Context, Error, Result};

use crate::meter::Meter;

/// The most memory, in bytes, that watched work may use.
pub const MAX_MEMORY: usize = 1 << 30;
/// As kpt's own limit for a function.
const MAX_TIME: Duration = Duration::from_secs(300);

/// What the work and its watcher both see.
struct Shared {
    meter: Meter,
    stop: AtomicBool,
    activity: Mutex<Option<String>>,
}

thread_local! {
    static WATCHED: OnceCell<Arc<Shared>> = const { OnceCell::new() };
}

/// How to run and name one kind of work.
#[derive(Clone, Copy, Debug)]
pub struct Watch {
    subject: &'static str,
    stack: usize,
    crash_message: &'static str,
}

impl Watch {
    /// `subject` names the work in messages, as in "the script".
    pub const fn new(subject: &'static str) -> Self {
        Self {
            subject,
            stack: 64 << 20,
            crash_message: "the interpreter crashed",
        }
    }

    /// Sets the size of the stack in bytes. Only the part that is touched costs memory.
    pub const fn with_stack(self, stack: usize) -> Self {
        Self { stack, ..self }
    }

    /// Sets the message for work that panics.
    pub const fn with_crash_message(self, crash_message: &'static str) -> Self {
        Self {
            crash_message,
            ..self
        }
    }

    /// Runs `work` on a thread of its own. Past a limit, or when the call is cancelled, the flag
    /// tells the work to stop. The thread is not waited for, since one built-in can run long.
    pub fn run<T: Send + 'static>(
        self,
        context: &Context,
        work: impl FnOnce(&AtomicBool) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        context.check_deadline()?;
        let (start, subject) = (Instant::now(), self.subject);
        let shared = Arc::new(Shared {
            meter: Meter::start(),
            stop: AtomicBool::new(false),
            activity: Mutex::new(None),
        });
        let (sender, receiver) = mpsc::channel();
        let for_the_work = Arc::clone(&shared);
        let spawned = std::thread::Builder::new()
            .stack_size(self.stack)
            .spawn(move || {
                for_the_work.meter.watch_this_thread();
                WATCHED.with(|watched| {
                    let shared = watched.get_or_init(|| for_the_work);
                    drop(sender.send(work(&shared.stop)));
                });
            });
        if let Err(error) = spawned {
            let doing = format!(
                "cannot reserve {} MiB for {subject}'s stack",
                self.stack >> 20
            );
            return Err(Error::from(error).context(doing));
        }
        let waited = context.wait_for(|pause| match receiver.recv_timeout(pause) {
            Ok(outcome) => Ok(Some(outcome)),
            Err(RecvTimeoutError::Disconnected) => Err(Error::new(self.crash_message)),
            Err(_) if shared.meter.bytes_used() > MAX_MEMORY => Err(Error::new(format!(
                "{subject} uses more than its memory limit of 1 GiB; does a value grow without end?"
            ))),
            Err(_) if start.elapsed() > MAX_TIME => Err(Error::new(format!(
                "{subject} ran past its time limit of 5 minutes"
            ))),
            Err(RecvTimeoutError::Timeout) => Ok(None),
        });
        let error = match waited {
            Ok(outcome) => return outcome,
            Err(error) => error,
        };
        let activity = shared.set_activity(None);
        shared.stop.store(true, Ordering::Relaxed);
        Err(match activity {
            Some(activity) => error.context(activity),
            None => error,
        })
    }
}

impl Shared {
    /// Returns the activity before.
    fn set_activity(&self, activity: Option<String>) -> Option<String> {
        let mut current = self.activity.lock().unwrap_or_else(PoisonError::into_inner);
        std::mem::replace(&mut current, activity)
    }
}

/// Tells the watcher what this thread is about to do, for the message if a limit is passed.
/// Fails if the work has been told to stop.
pub fn begin(activity: String) -> Result<()> {
    WATCHED.with(|watched| watched.get()?.set_activity(Some(activity)));
    if is_stopped() {
        return Err(Error::new("the work was told to stop"));
    }
    Ok(())
}

/// Whether the work on this thread has been told to stop.
pub fn is_stopped() -> bool {
    WATCHED.with(|watched| {
        let shared = watched.get();
        shared.is_some_and(|shared| shared.stop.load(Ordering::Relaxed))
    })
}
