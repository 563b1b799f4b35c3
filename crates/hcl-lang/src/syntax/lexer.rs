//! From text to tokens. Only spaces and tabs lie between them.

use crate::source::FileNumber;
use crate::{Diagnostic, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Name,
    Number,
    Symbol,
    Newline,
    Comment,
    /// A quote, or `<<ID` with its line break.
    TemplateStart,
    TemplateEnd,
    /// The text in a template. In a heredoc it ends with its line.
    Literal,
    /// `${` or `%{`, perhaps with `~`.
    SequenceStart,
    /// `}` or `~}`.
    SequenceEnd,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token<'a> {
    pub(crate) kind: Kind,
    pub(crate) text: &'a str,
    pub(crate) span: Span,
}

impl Token<'_> {
    /// Whether it is this symbol or word.
    pub(crate) fn is(&self, text: &str) -> bool {
        matches!(self.kind, Kind::Symbol | Kind::Name) && self.text == text
    }
}

#[derive(Clone, Copy)]
enum Mode<'a> {
    Braces,
    Sequence,
    Quoted(Span),
    Heredoc(Span, &'a str),
}

const SYMBOLS: [&str; 29] = [
    "...", "==", "!=", "<=", ">=", "&&", "||", "=>", "::", "{", "}", "[", "]", "(", ")", ",", ".",
    "=", ":", "?", "+", "-", "*", "/", "%", "<", ">", "!", "~}",
];

pub(crate) fn tokenize(file: FileNumber, source: &str) -> Result<Vec<Token<'_>>, Diagnostic> {
    let (mut tokens, mut modes, mut start) = (Vec::<Token<'_>>::new(), Vec::new(), 0);
    loop {
        let mode = modes.last().copied();
        if !matches!(mode, Some(Mode::Quoted(_) | Mode::Heredoc(..))) {
            start = source.len() - source[start..].trim_start_matches([' ', '\t']).len();
        }
        let rest = &source[start..];
        let here = Span {
            file,
            start,
            end: start + rest.chars().next().map_or(0, char::len_utf8),
        };
        let (kind, length) = match mode {
            Some(Mode::Quoted(opening)) => in_quotes(rest).ok_or_else(|| {
                Diagnostic::new(
                    opening,
                    "Unterminated template string",
                    "It does not close on its line. Write a line break as \\n, or use a heredoc.",
                )
            })?,
            Some(Mode::Heredoc(opening, marker)) => {
                in_heredoc(rest, marker, source[..start].ends_with('\n')).ok_or_else(|| {
                    Diagnostic::new(
                        opening,
                        "Unterminated heredoc",
                        format!("No line holds only {marker}."),
                    )
                })?
            }
            Some(Mode::Sequence) if rest.starts_with('}') || rest.starts_with("~}") => {
                (Kind::SequenceEnd, 1 + usize::from(rest.starts_with('~')))
            }
            _ => {
                in_code(rest).map_err(|(summary, detail)| Diagnostic::new(here, summary, detail))?
            }
        };
        let token = Token {
            kind,
            text: &rest[..length],
            span: Span {
                end: start + length,
                ..here
            },
        };
        match (kind, token.text) {
            (Kind::TemplateStart, "\"") => modes.push(Mode::Quoted(token.span)),
            (Kind::TemplateStart, opening) => {
                let span = Span {
                    end: start + opening.trim_end().len(),
                    ..here
                };
                modes.push(Mode::Heredoc(
                    span,
                    opening.trim_start_matches(['<', '-']).trim_end(),
                ));
            }
            (Kind::SequenceStart, _) => modes.push(Mode::Sequence),
            (Kind::Symbol, "{") => modes.push(Mode::Braces),
            (Kind::Symbol, "}") | (Kind::TemplateEnd | Kind::SequenceEnd, _) => _ = modes.pop(),
            _ => {}
        }
        tokens.push(token);
        start += length;
        if kind == Kind::End {
            return Ok(tokens);
        }
    }
}

fn name_length(text: &str) -> usize {
    match text.chars().next() {
        Some(first) if first == '_' || unicode_ident::is_xid_start(first) => text
            .find(|c| c != '-' && !unicode_ident::is_xid_continue(c))
            .unwrap_or(text.len()),
        _ => 0,
    }
}

