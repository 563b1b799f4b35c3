//! The state of the parser: keywords, errors, limits and going back.

use super::scanner::{Gap, Scanner};
use super::{DataUse, Version};
use crate::error::{Error, ErrorKind, Place, Result};
use crate::limits::{LoadingBudget, MAX_SYNTAX_DEPTH, syntax_too_deep};

const KEYWORDS: [&str; 11] = [
    "as", "default", "else", "false", "import", "not", "null", "package", "some", "true", "with",
];
pub(super) const FUTURE_KEYWORDS: [&str; 4] = ["contains", "every", "if", "in"];

pub(super) struct Parser<'a> {
    pub(super) scanner: Scanner<'a>,
    pub(super) module_number: usize,
    pub(super) version: Version,
    pub(super) imported_keywords: Vec<&'static str>,
    pub(super) data_uses: Vec<DataUse>,
    pub(super) depth: usize,
    budget: LoadingBudget,
    /// The error of the failed attempt that came furthest, and how much text it left.
    furthest: Option<(usize, Error)>,
}

impl<'a> Parser<'a> {
    pub(super) fn new(module_number: usize, text: &'a str, version: Version) -> Self {
        Self {
            scanner: Scanner::new(text),
            module_number,
            version,
            imported_keywords: Vec::new(),
            data_uses: Vec::new(),
            depth: 0,
            budget: LoadingBudget::default(),
            furthest: None,
        }
    }

    pub(super) fn place(&self) -> Place {
        Place {
            module: self.module_number,
            line: self.scanner.line,
        }
    }

    pub(super) fn fault(&self, message: impl Into<String>) -> Error {
        Error::invalid(message).at(self.place())
    }

    pub(super) fn expected(&self, what: &str) -> Error {
        let found = match (self.scanner.word(), self.scanner.rest.chars().next()) {
            (_, None) => "the end".to_owned(),
            ("", Some(c)) => format!("`{c}`"),
            (word, _) if FUTURE_KEYWORDS.contains(&word) && !self.is_reserved(word) => {
                format!("`{word}`, which needs `import future.keywords` or Rego v1")
            }
            (word, _) => format!("`{word}`"),
        };
        self.fault(format!("expected {what}, but found {found}"))
    }

    pub(super) fn expect(&mut self, symbol: &str) -> Result<()> {
        if self.scanner.take(symbol) {
            Ok(())
        } else {
            Err(self.expected(&format!("`{symbol}`")))
        }
    }

    fn is_reserved(&self, word: &str) -> bool {
        let is_enabled = self.version == Version::V1 || self.imported_keywords.contains(&word);
        KEYWORDS.contains(&word) || (is_enabled && FUTURE_KEYWORDS.contains(&word))
    }

    /// The keyword that comes next. One that starts a reference, as in `not.a`, is only a name.
    pub(super) fn keyword(&self) -> Option<&'a str> {
        let word = self.scanner.word();
        let after = &self.scanner.rest[word.len()..];
        let may_precede_array =
            matches!(word, "contains" | "if" | "in") && self.scanner.gap != Gap::LineBreak;
        let starts_reference =
            after.starts_with('.') || (after.starts_with("[\"") && !may_precede_array);
        (self.is_reserved(word) && !starts_reference).then_some(word)
    }

    pub(super) fn take_keyword(&mut self, keyword: &str) -> bool {
        self.keyword() == Some(keyword) && self.scanner.take(keyword)
    }

    /// Any word, even a keyword.
    pub(super) fn word(&mut self) -> Result<&'a str> {
        let word = self.scanner.word();
        if word.is_empty() {
            return Err(self.expected("a name"));
        }
        self.scanner.advance(word.len());
        Ok(word)
    }

    pub(super) fn name(&mut self) -> Result<String> {
        if self.keyword().is_some() {
            return Err(self.expected("a name"));
        }
        Ok(self.word()?.to_owned())
    }

    /// Goes one level down. The caller restores `depth`.
    pub(super) fn descend(&mut self) -> Result<()> {
        self.depth += 1;
        if self.depth > MAX_SYNTAX_DEPTH {
            return Err(syntax_too_deep());
        }
        self.budget.spend(1)
    }

    /// Tries one reading of text that has two, and goes back if it does not fit.
    pub(super) fn attempt<T>(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<Option<T>> {
        let (start, depth, data_uses) = (self.scanner, self.depth, self.data_uses.len());
        let error = match read(self) {
            Ok(found) => return Ok(Some(found)),
            Err(error) if error.kind() == ErrorKind::Limit => return Err(error),
            Err(error) => error,
        };
        let left = self.scanner.rest.len();
        // Attempts inside attempts read the same text again and again.
        self.budget.spend(start.rest.len() - left)?;
        if self
            .furthest
            .as_ref()
            .is_none_or(|(least, _)| left < *least)
        {
            self.furthest = Some((left, error));
        }
        (self.scanner, self.depth) = (start, depth);
        self.data_uses.truncate(data_uses);
        Ok(None)
    }

    /// The reading that came furthest is most likely the one that the author meant.
    pub(super) fn most_telling(&mut self, last: Error) -> Error {
        match self.furthest.take() {
            Some((left, error))
                if left < self.scanner.rest.len() && last.kind() != ErrorKind::Limit =>
            {
                error
            }
            _ => last.at(self.place()),
        }
    }
}
