//! A cache of regular expressions, since a policy uses the same few for every resource.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use krm_gocompat::{PatternError, Regex};

/// Patterns that come from resources can all differ, so a full cache starts afresh.
const CAPACITY: usize = 1_000;

thread_local! {
    static COMPILED: RefCell<HashMap<String, Rc<Regex>>> = RefCell::default();
}

/// Compiles a pattern in Go's syntax, or finds it in this thread's cache.
pub fn cached_regex(pattern: &str) -> Result<Rc<Regex>, PatternError> {
    COMPILED.with_borrow_mut(|compiled| {
        if let Some(regex) = compiled.get(pattern) {
            return Ok(Rc::clone(regex));
        }
        let regex = Rc::new(krm_gocompat::regex(pattern)?);
        if compiled.len() == CAPACITY {
            compiled.clear();
        }
        compiled.insert(pattern.to_owned(), Rc::clone(&regex));
        Ok(regex)
    })
}
