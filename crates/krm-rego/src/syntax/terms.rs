//! Parses terms: operators, references, calls, collections and comprehensions.

use super::DataUse;
use super::parser::Parser;
use super::scanner::Gap;
use super::tree::{Collection, Statement, Term};
use crate::error::Result;
use crate::value::{Number, Value};

const MEMBERSHIP: u8 = 0;
/// The symbol, the built-in, and how tightly it binds. Of two with one start, the longer is first.
const OPERATORS: [(&str, &str, u8); 13] = [
    ("==", "equal", 1),
    ("!=", "neq", 1),
    ("<=", "lte", 1),
    (">=", "gte", 1),
    ("<", "lt", 1),
    (">", "gt", 1),
    ("|", "or", 2),
    ("&", "and", 3),
    ("+", "plus", 4),
    ("-", "minus", 4),
    ("*", "mul", 5),
    ("/", "div", 5),
    ("%", "rem", 5),
];

impl Parser<'_> {
    pub(super) fn term(&mut self) -> Result<Term> {
        let first = self.operand()?;
        self.operators(first, MEMBERSHIP)
    }

    pub(super) fn term_without_in(&mut self) -> Result<Term> {
        let first = self.operand()?;
        self.operators(first, MEMBERSHIP + 1)
    }

    /// For places where a comma has no other meaning, so that `key, value in items` can stand.
    pub(super) fn term_or_keyed_membership(&mut self) -> Result<Term> {
        let mut first = self.term_without_in()?;
        if self.scanner.take(",") {
            let value = self.term_without_in()?;
            if !self.take_keyword("in") {
                return Err(self.expected("`in`"));
            }
            first = Term::Operator(
                "internal.member_3",
                vec![first, value, self.term_without_in()?],
            );
        }
        self.operators(first, MEMBERSHIP)
    }

    fn next_operator(&self) -> Option<(&'static str, &'static str, u8)> {
        if self.keyword() == Some("in") {
            return Some(("in", "internal.member_2", MEMBERSHIP));
        }
        OPERATORS
            .into_iter()
            .find(|(symbol, ..)| self.scanner.rest.starts_with(symbol))
    }

    /// Continues `left` with the operators that bind at least as tightly as `loosest`.
    fn operators(&mut self, mut left: Term, loosest: u8) -> Result<Term> {
        let depth = self.depth;
        while let Some((symbol, builtin, tightness)) = self.next_operator()
            && tightness >= loosest
        {
            self.descend()?;
            self.scanner.advance(symbol.len());
            let next = self.operand()?;
            left = Term::Operator(builtin, vec![left, self.operators(next, tightness + 1)?]);
        }
        self.depth = depth;
        Ok(left)
    }

    /// A term without operators, except inside brackets.
    pub(super) fn operand(&mut self) -> Result<Term> {
        self.descend()?;
        let term = match self.scanner.rest.chars().next() {
            Some('"' | '`') => Term::Scalar(self.string()?.into()),
            Some('$') => self.template_string()?,
            Some('0'..='9' | '.') => self.number("")?,
            Some('-') => self.negative()?,
            Some('(') => {
                self.expect("(")?;
                let inner = self.term_or_keyed_membership()?;
                self.expect(")")?;
                inner
            }
            Some(bracket @ ('[' | '{')) => {
                self.scanner.advance(1);
                let collection = if bracket == '[' {
                    self.array()?
                } else {
                    self.set_or_object()?
                };
                self.with_keys(collection)?
            }
            _ => self.named()?,
        };
        self.depth -= 1;
        Ok(term)
    }

    fn number(&mut self, sign: &str) -> Result<Term> {
        let digits = self.scanner.number().unwrap_or_default();
        let number = Number::parse(&format!("{sign}{digits}"))?;
        let number = number.ok_or_else(|| self.fault("this is not a valid number"))?;
        self.scanner.advance(digits.len());
        Ok(Term::Scalar(number.into()))
    }

    fn negative(&mut self) -> Result<Term> {
        self.expect("-")?;
        if self.scanner.word().is_empty() {
            return self.number("-");
        }
        Ok(Term::Operator(
            "minus",
            vec![Term::Scalar(0_i64.into()), self.named()?],
        ))
    }

    /// A term that starts with a word.
    fn named(&mut self) -> Result<Term> {
        let literal = match self.keyword() {
            Some("null") => Some(Value::Null),
            Some(word @ ("true" | "false")) => Some((word == "true").into()),
            // The built-in of this name is older than the keyword.
            Some("contains") if self.scanner.rest.starts_with("contains(") => None,
            None if !self.scanner.word().is_empty() => None,
            _ => return Err(self.expected("a value")),
        };
        let (place, name) = (self.place(), self.word()?);
        if let Some(value) = literal {
            return Ok(Term::Scalar(value));
        }
        let term = self.with_keys(Term::Name(name.to_owned()))?;
        if let Some(("data", keys)) = term.as_named() {
            let key = keys.first().and_then(Term::as_str).map(str::to_owned);
            self.data_uses.push(DataUse { place, key });
        }
        if !self.scanner.touches('(') {
            return Ok(term);
        }
        let path = term
            .as_path()
            .ok_or_else(|| self.fault("the name of a function must be constant"))?;
        let arguments = self.arguments()?;
        if path == ["set"] && arguments.is_empty() {
            return self.with_keys(Term::Set(Vec::new()));
        }
        self.with_keys(Term::Call(path, arguments))
    }

    fn with_keys(&mut self, head: Term) -> Result<Term> {
        let keys = self.keys()?;
        Ok(if keys.is_empty() {
            head
        } else {
            Term::Reference(Box::new(head), keys)
        })
    }

    /// Any number of `.name` and `[term]`.
    pub(super) fn keys(&mut self) -> Result<Vec<Term>> {
        let (mut keys, depth) = (Vec::new(), self.depth);
        while self.scanner.touches('.') || self.scanner.touches('[') {
            self.descend()?;
            if self.scanner.take("[") {
                keys.push(self.term_or_keyed_membership()?);
                self.expect("]")?;
            } else if self.scanner.take(".") && self.scanner.gap == Gap::Nothing {
                keys.push(Term::Scalar(self.word()?.into()));
            } else {
                return Err(self.fault("a name must follow the dot"));
            }
        }
        self.depth = depth;
        Ok(keys)
    }

    pub(super) fn arguments(&mut self) -> Result<Vec<Term>> {
        self.expect("(")?;
        if self.scanner.take(")") {
            return Ok(Vec::new());
        }
        let first = self.term()?;
        self.items(first, ")")
    }

    fn items(&mut self, first: Term, end: &str) -> Result<Vec<Term>> {
        let mut items = vec![first];
        while self.has_more_items(end)? {
            items.push(self.term()?);
        }
        Ok(items)
    }

    /// Passes the comma or the closing bracket after an item, or both.
    fn has_more_items(&mut self, end: &str) -> Result<bool> {
        let has_comma = self.scanner.take(",");
        if self.scanner.take(end) {
            return Ok(false);
        }
        if has_comma {
            Ok(true)
        } else {
            Err(self.expected(&format!("`,` or `{end}`")))
        }
    }

    /// A `|` after the first item starts a body if one can be read, and is otherwise a union.
    fn comprehension_body(&mut self, end: &str) -> Result<Option<Vec<Statement>>> {
        if !self.scanner.rest.starts_with('|') {
            return Ok(None);
        }
        self.attempt(|parser| {
            parser.expect("|")?;
            parser.statements(end)
        })
    }

    fn array(&mut self) -> Result<Term> {
        if self.scanner.take("]") {
            return Ok(Term::Array(Vec::new()));
        }
        let first = self.operand()?;
        if let Some(body) = self.comprehension_body("]")? {
            return Ok(Term::Comprehension(Collection::Array, vec![first], body));
        }
        let first = self.operators(first, MEMBERSHIP)?;
        self.items(first, "]").map(Term::Array)
    }

    fn set_or_object(&mut self) -> Result<Term> {
        if self.scanner.take("}") {
            return Ok(Term::Object(Vec::new()));
        }
        let first = self.operand()?;
        if let Some(body) = self.comprehension_body("}")? {
            return Ok(Term::Comprehension(Collection::Set, vec![first], body));
        }
        let first = self.operators(first, MEMBERSHIP)?;
        if self.scanner.rest.starts_with(":=") || !self.scanner.take(":") {
            return self.items(first, "}").map(Term::Set);
        }
        let value = self.operand()?;
        if let Some(body) = self.comprehension_body("}")? {
            return Ok(Term::Comprehension(
                Collection::Object,
                vec![first, value],
                body,
            ));
        }
        let mut parts = vec![first, self.operators(value, MEMBERSHIP)?];
        while self.has_more_items("}")? {
            parts.push(self.term()?);
            self.expect(":")?;
            parts.push(self.term()?);
        }
        Ok(Term::Object(parts))
    }
}
