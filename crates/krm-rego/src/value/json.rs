//! JSON as Go reads and writes it. `serde_json` would round numbers, and refuse half a surrogate pair.

use std::collections::BTreeMap;

use super::{Number, Object, Value, bytes};
use crate::error::Result;
use crate::limits::{MAX_VALUE_DEPTH, check_items, check_string, value_too_deep};

/// `None` if the text is not JSON.
pub(crate) fn parse(text: &str) -> Result<Option<Value>> {
    let mut reader = Reader { rest: text };
    let value = reader.value(0)?;
    reader.skip_space();
    Ok(value.filter(|_| reader.rest.is_empty()))
}

struct Reader<'a> {
    rest: &'a str,
}

impl Reader<'_> {
    fn skip_space(&mut self) {
        self.rest = self.rest.trim_start_matches([' ', '\t', '\r', '\n']);
    }

    fn take(&mut self, expected: &str) -> bool {
        self.skip_space();
        let after = self.rest.strip_prefix(expected);
        self.rest = after.unwrap_or(self.rest);
        after.is_some()
    }

    fn value(&mut self, depth: usize) -> Result<Option<Value>> {
        if depth > MAX_VALUE_DEPTH {
            return Err(value_too_deep());
        }
        if self.take("[") {
            let items = self.list("]", |reader| reader.value(depth + 1))?;
            return Ok(items.map(Value::array));
        }
        if self.take("{") {
            let entries = self.list("}", |reader| match reader.string() {
                Some(key) if reader.take(":") => {
                    Ok(reader.value(depth + 1)?.map(|value| (key, value)))
                }
                _ => Ok(None),
            })?;
            return Ok(entries.map(Value::object));
        }
        for (word, value) in [
            ("null", Value::Null),
            ("true", true.into()),
            ("false", false.into()),
        ] {
            if self.take(word) {
                return Ok(Some(value));
            }
        }
        if self.rest.starts_with('"') {
            return Ok(self.string().map(Value::from));
        }
        let after = self
            .rest
            .trim_start_matches(|c| matches!(c, '0'..='9' | '+' | '-' | '.' | 'e' | 'E'));
        let text = &self.rest[..self.rest.len() - after.len()];
        self.rest = after;
        if !is_number(text) {
            return Ok(None);
        }
        Ok(Number::parse(text)?.map(Value::from))
    }

    fn list<T>(
        &mut self,
        end: &str,
        item: impl Fn(&mut Self) -> Result<Option<T>>,
    ) -> Result<Option<Vec<T>>> {
        let mut items = Vec::new();
        while !self.take(end) {
            if !items.is_empty() && !self.take(",") {
                return Ok(None);
            }
            let Some(next) = item(self)? else {
                return Ok(None);
            };
            items.push(next);
            check_items(items.len())?;
        }
        Ok(Some(items))
    }

    fn string(&mut self) -> Option<String> {
        if !self.take("\"") {
            return None;
        }
        let mut text = String::new();
        loop {
            let c = self.rest.chars().next()?;
            self.rest = &self.rest[c.len_utf8()..];
            match c {
                '"' => return Some(text),
                '\\' => text.push(unescape(&mut self.rest)?),
                '\0'..='\x1f' => return None,
                _ => text.push(c),
            }
        }
    }
}

/// Go refuses to write a number that `to_number` has read from text such as `007`.
pub(crate) fn can_be_written(value: &Value) -> bool {
    match value {
        Value::Number(number) => is_number(&number.to_string()),
        Value::Object(object) => object
            .iter()
            .all(|(key, value)| can_be_written(key) && can_be_written(value)),
        _ => value
            .as_list()
            .unwrap_or_default()
            .iter()
            .all(can_be_written),
    }
}

/// JSON has no `+1`, `01`, `.5` or `1.`.
fn is_number(text: &str) -> bool {
    let mantissa = text.split(['e', 'E']).next().unwrap_or(text);
    let unsigned = mantissa.strip_prefix('-').unwrap_or(mantissa);
    let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, "0"));
    !fraction.is_empty() && (whole == "0" || whole.starts_with(|c| matches!(c, '1'..='9')))
}

