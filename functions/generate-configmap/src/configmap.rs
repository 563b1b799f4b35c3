//! Reading and writing the fields of a ConfigMap.

use std::collections::BTreeMap;

use krm_sdk::yaml::{Node, NodeRef, Path, Style};
use krm_sdk::{KubeObject, Result};

pub(crate) type Strings = BTreeMap<String, String>;

pub(crate) const DATA: &str = "data";
pub(crate) const BINARY_DATA: &str = "binaryData";

pub(crate) fn is_config_map(item: &KubeObject) -> bool {
    item.kind() == "ConfigMap" && item.api_version() == "v1"
}

/// No namespace is `default`.
pub(crate) fn effective(namespace: Option<&str>) -> &str {
    namespace
        .filter(|namespace| !namespace.is_empty())
        .unwrap_or("default")
}

#[derive(Default)]
pub(crate) struct Data {
    pub(crate) text: Strings,
    /// In base64.
    pub(crate) binary: Strings,
}

impl Data {
    pub(crate) fn of(item: &KubeObject) -> Result<Self> {
        Ok(Self {
            text: item.get([DATA])?.unwrap_or_default(),
            binary: item.get([BINARY_DATA])?.unwrap_or_default(),
        })
    }

    /// Adds or overwrites its keys, which leave the other of the two maps.
    pub(crate) fn write_over(&self, item: &mut KubeObject) -> Result<()> {
        for (field, values, other) in [
            (DATA, &self.text, BINARY_DATA),
            (BINARY_DATA, &self.binary, DATA),
        ] {
            overlay(item, [field], values)?;
            retain(item, other, |key| !values.contains_key(key));
        }
        Ok(())
    }

    /// Removes every other key. Those that stay keep their comments.
    pub(crate) fn remove_others(&self, item: &mut KubeObject) {
        retain(item, DATA, |key| self.text.contains_key(key));
        retain(item, BINARY_DATA, |key| self.binary.contains_key(key));
    }
}

/// A map that loses its last key goes too.
fn retain(item: &mut KubeObject, field: &str, keeps: impl Fn(&str) -> bool) {
    let Some(old) = item.at([field]).map(NodeRef::to_node) else {
        return;
    };
    let mut dropped = old
        .view()
        .pairs()
        .filter_map(|(key, _)| key.text())
        .filter(|key| !keeps(key))
        .peekable();
    if dropped.peek().is_some() {
        if let Some(map) = item.at_mut([field]).and_then(Node::as_mapping_mut) {
            map.remove_keys(dropped);
        }
        if item.at([field]).is_some_and(NodeRef::is_empty) {
            item.remove([field]);
        }
    }
}

/// Sets the keys of a map of strings. With no values, the map is not created.
pub(crate) fn overlay(
    item: &mut KubeObject,
    path: impl Into<Path>,
    values: &Strings,
) -> Result<()> {
    if values.is_empty() {
        return Ok(());
    }
    let path = path.into();
    item.edit_tree(|root| {
        let map = root
            .make_at(&path)?
            .make_mapping()
            .map_err(|error| error.under(&path))?;
        for (key, value) in values {
            if value.contains('\n') {
                map.insert(key, Node::styled(value, Style::Literal));
            } else {
                map.get_or_insert(key).set_string(value);
            }
        }
        Ok(())
    })
}

/// An update puts new keys last, but an output should not depend on its history.
pub(crate) fn sort_data(item: &mut KubeObject) {
    for field in [DATA, BINARY_DATA] {
        if let Some(map) = item.at_mut([field]).and_then(Node::as_mapping_mut) {
            map.entries_mut().sort_by(|a, b| {
                a.key()
                    .and_then(NodeRef::text)
                    .cmp(&b.key().and_then(NodeRef::text))
            });
        }
    }
}
