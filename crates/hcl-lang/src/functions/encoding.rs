//! Base64, character sets, CSV, hashes and RSA.

use std::collections::BTreeSet;

use base64::Engine;
use base64::engine::{GeneralPurpose, GeneralPurposeConfig};
use encoding_rs::Encoding;
use md5::Md5;
use miniz_oxide::deflate::core::{
    CompressorOxide, TDEFLFlush, compress_to_output, create_comp_flags_from_zip_params,
};
use rsa::pkcs1::DecodeRsaPrivateKey;
use rsa::pkcs8::DecodePrivateKey;
use rsa::{BigUint, Pkcs1v15Encrypt, RsaPrivateKey};
use sha1::Sha1;
use sha2::{Digest, Sha256, Sha512};

use super::signature::{Param::*, *};
use crate::{Text, Type, Value};

pub(super) const TABLE: &[Function] = &[
    function("base64decode", &[Str], STRING, |a| utf8(from_base64(a)?)),
    function("base64encode", &[Str], STRING, |a| {
        to_base64(a.text(0).as_bytes())
    }),
    function("base64gzip", &[Str], STRING, |a| {
        to_base64(&gzip(a.text(0).as_bytes()))
    }),
    function("base64sha256", &[Str], STRING, |a| {
        to_base64(&Sha256::digest(a.text(0)))
    }),
    function("base64sha512", &[Str], STRING, |a| {
        to_base64(&Sha512::digest(a.text(0)))
    }),
    function("csvdecode", &[Str], DYNAMIC, |a| csvdecode(a.text(0))),
    function("md5", &[Str], STRING, |a| {
        Ok(format!("{:x}", Md5::digest(a.text(0))).into())
    }),
    function("rsadecrypt", &[Str, Str], STRING, rsadecrypt),
    function("sha1", &[Str], STRING, |a| {
        Ok(format!("{:x}", Sha1::digest(a.text(0))).into())
    }),
    function("sha256", &[Str], STRING, |a| {
        Ok(format!("{:x}", Sha256::digest(a.text(0))).into())
    }),
    function("sha512", &[Str], STRING, |a| {
        Ok(format!("{:x}", Sha512::digest(a.text(0))).into())
    }),
    function("textdecodebase64", &[Str, Str], STRING, textdecodebase64),
    function("textencodebase64", &[Str, Str], STRING, textencodebase64),
    function("urlencode", &[Str], STRING, |a| urlencode(a.text(0))),
];

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true),
);
/// Enough for 16384 bits. The time to decrypt grows with the cube of the size.
const MAX_KEY_BYTES: usize = 16 << 10;

fn to_base64(bytes: &[u8]) -> Outcome {
    check_size(bytes.len() / 3 * 4).map(|()| BASE64.encode(bytes).into())
}

/// The bytes that `base64decode` reads. Line breaks do not count.
pub fn decode_base64(text: &str) -> Option<Vec<u8>> {
    BASE64.decode(text.replace(['\r', '\n'], "")).ok()
}

fn from_base64(args: &Args) -> Outcome<Vec<u8>> {
    decode_base64(args.text(0)).ok_or_else(|| unfit(0, "it is not valid base64"))
}

fn utf8(bytes: Vec<u8>) -> Outcome {
    String::from_utf8(bytes)
        .map(Value::from)
        .map_err(|_| failed("the result is not valid UTF-8"))
}

/// Framed as by a Go writer that is flushed and then closed.
fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut out = vec![0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff];
    if bytes.is_empty() {
        // The library would put an empty block before the flush.
        out.extend([0, 0, 0, 0xff, 0xff]);
    } else {
        let mut compressor = CompressorOxide::new(create_comp_flags_from_zip_params(6, -15, 0));
        compress_to_output(&mut compressor, bytes, TDEFLFlush::Sync, |chunk| {
            out.extend_from_slice(chunk);
            true
        });
    }
    out.extend([1, 0, 0, 0xff, 0xff]);
    out.extend(crc32fast::hash(bytes).to_le_bytes());
    out.extend((bytes.len() as u32).to_le_bytes());
    out
}

