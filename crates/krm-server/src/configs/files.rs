//! Follows the config files.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use krm_core::{Error, Result};
use krm_engine::FunctionConfig;

use super::Configs;
use crate::Settings;

/// Kubernetes swaps a mounted ConfigMap by a link, which file events tend to miss. So the files are compared.
const POLL_INTERVAL: Duration = Duration::from_secs(1);

type Contents = Vec<(PathBuf, Option<Vec<u8>>)>;

/// Reads the configs, and then again whenever their files change.
pub(super) fn load_and_watch(settings: Arc<Settings>, configs: &Arc<Configs>) -> Result<()> {
    let mut seen = contents(&settings);
    configs.set_from_files(read(&settings)?);
    let configs = Arc::downgrade(configs);
    std::thread::spawn(move || {
        loop {
            std::thread::sleep(POLL_INTERVAL);
            let Some(configs) = configs.upgrade() else {
                return;
            };
            let before = std::mem::replace(&mut seen, contents(&settings));
            if before == seen {
                continue;
            }
            match refuse_emptied(&before, &seen).and_then(|()| read(&settings)) {
                Ok(new) => {
                    configs.set_from_files(new);
                    tracing::info!("the function configs were read again");
                }
                Err(error) => {
                    tracing::error!(%error, "a function config is broken, so the last good set stays")
                }
            }
        }
    });
    Ok(())
}

/// A file that is being written is empty at first.
fn refuse_emptied(before: &Contents, now: &Contents) -> Result<()> {
    for entry @ (file, content) in now {
        if content.as_ref().is_some_and(Vec::is_empty) && !before.contains(entry) {
            return Err(Error::new(format!("{} is empty", file.display())));
        }
    }
    Ok(())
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

fn read(settings: &Settings) -> Result<Vec<FunctionConfig>> {
    let registry = &settings.registry;
    let mut configs = Vec::new();
    for path in &settings.configs {
        configs.extend(registry.read_configs(path, settings.functions.as_deref())?);
    }
    Ok(configs)
}
