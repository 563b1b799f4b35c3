//! What every function's output must satisfy, and the places that new resources get.

use std::collections::HashSet;

use krm_sdk::host::FileNames;
use krm_sdk::{Error, KubeObject, Result, annotations};

use crate::paths::{clean, join};

/// What a resource lacks to be one. kustomize's files need nothing, and a list needs no name.
pub(crate) fn missing_identity(item: &KubeObject) -> Option<String> {
    let name = match item.name() {
        "" if item.is_list() => item.kind(),
        _ => name_or_prefix(item),
    };
    let identity = [
        ("apiVersion", item.api_version()),
        ("kind", item.kind()),
        ("metadata.name", name),
    ];
    let (field, _) = identity.into_iter().find(|(_, value)| value.is_empty())?;
    let file_name = item.file().and_then(|file| file.rsplit('/').next());
    let is_kustomizes = matches!(file_name, Some("kustomization.yaml" | "kustomization.yml"))
        || item.api_version().starts_with("kustomize.config.k8s.io")
        || item.kind() == "Kustomization" && item.api_version().is_empty();
    (!is_kustomizes).then(|| format!("resource must have `{field}`"))
}

/// The name, or else the `generateName` from which a cluster will make one.
fn name_or_prefix(item: &KubeObject) -> &str {
    match item.name() {
        "" => item.generate_name().unwrap_or_default(),
        name => name,
    }
}

/// Gives each item a clean path and a package, and refuses what could not be written.
pub(crate) fn assign_files(items: &mut [KubeObject], running: Option<&str>) -> Result<()> {
    let mut unplaced = HashSet::new();
    for (position, item) in items.iter_mut().enumerate() {
        if item
            .written_annotations()
            .any(|(key, _)| annotations::is_host(key))
        {
            // The function has written some. With the others added, they tell where the item was and where it goes.
            let before = item.without_host_annotations();
            *item = item.with_host_annotations()?;
            item.absorb_host_annotations(Some(&before))?;
        }
        if let Some(fault) = missing_identity(item) {
            return Err(Error::new(format!(
                "output resource list must contain only KRM resources: {fault}"
            ))
            .about(item));
        }
        let file = item.file();
        let written = file.map(str::to_owned).unwrap_or_else(|| {
            unplaced.insert(position);
            join(
                item.namespace().unwrap_or_default(),
                &format!(
                    "{}_{}.yaml",
                    item.kind().to_lowercase(),
                    name_or_prefix(item)
                ),
            )
        });
        FileNames::HERE
            .check(&written)
            .map_err(|error| error.about(item))?;
        let path = clean(&written).ok_or_else(|| {
            Error::new(format!(
                "function must not modify resources outside of package: resource has path {written}"
            ))
            .about(item)
        })?;
        if file != Some(&path) {
            item.set_path(&path);
        }
        match (item.package(), running) {
            (None, Some(running)) => item.set_package(running),
            (Some(own), Some(running))
                if own != running && !std::path::Path::new(own).starts_with(running) =>
            {
                return Err(Error::new(format!(
                    "function must not modify resources outside of package: resource is in {own}"
                ))
                .about(item));
            }
            _ => {}
        }
    }
    let mut places = HashSet::with_capacity(items.len());
    // Two that only share their default path, such as one name in two groups, go in one file.
    let mut placed = items
        .iter()
        .enumerate()
        .filter(|(position, _)| !unplaced.contains(position))
        .map(|(_, item)| item);
    match placed.find(|item| item.index().is_some_and(|index| !places.insert((item.package(), item.file(), index)))) {
        None => Ok(()),
        Some(item) => Err(Error::new(format!(
            "resource at path \"{}\" and index \"{}\" already exists; a copy must lose its path and index annotations, and a \
             generator's selectors must let its last output through",
            item.file().unwrap_or_default(),
            item.index().unwrap_or_default()
        ))
        .about(item)),
    }
}

/// Moves the resources that are in other files to the end of `file`.
pub(crate) fn gather_in_file(items: &mut [KubeObject], file: &str) {
    let is_in_file = |item: &KubeObject| item.file() == Some(file);
    let indexes = items
        .iter()
        .filter(|item| is_in_file(item))
        .filter_map(KubeObject::index);
    let end = indexes
        .max()
        .map_or(0, |last| last.saturating_add(1))
        .max(items.len());
    for (offset, item) in items
        .iter_mut()
        .filter(|item| !is_in_file(item))
        .enumerate()
    {
        item.set_file(file, end.saturating_add(offset));
    }
}
