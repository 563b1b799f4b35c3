//! `encoding/json.star`.

use std::fmt;

use num_bigint::BigInt;
use serde::de::{self, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};
use starlark::environment::GlobalsBuilder;
use starlark::eval::Evaluator;
use starlark::starlark_module;
use starlark::values::dict::{AllocDict, DictRef};
use starlark::values::float::StarlarkFloat;
use starlark::values::{Heap, Value, ValueLike};

use crate::bounds::{MAX_NESTING, MAX_TEXT};
use crate::dialect::{float_to_str, is_up_to_v0_5_0};
use crate::fault;

/// serde_json passes a number that is no small integer as a map with this key, since the interpreter turns on its
/// `arbitrary_precision`.
const NUMBER_KEY: &str = "$serde_json::private::Number";

#[starlark_module]
pub(super) fn members(builder: &mut GlobalsBuilder) {
    fn encode<'v>(x: Value<'v>, eval: &mut Evaluator<'v, '_, '_>) -> starlark::Result<String> {
        encoded(x, eval)
    }

    fn decode<'v>(
        x: &str,
        default: Option<Value<'v>>,
        heap: Heap<'v>,
    ) -> starlark::Result<Value<'v>> {
        let mut deserializer = serde_json::Deserializer::from_str(x);
        let decoded = Decoder(heap)
            .deserialize(&mut deserializer)
            .and_then(|value| deserializer.end().map(|()| value));
        decoded.or_else(|error| default.ok_or_else(|| fault(format!("json.decode: {error}"))))
    }

    fn indent(
        text: &str,
        #[starlark(require = named, default = "")] prefix: &str,
        #[starlark(require = named, default = "\t")] indent: &str,
    ) -> starlark::Result<String> {
        serde_json::from_str::<IgnoredAny>(text)
            .map_err(|error| fault(format!("json.indent: {error}")))?;
        Ok(indented(text, prefix, indent))
    }

    fn encode_indent<'v>(
        x: Value<'v>,
        #[starlark(require = named, default = "")] prefix: &str,
        #[starlark(require = named, default = "\t")] indent: &str,
        eval: &mut Evaluator<'v, '_, '_>,
    ) -> starlark::Result<String> {
        Ok(indented(&encoded(x, eval)?, prefix, indent))
    }
}

fn encoded<'v>(value: Value<'v>, eval: &Evaluator<'v, '_, '_>) -> starlark::Result<String> {
    let mut out = String::new();
    write(value, 0, eval, &mut out).map(|()| out)
}

fn write<'v>(
    value: Value<'v>,
    depth: usize,
    eval: &Evaluator<'v, '_, '_>,
    out: &mut String,
) -> starlark::Result<()> {
    let fail = |reason: String| Err(fault(format!("json.encode: {reason}")));
    let mut entries = Vec::new();
    let brackets = match value.get_type() {
        _ if depth > MAX_NESTING => {
            return fail(format!(
                "the value has a cycle, or is nested over {MAX_NESTING} deep"
            ));
        }
        _ if out.len() > MAX_TEXT => return fail("the text is over 256 MiB".to_owned()),
        _ if let Some(dict) = DictRef::from_value(value) => {
            for (key, value) in dict.iter() {
                let Some(key) = key.unpack_str() else {
                    return fail(format!("a key is {}, not a string", key.get_type()));
                };
                entries.push((Some(key), value));
            }
            entries.sort_by_key(|&(key, _)| key);
            ['{', '}']
        }
        "list" | "tuple" | "set" | "range" => {
            let elements = value.iterate(eval.heap())?.take(MAX_TEXT);
            entries.extend(elements.map(|element| (None, element)));
            ['[', ']']
        }
        kind => {
            *out += &match (kind, value.downcast_ref::<StarlarkFloat>()) {
                (_, Some(float)) if float.0.is_finite() => {
                    let text = float_to_str(float.0);
                    match text.strip_suffix(".0") {
                        Some(whole) if is_up_to_v0_5_0(eval) => whole.to_owned(),
                        _ => text,
                    }
                }
                (_, Some(float)) => {
                    return fail(format!(
                        "cannot encode the non-finite float {}",
                        float_to_str(float.0)
                    ));
                }
                ("NoneType", _) => "null".to_owned(),
                ("bool" | "int", _) => value.to_str().to_lowercase(),
                _ if let Some(text) = value.unpack_str() => quote(text),
                _ => return fail(format!("cannot encode a value of type {kind}")),
            };
            return Ok(());
        }
    };
    out.push(brackets[0]);
    for (position, (key, value)) in entries.into_iter().enumerate() {
        out.extend((position > 0).then_some(','));
        out.extend(key.map(|key| quote(key) + ":"));
        write(value, depth + 1, eval, out)?;
    }
    out.push(brackets[1]);
    Ok(())
}

