//! A claim that a StatefulSet adopts because it is named `TEMPLATE-STATEFULSET-NUMBER`.
//!
//! No field holds this link. If it breaks, the pod starts with a new, empty volume.

use std::collections::HashMap;

use krm_core::yaml::NodeRef;
use krm_core::{Code, KubeObject, Results};

use super::index::Resource;

/// Reports each claim that a StatefulSet adopted in `before` and does not in `after`. All three
/// lists have the same resources in the same order.
pub(super) fn report_lost_claims(
    resources: &[Resource<'_>],
    before: &[KubeObject],
    after: &[KubeObject],
    results: &mut Results,
) {
    let mut adopters = HashMap::new();
    for (position, item) in before
        .iter()
        .enumerate()
        .filter(|&(at, _)| (resources[at].group, resources[at].kind) == ("apps", "StatefulSet"))
    {
        for (template, start) in starts_of_claim_names(item).enumerate() {
            adopters.insert((item.namespace(), start), (position, template));
        }
    }
    if adopters.is_empty() {
        return;
    }
    for (old, new) in before.iter().zip(after) {
        if old.is("", "PersistentVolumeClaim")
            && !old.is_local_config()
            && let Some((start, number)) = old.name().rsplit_once('-')
            && number.parse::<u32>().is_ok()
            && let Some(&(position, template)) = adopters.get(&(old.namespace(), start.to_owned()))
            && let Some(new_start) = starts_of_claim_names(&after[position]).nth(template)
        {
            let (set, wanted) = (&after[position], format!("{new_start}-{number}"));
            if new.name() != wanted || new.namespace() != set.namespace() {
                let message = format!(
                    "the StatefulSet `{}` no longer finds this claim, and would make an empty one; \
                     name it `{wanted}`, in the StatefulSet's namespace",
                    set.name()
                );
                results
                    .fault(Code::BrokenLink, message)
                    .unless_allowed_by(set)
                    .at(new, "metadata.name");
            }
        }
    }
}

fn starts_of_claim_names(set: &KubeObject) -> impl Iterator<Item = String> {
    let templates = set
        .at("spec.volumeClaimTemplates")
        .into_iter()
        .flat_map(NodeRef::items);
    templates.map(|template| {
        let name = template.at("metadata.name").and_then(NodeRef::text);
        format!("{}-{}", name.unwrap_or_default(), set.name())
    })
}
