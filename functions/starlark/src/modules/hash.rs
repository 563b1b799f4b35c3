//! `hash.star`: digests in hexadecimal.

use sha2::Digest;
use starlark::environment::GlobalsBuilder;
use starlark::starlark_module;
use starlark::values::Value;

use crate::values::bytes_of;

fn digest<D: Digest>(text: Value<'_>) -> starlark::Result<String> {
    Ok(D::digest(bytes_of(text)?)
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect())
}

#[starlark_module]
pub(super) fn members(builder: &mut GlobalsBuilder) {
    fn md5<'v>(text: Value<'v>) -> starlark::Result<String> {
        digest::<::md5::Md5>(text)
    }

    fn sha1<'v>(text: Value<'v>) -> starlark::Result<String> {
        digest::<::sha1::Sha1>(text)
    }

    fn sha256<'v>(text: Value<'v>) -> starlark::Result<String> {
        digest::<sha2::Sha256>(text)
    }
}
