//! What the programs that run functions share. A function's author needs none of it.

mod allowed;
mod bases;
mod documents;
mod impostors;
mod loose;
mod sameness;

pub use self::allowed::Allowed;
pub use self::bases::{Base, Bases};
pub use self::documents::documents;
pub use self::impostors::{explain_syntax_error, find_impostors};
pub use self::loose::{forget_placement, loose_list};
pub use self::sameness::{differs_only_in_format, is_unedited};
pub use crate::object::members::flatten_lists;
pub use crate::processor::allowed_in;
pub use crate::selector::Mismatch;

/// The claims of generators, and the records of what they made.
pub mod generated {
    pub use crate::generated::claim::{ASKS_FOR_CLAIMS, Claim};
    pub use crate::generated::fields::{Difference, differences, hash, name_fields};
    pub use crate::generated::fingerprint::Fingerprint;
    pub use crate::generated::notes::{COPY_START, note, set_note};
    pub use crate::generated::other_hosts::{hand_over, refuse_adoption};
    pub use crate::generated::record::{
        Origin, RECORD_START, Record, function_in, pipeline_hash, step_key,
    };
}

/// The text with a space for each control character but line breaks and tabs, so that text from a
/// package or a function cannot steer a terminal.
pub fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && !matches!(c, '\n' | '\t'), " ")
}
