//! Rego source as tokens, for the repairs that rewrite it.

use std::ops::Range;
use std::sync::LazyLock;

use krm_gocompat::Regex;

pub(super) struct Token<'a> {
    pub(super) text: &'a str,
    pub(super) start: usize,
    pub(super) starts_line: bool,
}

impl Token<'_> {
    pub(super) fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub(super) fn is_word(&self) -> bool {
        self.text.starts_with(is_word_character)
    }

    /// 1 for a bracket that opens, and -1 for one that closes.
    pub(super) fn nesting(&self) -> isize {
        match self.text {
            "(" | "[" | "{" => 1,
            ")" | "]" | "}" => -1,
            _ => 0,
        }
    }
}

fn is_word_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

/// Strings, words and single characters. Comments are left out.
pub(super) fn tokens(source: &str) -> Vec<Token<'_>> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        krm_gocompat::regex(r#""(?:\\.|[^"\\\n])*"|`[^`]*`|#.*|\w+|\S"#).expect("it is valid")
    });
    let mut previous_end = 0;
    let found = TOKEN
        .find_iter(source)
        .filter(|found| !found.as_str().starts_with('#'));
    let tokens = found.map(|found| {
        let starts_line = previous_end == 0 || source[previous_end..found.start()].contains('\n');
        previous_end = found.end();
        Token {
            text: found.as_str(),
            start: found.start(),
            starts_line,
        }
    });
    tokens.collect()
}

/// The tokens on one line, with a space wherever there was a gap.
pub(super) fn on_one_line(tokens: &[Token<'_>]) -> String {
    let mut line = String::new();
    for (index, token) in tokens.iter().enumerate() {
        if index > 0 && tokens[index - 1].end() < token.start {
            line.push(' ');
        }
        // Only a raw string can hold a line break, so it becomes a quoted one.
        if token.text.contains('\n') {
            let content = token.text.trim_matches('`');
            line.push_str(&serde_json::Value::from(content).to_string());
        } else {
            line.push_str(token.text);
        }
    }
    line
}

/// Replaces ranges of `source`. They are in order, and do not overlap.
pub(super) fn replace(source: &str, edits: Vec<(Range<usize>, String)>) -> String {
    let (mut result, mut copied) = (String::new(), 0);
    for (range, replacement) in edits {
        append(&mut result, &source[copied..range.start]);
        append(&mut result, &replacement);
        copied = range.end;
    }
    append(&mut result, &source[copied..]);
    result
}

/// Keeps two words apart, as when a name takes the place of the list in `x in[a]`.
fn append(text: &mut String, more: &str) {
    if text.ends_with(is_word_character) && more.starts_with(is_word_character) {
        text.push(' ');
    }
    text.push_str(more);
}
