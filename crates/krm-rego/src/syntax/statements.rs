//! Parses the statements of a body.

use super::parser::Parser;
use super::scanner::Gap;
use super::tree::{Condition, Statement, StatementKind, Term, With};
use crate::error::Result;

impl Parser<'_> {
    /// At least one statement, and then `end`.
    pub(super) fn statements(&mut self, end: &str) -> Result<Vec<Statement>> {
        let mut statements = Vec::new();
        loop {
            statements.push(self.statement()?);
            if self.scanner.take(end) {
                return Ok(statements);
            }
            if !self.scanner.take(";") && self.scanner.gap != Gap::LineBreak {
                return Err(self.expected(&format!("a new line, `;` or `{end}`")));
            }
        }
    }

    pub(super) fn statement(&mut self) -> Result<Statement> {
        self.descend()?;
        let place = self.place();
        let kind = if self.take_keyword("some") {
            self.some()?
        } else if self.take_keyword("every") {
            self.every()?
        } else if self.take_keyword("not") {
            self.negation()?
        } else {
            self.plain_statement()?
        };
        let modifiers = self.modifiers()?;
        self.depth -= 1;
        Ok(Statement {
            place,
            kind,
            modifiers,
        })
    }

    pub(super) fn modifiers(&mut self) -> Result<Vec<With>> {
        let mut modifiers = Vec::new();
        while self.take_keyword("with") {
            let target = self.operand()?;
            if !self.take_keyword("as") {
                return Err(self.expected("`as`"));
            }
            modifiers.push(With {
                target,
                value: self.term()?,
            });
        }
        Ok(modifiers)
    }

    fn plain_statement(&mut self) -> Result<StatementKind> {
        let left = self.term_or_keyed_membership()?;
        Ok(if self.scanner.take(":=") {
            StatementKind::Assign(left, self.term_or_keyed_membership()?)
        } else if self.scanner.take("=") {
            StatementKind::Holds(Condition::Unify(left, self.term_or_keyed_membership()?))
        } else {
            StatementKind::Holds(Condition::Test(left))
        })
    }

    fn negation(&mut self) -> Result<StatementKind> {
        if self.imported_keywords.contains(&"not") {
            return self.body_or_statement().map(StatementKind::NotBody);
        }
        match self.plain_statement()? {
            StatementKind::Holds(condition) => Ok(StatementKind::Not(condition)),
            _ => Err(self.fault("an assignment cannot be negated")),
        }
    }

    fn some(&mut self) -> Result<StatementKind> {
        let mut terms = vec![self.term_without_in()?];
        while self.scanner.take(",") {
            terms.push(self.term_without_in()?);
        }
        if terms.len() <= 2
            && self.take_keyword("in")
            && let Some(value) = terms.pop()
        {
            return Ok(StatementKind::SomeIn {
                key: terms.pop(),
                value,
                collection: self.term_without_in()?,
            });
        }
        let names = terms.into_iter().map(|term| match term {
            Term::Name(name) => Ok(name),
            _ => Err(self.expected("`in`")),
        });
        names.collect::<Result<_>>().map(StatementKind::Declare)
    }

    fn every(&mut self) -> Result<StatementKind> {
        let first = self.name()?;
        let (key, value) = if self.scanner.take(",") {
            (first, self.name()?)
        } else {
            ("_".to_owned(), first)
        };
        if !self.take_keyword("in") {
            return Err(self.expected("`in`"));
        }
        let collection = self.term_without_in()?;
        self.expect("{")?;
        Ok(StatementKind::Every {
            key,
            value,
            collection,
            body: self.statements("}")?,
        })
    }
}
