//! `encoding/base64.star`.

use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use base64::{Engine, alphabet};
use starlark::environment::GlobalsBuilder;
use starlark::starlark_module;
use starlark::values::{Heap, Value};

use crate::fault;
use crate::values::{bytes_of, from_bytes};

fn engine(encoding: &str) -> starlark::Result<GeneralPurpose> {
    let alphabet = match encoding {
        "" | "standard" | "standard_raw" => &alphabet::STANDARD,
        "url" | "url_raw" => &alphabet::URL_SAFE,
        _ => {
            return Err(fault(format!(
                "unsupported encoding `{encoding}`; use standard, standard_raw, url or url_raw"
            )));
        }
    };
    let is_padded = !encoding.ends_with("_raw");
    let padding = if is_padded {
        DecodePaddingMode::RequireCanonical
    } else {
        DecodePaddingMode::RequireNone
    };
    let config = GeneralPurposeConfig::new()
        .with_encode_padding(is_padded)
        .with_decode_padding_mode(padding);
    Ok(GeneralPurpose::new(
        alphabet,
        config.with_decode_allow_trailing_bits(true),
    ))
}

#[starlark_module]
pub(super) fn members(builder: &mut GlobalsBuilder) {
    fn encode<'v>(
        data: Value<'v>,
        #[starlark(default = "")] encoding: &str,
    ) -> starlark::Result<String> {
        Ok(engine(encoding)?.encode(bytes_of(data)?))
    }

    fn decode<'v>(
        data: &str,
        #[starlark(default = "")] encoding: &str,
        heap: Heap<'v>,
    ) -> starlark::Result<Value<'v>> {
        let decoded = engine(encoding)?.decode(data.replace(['\r', '\n'], ""));
        Ok(from_bytes(
            decoded.map_err(|error| fault(format!("illegal base64 data: {error}")))?,
            heap,
        ))
    }
}
