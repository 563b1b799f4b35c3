//! The Folders that have left their tree. Removing one deletes a cloud folder, so a person must decide.

use std::collections::HashSet;
use std::path::Path;

use krm_sdk::annotations::GENERATED_BY;
use krm_sdk::{Code, KubeObject, ResourceList, generated};

use crate::folders::{GROUP, clean};
use crate::locations::{Locations, location};
use crate::placement::{Wanted, display_name};

/// `previous` has the position of the item that each of `folders` replaces.
pub(crate) fn report(
    list: &mut ResourceList,
    locations: &Locations,
    folders: &[Wanted],
    previous: &[Option<usize>],
) {
    let ResourceList { items, results, .. } = list;
    let hierarchies = items
        .iter()
        .filter(|item| item.kind() == "ResourceHierarchy");
    let packages: HashSet<&Path> = hierarchies.map(|it| locations.package_of(it)).collect();
    let replaced: HashSet<_> = previous.iter().flatten().collect();
    // A tree that gains one Folder and loses another has most likely renamed it.
    let has_grown = !replaced.is_empty() && previous.contains(&None);

    for (position, item) in items.iter().enumerate() {
        if !item.is(GROUP, "Folder")
            || replaced.contains(&position)
            || item.annotation(GENERATED_BY).is_some()
            || !location(item).ancestors().any(|it| packages.contains(it))
        {
            continue;
        }
        let file = item.file().unwrap_or_default();
        let is_certain = generated::has_fingerprint_of("generate-folders", item);
        if !is_certain && !seems_generated(item, folders) {
            continue;
        }
        let message = format!(
            "this Folder is not in the hierarchy any more, and removing it would delete the cloud \
             folder; if you mean that, delete {file}, and to keep it, move it to a file of another \
             name, without any comment `# krm-generated:`"
        );
        if is_certain || has_grown {
            results
                .error(message)
                .coded(Code::DeletesCloudFolder)
                .about(item);
        } else {
            results
                .warning(message)
                .coded(Code::NoLongerGenerated)
                .about(item);
        }
    }
}

/// Whether a Folder without a fingerprint has the name, the file and the parent of a generated one.
fn seems_generated(item: &KubeObject, folders: &[Wanted]) -> bool {
    let own_part = display_name(item).map(clean).unwrap_or_default();
    let is_sibling = |Wanted { folder, .. }: &Wanted| {
        let parents = ["spec.organizationRef", "spec.folderRef"];
        parents
            .iter()
            .all(|&field| folder.at(field) == item.at(field))
    };
    let fits_the_tree = match item.at("spec.folderRef.name").and_then(|it| it.text()) {
        Some(parent) => item.name() == format!("{parent}.{own_part}"),
        None => item.name() == own_part && folders.iter().any(is_sibling),
    };
    fits_the_tree
        && !generated::has_fingerprint(item)
        && location(item).ends_with(format!("folder_{}.yaml", item.name()))
}
