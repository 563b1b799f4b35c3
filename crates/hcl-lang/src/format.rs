//! The canonical layout. Only the spaces between tokens change.

use unicode_segmentation::UnicodeSegmentation;

use crate::source::FileNumber;
use crate::syntax::lexer::{Kind, Token, tokenize};
use crate::{Diagnostic, Sources};

/// A token with the spaces before it.
type Spaced<'a> = (usize, Token<'a>);

/// Lays a file out as `tofu fmt` does. With `normalises`, `key : value` in an object becomes `key = value`.
pub fn format(source: &str, normalises: bool) -> Result<String, Diagnostic> {
    Sources::default().parse("", source)?;
    let text = source.strip_prefix('\u{feff}').unwrap_or(source);
    let mut tokens: Vec<Spaced<'_>> = tokenize(FileNumber::MIN, text)?
        .into_iter()
        .map(|token| (0, token))
        .collect();
    if normalises {
        normalise(&mut tokens);
    }
    let mut lines: Vec<&mut [Spaced<'_>]> = tokens
        .split_inclusive_mut(|(_, token)| token.kind == Kind::Newline)
        .collect();
    indent(&mut lines);
    lines.iter_mut().for_each(|line| space(line));
    align(&mut lines, assignment);
    align(&mut lines, trailing_comment);
    let mut formatted = source[..source.len() - text.len()].to_owned();
    for (spaces, token) in tokens {
        formatted.extend([&" ".repeat(spaces), token.text]);
    }
    Ok(formatted)
}

fn bracket_change(token: &Token<'_>) -> isize {
    match (token.kind, token.text) {
        (Kind::Symbol, "{" | "[" | "(") | (Kind::SequenceStart, _) => 1,
        (Kind::Symbol, "}" | "]" | ")") | (Kind::SequenceEnd, _) => -1,
        _ => 0,
    }
}

/// Directly inside braces, a colon is a separator unless it belongs to a `?` or a `for`.
fn normalise(tokens: &mut [Spaced<'_>]) {
    // For each open bracket: whether it has separators, and how many `?` await their colon.
    let mut open = vec![(false, 0_usize)];
    for at in 0..tokens.len() {
        let token = tokens[at].1;
        match (bracket_change(&token), open.last_mut()) {
            (1, _) => {
                let mut rest = tokens[at + 1..]
                    .iter()
                    .map(|(_, next)| next)
                    .filter(|next| !matches!(next.kind, Kind::Newline | Kind::Comment));
                let is_for = rest.next().is_some_and(|next| next.is("for"))
                    && rest.next().is_some_and(|next| next.kind == Kind::Name);
                open.push((token.is("{") && !is_for, 0));
            }
            (-1, _) => _ = open.pop(),
            (_, Some((_, waiting))) if token.is("?") => *waiting += 1,
            (_, Some((true, 0))) if token.is(":") => tokens[at].1.text = "=",
            (_, Some((_, waiting))) if token.is(":") => *waiting = waiting.saturating_sub(1),
            _ => {}
        }
    }
}

fn indent(lines: &mut [&mut [Spaced<'_>]]) {
    let mut levels: Vec<isize> = Vec::new();
    for line in lines
        .iter_mut()
        .filter(|line| !matches!(line[0].1.kind, Kind::Newline | Kind::End))
    {
        let change = net_brackets(line);
        let mut closed = -change;
        while let Some(innermost) = levels.last_mut().filter(|_| closed > 0) {
            (closed, *innermost) = (closed - *innermost, *innermost - closed);
            levels.pop_if(|left| *left <= 0);
        }
        line[0].0 = 2 * levels.len();
        levels.extend((change > 0).then_some(change));
    }
}

fn space(line: &mut [Spaced<'_>]) {
    for at in 1..line.len() {
        let before = at.checked_sub(2).map(|at| line[at].1);
        line[at].0 = has_space(before, line[at - 1].1, line[at].1).into();
    }
}

fn has_space(before: Option<Token<'_>>, left: Token<'_>, right: Token<'_>) -> bool {
    let is_any = |token: Token<'_>, symbols: &[&str]| {
        token.kind == Kind::Symbol && symbols.contains(&token.text)
    };
    match (left.kind, right.kind) {
        (_, Kind::Newline | Kind::End | Kind::Literal | Kind::TemplateEnd)
        | (Kind::Literal | Kind::TemplateStart, _) => false,
        (Kind::Name, _) if right.is("(") => false,
        _ if is_any(left, &[".", "::"]) || is_any(right, &[".", "::", ",", "..."]) => false,
        _ if left.is(",") => true,
        _ if left.is("in") && before.is_some_and(|before| before.kind == Kind::Name) => true,
        _ if right.is("[")
            && (matches!(left.kind, Kind::Name | Kind::Number) || bracket_change(&left) < 0) =>
        {
            false
        }
        _ if left.is("!") => false,
        _ if left.is("-") => before.is_some_and(|before| {
            before.kind != Kind::Symbol || is_any(before, &[")", "]", "}", "...", "=>"])
        }),
        _ if left.is("{") || right.is("}") => !(left.is("{") && right.is("}")),
        (Kind::SequenceStart, _) if right.is("{") => true,
        (_, Kind::SequenceEnd) if left.is("}") => true,
        (Kind::SequenceEnd, Kind::SequenceStart) => false,
        _ => bracket_change(&left) <= 0 && bracket_change(&right) >= 0,
    }
}

fn trailing_comment(line: &[Spaced<'_>]) -> Option<usize> {
    line.iter()
        .rposition(|(_, token)| !matches!(token.kind, Kind::Newline | Kind::End))
        .filter(|&at| {
            at > 0 && line[at].1.kind == Kind::Comment && !line[at].1.text.starts_with("/*")
        })
}

fn assignment(line: &[Spaced<'_>]) -> Option<usize> {
    let at = line
        .iter()
        .position(|(_, token)| token.is("="))
        .filter(|&at| at > 0)?;
    (net_brackets(&line[at..]) == 0).then_some(at)
}

fn net_brackets(tokens: &[Spaced<'_>]) -> isize {
    tokens.iter().map(|(_, token)| bracket_change(token)).sum()
}

/// Lines up the tokens that `find` picks, in each run of lines that have one.
fn align(lines: &mut [&mut [Spaced<'_>]], find: fn(&[Spaced<'_>]) -> Option<usize>) {
    let width = |tokens: &[Spaced<'_>]| {
        tokens
            .iter()
            .map(|(spaces, token)| spaces + token.text.graphemes(true).count())
            .sum::<usize>()
    };
    for run in lines.split_mut(|line| find(line).is_none()) {
        let widest = run
            .iter()
            .filter_map(|line| Some(width(&line[..find(line)?])))
            .max()
            .unwrap_or(0);
        for (at, line) in run.iter_mut().filter_map(|line| Some((find(line)?, line))) {
            line[at].0 = widest - width(&line[..at]) + 1;
        }
    }
}
