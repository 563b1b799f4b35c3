//! Strings that are not UTF-8, which `base64.decode` makes of a binary Secret.
//!
//! Go's strings hold any bytes. Ours hold each stray byte as one of the last 128 private-use
//! characters, so that it counts as one character and can be encoded or hashed again.

use std::borrow::Cow;

const FIRST_STAND_IN: u32 = 0x10_FF00;

/// The byte that a character stands for, if it stands for one.
pub(crate) fn stray_byte(c: char) -> Option<u8> {
    let byte = u8::try_from(u32::from(c).checked_sub(FIRST_STAND_IN)?).ok()?;
    (!byte.is_ascii()).then_some(byte)
}

pub(crate) fn to_text(bytes: &[u8]) -> String {
    let stand_in = |byte: &u8| char::from_u32(FIRST_STAND_IN + u32::from(*byte));
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().filter_map(stand_in));
    }
    text
}

pub(crate) fn from_text(text: &str) -> Cow<'_, [u8]> {
    if !text.chars().any(|c| stray_byte(c).is_some()) {
        return text.as_bytes().into();
    }
    let mut bytes = Vec::with_capacity(text.len());
    for c in text.chars() {
        match stray_byte(c) {
            Some(byte) => bytes.push(byte),
            None => bytes.extend(c.encode_utf8(&mut [0; 4]).bytes()),
        }
    }
    bytes.into()
}

/// As Go's `%q`, which writes a stray byte as `\xff`.
pub(crate) fn quote(text: &str) -> String {
    let mut quoted = String::from('"');
    for chunk in from_text(text).utf8_chunks() {
        let valid = krm_gocompat::quote(chunk.valid());
        quoted.push_str(&valid[1..valid.len() - 1]);
        quoted.extend(chunk.invalid().iter().map(|byte| format!("\\x{byte:02x}")));
    }
    quoted + "\""
}
