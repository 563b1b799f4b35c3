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

/// The pod specs of a custom workload, such as a Rollout or a Knative Service, each with the way to it.
pub(crate) fn custom_specs(item: &KubeObject) -> Vec<(Vec<Turn<'_>>, NodeRef<'_>)> {
    let mut found = Vec::new();
    if let Some(spec) = item.root().get("spec") {
        find_specs(spec, &mut vec![Turn::Key("spec")], &mut found);
    }
    found
}

fn find_specs<'a>(
    node: NodeRef<'a>,
    trail: &mut Vec<Turn<'a>>,
    found: &mut Vec<(Vec<Turn<'a>>, NodeRef<'a>)>,
) {
    let has_containers = || node.get("containers").is_some_and(NodeRef::is_sequence);
    let is_pod_spec = match trail[..] {
        [.., Turn::Key("podTemplate"), Turn::Key("spec")] | [.., Turn::Key("podSpec")] => true,
        [.., Turn::Key(template), Turn::Key("spec")] => {
            template.ends_with("emplate") && has_containers()
        }
        _ => false,
    };
    // A whole resource inside another is for some other place, such as another cluster.
    let is_manifest = node.get("apiVersion").is_some() && node.at(["metadata", "name"]).is_some();
    if is_pod_spec {
        found.push((trail.clone(), node));
    } else if !is_manifest {
        trail::for_each_collection(node, |turn, child| {
            trail.push(turn);
            find_specs(child, trail, found);
            trail.pop();
        });
    }
}
