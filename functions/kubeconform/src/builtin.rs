//! The schemas of Kubernetes. A definition is parsed when a value first needs it.

use std::sync::{Arc, LazyLock, OnceLock};

use krm_sdk::KubeObject;
use krm_sdk::yaml::{Document, nearest_name};

use crate::schema::Schema;

/// Written by tools/k8s-schemas: sorted lines of `"name":schema,`.
const DATA: &str = include_str!("../data/kubernetes.json");

static DEFINITIONS: LazyLock<Vec<Definition>> = LazyLock::new(|| {
    let entries = DATA
        .lines()
        .filter_map(|line| line.strip_prefix('"')?.split_once("\":"));
    entries
        .map(|(name, text)| Definition {
            name,
            text: text.trim_end_matches(','),
            schema: OnceLock::new(),
        })
        .collect()
});

pub(crate) struct Definition {
    name: &'static str,
    text: &'static str,
    schema: OnceLock<Arc<Schema>>,
}

/// By `apiVersion/Kind`, or by the name in a `$ref`.
pub(crate) fn find(name: &str) -> Option<&'static Definition> {
    DEFINITIONS
        .binary_search_by_key(&name, |definition| definition.name)
        .ok()
        .map(|index| &DEFINITIONS[index])
}

/// Why no cluster serves a resource, if its API group is one that only Kubernetes can define.
pub(crate) fn why_unserved(object: &KubeObject) -> Option<String> {
    /// These groups have no kind left.
    const REMOVED_GROUPS: [&str; 2] = ["extensions", "settings.k8s.io"];
    let (api_version, group) = (object.api_version(), object.group());
    // kubectl also takes a list of any kind.
    let kind = object.kind().strip_suffix("List").unwrap_or(object.kind());
    let served: Vec<_> = DEFINITIONS
        .iter()
        .filter_map(|each| each.name.rsplit_once('/'))
        .collect();
    let group_of =
        |api_version: &'static str| api_version.split_once('/').map_or("", |(group, _)| group);
    let versions: Vec<_> = served
        .iter()
        .filter(|each| each.1 == kind)
        .map(|each| each.0)
        .collect();
    let kinds: Vec<_> = served
        .iter()
        .filter(|each| group_of(each.0) == group)
        .map(|each| each.1)
        .collect();
    // The group of a custom resource always has a dot.
    let is_kubernetes = !kinds.is_empty()
        || REMOVED_GROUPS.contains(&group)
        || !group.contains('.') && !versions.is_empty();
    if !is_kubernetes || versions.contains(&api_version) {
        return None;
    }
    let advice = match (
        versions.iter().min_by_key(|version| version.len()),
        nearest_name(kind, kinds),
    ) {
        (Some(current), _) => format!("use `{current}`"),
        (None, Some(nearest)) => format!("did you mean `{nearest}`?"),
        (None, None) => "it may have been removed".to_owned(),
    };
    Some(format!(
        "could not find schema for {kind}: Kubernetes has no such kind in `{api_version}`; {advice}"
    ))
}

/// The schema of every resource's `metadata`.
pub(crate) fn metadata() -> Option<&'static Schema> {
    Some(find("io.k8s.apimachinery.pkg.apis.meta.v1.ObjectMeta")?.schema())
}

impl Definition {
    pub(crate) fn schema(&self) -> &Arc<Schema> {
        self.schema.get_or_init(|| {
            let document = Document::parse(self.text).expect("a test parses every definition");
            Schema::of_definition(document.root()).into()
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_definition_parses_and_can_be_found() {
        let whole: serde_json::Map<_, _> = serde_json::from_str(DATA).unwrap();
        assert_eq!(whole.len(), DEFINITIONS.len());
        for name in whole.keys() {
            find(name).unwrap().schema();
        }
        for (target, _) in DATA
            .split(r#""$ref":""#)
            .skip(1)
            .filter_map(|rest| rest.split_once('"'))
        {
            assert!(find(target).is_some(), "{target}");
        }
    }
}
