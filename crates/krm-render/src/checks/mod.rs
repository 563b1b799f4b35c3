//! What a run finds out about its steps, beyond what they report themselves.

pub(crate) mod compare;
mod image;
mod links;
mod restless;
