//! Puts each Folder in the place of the one that an earlier run made.

use std::collections::{HashMap, HashSet};

use krm_sdk::{KubeObject, ResourceId, Result, generated};

use crate::folders::GROUP;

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
    let display_name = folder.at("spec.displayName").and_then(|name| name.text());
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
pub(crate) fn put_all(items: &mut Vec<KubeObject>, folders: Vec<KubeObject>) -> Result<()> {
    let positions = previous_positions(items, &folders);
    for (folder, position) in folders.into_iter().zip(positions) {
        match position {
            Some(position) => generated::update_in_place(&mut items[position], folder)?,
            None => items.push(folder),
        }
    }
    Ok(())
}

/// For each of `folders`, the position of the item that it replaces.
fn previous_positions(items: &[KubeObject], folders: &[KubeObject]) -> Vec<Option<usize>> {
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
        .map(|folder| clues(folder, default_file(folder)))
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
