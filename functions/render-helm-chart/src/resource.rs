//! A resource of a chart, and how it is told from the others.

use std::collections::HashMap;

use krm_sdk::generated::OwnPackage;
use krm_sdk::host::generated::differences;
use krm_sdk::{Code, KubeObject, Results};

use crate::config::non_empty;

pub(crate) struct Resource {
    pub(crate) object: KubeObject,
    /// The same resource from a second run of helm. Where the two differ, the chart draws at random.
    pub(crate) twin: KubeObject,
    /// Such as `web/templates/service.yaml`.
    pub(crate) template: String,
    /// The position of its chart in the config.
    pub(crate) release: usize,
    /// What the next run finds it by. [`with_keys`] sets it.
    pub(crate) key: String,
    /// Whether the folder with the name of its namespace holds a chart, where no host would read it.
    pub(crate) folder_is_a_chart: bool,
}

impl Resource {
    pub(crate) fn has_random_name(&self) -> bool {
        self.object.name() != self.twin.name()
    }

    /// The name of the file that a host would choose, without the namespace's folder.
    pub(crate) fn file_name(&self) -> String {
        let name = non_empty(self.object.name()).or(self.object.generate_name());
        let kind = self.object.kind().to_lowercase();
        format!("{kind}_{}.yaml", name.unwrap_or_default())
    }

    /// The file that a host would choose, unless the namespace's folder is a subpackage or a chart.
    pub(crate) fn file(&self, package: &OwnPackage) -> String {
        let file = self.file_name();
        let namespace = self.object.namespace().and_then(non_empty);
        let in_folder = namespace.map(|namespace| format!("{namespace}/{file}"));
        in_folder
            .filter(|path| package.has_file(path) && !self.folder_is_a_chart)
            .unwrap_or(file)
    }

    /// Whether an item has its data, apart from what hosts and generators add.
    pub(crate) fn is_equal_to(&self, item: &KubeObject) -> bool {
        differences(item, Some(&self.object)).is_empty()
    }
}

/// A resource's group, kind, namespace as written, and name. Resources that have only a
/// `generateName` share one identity, which ends in `*`.
pub(crate) fn identity(object: &KubeObject) -> String {
    identity_in(object.namespace().unwrap_or_default(), object)
}

pub(crate) fn identity_in(namespace: &str, object: &KubeObject) -> String {
    let (group, kind) = (object.group(), object.kind());
    let prefix = object.generate_name().unwrap_or_default();
    match object.name() {
        "" => format!("{group}/{kind}/{namespace}/{prefix}*"),
        name => format!("{group}/{kind}/{namespace}/{name}"),
    }
}

/// Gives each resource its key. Those with no name or a random one are numbered, and of two with one
/// name the first counts.
pub(crate) fn with_keys(resources: Vec<Resource>, results: &mut Results) -> Vec<Resource> {
    let mut seen = HashMap::<String, (usize, usize)>::new();
    let mut keyed: Vec<Resource> = Vec::new();
    for mut resource in resources {
        let object = &resource.object;
        resource.key = identity(object);
        if resource.has_random_name() {
            let start = resource.key.strip_suffix(object.name()).unwrap_or_default();
            resource.key = format!("{start}{}?", resource.template.replace('/', ":"));
        }
        let (first, count) = seen.entry(resource.key.clone()).or_insert((keyed.len(), 0));
        *count += 1;
        if *count == 1 {
            keyed.push(resource);
        } else if object.name().is_empty() || resource.has_random_name() {
            resource.key += &count.to_string();
            keyed.push(resource);
        } else if !keyed[*first].is_equal_to(object) {
            report_repeat(&keyed[*first], &resource, results);
        }
    }
    keyed
}

fn report_repeat(first: &Resource, second: &Resource, results: &mut Results) {
    let (one, other) = (&first.template, &second.template);
    if first.release == second.release {
        // A chart may have a hook with the name of a resource that it installs afterwards.
        let message = format!("{one} and {other} both give this resource, and the first is used");
        results.warning(message).about(&first.object);
        return;
    }
    let message = format!(
        "helmCharts[{}] ({one}) and helmCharts[{}] ({other}) give this resource different data; give \
         the releases different namespaces, or the resources different names",
        first.release, second.release
    );
    results
        .fault(Code::DuplicateResource, message)
        .about(&first.object);
}
