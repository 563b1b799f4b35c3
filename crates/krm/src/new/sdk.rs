//! Where a new crate finds the SDK.

use std::path::{Path, PathBuf};

use krm_core::{Error, Result};

pub(super) enum Sdk {
    /// The absolute path of a checkout's top folder.
    Checkout(PathBuf),
    /// The URL of the repository.
    Git(String),
}

impl Sdk {
    /// Reads `--sdk`. Without that flag, the current folder must be in a checkout.
    pub(super) fn find(given: Option<&str>) -> Result<Self> {
        const ADVICE: &str = "give --sdk with a checkout of krm-functions, or with its git URL";
        if let Some(url) = given.and_then(git_url) {
            return Ok(Self::Git(url));
        }
        let path = given.unwrap_or(".");
        let start = Path::new(path)
            .canonicalize()
            .map_err(|error| Error::new(format!("cannot read {path}: {error}; {ADVICE}")))?;
        let has_sdk = |folder: &&Path| folder.join("crates/krm-sdk/Cargo.toml").is_file();
        match start.ancestors().find(has_sdk) {
            Some(checkout) => Ok(Self::Checkout(checkout.to_owned())),
            None => Err(Error::new(format!(
                "the SDK is not in {}; {ADVICE}",
                start.display()
            ))),
        }
    }

    /// The key and value by which a Cargo.toml finds one of the repository's crates.
    pub(super) fn source_of(&self, package: &str) -> String {
        // A JSON string is also a TOML string.
        let quoted = |text: &str| serde_json::Value::from(text).to_string();
        match self {
            Self::Checkout(top) => {
                let folder = top.join("crates").join(package);
                format!("path = {}", quoted(&folder.to_string_lossy()))
            }
            Self::Git(url) => format!("git = {}", quoted(url)),
        }
    }

    /// The checkout's Cargo.lock, so that the new crate starts with the versions that were tested.
    pub(super) fn lock_file(&self) -> Option<String> {
        match self {
            Self::Checkout(top) => std::fs::read_to_string(top.join("Cargo.lock")).ok(),
            Self::Git(_) => None,
        }
    }
}

/// Cargo does not read git's short form `user@host:path`, so that becomes an `ssh://` URL.
fn git_url(text: &str) -> Option<String> {
    if text.contains("://") {
        return Some(text.to_owned());
    }
    let (account, path) = text.split_once(':')?;
    (account.contains('@') && !account.contains('/'))
        .then(|| format!("ssh://{account}/{}", path.trim_start_matches('/')))
}
