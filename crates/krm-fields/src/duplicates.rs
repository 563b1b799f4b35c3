//! Resources that share an identity. A cluster keeps only the last of them.

use std::cell::LazyCell;

use foldhash::{HashMap, HashMapExt};
use krm_core::annotations::{UPSTREAM_IDENTIFIER, is_host};
use krm_core::yaml::NodeRef;
use krm_core::{Code, Finding, KubeObject, ResourceId, Results, Severity};

/// A resource that has the identity of an earlier one.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Duplicate {
    /// The position of the first resource with that identity.
    pub first: usize,
    /// The position of this one.
    pub position: usize,
    /// Whether their data differs, so that one of them would be lost.
    pub differs: bool,
}

/// The duplicates in a list, in order. Local config reaches no cluster, and has none.
pub fn among(items: &[KubeObject]) -> Vec<Duplicate> {
    let mut namesakes: HashMap<_, usize> = HashMap::with_capacity(items.len());
    let names: Vec<_> = items
        .iter()
        .map(|item| (item.kind(), item.name()))
        .collect();
    for name in &names {
        *namesakes.entry(name).or_default() += 1;
    }
    let (mut firsts, mut found) = (HashMap::new(), Vec::new());
    for (position, (item, name)) in items.iter().zip(&names).enumerate() {
        // A cluster gives each resource with only a `generateName` a name of its own.
        if namesakes[name] == 1 || item.name().is_empty() || !is_for_a_cluster(item) {
            continue;
        }
        let first = *firsts.entry(item.id()).or_insert(position);
        if first != position {
            let differs = !have_same_data(&items[first], item);
            found.push(Duplicate {
                first,
                position,
                differs,
            });
        }
    }
    found
}

/// Whether a resource is meant for a cluster, and not only for kpt, kustomize or a function.
pub fn is_for_a_cluster(item: &KubeObject) -> bool {
    // A ResourceGroup is the inventory of `kpt live`.
    let is_for_a_tool = item.is_kustomization()
        || item.group() == "fn.kpt.dev"
        || item.group() == "kpt.dev" && matches!(item.kind(), "Kptfile" | "ResourceGroup");
    !is_for_a_tool && !item.is_local_config()
}

/// Whether two resources are equal, but for what only says where each came from.
fn have_same_data(one: &KubeObject, other: &KubeObject) -> bool {
    let (one, other) = (Some(one.root()), Some(other.root()));
    let (own, others) = (field(one, "metadata"), field(other, "metadata"));
    let tells_origin = |key: &str| is_host(key) || key == UPSTREAM_IDENTIFIER;
    are_equal_but_for(one, other, |key| key == "metadata")
        && are_equal_but_for(own, others, |key| key == "annotations")
        && are_equal_but_for(
            field(own, "annotations"),
            field(others, "annotations"),
            tells_origin,
        )
}

fn field<'a>(map: Option<NodeRef<'a>>, key: &str) -> Option<NodeRef<'a>> {
    map?.get(key)
}

/// A map that is absent counts as empty.
fn are_equal_but_for(
    one: Option<NodeRef<'_>>,
    other: Option<NodeRef<'_>>,
    is_left_out: impl Fn(&str) -> bool,
) -> bool {
    let [own, others] = [one, other].map(|map| {
        let pairs = map.into_iter().flat_map(NodeRef::pairs);
        Vec::from_iter(pairs.filter(|(key, _)| !key.text().is_some_and(&is_left_out)))
    });
    own.len() == others.len()
        && own.iter().all(|pair @ (key, value)| match key.text() {
            Some(key) => field(other, key) == Some(*value),
            None => others.contains(pair),
        })
}

/// The duplicates in `after` that had two identities in `before`, each with its finding.
pub fn caused(before: &[KubeObject], after: &[KubeObject]) -> Vec<(Duplicate, Finding)> {
    let duplicates = among(after);
    if duplicates.is_empty() {
        return Vec::new();
    }
    let by_place = LazyCell::new(|| {
        let placed = before.iter().filter(|item| item.file().is_some());
        HashMap::from_iter(placed.map(|item| (item.place(), item)))
    });
    let origin = |position: usize| {
        let new = &after[position];
        let in_step = before
            .get(position)
            .filter(|old| before.len() == after.len() && old.place() == new.place());
        let old = in_step.or_else(|| by_place.get(&new.place()).copied());
        old.filter(|old| old.kind() == new.kind())
    };
    let with_finding = |duplicate: Duplicate| {
        let (one, other) = (origin(duplicate.first)?, origin(duplicate.position)?);
        (one.id() != other.id()).then(|| (duplicate, finding(duplicate, after, [one, other])))
    };
    duplicates.into_iter().filter_map(with_finding).collect()
}

