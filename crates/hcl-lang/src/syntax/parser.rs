//! The parser's cursor, and the grammar of bodies.

use std::collections::HashSet;

use super::lexer::{Kind, Token, tokenize};
use super::{Attribute, Block, Body, Form};
use crate::limits::MAX_DEPTH;
use crate::source::FileNumber;
use crate::{Diagnostic, Span, Text, Value};

pub(super) type Parsed<T> = Result<T, Diagnostic>;

pub(super) struct Parser<'a> {
    tokens: Vec<Token<'a>>,
    next: usize,
    sees_newlines: bool,
    depth: usize,
}

pub(crate) fn parse(file: FileNumber, source: &str) -> Parsed<Body> {
    let mut tokens = tokenize(file, source)?;
    tokens.retain(|token| token.kind != Kind::Comment);
    tokens.dedup_by(|next, last| next.kind == Kind::Newline && last.kind == Kind::Newline);
    Parser {
        tokens,
        next: 0,
        sees_newlines: true,
        depth: 0,
    }
    .body(None)
}

impl<'a> Parser<'a> {
    fn position(&self) -> usize {
        let skipped = self.tokens[self.next..]
            .iter()
            .take_while(|token| !self.sees_newlines && token.kind == Kind::Newline);
        self.next + skipped.count()
    }

    pub(super) fn peek(&self) -> Token<'a> {
        self.tokens[self.position()]
    }

    pub(super) fn advance(&mut self) -> Token<'a> {
        let position = self.position();
        self.next = (position + 1).min(self.tokens.len() - 1);
        self.tokens[position]
    }

    pub(super) fn take(&mut self, text: &str) -> Option<Token<'a>> {
        self.peek().is(text).then(|| self.advance())
    }

    pub(super) fn take_kind(&mut self, kind: Kind) -> Option<Token<'a>> {
        (self.peek().kind == kind).then(|| self.advance())
    }

    pub(super) fn expect(&mut self, text: &str, summary: &str) -> Parsed<Token<'a>> {
        self.take(text)
            .ok_or_else(|| self.unexpected(summary, &format!("`{text}`")))
    }

    pub(super) fn name(&mut self, summary: &str) -> Parsed<Token<'a>> {
        self.take_kind(Kind::Name)
            .ok_or_else(|| self.unexpected(summary, "a name"))
    }

    pub(super) fn unexpected(&self, summary: &str, expected: &str) -> Diagnostic {
        let token = self.peek();
        let found = match token.kind {
            Kind::End => "the end of the file".to_owned(),
            Kind::Newline => "the end of the line".to_owned(),
            Kind::TemplateStart => "a string".to_owned(),
            _ => format!("`{}`", token.text),
        };
        Diagnostic::new(
            token.span,
            summary,
            format!("Expected {expected}, but found {found}."),
        )
    }

    /// Parses something that may hold more of its kind.
    pub(super) fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == MAX_DEPTH {
            return Err(Diagnostic::new(
                self.peek().span,
                "Nesting too deep",
                format!("The limit is {MAX_DEPTH} levels."),
            ));
        }
        self.depth += 1;
        parse(self).inspect(|_| self.depth -= 1)
    }

    pub(super) fn with_newlines<T>(
        &mut self,
        sees_newlines: bool,
        parse: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = std::mem::replace(&mut self.sees_newlines, sees_newlines);
        let parsed = parse(self);
        self.sees_newlines = outer;
        parsed
    }

    /// Up to and with the brace that closes `opening`, or else the end of the file.
    fn body(&mut self, opening: Option<Span>) -> Parsed<Body> {
        let (mut body, mut names) = (Body::default(), HashSet::new());
        loop {
            while self.take_kind(Kind::Newline).is_some() {}
            match (opening, self.peek().kind) {
                (None, Kind::End) => return Ok(body),
                (Some(opening), Kind::End) => {
                    return Err(Diagnostic::new(
                        opening,
                        "Unclosed configuration block",
                        "This brace is never closed.",
                    ));
                }
                (Some(_), _) if self.take("}").is_some() => return Ok(body),
                _ => {}
            }
            let name = self.name("Argument or block definition required")?;
            if !self.peek().is("=") {
                body.blocks.push(self.block(name)?);
            } else if names.insert(name.text) {
                body.attributes.push(self.attribute(name)?);
            } else {
                return Err(Diagnostic::new(
                    name.span,
                    "Attribute redefined",
                    format!("\"{}\" is already set in this block.", name.text),
                ));
            }
            if !matches!(self.peek().kind, Kind::Newline | Kind::End) {
                return Err(self.unexpected(
                    "Missing newline after argument or block",
                    "the end of the line",
                ));
            }
        }
    }

    fn attribute(&mut self, name: Token<'a>) -> Parsed<Attribute> {
        self.expect("=", "Argument definition required")?;
        Ok(Attribute {
            name: name.text.into(),
            name_span: name.span,
            value: self.expression()?,
        })
    }

    fn block(&mut self, kind: Token<'a>) -> Parsed<Block> {
        let mut labels = Vec::new();
        while !self.peek().is("{") {
            labels.push(self.label()?);
        }
        let opening = self.advance().span;
        let body = if self.peek().kind == Kind::Name {
            let name = self.advance();
            let attributes = vec![self.attribute(name)?];
            self.expect("}", "Invalid single-argument block definition")?;
            Body {
                attributes,
                blocks: Vec::new(),
            }
        } else {
            self.nested(|parser| parser.body(Some(opening)))?
        };
        Ok(Block {
            kind: kind.text.into(),
            kind_span: kind.span,
            labels,
            body,
        })
    }

    fn label(&mut self) -> Parsed<Text> {
        let token = self.peek();
        match (token.kind, token.text) {
            (Kind::Name, _) => Ok(self.advance().text.into()),
            (Kind::TemplateStart, "\"") => {
                let label = self.template()?;
                let Form::Literal(Value::String(text)) = label.form else {
                    return Err(Diagnostic::new(
                        label.span,
                        "Invalid block label",
                        "A label cannot hold ${ or %{.",
                    ));
                };
                Ok(text)
            }
            _ => Err(self.unexpected("Invalid block definition", "`=`, a label or `{`")),
        }
    }
}
