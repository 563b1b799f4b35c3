//! Evaluates a [`Program`] from the top down, with backtracking.

mod data;
mod matching;
mod objects;
mod rules;
mod scope;
mod steps;

use std::cell::Cell;
use std::time::Duration;

use self::scope::Scope;
use crate::builtins::Environment;
use crate::error::{Error, Result};
use crate::limits::{MAX_EVALUATION_DEPTH, Timer};
use crate::program::Program;
use crate::value::Value;

/// What one evaluation gets from outside.
pub struct Query<'a> {
    /// The value of `input`.
    pub input: Value,
    /// What lies under `data`, beside the rules.
    pub data: Value,
    /// The evaluation fails when it takes longer.
    pub time_limit: Duration,
    /// Is asked now and then whether the evaluation should give up.
    pub is_stopped: fn() -> bool,
    /// Gets each line of `print`.
    pub print: &'a dyn Fn(&str),
}

impl Query<'_> {
    /// A query with no data and 10 seconds, which drops what is printed.
    pub fn new(input: Value) -> Self {
        Self {
            input,
            data: Value::Null,
            time_limit: Duration::from_secs(10),
            is_stopped: || false,
            print: &|_| {},
        }
    }
}

impl Program {
    /// The value at a path under `data`, or `None` if it is undefined.
    pub fn evaluate(&self, path: &[impl AsRef<str>], query: &Query<'_>) -> Result<Option<Value>> {
        let environment = Environment::new(
            Timer::start(query.time_limit, query.is_stopped),
            query.print,
        );
        let evaluator = Evaluator {
            program: self,
            environment,
            depth: Cell::new(0),
        };
        let scope = Scope::new(
            query.input.clone().within_limits()?,
            query.data.clone().within_limits()?,
        );
        let path: Vec<Value> = path.iter().map(|part| part.as_ref().into()).collect();
        evaluator.read_data(&path, &scope)
    }
}

struct Evaluator<'a> {
    program: &'a Program,
    environment: Environment<'a>,
    depth: Cell<usize>,
}

/// Whether to look for another solution.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Search {
    More,
    Enough,
}

/// Is called with the slots of each solution.
type OnSolution<'a> = &'a mut dyn FnMut(&[Value]) -> Result<Search>;

impl Evaluator<'_> {
    fn spend(&self, steps: usize) -> Result<()> {
        self.environment.timer.spend(steps)
    }

    /// All recursion of the evaluator passes here.
    fn deeper<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let depth = self.depth.get();
        if depth >= MAX_EVALUATION_DEPTH {
            return Err(Error::limit(
                "the policy passes the limit of 2,000 nested loops, rules and calls",
            ));
        }
        self.depth.set(depth + 1);
        let outcome = work();
        self.depth.set(depth);
        outcome
    }
}
