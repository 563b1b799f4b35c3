//! One resource as a policy sees it. Each engine's form is made once, when it is first needed.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::rc::Rc;

use krm_admission::{Cluster, Resource};
use krm_sdk::KubeObject;
use serde_json::{Value as Json, json};

use crate::rego;

/// An item of the inventory as JSON. It has been converted already.
pub(crate) fn to_json(item: &KubeObject) -> Json {
    krm_cel::to_json(item.root())
}

/// The namespace of an item. An empty one is none.
pub(crate) fn namespace_of(item: &KubeObject) -> Option<&str> {
    item.namespace().filter(|namespace| !namespace.is_empty())
}

/// A JSON value in the forms of both engines.
pub(crate) struct Input {
    json: Rc<Json>,
    for_rego: OnceCell<rego::Value>,
    for_cel: OnceCell<krm_cel::Value>,
}

impl Input {
    pub(crate) fn new(json: impl Into<Rc<Json>>) -> Self {
        Self {
            json: json.into(),
            for_rego: OnceCell::new(),
            for_cel: OnceCell::new(),
        }
    }

    pub(crate) fn for_rego(&self) -> rego::Value {
        self.for_rego
            .get_or_init(|| rego::from_json(&self.json))
            .clone()
    }

    pub(crate) fn for_cel(&self) -> &krm_cel::Value {
        self.for_cel
            .get_or_init(|| krm_cel::Value::from(self.json.as_ref()))
    }
}

pub(crate) struct Namespace {
    pub(crate) input: Input,
}

/// The Namespaces that resources would be created in, by name.
pub(crate) type Namespaces = HashMap<String, Namespace>;

pub(crate) fn namespaces_of(resources: &[Resource<'_>], cluster: &Cluster<'_>) -> Namespaces {
    let mut namespaces = Namespaces::new();
    let names = resources
        .iter()
        .filter_map(|resource| resource.placement.namespace());
    // What a cluster-scoped resource expands to is reviewed in `default`.
    for name in names.chain(["default"]) {
        if !namespaces.contains_key(name) {
            let input = Input::new(cluster.namespace_object(name));
            namespaces.insert(name.to_owned(), Namespace { input });
        }
    }
    namespaces
}

pub(crate) struct Review<'a> {
    pub(crate) resource: Resource<'a>,
    /// `None` for a cluster-scoped resource.
    pub(crate) namespace: Option<&'a Namespace>,
    object: OnceCell<Input>,
    request: OnceCell<Input>,
}

impl<'a> Review<'a> {
    pub(crate) fn new(resource: Resource<'a>, namespaces: &'a Namespaces) -> Self {
        let name = resource.placement.namespace();
        Self {
            resource,
            namespace: name.and_then(|name| namespaces.get(name)),
            object: OnceCell::new(),
            request: OnceCell::new(),
        }
    }

    pub(crate) fn object(&self) -> &Input {
        self.object
            .get_or_init(|| Input::new(Rc::clone(self.resource.object())))
    }

    /// A request to create the resource, from a user of whom nothing is known.
    pub(crate) fn request(&self) -> &Input {
        self.request.get_or_init(|| {
            let resource = &self.resource;
            let (group, version, kind) = (resource.group, resource.version, resource.kind);
            let own_kind = json!({"group": group, "version": version, "kind": kind});
            let collection =
                json!({"group": group, "version": version, "resource": resource.plural()});
            let mut request = json!({
                "kind": own_kind,
                "requestKind": own_kind,
                "resource": collection,
                "requestResource": collection,
                "dryRun": false,
                "name": resource.name,
                "operation": "CREATE",
                "oldObject": null,
                // A real request always has these two, and `not startswith(username, …)` needs one.
                "userInfo": {"username": "", "groups": []},
            });
            if let Some(namespace) = resource.placement.namespace() {
                request["namespace"] = namespace.into();
            }
            Input::new(request)
        })
    }
}
