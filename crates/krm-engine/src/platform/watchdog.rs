//! A limit on memory, for systems that cannot be told to keep one.

use std::time::Duration;

use krm_core::{Error, Result};

const INTERVAL: Duration = Duration::from_millis(10);

/// Starts a thread that aborts this process once it has grown by more than `bytes`. The process
/// can pass the limit by what it touches between two looks.
pub(super) fn abort_above(bytes: u64) -> Result<()> {
    let at_start = resident_bytes().ok_or_else(|| {
        Error::new("this system does not report a process's memory, so it cannot be limited")
    })?;
    let most = at_start.saturating_add(bytes);
    std::thread::Builder::new().spawn(move || {
        while resident_bytes().is_none_or(|used| used <= most) {
            std::thread::sleep(INTERVAL);
        }
        std::process::abort();
    })?;
    Ok(())
}

fn resident_bytes() -> Option<u64> {
    memory_stats::memory_stats().map(|stats| stats.physical_mem as u64)
}
