//! How the step that includes another folder asks its host for that folder's resources.

use std::path::Path;
use std::sync::Arc;

use crate::{Context, KubeObject, Result};

/// A host's service for [`Need::Bases`](crate::Need::Bases).
pub trait Bases: Send + Sync {
    /// The resources at a path that a config has. A package is rendered first, in memory.
    fn resources_at(&self, context: &Context, path: &Path) -> Result<Arc<Base>>;

    /// Notes that the copies of the base at `path` go to a folder. Returns the path of another base
    /// whose copies go there in this run.
    fn reserve(&self, folder: &Path, path: &str) -> Option<String>;
}

/// What a folder or a file has to give.
#[derive(Debug, Default)]
pub struct Base {
    /// Each resource, with its file from the base's folder.
    pub items: Vec<KubeObject>,
    /// For each of the items, a name that stays the same from render to render.
    pub keys: Vec<String>,
    /// What its render warned of.
    pub warnings: Vec<String>,
}
