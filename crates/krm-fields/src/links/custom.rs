//! The references in the `spec` of a custom resource whose fields the table does not list.

use std::collections::HashSet;

use krm_core::KubeObject;
use krm_core::yaml::NodeRef;

use super::reference::{Form, Policy, Reference, Wanted, ends_with};
use super::{scan, text};
use crate::trail::{self, Turn};

/// The references from `start` on are those that the table has found in this item.
pub(super) fn find_references<'a>(
    source: usize,
    item: &'a KubeObject,
    start: usize,
    found: &mut Vec<Reference<'a>>,
) {
    let Some(spec) = item.root().get("spec") else {
        return;
    };
    let mut search = Search {
        source,
        kind: item.kind(),
        trail: vec![Turn::Key("spec")],
        found: Vec::new(),
    };
    search.visit(spec);
    let known: HashSet<_> = found[start..].iter().map(|each| &each.trail).collect();
    search.found.retain(|each| !known.contains(&each.trail));
    found.append(&mut search.found);
}

struct Search<'a> {
    source: usize,
    kind: &'a str,
    trail: Vec<Turn<'a>>,
    found: Vec<Reference<'a>>,
}

impl<'a> Search<'a> {
    fn visit(&mut self, node: NodeRef<'a>) {
        let key = trail::keys(&self.trail).next_back().unwrap_or_default();
        if let Some(name) = text(Some(node)) {
            if let Some(wanted) = suggested_by_scalar(key) {
                self.found.push(Reference {
                    policy: Policy::Never,
                    ..Reference::new(self.source, &self.trail, wanted, name)
                });
            }
            return;
        }
        if matches!(key, "openAPIV3Schema" | "labels" | "matchLabels") {
            return;
        }
        self.read_map(key, node);
        let fields = node
            .pairs()
            .filter_map(|(key, value)| Some((Turn::Key(key.text()?), value)));
        let elements = node.items().enumerate();
        for (turn, child) in fields.chain(elements.map(|(at, each)| (Turn::Index(at), each))) {
            self.trail.push(turn);
            self.visit(child);
            self.trail.pop();
        }
    }

    fn read_map(&mut self, key: &'a str, map: NodeRef<'a>) {
        let Some(name) = text(map.get("name")) else {
            return;
        };
        let (wanted, policy) = match scan::typed(map, None) {
            Some(wanted) => (wanted, Policy::UnlessMarked),
            None => (self.suggested_by_map(key), Policy::Never),
        };
        self.trail.push(Turn::Key("name"));
        self.found.push(Reference {
            namespace: text(map.get("namespace")).map(Into::into),
            form: Form::Beside("namespace"),
            policy,
            ..Reference::new(self.source, &self.trail, wanted, name)
        });
        self.trail.pop();
    }

    /// The kind that the key of a map with a `name` suggests: `secretKeyRef`, `services`.
    fn suggested_by_map(&self, key: &'a str) -> Wanted<'a> {
        let singular = key.strip_suffix('s').unwrap_or(key);
        let before_ref = ["KeyRef", "KeySelector", "Ref", "Reference"]
            .into_iter()
            .find_map(|ending| singular.strip_suffix(ending))
            .filter(|stem| !stem.is_empty());
        let stem = match key {
            "dependsOn" => self.kind,
            _ => before_ref.unwrap_or(singular),
        };
        Wanted::Suggested {
            stem,
            may_abbreviate: before_ref.is_some(),
        }
    }
}

/// The kind that the key of a string suggests: `tlsSecretName`, `existingSecret`, `configMaps`.
fn suggested_by_scalar(key: &str) -> Option<Wanted<'_>> {
    const COMMON_KINDS: [&str; 4] = ["Secret", "ConfigMap", "ServiceAccount", "StorageClass"];
    let singular = key.strip_suffix('s').unwrap_or(key);
    let stem = match singular.strip_suffix("Name") {
        Some("claim") => "PersistentVolumeClaim",
        Some(stem) => stem,
        None if COMMON_KINDS.iter().any(|kind| ends_with(key, kind)) => key,
        None if COMMON_KINDS.iter().any(|kind| ends_with(singular, kind)) => singular,
        None => return None,
    };
    Some(Wanted::Suggested {
        stem,
        may_abbreviate: false,
    })
}
