//! Errors, and the positions in them.

use std::fmt;

use crate::{Path, Step};

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A place in an input.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Position {
    /// The name given to [`Input::named`](crate::Input::named), usually a file's.
    pub source: Option<String>,
    /// The line, from 1.
    pub line: usize,
    /// The column in characters, from 1.
    pub column: usize,
}

impl Position {
    /// A line and a column of a file, which both count from 1.
    pub fn in_file(file: &str, line: usize, column: usize) -> Self {
        Self {
            source: Some(file.to_owned()),
            line,
            column,
        }
    }

    pub(crate) fn of(name: Option<&str>, text: &str, offset: usize) -> Self {
        let before = &text[..text.floor_char_boundary(offset)];
        let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
        Self {
            source: name.map(str::to_owned),
            line: memchr::memchr_iter(b'\n', before.as_bytes()).count() + 1,
            column: before[line_start..].chars().count() + 1,
        }
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.source {
            Some(name) => {
                // A file's name must not start a line of its own, or steer a terminal.
                let name = name.replace(char::is_control, " ");
                write!(f, "{name}:{}:{}", self.line, self.column)
            }
            None => write!(f, "line {}, column {}", self.line, self.column),
        }
    }
}

/// What went wrong, with the position and the field where they are known.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    message: String,
    position: Option<Position>,
    path: Path,
}

impl Error {
    /// An error with no position or field.
    pub fn new(message: impl Into<String>) -> Self {
        Self(Box::new(Details {
            message: message.into(),
            position: None,
            path: Path::new(),
        }))
    }

    /// The cause alone.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// Where in the input it happened. A value built by code has no position.
    pub fn position(&self) -> Option<&Position> {
        self.0.position.as_ref()
    }

    /// The field, from the node on which the call was made. Empty for that node itself, and for syntax errors.
    pub fn path(&self) -> &Path {
        &self.0.path
    }

    /// The same error as seen from further up: `parent` leads to the node on which the call was made.
    #[must_use]
    pub fn under(mut self, parent: impl Into<Path>) -> Self {
        self.0.path = parent.into().join(std::mem::take(&mut self.0.path));
        self
    }

    pub(crate) fn at(position: Position, message: impl Into<String>) -> Self {
        Self::new(message).located(|| Some(position))
    }

    pub(crate) fn under_step(self, step: impl Into<Step>) -> Self {
        self.under(Path::new().with(step))
    }

    /// Keeps an earlier position, which is the more exact one.
    pub(crate) fn located(mut self, position: impl FnOnce() -> Option<Position>) -> Self {
        if self.0.position.is_none() {
            self.0.position = position();
        }
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(position) = self.position() {
            write!(f, "{position}: ")?;
        }
        if !self.path().is_empty() {
            write!(f, "`{}`: ", self.path())?;
        }
        f.write_str(self.message())
    }
}

impl std::error::Error for Error {}
