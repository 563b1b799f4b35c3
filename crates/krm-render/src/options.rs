//! How the steps of a render may run.

#![expect(deprecated, reason = "the field `catalog` has a released type")]

use std::time::Duration;

use krm_engine::{Isolation, Registry};
use krm_exec::Catalog;

/// How steps may run. Start from [`Options::new`], or from the default for the whole catalog.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The [`registry`](Self::registry), in its older form.
    pub catalog: Catalog,
    /// Whether a Kptfile may name a program.
    pub allows_exec: bool,
    /// What a container may do. Its rule for the network holds for built-ins too.
    pub isolation: Isolation,
    /// How long one step may take. The default is 5 minutes.
    pub time_limit: Duration,
}

impl Options {
    /// The default options, with the built-ins and configs of `registry`.
    pub fn new(registry: Registry) -> Self {
        Self {
            catalog: registry.into(),
            allows_exec: false,
            isolation: Isolation::default(),
            time_limit: Duration::from_secs(300),
        }
    }

    /// What runs an image without a container.
    pub fn registry(&self) -> &Registry {
        self.catalog.registry()
    }
}

impl Default for Options {
    fn default() -> Self {
        Self::new(Catalog::new().registry().clone())
    }
}
