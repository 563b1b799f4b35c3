//! The ways to give out resources other than in place.

use std::io::Write;
use std::path::Path;

use krm_engine::interrupt::{self, Shield};
use krm_sdk::host::create_like;
use krm_sdk::yaml::{Document, Stream};
use krm_sdk::{Error, KubeObject, ResourceList, Result};

use crate::{Tree, indentation};

/// A `ResourceList`, with the annotations by which kpt writes the files again. With a tree, paths
/// start at its root.
pub fn resource_list(tree: Option<&Tree>, items: &[KubeObject]) -> Result<String> {
    placed_list(tree, items)?.to_yaml()
}

pub(crate) fn placed_list(tree: Option<&Tree>, items: &[KubeObject]) -> Result<ResourceList> {
    let mut list = ResourceList::new(items.to_vec());
    if let Some(tree) = tree {
        list.items.clear();
        for (path, items) in tree.by_file(items)? {
            for (index, item) in items.into_iter().enumerate() {
                list.items
                    .push_mut(item.copy_as_new())
                    .set_file(&path, index);
            }
        }
    }
    for item in list.items.iter_mut().filter(|item| item.file().is_some()) {
        item.set_annotation(
            indentation::ANNOTATION,
            indentation::of_text(&item.to_yaml()?),
        )?;
    }
    Ok(list)
}

/// What a cluster should get, as documents: Namespaces, then CustomResourceDefinitions, then the
/// other resources in their order. What is meant only for kpt or kustomize is left out.
pub fn for_apply(items: &[KubeObject]) -> Result<String> {
    let mut resources = Vec::new();
    for item in items {
        if item.is_list() && !item.is_local_config() {
            resources.extend(item.list_members()?);
        } else {
            resources.push(item.clone());
        }
    }
    resources.retain(is_for_a_cluster);
    resources.sort_by_key(|item| match (item.group(), item.kind()) {
        ("", "Namespace") => 0,
        ("apiextensions.k8s.io", "CustomResourceDefinition") => 1,
        _ => 2,
    });
    documents(
        &resources
            .iter()
            .map(KubeObject::copy_as_new)
            .collect::<Vec<_>>(),
    )
}

fn is_for_a_cluster(item: &KubeObject) -> bool {
    // A kustomization.yaml needs no apiVersion. A ResourceGroup is the inventory of `kpt live`.
    let is_for_a_tool = item.api_version().is_empty()
        || item.kind().is_empty()
        || matches!(item.group(), "fn.kpt.dev" | "kustomize.config.k8s.io")
        || item.group() == "kpt.dev" && matches!(item.kind(), "Kptfile" | "ResourceGroup");
    !is_for_a_tool && !item.is_local_config()
}

/// The resources as documents, with no host annotations.
pub fn documents(items: &[KubeObject]) -> Result<String> {
    Ok(items
        .iter()
        .map(|item| Document::from(item.entry().clone()))
        .collect::<Stream>()
        .to_yaml()?)
}

/// Writes the resource files to a folder, which must not exist. Each file keeps its mode. After a
/// failure or Ctrl-C there is no folder.
pub fn to_folder(tree: &Tree, items: &[KubeObject], folder: &Path) -> Result<()> {
    let mut files = Vec::new();
    for (path, items) in tree.by_file(items)? {
        let text = tree.text_of(&path, &items)?;
        let text = text.or_else(|| tree.files.get(&path).map(|file| file.text()));
        let model = tree
            .model_of(&path, &items)
            .map(|(model, _)| tree.root.join(model));
        files.push((folder.join(path), text.unwrap_or_default(), model));
    }
    let cannot_write =
        |error: Error| error.context(format_args!("cannot write {}", folder.display()));

    let _shield = Shield::raise();
    check_new_folder(folder)?;
    // If two runs want the folder, only one creates it, and the other must not remove it.
    std::fs::create_dir_all(folder.parent().unwrap_or(folder))
        .and_then(|()| std::fs::create_dir(folder))
        .map_err(|error| cannot_write(error.into()))?;
    let written = files.iter().try_for_each(|(path, text, model)| {
        interrupt::check()?;
        std::fs::create_dir_all(path.parent().unwrap_or(folder))?;
        Ok(create_like(path, model.as_deref())?.write_all(text.as_bytes())?)
    });
    written.map_err(|error| {
        drop(std::fs::remove_dir_all(folder));
        cannot_write(error)
    })
}

/// Fails if the folder exists.
pub fn check_new_folder(folder: &Path) -> Result<()> {
    folder.symlink_metadata().map_or(Ok(()), |_| {
        Err(Error::new(format!(
            "directory \"{}\" already exists",
            folder.display()
        )))
    })
}
