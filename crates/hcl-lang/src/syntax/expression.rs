//! The grammar of expressions.

use super::lexer::{Kind, Token};
use super::parser::{Parsed, Parser};
use super::{Access, Expression, For, Form, Step};
use crate::{Diagnostic, Number, Span, Text, Value};

/// From the loosest to the tightest.
const OPERATORS: [&[&str]; 6] = [
    &["||"],
    &["&&"],
    &["==", "!="],
    &["<", "<=", ">", ">="],
    &["+", "-"],
    &["*", "/", "%"],
];

const INVALID_FOR: &str = "Invalid 'for' expression";

impl Form {
    pub(super) fn at(self, span: Span) -> Expression {
        Expression { span, form: self }
    }
}

impl<'a> Parser<'a> {
    pub(super) fn expression(&mut self) -> Parsed<Expression> {
        self.nested(|parser| {
            let condition = parser.binary(0)?;
            if parser.take("?").is_none() {
                return Ok(condition);
            }
            let when_true = parser.expression()?;
            parser.expect(":", "Missing false expression in conditional")?;
            let when_false = parser.expression()?;
            let span = condition.span.to(when_false.span);
            Ok(Form::Conditional(Box::new([condition, when_true, when_false])).at(span))
        })
    }

    fn binary(&mut self, level: usize) -> Parsed<Expression> {
        let Some(operators) = OPERATORS.get(level) else {
            return self.unary();
        };
        let (first, mut rest) = (self.binary(level + 1)?, Vec::new());
        while let Some(&operator) = operators
            .iter()
            .find(|operator| self.take(operator).is_some())
        {
            rest.push((operator, self.binary(level + 1)?));
        }
        Ok(
            match rest.last().map(|(_, last)| first.span.to(last.span)) {
                Some(span) => Form::Binary(Box::new(first), rest).at(span),
                None => first,
            },
        )
    }

    fn unary(&mut self) -> Parsed<Expression> {
        if let Some(operator) = self.take("-").or_else(|| self.take("!")) {
            let operand = Box::new(self.nested(Self::unary)?);
            let span = operator.span.to(operand.span);
            return Ok(if operator.is("-") {
                Form::Negate(operand)
            } else {
                Form::Not(operand)
            }
            .at(span));
        }
        let (base, steps) = (self.primary()?, self.steps()?);
        Ok(match steps.last().map(|last| base.span.to(last.span)) {
            Some(span) => Form::Traverse(Box::new(base), steps).at(span),
            None => base,
        })
    }

    fn steps(&mut self) -> Parsed<Vec<Step>> {
        let (mut steps, mut in_attribute_splat) = (Vec::<Step>::new(), false);
        loop {
            if let Some(opening) = self.take("[") {
                let index = self.with_newlines(false, |parser| {
                    let index = if parser.take("*").is_some() {
                        None
                    } else {
                        Some(parser.expression()?)
                    };
                    Ok((
                        index,
                        parser.expect("]", "Missing close bracket on index")?.span,
                    ))
                });
                let (index, closing) = index?;
                let each = if index.is_none() {
                    self.nested(Self::steps)?
                } else {
                    Vec::new()
                };
                let span = opening
                    .span
                    .to(each.last().map_or(closing, |last| last.span));
                steps.push(Step {
                    span,
                    access: index.map_or(Access::Splat(each), Access::Index),
                });
                in_attribute_splat = false;
            } else if let Some(dot) = self.take(".") {
                let step = self.after_dot(dot.span)?;
                let is_splat = matches!(step.access, Access::Splat(_));
                match steps.last_mut().filter(|_| in_attribute_splat) {
                    Some(_) if is_splat => {
                        return Err(Diagnostic::new(
                            step.span,
                            "Nested splat expression not allowed",
                            "Write the first as [*].",
                        ));
                    }
                    Some(Step {
                        span,
                        access: Access::Splat(each),
                    }) => {
                        *span = span.to(step.span);
                        each.push(step);
                    }
                    _ => steps.push(step),
                }
                in_attribute_splat |= is_splat;
            } else {
                return Ok(steps);
            }
        }
    }

    fn after_dot(&mut self, dot: Span) -> Parsed<Step> {
        let token = self.peek();
        let access = match token.kind {
            Kind::Name => Access::Attribute(token.text.into()),
            Kind::Number if !token.text.contains('.') => Access::Index(number(token)?),
            Kind::Number => {
                return Err(Diagnostic::new(
                    token.span,
                    "Invalid legacy index syntax",
                    "Write two indexes as [0][1].",
                ));
            }
            _ if token.is("*") => Access::Splat(Vec::new()),
            _ => return Err(self.unexpected("Invalid attribute name", "a name after the dot")),
        };
        Ok(Step {
            span: dot.to(self.advance().span),
            access,
        })
    }

