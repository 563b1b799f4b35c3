//! Parsed programs. The same source comes with every reconcile.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

use hcl_compose::{Fatal, Program};

const MAX_PROGRAMS: usize = 256;
/// Of source. The trees take some tens of times as much.
const MAX_BYTES: usize = 4 << 20;

/// The most recently used first.
#[derive(Default)]
pub(crate) struct Programs(Mutex<VecDeque<(String, Arc<Program>)>>);

impl Programs {
    pub(crate) fn get(&self, source: &str) -> Result<Arc<Program>, Fatal> {
        let lock = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut known = lock();
        if let Some(entry) = known
            .iter()
            .position(|(own, _)| own == source)
            .and_then(|position| known.remove(position))
        {
            return Ok(Arc::clone(&known.push_front_mut(entry).1));
        }
        drop(known);
        let program = Arc::new(Program::from_txtar(source)?);
        let mut known = lock();
        known.retain(|(own, _)| own != source);
        known.push_front((source.to_owned(), Arc::clone(&program)));
        while known.len() > MAX_PROGRAMS
            || known.iter().map(|(own, _)| own.len()).sum::<usize>() > MAX_BYTES
        {
            known.pop_back();
        }
        Ok(program)
    }
}

#[test]
fn the_least_recently_used_goes() {
    let (programs, source) = (Programs::default(), |n| format!("-- {n}.hcl --\n"));
    let [first, second] = [0, 1].map(|n| programs.get(&source(n)).unwrap());
    for n in 2..=MAX_PROGRAMS {
        assert!(Arc::ptr_eq(&programs.get(&source(0)).unwrap(), &first));
        programs.get(&source(n)).unwrap();
    }
    assert!(!Arc::ptr_eq(&programs.get(&source(1)).unwrap(), &second));
}
