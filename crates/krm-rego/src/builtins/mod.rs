//! The built-in functions. Each file has a table of their names, types and code.

mod arguments;
mod collections;
mod deprecated;
mod encoding;
mod glob;
mod glob_overlap;
mod graphs;
mod json;
mod json_patch;
mod networks;
mod numbers;
mod objects;
mod operators;
mod regex;
mod regex_cache;
mod sprintf;
mod sprintf_verbs;
mod strings;
mod time;
mod units;
mod uuid;
mod versions;
mod yaml;
mod yaml_scalars;

use std::cell::OnceCell;

use self::arguments::{Args, Defined, Failure, Outcome};
use crate::error::Result;
use crate::limits::Timer;
use crate::types::Signature;
use crate::value::Value;

type Code = fn(&Args<'_>) -> Outcome;
/// [`Signature::parse`] reads the second column.
type Table = &'static [(&'static str, &'static str, Code)];

const TABLES: [Table; 19] = [
    operators::TABLE,
    collections::TABLE,
    strings::TABLE,
    sprintf::TABLE,
    objects::TABLE,
    numbers::TABLE,
    regex::TABLE,
    encoding::TABLE,
    glob::TABLE,
    glob_overlap::TABLE,
    graphs::TABLE,
    json::TABLE,
    json_patch::TABLE,
    networks::TABLE,
    time::TABLE,
    units::TABLE,
    uuid::TABLE,
    versions::TABLE,
    yaml::TABLE,
];

#[derive(Clone, Copy)]
pub(crate) struct Builtin {
    pub(crate) name: &'static str,
    signature: &'static str,
    code: Code,
}

impl PartialEq for Builtin {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Builtin {
    pub(crate) fn signature(&self) -> Signature {
        Signature::parse(self.signature)
    }

    /// A bad argument makes the call undefined. A limit makes it fail.
    pub(crate) fn call(
        &self,
        values: &[Value],
        environment: &Environment<'_>,
    ) -> Result<Option<Value>> {
        environment
            .timer
            .spend(values.iter().map(Value::weight).sum())?;
        match (self.code)(&Args {
            values,
            environment,
        }) {
            Ok(value) => {
                environment.timer.spend(value.weight())?;
                value.within_limits().map(Some)
            }
            Err(Failure::Undefined) => Ok(None),
            Err(Failure::Error(error)) => Err(error),
        }
    }
}

fn find_in(table: Table, wanted: &str) -> Option<Builtin> {
    let &(name, signature, code) = table.iter().find(|(name, ..)| *name == wanted)?;
    Some(Builtin {
        name,
        signature,
        code,
    })
}

pub(crate) fn find(name: &str) -> Option<Builtin> {
    TABLES.into_iter().find_map(|table| find_in(table, name))
}

/// One that only Rego v0 has.
pub(crate) fn find_deprecated(name: &str) -> Option<Builtin> {
    find_in(deprecated::TABLE, name)
}

/// What the built-ins of one evaluation share.
pub(crate) struct Environment<'a> {
    pub(crate) timer: Timer,
    print: &'a dyn Fn(&str),
    /// `time.now_ns` gives the same time throughout an evaluation.
    now: OnceCell<i64>,
}

impl<'a> Environment<'a> {
    pub(crate) fn new(timer: Timer, print: &'a dyn Fn(&str)) -> Self {
        Self {
            timer,
            print,
            now: OnceCell::new(),
        }
    }
}
