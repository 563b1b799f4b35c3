//! Bounding the memory of all calls together.
//!
//! A call that has taken few steps cannot have built much, so it is left alone. Larger calls take
//! turns, and the one whose turn it is fails if the process holds too much. A runaway program thus
//! costs the same for one composite as for many, and never fails an ordinary call.

use std::alloc::System;
use std::cell::Cell;

use cap::Cap;
use hcl_compose::{Outcome, Program, Request};
use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};

/// Counts the bytes in use. Its own limit stays off, since that would abort the process. The
/// system's figure would not do: it includes freed memory, so one runaway would fail later calls.
#[global_allocator]
static HEAP: Cap<System> = Cap::new(System, usize::MAX);

/// A call that takes more steps than this is large.
const ORDINARY_STEPS: usize = 250_000;

/// The memory that the calls of a server share.
pub(crate) struct Budget {
    max_mebibytes: usize,
    /// One thread, and not a lock: glibc keeps what a thread has freed for that thread, so each
    /// thread that ever ran a large call would hold on to the whole budget.
    large_calls: ThreadPool,
}

impl Budget {
    pub(crate) fn new(max_mebibytes: usize) -> Result<Self, ThreadPoolBuildError> {
        let large_calls = ThreadPoolBuilder::new()
            .num_threads(1)
            .stack_size(hcl_lang::limits::STACK_BYTES)
            .build()?;
        Ok(Self {
            max_mebibytes,
            large_calls,
        })
    }

    /// Evaluates a program. If that turns out to be a large call, it starts again in its turn.
    pub(crate) fn evaluate(
        &self,
        program: &Program,
        request: &Request,
        is_cancelled: &(dyn Fn() -> bool + Sync),
    ) -> Result<Outcome, String> {
        let is_large = Cell::new(false);
        let evaluated = program.evaluate(request, &|steps| {
            is_large.set(steps > ORDINARY_STEPS);
            is_large.get() || is_cancelled()
        });
        if is_large.get() {
            self.large_calls
                .install(|| self.evaluate_large(program, request, is_cancelled))
        } else {
            evaluated.map_err(|fatal| fatal.to_string())
        }
    }

    fn evaluate_large(
        &self,
        program: &Program,
        request: &Request,
        is_cancelled: &dyn Fn() -> bool,
    ) -> Result<Outcome, String> {
        let is_exceeded = Cell::new(false);
        let evaluated = program.evaluate(request, &|_| {
            if HEAP.allocated() >> 20 >= self.max_mebibytes {
                is_exceeded.set(true);
            }
            is_exceeded.get() || is_cancelled()
        });
        evaluated.map_err(|fatal| match fatal.errors.first() {
            Some(stop) if is_exceeded.get() => format!(
                "{}: the server holds more than {} MiB; make the program build less, or raise \
                 --max-memory",
                fatal.sources().range(stop.span),
                self.max_mebibytes
            ),
            _ => fatal.to_string(),
        })
    }
}

#[test]
fn only_a_large_call_fails_for_memory_and_only_while_that_is_held() {
    let budget = Budget::new(64).unwrap();
    let evaluate = |rows: usize| {
        let list = format!("[for x in range({rows}) : length([for y in range(1000) : y])]");
        let source = format!("-- a --\nresource r {{ body = {{ a = {list} }} }}");
        let program = Program::from_txtar(&source).unwrap();
        budget.evaluate(&program, &Request::default(), &|| false)
    };
    let held = std::hint::black_box(vec![0_u8; 64 << 20]);
    assert!(evaluate(10).is_ok());
    assert!(evaluate(300).unwrap_err().contains("more than 64 MiB"));
    drop(held);
    assert_eq!(evaluate(300).unwrap().resources.len(), 1);
}
