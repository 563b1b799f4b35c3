//! The older form of [`Registry`].

use std::path::{Path, PathBuf};

use krm_engine::{Constraint, Image, Registry, Target};
use krm_sdk::{Result, Tag};

use crate::Builtin;

/// What runs an image without a container.
#[deprecated(note = "use `krm_engine::Target`")]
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

/// A [`Registry`] that starts with the catalog's functions.
#[deprecated(note = "use `krm_engine::Registry`, from `krm_catalog::registry()`")]
#[derive(Clone, Debug)]
#[must_use]
pub struct Catalog(Registry);

impl Default for Catalog {
    fn default() -> Self {
        Self::new()
    }
}

impl From<Registry> for Catalog {
    fn from(registry: Registry) -> Self {
        Self(registry)
    }
}

impl Catalog {
    /// The built-ins under the catalog's prefixes and ours.
    pub fn new() -> Self {
        #[cfg(feature = "catalog")]
        return Self(krm_catalog::registry());
        #[cfg(not(feature = "catalog"))]
        return Self(Registry::new());
    }

    /// The registry that this wraps.
    pub fn registry(&self) -> &Registry {
        &self.0
    }

    /// See [`Registry::with_builtins`].
    pub fn with_builtins(self, has_builtins: bool) -> Self {
        Self(self.0.with_builtins(has_builtins))
    }

    /// See [`Registry::with_default_prefix`].
    pub fn with_default_prefix(self, prefix: &str) -> Self {
        Self(self.0.with_default_prefix(prefix))
    }

    /// See [`Registry::with_configs`].
    pub fn with_configs(self, configs: Vec<FunctionConfig>) -> Self {
        Self(
            self.0
                .with_configs(configs.into_iter().map(|config| config.0).collect()),
        )
    }

    /// See [`Registry::expand`].
    pub fn expand(&self, image: &Image) -> Image {
        self.0.expand(image)
    }

    /// As [`resolve`](Self::resolve), without the tag that was chosen.
    pub fn find(&self, image: &Image, constraint: Option<&Constraint>) -> Option<Executor> {
        self.resolve(image, constraint)
            .map(|(executor, _)| executor)
    }

    /// See [`Registry::resolve`].
    pub fn resolve(
        &self,
        image: &Image,
        constraint: Option<&Constraint>,
    ) -> Option<(Executor, String)> {
        let (target, chosen) = self.0.resolve(image, constraint)?;
        let executor = match target {
            Target::Builtin(function, tag) => Executor::Builtin {
                builtin: Builtin::of(function),
                tag,
            },
            Target::Binary(path) => Executor::Binary(path),
            _ => return None,
        };
        Some((executor, chosen))
    }
}

/// What runs some tags of one image.
#[deprecated(note = "use `krm_engine::Registry::read_configs`")]
#[derive(Clone, Debug)]
pub struct FunctionConfig(krm_engine::FunctionConfig);

impl FunctionConfig {
    /// See [`krm_engine::FunctionConfig::files`].
    pub fn files(path: &Path) -> Result<Vec<PathBuf>> {
        krm_engine::FunctionConfig::files(path)
    }

    /// See [`Registry::read_configs`].
    pub fn read(path: &Path, binaries: Option<&Path>) -> Result<Vec<Self>> {
        let configs = Catalog::new().0.read_configs(path, binaries)?;
        Ok(configs.into_iter().map(Self).collect())
    }
}
