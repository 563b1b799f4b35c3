//! One resource that a cluster would be asked to create.

use std::cell::OnceCell;
use std::rc::Rc;

use krm_core::KubeObject;
use krm_core::yaml::Path;
use serde_json::{Value as Json, json};

use crate::edit::{remove, set};
use crate::{
    Cluster, Placement, as_sent, controllers, custom, defaults, go_types, round_trip,
    service_account, versions,
};

/// Stands for the five random characters that a cluster adds to a `generateName`.
pub(crate) const RANDOM_SUFFIX: &str = "xxxxx";

/// An item, or what a controller would make of a template inside it.
///
/// It is cheap to make. The conversion runs once, when its labels or its object are first read.
pub struct Resource<'a> {
    /// The item that results are about.
    pub item: &'a KubeObject,
    /// Where the item has the template of this resource. It is empty for the item itself.
    pub path: Path,
    /// The API group, which is empty for the core.
    pub group: &'a str,
    /// The version within the group.
    pub version: &'a str,
    /// The kind.
    pub kind: &'a str,
    /// The name. If a cluster would choose it, this is one that it might choose.
    pub name: String,
    /// Where it would be created.
    pub placement: Placement<'a>,
    /// The cluster that it would be created in.
    pub cluster: &'a Cluster<'a>,
    owner: Option<Owner<'a>>,
    object: OnceCell<Rc<Json>>,
}

/// The resource whose template another is made from.
pub(crate) struct Owner<'a> {
    pub(crate) api_version: String,
    pub(crate) group: &'a str,
    pub(crate) kind: &'a str,
    pub(crate) name: String,
    /// Where the item has the owner.
    pub(crate) path: Path,
}

impl<'a> Resource<'a> {
    /// The item itself.
    pub fn new(item: &'a KubeObject, cluster: &'a Cluster<'a>) -> Self {
        let name = match (item.name(), item.generate_name()) {
            ("", Some(prefix)) => format!("{prefix}{RANDOM_SUFFIX}"),
            (name, _) => name.to_owned(),
        };
        Self {
            item,
            path: Path::new(),
            group: item.group(),
            version: item.version(),
            kind: item.kind(),
            name,
            placement: cluster.placement_of(item),
            cluster,
            owner: None,
            object: OnceCell::new(),
        }
    }

    /// The same item in a namespace, if the items do not tell whether its kind has them.
    pub fn if_namespaced(&self) -> Option<Self> {
        (self.placement == Placement::Unknown).then(|| Self {
            placement: Placement::AnyNamespace,
            ..Self::new(self.item, self.cluster)
        })
    }

    /// The Pod that a built-in workload would create.
    pub fn pod(&self) -> Option<Self> {
        let template = controllers::pod_template(self.group, self.kind)?;
        self.generated(template.into(), "", "v1", "Pod")
    }

    /// The resource of a kind that would be made from the template at `path`, if there is one.
    pub fn generated(
        &self,
        path: Path,
        group: &'a str,
        version: &'a str,
        kind: &'a str,
    ) -> Option<Self> {
        let path = self.path.clone().join(path);
        self.item.at(&path).filter(|node| node.is_mapping())?;
        let placement = match (self.cluster.is_namespaced(group, kind), self.placement) {
            (Some(false), _) => Placement::Cluster,
            (Some(true), Placement::Cluster | Placement::Unknown) => Placement::AnyNamespace,
            (_, inherited) => inherited,
        };
        let name = match self.kind {
            "StatefulSet" => format!("{}-0", self.name),
            _ => format!("{}-{}", self.name, kind.to_lowercase()),
        };
        let owner = Owner {
            api_version: self.api_version(),
            group: self.group,
            kind: self.kind,
            name: self.name.clone(),
            path: self.path.clone(),
        };
        Some(Self {
            item: self.item,
            path,
            group,
            version,
            kind,
            name,
            placement,
            cluster: self.cluster,
            owner: Some(owner),
            object: OnceCell::new(),
        })
    }

