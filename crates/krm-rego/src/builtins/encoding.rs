//! Hashes, base64, hex and the queries of URLs.

use std::borrow::Cow;
use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use base64::engine::{GeneralPurpose, GeneralPurposeConfig};
use hmac::digest::Digest;
use hmac::digest::core_api::BlockSizeUser;
use hmac::{Mac, SimpleHmac};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode, percent_encode};

use super::arguments::{is_valid, texts};
use super::{Args, Defined, Failure, Outcome, Table};
use crate::limits::{check_items, check_string};
use crate::value::{Value, bytes};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'_')
    .remove(b'.')
    .remove(b'~');
const LIKE_GO: GeneralPurposeConfig =
    GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true);
const BASE64: GeneralPurpose = GeneralPurpose::new(&base64::alphabet::STANDARD, LIKE_GO);
const BASE64_URL: GeneralPurpose = GeneralPurpose::new(&base64::alphabet::URL_SAFE, LIKE_GO);

pub(super) const TABLE: Table = &[
    ("crypto.md5", "string -> string", hash::<md5::Md5>),
    ("crypto.sha1", "string -> string", hash::<sha1::Sha1>),
    ("crypto.sha256", "string -> string", hash::<sha2::Sha256>),
    (
        "crypto.hmac.md5",
        "string, string -> string",
        sign::<md5::Md5>,
    ),
    (
        "crypto.hmac.sha1",
        "string, string -> string",
        sign::<sha1::Sha1>,
    ),
    (
        "crypto.hmac.sha256",
        "string, string -> string",
        sign::<sha2::Sha256>,
    ),
    (
        "crypto.hmac.sha512",
        "string, string -> string",
        sign::<sha2::Sha512>,
    ),
    ("crypto.hmac.equal", "string, string -> boolean", |args| {
        Ok((args.text(0)? == args.text(1)?).into())
    }),
    ("base64.encode", "string -> string", |args| {
        Ok(BASE64.encode(bytes_of(args, 0)?).into())
    }),
    ("base64.decode", "string -> string", |args| {
        decode_base64(args.text(0)?)
    }),
    ("base64.is_valid", "string -> boolean", |args| {
        is_valid(args.text(0).and_then(decode_base64))
    }),
    ("base64url.encode", "string -> string", |args| {
        Ok(BASE64_URL.encode(bytes_of(args, 0)?).into())
    }),
    ("base64url.encode_no_pad", "string -> string", |args| {
        Ok(URL_SAFE_NO_PAD.encode(bytes_of(args, 0)?).into())
    }),
    ("base64url.decode", "string -> string", |args| {
        let text = args.text(0)?;
        let missing = if text.ends_with('=') {
            0
        } else {
            text.len().next_multiple_of(4) - text.len()
        };
        decode(&BASE64_URL, &[text, &"=".repeat(missing)].concat())
    }),
    ("hex.encode", "string -> string", |args| {
        Ok(to_hex(&bytes_of(args, 0)?).into())
    }),
    ("hex.decode", "string -> string", |args| {
        Ok(bytes::to_text(&from_hex(args.text(0)?).defined()?).into())
    }),
    ("urlquery.encode", "string -> string", |args| {
        Ok(escape(args.text(0)?).into())
    }),
    ("urlquery.decode", "string -> string", |args| {
        Ok(unescape(args.text(0)?)?.into())
    }),
    ("urlquery.encode_object", "object -> string", encode_object),
    ("urlquery.decode_object", "string -> object", decode_object),
];

fn bytes_of<'a>(args: &Args<'a>, position: usize) -> Outcome<Cow<'a, [u8]>> {
    args.text(position).map(bytes::from_text)
}

pub(super) fn to_hex(bytes: &[u8]) -> String {
    let halves = bytes.iter().flat_map(|byte| [byte >> 4, byte & 0xf]);
    halves
        .filter_map(|half| char::from_digit(half.into(), 16))
        .collect()
}

pub(super) fn from_hex(text: &str) -> Option<Vec<u8>> {
    let digit = |byte: &u8| char::from(*byte).to_digit(16);
    text.as_bytes()
        .chunks(2)
        .map(|pair| u8::try_from(digit(&pair[0])? * 16 + digit(pair.get(1)?)?).ok())
        .collect()
}

fn hash<Hash: Digest>(args: &Args<'_>) -> Outcome {
    Ok(to_hex(&Hash::digest(bytes_of(args, 0)?)).into())
}

fn sign<Hash: Digest + BlockSizeUser>(args: &Args<'_>) -> Outcome {
    let signer = SimpleHmac::<Hash>::new_from_slice(&bytes_of(args, 1)?)
        .ok()
        .defined()?;
    Ok(to_hex(
        &signer
            .chain_update(bytes_of(args, 0)?)
            .finalize()
            .into_bytes(),
    )
    .into())
}

pub(super) fn decode_base64(text: &str) -> Outcome {
    decode(&BASE64, text)
}

/// Go passes over line breaks, which a block scalar in a Secret has.
fn decode(alphabet: &GeneralPurpose, text: &str) -> Outcome {
    Ok(bytes::to_text(
        &alphabet
            .decode(text.replace(['\r', '\n'], ""))
            .ok()
            .defined()?,
    )
    .into())
}

fn escape(text: &str) -> String {
    percent_encode(&bytes::from_text(text), ESCAPED)
        .to_string()
        .replace("%20", "+")
}

fn unescape(text: &str) -> Outcome<String> {
    let is_escape = |after: &str| after.bytes().take(2).filter(u8::is_ascii_hexdigit).count() == 2;
    if !text.split('%').skip(1).all(is_escape) {
        return Err(Failure::Undefined);
    }
    let decoded: Vec<u8> = percent_decode(&bytes::from_text(&text.replace('+', " "))).collect();
    Ok(bytes::to_text(&decoded))
}

fn encode_object(args: &Args<'_>) -> Outcome {
    let mut query = String::new();
    for (key, value) in args.object(0)?.iter() {
        let key = escape(&key.to_text()?);
        for item in texts(value.as_list().unwrap_or(std::slice::from_ref(value)))? {
            let separator = if query.is_empty() { "" } else { "&" };
            query.extend([separator, &key, "=", &escape(item)]);
            check_string(query.len())?;
        }
    }
    Ok(query.into())
}

fn decode_object(args: &Args<'_>) -> Outcome {
    let query = Some(args.text(0)?)
        .filter(|query| !query.contains(';'))
        .defined()?;
    check_items(query.matches('&').count())?;
    let mut entries: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for pair in query.split('&').filter(|pair| !pair.is_empty()) {
        let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
        entries
            .entry(unescape(key)?)
            .or_default()
            .push(unescape(value)?);
    }
    Ok(Value::object(
        entries
            .into_iter()
            .map(|(key, values)| (key, Value::array(values))),
    ))
}
