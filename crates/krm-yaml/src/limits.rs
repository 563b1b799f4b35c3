//! What is refused, so that no input can exhaust the stack or the memory.

/// The most levels of mappings and sequences, aliases expanded. It holds for parsing and for printing.
pub const MAX_DEPTH: usize = 255;

/// The most bytes in one input.
pub const MAX_INPUT_BYTES: usize = 2 << 30;

/// The nodes that aliases may add to an input when expanded, beyond one for each byte of the input.
///
/// Every 64 bytes of a scalar count as one more node. The parser checks this, so no later walk has to.
pub const ALIAS_BUDGET: usize = 1_000_000;

pub(crate) const BYTES_PER_NODE: usize = 64;

pub(crate) fn too_deep() -> crate::Error {
    crate::Error::new(format!("nested more than {MAX_DEPTH} levels deep"))
}
