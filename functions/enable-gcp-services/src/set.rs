//! Reads a ProjectServiceSet, and makes its Services.

use std::collections::HashMap;

use krm_sdk::annotations::{LOCAL_CONFIG, UPSTREAM_IDENTIFIER};
use krm_sdk::yaml::Path;
use krm_sdk::{Context, Error, KubeObject, Result};
use serde::Deserialize;

pub(crate) const API_VERSION: &str = "blueprints.cloud.google.com/v1alpha1";
pub(crate) const KIND: &str = "ProjectServiceSet";
pub(crate) const SERVICE_GROUP: &str = "serviceusage.cnrm.cloud.google.com";

/// The annotation by which a Service names its set.
pub(crate) const OWNER: &str = "blueprints.cloud.google.com/ownerReference";

#[derive(Default, Deserialize)]
struct Spec {
    services: Option<Vec<Option<String>>>,
    #[serde(rename = "projectID")]
    project_id: Option<String>,
}

/// A generated Service, which has a package but no file yet.
pub(crate) struct Service {
    pub(crate) object: KubeObject,
    pub(crate) set: KubeObject,
}

impl Service {
    /// The file that it belongs in, from the folder of its package.
    pub(crate) fn file(&self) -> String {
        self.file_for_namespace(self.object.namespace())
    }

    /// The file that it would belong in if it had this namespace.
    pub(crate) fn file_for_namespace(&self, namespace: Option<&str>) -> String {
        let set_file = self.set.file().unwrap_or_default();
        let set_folder = &set_file[..set_file.rfind('/').map_or(0, |slash| slash + 1)];
        let name = self.object.name();
        match namespace {
            Some(namespace) => format!("{set_folder}{namespace}/service_{name}.yaml"),
            None => format!("{set_folder}service_{name}.yaml"),
        }
    }
}

pub(crate) fn is_set(item: &KubeObject) -> bool {
    item.kind() == KIND && item.api_version() == API_VERSION
}

/// The value of [`OWNER`] in the Services of a set.
pub(crate) fn owner_reference(set: &KubeObject) -> String {
    format!(
        "blueprints.cloud.google.com/ProjectServiceSet/{}",
        set.name()
    )
}

/// One Service for each distinct service that a set lists.
pub(crate) fn services(context: &Context, set: &KubeObject) -> Result<Vec<Service>> {
    if set.name().is_empty() {
        return Err(Error::new("the set needs a `metadata.name`").at(set, "metadata.name"));
    }
    let spec: Spec = set.get("spec")?.unwrap_or_default();
    let listed = spec.services.unwrap_or_default();
    if listed.is_empty() {
        let message = "at least one service must be specified under `spec.services[]`";
        return Err(Error::new(message).at(set, "spec.services"));
    }
    let project_id = spec.project_id.as_deref().filter(|id| !id.is_empty());

    let mut by_short_name = HashMap::new();
    let mut services = Vec::new();
    for (index, service) in listed.iter().enumerate() {
        context.check_deadline()?;
        let service = service.as_deref().unwrap_or_default();
        let error = |message| Error::new(message).at(set, Path::from("spec.services").with(index));
        let short_name = match service.split_once('.') {
            Some((first, rest)) if !first.is_empty() && rest.contains('.') => first,
            _ => return Err(error(format!("invalid service specified: {service}"))),
        };
        let name = format!("{}-{short_name}", set.name());
        match by_short_name.insert(short_name, service) {
            None => services.push(Service {
                object: service_object(set, &name, service, project_id)?,
                set: set.clone(),
            }),
            Some(earlier) if earlier == service => {}
            Some(earlier) => {
                return Err(error(format!(
                    "{earlier} and {service} would both be named `{name}`; move one of them to \
                     another set"
                )));
            }
        }
    }
    Ok(services)
}

fn service_object(
    set: &KubeObject,
    name: &str,
    service: &str,
    project_id: Option<&str>,
) -> Result<KubeObject> {
    let mut object = KubeObject::new(&format!("{SERVICE_GROUP}/v1beta1"), "Service", name);
    if let Some(namespace) = set.namespace().filter(|namespace| !namespace.is_empty()) {
        object.set_namespace(namespace)?;
    }
    let owner = owner_reference(set);
    let inherited = set
        .user_annotations()
        .filter(|(key, _)| ![LOCAL_CONFIG, UPSTREAM_IDENTIFIER, OWNER].contains(key));
    object.set_strings("metadata.annotations", inherited.chain([(OWNER, &*owner)]))?;
    object.set_string("spec.resourceID", service)?;
    if let Some(id) = project_id {
        object.set_string("spec.projectRef.external", id)?;
    }
    if let Some(package) = set.package() {
        object.set_package(package);
    }
    Ok(object)
}
