//! A function's README and metadata.yaml, built into its binary.

use krm_yaml::{Decoder, Input, Node};
use serde::{Deserialize, Serialize};

use crate::{Result, Tag};

/// The [`Docs`] of the crate that calls it: the `README.md` and `metadata.yaml` beside its `Cargo.toml`.
#[macro_export]
macro_rules! docs {
    () => {
        $crate::Docs::new(
            env!("CARGO_PKG_NAME"),
            env!("CARGO_PKG_VERSION"),
            include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/README.md")),
            include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/metadata.yaml")),
        )
    };
}

/// What `--help`, `--doc` and `--version` print. [`docs!`] makes it.
///
/// In the README a section starts at `<!--mdtogo:Short-->`, `<!--mdtogo:Long-->` or `<!--mdtogo:Examples-->`, and ends
/// at the next `<!--mdtogo-->`. A README with no marker is all Long.
#[derive(Clone, Copy, Debug)]
pub struct Docs {
    name: &'static str,
    version: &'static str,
    readme: &'static str,
    metadata: &'static str,
    schema: Option<&'static str>,
}

/// A function's metadata.yaml. Other keys are ignored.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Metadata {
    /// The image, without a tag.
    pub image: String,
    /// What the function does, in one sentence.
    pub description: String,
    /// Keywords such as `mutator`.
    pub tags: Vec<String>,
    /// Where the source is.
    #[serde(rename = "sourceURL")]
    pub source_url: String,
    /// Packages that show it at work.
    #[serde(rename = "examplePackageURLs")]
    pub example_package_urls: Vec<String>,
    /// An SPDX identifier.
    pub license: String,
    /// Whether catalogs should leave it out.
    pub hidden: bool,
    /// The image tags whose rules it can follow. A line such as `v0.2` covers its patch releases.
    pub stands_in_for: Vec<String>,
    /// The newest known patch release of each of those lines, for hosts that need every tag spelled out.
    pub newest_releases: Vec<String>,
    /// The tags and lines whose rules are not today's.
    pub older_rules: Vec<String>,
}

impl Metadata {
    /// Every tag that it is known to stand in for: the lines and their patch releases.
    pub fn known_tags(&self) -> Vec<Tag> {
        let mut tags: Vec<Tag> = self.stands_in_for.iter().map(Tag::new).collect();
        for release in &self.newest_releases {
            if let Some((line, newest)) = release.rsplit_once('.') {
                let patches = 0..=newest.parse().unwrap_or(0_u16);
                tags.extend(patches.map(|patch| Tag::new(format!("{line}.{patch}"))));
            }
        }
        tags
    }

    /// Whether the function can follow the rules of a tag.
    pub fn stands_in_for(&self, tag: &Tag) -> bool {
        self.stands_in_for.iter().any(|listed| tag.is_in(listed))
    }
}

impl Docs {
    /// Docs from their texts. Prefer [`docs!`].
    pub const fn new(
        name: &'static str,
        version: &'static str,
        readme: &'static str,
        metadata: &'static str,
    ) -> Self {
        Self {
            name,
            version,
            readme,
            metadata,
            schema: None,
        }
    }

    /// Empty docs, for a function that has no README yet.
    pub const fn none() -> Self {
        Self::new("function", "unknown", "", "")
    }

    /// The same docs for a function that is not named as its package.
    #[must_use]
    pub const fn named(self, name: &'static str) -> Self {
        Self { name, ..self }
    }

    /// Adds the JSON Schema of the function's config, which `--schema` then prints.
    #[must_use]
    pub const fn with_schema(self, schema: &'static str) -> Self {
        Self {
            schema: Some(schema),
            ..self
        }
    }

    /// The JSON Schema of the function's config, if the docs have one.
    pub fn schema(&self) -> Option<&'static str> {
        self.schema
    }

    /// The function's name.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The function's version.
    pub fn version(&self) -> &'static str {
        self.version
    }

    /// The whole README.
    pub fn readme(&self) -> &'static str {
        self.readme
    }

    /// The parsed metadata.yaml.
    pub fn metadata(&self) -> Result<Metadata> {
        let root = Node::parse(Input::named("metadata.yaml", self.metadata))?;
        Ok(Decoder::new().skip_nulls().decode(root.view())?)
    }

    /// The README's summary.
    pub fn short(&self) -> &'static str {
        self.section("Short")
    }

    /// The README's reference.
    pub fn long(&self) -> &'static str {
        if self.readme.contains("<!--mdtogo:") {
            self.section("Long")
        } else {
            self.readme.trim()
        }
    }

    /// The README's examples.
    pub fn examples(&self) -> &'static str {
        self.section("Examples")
    }

    fn section(&self, name: &str) -> &'static str {
        let marker = format!("<!--mdtogo:{name}-->");
        let (_, rest) = self.readme.split_once(&marker).unwrap_or_default();
        let end = rest.find("<!--mdtogo-->").unwrap_or(rest.len());
        rest[..end].trim()
    }

    /// The README's sections, as `--help` starts.
    pub fn help(&self) -> String {
        let mut sections = vec![self.short(), self.long()];
        sections.retain(|text| !text.is_empty());
        if !self.examples().is_empty() {
            sections.extend(["Examples:", self.examples()]);
        }
        if sections.is_empty() {
            "No documentation available.".to_owned()
        } else {
            sections.join("\n\n")
        }
    }

    /// What `--doc` prints, in the shape that kpt's catalog tools read.
    #[doc(hidden)]
    pub fn to_json(self, metadata: &Metadata) -> Result<String> {
        #[derive(Serialize)]
        struct Json<'a> {
            short: &'a str,
            long: &'a str,
            examples: &'a str,
            image: &'a str,
            description: &'a str,
            tags: Option<&'a [String]>,
            #[serde(rename = "sourceURL")]
            source_url: &'a str,
            #[serde(rename = "examplePackageURLs")]
            example_package_urls: Option<&'a [String]>,
            license: &'a str,
            hidden: bool,
        }
        if self.readme.is_empty() && self.metadata.is_empty() {
            return Ok("{}".to_owned());
        }
        let (tags, urls) = (&metadata.tags, &metadata.example_package_urls);
        let json = Json {
            short: self.short(),
            long: self.long(),
            examples: self.examples(),
            image: &metadata.image,
            description: &metadata.description,
            tags: (!tags.is_empty()).then_some(tags),
            source_url: &metadata.source_url,
            example_package_urls: (!urls.is_empty()).then_some(urls),
            license: &metadata.license,
            hidden: metadata.hidden,
        };
        Ok(serde_json::to_string_pretty(&json)?)
    }
}