    /// The name of its kind in URLs and rules, such as `deployments`.
    pub fn plural(&self) -> String {
        let defined = self
            .cluster
            .defined(self.group, self.kind, "spec.names.plural");
        match defined.and_then(|plural| plural.as_str()) {
            Some(plural) => plural.to_owned(),
            None => krm_fields::typos::english_plural(&self.kind.to_lowercase()),
        }
    }

    /// Whether it is a Namespace, which match rules treat as if it were inside itself.
    pub fn is_namespace(&self) -> bool {
        (self.group, self.kind) == ("", "Namespace")
    }

    /// The value of a label, which may come from a default.
    pub fn label(&self, key: &str) -> Option<&str> {
        self.object()["metadata"]["labels"][key].as_str()
    }

    /// The resource as a policy sees it.
    pub fn object(&self) -> &Rc<Json> {
        self.object.get_or_init(|| Rc::new(self.convert()))
    }

    /// The resource in another version of its group. `None` if only a cluster can convert it.
    pub fn object_in(&self, version: &str) -> Option<Json> {
        versions::convert(self, version)
    }

    /// Whether a cluster serves this kind in a version. `None` if the items do not tell.
    pub fn is_served_in(&self, version: &str) -> Option<bool> {
        versions::is_served(self, version)
    }

    fn api_version(&self) -> String {
        self.api_version_for(self.version)
    }

    pub(crate) fn api_version_for(&self, version: &str) -> String {
        match self.group {
            "" => version.to_owned(),
            group => format!("{group}/{version}"),
        }
    }

    pub(crate) fn convert(&self) -> Json {
        let mut object = self.as_requested();
        match go_types::of_kind(&self.api_version(), self.kind) {
            Some(go_type) => {
                // Only a Node may be created with a status.
                if self.kind != "Node" {
                    remove(&mut object, "status");
                }
                round_trip::through(go_type, &mut object);
                defaults::prepare_for_creation(self.kind, &mut object);
                if let ("Pod", Some(spec)) = (self.kind, object.get_mut("spec")) {
                    service_account::admit(self, spec);
                }
            }
            None => self.convert_custom(&mut object),
        }
        object
    }

    /// What kubectl or a controller would send.
    fn as_requested(&self) -> Json {
        let mut object = match &self.owner {
            None => as_sent(self.item.without_host_annotations().root()),
            Some(_) => self.item.at(&self.path).map(as_sent).unwrap_or_default(),
        };
        if !object["metadata"].is_object() {
            set(&mut object, "metadata", json!({}));
        }
        if let Some(metadata) = object.get_mut("metadata") {
            set(metadata, "name", self.name.as_str());
            defaults::forget_deletion(metadata);
            remove(metadata, "namespace");
            if let Some(namespace) = self.placement.namespace() {
                set(metadata, "namespace", namespace);
            }
        }
        if let Some(owner) = &self.owner {
            set(&mut object, "apiVersion", self.api_version());
            set(&mut object, "kind", self.kind);
            let whole_owner = self.item.root().follow(owner.path.steps());
            controllers::adopt(&mut object, owner, whole_owner);
        }
        object
    }

    fn convert_custom(&self, object: &mut Json) {
        // Every kind has the same metadata, whatever its schema says.
        let mut metadata = remove(object, "metadata").unwrap_or_default();
        if let Some(go_type) = go_types::named("meta.v1.ObjectMeta") {
            round_trip::through(go_type, &mut metadata);
        }
        let version = self
            .cluster
            .defined_version(self.group, self.kind, self.version);
        match version.and_then(|version| version.at("schema.openAPIV3Schema")) {
            Some(schema) => custom::apply_schema(schema, object),
            None => custom::drop_null_fields(object),
        }
        if let Some(version) = version {
            set(&mut metadata, "generation", 1);
            if version.at("subresources.status").is_some() {
                remove(object, "status");
            }
        }
        set(object, "metadata", metadata);
    }
}
