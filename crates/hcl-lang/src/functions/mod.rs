//! The built-in functions. `try`, `can` and `invoke` are the evaluator's.

mod collections;
mod encoding;
mod format;
mod json;
mod networks;
mod numbers;
mod patterns;
mod sets;
mod signature;
mod strings;
#[cfg(test)]
mod tests;
mod time;
mod unknowns;
mod yaml_decode;
mod yaml_encode;

use std::collections::BTreeMap;
use std::sync::LazyLock;

pub use self::encoding::decode_base64;
pub use self::json::{from_json, to_json};
use self::signature::Function;
use crate::Value;

static FUNCTIONS: LazyLock<BTreeMap<&str, &Function>> = LazyLock::new(|| {
    let tables = [
        collections::TABLE,
        encoding::TABLE,
        format::TABLE,
        json::TABLE,
        networks::TABLE,
        numbers::TABLE,
        patterns::TABLE,
        sets::TABLE,
        strings::TABLE,
        time::TABLE,
        yaml_decode::TABLE,
        yaml_encode::TABLE,
    ];
    tables
        .into_iter()
        .flatten()
        .map(|function| (function.name, function))
        .collect()
});

/// Why a call failed. No text quotes an argument, since that may be a secret.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CallError {
    /// No function has the name.
    Undefined,
    /// There are too few or too many arguments.
    Arity(String),
    /// An argument, counted from 0, is unfit.
    Argument(usize, String),
    /// The function could not give a result.
    Failed(String),
    /// The result would pass [`MAX_WEIGHT`](crate::limits::MAX_WEIGHT), or take too many steps. No program can
    /// catch this.
    TooLarge,
}

/// The names, in order.
pub fn names() -> impl Iterator<Item = &'static str> {
    FUNCTIONS.keys().copied()
}

/// Checks and converts the arguments, and calls a function.
pub fn call(name: &str, arguments: &[Value]) -> Result<Value, CallError> {
    call_counting(name, arguments).0
}

/// As [`call`], with the steps that it took beyond reading the arguments once.
pub(crate) fn call_counting(name: &str, arguments: &[Value]) -> (Result<Value, CallError>, usize) {
    FUNCTIONS
        .get(name)
        .map_or((Err(CallError::Undefined), 0), |function| {
            function.call(arguments)
        })
}

/// Whether there is such a function, and it takes so many arguments, if their number is known.
pub(crate) fn check_call(name: &str, count: Option<usize>) -> Result<(), CallError> {
    let function = FUNCTIONS.get(name).ok_or(CallError::Undefined)?;
    count.map_or(Ok(()), |count| function.check_arity(count))
}
