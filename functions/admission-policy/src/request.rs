//! One item as a request to create it.

use std::cell::OnceCell;

use krm_cel::Value;
use krm_sdk::KubeObject;
use serde_json::json;

use crate::cluster::Cluster;

pub(crate) struct Request<'a> {
    pub(crate) item: &'a KubeObject,
    pub(crate) cluster: &'a Cluster<'a>,
    /// `None` for a cluster-scoped item.
    pub(crate) namespace: Option<&'a str>,
    /// As in `deployments`.
    pub(crate) resource: String,
    values: OnceCell<Values>,
}

/// What expressions see. It is made only for an item that some policy matches.
pub(crate) struct Values {
    pub(crate) object: Value,
    pub(crate) request: Value,
    pub(crate) namespace_object: Value,
}

impl<'a> Request<'a> {
    pub(crate) fn new(item: &'a KubeObject, cluster: &'a Cluster<'a>) -> Self {
        Self {
            item,
            cluster,
            namespace: cluster.namespace_of(item),
            resource: cluster.resource_name(item.group(), item.kind()),
            values: OnceCell::new(),
        }
    }

    /// The namespace in the request, where a Namespace stands for itself.
    pub(crate) fn own_namespace(&self) -> Option<&'a str> {
        if self.item.is("", "Namespace") {
            return Some(self.item.name());
        }
        self.namespace
    }

    pub(crate) fn values(&self) -> &Values {
        self.values.get_or_init(|| Values {
            object: self.cluster.as_stored(self.item),
            request: self.attributes(),
            namespace_object: self
                .namespace
                .map_or_else(Value::null, |name| self.cluster.namespace_object(name)),
        })
    }

    fn attributes(&self) -> Value {
        let (group, version) = (self.item.group(), self.item.version());
        let kind = json!({"group": group, "version": version, "kind": self.item.kind()});
        let resource = json!({"group": group, "version": version, "resource": self.resource});
        let mut attributes = json!({
            "kind": kind,
            "requestKind": kind,
            "resource": resource,
            "requestResource": resource,
            "name": self.item.name(),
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
