//! One resource as a policy sees it. Each engine's form is made once, when it is first needed.

use std::cell::OnceCell;
use std::collections::HashMap;

use krm_sdk::KubeObject;
use serde_json::{Value as Json, json};

use crate::rego;

/// A resource as JSON, without the annotations that hosts add.
pub(crate) fn to_json(item: &KubeObject) -> Json {
    krm_cel::to_json(item.without_host_annotations().root())
}

/// The namespace of an item. An empty one is none.
pub(crate) fn namespace_of(item: &KubeObject) -> Option<&str> {
    item.namespace().filter(|namespace| !namespace.is_empty())
}

/// A JSON value in the forms of both engines.
pub(crate) struct Input {
    json: Json,
    for_rego: OnceCell<regorus::Value>,
    for_cel: OnceCell<krm_cel::Value>,
}

impl Input {
    pub(crate) fn new(json: Json) -> Self {
        Self {
            json,
            for_rego: OnceCell::new(),
            for_cel: OnceCell::new(),
        }
    }

    pub(crate) fn for_rego(&self) -> regorus::Value {
        self.for_rego
            .get_or_init(|| rego::from_json(&self.json))
            .clone()
    }

    pub(crate) fn for_cel(&self) -> &krm_cel::Value {
        self.for_cel
            .get_or_init(|| krm_cel::Value::from(&self.json))
    }
}

pub(crate) struct Namespace<'a> {
    pub(crate) object: &'a KubeObject,
    pub(crate) input: Input,
}

/// The Namespaces among the items, by name.
pub(crate) type Namespaces<'a> = HashMap<&'a str, Namespace<'a>>;

pub(crate) fn namespaces_among(items: &[KubeObject]) -> Namespaces<'_> {
    let namespaces = items.iter().filter(|item| item.is("", "Namespace"));
    let by_name = namespaces.map(|object| {
        let input = Input::new(to_json(object));
        (object.name(), Namespace { object, input })
    });
    by_name.collect()
}

pub(crate) struct Review<'a> {
    pub(crate) item: &'a KubeObject,
    /// The item's Namespace, if it is among the items.
    pub(crate) namespace: Option<&'a Namespace<'a>>,
    object: OnceCell<Input>,
    request: OnceCell<Input>,
}

impl<'a> Review<'a> {
    pub(crate) fn new(item: &'a KubeObject, namespaces: &'a Namespaces<'a>) -> Self {
        Self {
            item,
            namespace: namespace_of(item).and_then(|name| namespaces.get(name)),
            object: OnceCell::new(),
            request: OnceCell::new(),
        }
    }

    pub(crate) fn object(&self) -> &Input {
        self.object.get_or_init(|| Input::new(to_json(self.item)))
    }

    /// There is no operation and no user, so rules about those never fire.
    pub(crate) fn request(&self) -> &Input {
        self.request.get_or_init(|| {
            let item = self.item;
            let mut request = json!({
                "kind": {"group": item.group(), "version": item.version(), "kind": item.kind()},
                "name": item.name(),
            });
            if let Some(namespace) = namespace_of(item) {
                request["namespace"] = namespace.into();
            }
            Input::new(request)
        })
    }
}
