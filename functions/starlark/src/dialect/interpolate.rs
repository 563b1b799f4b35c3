//! `%` and `format` for strings.

use num_bigint::BigInt;
use starlark::collections::SmallMap;
use starlark::values::dict::DictRef;
use starlark::values::float::{StarlarkFloat, UnpackFloat};
use starlark::values::tuple::TupleRef;
use starlark::values::{Heap, StringValue, UnpackValue, Value, ValueLike};

use super::text::{float_to_str, to_repr, to_str};
use crate::fault;

pub(super) fn percent<'v>(
    mut format: &str,
    operand: Value<'v>,
    heap: Heap<'v>,
) -> starlark::Result<String> {
    let alone = [operand];
    let mut arguments = TupleRef::from_value(operand)
        .map_or(&alone[..], |tuple| tuple.content())
        .iter()
        .copied();
    let mut out = String::new();
    while let Some((text, mut rest)) = format.split_once('%') {
        out += text;
        let argument = if let Some(after) = rest.strip_prefix('%') {
            (out, format) = (out + "%", after);
            continue;
        } else if let Some(keyed) = rest.strip_prefix('(') {
            let key;
            (key, rest) = keyed
                .split_once(')')
                .ok_or_else(|| fault("incomplete format key"))?;
            DictRef::from_value(operand).ok_or_else(|| fault("format requires a mapping"))?;
            operand.at(heap.alloc(key), heap)?
        } else {
            arguments
                .next()
                .ok_or_else(|| fault("not enough arguments for format string"))?
        };
        let verb = rest
            .chars()
            .next()
            .ok_or_else(|| fault("incomplete format"))?;
        out += &convert(verb, argument, heap)?;
        format = &rest[verb.len_utf8()..];
    }
    if arguments.next().is_some() && DictRef::from_value(operand).is_none() {
        return Err(fault("too many arguments for format string"));
    }
    Ok(out + format)
}

fn convert<'v>(verb: char, value: Value<'v>, heap: Heap<'v>) -> starlark::Result<String> {
    let needs = |what: &str| {
        fault(format!(
            "%{verb} format requires {what}, not {}",
            value.get_type()
        ))
    };
    let integer = || match value.downcast_ref::<StarlarkFloat>() {
        Some(float) => format!("{:.0}", float.0.trunc())
            .parse()
            .map_err(|_| needs("a finite number")),
        None => BigInt::unpack_value(value)?.ok_or_else(|| needs("an integer")),
    };
    let text = match verb {
        's' if let Some(text) = value.unpack_str() => return Ok(text.to_owned()),
        's' | 'r' => return to_repr(value, heap),
        'c' => {
            let own = value.unpack_str().and_then(|text| text.parse().ok());
            let coded = value
                .unpack_i32()
                .and_then(|code| char::from_u32(code.try_into().ok()?));
            return own
                .or(coded)
                .map(String::from)
                .ok_or_else(|| needs("a code point or one character"));
        }
        'd' | 'i' => integer()?.to_string(),
        'o' => integer()?.to_str_radix(8),
        'x' | 'X' => integer()?.to_str_radix(16),
        'e' | 'E' | 'f' | 'F' | 'g' | 'G' => {
            let UnpackFloat(float) =
                UnpackFloat::unpack_value(value)?.ok_or_else(|| needs("a number"))?;
            match verb {
                _ if !float.is_finite() => return Ok(float_to_str(float)),
                'e' | 'E' => krm_gocompat::format_exponent(float),
                'f' | 'F' => format!("{float:.6}"),
                _ => float_to_str(float),
            }
        }
        _ => {
            return Err(fault(format!(
                "unknown conversion %{verb}; Starlark has no flags, widths or precisions"
            )));
        }
    };
    Ok(if verb.is_ascii_uppercase() {
        text.to_uppercase()
    } else {
        text
    })
}

pub(super) fn format<'v>(
    mut template: &str,
    positional: &[Value<'v>],
    named: &SmallMap<StringValue<'v>, Value<'v>>,
    heap: Heap<'v>,
) -> starlark::Result<String> {
    let fail = |reason: &str| fault(format!("format: {reason}"));
    let (mut out, mut automatic, mut has_manual) = (String::new(), 0, false);
    while let Some(at) = template.find(['{', '}']) {
        out += &template[..at];
        let (brace, rest) = template[at..].split_at(1);
        if let Some(after) = rest.strip_prefix(brace) {
            (out, template) = (out + brace, after);
            continue;
        }
        let field;
        (field, template) = rest
            .split_once('}')
            .filter(|_| brace == "{")
            .ok_or_else(|| fail(&format!("unmatched '{brace}'")))?;
        let (field, spec) = field.split_once(':').unwrap_or((field, ""));
        let (name, conversion) = field.split_once('!').unwrap_or((field, "s"));
        let value = if name.bytes().all(|byte| byte.is_ascii_digit()) {
            let index = if name.is_empty() {
                automatic += 1;
                automatic - 1
            } else {
                has_manual = true;
                name.parse().unwrap_or(usize::MAX)
            };
            positional
                .get(index)
                .ok_or_else(|| fail("tuple index out of range"))?
        } else {
            let Some((_, value)) = named.iter().find(|(key, _)| key.as_str() == name) else {
                let reason =
                    format!("keyword {name} not found; a field has no attributes or indexes");
                return Err(fail(&reason));
            };
            value
        };
        out += &match conversion {
            _ if automatic > 0 && has_manual => {
                return Err(fail("cannot mix {} with numbered fields"));
            }
            _ if !spec.is_empty() => {
                return Err(fail(&format!(
                    "format spec features are not supported: {spec}"
                )));
            }
            "s" => to_str(*value, heap)?,
            "r" => to_repr(*value, heap)?,
            _ => return Err(fail(&format!("unknown conversion !{conversion}"))),
        };
    }
    Ok(out + template)
}