    fn primary(&mut self) -> Parsed<Expression> {
        let token = self.peek();
        match (token.kind, token.text) {
            (Kind::Number, _) => number(self.advance()),
            (Kind::TemplateStart, _) => self.template(),
            (Kind::Name, _) => self.name_or_call(),
            (Kind::Symbol, "(" | "[" | "{") => {
                self.advance();
                let (form, closing) = self.with_newlines(false, |parser| match token.text {
                    "(" => Ok((
                        Form::Wrapped(Box::new(parser.expression()?)),
                        parser.expect(")", "Unbalanced parentheses")?,
                    )),
                    _ if parser.take("for").is_some() => parser.for_expression(token.is("{")),
                    "[" => parser
                        .list("]")
                        .map(|(items, _, closing)| (Form::Tuple(items), closing)),
                    _ => parser.with_newlines(true, Self::object),
                })?;
                Ok(form.at(token.span.to(closing.span)))
            }
            _ => Err(self.unexpected("Invalid expression", "the start of an expression")),
        }
    }

    fn name_or_call(&mut self) -> Parsed<Expression> {
        let first = self.advance();
        let mut name = first.text.to_owned();
        while self.take("::").is_some() {
            name.extend(["::", self.name("Missing function name")?.text]);
        }
        if name == first.text && !self.peek().is("(") {
            let form = match first.text {
                "null" => Form::Literal(Value::NULL),
                "true" | "false" => Form::Literal(first.is("true").into()),
                _ => Form::Variable(name.into()),
            };
            return Ok(form.at(first.span));
        }
        self.expect("(", "Missing open parenthesis")?;
        let (arguments, expands_last, closing) =
            self.with_newlines(false, |parser| parser.list(")"))?;
        Ok(Form::Call {
            name: name.into(),
            arguments,
            expands_last,
        }
        .at(first.span.to(closing.span)))
    }

    /// The items, whether the last has `...`, and the closing bracket.
    fn list(&mut self, closing: &str) -> Parsed<(Vec<Expression>, bool, Token<'a>)> {
        let (mut items, mut expands) = (Vec::new(), false);
        while !self.peek().is(closing) {
            items.push(self.expression()?);
            expands = closing == ")" && self.take("...").is_some();
            if expands || self.take(",").is_none() {
                break;
            }
        }
        let closing = self.take(closing).ok_or_else(|| {
            self.unexpected("Missing item separator", &format!("`,` or `{closing}`"))
        })?;
        Ok((items, expands, closing))
    }

    fn object(&mut self) -> Parsed<(Form, Token<'a>)> {
        let mut entries = Vec::new();
        loop {
            while self.take_kind(Kind::Newline).is_some() {}
            if let Some(closing) = self.take("}") {
                return Ok((Form::Object(entries), closing));
            }
            let (first, mut key) = (self.peek(), self.expression()?);
            if first.kind == Kind::Name && key.span == first.span {
                key.form = Form::Literal(first.text.into());
            } else if key
                .references()
                .first()
                .is_some_and(|reference| reference.span() == key.span)
            {
                key.form = Form::AmbiguousKey;
            }
            self.take(":")
                .map_or_else(|| self.expect("=", "Missing key/value separator"), Ok)?;
            entries.push((key, self.expression()?));
            if self.take(",").is_none() && self.peek().kind != Kind::Newline && !self.peek().is("}")
            {
                return Err(self.unexpected(
                    "Missing attribute separator",
                    "`,`, `}` or the end of the line",
                ));
            }
        }
    }

    /// What follows the word `for`: `key, value in collection`.
    pub(super) fn for_header(&mut self) -> Parsed<(Option<Text>, Text, Expression)> {
        let first = Text::from(self.name(INVALID_FOR)?.text);
        let second = self.take(",").map(|_| self.name(INVALID_FOR)).transpose()?;
        self.expect("in", INVALID_FOR)?;
        let collection = self.expression()?;
        Ok(match second {
            Some(second) => (Some(first), second.text.into(), collection),
            None => (None, first, collection),
        })
    }

    fn for_expression(&mut self, makes_object: bool) -> Parsed<(Form, Token<'a>)> {
        let (key_name, value_name, collection) = self.for_header()?;
        self.expect(":", INVALID_FOR)?;
        let mut key = None;
        if makes_object {
            key = Some(self.expression()?);
            self.expect("=>", INVALID_FOR)?;
        }
        let value = self.expression()?;
        let groups = makes_object && self.take("...").is_some();
        let condition = self.take("if").map(|_| self.expression()).transpose()?;
        let closing = self.expect(if makes_object { "}" } else { "]" }, INVALID_FOR)?;
        Ok((
            Form::For(Box::new(For {
                key_name,
                value_name,
                collection,
                key,
                value,
                groups,
                condition,
            })),
            closing,
        ))
    }
}

fn number(token: Token<'_>) -> Parsed<Expression> {
    let number = Number::parse(token.text)
        .map_err(|reason| Diagnostic::new(token.span, "Invalid number literal", reason))?;
    Ok(Form::Literal(number.into()).at(token.span))
}
