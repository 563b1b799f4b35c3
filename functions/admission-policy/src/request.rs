//! One resource as a request to create it.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use krm_admission::Resource;
use krm_cel::Value;
use serde_json::json;

/// The values of `namespaceObject` that have been needed so far, by name.
pub(crate) type Namespaces = RefCell<HashMap<String, Value>>;

pub(crate) struct Request<'a> {
    pub(crate) resource: Resource<'a>,
    /// The name of its kind in URLs and rules, such as `deployments`.
    pub(crate) plural: String,
    namespaces: &'a Namespaces,
    /// By the API version that a rule asked for.
    values: RefCell<HashMap<String, Rc<Values>>>,
}

/// What expressions see. It is made only for a resource that some policy matches.
pub(crate) struct Values {
    pub(crate) object: Value,
    pub(crate) request: Value,
    pub(crate) namespace_object: Value,
}

impl<'a> Request<'a> {
    pub(crate) fn new(resource: Resource<'a>, namespaces: &'a Namespaces) -> Self {
        let plural = resource.plural();
        Self {
            resource,
            plural,
            namespaces,
            values: RefCell::default(),
        }
    }

    /// The request that a built-in workload's controller would make.
    pub(crate) fn pod(&self) -> Option<Self> {
        Some(Self::new(self.resource.pod()?, self.namespaces))
    }

    /// The same request in a namespace, if the items do not tell whether its kind has them.
    pub(crate) fn if_namespaced(&self) -> Option<Self> {
        Some(Self::new(self.resource.if_namespaced()?, self.namespaces))
    }

    /// The namespace in the request, where a Namespace stands for itself.
    pub(crate) fn own_namespace(&self) -> Option<&str> {
        if self.resource.is_namespace() {
            return Some(&self.resource.name);
        }
        self.resource.placement.namespace()
    }

    /// `None` if only a cluster can convert the resource to that version.
    pub(crate) fn values_in(&self, version: &str) -> Option<Rc<Values>> {
        if let Some(known) = self.values.borrow().get(version) {
            return Some(Rc::clone(known));
        }
        let object = if version == self.resource.version {
            Value::from(self.resource.object().as_ref())
        } else {
            Value::from(&self.resource.object_in(version)?)
        };
        let values = Rc::new(Values {
            object,
            request: self.attributes(version),
            namespace_object: self.namespace_object(),
        });
        let mut known = self.values.borrow_mut();
        known.insert(version.to_owned(), Rc::clone(&values));
        Some(values)
    }

    fn namespace_object(&self) -> Value {
        let Some(name) = self.resource.placement.namespace() else {
            return Value::null();
        };
        let mut known = self.namespaces.borrow_mut();
        let convert = || Value::from(&self.resource.cluster.namespace_object(name));
        known.entry(name.to_owned()).or_insert_with(convert).clone()
    }

    fn attributes(&self, version: &str) -> Value {
        let (group, kind) = (self.resource.group, self.resource.kind);
        let kind_in = |version| json!({"group": group, "version": version, "kind": kind});
        let resource_in =
            |version| json!({"group": group, "version": version, "resource": self.plural});
        let mut attributes = json!({
            "kind": kind_in(version),
            "requestKind": kind_in(self.resource.version),
            "resource": resource_in(version),
            "requestResource": resource_in(self.resource.version),
            "name": self.resource.name,
            "operation": "CREATE",
            "userInfo": {"username": "", "uid": "", "groups": [], "extra": {}},
            "dryRun": false,
            "options": {"apiVersion": "meta.k8s.io/v1", "kind": "CreateOptions"},
        });
        if let Some(namespace) = self.own_namespace() {
            attributes["namespace"] = namespace.into();
        }
        Value::from(&attributes)
    }
}
