//! What is wrong with a field. No message holds a value of the resource, which may be a secret.

use std::cmp::Reverse;
use std::fmt;

use krm_sdk::yaml::{Path, Step};
use serde_json::Value;

use crate::types::Types;

pub(crate) const COMPLEX_KEY: &str = "a key must be a scalar";
pub(crate) const SEVERAL_MATCH: &str = "matches more than one of the alternatives of oneOf";
pub(crate) const FORBIDDEN: &str = "matches the schema under 'not'";

/// The most of a schema's own text that a message quotes.
const MAX_QUOTED_BYTES: usize = 1000;

pub(crate) struct Fault {
    pub(crate) path: Path,
    pub(crate) problem: Problem,
}

pub(crate) enum Problem {
    Type {
        got: Types,
        want: Types,
    },
    /// Fields that the schema does not list.
    Unknown(String),
    Other(String),
}

impl Fault {
    pub(crate) fn at(path: Path, problem: impl Into<Problem>) -> Self {
        let problem = problem.into();
        Self { path, problem }
    }

    /// A fault of the resource as a whole.
    pub(crate) fn here(problem: impl Into<Problem>) -> Self {
        Self::at(Path::new(), problem)
    }

    pub(crate) fn under(self, step: Step) -> Self {
        Self::at(Path::new().with(step).join(self.path), self.problem)
    }

    /// `spec.containers.0.image`.
    pub(crate) fn dotted_path(&self) -> String {
        let steps = self.path.steps().iter().map(|step| match step {
            Step::Key(key) => key.clone(),
            Step::Index(index) => index.to_string(),
        });
        steps.collect::<Vec<_>>().join(".")
    }

    fn depth(&self) -> usize {
        self.path.steps().len()
    }
}

impl<T: Into<String>> From<T> for Problem {
    fn from(message: T) -> Self {
        Self::Other(message.into())
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Type { got, want } => write!(f, "got {got}, want {want}"),
            Self::Unknown(message) | Self::Other(message) => f.write_str(message),
        }
    }
}

pub(crate) fn missing(names: &[impl AsRef<str>]) -> String {
    match names {
        [_] => format!("missing property {}", quoted(names)),
        _ => format!("missing properties {}", quoted(names)),
    }
}

pub(crate) fn unknown(names: &mut [impl AsRef<str> + Ord]) -> Problem {
    names.sort();
    Problem::Unknown(format!(
        "additional properties {} not allowed",
        quoted(names)
    ))
}

fn quoted(names: &[impl AsRef<str>]) -> String {
    names
        .iter()
        .map(|name| format!("'{}'", name.as_ref()))
        .collect::<Vec<_>>()
        .join(", ")
}

/// A value is none of those that an `enum` lists.
pub(crate) fn not_among(options: &[Value]) -> String {
    let options: Vec<_> = options.iter().map(Value::to_string).collect();
    format!("value must be one of {}", clipped(&options.join(", ")))
}

pub(crate) fn clipped(text: &str) -> String {
    let kept = &text[..text.floor_char_boundary(MAX_QUOTED_BYTES)];
    format!("{kept}{}", if kept.len() < text.len() { "..." } else { "" })
}

/// What to report for the value at `path` when every branch of an `anyOf` or `oneOf` has faults: those of the branch
/// that got furthest into the value, which is most likely the one that its author meant.
pub(crate) fn of_alternatives(path: &Path, branches: Vec<Vec<Fault>>) -> Vec<Fault> {
    let depth = path.steps().len();
    let (mut mismatch, mut candidates) = (None, Vec::new());
    for faults in branches {
        let wrong_type = faults.iter().find_map(|fault| match fault.problem {
            Problem::Type { got, want } if fault.depth() == depth => Some((got, want)),
            _ => None,
        });
        match wrong_type {
            Some((got, want)) => {
                mismatch = Some((got, mismatch.map_or(want, |(_, others)| want | others)))
            }
            None => candidates.push(faults),
        }
    }
    if let Some((got, want)) = mismatch.filter(|_| candidates.is_empty()) {
        return vec![Fault::at(path.clone(), Problem::Type { got, want })];
    }
    let reach = |faults: &[Fault]| faults.iter().map(Fault::depth).max().unwrap_or(depth);
    if candidates.len() == 1 || candidates.iter().any(|faults| reach(faults) > depth) {
        return candidates
            .into_iter()
            .min_by_key(|faults| (Reverse(reach(faults)), faults.len()))
            .unwrap_or_default();
    }
    let describe = |faults: &Vec<Fault>| {
        let problems = faults.iter().map(|fault| fault.problem.to_string());
        problems.collect::<Vec<_>>().join(" and ")
    };
    let reasons: Vec<_> = candidates.iter().map(describe).collect();
    let reasons = clipped(&reasons.join("; or "));
    let message = format!("matches none of the alternatives: {reasons}");
    vec![Fault::at(path.clone(), message)]
}
