//! What every function's output must satisfy, and the places that new resources get.

use std::collections::HashSet;
use std::path::Path;

use krm_core::host::generated::Claim;
use krm_core::host::is_unedited;
use krm_core::{Error, KubeObject, Result};

use crate::file_names::shortened;
use crate::paths::{clean, join};
use crate::{FileNames, Package};

/// What a resource lacks to be one. kustomize's files need nothing, and a list needs no name.
pub(crate) fn missing_identity(item: &KubeObject) -> Option<Error> {
    let field = if item.api_version().is_empty() {
        "apiVersion"
    } else if item.kind().is_empty() {
        "kind"
    } else if name_or_prefix(item).is_empty() && !item.is_list() {
        "metadata.name"
    } else {
        return None;
    };
    (!item.is_kustomization())
        .then(|| Error::new(format!("resource must have `{field}`")).about(item))
}

/// The name, or else the `generateName` from which a cluster will make one.
fn name_or_prefix(item: &KubeObject) -> &str {
    match item.name() {
        "" => item.generate_name().unwrap_or_default(),
        name => name,
    }
}

/// Gives each item of a function's `output` a clean path and a package, and refuses what could not
/// be written. `running` is the directory of the package whose step it was.
///
/// Only the items that the function made or edited are checked. `input` is what it was given.
pub fn check_output(
    input: &[KubeObject],
    output: &mut [KubeObject],
    running: Option<&str>,
) -> Result<()> {
    let (mut unplaced, mut has_new_places) = (HashSet::new(), false);
    for (position, item) in output.iter_mut().enumerate() {
        let old = input.get(position).filter(|old| old.is_stamped());
        if !item.is_stamped() {
            absorb_host_annotations(item)?;
            item.stamp();
            if let Some(fault) = missing_identity(item) {
                return Err(fault.context("output resource list must contain only KRM resources"));
            }
        }
        match old.filter(|old| old.place() == item.place()) {
            // A function may set a field to the value that it has.
            Some(old) if item.root().is_same_node(old.root()) && is_unedited(old, item) => {
                let claim = Claim::take_from(item);
                item.clone_from(old);
                if let Some(claim) = claim {
                    claim.put_on(item);
                }
            }
            Some(_) => {}
            None => {
                has_new_places = true;
                unplaced.extend(item.file().is_none().then_some(position));
                check_place(item, running).map_err(|error| error.about(item))?;
            }
        }
    }
    // Two that only share their default path, such as one name in two groups, go in one file.
    let placed = output
        .iter()
        .enumerate()
        .filter(|(position, _)| !unplaced.contains(position));
    match has_new_places {
        true => check_places_differ(placed.map(|(_, item)| item)),
        false => Ok(()),
    }
}

/// The function may have written some. With the others added, they tell where the item goes.
fn absorb_host_annotations(item: &mut KubeObject) -> Result<()> {
    if item.has_host_annotations() {
        let before = item.without_host_annotations();
        *item = item.with_host_annotations()?;
        item.absorb_host_annotations(Some(&before))?;
    }
    Ok(())
}

fn check_place(item: &mut KubeObject, running: Option<&str>) -> Result<()> {
    const OUTSIDE: &str = "function must not modify resources outside of package";
    let written = item.file().map(str::to_owned).unwrap_or_else(|| {
        let kind = item.kind().to_lowercase();
        let name = format!("{kind}_{}.yaml", name_or_prefix(item));
        join(item.namespace().unwrap_or_default(), &name)
    });
    FileNames::HERE.check(&written)?;
    let path = clean(&written).map(|path| shortened(&path));
    let path = path.ok_or_else(|| Error::new(format!("{OUTSIDE}: resource has path {written}")))?;
    if item.file() != Some(&path) {
        item.set_path(&path);
    }
    match (item.package(), running) {
        (None, Some(running)) => item.set_package(running),
        (Some(own), Some(running)) if !Path::new(own).starts_with(running) => {
            return Err(Error::new(format!("{OUTSIDE}: resource is in {own}")));
        }
        _ => {}
    }
    if !item.is_stamped() {
        item.stamp();
    }
    Ok(())
}

fn check_places_differ<'a>(mut items: impl Iterator<Item = &'a KubeObject>) -> Result<()> {
    let mut places = HashSet::new();
    let Some(item) = items.find(|item| item.index().is_some() && !places.insert(item.place()))
    else {
        return Ok(());
    };
    let message = format!(
        "resource at path \"{}\" and index \"{}\" already exists; a copy must lose its path and \
         index annotations, and a generator's selectors must let its last output through",
        item.file().unwrap_or_default(),
        item.index().unwrap_or_default()
    );
    Err(Error::new(message).about(item))
}

/// Fails if a function has left none of some resources that are in files.
pub fn check_something_is_left(before: usize, after: usize) -> Result<()> {
    if before == 0 || after > 0 {
        return Ok(());
    }
    Err(Error::new(format!(
        "the function removed all {before} resource(s), which would delete every file; if that is \
         what you want, delete the files yourself"
    )))
}

impl Package {
    /// Keeps new files among what the user named. They go in the first folder, and if there is no
    /// folder their resources go at the end of the first file.
    pub fn confine(&self, items: &mut [KubeObject]) {
        let is_named = |file: &str| {
            let mut folders = self.named_folders.iter();
            folders.any(|folder| Path::new(file).starts_with(folder))
                || self.files.contains_key(file)
        };
        let indexes = items.iter().filter_map(KubeObject::index);
        let mut end = indexes.max().unwrap_or(0).max(items.len());
        for item in items {
            let Some(file) = item.file().filter(|file| !is_named(file)) else {
                continue;
            };
            end = end.saturating_add(1);
            match (self.named_folders.first(), self.parts[0].files.first()) {
                (Some(folder), _) => item.set_file(&join(folder, file), end),
                (None, Some(first)) => item.set_file(first, end),
                (None, None) => {}
            }
        }
    }
}
