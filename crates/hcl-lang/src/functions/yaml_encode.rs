//! `yamlencode`, which lays text out as libyaml does.

use super::json;
use super::signature::{Param::*, *};
use crate::Value;

pub(super) const TABLE: &[Function] =
    &[function("yamlencode", &[Nullable], STRING, |a| yamlencode(&a[0])).always_typed()];

const WIDTH: usize = 80;
const MAX_SIMPLE_KEY: usize = 128;

fn yamlencode(value: &Value) -> Outcome {
    let mut writer = Writer::default();
    writer.node(value, 0, false)?;
    writer.start_line(0)?;
    if matches!(value, Value::Null(_) | Value::Bool(_) | Value::Number(_)) {
        writer.put("...\n")?;
    }
    Ok(writer.out.into())
}

fn is_break(c: char) -> bool {
    matches!(c, '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

fn is_printable(c: char) -> bool {
    matches!(c, '\n' | ' '..='~' | '\u{a0}'..='\u{fffd}') && c != '\u{feff}'
}

#[derive(Default)]
struct Writer {
    out: String,
    column: usize,
}

impl Writer {
    fn put(&mut self, text: &str) -> Outcome<()> {
        self.column = if text.ends_with(is_break) {
            0
        } else {
            self.column + text.chars().count()
        };
        append(&mut self.out, text)
    }

    fn start_line(&mut self, indent: usize) -> Outcome<()> {
        if self.column > 0 {
            self.put("\n")?;
        }
        self.put(&" ".repeat(indent))
    }

    /// `indent` is that of the node's own lines. After a key, a collection starts on the next line.
    fn node(&mut self, value: &Value, indent: usize, follows_key: bool) -> Outcome<()> {
        let is_block = value.items().is_some_and(|items| !items.is_empty())
            || value.entries().is_some_and(|entries| !entries.is_empty());
        if self.column > 0 && !(is_block && follows_key) {
            self.put(" ")?;
        }
        match value {
            Value::String(text) => self.string(text, indent.max(2)),
            Value::Number(number) if !number.is_finite() => self.put(if number.signum() < 0 {
                "-.Inf"
            } else {
                "+.Inf"
            }),
            Value::List(own) | Value::Set(own) | Value::Tuple(own) if is_block => {
                let indent = if follows_key { indent - 2 } else { indent };
                own.items.iter().enumerate().try_for_each(|(at, item)| {
                    if at > 0 || follows_key {
                        self.start_line(indent)?;
                    }
                    self.put("-")?;
                    self.node(item, indent + 2, false)
                })
            }
            Value::Map(own) | Value::Object(own) if is_block => own
                .entries
                .iter()
                .enumerate()
                .try_for_each(|(at, (key, value))| {
                    if at > 0 || follows_key {
                        self.start_line(indent)?;
                    }
                    let is_simple = key.len() <= MAX_SIMPLE_KEY && !key.contains(is_break);
                    if is_simple {
                        self.quoted(key, None)?;
                    } else {
                        self.put("? ")?;
                        self.string(key, indent + 2)?;
                        self.start_line(indent)?;
                    }
                    self.put(":")?;
                    self.node(value, indent + 2, is_simple)
                }),
            _ => self.put(&json::encode(value)?),
        }
    }

    fn string(&mut self, text: &str, indent: usize) -> Outcome<()> {
        let has_trailing_space = || text.split(is_break).any(|line| line.ends_with(' '));
        if !text.contains('\n') || !text.chars().all(is_printable) || has_trailing_space() {
            return self.quoted(text, Some(indent));
        }
        self.put(if text.starts_with(|c| c == ' ' || is_break(c)) {
            "|2"
        } else {
            "|"
        })?;
        self.put(match text.strip_suffix(is_break) {
            None => "-\n",
            Some(rest) if rest.is_empty() || rest.ends_with(is_break) => "+\n",
            Some(_) => "\n",
        })?;
        text.split_inclusive(is_break).try_for_each(|line| {
            if !line.starts_with(is_break) {
                self.start_line(indent)?;
            }
            self.put(line)
        })
    }

    /// Without an indent it stays on one line.
    fn quoted(&mut self, text: &str, indent: Option<usize>) -> Outcome<()> {
        const ESCAPED: &str = "\0\x07\x08\t\n\x0b\x0c\r\x1b\"\\\u{85}\u{2028}\u{2029}";
        const LETTERS: &[u8] = b"0abtnvfre\"\\NLP";
        self.put("\"")?;
        for (at, c) in text.char_indices() {
            let may_fold = c == ' '
                && self.column > WIDTH
                && at > 0
                && at + 1 < text.len()
                && !text[..at].ends_with(' ');
            if let Some(indent) = indent.filter(|_| may_fold) {
                self.start_line(indent)?;
                if text[at + 1..].starts_with(' ') {
                    self.put("\\")?;
                }
            } else if is_printable(c) && !is_break(c) && c != '"' && c != '\\' {
                self.put(c.encode_utf8(&mut [0; 4]))?;
            } else {
                self.put(
                    &match (ESCAPED.chars().position(|own| own == c), u32::from(c)) {
                        (Some(index), _) => format!("\\{}", char::from(LETTERS[index])),
                        (_, code @ ..=0xff) => format!("\\x{code:02X}"),
                        (_, code @ ..=0xffff) => format!("\\u{code:04X}"),
                        (_, code) => format!("\\U{code:08X}"),
                    },
                )?;
            }
        }
        self.put("\"")
    }
}
