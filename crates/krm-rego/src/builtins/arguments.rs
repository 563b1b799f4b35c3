//! How a built-in reads its arguments, and says that it has no value.

use std::ops::Index;

use num_bigint::BigInt;

use super::Environment;
use crate::error::{Error, Result};
use crate::value::{Number, Object, Set, Value};

pub(super) type Outcome<T = Value> = Result<T, Failure>;

pub(super) enum Failure {
    /// An argument is bad, so the statement does not hold. OPA does the same.
    Undefined,
    /// OPA might have a value that we cannot give, so the evaluation fails.
    Error(Error),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

/// Turns the lack of a value into [`Failure::Undefined`].
pub(super) trait Defined<T> {
    fn defined(self) -> Outcome<T>;
}

impl<T> Defined<T> for Option<T> {
    fn defined(self) -> Outcome<T> {
        self.ok_or(Failure::Undefined)
    }
}

/// The answer of an `is_valid` function, from the outcome of reading its argument.
pub(super) fn is_valid<T>(outcome: Outcome<T>) -> Outcome {
    match outcome {
        Ok(_) => Ok(true.into()),
        Err(Failure::Undefined) => Ok(false.into()),
        Err(error) => Err(error),
    }
}

pub(super) fn texts(values: &[Value]) -> Outcome<Vec<&str>> {
    values
        .iter()
        .map(|value| value.as_str().defined())
        .collect()
}

/// The arguments of a call. Asking for one as another type than it has makes the call undefined.
pub(super) struct Args<'a> {
    pub(super) values: &'a [Value],
    pub(super) environment: &'a Environment<'a>,
}

impl Index<usize> for Args<'_> {
    type Output = Value;

    fn index(&self, position: usize) -> &Value {
        &self.values[position]
    }
}

impl<'a> Args<'a> {
    /// For a built-in whose work can grow faster than its arguments.
    pub(super) fn spend(&self, steps: usize) -> Result<()> {
        self.environment.timer.spend(steps)
    }

    pub(super) fn text(&self, position: usize) -> Outcome<&'a str> {
        self.values[position].as_str().defined()
    }

    pub(super) fn number(&self, position: usize) -> Outcome<&'a Number> {
        self.values[position].as_number().defined()
    }

    /// A number that is written as an integer.
    pub(super) fn integer(&self, position: usize) -> Outcome<i64> {
        self.number(position)?.as_i64().defined()
    }

    /// A whole number, however it is written.
    pub(super) fn whole(&self, position: usize) -> Outcome<BigInt> {
        self.number(position)?.as_whole().defined()
    }

    pub(super) fn array(&self, position: usize) -> Outcome<&'a [Value]> {
        match &self.values[position] {
            Value::Array(items) => Ok(items),
            _ => Err(Failure::Undefined),
        }
    }

    pub(super) fn set(&self, position: usize) -> Outcome<&'a Set> {
        match &self.values[position] {
            Value::Set(members) => Ok(members),
            _ => Err(Failure::Undefined),
        }
    }

    /// An array or a set.
    pub(super) fn list(&self, position: usize) -> Outcome<&'a [Value]> {
        self.values[position].as_list().defined()
    }

    pub(super) fn object(&self, position: usize) -> Outcome<&'a Object> {
        self.values[position].as_object().defined()
    }
}
