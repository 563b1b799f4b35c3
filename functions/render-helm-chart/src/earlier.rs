//! Finding a chart's resources among the items, where no annotation tells which they are.

use std::collections::{HashMap, HashSet};

use krm_sdk::KubeObject;
use krm_sdk::annotations::GENERATED_BY;
use krm_sdk::generated::OwnPackage;

use crate::output::template_of;
use crate::resource::{Resource, identity, identity_in};

#[derive(PartialEq, Eq, Hash)]
enum Clue {
    Identity(String),
    /// This still holds after a later step has changed the name or the namespace.
    File(String),
    /// For a random name.
    Template(String),
}

/// For each resource, the position of the item that it was, among those that `may_be_it`.
pub(crate) fn find(
    items: &[KubeObject],
    package: &OwnPackage,
    resources: &[&Resource],
    may_be_it: impl Fn(&KubeObject) -> bool,
) -> Vec<Option<usize>> {
    let mut existing = HashMap::<_, Vec<usize>>::new();
    for (position, item) in items.iter().enumerate().filter(|(_, item)| may_be_it(item)) {
        let mark = item
            .annotation(GENERATED_BY)
            .and_then(|it| it.split_once('/'));
        let clues = [
            Some(Clue::Identity(identity(item))),
            mark.map(|(_, key)| Clue::Identity(key.to_owned())),
            item.file()
                .filter(|_| package.has(item))
                .map(|it| Clue::File(it.to_owned())),
            template_of(item)
                .filter(|_| package.has(item))
                .map(Clue::Template),
        ];
        for clue in clues.into_iter().flatten() {
            existing.entry(clue).or_default().push(position);
        }
    }
    let (mut found, mut taken) = (vec![None; resources.len()], HashSet::new());
    // Every resource tries a surer clue before any tries the next, so none takes another's place.
    for rank in 0..CLUES {
        for (resource, found) in resources
            .iter()
            .zip(&mut found)
            .filter(|(_, it)| it.is_none())
        {
            let is_certain = rank == 0 && !resource.object.name().is_empty();
            let fits = |position: &usize| {
                !taken.contains(position) && (is_certain || resembles(&items[*position], resource))
            };
            let candidates = clue(rank, resource, package).and_then(|clue| existing.get(&clue));
            *found = candidates.and_then(|all| all.iter().copied().find(fits));
            taken.extend(*found);
        }
    }
    found
}

const CLUES: usize = 5;

fn clue(rank: usize, resource: &Resource, package: &OwnPackage) -> Option<Clue> {
    Some(match rank {
        0 => Clue::Identity(identity(&resource.object)),
        1 => Clue::File(resource.file(package)),
        // An older release gave no resource the namespace of its release.
        2 => Clue::Identity(identity_in("", &resource.object)),
        3 => Clue::File(resource.file_name()),
        _ if resource.has_random_name() => Clue::Template(resource.template.clone()),
        _ => return None,
    })
}

fn resembles(item: &KubeObject, resource: &Resource) -> bool {
    let object = &resource.object;
    let has_its_name = match resource.has_random_name() {
        true => item.name().contains(crate::random::fixed_start(
            object.name(),
            resource.twin.name(),
        )),
        false => item.name().contains(object.name()),
    };
    item.is(object.group(), object.kind()) && has_its_name && is_from_the_chart(item, resource)
}

/// Whether an item shows any sign that helm made it, and not a person.
pub(crate) fn is_from_the_chart(item: &KubeObject, resource: &Resource) -> bool {
    let file_name = item.file().and_then(|file| file.rsplit('/').next());
    template_of(item).is_some_and(|template| template == resource.template)
        || file_name == Some(&resource.file_name())
        || item.annotation(GENERATED_BY).is_some()
        || item.label("app.kubernetes.io/managed-by") == Some("Helm")
        || resource.is_equal_to(item)
}
