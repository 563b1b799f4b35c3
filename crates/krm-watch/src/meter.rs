//! How much memory one script or policy uses, while others run in the same process.
//!
//! Linux knows how much the process has grown, and how many pages each thread was the first to
//! touch. So a script is charged with its thread's share of the growth.
//! Other systems use `process_meter.rs`.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

const PROCESS: &str = "/proc/self";

pub(crate) struct Meter {
    resident_at_start: u64,
    faults_at_start: u64,
    /// The folder in `/proc` of the script's thread.
    thread: OnceLock<PathBuf>,
}

impl Meter {
    pub(crate) fn start() -> Self {
        Self {
            resident_at_start: resident_bytes().unwrap_or(0),
            faults_at_start: page_faults(Path::new(PROCESS)).unwrap_or(0),
            thread: OnceLock::new(),
        }
    }

    /// The script's own, new thread calls this.
    pub(crate) fn watch_this_thread(&self) {
        if let Ok(folder) = std::fs::read_link("/proc/thread-self") {
            self.thread.get_or_init(|| Path::new("/proc").join(folder));
        }
    }

    /// 0 where the system does not tell.
    pub(crate) fn bytes_used(&self) -> usize {
        let growth = resident_bytes()
            .unwrap_or(0)
            .saturating_sub(self.resident_at_start);
        (growth as f64 * self.share_of_faults().unwrap_or(1.0)) as usize
    }

    /// `None` under a sandbox that counts no faults, where the script is charged with all growth.
    fn share_of_faults(&self) -> Option<f64> {
        let all = page_faults(Path::new(PROCESS))?.checked_sub(self.faults_at_start)?;
        let own = self
            .thread
            .get()
            .and_then(|thread| page_faults(thread))
            .unwrap_or(0);
        (all > 0).then(|| own.min(all) as f64 / all as f64)
    }
}

fn resident_bytes() -> Option<u64> {
    let status = std::fs::read_to_string(Path::new(PROCESS).join("status")).ok()?;
    let (_, rest) = status.split_once("VmRSS:")?;
    let kilobytes: u64 = rest.split_whitespace().next()?.parse().ok()?;
    Some(kilobytes << 10)
}

/// The field `minflt`, which is the eighth after the name in parentheses.
fn page_faults(folder: &Path) -> Option<u64> {
    let stat = std::fs::read_to_string(folder.join("stat")).ok()?;
    let (_, fields) = stat.rsplit_once(')')?;
    fields.split_whitespace().nth(7)?.parse().ok()
}

#[test]
fn a_thread_is_not_charged_with_the_memory_of_another() {
    const LARGE: usize = 200 << 20;
    let (idle, busy) = (Meter::start(), Meter::start());
    let both_are_ready = std::sync::Barrier::new(3);
    std::thread::scope(|scope| {
        for (meter, size) in [(&idle, 1), (&busy, LARGE)] {
            let barrier = &both_are_ready;
            scope.spawn(move || {
                meter.watch_this_thread();
                let held = std::hint::black_box(vec![1_u8; size]);
                barrier.wait();
                barrier.wait();
                drop(held);
            });
        }
        both_are_ready.wait();
        let used = [idle.bytes_used(), busy.bytes_used()];
        both_are_ready.wait();
        assert!(used[0] < LARGE / 8 && used[1] > LARGE / 2, "{used:?}");
    });
}
