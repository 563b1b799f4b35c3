//! Where resources describe their pods.

use krm_core::KubeObject;
use krm_core::yaml::{NodeRef, Path};

use crate::trail::{self, Turn};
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
    container_images(
        item.root(),
        &mut Vec::with_capacity(trail::USUAL_DEPTH),
        &mut sites,
    );
    for path in [
        "spec/volumes[]/image/reference",
        "spec/template/spec/volumes[]/image/reference",
    ] {
        sites.extend(Walk::LENIENT.sites(item, path).unwrap_or_default());
    }
    sites.retain(|site| item.follow(site).and_then(NodeRef::text).is_some());
    sites
}

fn container_images<'a>(node: NodeRef<'a>, trail: &mut Vec<Turn<'a>>, sites: &mut Vec<Path>) {
    if let [
        ..,
        Turn::Key("containers" | "initContainers"),
        Turn::Index(_),
    ] = trail[..]
    {
        sites.push(trail::to_path(trail).with("image"));
    }
    trail::for_each_collection(node, |turn, child| {
        trail.push(turn);
        container_images(child, trail, sites);
        trail.pop();
    });
}
