//! The error that ends a function's run.

use std::fmt;

use krm_yaml::Path;

use crate::Code;
use crate::{Finding, KubeObject, Severity};

/// The result of anything in a function that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What ends a run. It becomes a result of severity `error`, with its resource, file and field.
///
/// To report several faults and go on, use [`Results`](crate::Results).
///
/// `?` converts any standard error into this type, and this type into `anyhow::Error` or
/// `Box<dyn Error>`. Those two are not standard errors themselves, so they come back through
/// [`Error::from_boxed`].
///
/// ```
/// use krm_sdk::{Error, KubeObject};
///
/// fn port(text: &str) -> anyhow::Result<u16> {
///     let service = KubeObject::parse(text)?;
///     Ok(service.get("port")?.unwrap_or(80))
/// }
///
/// fn next_port(text: &str, step: &str) -> krm_sdk::Result<u16> {
///     Ok(port(text).map_err(Error::from_boxed)? + step.parse::<u16>()?)
/// }
///
/// assert_eq!(next_port("port: 8080", "1")?, 8081);
/// assert!(next_port("port: web", "1").is_err());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Error(Box<Finding>);

impl Error {
    /// An error with only a message. [`at`](Self::at) adds the resource and the field.
    pub fn new(message: impl Into<String>) -> Self {
        Self(Box::new(Finding::new(Severity::Error, message)))
    }

    /// Converts an `anyhow::Error` or a `Box<dyn Error>`, with its causes. If the box holds an
    /// error of this type, that error comes back with its resource and field.
    pub fn from_boxed(error: impl Into<Box<dyn std::error::Error>>) -> Self {
        match error.into().downcast::<Standard>() {
            Ok(own) => own.0,
            Err(other) => Self::from(&*other),
        }
    }

    /// An error from reading or editing the tree of `object`.
    pub fn in_object(object: &KubeObject, error: &krm_yaml::Error) -> Self {
        Self::new(error.message()).at(object, error.path())
    }

    /// An error from parsing, which keeps its [position](Finding::position) apart from its message.
    #[doc(hidden)]
    pub fn in_text(error: &krm_yaml::Error) -> Self {
        let mut own = Self::new(error.message());
        own.0.place = error.position().cloned();
        own
    }

    /// An error at the position of a value that belongs to no resource yet.
    pub(crate) fn at_node(message: impl Into<String>, node: krm_yaml::NodeRef<'_>) -> Self {
        let mut error = Self::new(message);
        error.0.place = node.position();
        error
    }

    /// An error at a line and a column of a script, which is the text of `scalar`. Both count from 1.
    /// It has the position in the file that holds the script, if the scalar was read from one.
    pub fn in_script(
        message: impl Into<String>,
        scalar: krm_yaml::NodeRef<'_>,
        line: usize,
        column: usize,
    ) -> Self {
        let mut error = Self::new(message);
        let position = scalar
            .position_inside(line, column)
            .or_else(|| scalar.position());
        error.0.place = position.filter(|position| position.source.is_some());
        error
    }

    /// An error at a line and a column of a file that is not YAML. Both count from 1.
    pub fn in_source_file(
        message: impl Into<String>,
        file: &str,
        line: usize,
        column: usize,
    ) -> Self {
        let mut error = Self::new(message);
        error.0.place = Some(krm_yaml::Position::in_file(file, line, column));
        error
    }

    /// One error with a line for each of these, if there are any.
    #[doc(hidden)]
    pub fn of_all(errors: impl IntoIterator<Item = Self>) -> Option<Self> {
        let join = |all: Self, next| all.reword(|message| format!("{message}\n{next}"));
        errors.into_iter().reduce(join)
    }

    /// Says what kind of error it is.
    #[must_use]
    #[doc(hidden)]
    pub fn with_code(mut self, code: Code) -> Self {
        self.0.code = Some(code);
        self
    }

    /// Names the resource that it is about, and its file.
    #[must_use]
    pub fn about(mut self, object: &KubeObject) -> Self {
        self.0.about(object);
        self
    }

    /// Names the resource, its file and the field.
    #[must_use]
    pub fn at(mut self, object: &KubeObject, path: impl Into<Path>) -> Self {
        self.0.at(object, path);
        self
    }

    /// Puts what was being done in front of the message.
    #[must_use]
    pub fn context(self, doing: impl fmt::Display) -> Self {
        self.reword(|message| format!("{doing}: {message}"))
    }

    /// Puts a remark in parentheses after the message.
    #[must_use]
    pub fn note(self, remark: impl fmt::Display) -> Self {
        self.reword(|message| format!("{message} ({remark})"))
    }

    /// Changes the message, and keeps what it is about.
    #[must_use]
    pub fn reword(mut self, reword: impl FnOnce(&str) -> String) -> Self {
        self.0.message = reword(&self.0.message);
        self
    }

    /// The result that reports this error, with its message, resource and field.
    pub fn finding(&self) -> &Finding {
        &self.0
    }
}

impl<E: std::error::Error> From<E> for Error {
    fn from(error: E) -> Self {
        let causes = std::iter::successors(error.source(), |cause| cause.source());
        Self::new(causes.fold(error.to_string(), |message, cause| {
            format!("{message}: {cause}")
        }))
    }
}

impl From<Finding> for Error {
    fn from(mut finding: Finding) -> Self {
        finding.severity = Severity::Error;
        Self(Box::new(finding))
    }
}

impl From<Error> for Finding {
    fn from(error: Error) -> Self {
        *error.0
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.describe(f)
    }
}

/// An [`Error`] as a standard error. `Error` cannot implement that trait itself, because its
/// conversion from every standard error would then include a second conversion from itself.
#[derive(Debug)]
struct Standard(Error);

impl fmt::Display for Standard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl std::error::Error for Standard {}

impl From<Error> for Box<dyn std::error::Error> {
    fn from(error: Error) -> Self {
        Box::new(Standard(error))
    }
}

impl From<Error> for Box<dyn std::error::Error + Send + Sync> {
    fn from(error: Error) -> Self {
        Box::new(Standard(error))
    }
}

impl From<Error> for anyhow::Error {
    fn from(error: Error) -> Self {
        Self::new(Standard(error))
    }
}
