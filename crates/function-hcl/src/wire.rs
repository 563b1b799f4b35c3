//! `google.protobuf.Struct`, straight to and from values.
//!
//! prost's own type stops at about 33 levels, which resources that hold a schema pass. And as bytes, what earlier steps
//! desire goes through without being decoded.

use std::time::Duration;

use hcl_lang::limits::MAX_DEPTH;
use hcl_lang::{Number, Value};
use prost::encoding::{decode_varint, encode_varint, encoded_len_varint};

const MALFORMED: &str = "a Struct in the request is malformed";

/// The wire's keys for the fields of a `Value`.
const NULL: u8 = 1 << 3;
const NUMBER: u8 = 2 << 3 | 1;
const STRING: u8 = 3 << 3 | 2;
const BOOL: u8 = 4 << 3;
const STRUCT: u8 = 5 << 3 | 2;
const LIST: u8 = 6 << 3 | 2;
/// A struct's entries, a list's values, and an entry's key.
const FIRST: u8 = 1 << 3 | 2;
/// An entry's value.
const SECOND: u8 = 2 << 3 | 2;

pub(crate) type Decoded<T> = Result<T, &'static str>;

/// Each field's key and content.
fn fields(mut rest: &[u8]) -> impl Iterator<Item = Decoded<(u8, &[u8])>> {
    std::iter::from_fn(move || {
        let (&key, mut after) = rest.split_first()?;
        let length = match key & 0x87 {
            0 => after
                .iter()
                .position(|byte| *byte < 0x80)
                .map(|last| last + 1),
            1 => Some(8),
            2 => decode_varint(&mut after)
                .ok()
                .and_then(|length| length.try_into().ok()),
            _ => None,
        };
        let split = length.and_then(|length| after.split_at_checked(length));
        rest = split.map_or(&[], |(_, rest)| rest);
        Some(split.map(|(content, _)| (key, content)).ok_or(MALFORMED))
    })
}

/// A struct's keys, each with its encoded value.
pub(crate) fn entries(bytes: &[u8]) -> impl Iterator<Item = Decoded<(&str, &[u8])>> {
    fields(bytes).map(|entry| {
        fields(entry?.1).try_fold(("", &[][..]), |(key, value), field| match field? {
            (FIRST, key) => Ok((str::from_utf8(key).or(Err(MALFORMED))?, value)),
            (_, value) => Ok((key, value)),
        })
    })
}

pub(crate) fn decode(bytes: &[u8]) -> Decoded<Value> {
    decode_struct(bytes, 0)
}

fn decode_struct(bytes: &[u8], depth: usize) -> Decoded<Value> {
    let entries = entries(bytes)
        .map(|entry| entry.and_then(|(key, value)| Ok((key, decode_value(value, depth + 1)?))));
    entries.collect::<Decoded<Vec<_>>>().map(Value::object)
}

pub(crate) fn decode_value(bytes: &[u8], depth: usize) -> Decoded<Value> {
    Ok(match fields(bytes).last().transpose()? {
        // `req` adds three levels of its own.
        _ if depth + 4 > MAX_DEPTH => {
            return Err("a Struct in the request is nested more than 252 levels deep");
        }
        Some((NUMBER, bytes)) => bytes
            .try_into()
            .ok()
            .and_then(|bytes| Number::from_f64(f64::from_le_bytes(bytes)))
            .ok_or(MALFORMED)?
            .into(),
        Some((STRING, bytes)) => str::from_utf8(bytes).or(Err(MALFORMED))?.into(),
        Some((BOOL, bytes)) => (bytes != [0]).into(),
        Some((STRUCT, bytes)) => decode_struct(bytes, depth)?,
        Some((LIST, bytes)) => Value::tuple(
            fields(bytes)
                .map(|item| decode_value(item?.1, depth + 1))
                .collect::<Decoded<Vec<_>>>()?,
        ),
        _ => Value::NULL,
    })
}

/// Writes a field whose length is known only once its content is written.
fn delimited(key: u8, out: &mut Vec<u8>, write: impl FnOnce(&mut Vec<u8>)) {
    out.extend([key, 0]);
    let start = out.len();
    write(out);
    let (length, mut prefix) = ((out.len() - start) as u64, [0; 10]);
    encode_varint(length, &mut &mut prefix[..]);
    match &prefix[..encoded_len_varint(length)] {
        [only] => out[start - 1] = *only,
        longer => drop(out.splice(start - 1..start, longer.iter().copied())),
    }
}

fn entry(key: &str, out: &mut Vec<u8>, write_value: impl FnOnce(&mut Vec<u8>)) {
    delimited(FIRST, out, |out| {
        delimited(FIRST, out, |out| out.extend(key.as_bytes()));
        delimited(SECOND, out, write_value);
    });
}

pub(crate) fn encode(object: &Value) -> Vec<u8> {
    let mut out = Vec::new();
    encode_struct(object, &mut out);
    out
}

/// A `google.protobuf.Duration`, whose fields are the seconds and the nanoseconds.
pub(crate) fn encode_duration(duration: Duration) -> Vec<u8> {
    let mut out = Vec::new();
    prost::encoding::uint64::encode(1, &duration.as_secs(), &mut out);
    prost::encoding::uint32::encode(2, &duration.subsec_nanos(), &mut out);
    out
}

/// A struct with the keys of an object set. The others keep their bytes.
pub(crate) fn with_keys(bytes: &[u8], object: &Value) -> Decoded<Vec<u8>> {
    let mut out = encode(object);
    for old in entries(bytes).filter(|old| !old.is_ok_and(|(key, _)| object.get(key).is_some())) {
        old.map(|(key, value)| entry(key, &mut out, |out| out.extend(value)))?;
    }
    Ok(out)
}

/// A struct without one of its keys. The others keep their bytes.
pub(crate) fn without_key(bytes: &[u8], unwanted: &str) -> Decoded<Vec<u8>> {
    let mut out = Vec::new();
    for old in entries(bytes) {
        let (key, value) = old?;
        if key != unwanted {
            entry(key, &mut out, |out| out.extend(value));
        }
    }
    Ok(out)
}

fn encode_struct(object: &Value, out: &mut Vec<u8>) {
    for (key, value) in object.entries().into_iter().flatten() {
        entry(key, out, |out| encode_value(value, out));
    }
}

fn encode_value(value: &Value, out: &mut Vec<u8>) {
    match value {
        Value::Null(_) | Value::Unknown(..) => out.extend([NULL, 0]),
        Value::Bool(truth) => out.extend([BOOL, (*truth).into()]),
        Value::Number(number) => {
            out.extend([NUMBER].into_iter().chain(number.to_f64().to_le_bytes()))
        }
        Value::String(text) => delimited(STRING, out, |out| out.extend(text.as_bytes())),
        Value::Map(_) | Value::Object(_) => delimited(STRUCT, out, |out| encode_struct(value, out)),
        Value::List(own) | Value::Set(own) | Value::Tuple(own) => {
            delimited(LIST, out, |out| {
                own.items
                    .iter()
                    .for_each(|item| delimited(FIRST, out, |out| encode_value(item, out)))
            });
        }
    }
}

#[test]
fn a_struct_round_trips_and_a_cut_one_is_refused() {
    let json = format!(
        r#"{{"a": [null, true, false, -0.5, {{}}, []], "": {{"é": "{}"}}}}"#,
        "x".repeat(20_000)
    );
    let value = hcl_lang::functions::from_json(&json).unwrap();
    let bytes = encode(&value);
    assert_eq!(decode(&bytes), Ok(value));
    assert!((1..200).all(|length| decode(&bytes[..length]).is_err()));
}
