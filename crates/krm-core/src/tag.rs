//! The image tag that a function stands in for.

use std::fmt;

/// An image tag such as `v0.2`, `v0.1.1` or `latest`. Packages that pin an old tag rely on its rules.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Tag(String);

impl Tag {
    /// Any text is a tag. [`Metadata::stands_in_for`](crate::Metadata::stands_in_for) says whether it is a known one.
    pub fn new(tag: impl Into<String>) -> Self {
        Self(tag.into())
    }

    /// The tag as it was written, for a message. To choose rules, use [`is_in`](Self::is_in).
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Whether it is `other`, or a patch release of the line `other`: `v0.1.5` is in `v0.1`, and `v0.10` is not.
    pub fn is_in(&self, other: &str) -> bool {
        let is_patch = |rest: &str| {
            rest.strip_prefix('.').is_some_and(is_number) && other.matches('.').count() == 1
        };
        self.0
            .strip_prefix(other)
            .is_some_and(|rest| rest.is_empty() || is_patch(rest))
    }
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

impl fmt::Display for Tag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
