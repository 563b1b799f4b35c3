//! The catalog, kept in step with the config files.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use krm_exec::{Catalog, FunctionConfig};
use krm_sdk::{Error, Result};
use tokio::sync::watch;

use crate::Settings;

/// Kubernetes swaps a mounted ConfigMap by a link, which file events tend to miss. So the files are compared.
const POLL_INTERVAL: Duration = Duration::from_secs(1);

type Contents = Vec<(PathBuf, Option<Vec<u8>>)>;

pub(crate) struct Configs {
    settings: Arc<Settings>,
    seen: Contents,
    catalog: watch::Sender<Catalog>,
}

impl Configs {
    pub(crate) fn load(settings: &Arc<Settings>) -> Result<Self> {
        Ok(Self {
            settings: Arc::clone(settings),
            seen: contents(settings),
            catalog: watch::Sender::new(read(settings)?),
        })
    }

    pub(crate) fn watch(mut self) -> watch::Receiver<Catalog> {
        let receiver = self.catalog.subscribe();
        std::thread::spawn(move || {
            while !self.catalog.is_closed() {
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
            Ok(catalog) => {
                drop(self.catalog.send_replace(catalog));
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
        .map(|file| (file.clone(), krm_sdk::input::read_file(file).ok()))
        .collect()
}

fn read(settings: &Settings) -> Result<Catalog> {
    let configs = settings
        .configs
        .iter()
        .map(|path| FunctionConfig::read(path, settings.functions.as_deref()));
    Ok(settings
        .catalog
        .clone()
        .with_configs(configs.collect::<Result<Vec<_>>>()?.concat()))
}
