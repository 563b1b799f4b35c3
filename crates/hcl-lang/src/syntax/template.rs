//! The grammar of quoted strings and heredocs. White space is settled on flat pieces, and only then are they nested.

use super::lexer::{Kind, Token};
use super::parser::{Parsed, Parser};
use super::{Expression, For, Form};
use crate::{Diagnostic, Span, Text};

enum Piece {
    Literal(String),
    Interpolation(Expression),
    If(Expression),
    For(Option<Text>, Text, Expression),
    /// `else`, `endif` or `endfor`.
    Closer(&'static str),
}

type Pieces = std::vec::IntoIter<(Piece, Span)>;

impl<'a> Parser<'a> {
    pub(super) fn template(&mut self) -> Parsed<Expression> {
        let opening = self.advance();
        let (mut pieces, mut trims_next) = (Vec::<(Piece, Span)>::new(), false);
        let closing = loop {
            let token = self.advance();
            match token.kind {
                Kind::Literal => {
                    let mut text = decode(token, opening.text == "\"")?;
                    if std::mem::take(&mut trims_next) {
                        text = text.trim_start().to_owned();
                    }
                    pieces.push((Piece::Literal(text), token.span));
                }
                Kind::SequenceStart => {
                    if let (true, Some((Piece::Literal(before), _))) =
                        (token.text.ends_with('~'), pieces.last_mut())
                    {
                        before.truncate(before.trim_end().len());
                    }
                    let (piece, end) =
                        self.with_newlines(false, |parser| parser.sequence(token))?;
                    trims_next = end.text.starts_with('~');
                    pieces.push((piece, token.span.to(end.span)));
                }
                _ => break token,
            }
        };
        if opening.text.starts_with("<<-") {
            remove_indent(&mut pieces);
        }
        let span = opening.span.to(closing.span);
        if pieces.len() == 1
            && let Some((Piece::Interpolation(only), _)) =
                pieces.pop_if(|(piece, _)| matches!(piece, Piece::Interpolation(_)))
        {
            return Ok(Form::Wrapped(Box::new(only)).at(span));
        }
        self.nest(&mut pieces.into_iter(), span, &[])
            .map(|(template, _)| template)
    }

    fn sequence(&mut self, start: Token<'_>) -> Parsed<(Piece, Token<'a>)> {
        let piece = if start.text.starts_with('$') {
            Piece::Interpolation(self.expression()?)
        } else if self.take("if").is_some() {
            Piece::If(self.expression()?)
        } else if self.take("for").is_some() {
            self.for_header()
                .map(|(key, value, collection)| Piece::For(key, value, collection))?
        } else {
            let closer = ["else", "endif", "endfor"]
                .into_iter()
                .find(|word| self.take(word).is_some());
            Piece::Closer(closer.ok_or_else(|| {
                self.unexpected(
                    "Invalid template directive",
                    "if, else, endif, for or endfor",
                )
            })?)
        };
        let advice = "`}` (for a literal ${, write $${)";
        Ok((
            piece,
            self.take_kind(Kind::SequenceEnd).ok_or_else(|| {
                self.unexpected("Extra characters after interpolation expression", advice)
            })?,
        ))
    }

