//! Go's regular expressions, quoting, floats and durations. Users' patterns, hashes and scripts depend on their details.
//!
//! ```
//! let pattern = krm_gocompat::regex(r"\w+{x}")?;
//! assert_eq!(pattern.find("é1{x}").map(|found| found.as_str()), Some("1{x}"));
//! assert_eq!(krm_gocompat::json_string("<a>"), r#""\u003ca\u003e""#);
//! # Ok::<(), krm_gocompat::PatternError>(())
//! ```

mod duration;
mod float;
mod quote;
mod re2;

pub use ::regex::{Captures, Regex};

pub use crate::duration::{format_duration, parse_duration};
pub use crate::float::{format_exponent, format_float};
pub use crate::quote::{json_string, quote, unquote_prefix};
pub use crate::re2::{PatternError, is_literal, regex, whole_regex};
