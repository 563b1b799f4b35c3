//! Why a policy cannot be loaded or evaluated.

use std::fmt;

/// The result of loading or evaluating.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A line of a module.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    /// The number that the module was parsed with.
    pub module: usize,
    /// The line, from 1.
    pub line: usize,
}

/// What kind of thing went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The policy is not valid, or uses something that we lack.
    Invalid,
    /// A rule, a function or a key has two values.
    Conflict,
    /// A limit was passed, so the answer is not known.
    Limit,
}

/// A fault of a policy. Its message never holds a value of the input, which may be secret.
#[derive(Clone, Debug)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    kind: ErrorKind,
    message: String,
    place: Option<Place>,
}

impl Error {
    fn new(kind: ErrorKind, message: String) -> Self {
        let place = None;
        Self(Box::new(Details {
            kind,
            message,
            place,
        }))
    }

    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Invalid, message.into())
    }

    pub(crate) fn conflict(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Conflict, message.into())
    }

    pub(crate) fn limit(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Limit, message.into())
    }

    /// The innermost place wins, so this keeps one that is set.
    pub(crate) fn at(mut self, place: Place) -> Self {
        self.0.place.get_or_insert(place);
        self
    }

    /// What kind of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// Where it went wrong.
    pub fn place(&self) -> Option<Place> {
        self.0.place
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)
    }
}

impl std::error::Error for Error {}
