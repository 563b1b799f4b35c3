//! Keeping two runs from writing one package at once.
//!
//! The lock is on the folder itself, so no file is left behind, and the system lifts it when the
//! process ends. A run also takes a shared lock on every folder above. So a run on a subpackage
//! waits for a run on its parent, while runs on two packages side by side do not wait.
//!
//! Windows cannot lock a folder, so there a file in the temporary folder stands in for each one.

use std::fs::{File, TryLockError};
use std::path::Path;
use std::time::{Duration, Instant};

use krm_core::{Context, Error, Result};

const MAX_WAIT: Duration = Duration::from_secs(60);

/// The lock on one folder, until it is dropped.
#[derive(Debug)]
pub(crate) struct Lock {
    _folders: Vec<File>,
}

impl Lock {
    /// Waits for other runs on `root`, which is an absolute path without links.
    ///
    /// Some file systems cannot lock a folder. There, a render still refuses to write if a file has
    /// changed since it was read.
    pub(crate) fn take(root: &Path) -> Result<Self> {
        let patience = Context::new().with_deadline(Instant::now() + MAX_WAIT);
        let mut folders = Vec::new();
        // Every run locks from the top down, so no two wait for each other.
        for path in root.ancestors().collect::<Vec<_>>().into_iter().rev() {
            let Some(folder) = crate::platform::open_for_locking(path)? else {
                continue;
            };
            let try_lock = if path == root {
                File::try_lock
            } else {
                File::try_lock_shared
            };
            let locked = patience.wait_for(|pause| {
                if let Err(TryLockError::WouldBlock) = try_lock(&folder) {
                    std::thread::sleep(pause);
                    return Ok(None);
                }
                Ok(Some(()))
            });
            locked.map_err(|_| {
                Error::new(format!(
                    "another run has kept {} locked for {} s; try again when it has ended",
                    path.display(),
                    MAX_WAIT.as_secs()
                ))
            })?;
            folders.push(folder);
        }
        Ok(Self { _folders: folders })
    }
}