fn urlencode(text: &str) -> Outcome {
    let mut out = String::new();
    for byte in text.bytes() {
        match byte {
            b' ' => out.push('+'),
            _ if byte.is_ascii_alphanumeric() || b"-_.~".contains(&byte) => out.push(byte.into()),
            _ => append(&mut out, &format!("%{byte:02X}"))?,
        }
    }
    Ok(out.into())
}

enum Charset {
    /// Each byte up to this one is its code point.
    Direct(u8),
    /// Big-endian, unless a byte order mark says otherwise. It is written with one.
    Utf16,
    Utf16Be,
    Utf16Le,
    Other(&'static Encoding),
}

impl Charset {
    /// The library follows browsers, which read several IANA names as other character sets.
    fn named(name: &str) -> Outcome<Self> {
        let name = name.trim().to_ascii_lowercase();
        Ok(match name.as_str() {
            "utf-16" | "csutf16" => Self::Utf16,
            "utf-16be" | "csutf16be" => Self::Utf16Be,
            "utf-16le" | "csutf16le" => Self::Utf16Le,
            "iso-8859-1" | "iso_8859-1" | "iso_8859-1:1987" | "iso-ir-100" | "latin1" | "l1"
            | "ibm819" | "cp819" | "csisolatin1" => Self::Direct(0xff),
            "us-ascii" | "us" | "iso646-us" | "iso-ir-6" | "ansi_x3.4-1968" | "ansi_x3.4-1986"
            | "iso_646.irv:1991" | "ibm367" | "cp367" | "csascii" => Self::Direct(0x7f),
            "csutf8" => Self::Other(encoding_rs::UTF_8),
            "cswindows1252" => Self::Other(encoding_rs::WINDOWS_1252),
            "latin-9" => Self::Other(encoding_rs::ISO_8859_15),
            _ => {
                let is_faithful = |own: &&'static Encoding| {
                    let is_lent =
                        own.name().starts_with("windows-") || own.name().starts_with("UTF-");
                    own.output_encoding() == *own
                        && (!is_lent || own.name().eq_ignore_ascii_case(&name))
                };
                let found = Encoding::for_label(name.as_bytes()).filter(is_faithful);
                Self::Other(
                    found.ok_or_else(|| {
                        unfit(1, "it is not the IANA name of a supported encoding")
                    })?,
                )
            }
        })
    }

    /// Browsers fill the gaps of Windows code pages with controls.
    fn has_gap_in(&self, text: &str) -> bool {
        matches!(self, Self::Other(own) if own.name().starts_with("windows-"))
            && text.contains(|c| ('\u{80}'..'\u{a0}').contains(&c))
    }
}

fn textencodebase64(args: &Args) -> Outcome {
    let (text, charset) = (args.text(0), Charset::named(args.text(1))?);
    let bytes: Option<Vec<u8>> = match charset {
        Charset::Direct(last) => text
            .chars()
            .map(|c| u8::try_from(c).ok().filter(|byte| *byte <= last))
            .collect(),
        Charset::Utf16 if !text.is_empty() => {
            let marked = [0xfeff].into_iter().chain(text.encode_utf16());
            Some(marked.flat_map(u16::to_be_bytes).collect())
        }
        Charset::Utf16 | Charset::Utf16Be => {
            Some(text.encode_utf16().flat_map(u16::to_be_bytes).collect())
        }
        Charset::Utf16Le => Some(text.encode_utf16().flat_map(u16::to_le_bytes).collect()),
        Charset::Other(encoding) => {
            let (bytes, _, is_lossy) = encoding.encode(text);
            (!is_lossy && !charset.has_gap_in(text)).then(|| bytes.into_owned())
        }
    };
    to_base64(&bytes.ok_or_else(|| unfit(0, "it has a character that the encoding lacks"))?)
}

