//! Typed access: serde both ways, over the tree itself.

mod decode;
mod decoder;
mod encode;
mod node;

pub use self::decoder::{Decoder, UnknownField, nearest_name};

/// The struct in which serde_json wraps a number's text when its `arbitrary_precision` feature is on.
const JSON_NUMBER: &str = "$serde_json::private::Number";
