//! Choosing the resources of a patch.

use krm_fields::duplicates::is_for_a_cluster;
use krm_fields::typos::slip_in;
use krm_sdk::query::{Identities, IdentitySelector, LabelSelector};
use krm_sdk::yaml::nearest_name;
use krm_sdk::{Error, KubeObject, Result, Results, Selector};

use crate::change::Change;
use crate::config::Target;

/// The positions of the items to patch. Finding none is an error, unless the patch has done its work.
pub(crate) fn find(
    change: &Change<'_>,
    items: &[KubeObject],
    identities: &Identities,
    deleted: &[bool],
    results: &mut Results,
) -> Result<Vec<usize>> {
    let (entry, target) = (change.entry, &change.target);
    let matching = |target: &Target| -> Result<Vec<usize>> {
        let mut positions = matching(target, entry.target.is_some(), items, identities)?;
        positions.retain(|&position| !deleted[position]);
        Ok(positions)
    };
    let found = matching(target)?;
    if let ([first, second, ..], None) = (&found[..], &entry.target) {
        let [first, second] = [first, second].map(|&position| items[position].reference());
        return Err(Error::new(format!(
            "the patch fits both {first} and {second}; give it a namespace"
        )));
    } else if !found.is_empty() || entry.optional {
        return Ok(found);
    }

    let renamed = as_renamed(change);
    let is_renamed = renamed != *target && !matching(&renamed)?.is_empty();
    let slip = slip_in(
        &Selector::new()
            .kind(&target.kind)
            .name(&target.name)
            .namespace(&target.namespace),
        items,
    );
    if entry.is_repeatable() && is_renamed {
        // The rest of the patch still holds for the resource under its new name.
        results.info(format!(
            "patches[{}] has nothing to rename, so it applies to {}",
            change.number,
            describe(&renamed)
        ));
        return matching(&renamed);
    } else if entry.is_repeatable() && change.deletes_the_resource() && slip.is_none() {
        results.info(format!("patches[{}] has nothing to delete", change.number));
        return Ok(Vec::new());
    }
    let advice = slip.unwrap_or_else(|| {
        let of_its_kind = items
            .iter()
            .filter(|item| target.kind.is_empty() || item.kind() == target.kind);
        let names: Vec<_> = of_its_kind
            .map(KubeObject::name)
            .filter(|name| *name != target.name)
            .collect();
        // An earlier step may have added a prefix or a suffix.
        let longer = names
            .iter()
            .copied()
            .find(|name| !target.name.is_empty() && name.contains(&target.name));
        match nearest_name(&target.name, names.iter().copied()).or(longer) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => "correct it, or set `optional: true`".to_owned(),
        }
    });
    Err(Error::new(format!(
        "the target {} matches no resource; {advice}",
        describe(target)
    )))
}

fn matching(
    target: &Target,
    has_patterns: bool,
    items: &[KubeObject],
    identities: &Identities,
) -> Result<Vec<usize>> {
    let Target {
        group,
        version,
        kind,
        name,
        namespace,
        ..
    } = target;
    let identity = IdentitySelector {
        group,
        version,
        kind,
        name,
        namespace,
    };
    let pattern = if has_patterns {
        identity.regular()?
    } else {
        identity.literal()
    };
    let labels: LabelSelector = target.label_selector.parse()?;
    let annotations: LabelSelector = target.annotation_selector.parse()?;
    // An `apiVersion` without a group means the core group, where an empty pattern means any.
    let wants_core_group = !has_patterns && group.is_empty() && !version.is_empty();
    let mut positions = identities.find(&pattern);
    positions.retain(|&position| {
        let item = &items[position];
        (is_for_a_cluster(item) || !kind.is_empty())
            && (!wants_core_group || item.group().is_empty())
            && labels.matches_labels(item)
            && annotations.matches_annotations(item)
    });
    Ok(positions)
}

/// The target as it would have to be once the patch has changed the resource's identity.
fn as_renamed(change: &Change<'_>) -> Target {
    let mut target = change.target.clone();
    for (part, field) in [
        (&mut target.kind, &["kind"][..]),
        (&mut target.name, &["metadata", "name"]),
        (&mut target.namespace, &["metadata", "namespace"]),
    ] {
        if let Some(new) = change.new_identity(field).filter(|_| !part.is_empty()) {
            new.clone_into(part);
        }
    }
    target
}

/// `{kind: Deployment, name: web}`
fn describe(target: &Target) -> String {
    let parts = [
        ("group", &target.group),
        ("version", &target.version),
        ("kind", &target.kind),
        ("name", &target.name),
        ("namespace", &target.namespace),
        ("labelSelector", &target.label_selector),
        ("annotationSelector", &target.annotation_selector),
    ];
    let given = parts.iter().filter(|(_, value)| !value.is_empty());
    let parts: Vec<_> = given
        .map(|(key, value)| format!("{key}: {value}"))
        .collect();
    format!("`{{{}}}`", parts.join(", "))
}
