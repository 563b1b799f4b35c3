//! From text to a syntax tree.

mod parser;
mod rules;
mod scanner;
mod statements;
mod strings;
mod terms;
pub(crate) mod tree;

use self::parser::Parser;
use crate::error::{Error, Place, Result};
use crate::limits::MAX_MODULE_BYTES;

/// A version of the language.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Version {
    /// `if`, `in`, `contains` and `every` are keywords only if they are imported.
    V0,
    /// They are always keywords, a body needs `if`, and the deprecated built-ins are gone.
    V1,
}

/// One file of Rego.
pub struct Module {
    number: usize,
    pub(crate) version: Version,
    pub(crate) package: Vec<String>,
    pub(crate) imports: Vec<Import>,
    pub(crate) rules: Vec<tree::Rule>,
    data_uses: Vec<DataUse>,
}

/// An `import`.
pub struct Import {
    /// Where it stands.
    pub place: Place,
    /// What it imports, such as `["data", "lib", "images"]`.
    pub path: Vec<String>,
    /// The name that it gives to that.
    pub name: String,
}

/// A place in a rule where `data` is written.
pub struct DataUse {
    /// Where it stands.
    pub place: Place,
    /// The key that follows, if that is a constant string.
    pub key: Option<String>,
}

impl Module {
    /// Parses `text`. The place of each error in this module will have this `number`.
    pub fn parse(number: usize, text: &str, version: Version) -> Result<Self> {
        let at_line = |line| Place {
            module: number,
            line,
        };
        if text.len() > MAX_MODULE_BYTES {
            return Err(Error::limit("the module is larger than the limit of 1 MiB").at(at_line(1)));
        }
        if let Some((before, _)) = text.split_once('\0') {
            let place = at_line(before.split('\n').count());
            return Err(Error::invalid("a NUL character is not allowed").at(place));
        }
        let mut parser = Parser::new(number, text, version);
        parser.module().map_err(|error| parser.most_telling(error))
    }

    /// The place of a fault that belongs to no rule.
    pub(crate) fn start(&self) -> Place {
        Place {
            module: self.number,
            line: 1,
        }
    }

    /// The parts of the name of its package.
    pub fn package(&self) -> &[String] {
        &self.package
    }

    /// Its imports.
    pub fn imports(&self) -> &[Import] {
        &self.imports
    }

    /// Each place where a rule names `data`.
    pub fn data_uses(&self) -> &[DataUse] {
        &self.data_uses
    }

    /// Whether the head of a rule starts with `name`.
    pub fn has_rule(&self, name: &str) -> bool {
        self.rules.iter().any(|rule| rule.name == name)
    }
}
