//! The text of a script, and where it came from.

use std::path::{Path, PathBuf};

use krm_sdk::yaml::Node;
use krm_sdk::{Context, Error, Reach, Result};

#[derive(Clone)]
pub(crate) struct Source {
    /// How messages name it.
    pub(crate) name: String,
    pub(crate) text: String,
    pub(crate) origin: Origin,
}

#[derive(Clone)]
pub(crate) enum Origin {
    /// A field of the config.
    Field(Node),
    /// The real path of a file.
    File(PathBuf),
}

impl Source {
    pub(crate) fn new(name: String, text: &str, origin: Origin) -> Self {
        let text = text
            .trim_start_matches('\u{feff}')
            .replace("\r\n", "\n")
            .replace('\r', "\n");
        Self { name, text, origin }
    }

    /// Reads a file. A relative path starts from the package.
    pub(crate) fn read(context: &Context, path: &Path) -> Result<Self> {
        let reach = Reach::of(context)?;
        let (real, bytes) = (reach.resolve(path)?, reach.read(path)?);
        let name = Reach::shown(&real);
        let text = krm_sdk::input::text(&bytes).map_err(|error| error.context(&name))?;
        Ok(Self::new(name, &text, Origin::File(real)))
    }

    /// The path that this script means by one that it loads.
    pub(crate) fn beside(&self, path: &str) -> PathBuf {
        match &self.origin {
            Origin::File(own) => own.with_file_name("").join(path),
            Origin::Field(_) => path.into(),
        }
    }

    /// An error that points at an offset, in the file that holds the script.
    pub(crate) fn error_at(&self, offset: usize, message: String) -> Error {
        let (head, _, line) = self.line_at(offset);
        let column = head.chars().count() + 1;
        match &self.origin {
            Origin::Field(field) => Error::in_script(message, field.view(), line, column),
            Origin::File(_) => Error::in_source_file(message, &self.name, line, column),
        }
    }

    /// The text of its line before and from an offset, and the line's number.
    fn line_at(&self, offset: usize) -> (&str, &str, usize) {
        let (before, after) = self.text.split_at(self.text.floor_char_boundary(offset));
        let (head, tail) = (before.rsplit('\n').next(), after.split('\n').next());
        (
            head.unwrap_or_default(),
            tail.unwrap_or_default(),
            before.matches('\n').count() + 1,
        )
    }

    pub(crate) fn position(&self, offset: usize) -> String {
        let (head, _, line) = self.line_at(offset);
        format!("{}:{line}:{}", self.name, head.chars().count() + 1)
    }

    pub(crate) fn excerpt(&self, offset: usize) -> String {
        let (head, tail, _) = self.line_at(offset);
        let head = head[head.ceil_char_boundary(head.len().saturating_sub(100))..].trim_start();
        let line = format!("{head}{}", &tail[..tail.floor_char_boundary(100)]).replace('\t', " ");
        format!("    {line}\n    {}^", " ".repeat(head.chars().count()))
    }
}