/// Reads what follows a backslash, in JSON or in Rego.
pub(crate) fn unescape(rest: &mut &str) -> Option<char> {
    let code_unit = |text: &str| {
        let digits = text.strip_prefix('u')?.get(..4)?;
        u16::from_str_radix(digits, 16)
            .ok()
            .filter(|_| !digits.starts_with('+'))
    };
    let (c, length) = match rest.chars().next()? {
        c @ ('"' | '\\' | '/') => (c, 1),
        'b' => ('\x08', 1),
        'f' => ('\x0c', 1),
        'n' => ('\n', 1),
        'r' => ('\r', 1),
        't' => ('\t', 1),
        _ => {
            let first = code_unit(rest)?;
            let second = rest[5..].strip_prefix('\\').and_then(code_unit);
            match char::decode_utf16([first].into_iter().chain(second)).next()? {
                Ok(c) if c.len_utf16() == 2 => (c, 11),
                Ok(c) => (c, 5),
                Err(_) => (char::REPLACEMENT_CHARACTER, 5),
            }
        }
    };
    *rest = &rest[length..];
    Some(c)
}

/// How to start each line of JSON that is not on one line.
#[derive(Clone, Copy)]
pub(crate) struct Layout<'a> {
    pub(crate) prefix: &'a str,
    pub(crate) indent: &'a str,
}

pub(crate) fn write(value: &Value, layout: Option<Layout<'_>>) -> Result<String> {
    let out = layout.map_or("", |layout| layout.prefix).to_owned();
    let mut writer = Writer { out, layout };
    writer.value(value, 0)?;
    Ok(writer.out)
}

/// An object as JSON has it, where a key that is not a string is written as JSON.
pub(crate) fn with_text_keys(object: &Object) -> Result<BTreeMap<String, &Value>> {
    let (mut entries, mut bytes) = (BTreeMap::new(), 0);
    for (key, value) in object.iter() {
        let key = match key.as_str() {
            Some(text) => text.to_owned(),
            None => write(key, None)?,
        };
        bytes += key.len();
        check_string(bytes)?;
        entries.insert(key, value);
    }
    Ok(entries)
}

struct Writer<'a> {
    out: String,
    layout: Option<Layout<'a>>,
}

impl Writer<'_> {
    fn value(&mut self, value: &Value, depth: usize) -> Result<()> {
        match value {
            Value::String(text) => self.string(text),
            Value::Object(object) => {
                let entries = with_text_keys(object)?;
                let entries = entries
                    .iter()
                    .map(|(key, value)| (Some(key.as_str()), *value));
                self.collection(['{', '}'], entries, depth)?;
            }
            _ => match value.as_list() {
                Some(items) => {
                    self.collection(['[', ']'], items.iter().map(|item| (None, item)), depth)?
                }
                None => self.out.push_str(&value.to_text()?),
            },
        }
        check_string(self.out.len())
    }

    fn string(&mut self, text: &str) {
        for c in krm_gocompat::json_string(text).chars() {
            match bytes::stray_byte(c) {
                Some(_) => self.out.push_str("\\ufffd"),
                None => self.out.push(c),
            }
        }
    }

    fn collection<'v>(
        &mut self,
        [open, close]: [char; 2],
        entries: impl ExactSizeIterator<Item = (Option<&'v str>, &'v Value)>,
        depth: usize,
    ) -> Result<()> {
        let is_empty = entries.len() == 0;
        self.out.push(open);
        for (index, (key, value)) in entries.enumerate() {
            if index > 0 {
                self.out.push(',');
            }
            self.start_line(depth + 1)?;
            if let Some(key) = key {
                self.string(key);
                self.out
                    .push_str(if self.layout.is_some() { ": " } else { ":" });
            }
            self.value(value, depth + 1)?;
        }
        if !is_empty {
            self.start_line(depth)?;
        }
        self.out.push(close);
        Ok(())
    }

    fn start_line(&mut self, depth: usize) -> Result<()> {
        if let Some(Layout { prefix, indent }) = self.layout {
            check_string(
                self.out
                    .len()
                    .saturating_add(indent.len().saturating_mul(depth)),
            )?;
            self.out.extend(["\n", prefix, &indent.repeat(depth)]);
        }
        Ok(())
    }
}
