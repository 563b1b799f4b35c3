//! Resources as a list for stdout.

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
