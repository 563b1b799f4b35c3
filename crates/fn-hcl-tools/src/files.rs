//! Reading and replacing files.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use krm_yaml::{Input, Stream};

fn read(path: &Path) -> Result<Vec<u8>> {
    std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}

pub(crate) fn read_text(path: &Path) -> Result<String> {
    text_of(&read(path)?).with_context(|| path.display().to_string())
}

pub(crate) fn text_of(bytes: &[u8]) -> Result<String> {
    let text = krm_yaml::utf8(None, bytes).map_err(|error| anyhow!("{}", error.message()))?;
    Ok(text.to_owned())
}

pub(crate) fn read_yaml(path: &Path) -> Result<Stream> {
    Ok(Stream::parse(Input::named(
        path.display().to_string(),
        read(path)?,
    ))?)
}

/// What is directly in a folder, by name.
pub(crate) fn list(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = folder
        .read_dir()
        .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> =
        entries.with_context(|| format!("cannot read {}", folder.display()))?;
    // Emacs locks a file with such a link, which leads nowhere.
    paths.retain(|path| {
        !path
            .file_name()
            .is_some_and(|name| name.as_encoded_bytes().starts_with(b".#"))
    });
    paths.sort();
    Ok(paths)
}

/// A named pipe is no file, and reading it could wait for ever. A broken link is a fault that reading will name.
pub(crate) fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    extensions
        .iter()
        .any(|extension| path.extension().is_some_and(|own| own == *extension))
        && (path.is_file() || !path.exists())
}

/// In one step, so that an interruption leaves the old text or the new. A link stays a link, and the mode is kept.
pub(crate) fn replace(path: &Path, text: &str) -> Result<()> {
    let replace = || -> std::io::Result<()> {
        let target = path.canonicalize()?;
        let mut staged = tempfile::NamedTempFile::new_in(target.parent().unwrap_or(&target))?;
        staged.write_all(text.as_bytes())?;
        staged
            .as_file()
            .set_permissions(target.metadata()?.permissions())?;
        staged.as_file().sync_all()?;
        staged
            .persist(target)
            .map(drop)
            .map_err(|failed| failed.error)
    };
    replace().with_context(|| format!("cannot write {}", path.display()))
}
