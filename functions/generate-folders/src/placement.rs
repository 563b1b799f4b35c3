//! Puts each Folder in the place of the one that an earlier run made.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use krm_sdk::{KubeObject, ResourceId, Result, generated};

use crate::folders::{GROUP, clean};
use crate::locations::{Locations, location};

/// A Folder of this run, and the hierarchy that describes it.
pub(crate) struct Wanted {
    pub(crate) folder: KubeObject,
    pub(crate) hierarchy: KubeObject,
}

/// A way to recognize a Folder of an earlier run. No annotation marks one.
#[derive(PartialEq, Eq, Hash)]
enum Clue<'a> {
    IdInPackage(ResourceId, Option<&'a str>),
    Id(ResourceId),
    /// This still holds after a later step has changed the Folder's name or namespace.
    File {
        package: Option<&'a str>,
        file: String,
        display_name: Option<&'a str>,
    },
}

/// The clues to a Folder that lies in `file`, from the surest to the least sure.
fn clues(folder: &KubeObject, file: String) -> [Clue<'_>; 3] {
    let package = folder.package();
    let display_name = display_name(folder);
    [
        Clue::IdInPackage(folder.id(), package),
        Clue::Id(folder.id()),
        Clue::File {
            package,
            file,
            display_name,
        },
    ]
}

/// The file that kpt and krm choose for a new Folder.
fn default_file(folder: &KubeObject) -> String {
    match folder.namespace() {
        Some(namespace) => format!("{namespace}/folder_{}.yaml", folder.name()),
        None => format!("folder_{}.yaml", folder.name()),
    }
}

/// Updates the Folders that exist, and appends the others.
pub(crate) fn put_all(
    items: &mut Vec<KubeObject>,
    locations: &Locations,
    folders: Vec<Wanted>,
    previous: Vec<Option<usize>>,
) -> Result<()> {
    for (mut wanted, position) in folders.into_iter().zip(previous) {
        let Some(old) = position.map(|position| &mut items[position]) else {
            generated::mark_as_new(&mut wanted.folder);
            items.push(wanted.folder);
            continue;
        };
        let is_its_own =
            generated::has_fingerprint(old) || seems_generated(old, &wanted, locations);
        generated::update_in_place(old, wanted.folder)?;
        if !is_its_own {
            let advice = "delete this Folder to have it generated, or take it out of the hierarchy";
            generated::mark_as_adopted(old, advice);
        }
    }
    Ok(())
}

/// Whether a Folder without a fingerprint is what an older release or the Go function would have left.
fn seems_generated(old: &KubeObject, wanted: &Wanted, locations: &Locations) -> bool {
    let Wanted { folder, hierarchy } = wanted;
    if old.file().is_none() {
        return true;
    }
    let found = location(old);
    // The folder of a namespace can be a subpackage, and a later step can change the namespace.
    let expected = Path::new(hierarchy.package().unwrap_or_default()).join(default_file(folder));
    let is_in_its_file = found == expected
        || found.file_name() == expected.file_name()
            && locations.package_of(old) == locations.package_of(hierarchy);
    is_in_its_file && display_name(old).map(clean) == display_name(folder).map(clean)
}

pub(crate) fn display_name(folder: &KubeObject) -> Option<&str> {
    folder.at("spec.displayName")?.text()
}

/// For each of `folders`, the position of the item that it replaces.
pub(crate) fn previous_positions(items: &[KubeObject], folders: &[Wanted]) -> Vec<Option<usize>> {
    let mut existing = HashMap::new();
    for (position, item) in items.iter().enumerate() {
        if item.is(GROUP, "Folder") {
            for clue in clues(item, item.file().unwrap_or_default().to_owned()) {
                existing.entry(clue).or_insert(position);
            }
        }
    }
    let wanted: Vec<_> = folders
        .iter()
        .map(|Wanted { folder, .. }| clues(folder, default_file(folder)))
        .collect();
    let mut positions = vec![None; folders.len()];
    let mut taken = HashSet::new();
    // Every Folder tries a surer clue before any tries the next, so none takes another's place.
    for rank in 0..3 {
        for (clues, position) in wanted.iter().zip(&mut positions) {
            if position.is_none()
                && let Some(&found) = existing.get(&clues[rank])
                && taken.insert(found)
            {
                *position = Some(found);
            }
        }
    }
    positions
}
