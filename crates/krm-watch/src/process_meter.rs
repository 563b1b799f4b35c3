//! How much memory a script or policy uses, on macOS and Windows.
//!
//! These systems do not tell which thread has touched a page. So a script is charged with all that
//! the process has grown since the script started, including the growth of other threads.

pub(crate) struct Meter {
    resident_at_start: usize,
}

impl Meter {
    pub(crate) fn start() -> Self {
        Self {
            resident_at_start: resident_bytes(),
        }
    }

    /// Threads are not told apart here, so there is nothing to record.
    pub(crate) fn watch_this_thread(&self) {}

    pub(crate) fn bytes_used(&self) -> usize {
        resident_bytes().saturating_sub(self.resident_at_start)
    }
}

fn resident_bytes() -> usize {
    memory_stats::memory_stats().map_or(0, |stats| stats.physical_mem)
}
