//! Just enough of a tokenizer to find brackets, statements and attributes. The parser reports what is not valid.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Name,
    Keyword,
    Number,
    String,
    Open,
    Close,
    Punctuation,
    /// The end of a line outside brackets.
    Newline,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    pub(super) kind: Kind,
    pub(super) text: &'a str,
    pub(super) start: usize,
    /// The brackets around it. A bracket does not count itself.
    pub(super) depth: usize,
}

impl Token<'_> {
    pub(super) fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub(super) fn ends_operand(&self) -> bool {
        matches!(
            self.kind,
            Kind::Name | Kind::Number | Kind::String | Kind::Close
        )
    }
}

const KEYWORDS: [&str; 16] = [
    "and", "break", "continue", "def", "elif", "else", "for", "if", "in", "lambda", "load", "not",
    "or", "pass", "return", "while",
];

/// White space and comments lie between the tokens.
pub(super) fn tokenize(source: &str) -> Vec<Token<'_>> {
    let (mut tokens, mut start, mut depth) = (Vec::new(), 0, 0_usize);
    while let Some(c) = source[start..].chars().next() {
        let rest = &source[start..];
        let until = |ends: fn(char) -> bool| rest.find(ends).unwrap_or(rest.len());
        let (kind, length) = match c {
            '#' => (None, until(|c| c == '\n')),
            '\\' if rest.starts_with("\\\n") => (None, 2),
            '\n' if depth == 0 => (Some(Kind::Newline), 1),
            ' ' | '\t' | '\r' | '\n' => (None, 1),
            '(' | '[' | '{' => (Some(Kind::Open), 1),
            ')' | ']' | '}' => (Some(Kind::Close), 1),
            _ if let Some(length) = string_length(rest) => (Some(Kind::String), length),
            '0'..='9' => (
                Some(Kind::Number),
                until(|c| !c.is_ascii_alphanumeric() && c != '.'),
            ),
            _ if c.is_alphabetic() || c == '_' => {
                let length = until(|c| !c.is_alphanumeric() && c != '_');
                if KEYWORDS.contains(&&rest[..length]) {
                    (Some(Kind::Keyword), length)
                } else {
                    (Some(Kind::Name), length)
                }
            }
            '%' | '*' if rest[1..].starts_with('=') => (Some(Kind::Punctuation), 2),
            _ => (Some(Kind::Punctuation), c.len_utf8()),
        };
        depth = depth.saturating_sub(usize::from(kind == Some(Kind::Close)));
        tokens.extend(kind.map(|kind| Token {
            kind,
            text: &rest[..length],
            start,
            depth,
        }));
        depth += usize::from(kind == Some(Kind::Open));
        start += length;
    }
    tokens
}

/// The prefix of a string literal, and the quotes that open it.
pub(super) fn string_opening(text: &str) -> Option<(&'static str, &'static str)> {
    ["", "r", "b", "rb", "br"].into_iter().find_map(|prefix| {
        let quoted = text.strip_prefix(prefix)?;
        ["\"\"\"", "'''", "\"", "'"]
            .into_iter()
            .find(|quote| quoted.starts_with(quote))
            .map(|quote| (prefix, quote))
    })
}

/// A literal that is not closed runs to the end, so that nothing after it is rewritten.
fn string_length(text: &str) -> Option<usize> {
    let (prefix, quote) = string_opening(text)?;
    let mut chars = text.char_indices().skip(prefix.len() + quote.len());
    while let Some((at, c)) = chars.next() {
        match c {
            '\\' => _ = chars.next(),
            '\n' if quote.len() == 1 => break,
            _ if text[at..].starts_with(quote) => return Some(at + quote.len()),
            _ => {}
        }
    }
    Some(text.len())
}
