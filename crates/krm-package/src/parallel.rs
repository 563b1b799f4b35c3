//! Sharing files, or packages, among the cores.

use std::sync::LazyLock;

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// Fewer files than this are done sooner than the threads start.
const LEAST_FILES: usize = 32;
/// As the main thread has, since the deepest YAML must fit.
const STACK_BYTES: usize = 8 << 20;

/// The pool, unless the system refuses threads or this thread is in the pool already. A thread that
/// waited for others could take on another package while it holds the lock of its own.
pub fn pool() -> Option<&'static ThreadPool> {
    static POOL: LazyLock<Option<ThreadPool>> = LazyLock::new(|| {
        ThreadPoolBuilder::new()
            .stack_size(STACK_BYTES)
            .build()
            .ok()
    });
    POOL.as_ref()
        .filter(|pool| pool.current_thread_index().is_none())
}

/// The work's result for each file, in their order.
pub(crate) fn map<T: Sync, R: Send>(files: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    match (files.len() >= LEAST_FILES).then(pool).flatten() {
        Some(pool) => pool.install(|| files.par_iter().map(&work).collect()),
        None => files.iter().map(work).collect(),
    }
}

/// As [`map`], or the error of the first file that has one. Later files are worked on too.
pub(crate) fn try_map<T: Sync, R: Send, E: Send>(
    files: &[T],
    work: impl Fn(&T) -> Result<R, E> + Sync,
) -> Result<Vec<R>, E> {
    map(files, work).into_iter().collect()
}
