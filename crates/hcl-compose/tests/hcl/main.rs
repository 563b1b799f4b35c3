//! Compositions, through the public interface.

mod analysis;
mod blocks;
mod deferral;
mod deletions;
mod fail_safe;
mod guide;
mod limits;
mod locals;
mod merging;
mod properties;
mod requirements;
mod secrets;
mod support;
mod user_functions;
