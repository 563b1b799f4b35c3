//! Puts the new Services in the place of those that an earlier run made.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use krm_sdk::{KubeObject, ResourceList, Result, generated};

use crate::set::{SERVICE_GROUP, Service};

/// Replaces the items at the `unclaimed` positions by `services`, and reports each Service.
pub(crate) fn replace_owned(
    list: &mut ResourceList,
    mut unclaimed: BTreeSet<usize>,
    services: Vec<Service>,
) -> Result<()> {
    let ResourceList { items, results, .. } = list;
    let fates = claim_previous(items, &mut unclaimed, &services);
    for &position in &unclaimed {
        results.info("pruned service").about(&items[position]);
    }

    let mut to_remove = unclaimed;
    let mut next_indexes = next_indexes(items);
    for (service, fate) in services.into_iter().zip(fates) {
        let file = service.file();
        let (mut object, message) = match fate {
            Fate::New => {
                let mut object = service.object;
                generated::mark_as_new(&mut object);
                (object, "generated service")
            }
            Fate::Stays(position) => {
                generated::update_in_place(&mut items[position], service.object)?;
                results.info("recreated service").about(&items[position]);
                continue;
            }
            Fate::Moves(position) => {
                to_remove.insert(position);
                let mut moved = items[position].copy_as_new();
                generated::update_in_place(&mut moved, service.object)?;
                (moved, "recreated service")
            }
        };
        let index = next_indexes
            .entry(location(&service.set, &file))
            .or_default();
        object.set_file(&file, *index);
        *index = index.saturating_add(1);
        if let Some(package) = service.set.package() {
            object.set_package(package);
        }
        results.info(message).about(&object);
        items.push(object);
    }
    let mut is_kept = (0..).map(|position| !to_remove.contains(&position));
    items.retain(|_| is_kept.next() == Some(true));
    Ok(())
}

/// Whether an item is the Service of a set that has been renamed or deleted.
pub(crate) fn has_lost_its_set(item: &KubeObject, services: &[Service]) -> bool {
    let is_beside_its_set = |service: &Service| {
        let set = own_location(&service.set);
        set.parent()
            .is_some_and(|folder| own_location(item).starts_with(folder))
    };
    // An older release left no fingerprint, so then only a successor shows that the set was renamed.
    let is_successor = |Service { object, .. }: &Service| {
        object.at("spec") == item.at("spec") && object.namespace() == item.namespace()
    };
    let has_fingerprint = generated::has_fingerprint_of("enable-gcp-services", item);
    item.is(SERVICE_GROUP, "Service")
        && services
            .iter()
            .any(|it| is_beside_its_set(it) && (has_fingerprint || is_successor(it)))
}

#[derive(Clone, Copy)]
enum Fate {
    New,
    /// The item at this position is the Service, and is in the right file.
    Stays(usize),
    /// The item at this position is the Service, and must go back to its file.
    Moves(usize),
}

/// Finds the item that each Service replaces, and takes its position out of `unclaimed`.
fn claim_previous(
    items: &[KubeObject],
    unclaimed: &mut BTreeSet<usize>,
    services: &[Service],
) -> Vec<Fate> {
    let (mut by_file, mut by_id) = (HashMap::new(), HashMap::new());
    for &position in unclaimed.iter() {
        let item = &items[position];
        if item.is(SERVICE_GROUP, "Service") {
            by_file
                .entry((own_location(item), resource_id(item)))
                .or_insert(position);
            by_id.entry((item.package(), item.id())).or_insert(position);
        }
    }
    let mut claim = |found: Option<&usize>| found.copied().filter(|found| unclaimed.remove(found));

    // The file comes first, since a later step may have changed the name or the namespace.
    let mut fates = Vec::with_capacity(services.len());
    for service in services {
        let file = location(&service.set, &service.file());
        let key = (file, resource_id(&service.object));
        fates.push(claim(by_file.get(&key)).map_or(Fate::New, Fate::Stays));
    }
    for (service, fate) in services.iter().zip(&mut fates) {
        if let Fate::New = fate
            && let Some(position) = claim(by_id.get(&(service.set.package(), service.object.id())))
        {
            // A later step that gives a namespace to both the set and its Services must not make
            // the next render move their files.
            let first_location = location(&service.set, &service.file_for_namespace(None));
            *fate = if own_location(&items[position]) == first_location {
                Fate::Stays(position)
            } else {
                Fate::Moves(position)
            };
        }
    }
    fates
}

/// For each file, the index that puts a new item at its end.
fn next_indexes(items: &[KubeObject]) -> HashMap<PathBuf, usize> {
    let mut next_indexes = HashMap::<_, usize>::new();
    for item in items {
        let next = next_indexes.entry(own_location(item)).or_default();
        *next = item.index().unwrap_or(0).max(*next).saturating_add(1);
    }
    next_indexes
}

/// Where a file of `item`'s package is. A namespace's folder can also be a subpackage, and then
/// the next run sees the same file under another package and path.
fn location(item: &KubeObject, file: &str) -> PathBuf {
    Path::new(item.package().unwrap_or(".")).join(file)
}

fn own_location(item: &KubeObject) -> PathBuf {
    location(item, item.file().unwrap_or_default())
}

fn resource_id(service: &KubeObject) -> Option<&str> {
    service.at("spec.resourceID")?.text()
}
