//! What a run finds out about its steps, beyond what they report themselves.

mod audit;
pub(crate) mod compare;
mod image;
pub(crate) mod kustomizations;
mod restless;
mod selectors;
