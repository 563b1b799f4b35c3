//! Where resources describe their pods.

use krm_core::KubeObject;
use krm_core::yaml::{NodeRef, Path, Step};

use crate::{FieldSpec, Walk};

/// The kinds that describe pods, each with the path of the part that has a pod's `metadata` and `spec`.
pub(crate) const TEMPLATES: [(&str, &str); 9] = [
    ("CronJob", "spec/jobTemplate/spec/template"),
    ("DaemonSet", "spec/template"),
    ("Deployment", "spec/template"),
    ("Job", "spec/template"),
    ("Pod", ""),
    ("PodTemplate", "template"),
    ("ReplicaSet", "spec/template"),
    ("ReplicationController", "spec/template"),
    ("StatefulSet", "spec/template"),
];

pub(crate) fn template_path(kind: &str) -> Option<&'static str> {
    let (_, path) = TEMPLATES.iter().find(|(listed, _)| *listed == kind)?;
    Some(path)
}

/// The annotations that a resource hands down to its pods and jobs, as kustomize knows them.
pub fn template_annotations(item: &KubeObject) -> Vec<FieldSpec> {
    let templates = match (item.kind(), template_path(item.kind())) {
        ("Pod" | "PodTemplate", _) | (_, None) => vec![],
        ("ReplicationController", _) if item.version() != "v1" => vec![],
        ("Job" | "CronJob", _) if item.group() != "batch" => vec![],
        ("CronJob", Some(pod)) => vec!["spec/jobTemplate", pod],
        (_, Some(pod)) => vec![pod],
    };
    let spec = |template| FieldSpec::new(format!("{template}/metadata/annotations")).creating();
    templates.into_iter().map(spec).collect()
}

/// The scalars that name an image: those of containers and init containers at any depth, and of image volumes.
pub fn images(item: &KubeObject) -> Vec<Path> {
    let mut sites = Vec::new();
    container_images(item.root(), &mut Path::new(), &mut sites);
    for path in [
        "spec/volumes[]/image/reference",
        "spec/template/spec/volumes[]/image/reference",
    ] {
        sites.extend(Walk::LENIENT.sites(item, path).unwrap_or_default());
    }
    sites.retain(|site| item.at(site).and_then(NodeRef::text).is_some());
    sites
}

fn container_images(node: NodeRef<'_>, trail: &mut Path, sites: &mut Vec<Path>) {
    if matches!(trail.steps(), [.., Step::Key(list), Step::Index(_)] if list == "containers" || list == "initContainers")
    {
        sites.push(trail.clone().with("image"));
    }
    let is_collection = |node: &NodeRef<'_>| node.text().is_none();
    let fields = node
        .pairs()
        .filter(|(_, value)| is_collection(value))
        .filter_map(|(key, value)| Some((key.text()?.into(), value)));
    let elements = node
        .items()
        .enumerate()
        .map(|(index, element)| (Step::Index(index), element));
    for (step, child) in fields.chain(elements) {
        trail.push(step);
        container_images(child, trail, sites);
        trail.pop();
    }
}
