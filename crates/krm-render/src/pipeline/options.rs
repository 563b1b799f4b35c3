//! How the steps of a render may run.

use std::path::{Path, PathBuf};
use std::time::Duration;

use krm_core::host::Allowed;
use krm_engine::{Extras, Isolation, Registry};

/// How steps may run. Start from [`Options::new`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// What runs an image without a container.
    pub registry: Registry,
    /// Whether a Kptfile may name a program.
    pub allows_exec: bool,
    /// What a container may do. Its rule for the network holds for built-ins too.
    pub isolation: Isolation,
    /// How long one step may take. The default is 5 minutes.
    pub time_limit: Duration,
    /// What a function of an image is given beside its input: variables, mounts and a user.
    pub extras: Extras,
    /// Whether the resource at a step's `configPath` is left out of that step's items, as the
    /// newest kpt does. kpt up to v1.0.0-beta.67 sends it.
    pub excludes_own_config: bool,
    /// Whether every step is meant as WebAssembly. Then a step that is not built in is refused.
    pub expects_wasm: bool,
    /// The codes of the faults that are only warnings.
    pub allowed: Allowed,
    /// The absolute path, without links, of the folder in which the packages inside it may read.
    /// By default that is a package's git repository, or else only the package.
    pub root: Option<PathBuf>,
}

impl Options {
    /// The default options, with the built-ins and configs of `registry`.
    pub fn new(registry: Registry) -> Self {
        Self {
            registry,
            allows_exec: false,
            extras: Extras::default(),
            excludes_own_config: false,
            expects_wasm: false,
            allowed: Allowed::default(),
            root: None,
            isolation: Isolation::default(),
            time_limit: Duration::from_secs(300),
        }
    }

    /// The folder that the configs of the package at an absolute path may read in.
    pub(crate) fn root_for<'a>(&'a self, package: &'a Path) -> &'a Path {
        let given = self
            .root
            .as_deref()
            .filter(|root| package.starts_with(root));
        given.unwrap_or_else(|| krm_package::Reach::default_root(package))
    }
}