/// Go escapes `<`, `>` and `&` only in a string that has something else to escape or is not ASCII.
fn quote(text: &str) -> String {
    if text.bytes().all(|byte| (0x20..=0x7f).contains(&byte)) {
        format!("\"{}\"", text.replace('\\', r"\\").replace('"', "\\\""))
    } else {
        krm_gocompat::json_string(text)
    }
}

/// Lays out valid JSON, and leaves its tokens as they are.
fn indented(json: &str, prefix: &str, indent: &str) -> String {
    let (mut out, mut depth, mut just_opened) = (String::new(), 0, false);
    let line_break = |depth| format!("\n{prefix}{}", indent.repeat(depth));
    let body = json.trim_end();
    let mut chars = body.chars();
    while let Some(c) = chars.find(|c| !c.is_ascii_whitespace()) {
        let closes = matches!(c, '}' | ']');
        depth -= usize::from(closes);
        if just_opened != closes {
            out += &line_break(depth);
        }
        out.push(c);
        just_opened = matches!(c, '{' | '[');
        depth += usize::from(just_opened);
        match c {
            ',' => out += &line_break(depth),
            ':' => out.push(' '),
            '"' => {
                while let Some(inner) = chars
                    .next()
                    .inspect(|&inner| out.push(inner))
                    .filter(|&inner| inner != '"')
                {
                    out.extend((inner == '\\').then(|| chars.next()).flatten());
                }
            }
            _ => {}
        }
    }
    out + &json[body.len()..]
}

#[derive(Clone, Copy)]
struct Decoder<'v>(Heap<'v>);

impl<'de, 'v> DeserializeSeed<'de> for Decoder<'v> {
    type Value = Value<'v>;

    fn deserialize<D: de::Deserializer<'de>>(self, deserializer: D) -> Result<Value<'v>, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de, 'v> Visitor<'de> for Decoder<'v> {
    type Value = Value<'v>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JSON")
    }

    fn visit_unit<E>(self) -> Result<Value<'v>, E> {
        Ok(Value::new_none())
    }

    fn visit_bool<E>(self, value: bool) -> Result<Value<'v>, E> {
        Ok(Value::new_bool(value))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Value<'v>, E> {
        Ok(self.0.alloc(value))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Value<'v>, E> {
        Ok(self.0.alloc(value))
    }

    fn visit_str<E>(self, value: &str) -> Result<Value<'v>, E> {
        Ok(self.0.alloc(value))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Value<'v>, A::Error> {
        let elements = std::iter::from_fn(|| access.next_element_seed(self).transpose());
        Ok(self.0.alloc(elements.collect::<Result<Vec<_>, _>>()?))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Value<'v>, A::Error> {
        let mut entries = Vec::new();
        while let Some(key) = access.next_key::<String>()? {
            if key == NUMBER_KEY {
                let number: String = access.next_value()?;
                return match (number.parse::<BigInt>(), number.parse::<f64>()) {
                    (Ok(int), _) => Ok(self.0.alloc(int)),
                    (_, Ok(float)) if float.is_finite() => Ok(self.0.alloc(float)),
                    _ => Err(de::Error::custom(format!(
                        "the number {number} is out of range"
                    ))),
                };
            }
            entries.push((key, access.next_value_seed(self)?));
        }
        Ok(self.0.alloc(AllocDict(entries)))
    }
}
