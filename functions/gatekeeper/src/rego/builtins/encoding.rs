//! Hashes, base64 and the queries of URLs.

use base64::Engine;
use base64::engine::{GeneralPurpose, GeneralPurposeConfig};
use hmac::digest::Digest;
use hmac::digest::core_api::BlockSizeUser;
use hmac::{Mac, SimpleHmac};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use regorus::Value;
use serde_json::json;

use crate::rego::from_json;
use crate::rego::repairs::{Builtin, as_text, elements};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'_')
    .remove(b'.')
    .remove(b'~');
const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true),
);

pub(super) const BUILTINS: &[Builtin] = &[
    ("crypto.md5", 1, hash::<md5::Md5>),
    ("crypto.sha1", 1, hash::<sha1::Sha1>),
    ("crypto.sha256", 1, hash::<sha2::Sha256>),
    ("crypto.hmac.md5", 2, sign::<md5::Md5>),
    ("crypto.hmac.sha1", 2, sign::<sha1::Sha1>),
    ("crypto.hmac.sha256", 2, sign::<sha2::Sha256>),
    ("crypto.hmac.sha512", 2, sign::<sha2::Sha512>),
    ("crypto.hmac.equal", 2, |args| {
        Some((as_text(&args[0])? == as_text(&args[1])?).into())
    }),
    ("base64.decode", 1, |args| {
        Some(
            String::from_utf8_lossy(&decode_base64(&args[0])?)
                .as_ref()
                .into(),
        )
    }),
    ("base64.is_valid", 1, |args| {
        Some(decode_base64(&args[0]).is_some().into())
    }),
    ("urlquery.encode", 1, |args| {
        Some(escape(as_text(&args[0])?).into())
    }),
    ("urlquery.decode", 1, |args| {
        Some(unescape(as_text(&args[0])?)?.into())
    }),
    ("urlquery.encode_object", 1, encode_object),
    ("urlquery.decode_object", 1, decode_object),
];

fn hex(bytes: &[u8]) -> Value {
    let digits: Vec<_> = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
    digits.concat().into()
}

fn hash<Hash: Digest>(args: &[Value]) -> Option<Value> {
    Some(hex(&Hash::digest(as_text(&args[0])?)))
}

fn sign<Hash: Digest + BlockSizeUser>(args: &[Value]) -> Option<Value> {
    let signer = SimpleHmac::<Hash>::new_from_slice(as_text(&args[1])?.as_bytes()).ok()?;
    Some(hex(&signer
        .chain_update(as_text(&args[0])?)
        .finalize()
        .into_bytes()))
}

/// Go passes over line breaks, which a block scalar in a Secret has.
fn decode_base64(text: &Value) -> Option<Vec<u8>> {
    BASE64.decode(as_text(text)?.replace(['\r', '\n'], "")).ok()
}

fn escape(text: &str) -> String {
    utf8_percent_encode(text, ESCAPED)
        .to_string()
        .replace("%20", "+")
}

fn unescape(text: &str) -> Option<String> {
    let is_escape = |after: &str| after.bytes().take(2).filter(u8::is_ascii_hexdigit).count() == 2;
    let is_valid = text.split('%').skip(1).all(is_escape);
    is_valid.then(|| {
        percent_decode_str(&text.replace('+', " "))
            .decode_utf8_lossy()
            .into_owned()
    })
}

fn encode_object(args: &[Value]) -> Option<Value> {
    let mut pairs = Vec::new();
    for (key, value) in args[0].as_object().ok()?.iter_sorted() {
        for item in elements(value).unwrap_or_else(|| vec![value.clone()]) {
            pairs.push(format!(
                "{}={}",
                escape(as_text(key)?),
                escape(as_text(&item)?)
            ));
        }
    }
    Some(pairs.join("&").into())
}

fn decode_object(args: &[Value]) -> Option<Value> {
    let query = as_text(&args[0]).filter(|query| !query.contains(';'))?;
    let mut object = serde_json::Map::new();
    for pair in query.split('&').filter(|pair| !pair.is_empty()) {
        let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
        let values = object.entry(unescape(key)?).or_insert(json!([]));
        values.as_array_mut()?.push(unescape(value)?.into());
    }
    Some(from_json(&serde_json::Value::Object(object)))
}