fn newline_length(text: &str) -> Option<usize> {
    ["\n", "\r\n"]
        .into_iter()
        .find(|newline| text.starts_with(newline))
        .map(str::len)
}

fn line_length(text: &str) -> usize {
    text.lines().next().map_or(0, str::len)
}

fn in_code(rest: &str) -> Result<(Kind, usize), (&'static str, String)> {
    let Some(first) = rest.chars().next() else {
        return Ok((Kind::End, 0));
    };
    let heredoc = || {
        let marker = rest
            .strip_prefix("<<-")
            .or(rest.strip_prefix("<<"))
            .filter(|marker| name_length(marker) > 0)?;
        let after = &marker[name_length(marker)..];
        Some(rest.len() - after.len() + newline_length(after)?)
    };
    let invalid = |advice: &str| Err(("Invalid character", advice.to_owned()));
    Ok(match first {
        '"' => (Kind::TemplateStart, 1),
        '0'..='9' => (Kind::Number, number_length(rest)),
        _ if name_length(rest) > 0 => (Kind::Name, name_length(rest)),
        _ if let Some(length) = newline_length(rest) => (Kind::Newline, length),
        _ if first == '#' || rest.starts_with("//") => (Kind::Comment, line_length(rest)),
        _ if let Some(inside) = rest.strip_prefix("/*") => (
            Kind::Comment,
            inside.find("*/").ok_or((
                "Unterminated comment",
                "There is no */ after it.".to_owned(),
            ))? + 4,
        ),
        _ if let Some(length) = heredoc() => (Kind::TemplateStart, length),
        _ if let Some(symbol) = SYMBOLS.iter().find(|symbol| rest.starts_with(**symbol)) => {
            (Kind::Symbol, symbol.len())
        }
        '\'' | '`' | '“' | '”' => return invalid("Write a string in straight double quotes."),
        '\r' => return invalid("Save the file with LF or CRLF line ends."),
        _ => return invalid(&format!("The character {first:?} has no meaning here.")),
    })
}

fn number_length(text: &str) -> usize {
    let digits_end =
        |from: usize| from + text[from..].bytes().take_while(u8::is_ascii_digit).count();
    let extend = |end: usize, marks: &[&str]| {
        let starts = marks
            .iter()
            .filter(|mark| text[end..].starts_with(**mark))
            .map(|mark| end + mark.len());
        starts
            .filter(|&start| digits_end(start) > start)
            .map(digits_end)
            .next()
            .unwrap_or(end)
    };
    extend(
        extend(digits_end(0), &["."]),
        &["e", "E", "e+", "e-", "E+", "E-"],
    )
}

fn sequence_start(text: &str) -> Option<(Kind, usize)> {
    let rest = text.strip_prefix(['$', '%'])?.strip_prefix('{')?;
    Some((Kind::SequenceStart, 2 + usize::from(rest.starts_with('~'))))
}

/// Up to a sequence, or to the end of the line or the quotes.
fn literal_length(text: &str, is_quoted: bool) -> usize {
    let mut at = 0;
    loop {
        at += match text.as_bytes()[at..] {
            [b'$', b'$', b'{', ..] | [b'%', b'%', b'{', ..] => 3,
            [] | [b'$' | b'%', b'{', ..] => return at,
            [b'"' | b'\n', ..] if is_quoted => return at,
            [b'\n', ..] => return at + 1,
            [b'\\', b'\\' | b'"', ..] if is_quoted => 2,
            _ => 1,
        };
    }
}

fn in_quotes(rest: &str) -> Option<(Kind, usize)> {
    let literal =
        || Some((Kind::Literal, literal_length(rest, true))).filter(|(_, length)| *length > 0);
    rest.starts_with('"')
        .then_some((Kind::TemplateEnd, 1))
        .or_else(|| sequence_start(rest))
        .or_else(literal)
}

fn in_heredoc(rest: &str, marker: &str, starts_line: bool) -> Option<(Kind, usize)> {
    if starts_line && rest[..line_length(rest)].trim() == marker {
        return Some((Kind::TemplateEnd, line_length(rest)));
    }
    sequence_start(rest)
        .or_else(|| (!rest.is_empty()).then(|| (Kind::Literal, literal_length(rest, false))))
}
