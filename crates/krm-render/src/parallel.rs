//! Sharing the files of a large package among the cores.

use std::panic::resume_unwind;
use std::sync::Mutex;
use std::thread;

/// Fewer files than this are done sooner than a thread starts.
const LEAST_SHARE: usize = 16;
const MAX_THREADS: usize = 8;
/// As the main thread has, since the deepest YAML must fit.
pub(crate) const STACK_BYTES: usize = 8 << 20;

/// The work's result for each input, in their order, or the first input's error. Inputs after that one may be worked on
/// too. Each thread takes the next input that is free, so one that starts late, or cannot start, delays nothing.
pub(crate) fn try_map<T: Send, R: Send, E: Send>(
    inputs: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator + Send>,
    work: impl Fn(T) -> Result<R, E> + Sync,
) -> Result<Vec<R>, E> {
    let inputs = inputs.into_iter();
    let threads = match (inputs.len() / LEAST_SHARE).min(MAX_THREADS) {
        0 | 1 => return inputs.map(work).collect(),
        wanted => thread::available_parallelism()
            .map_or(1, usize::from)
            .min(wanted),
    };
    let inputs = Mutex::new(inputs.enumerate());
    let take = || {
        let (index, input) = inputs.lock().ok()?.next()?;
        Some((index, work(input)))
    };
    let run = || std::iter::from_fn(take).collect::<Vec<_>>();
    let mut results = thread::scope(|scope| {
        let start = |_| {
            thread::Builder::new()
                .stack_size(STACK_BYTES)
                .spawn_scoped(scope, run)
                .ok()
        };
        let helpers: Vec<_> = (1..threads).filter_map(start).collect();
        let mut results = run();
        results.extend(
            helpers
                .into_iter()
                .flat_map(|helper| helper.join().unwrap_or_else(|panic| resume_unwind(panic))),
        );
        results
    });
    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn results_and_errors_keep_their_order() {
        for count in 0..200 {
            let inputs: Vec<usize> = (0..count).collect();
            assert_eq!(
                super::try_map(&inputs, |&n| Ok::<_, ()>(n)).as_ref(),
                Ok(&inputs)
            );
            let failed = super::try_map(&inputs, |&n| if n % 30 == 29 { Err(n) } else { Ok(()) });
            assert_eq!(failed.err(), (count >= 30).then_some(29));
        }
    }
}
