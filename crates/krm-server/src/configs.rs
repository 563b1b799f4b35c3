//! The registry, kept in step with the config files.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use krm_core::{Error, Result};
use krm_engine::{FunctionConfig, Permissions, Registry};
use tokio::sync::watch;

use crate::Settings;

/// Kubernetes swaps a mounted ConfigMap by a link, which file events tend to miss. So the files are compared.
const POLL_INTERVAL: Duration = Duration::from_secs(1);

type Contents = Vec<(PathBuf, Option<Vec<u8>>)>;

pub(crate) struct Configs {
    settings: Arc<Settings>,
    seen: Contents,
    registry: watch::Sender<Registry>,
}

impl Configs {
    pub(crate) fn load(settings: &Arc<Settings>) -> Result<Self> {
        Ok(Self {
            settings: Arc::clone(settings),
            seen: contents(settings),
            registry: watch::Sender::new(read(settings)?),
        })
    }

    pub(crate) fn watch(mut self) -> watch::Receiver<Registry> {
        let receiver = self.registry.subscribe();
        std::thread::spawn(move || {
            while !self.registry.is_closed() {
                std::thread::sleep(POLL_INTERVAL);
                self.refresh();
            }
        });
        receiver
    }

    fn refresh(&mut self) {
        let before = std::mem::replace(&mut self.seen, contents(&self.settings));
        if before == self.seen {
            return;
        }
        // A file that is being written is empty at first.
        let emptied = self
            .seen
            .iter()
            .find(|now| now.1.as_ref().is_some_and(Vec::is_empty) && !before.contains(now));
        let is_empty =
            |(file, _): &(PathBuf, _)| Err(Error::new(format!("{} is empty", file.display())));
        match emptied.map_or_else(|| read(&self.settings), is_empty) {
            Ok(registry) => {
                drop(self.registry.send_replace(registry));
                tracing::info!("the function configs were read again");
            }
            Err(error) => {
                tracing::error!(%error, "a function config is broken, so the last good set stays")
            }
        }
    }
}

fn contents(settings: &Settings) -> Contents {
    let files = settings
        .configs
        .iter()
        .flat_map(|path| FunctionConfig::files(path).unwrap_or_default());
    files
        .map(|file| (file.clone(), krm_package::input::read_file(file).ok()))
        .collect()
}

fn read(settings: &Settings) -> Result<Registry> {
    let registry = &settings.registry;
    let mut configs = Vec::new();
    for path in &settings.configs {
        configs.extend(registry.read_configs(path, settings.functions.as_deref())?);
    }
    // The image of a built-in that cannot run here goes to a binary or upstream.
    let allowed = registry
        .clone()
        .retain(|function| Permissions::none().can_run(function));
    Ok(allowed.with_configs(configs))
}
