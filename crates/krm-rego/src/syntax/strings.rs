//! Parses strings: `"quoted"`, `` `raw` ``, and either with a `$` before it as a template.

use super::parser::Parser;
use super::tree::{Collection, Statement, StatementKind, Term};
use crate::error::Result;
use crate::value::json::unescape;

impl Parser<'_> {
    pub(super) fn string(&mut self) -> Result<String> {
        let quote = self.opening_quote()?;
        let text = self.text_before(&[quote])?;
        self.scanner.advance(1);
        Ok(text)
    }

    /// Each `{term}` becomes the set of its values, so that an undefined one is an empty set.
    pub(super) fn template_string(&mut self) -> Result<Term> {
        self.scanner.pass(1);
        let quote = self.opening_quote()?;
        let mut parts = Vec::new();
        loop {
            parts.push(Term::Scalar(self.text_before(&[quote, '{'])?.into()));
            if !self.scanner.take("{") {
                self.scanner.advance(1);
                return Ok(Term::Operator(
                    "internal.template_string",
                    vec![Term::Array(parts)],
                ));
            }
            // No variable of the author's can have this name.
            let variable = || Term::Name("$".to_owned());
            let place = self.place();
            let kind = StatementKind::Assign(variable(), self.term_or_keyed_membership()?);
            let statement = Statement {
                place,
                kind,
                modifiers: self.modifiers()?,
            };
            parts.push(Term::Comprehension(
                Collection::Set,
                vec![variable()],
                vec![statement],
            ));
            if !self.scanner.rest.starts_with('}') {
                return Err(self.expected("`}`"));
            }
            self.scanner.pass(1);
        }
    }

    fn opening_quote(&mut self) -> Result<char> {
        let Some(quote @ ('"' | '`')) = self.scanner.rest.chars().next() else {
            return Err(self.expected("a string"));
        };
        self.scanner.pass(1);
        Ok(quote)
    }

    /// Reads up to the first of `ends` that is not escaped. They include the string's quote.
    fn text_before(&mut self, ends: &[char]) -> Result<String> {
        let (is_raw, is_template) = (ends.contains(&'`'), ends.contains(&'{'));
        let (mut text, mut rest) = (String::new(), self.scanner.rest);
        while !rest.starts_with(ends) {
            let next = rest.chars().next().filter(|c| is_raw || *c != '\n');
            let c = next.ok_or_else(|| self.fault("this string is not closed"))?;
            rest = &rest[c.len_utf8()..];
            text.push(match c {
                '\\' if is_template && rest.starts_with('{') => {
                    rest = &rest[1..];
                    '{'
                }
                '\\' if !is_raw => unescape(&mut rest).ok_or_else(|| {
                    self.fault("this string has an unknown escape; write `\\\\` for a backslash")
                })?,
                _ => c,
            });
        }
        self.scanner.pass(self.scanner.rest.len() - rest.len());
        Ok(text)
    }
}
