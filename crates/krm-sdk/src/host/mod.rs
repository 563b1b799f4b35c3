//! Plumbing for programs that run functions. A function's author needs none of it.

mod budget;
mod impostors;

pub use self::budget::Budget;
pub use self::impostors::{Impostor, explain_syntax_error, find_impostors};
use crate::{Error, Result};

/// The text of a file that is not YAML, with its byte order mark if it has one.
#[expect(
    clippy::needless_pass_by_value,
    reason = "callers have just read the bytes"
)]
pub fn text_from_bytes(bytes: Vec<u8>) -> Result<String> {
    let text = krm_yaml::utf8(None, &bytes).map_err(|error| Error::new(error.message()))?;
    Ok(text.to_owned())
}

/// The text with a space for each control character but line breaks and tabs, so that text from a
/// package or a function cannot steer a terminal.
pub fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && !matches!(c, '\n' | '\t'), " ")
}
