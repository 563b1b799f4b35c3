//! What a cluster would know, as far as the items tell: its kinds and its Namespaces.

use std::cell::RefCell;
use std::collections::HashMap;

use krm_cel::Value;
use krm_fields::typos::english_plural;
use krm_sdk::{KubeObject, Scope};
use serde_json::{Value as Json, json};

/// A cluster gives every Namespace this label, with the Namespace's name.
const NAME_LABEL: &str = "kubernetes.io/metadata.name";

pub(crate) struct Cluster<'a> {
    /// The CustomResourceDefinitions, by the group and kind that they define.
    definitions: HashMap<(&'a str, &'a str), &'a KubeObject>,
    namespaces: HashMap<&'a str, &'a KubeObject>,
    namespace_values: RefCell<HashMap<String, Value>>,
}

impl<'a> Cluster<'a> {
    pub(crate) fn of(items: &'a [KubeObject]) -> Self {
        let definitions = items
            .iter()
            .filter(|item| item.is("apiextensions.k8s.io", "CustomResourceDefinition"));
        let definitions = definitions.filter_map(|item| {
            let group = item.at(["spec", "group"])?.as_str()?;
            let kind = item.at(["spec", "names", "kind"])?.as_str()?;
            Some(((group, kind), item))
        });
        let namespaces = items.iter().filter(|item| item.is("", "Namespace"));
        Self {
            definitions: definitions.collect(),
            namespaces: namespaces.map(|item| (item.name(), item)).collect(),
            namespace_values: RefCell::default(),
        }
    }

    fn defined(&self, group: &str, kind: &str, path: &str) -> Option<&str> {
        self.definitions.get(&(group, kind))?.at(path)?.as_str()
    }

    /// `None` for a kind that is neither built in nor defined among the items.
    pub(crate) fn is_namespaced(&self, group: &str, kind: &str) -> Option<bool> {
        let built_in = Scope::of(group, kind).map(|scope| scope == Scope::Namespaced);
        built_in.or_else(|| Some(self.defined(group, kind, "spec.scope")? == "Namespaced"))
    }

    /// The namespace that an item would be created in.
    pub(crate) fn namespace_of<'i>(&self, item: &'i KubeObject) -> Option<&'i str> {
        let written = item.namespace().filter(|namespace| !namespace.is_empty());
        match self.is_namespaced(item.group(), item.kind()) {
            Some(true) => written.or(Some("default")),
            Some(false) => None,
            None => written,
        }
    }

    /// The name of a kind in URLs and rules, such as `ingresses`.
    pub(crate) fn resource_name(&self, group: &str, kind: &str) -> String {
        match self.defined(group, kind, "spec.names.plural") {
            Some(plural) => plural.to_owned(),
            None => english_plural(&kind.to_lowercase()),
        }
    }

    /// A Namespace that is not among the items may have any label, besides that of its name.
    pub(crate) fn knows_namespace_label(&self, namespace: &str, key: &str) -> bool {
        key == NAME_LABEL || self.namespaces.contains_key(namespace)
    }

    pub(crate) fn namespace_label<'n>(&'n self, namespace: &'n str, key: &str) -> Option<&'n str> {
        if key == NAME_LABEL {
            return Some(namespace);
        }
        self.namespaces.get(namespace)?.label(key)
    }

    /// The value of `namespaceObject`. A Namespace that is not among the items has only its name.
    pub(crate) fn namespace_object(&self, name: &str) -> Value {
        let mut values = self.namespace_values.borrow_mut();
        let value =
            values
                .entry(name.to_owned())
                .or_insert_with(|| match self.namespaces.get(name) {
                    Some(namespace) => self.as_stored(namespace),
                    None => self.as_stored(&KubeObject::new("v1", "Namespace", name)),
                });
        value.clone()
    }

    /// An item as a policy sees it: in its namespace, with no null field or host annotation.
    pub(crate) fn as_stored(&self, item: &KubeObject) -> Value {
        let mut object = krm_cel::to_json(item.without_host_annotations().root());
        drop_null_fields(&mut object);
        if let Some(Json::Object(metadata)) = object.get_mut("metadata") {
            match self.namespace_of(item) {
                Some(namespace) => metadata.insert("namespace".to_owned(), namespace.into()),
                None => metadata.remove("namespace"),
            };
            if item.is("", "Namespace")
                && let Json::Object(labels) = metadata.entry("labels").or_insert(json!({}))
            {
                labels.insert(NAME_LABEL.to_owned(), item.name().into());
            }
        }
        Value::from(&object)
    }
}

/// A cluster reads a null field as an absent one, but a null label or annotation as an empty one.
fn drop_null_fields(value: &mut Json) {
    match value {
        Json::Array(items) => items.iter_mut().for_each(drop_null_fields),
        Json::Object(fields) => {
            fields.retain(|_, field| !field.is_null());
            for (key, field) in fields {
                match (key.as_str(), field) {
                    ("labels" | "annotations", Json::Object(texts)) => {
                        for text in texts.values_mut().filter(|text| text.is_null()) {
                            *text = json!("");
                        }
                    }
                    (_, field) => drop_null_fields(field),
                }
            }
        }
        _ => {}
    }
}
