//! The lexer. It reads a token only when asked, since a template string has code inside its text.

/// What lies between the last token and the next. `a[0]` is a reference, but `a [0]` is not.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Gap {
    Nothing,
    Space,
    LineBreak,
}

/// A position in the text. To go back, the parser keeps a copy.
#[derive(Clone, Copy)]
pub(super) struct Scanner<'a> {
    pub(super) rest: &'a str,
    pub(super) line: usize,
    pub(super) gap: Gap,
}

impl<'a> Scanner<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        let rest = text.strip_prefix('\u{feff}').unwrap_or(text);
        let mut scanner = Self {
            rest,
            line: 1,
            gap: Gap::Nothing,
        };
        scanner.advance(0);
        scanner
    }

    /// Passes some bytes and no more, as inside a string.
    pub(super) fn pass(&mut self, length: usize) {
        let (passed, rest) = self.rest.split_at(length);
        self.line += passed.bytes().filter(|byte| *byte == b'\n').count();
        self.rest = rest;
    }

    /// Passes a token of this length, and the space and comments after it.
    pub(super) fn advance(&mut self, length: usize) {
        self.pass(length);
        let mut after = self.rest;
        loop {
            after = after.trim_start_matches([' ', '\t', '\r', '\n']);
            if !after.starts_with('#') {
                break;
            }
            after = after.trim_start_matches(|c| c != '\n');
        }
        let (line, skipped) = (self.line, self.rest.len() - after.len());
        self.pass(skipped);
        self.gap = match skipped {
            0 => Gap::Nothing,
            _ if self.line == line => Gap::Space,
            _ => Gap::LineBreak,
        };
    }

    /// Passes `symbol` if it comes next.
    pub(super) fn take(&mut self, symbol: &str) -> bool {
        let is_next = self.rest.starts_with(symbol);
        if is_next {
            self.advance(symbol.len());
        }
        is_next
    }

    /// Whether `symbol` comes next, with no space before it.
    pub(super) fn touches(&self, symbol: char) -> bool {
        self.gap == Gap::Nothing && self.rest.starts_with(symbol)
    }

    /// The name or keyword that comes next, or else nothing.
    pub(super) fn word(&self) -> &'a str {
        if self.rest.starts_with(|c: char| c.is_ascii_digit()) {
            return "";
        }
        let is_part = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
        &self.rest[..self.rest.bytes().take_while(is_part).count()]
    }

    /// The number that comes next, without a sign.
    pub(super) fn number(&self) -> Option<&'a str> {
        let after_digits = |text: &'a str| text.trim_start_matches(|c: char| c.is_ascii_digit());
        let some_digits =
            |text: &'a str| Some(after_digits(text)).filter(|after| after.len() < text.len());
        let mut after = after_digits(self.rest);
        let has_leading_zero = self.rest.starts_with('0') && self.rest.len() - after.len() > 1;
        if let Some(fraction) = after.strip_prefix('.') {
            after = some_digits(fraction)?;
        }
        if after.len() == self.rest.len() || has_leading_zero {
            return None;
        }
        if let Some(exponent) = after.strip_prefix(['e', 'E']) {
            after = some_digits(exponent.strip_prefix(['+', '-']).unwrap_or(exponent))?;
        }
        Some(&self.rest[..self.rest.len() - after.len()])
    }
}
