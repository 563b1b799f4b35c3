//! Strings in quotes, as Go writes and reads them.

use std::fmt::Write;

/// A string as `encoding/json` writes it, which escapes what is special in HTML.
pub fn json_string(text: &str) -> String {
    quoted(text, |c, out| match c {
        '\0'..='\x1f' | '<' | '>' | '&' | '\u{2028}' | '\u{2029}' => {
            write!(out, "\\u{:04x}", c as u32)
        }
        _ => out.write_char(c),
    })
}

/// A string as `%q` writes it.
pub fn quote(text: &str) -> String {
    quoted(text, |c, out| match c {
        '\x07' => out.write_str("\\a"),
        '\x0b' => out.write_str("\\v"),
        _ if is_printable(c) => out.write_char(c),
        '\0'..='\x7f' => write!(out, "\\x{:02x}", c as u32),
        '\0'..='\u{ffff}' => write!(out, "\\u{:04x}", c as u32),
        _ => write!(out, "\\U{:08x}", c as u32),
    })
}

/// Whether a character is a letter, mark, number, punctuation, symbol or the ASCII space.
fn is_printable(c: char) -> bool {
    // Rust escapes the same characters, and combining marks too if they come first.
    if c.is_ascii() {
        !c.is_ascii_control()
    } else {
        format!("a{c}").escape_debug().count() == 2
    }
}

fn quoted(text: &str, other: impl Fn(char, &mut String) -> std::fmt::Result) -> String {
    let mut out = String::with_capacity(text.len() + 2);
    out.push('"');
    for c in text.chars() {
        match c {
            '"' | '\\' => out.extend(['\\', c]),
            '\x08' => out.push_str("\\b"),
            '\x0c' => out.push_str("\\f"),
            '\n' => out.push_str("\\n"),
            '\r' => out.push_str("\\r"),
            '\t' => out.push_str("\\t"),
            // Writing to a string cannot fail.
            _ => _ = other(c, &mut out),
        }
    }
    out.push('"');
    out
}

/// Reads the Go string literal that starts `text`, and returns its value and what follows it.
pub fn unquote_prefix(text: &str) -> Option<(String, &str)> {
    if let Some(raw) = text.strip_prefix('`') {
        return raw
            .split_once('`')
            .map(|(value, rest)| (value.replace('\r', ""), rest));
    }
    let (mut bytes, mut chars) = (Vec::new(), text.strip_prefix('"')?.chars());
    loop {
        let c = match chars.next()? {
            '"' => return Some((String::from_utf8(bytes).ok()?, chars.as_str())),
            '\n' => return None,
            '\\' => {
                let escape = chars.next()?;
                let mut number = |start: u32, count, radix| {
                    (0..count).try_fold(start, |value, _| {
                        Some(value * radix + chars.next()?.to_digit(radix)?)
                    })
                };
                match escape {
                    'u' => char::from_u32(number(0, 4, 16)?)?,
                    'U' => char::from_u32(number(0, 8, 16)?)?,
                    'x' | '0'..='7' => {
                        let byte = escape.to_digit(8).map_or((0, 16), |first| (first, 8));
                        bytes.push(number(byte.0, 2, byte.1)?.try_into().ok()?);
                        continue;
                    }
                    _ => "\x07\x08\x0c\n\r\t\x0b\\\""
                        .chars()
                        .nth("abfnrtv\\\"".find(escape)?)?,
                }
            }
            c => c,
        };
        bytes.extend(c.encode_utf8(&mut [0; 4]).bytes());
    }
}

#[test]
fn quoting_round_trips() {
    let text = "a\"\\\x07\x01\n\x7fé\u{301}\u{a0}\u{200b}😀\u{e0001}";
    assert_eq!(
        quote(text),
        "\"a\\\"\\\\\\a\\x01\\n\\x7fé\u{301}\\u00a0\\u200b😀\\U000e0001\""
    );
    assert_eq!(
        unquote_prefix(&(quote(text) + " rest")),
        Some((text.to_owned(), " rest"))
    );
    assert_eq!(unquote_prefix(r#""\303\251""#), Some(("é".to_owned(), "")));
    assert_eq!(unquote_prefix(r#""\q""#), None);
}
