//! The references in kpt's [`DEPENDS_ON`] annotation.

use krm_core::annotations::DEPENDS_ON;
use krm_core::{KubeObject, ResourceId, Result};

/// Offers each reference of an item to `edit`, and writes back those that it changes. Commas, spaces and all that is
/// not a reference stay.
pub fn rewrite(item: &mut KubeObject, mut edit: impl FnMut(&mut ResourceId)) -> Result<()> {
    let Some(old) = item.annotation(DEPENDS_ON) else {
        return Ok(());
    };
    let entries = old.split(',').map(|entry| {
        let Some(mut reference) = parse(entry.trim()) else {
            return entry.to_owned();
        };
        edit(&mut reference);
        entry.replacen(entry.trim(), &format(&reference), 1)
    });
    let new = entries.collect::<Vec<_>>().join(",");
    if new == old {
        Ok(())
    } else {
        item.set_annotation(DEPENDS_ON, &new)
    }
}

pub(crate) fn parse(text: &str) -> Option<ResourceId> {
    match text.split('/').collect::<Vec<_>>()[..] {
        [group, kind, name] => Some(ResourceId::new(group, kind, None, name)),
        [group, "namespaces", namespace, kind, name] => {
            Some(ResourceId::new(group, kind, Some(namespace), name))
        }
        _ => None,
    }
}

pub(crate) fn format(
    ResourceId {
        group,
        kind,
        namespace,
        name,
    }: &ResourceId,
) -> String {
    match namespace {
        Some(namespace) => format!("{group}/namespaces/{namespace}/{kind}/{name}"),
        None => format!("{group}/{kind}/{name}"),
    }
}
