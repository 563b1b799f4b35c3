//! JSON. It is read here, since a general parser rounds numbers and hides repeated keys.

use std::collections::BTreeMap;

use super::CallError;
use super::signature::{Param::*, *};
use crate::limits::MAX_DEPTH;
use crate::{Number, Text, Value};

pub(super) const TABLE: &[Function] = &[
    function("jsondecode", &[Str], DYNAMIC, |a| decode(a.text(0))),
    function("jsonencode", &[Nullable], STRING, |a| {
        encode(&a[0]).map(Value::from)
    }),
];

/// A value as `jsonencode` writes it. An unknown or an infinity in it is an error.
pub fn to_json(value: &Value) -> Result<String, String> {
    encode(value).map_err(reason)
}

/// The value that `jsondecode` reads. An error never quotes the text.
pub fn from_json(text: &str) -> Result<Value, String> {
    decode(text).map_err(reason)
}

fn reason(error: CallError) -> String {
    if let CallError::Failed(reason) = error {
        reason
    } else {
        "the value is too large".to_owned()
    }
}

pub(super) fn encode(value: &Value) -> Outcome<String> {
    let mut out = String::new();
    write(value, &mut out).map(|()| out)
}

fn write(value: &Value, out: &mut String) -> Outcome<()> {
    match value {
        Value::Unknown(..) => Err(failed("an unknown value cannot be encoded")),
        Value::Null(_) => append(out, "null"),
        Value::Bool(truth) => append(out, if *truth { "true" } else { "false" }),
        Value::Number(number) if number.is_finite() => append(out, &number.to_string()),
        Value::Number(_) => Err(failed("infinity cannot be encoded")),
        Value::String(text) => append(out, &krm_gocompat::json_string(text)),
        Value::List(own) | Value::Set(own) | Value::Tuple(own) => {
            out.push('[');
            for (at, item) in own.items.iter().enumerate() {
                out.extend((at > 0).then_some(','));
                write(item, out)?;
            }
            append(out, "]")
        }
        Value::Map(own) | Value::Object(own) => {
            out.push('{');
            for (at, (key, value)) in own.entries.iter().enumerate() {
                out.extend((at > 0).then_some(','));
                append(out, &krm_gocompat::json_string(key))?;
                out.push(':');
                write(value, out)?;
            }
            append(out, "}")
        }
    }
}

fn decode(text: &str) -> Outcome {
    let mut reader = Reader {
        length: text.len(),
        rest: text,
        weight: 0,
    };
    let value = reader.value(0)?;
    reader.skip_space();
    if reader.rest.is_empty() {
        Ok(value)
    } else {
        Err(reader.invalid())
    }
}

struct Reader<'a> {
    length: usize,
    rest: &'a str,
    weight: usize,
}

impl Reader<'_> {
    fn invalid(&self) -> CallError {
        failed(format!(
            "the JSON is not valid at byte {}",
            self.length - self.rest.len()
        ))
    }

    fn skip_space(&mut self) {
        self.rest = self.rest.trim_start_matches([' ', '\t', '\r', '\n']);
    }

    fn take(&mut self, text: &str) -> bool {
        self.rest
            .strip_prefix(text)
            .map(|rest| self.rest = rest)
            .is_some()
    }

    fn token(&mut self, token: &str) -> bool {
        self.skip_space();
        self.take(token)
    }

    fn expect(&mut self, token: &str) -> Outcome<()> {
        if self.token(token) {
            Ok(())
        } else {
            Err(self.invalid())
        }
    }

    fn has_member(&mut self, close: &str, is_first: bool) -> Outcome<bool> {
        if self.token(close) {
            Ok(false)
        } else if is_first {
            Ok(true)
        } else {
            self.expect(",").map(|()| true)
        }
    }

    fn value(&mut self, depth: usize) -> Outcome {
        self.weight += Value::NULL.weight();
        check_size(self.weight)?;
        self.skip_space();
        if depth == MAX_DEPTH && self.rest.starts_with(['[', '{']) {
            Err(failed(format!(
                "the JSON is nested more than {MAX_DEPTH} deep"
            )))
        } else if self.take("[") {
            let mut items = Vec::new();
            while self.has_member("]", items.is_empty())? {
                items.push(self.value(depth + 1)?);
            }
            Ok(Value::tuple(items))
        } else if self.take("{") {
            let mut entries = BTreeMap::<Text, Value>::new();
            while self.has_member("}", entries.is_empty())? {
                let key = self.string()?;
                self.expect(":")?;
                let value = self.value(depth + 1)?;
                if entries
                    .insert(key, value.clone())
                    .is_some_and(|old| old.ty() != value.ty())
                {
                    return Err(failed("a key is repeated with values of different types"));
                }
            }
            Ok(Value::object(entries))
        } else if self.rest.starts_with('"') {
            self.string().map(Value::String)
        } else {
            let words = [
                ("null", Value::NULL),
                ("true", true.into()),
                ("false", false.into()),
            ];
            words
                .into_iter()
                .find(|(word, _)| self.take(word))
                .map_or_else(|| self.number(), |(_, value)| Ok(value))
        }
    }

    fn digits(&mut self) -> bool {
        let count = self.rest.bytes().take_while(u8::is_ascii_digit).count();
        self.rest = &self.rest[count..];
        count > 0
    }

    fn number(&mut self) -> Outcome {
        let start = self.rest;
        self.take("-");
        let mut is_valid = (self.take("0") || self.digits()) && (!self.take(".") || self.digits());
        if is_valid && (self.take("e") || self.take("E")) {
            _ = self.take("+") || self.take("-");
            is_valid = self.digits();
        }
        if !is_valid {
            return Err(self.invalid());
        }
        Ok(Number::parse(&start[..start.len() - self.rest.len()])
            .map_err(failed)?
            .into())
    }

    fn string(&mut self) -> Outcome<Text> {
        self.expect("\"")?;
        let mut text = String::new();
        loop {
            let end = self
                .rest
                .find(|c| matches!(c, '"' | '\\' | ..' '))
                .unwrap_or(self.rest.len());
            text.push_str(&self.rest[..end]);
            self.rest = &self.rest[end..];
            if self.take("\"") {
                self.weight += text.len();
                return check_size(self.weight).map(|()| text.into());
            }
            // Half of a surrogate pair becomes U+FFFD, as in Go.
            text.extend(
                char::decode_utf16(std::iter::from_fn(|| self.escape()))
                    .map(|c| c.unwrap_or('\u{fffd}')),
            );
            if self
                .rest
                .chars()
                .next()
                .is_none_or(|c| c == '\\' || c < ' ')
            {
                return Err(self.invalid());
            }
        }
    }

    fn escape(&mut self) -> Option<u16> {
        let (unit, length) = match self.rest.strip_prefix('\\')?.bytes().next()? {
            b'u' => (
                u16::from_str_radix(self.rest.get(2..6).filter(|hex| !hex.starts_with('+'))?, 16)
                    .ok()?,
                6,
            ),
            letter => (
                b"\"\\/\x08\x0c\n\r\t"[b"\"\\/bfnrt".iter().position(|own| *own == letter)?].into(),
                2,
            ),
        };
        self.rest = &self.rest[length..];
        Some(unit)
    }
}
