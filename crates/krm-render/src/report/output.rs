//! Resources as text for stdout.

use krm_core::host::flatten_lists;
use krm_core::yaml::{Document, Stream};
use krm_core::{KubeObject, ResourceList, Result};
use krm_package::Package;

use super::indentation;

/// A `ResourceList`, with the annotations by which kpt writes the files again. For a package on
/// disk, paths start at its root.
pub(crate) fn resource_list(package: &Package, items: &[KubeObject]) -> Result<ResourceList> {
    let mut list = ResourceList::new(Vec::new());
    if package.root().is_none() {
        list.items = items.to_vec();
    } else {
        for (path, items) in package.by_file(items)? {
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
pub(crate) fn for_apply(items: &[KubeObject]) -> Result<String> {
    let mut resources = flatten_lists(items.to_vec(), |_| true)?;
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
    // A ResourceGroup is the inventory of `kpt live`.
    let is_for_a_tool = item.is_kustomization()
        || item.group() == "fn.kpt.dev"
        || item.group() == "kpt.dev" && matches!(item.kind(), "Kptfile" | "ResourceGroup");
    !is_for_a_tool && !item.is_local_config()
}

/// The resources as documents, with no host annotations.
pub(crate) fn documents(items: &[KubeObject]) -> Result<String> {
    Ok(items
        .iter()
        .map(|item| Document::from(item.entry().clone()))
        .collect::<Stream>()
        .to_yaml()?)
}