/// The duplicates in `after` that came from adding a different resource, each with its finding.
pub(crate) fn added(before: &[KubeObject], after: &[KubeObject]) -> Vec<(Duplicate, Finding)> {
    let (old_counts, new_counts) = (counts_of(before), counts_of(after));
    let old_duplicates = among(before);
    let is_added = |duplicate: &Duplicate| {
        let item = &after[duplicate.position];
        match old_counts.get(&item.id()) {
            Some(old_count) => new_counts[&item.id()] > *old_count,
            // Two that shared an identity already may have got another together.
            None => (old_duplicates.iter()).all(|old| before[old.position].kind() != item.kind()),
        }
    };
    let with_finding = |duplicate: Duplicate| {
        let message = "a resource was added that has the identity of a different one, and a cluster \
                       would keep only the last; change the existing one, or give the new one another name";
        let item = &after[duplicate.position];
        let mut finding = Finding::fault(Code::DuplicateResource, message);
        finding
            .unless_allowed_by(&after[duplicate.first])
            .at(item, "metadata.name");
        (duplicate, finding)
    };
    // The config of upsert-resource has the identity of the copy that it asks for.
    let is_template = |position: usize| {
        after[position]
            .annotation("config.kubernetes.io/target-path")
            .is_some()
    };
    let rivals = among(after)
        .into_iter()
        .filter(|each| each.differs && !is_template(each.first) && !is_template(each.position));
    rivals.filter(is_added).map(with_finding).collect()
}

/// How many resources for a cluster have each identity.
fn counts_of(items: &[KubeObject]) -> HashMap<ResourceId, usize> {
    let mut counts = HashMap::new();
    for item in items.iter().filter(|item| is_for_a_cluster(item)) {
        *counts.entry(item.id()).or_default() += 1;
    }
    counts
}

/// Reports the duplicates that a function has made by moving or renaming.
pub fn report(before: &[KubeObject], after: &[KubeObject], results: &mut Results) {
    results.extend(
        caused(before, after)
            .into_iter()
            .map(|(_, finding)| finding),
    );
}

fn finding(duplicate: Duplicate, items: &[KubeObject], origins: [&KubeObject; 2]) -> Finding {
    let item = &items[duplicate.position];
    let [one, other] = origins.map(|old| match old.namespace() {
        Some(namespace) => format!("{namespace}/{}", old.name()),
        None => old.name().to_owned(),
    });
    let message = format!(
        "duplicate Resource(apiVersion={}, kind={}, Namespace={}, Name={}): `{one}` and `{other}` are one resource now",
        item.api_version(),
        item.kind(),
        item.namespace().unwrap_or_default(),
        item.name(),
    );
    let mut finding = if duplicate.differs {
        let advice =
            "and a cluster would keep only the last; rename one, or leave it out of the step";
        Finding::fault(Code::DuplicateResource, format!("{message}, {advice}"))
    } else {
        Finding::new(
            Severity::Warning,
            format!("{message}, with the same data; delete one, or leave it out of the step"),
        )
    };
    finding
        .coded(Code::DuplicateResource)
        .unless_allowed_by(&items[duplicate.first])
        .at(item, "metadata.name");
    finding
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_field_but_the_origin_makes_a_difference() {
        for (one, other, differs) in [
            ("}\na: 1\nb: 2", "}\nb: 2\na: 1", false),
            (
                "}",
                ", annotations: {config.kubernetes.io/index: '1'}}",
                false,
            ),
            (", annotations: {a: [1]}}", ", annotations: {a: [2]}}", true),
            ("}\n[a]: 1", "}\n[a]: 1", false),
            ("}\n[a]: 1", "}\n[a]: 2", true),
        ] {
            let items = [one, other].map(|rest| {
                KubeObject::parse(format!(
                    "apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: a{rest}"
                ))
                .unwrap()
            });
            assert_eq!(among(&items)[0].differs, differs, "{one} and {other}");
        }
    }
}
