//! Turning bytes into text. Every reader of a user's file comes here.

use crate::{Error, Position, Result};

/// The bytes as UTF-8 text. An error gives the position, under `name` if there is one.
#[doc(hidden)]
pub fn utf8<'a>(name: Option<&str>, bytes: &'a [u8]) -> Result<&'a str> {
    check_not_utf16(name, bytes)?;
    str::from_utf8(bytes).map_err(|error| not_utf8(name, &bytes[..error.valid_up_to()]))
}

/// As [`utf8`], without a copy of bytes that the caller owns.
pub(crate) fn into_utf8(name: Option<&str>, bytes: Vec<u8>) -> Result<String> {
    check_not_utf16(name, &bytes)?;
    String::from_utf8(bytes)
        .map_err(|error| not_utf8(name, &error.as_bytes()[..error.utf8_error().valid_up_to()]))
}

/// UTF-16 is not decoded here. It gets a message of its own, since people save it without knowing.
fn check_not_utf16(name: Option<&str>, bytes: &[u8]) -> Result<()> {
    if matches!(
        bytes,
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [0, _, ..] | [_, 0, ..]
    ) {
        let message =
            "the text is UTF-16, as a redirect in Windows PowerShell writes it; save it as UTF-8";
        return Err(Error::at(Position::of(name, "", 0), message));
    }
    Ok(())
}

fn not_utf8(name: Option<&str>, valid_start: &[u8]) -> Error {
    let before = String::from_utf8_lossy(valid_start);
    let position = Position::of(name, &before, before.len());
    let line = position.line;
    let message = format!("the text is not valid UTF-8 on line {line}; save it as UTF-8");
    Error::at(position, message)
}
