//! `regorus` refuses a line of more than 1,024 characters. OPA has no limit.

use std::num::{NonZeroU32, NonZeroUsize};

use regorus::PolicyLengthConfig;

/// We limit the size of a module before the repairs lengthen it, so these need not.
pub(in crate::rego) const LIMITS: PolicyLengthConfig = PolicyLengthConfig {
    max_col: NonZeroU32::new(1 << 26).unwrap(),
    max_file_bytes: NonZeroUsize::new(1 << 26).unwrap(),
    max_lines: NonZeroUsize::new(1 << 26).unwrap(),
};
