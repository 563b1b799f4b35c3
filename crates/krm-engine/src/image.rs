//! The name of an image.

use std::fmt;

use krm_core::{Error, Result};

/// An image reference: `prefix/name:tag@digest`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Image {
    /// All before the last `/`. It may be empty.
    pub prefix: String,
    /// The base name.
    pub name: String,
    /// The tag.
    pub tag: Option<String>,
    /// The digest, with its algorithm.
    pub digest: Option<String>,
}

impl Image {
    /// Reads a reference. What passes cannot be taken for an option of a container engine.
    pub fn parse(text: &str) -> Result<Self> {
        let (tagged, digest) = text
            .split_once('@')
            .map_or((text, None), |(tagged, digest)| (tagged, Some(digest)));
        let (prefix, last) = tagged.rsplit_once('/').unwrap_or(("", tagged));
        let (name, tag) = last
            .split_once(':')
            .map_or((last, None), |(name, tag)| (name, Some(tag)));
        let is_part = |part: &str, marks: &str| {
            part.starts_with(|c: char| c.is_ascii_alphanumeric())
                && part
                    .chars()
                    .all(|c| c.is_ascii_alphanumeric() || marks.contains(c))
        };
        let is_valid = is_part(name, "._-")
            && (!tagged.contains('/') || prefix.split('/').all(|part| is_part(part, "._-:")))
            && tag.is_none_or(Self::is_tag)
            && digest.is_none_or(|digest| is_part(digest, ":+._-") && digest.contains(':'));
        if !is_valid {
            return Err(Error::new(format!(
                "`{text}` is not a valid image; write it as registry/name:tag"
            )));
        }
        Ok(Self {
            prefix: prefix.into(),
            name: name.into(),
            tag: tag.map(Into::into),
            digest: digest.map(Into::into),
        })
    }

    /// Whether a text can be a tag.
    pub fn is_tag(text: &str) -> bool {
        (1..=128).contains(&text.len())
            && !text.starts_with(['.', '-'])
            && text
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte))
    }

    /// The image with this tag, and no digest.
    #[must_use]
    pub fn with_tag(&self, tag: &str) -> Self {
        Self {
            tag: Some(tag.to_owned()),
            digest: None,
            ..self.clone()
        }
    }

    /// The tag, or `latest`. A digest is part of it, so that no listed tag matches a pinned image.
    pub(crate) fn version(&self) -> String {
        match (self.tag.as_deref(), &self.digest) {
            (tag, Some(digest)) => format!("{}@{digest}", tag.unwrap_or_default()),
            (tag, None) => tag.unwrap_or("latest").to_owned(),
        }
    }

    /// Its prefix and name.
    pub fn repository(&self) -> String {
        if self.prefix.is_empty() {
            self.name.clone()
        } else {
            format!("{}/{}", self.prefix, self.name)
        }
    }
}

impl fmt::Display for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.repository())?;
        self.tag.iter().try_for_each(|tag| write!(f, ":{tag}"))?;
        self.digest
            .iter()
            .try_for_each(|digest| write!(f, "@{digest}"))
    }
}
