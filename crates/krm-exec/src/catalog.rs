//! Which executor runs an image.

use std::path::PathBuf;
use std::sync::LazyLock;

use krm_sdk::{Metadata, Tag};

use crate::{BUILTINS, Builtin, Constraint, FunctionConfig, Image, package_context};

/// The prefix that kpt gives an image without one.
pub const DEFAULT_PREFIX: &str = "ghcr.io/kptdev/krm-functions-catalog";

/// Under any other prefix, the same name is somebody else's function.
const OUR_PREFIXES: [&str; 4] = [
    DEFAULT_PREFIX,
    "gcr.io/kpt-fn",
    "localhost/krm-functions",
    "krm-functions",
];

static METADATA: LazyLock<Vec<Metadata>> = LazyLock::new(|| {
    BUILTINS
        .iter()
        .map(|builtin| builtin.docs().metadata().unwrap_or_default())
        .collect()
});

/// What runs an image without a container.
#[derive(Clone, Debug)]
pub enum Executor {
    /// A function in this process.
    Builtin {
        /// The function.
        builtin: Builtin,
        /// The tag whose rules it is to follow, if it knows that one.
        tag: Option<Tag>,
    },
    /// A program, to be started with no arguments.
    Binary(PathBuf),
}

/// The built-ins, and the configs that map further images.
#[derive(Clone, Debug)]
#[must_use]
pub struct Catalog {
    has_builtins: bool,
    default_prefix: String,
    configs: Vec<FunctionConfig>,
}

impl Default for Catalog {
    fn default() -> Self {
        Self::new()
    }
}

impl Catalog {
    /// The built-ins under the catalog's prefixes and ours.
    pub fn new() -> Self {
        Self {
            has_builtins: true,
            default_prefix: DEFAULT_PREFIX.to_owned(),
            configs: Vec::new(),
        }
    }

    /// Whether the catalog's images are built in without a config that says so.
    pub fn with_builtins(self, has_builtins: bool) -> Self {
        Self {
            has_builtins,
            ..self
        }
    }

    /// The prefix for an image without one.
    pub fn with_default_prefix(self, prefix: &str) -> Self {
        Self {
            default_prefix: prefix.trim_end_matches('/').to_owned(),
            ..self
        }
    }

    /// Sets the configs. Of two for one tag, the first counts.
    pub fn with_configs(self, configs: Vec<FunctionConfig>) -> Self {
        Self { configs, ..self }
    }

    /// The image with the default prefix and `latest`, where it lacks them.
    pub fn expand(&self, image: &Image) -> Image {
        let prefix = self.or_default(&image.prefix).to_owned();
        let tag = image
            .tag
            .clone()
            .or_else(|| image.digest.is_none().then(|| "latest".to_owned()));
        Image {
            prefix,
            tag,
            ..image.clone()
        }
    }

    fn or_default<'a>(&'a self, prefix: &'a str) -> &'a str {
        if prefix.is_empty() {
            &self.default_prefix
        } else {
            prefix
        }
    }

    /// The executor of an image, or `None` if it needs a container. A constraint takes the place of its tag and digest.
    pub fn find(&self, image: &Image, constraint: Option<&Constraint>) -> Option<Executor> {
        self.resolve(image, constraint)
            .map(|(executor, _)| executor)
    }

    /// As [`find`](Self::find), with the tag that was chosen.
    pub fn resolve(
        &self,
        image: &Image,
        constraint: Option<&Constraint>,
    ) -> Option<(Executor, String)> {
        let (image, version) = (self.expand(image), version_of(image));
        let choose = |tags: &[String]| match constraint {
            Some(constraint) => constraint
                .best(tags.iter().map(String::as_str))
                .map(str::to_owned),
            None => tags.contains(&version).then(|| version.clone()),
        };
        let configs = || {
            let named = self
                .configs
                .iter()
                .filter(|config| config.name == image.name);
            named.filter(|config| {
                config
                    .prefixes
                    .iter()
                    .any(|prefix| self.or_default(prefix) == image.prefix)
            })
        };
        // The older config.yaml has an entry for each tag, so a constraint must see them all.
        let best_binary = || {
            let binaries = || configs().filter_map(|config| config.binary.as_ref());
            let tag = choose(
                &binaries()
                    .flat_map(|(_, tags)| tags.clone())
                    .collect::<Vec<_>>(),
            )?;
            binaries()
                .find(|(_, tags)| tags.contains(&tag))
                .map(|(path, _)| (Executor::Binary(path.clone()), tag))
        };
        let configured = configs()
            .filter_map(|config| config.builtin.as_ref())
            .find_map(|(builtin, tags)| {
                let tag = choose(tags)?;
                let known = Some(Tag::new(&tag)).filter(|tag| {
                    metadata(builtin.name()).is_some_and(|own| own.stands_in_for(tag))
                });
                Some((
                    Executor::Builtin {
                        builtin: *builtin,
                        tag: known,
                    },
                    tag,
                ))
            });
        configured
            .or_else(|| self.builtin(&image, constraint))
            .or_else(best_binary)
    }

    fn builtin(
        &self,
        image: &Image,
        constraint: Option<&Constraint>,
    ) -> Option<(Executor, String)> {
        let version = version_of(image);
        let untagged = |builtin| Some((Executor::Builtin { builtin, tag: None }, version.clone()));
        match (
            image.prefix.as_str(),
            image.name.as_str(),
            version.as_str(),
            constraint,
        ) {
            // No registry has this one.
            ("builtins", "gen-pkg-context", "latest", None) => {
                return untagged(package_context::GENERATOR);
            }
            _ if !self.has_builtins => return None,
            ("docker.io/nephio" | "nephio", "gen-configmap-fn", "latest", None) => {
                return untagged(Builtin::named("generate-configmap")?);
            }
            (prefix, ..) if !OUR_PREFIXES.contains(&prefix) => return None,
            _ => {}
        }
        let metadata = metadata(&image.name)?;
        let tag = match constraint {
            Some(constraint) => {
                Tag::new(constraint.best(metadata.known_tags().iter().map(Tag::as_str))?)
            }
            None => Some(Tag::new(version)).filter(|tag| metadata.stands_in_for(tag))?,
        };
        Some((
            Executor::Builtin {
                builtin: Builtin::named(&image.name)?,
                tag: Some(tag.clone()),
            },
            tag.to_string(),
        ))
    }
}

fn metadata(name: &str) -> Option<&'static Metadata> {
    BUILTINS
        .iter()
        .position(|builtin| builtin.name() == name)
        .map(|position| &METADATA[position])
}

/// Its tag. With a digest that is part of it, so that no listed tag can stand for a pinned image.
pub(crate) fn version_of(image: &Image) -> String {
    match (image.tag.as_deref(), &image.digest) {
        (tag, Some(digest)) => format!("{}@{digest}", tag.unwrap_or_default()),
        (tag, None) => tag.unwrap_or("latest").to_owned(),
    }
}
