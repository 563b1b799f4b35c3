//! The signals that end a program, put off while work is under way that must be finished or undone.
//!
//! A program calls [`install`] once. From then on a signal ends it at once, as usual, unless a
//! [`Shield`] is up. Then the signal only sets a [`flag`], and ends the program when the last
//! shield is dropped. Without `install`, shields do nothing.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use krm_core::{Error, Result};

use crate::platform::ENDING_SIGNALS;

static HAS_ARRIVED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);
static SIGNAL: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);
static MAY_END: LazyLock<Arc<AtomicBool>> = LazyLock::new(|| Arc::new(AtomicBool::new(true)));
static SHIELDS: Mutex<usize> = Mutex::new(0);

/// Takes over the signals for this process, except those that it was started to ignore, as by `nohup`.
pub fn install() -> Result<()> {
    let ignored = ignored_signals().unwrap_or(0);
    for &signal in ENDING_SIGNALS
        .iter()
        .filter(|&signal| ignored >> (signal - 1) & 1 == 0)
    {
        signal_hook::flag::register_usize(signal, Arc::clone(&SIGNAL), signal as usize)?;
        signal_hook::flag::register(signal, flag())?;
        signal_hook::flag::register_conditional_default(signal, Arc::clone(&MAY_END))?;
    }
    Ok(())
}

/// A bit for each signal. Only Linux tells this to safe code.
fn ignored_signals() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let (_, rest) = status.split_once("\nSigIgn:")?;
    u64::from_str_radix(rest.split_whitespace().next()?, 16).ok()
}

/// The flag that a signal sets, for [`Context::with_cancellation`](krm_core::Context).
pub fn flag() -> Arc<AtomicBool> {
    Arc::clone(&HAS_ARRIVED)
}

/// Fails if a signal is waiting, so that the caller can undo its work.
pub fn check() -> Result<()> {
    if HAS_ARRIVED.load(SeqCst) {
        return Err(Error::new("interrupted"));
    }
    Ok(())
}

/// Puts off a signal for as long as it lives.
#[derive(Debug)]
#[must_use]
pub struct Shield(());

impl Shield {
    /// Raises a shield. Several threads can each have one.
    pub fn raise() -> Self {
        let mut shields = SHIELDS.lock().unwrap_or_else(PoisonError::into_inner);
        *shields += 1;
        MAY_END.store(false, SeqCst);
        Self(())
    }
}

impl Drop for Shield {
    fn drop(&mut self) {
        let mut shields = SHIELDS.lock().unwrap_or_else(PoisonError::into_inner);
        *shields -= 1;
        if *shields == 0 {
            MAY_END.store(true, SeqCst);
            if let signal @ 1.. = SIGNAL.load(SeqCst) {
                // This does not return for the signals that are installed.
                let _ = signal_hook::low_level::emulate_default_handler(signal as i32);
            }
        }
    }
}
