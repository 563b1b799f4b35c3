//! The choices that decoding offers.

use std::cell::RefCell;
use std::fmt;

use serde::Deserialize;

use super::decode::Deserializer;
use crate::{Node, NodeRef, Path, Result};

/// Decodes with choices that suit files written by people. [`NodeRef::decode`] is this with none of them.
///
/// Either way a number or boolean will do where a string is expected, as its text, and null is an empty string, map
/// or list.
#[derive(Debug, Default)]
pub struct Decoder {
    pub(super) parses_strings: bool,
    pub(super) ignores_case: bool,
    pub(super) skips_nulls: bool,
    pub(super) unknown: RefCell<Vec<UnknownField>>,
}

impl Decoder {
    /// A decoder with no choices made.
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes `"3"` for a number and `"true"` for a boolean, since a ConfigMap can hold only strings.
    #[must_use]
    pub fn parse_strings(mut self) -> Self {
        self.parses_strings = true;
        self
    }

    /// Matches the fields of structs without regard to case, as Go does.
    #[must_use]
    pub fn ignore_case(mut self) -> Self {
        self.ignores_case = true;
        self
    }

    /// Treats a struct's field that is null as absent.
    #[must_use]
    pub fn skip_nulls(mut self) -> Self {
        self.skips_nulls = true;
        self
    }

    /// Decodes a value.
    pub fn decode<'a, T: Deserialize<'a>>(&self, node: NodeRef<'a>) -> Result<T> {
        T::deserialize(Deserializer::new(node, self))
            .map_err(|error| error.located(|| node.position()))
    }

    /// The keys met so far that their struct has no field for.
    pub fn into_unknown_fields(self) -> Vec<UnknownField> {
        self.unknown.into_inner()
    }
}

/// A key that its struct has no field for.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct UnknownField {
    /// The way to it, itself included.
    pub path: Path,
    /// The key itself, which has a position.
    pub key: Node,
    /// The field that was probably meant.
    pub nearest: Option<&'static str>,
}

impl fmt::Display for UnknownField {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "unknown field `{}`", self.path)?;
        self.nearest
            .map_or(Ok(()), |nearest| write!(f, "; did you mean `{nearest}`?"))
    }
}

/// The candidate that `name` is most likely a slip for, if any is close.
pub fn nearest_name<'a>(
    name: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let name = name.to_lowercase();
    let allowed = name.chars().count().div_ceil(3);
    let distance = |candidate: &str| strsim::osa_distance(&name, &candidate.to_lowercase());
    candidates
        .into_iter()
        .filter(|candidate| candidate.len().abs_diff(name.len()) <= allowed)
        .map(|candidate| (distance(candidate), candidate))
        .filter(|&(distance, _)| distance <= allowed)
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, found)| found)
}

impl<'a> NodeRef<'a> {
    /// Converts to a Rust type. An error names the field, the position and the type expected. Prefer a [`Decoder`] for
    /// a config.
    pub fn decode<T: Deserialize<'a>>(self) -> Result<T> {
        Decoder::new().decode(self)
    }
}
