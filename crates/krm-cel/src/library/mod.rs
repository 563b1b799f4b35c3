//! The functions that expressions can call: those of the `cel` crate, and what Kubernetes adds.

mod arguments;
mod collections;
pub(crate) mod formats;
pub(crate) mod guards;
mod network;
mod printing;
mod quantity;
mod regex;
mod special;
mod url;
mod version;

use std::sync::{Arc, LazyLock};

use cel::common::functions::Function;
use cel::common::types::{DYN_TYPE, Type};
use cel::{DeclarationError, Env};

pub(crate) use self::special::Special;
use crate::types::is_among;

/// Which functions an expression may call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dialect {
    /// For `when`. kpt does not have the libraries of Kubernetes.
    Kpt,
    Kubernetes,
}

/// A function that we add. Each checks the types of its own arguments.
struct Definition {
    name: &'static str,
    is_method: bool,
    /// Not counting the receiver of a method.
    argument_count: usize,
    run: Function,
}

const fn function(name: &'static str, argument_count: usize, run: Function) -> Definition {
    Definition {
        name,
        is_method: false,
        argument_count,
        run,
    }
}

const fn method(name: &'static str, argument_count: usize, run: Function) -> Definition {
    Definition {
        is_method: true,
        ..function(name, argument_count, run)
    }
}

const IN_BOTH_DIALECTS: &[&[Definition]] = &[
    collections::OPTIONALS,
    collections::SETS,
    guards::FUNCTIONS,
    regex::MATCHES,
];

const IN_KUBERNETES: &[&[Definition]] = &[
    collections::LISTS,
    formats::FUNCTIONS,
    network::FUNCTIONS,
    printing::FUNCTIONS,
    quantity::FUNCTIONS,
    regex::FIND,
    special::FUNCTIONS,
    url::FUNCTIONS,
    version::FUNCTIONS,
];

/// What the `cel` crate brings, by the number of arguments. It has no way to list them.
const CRATE_FUNCTIONS: &[&str] = &[
    "optional.none",
    "bool bytes double duration dyn int lists.range optional.of optional.ofNonZeroValue size \
     string strings.quote timestamp type uint",
];
const CRATE_METHODS: &[&str] = &[
    "distinct flatten getDate getDayOfMonth getDayOfWeek getDayOfYear getFullYear getHours \
     getMilliseconds getMinutes getMonth getSeconds hasValue join lowerAscii reverse size sort \
     trim upperAscii value",
    "charAt contains endsWith flatten format getDate getDayOfMonth getDayOfWeek getDayOfYear \
     getFullYear getHours getMilliseconds getMinutes getMonth getSeconds indexOf join \
     lastIndexOf or orValue split startsWith substring",
    "indexOf lastIndexOf replace slice split substring",
    "replace",
];

/// The methods of `authorizer`. An expression may name them, but it fails if it gets there.
const AUTHORIZER_METHODS: &[&str] = &[
    "allowed error errored reason",
    "check fieldSelector group labelSelector name namespace path resource subresource",
    "serviceAccount",
];

pub(crate) fn is_authorizer_method(name: &str, argument_count: usize) -> bool {
    is_listed(AUTHORIZER_METHODS, name, argument_count)
}

pub(crate) fn has_function(dialect: Dialect, name: &str, argument_count: usize) -> bool {
    is_listed(CRATE_FUNCTIONS, name, argument_count)
        || is_ours(dialect, name, false, argument_count)
}

pub(crate) fn has_method(dialect: Dialect, name: &str, argument_count: usize) -> bool {
    is_listed(CRATE_METHODS, name, argument_count) || is_ours(dialect, name, true, argument_count)
}

fn is_listed(table: &[&str], name: &str, argument_count: usize) -> bool {
    let names = table.get(argument_count);
    names.is_some_and(|names| is_among(names, name))
}

fn is_ours(dialect: Dialect, name: &str, is_method: bool, argument_count: usize) -> bool {
    definitions(dialect).any(|known| {
        (known.name, known.is_method, known.argument_count) == (name, is_method, argument_count)
    })
}

fn definitions(dialect: Dialect) -> impl Iterator<Item = &'static Definition> {
    let more = match dialect {
        Dialect::Kpt => &[],
        Dialect::Kubernetes => IN_KUBERNETES,
    };
    IN_BOTH_DIALECTS.iter().chain(more).copied().flatten()
}

/// The interpreter's environment, with the functions of both dialects.
pub(crate) fn environment() -> Arc<Env> {
    static ENVIRONMENT: LazyLock<Arc<Env>> =
        LazyLock::new(|| Arc::new(build().expect("no function is declared twice")));
    Arc::clone(&ENVIRONMENT)
}

fn build() -> Result<Env, DeclarationError> {
    let mut env = Env::stdlib();
    env.add_extension(cel::extensions::strings)?;
    env.add_extension(cel::extensions::lists)?;
    // The first overload that fits is called, so ours get only what the crate's do not take.
    for definition in definitions(Dialect::Kubernetes) {
        let (name, run, count) = (definition.name, definition.run, definition.argument_count);
        let id = format!("{name}/{}/{count}", definition.is_method);
        let arguments: Vec<Type> = (0..count).map(|_| DYN_TYPE).collect();
        if definition.is_method {
            env.add_member_overload(name, &id, DYN_TYPE, arguments, run)?;
        } else {
            env.add_overload(name, &id, arguments, run)?;
        }
    }
    Ok(env)
}
