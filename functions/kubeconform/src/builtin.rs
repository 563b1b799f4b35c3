//! The schemas of Kubernetes. A definition is parsed when a value first needs it.

use std::sync::{Arc, LazyLock, OnceLock};

use krm_sdk::yaml::Document;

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
