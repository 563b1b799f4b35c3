//! Bounding the memory of all calls together.
//!
//! An evaluation pays a step for every few bytes that it builds, so the limit on steps bounds one
//! call. But that bound is far above what ordinary calls need, and a runaway program reaches it
//! for every composite that uses it. So only one call at a time may go beyond a small share.

use std::cell::OnceCell;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// A call that takes more steps than this is large.
const ORDINARY_STEPS: usize = hcl_lang::limits::MAX_STEPS / 20;

/// The permission to be large, which the calls of a server take turns to hold.
#[derive(Default)]
pub(crate) struct LargeCalls(Mutex<()>);

/// One call's claim on [`LargeCalls`]. Dropping it lets the next large call go on.
pub(crate) struct Allowance<'a> {
    large_calls: &'a LargeCalls,
    turn: OnceCell<MutexGuard<'a, ()>>,
}

impl LargeCalls {
    pub(crate) fn allowance(&self) -> Allowance<'_> {
        Allowance {
            large_calls: self,
            turn: OnceCell::new(),
        }
    }
}

impl Allowance<'_> {
    /// Returns once the call may go on after so many steps.
    pub(crate) fn wait_for(&self, steps: usize) {
        if steps > ORDINARY_STEPS {
            let turns = &self.large_calls.0;
            self.turn
                .get_or_init(|| turns.lock().unwrap_or_else(PoisonError::into_inner));
        }
    }
}

#[test]
fn a_large_call_keeps_out_other_large_calls_but_no_ordinary_one() {
    let large_calls = LargeCalls::default();
    let is_free = || large_calls.0.try_lock().is_ok();
    let large = large_calls.allowance();
    large.wait_for(ORDINARY_STEPS);
    assert!(is_free());
    large.wait_for(ORDINARY_STEPS + 1);
    large.wait_for(ORDINARY_STEPS + 2);
    large_calls.allowance().wait_for(ORDINARY_STEPS);
    assert!(!is_free());
    drop(large);
    assert!(is_free());
}
