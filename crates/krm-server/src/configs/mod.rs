//! The registry, kept in step with the configs in files and in the cluster.

#[cfg(feature = "cluster")]
mod cluster;
mod files;
#[cfg(any(feature = "cluster", test))]
mod selection;
#[cfg(any(feature = "cluster", test))]
mod status;

use std::sync::{Arc, Mutex, PoisonError};

use krm_core::Result;
use krm_engine::{FunctionConfig, Permissions, Registry};
use tokio::sync::watch;

use crate::Settings;

pub(crate) struct Configs {
    builtins: Registry,
    sources: Mutex<Sources>,
    /// `None` until every source has been read once.
    registry: watch::Sender<Option<Registry>>,
}

struct Sources {
    files: Vec<FunctionConfig>,
    cluster: Option<Vec<FunctionConfig>>,
}

impl Configs {
    /// Reads the files, and goes on to follow them and the cluster.
    pub(crate) async fn follow(settings: &Arc<Settings>) -> Result<Arc<Self>> {
        // The image of a built-in that cannot run here goes to a binary or upstream.
        let can_run = |function: &_| Permissions::none().can_run(function);
        let configs = Arc::new(Self {
            builtins: settings.registry.clone().retain(can_run),
            sources: Mutex::new(Sources {
                files: Vec::new(),
                cluster: settings.pod_namespace.is_none().then(Vec::new),
            }),
            registry: watch::Sender::new(None),
        });
        files::load_and_watch(Arc::clone(settings), &configs)?;
        if let Some(namespace) = &settings.pod_namespace {
            cluster::watch(namespace, Arc::clone(settings), Arc::clone(&configs)).await?;
        }
        Ok(configs)
    }

    /// Waits until every source has been read once.
    pub(crate) async fn ready(&self) {
        // The sender lives as long as `self`.
        let _ = self.registry.subscribe().wait_for(Option::is_some).await;
    }

    /// Asks the current registry. `None` if the server is not ready.
    pub(crate) fn ask<T>(&self, question: impl FnOnce(&Registry) -> T) -> Option<T> {
        self.registry.borrow().as_ref().map(question)
    }

    fn set_from_files(&self, configs: Vec<FunctionConfig>) {
        self.change(|sources| sources.files = configs);
    }

    fn change(&self, change: impl FnOnce(&mut Sources)) {
        let mut sources = self.sources.lock().unwrap_or_else(PoisonError::into_inner);
        change(&mut sources);
        if let Some(cluster) = &sources.cluster {
            // The first config for a tag counts, and the files are the operator's own.
            let all = sources.files.iter().chain(cluster).cloned().collect();
            self.registry
                .send_replace(Some(self.builtins.clone().with_configs(all)));
        }
    }
}

#[cfg(not(feature = "cluster"))]
mod cluster {
    use super::{Arc, Configs, Result, Settings};

    pub(super) async fn watch(_: &str, _: Arc<Settings>, _: Arc<Configs>) -> Result<()> {
        Err(krm_core::Error::new(
            "--pod-namespace needs the cargo feature `cluster`, which this build lacks; use a \
             released binary or image, or add `--features cluster` to `cargo install`",
        ))
    }
}
