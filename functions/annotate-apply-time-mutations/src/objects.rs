//! The substitutions that ApplyTimeMutation resources give to their targets.

use std::collections::HashMap;

use krm_sdk::{KubeObject, Results};
use serde::Deserialize;

use crate::substitution::{Reference, Substitution};

#[derive(Deserialize)]
struct ApplyTimeMutation {
    spec: Spec,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Spec {
    target_ref: Reference,
    substitutions: Vec<Substitution>,
}

/// The substitutions for each item that is a target, by the item's position.
pub(crate) fn substitutions_by_position(
    items: &[KubeObject],
    results: &mut Results,
) -> HashMap<usize, Vec<Substitution>> {
    let mut positions = HashMap::<_, Vec<usize>>::new();
    for (position, item) in items.iter().enumerate() {
        let namespace = item.namespace().unwrap_or_default();
        let identity = [item.group(), item.kind(), namespace, item.name()];
        positions.entry(identity).or_default().push(position);
    }

    let mut found = HashMap::<_, Vec<_>>::new();
    for item in items {
        if (item.api_version(), item.kind()) != ("fn.kpt.dev/v1alpha1", "ApplyTimeMutation") {
            continue;
        }
        let spec = match item.decode() {
            Ok(ApplyTimeMutation { spec }) => spec,
            Err(error) => {
                results.push(error);
                continue;
            }
        };
        results.info("found an ApplyTimeMutation").about(item);
        let target = &spec.target_ref;
        let namespace = target.namespace.as_deref().unwrap_or_default();
        let identity = [target.group(), &target.kind, namespace, &target.name];
        let Some(targets) = positions.get(&identity) else {
            let message = format!(
                "the target {} `{}` is not among the resources; check its group and namespace",
                target.kind, target.name
            );
            results.warning(message).at(item, "spec.targetRef");
            continue;
        };
        for &position in targets {
            found
                .entry(position)
                .or_default()
                .extend_from_slice(&spec.substitutions);
        }
    }
    found
}
