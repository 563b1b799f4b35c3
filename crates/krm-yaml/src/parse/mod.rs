//! From bytes to a [`Source`].

mod builder;
mod granit;
mod quick;

use std::sync::Arc;

use crate::limits::MAX_INPUT_BYTES;
use crate::source::{Source, Tape};
use crate::text::BOM;
use crate::{Error, Position, Result};

/// Text to parse, with an optional name for positions. Strings and bytes convert to it.
#[derive(Clone, Debug)]
pub struct Input {
    name: Option<String>,
    bytes: Vec<u8>,
}

impl Input {
    /// Input whose errors and positions carry `name`, usually a file's.
    pub fn named(name: impl Into<String>, content: impl Into<Vec<u8>>) -> Self {
        Self {
            name: Some(name.into()),
            bytes: content.into(),
        }
    }
}

impl<T: Into<Vec<u8>>> From<T> for Input {
    fn from(content: T) -> Self {
        Self {
            name: None,
            bytes: content.into(),
        }
    }
}

/// A refusal, by byte offset.
struct Fault {
    offset: usize,
    message: String,
}

pub(crate) fn parse(input: Input) -> Result<Arc<Source>> {
    parse_up_to(input, usize::MAX)
}

/// A source with more than `max_values` slots is incomplete, and only good for counting them.
pub(crate) fn parse_up_to(Input { name, bytes }: Input, max_values: usize) -> Result<Arc<Source>> {
    if bytes.len() > MAX_INPUT_BYTES {
        let message = format!("the input is larger than {} GiB", MAX_INPUT_BYTES >> 30);
        return Err(Error::at(Position::of(name.as_deref(), "", 0), message));
    }
    let mut text = crate::encoding::into_utf8(name.as_deref(), bytes)?;
    let has_bom = text.starts_with(BOM);
    if has_bom {
        text.drain(..BOM.len());
    }
    let (tape, is_ordinary) =
        build_tape(&text, max_values).map_err(|Fault { offset, message }| {
            Error::at(Position::of(name.as_deref(), &text, offset), message)
        })?;
    let is_crlf = text
        .find('\n')
        .is_some_and(|newline| text[..newline].ends_with('\r'));
    Ok(Arc::new(Source {
        name,
        is_ordinary,
        may_merge: !is_ordinary && memchr::memmem::find(text.as_bytes(), b"<<").is_some(),
        text,
        has_bom,
        newline: if is_crlf { "\r\n" } else { "\n" },
        tape,
        line_starts: std::sync::OnceLock::new(),
    }))
}

/// Also says whether the scanner could read the text.
fn build_tape(text: &str, max_values: usize) -> Result<(Tape, bool), Fault> {
    let Some(tape) = quick::build_tape(text) else {
        check_line_breaks(text)?;
        return Ok((granit::build_tape(text, max_values)?, false));
    };
    debug_assert!(
        check_line_breaks(text).is_ok()
            && granit::build_tape(text, usize::MAX).is_ok_and(|full| full == tape),
        "the two parsers disagree"
    );
    Ok((tape, true))
}

/// Refuses the characters that some YAML readers take for a line break and others do not.
fn check_line_breaks(text: &str) -> Result<(), Fault> {
    for offset in memchr::memchr3_iter(b'\r', 0xc2, 0xe2, text.as_bytes()) {
        let mut rest = text[offset..].chars();
        let message = match rest.next() {
            Some('\r') if rest.next() != Some('\n') => {
                "a carriage return without a line feed; save the text with LF or CRLF line ends"
                    .to_owned()
            }
            Some(found @ ('\u{85}' | '\u{2028}' | '\u{2029}')) => format!(
                "YAML readers disagree on whether a raw U+{0:04X} is a line break; \
                 remove it, or write \\u{0:04X} inside double quotes",
                u32::from(found)
            ),
            _ => continue,
        };
        return Err(Fault { offset, message });
    }
    Ok(())
}
