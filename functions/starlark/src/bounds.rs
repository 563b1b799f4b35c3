//! The limits of a script, and the watch that keeps those which the interpreter checks too seldom.

pub(crate) use krm_watch::MAX_MEMORY;
use krm_watch::Watch;

pub(crate) const MAX_CALL_DEPTH: usize = 10_000;
/// A step is a call, or a pass of a loop.
pub(crate) const MAX_STEPS: u64 = 1_000_000_000;
/// For brackets in a script, and for values that are printed.
pub(crate) const MAX_NESTING: usize = 1_000;
/// The tokens of a chain such as `a + b + c`, whose tree is as deep as it is long.
pub(crate) const MAX_CHAIN: usize = 10_000;
/// For one text that a script prints or encodes.
pub(crate) const MAX_TEXT: usize = 256 << 20;

pub(crate) const OUT_OF_MEMORY: &str =
    "the script uses more than its memory limit of 1 GiB; does a value grow without end?";

/// The interpreter panics when it is asked for one value of more than 4 GiB.
const CRASHED: &str = "the interpreter gave up, as it does when one value is far over the script's \
                       memory limit of 1 GiB; does a value grow without end?";

/// Calls use the native stack, so it is a large one.
pub(crate) const WATCH: Watch = Watch::new("the script")
    .with_stack(512 << 20)
    .with_crash_message(CRASHED);
