//! Recognising a resource or a namespace in a field that holds nothing else.

use krm_core::yaml::NodeRef;

use super::gone::{Change, Gone};
use super::reference::ends_with;
use super::selection::NAME_LABEL;
use super::text;

impl Gone<'_> {
    /// Reads a field whose meaning no schema gives. `keys` lead to it, and `own_name` is that of its resource.
    pub(super) fn in_free_field(
        &self,
        keys: &[&str],
        value: &str,
        home: &str,
        own_name: &str,
    ) -> Option<String> {
        let (&key, above) = keys.split_last()?;
        let stale_namespace = self.stale_namespace(value, false);
        if stale_namespace.is_none() && self.renamed(value, home, |_| true).is_none()
            || only_describes(key, above)
        {
            return None;
        }
        let key = key.to_ascii_lowercase();
        // A resource often repeats its own name, as that of what an operator makes for it.
        let is_distinctive = self.is_distinctive(value) && !own_name.contains(value);
        let by_key = self.renamed(value, home, |change| key_suggests(&key, change));
        let by_value = || {
            let suggests_namespace =
                key == "ns" || key.contains("namespace") && !key.contains("metric");
            let namespace = stale_namespace.filter(|_| is_distinctive || suggests_namespace);
            namespace.or_else(|| self.renamed(value, home, |_| is_distinctive))
        };
        by_key.or_else(by_value)
    }
}

/// Whether the field is a label, or the name of a part of its own resource.
fn only_describes(key: &str, above: &[&str]) -> bool {
    const PARTS: [&str; 8] = [
        "containers",
        "env",
        "groups",
        "initContainers",
        "port",
        "ports",
        "volumeMounts",
        "volumes",
    ];
    let holds_labels = |key: &&str| {
        ends_with(key, "labels") || ends_with(key, "selector") || *key == "matchExpressions"
    };
    above.iter().any(holds_labels)
        || key == "name" && above.last().is_some_and(|parent| PARTS.contains(parent))
        || [
            "key", "type", "kind", "title", "tags", "mode", "path", "user", "username", "job_name",
            "uid",
        ]
        .contains(&key)
        || ends_with(key, "port")
}

/// `key` is in lower case.
fn key_suggests(key: &str, change: &Change<'_>) -> bool {
    const OF_A_HOST: [&str; 8] = [
        "addr", "address", "endpoint", "host", "hostname", "server", "service", "svc",
    ];
    let word = key
        .strip_suffix('s')
        .filter(|_| !key.ends_with("ss"))
        .unwrap_or(key);
    if change.old.kind == "Service" {
        return OF_A_HOST.iter().any(|ending| word.ends_with(ending));
    }
    let letters = word.replace(['-', '_', '.'], "");
    ends_with(letters.trim_end_matches("name"), change.old.kind)
}

/// Whether a field with this key holds the name of a namespace, or a list of such names.
pub(super) fn holds_namespaces(key: &str, parent: Option<&str>, map: NodeRef<'_>) -> bool {
    match key {
        NAME_LABEL => true,
        "values" => text(map.get("key")) == Some(NAME_LABEL),
        "matchNames" => parent == Some("namespaceSelector"),
        // Prometheus and its kin use this word for the prefix of a metric's name.
        _ => {
            (ends_with(key, "namespace") || ends_with(key, "namespaces"))
                && !key.to_ascii_lowercase().contains("metric")
        }
    }
}
