//! The name of a new function, which must suit a crate, a Rust type and an image.

use std::path::Path;

use krm_core::{Error, Result};

/// Rust's keywords, the names that Cargo reserves, and the crates and types that the new code uses.
const TAKEN: &str = "abstract as async await become box break const continue crate do dyn else enum \
    extern false final fn for gen if impl in let loop macro match mod move mut override priv pub ref \
    return self static struct super trait true try type typeof unsafe unsized use virtual where \
    while yield alloc core std test proc-macro build deps examples incremental krm krm-sdk krm-yaml \
    krm-core krm-package krm-gocompat schemars serde \
    config-map context deserialize docs function generator items-mut \
    json-schema kube-object kptfile ok option result results runner string vec";

/// The longest name that Kubernetes accepts for most resources.
const MAX_LENGTH: usize = 63;

pub(super) struct Name(String);

impl Name {
    /// The last part of the folder's path.
    pub(super) fn of(folder: &Path) -> Result<Self> {
        let name = folder
            .file_name()
            .unwrap_or(folder.as_os_str())
            .to_string_lossy();
        let is_word = |word: &str| {
            !word.is_empty()
                && word
                    .chars()
                    .all(|c| c.is_ascii_lowercase() || c.is_ascii_digit())
        };
        if !name.starts_with(|c: char| c.is_ascii_lowercase())
            || !name.split('-').all(is_word)
            || name.len() > MAX_LENGTH
        {
            return Err(Error::new(format!(
                "`{name}` cannot name a function; start with a letter, and use at most \
                 {MAX_LENGTH} lowercase letters, digits and single hyphens, as in `require-owner`"
            )));
        }
        if TAKEN.split_whitespace().any(|taken| taken == name) {
            return Err(Error::new(format!(
                "`{name}` has another meaning in the new crate; choose a name that says what the \
                 function does, such as `require-owner`"
            )));
        }
        Ok(Self(name.into_owned()))
    }

    /// `require-owner`.
    pub(super) fn as_str(&self) -> &str {
        &self.0
    }

    /// `require_owner`.
    pub(super) fn as_crate(&self) -> String {
        self.0.replace('-', "_")
    }

    /// `RequireOwner`, which is also the kind of the config.
    pub(super) fn as_type(&self) -> String {
        let capitalize = |word: &str| word[..1].to_uppercase() + &word[1..];
        self.0.split('-').map(capitalize).collect()
    }
}