    /// The pieces up to one of the `closers`, or with none to the end, as one string. Also that closer.
    fn nest(
        &mut self,
        pieces: &mut Pieces,
        span: Span,
        closers: &[&str],
    ) -> Parsed<(Expression, &'static str)> {
        let mut parts = Vec::new();
        let closer = loop {
            let Some((piece, at)) = pieces.next() else {
                let Some(closer) = closers.last() else {
                    break "";
                };
                let detail = format!("This directive has no {closer}.");
                return Err(Diagnostic::new(span, "Unexpected end of template", detail));
            };
            parts.push(match piece {
                Piece::Literal(text) => Form::Literal(text.into()).at(at),
                Piece::Interpolation(expression) => Form::Wrapped(Box::new(expression)).at(at),
                Piece::Closer(closer) if closers.contains(&closer) => break closer,
                Piece::Closer(closer) => {
                    return Err(Diagnostic::new(
                        at,
                        format!("Unexpected {closer} directive"),
                        "It closes nothing that is open.",
                    ));
                }
                Piece::If(condition) => self.nested(|parser| {
                    let (when_true, closer) = parser.nest(pieces, at, &["else", "endif"])?;
                    let when_false = if closer == "else" {
                        parser.nest(pieces, at, &["endif"])?.0
                    } else {
                        Form::Literal("".into()).at(at)
                    };
                    Ok(Form::Conditional(Box::new([condition, when_true, when_false])).at(at))
                })?,
                Piece::For(key_name, value_name, collection) => {
                    let (value, _) = self.nested(|parser| parser.nest(pieces, at, &["endfor"]))?;
                    let each = For {
                        key_name,
                        value_name,
                        collection,
                        key: None,
                        value,
                        groups: false,
                        condition: None,
                    };
                    Form::Join(Box::new(Form::For(Box::new(each)).at(at))).at(at)
                }
            });
        };
        let literals = parts.iter().map(|part| match &part.form {
            Form::Literal(text) => text.as_str(),
            _ => None,
        });
        let text = literals.collect::<Option<String>>();
        let form = text.map_or(Form::Template(parts), |text| Form::Literal(text.into()));
        Ok((form.at(span), closer))
    }
}

fn decode(token: Token<'_>, has_escapes: bool) -> Parsed<String> {
    let (mut text, mut rest) = (String::new(), token.text);
    while let Some(at) = rest.find(|c| c == '$' || c == '%' || c == '\\' && has_escapes) {
        text += &rest[..at];
        let code = |digits: usize| {
            let hex = rest
                .get(at + 2..at + 2 + digits)
                .filter(|hex| hex.bytes().all(|byte| byte.is_ascii_hexdigit()))?;
            Some((
                char::from_u32(u32::from_str_radix(hex, 16).ok()?)?,
                digits + 2,
            ))
        };
        let decoded = match rest.as_bytes()[at..] {
            [mark @ b'$', b'$', b'{', ..] | [mark @ b'%', b'%', b'{', ..] => Some((mark.into(), 2)),
            [b'\\', b'n', ..] => Some(('\n', 2)),
            [b'\\', b'r', ..] => Some(('\r', 2)),
            [b'\\', b't', ..] => Some(('\t', 2)),
            [b'\\', own @ (b'"' | b'\\'), ..] => Some((own.into(), 2)),
            [b'\\', b'u', ..] => code(4),
            [b'\\', b'U', ..] => code(8),
            [b'\\', ..] | [] => None,
            [mark, ..] => Some((mark.into(), 1)),
        };
        let start = token.span.end - rest.len() + at;
        let (c, length) = decoded.ok_or_else(|| {
            let detail = r#"The escapes are \n, \r, \t, \", \\, \uXXXX and \UXXXXXXXX."#;
            Diagnostic::new(
                Span {
                    start,
                    end: start + 1,
                    ..token.span
                },
                "Invalid escape sequence",
                detail,
            )
        })?;
        text.push(c);
        rest = &rest[at + length..];
    }
    Ok(text + rest)
}

/// What `<<-` does. Blank lines neither count nor change.
fn remove_indent(pieces: &mut [(Piece, Span)]) {
    let (mut least, mut starts_line, mut starters) = (usize::MAX, true, Vec::new());
    for (piece, _) in pieces {
        let Piece::Literal(text) = piece else {
            if std::mem::take(&mut starts_line) {
                least = 0;
            }
            continue;
        };
        if std::mem::replace(&mut starts_line, text.ends_with('\n'))
            && !(starts_line && text.trim().is_empty())
        {
            least = least.min(text.chars().take_while(|c| c.is_whitespace()).count());
            starters.push(text);
        }
    }
    starters
        .into_iter()
        .for_each(|text| *text = text.chars().skip(least).collect());
}
