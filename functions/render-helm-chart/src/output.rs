//! Reads helm's output, and adds the resources that the items lack.

use std::collections::{HashMap, HashSet};

use krm_sdk::annotations::UPSTREAM_IDENTIFIER;
use krm_sdk::yaml::{Path, Stream};
use krm_sdk::{Error, KubeObject, ResourceList, Result};

/// The resources that helm printed, with each `List` replaced by its members.
pub(crate) fn parse(printed: Vec<u8>) -> Result<Vec<KubeObject>> {
    let unreadable = |error: Error| error.context("cannot read the output of `helm template`");
    let stream = Stream::parse(printed).map_err(|error| unreadable(error.into()))?;
    let mut resources = Vec::new();
    for document in stream.documents() {
        if document.root().is_null() {
            continue;
        }
        let object = KubeObject::from_entry(document.entry().clone()).map_err(unreadable)?;
        unpack(object, &mut resources)?;
    }
    Ok(resources)
}

fn unpack(object: KubeObject, resources: &mut Vec<KubeObject>) -> Result<()> {
    if object.is_list() {
        for member in object.list_members()? {
            unpack(member.copy_as_new(), resources)?;
        }
    } else {
        resources.push(object);
    }
    Ok(())
}

/// A resource's group, kind, namespace as written, and name. Resources that have only a
/// `generateName` share one identity, which ends in `*`.
pub(crate) fn identity(object: &KubeObject) -> String {
    let (group, kind) = (object.group(), object.kind());
    let namespace = object.namespace().unwrap_or_default();
    let prefix = object.generate_name().unwrap_or_default();
    match object.name() {
        "" => format!("{group}/{kind}/{namespace}/{prefix}*"),
        name => format!("{group}/{kind}/{namespace}/{name}"),
    }
}

/// The line `# Source: ...`, by which helm names the template of a resource.
pub(crate) fn source_comment(object: &KubeObject) -> Option<String> {
    let comment = object.head_comment(Path::new())?;
    comment
        .lines()
        .rfind(|line| line.starts_with("# Source: "))
        .map(str::to_owned)
}

/// Whether an item has the data of a resource, apart from what hosts add.
pub(crate) fn has_same_data(item: &KubeObject, resource: &KubeObject) -> bool {
    let bare = |object: &KubeObject| {
        let mut copy = object.copy_as_new();
        copy.remove_annotation(UPSTREAM_IDENTIFIER);
        // Templates often leave an empty `annotations:`, which a host may drop.
        if copy.annotations().next().is_none() {
            copy.remove("metadata.annotations");
        }
        copy
    };
    bare(item) == bare(resource)
}

/// Appends each resource that is not among the items. Those that are stay as they are.
pub(crate) fn add_missing(list: &mut ResourceList, resources: Vec<KubeObject>) {
    let origin = |object: &KubeObject| {
        let (kind, name) = (object.kind().to_owned(), object.name().to_owned());
        Some((source_comment(object)?, kind, name))
    };
    let wanted: HashSet<_> = resources.iter().map(identity).collect();
    let mut existing = HashMap::<_, Vec<usize>>::new();
    let mut moved = HashMap::new();
    for (position, item) in list.items.iter().enumerate() {
        let identity = identity(item);
        if !wanted.contains(&identity) {
            moved.extend(origin(item).map(|origin| (origin, position)));
        }
        existing.entry(identity).or_default().push(position);
    }

    let mut differing = 0;
    for resource in resources {
        let positions = existing.entry(identity(&resource)).or_default();
        if positions
            .iter()
            .any(|&position| has_same_data(&list.items[position], &resource))
        {
            continue;
        }
        if !positions.is_empty() && !resource.name().is_empty() {
            differing += 1;
            continue;
        }
        if let Some(&position) = origin(&resource).and_then(|origin| moved.get(&origin))
            && !resource.name().is_empty()
        {
            let message = "the chart adds this resource a second time, since its namespace is no \
                           longer the chart's; `ownOutput: true` lets the function follow it";
            list.results.warning(message).about(&list.items[position]);
        }
        positions.push(list.items.len());
        list.items.push(resource);
    }
    if differing > 0 {
        list.results.info(format!(
            "kept {differing} existing resource(s) that differ from the chart's output; set \
             `ownOutput: true` to update them"
        ));
    }
}
