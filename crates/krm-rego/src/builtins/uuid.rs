//! `uuid.parse`.

use super::encoding::{from_hex, to_hex};
use super::{Args, Defined, Outcome, Table};
use crate::value::Value;

/// From October 1582 to 1970, in ticks of 100 nanoseconds.
const TICKS_BEFORE_UNIX: i64 = 122_192_928_000_000_000;

pub(super) const TABLE: Table = &[("uuid.parse", "string -> object", parse)];

/// It may have braces or `urn:uuid:` around it, or lack the dashes.
fn to_bytes(text: &str) -> Option<Vec<u8>> {
    let dashed = match text.len() {
        32 => return from_hex(text),
        38 => text.get(1..37)?,
        45 if text.get(..9)?.eq_ignore_ascii_case("urn:uuid:") => &text[9..],
        _ => text,
    };
    let has_groups = dashed.split('-').map(str::len).eq([8, 4, 4, 4, 12]);
    from_hex(&dashed.replace('-', "")).filter(|_| has_groups)
}

fn big_endian(bytes: &[u8]) -> i64 {
    bytes
        .iter()
        .fold(0, |number, byte| number << 8 | i64::from(*byte))
}

fn parse(args: &Args<'_>) -> Outcome {
    let bytes = to_bytes(args.text(0)?).defined()?;
    let version = i64::from(bytes[6] >> 4);
    let variant = match bytes[8] {
        0..0x80 => "Reserved",
        0x80..0xc0 => "RFC4122",
        0xc0..0xe0 => "Microsoft",
        _ => "Future",
    };
    let mut fields: Vec<(&str, Value)> =
        vec![("version", version.into()), ("variant", variant.into())];
    if matches!(version, 1 | 2) {
        let ticks = (big_endian(&bytes[6..8]) & 0xfff) << 48
            | big_endian(&bytes[4..6]) << 32
            | big_endian(&bytes[..4]);
        let scope = if bytes[10] & 2 == 0 {
            "global"
        } else {
            "local"
        };
        let cast = if bytes[10] & 1 == 0 {
            "unicast"
        } else {
            "multicast"
        };
        fields.extend([
            ("time", (ticks - TICKS_BEFORE_UNIX).wrapping_mul(100).into()),
            ("clocksequence", (big_endian(&bytes[8..10]) & 0x3fff).into()),
            (
                "nodeid",
                bytes[10..]
                    .chunks(1)
                    .map(to_hex)
                    .collect::<Vec<_>>()
                    .join("-")
                    .into(),
            ),
            ("macvariables", format!("{scope}:{cast}").into()),
        ]);
    }
    if version == 2 {
        let known = ["Person", "Group", "Org"].get(usize::from(bytes[9]));
        let domain = known.map_or_else(|| format!("Domain{}", bytes[9]), |name| (*name).to_owned());
        fields.extend([
            ("id", big_endian(&bytes[..4]).into()),
            ("domain", domain.into()),
        ]);
    }
    Ok(Value::object(fields))
}
