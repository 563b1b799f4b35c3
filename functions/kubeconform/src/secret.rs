//! The `data` of a Secret, which a schema describes only as strings.

use base64::Engine;
use base64::engine::{GeneralPurpose, GeneralPurposeConfig};
use krm_sdk::KubeObject;
use krm_sdk::yaml::{NodeRef, Path};

use crate::fault::Fault;

/// As Go decodes: padding is required, and the unused bits of the last character may be anything.
const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true),
);

/// A fault for each value of a Secret's `data` that is not base64. Line breaks do not count.
pub(crate) fn undecodable_data(resource: &KubeObject) -> Vec<Fault> {
    let data = resource.at("data").filter(|_| resource.is("", "Secret"));
    let faults = data
        .into_iter()
        .flat_map(NodeRef::pairs)
        .filter_map(|(key, value)| {
            BASE64
                .decode(value.as_str()?.replace(['\r', '\n'], ""))
                .err()?;
            let message = "the value is not base64; encode it, or move it to `stringData`";
            Some(Fault::at(Path::from("data").with(key.text()?), message))
        });
    faults.collect()
}