fn textdecodebase64(args: &Args) -> Outcome {
    let (charset, bytes) = (Charset::named(args.text(1))?, from_base64(args)?);
    let undefined = || unfit(0, "it has bytes that the encoding does not define");
    let decode = |encoding: &'static Encoding, bytes| {
        encoding.decode_without_bom_handling(bytes).0.into_owned()
    };
    let text = match (&charset, bytes.as_slice()) {
        (Charset::Direct(last), _) if bytes.iter().any(|byte| byte > last) => {
            return Err(undefined());
        }
        (Charset::Direct(_), _) => bytes.iter().copied().map(char::from).collect(),
        (Charset::Utf16, [0xff, 0xfe, rest @ ..]) | (Charset::Utf16Le, rest) => {
            decode(encoding_rs::UTF_16LE, rest)
        }
        (Charset::Utf16, [0xfe, 0xff, rest @ ..]) | (Charset::Utf16 | Charset::Utf16Be, rest) => {
            decode(encoding_rs::UTF_16BE, rest)
        }
        (Charset::Other(encoding), all) => decode(encoding, all),
    };
    if text.contains('\u{fffd}') || charset.has_gap_in(&text) {
        return Err(undefined());
    }
    Ok(text.into())
}

/// The `csv` crate accepts any quotes, which RFC 4180 does not.
fn has_valid_quotes(text: &str) -> bool {
    let last = text.matches('"').count();
    let is_valid_outside = |(at, piece): (usize, &str)| {
        piece.is_empty()
            || (at == 0 || piece.starts_with([',', '\n']))
                && (at == last || piece.ends_with([',', '\n']))
    };
    last.is_multiple_of(2) && text.split('"').enumerate().step_by(2).all(is_valid_outside)
}

fn csvdecode(text: &str) -> Outcome {
    let text = text
        .strip_suffix('\r')
        .unwrap_or(text)
        .replace("\r\n", "\n");
    if !has_valid_quotes(&text) {
        return Err(unfit(0, "a quote is misplaced or not closed"));
    }
    let mut reader = csv::ReaderBuilder::new()
        .terminator(csv::Terminator::Any(b'\n'))
        .from_reader(text.as_bytes());
    let columns: Vec<Text> = reader
        .headers()
        .into_iter()
        .flatten()
        .map(Text::from)
        .collect();
    if columns.is_empty() {
        return Err(unfit(0, "the header is missing"));
    } else if columns.iter().collect::<BTreeSet<_>>().len() < columns.len() {
        return Err(unfit(0, "the name of a column is repeated"));
    }
    let rows = gather(reader.records().zip(1_usize..).map(|(record, row)| {
        let record = record
            .map_err(|_| unfit(0, format!("row {row} has not as many fields as the header")))?;
        Ok(Value::object(
            columns.iter().cloned().zip(record.iter().map(Value::from)),
        ))
    }))?;
    let attributes = columns.into_iter().map(|name| (name, Type::String));
    let row_type = Type::Object(std::sync::Arc::new(attributes.collect()));
    Ok(Value::list(row_type, rows))
}

fn private_key(text: &str) -> Option<RsaPrivateKey> {
    // As in Go, text around the block and the length of its lines do not matter.
    let (label, rest) = text.split_once("-----BEGIN ")?.1.split_once("-----")?;
    let body: String = rest
        .split_once("-----END ")?
        .0
        .split_ascii_whitespace()
        .collect();
    let bytes = BASE64
        .decode(body)
        .ok()
        .filter(|bytes| bytes.len() <= MAX_KEY_BYTES)?;
    match label {
        "RSA PRIVATE KEY" => RsaPrivateKey::from_pkcs1_der(&bytes).ok(),
        "PRIVATE KEY" => RsaPrivateKey::from_pkcs8_der(&bytes).ok(),
        "OPENSSH PRIVATE KEY" => {
            let key = ssh_key::PrivateKey::from_bytes(&bytes).ok()?;
            let pair = key.key_data().rsa()?;
            let parts = [
                &pair.public.n,
                &pair.public.e,
                &pair.private.d,
                &pair.private.p,
                &pair.private.q,
            ];
            let [n, e, d, p, q] = parts.map(|part| BigUint::from_bytes_be(part.as_bytes()));
            RsaPrivateKey::from_components(n, e, d, vec![p, q]).ok()
        }
        _ => None,
    }
}

fn rsadecrypt(args: &Args) -> Outcome {
    let sealed = from_base64(args)?;
    args.spend(sealed.len().min(MAX_KEY_BYTES / 8).pow(3) / 2048)?;
    let key = private_key(args.text(1))
        .ok_or_else(|| unfit(1, "it is not an unencrypted RSA private key"))?;
    utf8(
        key.decrypt(Pkcs1v15Encrypt, &sealed)
            .map_err(|_| failed("the key does not decrypt the data"))?,
    )
}
