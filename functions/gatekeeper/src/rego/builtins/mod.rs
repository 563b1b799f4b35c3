//! Built-ins that `regorus` lacks, or for which it gives other answers than OPA.

mod encoding;
mod glob;
mod networks;
pub(super) mod numbers;
mod patch;
mod versions;

use super::repairs::Builtin;

pub(super) fn all() -> impl Iterator<Item = &'static Builtin> {
    [
        encoding::BUILTINS,
        glob::BUILTINS,
        patch::BUILTINS,
        networks::BUILTINS,
        numbers::BUILTINS,
        versions::BUILTINS,
    ]
    .into_iter()
    .flatten()
}
