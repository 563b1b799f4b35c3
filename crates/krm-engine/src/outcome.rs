//! How a call ended.

use krm_core::{Error, Results};

/// All that a host learns from a call. The values of Secrets are hidden in every text of it.
#[derive(Debug)]
#[non_exhaustive]
pub struct Report<T> {
    /// How the call ended, with the function's output if it passed.
    pub outcome: Outcome<T>,
    /// The function's results.
    pub results: Results,
    /// The function's log, or a program's stderr.
    pub log: String,
}

/// How a call ended, whichever executor ran it.
#[derive(Debug)]
pub enum Outcome<T> {
    /// The function passed, and its output is fit to use.
    Passed(T),
    /// The function failed, could not run, or its output was refused.
    Failed(Failure),
    /// The function was not run on purpose, and the resources go on unchanged.
    Skipped,
}

/// Why a call failed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Failure {
    /// The kind of failure. Branch on this, and never on a message.
    pub cause: Cause,
    /// The function's exit code, or 1 if it has none.
    pub exit_code: i32,
    /// The explanation. A function that [reported](Cause::Reported) its failure has results and a
    /// log in its place.
    pub error: Option<Error>,
}

/// The kinds of [`Failure`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cause {
    /// The function itself said that it failed, by an error result or its exit code.
    Reported,
    /// The function could not be started, or could not be given its input.
    CouldNotRun,
    /// The function ran past its time limit.
    TimedOut,
    /// The function panicked, or a signal ended it.
    Crashed,
    /// The function wrote more than the host takes.
    TooMuchOutput,
    /// The function passed, but its output would lose or damage resources.
    BadOutput,
}

impl Failure {
    /// A failure that the host explains.
    pub fn new(cause: Cause, error: Error) -> Self {
        Self {
            cause,
            exit_code: 1,
            error: Some(error),
        }
    }

    /// A failure that the results explain.
    pub fn reported(exit_code: i32) -> Self {
        Self {
            cause: Cause::Reported,
            exit_code,
            error: None,
        }
    }
}

/// An error on the way to a function means that the function could not run.
impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::new(Cause::CouldNotRun, error)
    }
}
