//! The files of a module: those of its folder, then its libraries.

use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use hcl_compose::txtar;
use serde::Deserialize;

use crate::files;

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Composition {
    library_files: Option<Vec<String>>,
}

/// Each file's name and text.
pub(crate) fn load(dir: &Path) -> Result<Vec<(String, String)>> {
    ensure!(
        !dir.is_file(),
        "{} is a file; give the module's folder",
        dir.display()
    );
    let own = files::list(dir)?
        .into_iter()
        .filter(|path| files::has_extension(path, &["hcl"]));
    let mut names: Vec<PathBuf> = own
        .filter_map(|path| Some(path.file_name()?.into()))
        .collect();
    let manifest = dir.join("composition.yaml");
    for library in libraries(&manifest)? {
        let (name, listed) = (
            cleaned(library.as_ref()),
            format!("library file {library} of {}", manifest.display()),
        );
        ensure!(
            !name.has_root(),
            "{listed} is absolute; make it relative to that folder"
        );
        ensure!(
            !dir.join(&name).is_dir(),
            "{listed} is a directory; list its files"
        );
        ensure!(dir.join(&name).exists(), "{listed} does not exist");
        ensure!(dir.join(&name).is_file(), "{listed} is not a regular file");
        let real = |name: &Path| dir.join(name).canonicalize().ok();
        if names.iter().all(|other| real(other) != real(&name)) {
            names.push(name);
        }
    }
    ensure!(!names.is_empty(), "{} has no .hcl file", dir.display());
    names
        .iter()
        .map(|name| {
            Ok((
                // The name goes into an archive, which a server on Linux reads.
                name.to_string_lossy()
                    .replace(std::path::MAIN_SEPARATOR, "/"),
                files::read_text(&dir.join(name))?,
            ))
        })
        .collect()
}

fn libraries(manifest: &Path) -> Result<Vec<String>> {
    if !manifest.exists() {
        return Ok(Vec::new());
    }
    ensure!(
        manifest.is_file(),
        "{} is not a regular file",
        manifest.display()
    );
    let stream = files::read_yaml(manifest)?;
    let mut documents = stream
        .documents()
        .iter()
        .filter(|document| !document.root().is_null());
    let first = documents
        .next()
        .map(|document| document.root().decode::<Composition>())
        .transpose();
    ensure!(
        documents.next().is_none(),
        "{} must have one document",
        manifest.display()
    );
    Ok(first
        .context("invalid composition.yaml")?
        .unwrap_or_default()
        .library_files
        .unwrap_or_default())
}

/// Without `.`, and with `..` only at its start.
fn cleaned(path: &Path) -> PathBuf {
    path.components()
        .fold(PathBuf::new(), |mut clean, component| {
            match component {
                Component::CurDir => {}
                Component::ParentDir if clean.file_name().is_some() => _ = clean.pop(),
                other => clean.push(other),
            }
            clean
        })
}

/// Whether the server would read the same files out of their archive.
pub(crate) fn check_packable(files: &[(String, String)]) -> Result<()> {
    for (name, text) in files {
        ensure!(
            name.trim() == name && !name.contains('\n'),
            "the name {name:?} cannot be in a txtar; rename the file"
        );
        if let Some(line) = text.lines().position(|line| txtar::marker(line).is_some()) {
            bail!(
                "{name}:{}: this line would start a new file in the txtar; indent it",
                line + 1
            );
        }
    }
    Ok(())
}
