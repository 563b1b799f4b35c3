//! Finding the kustomizations that build something other than the files beside them.

use std::collections::{BTreeMap, HashSet};

use krm_core::yaml::NodeRef;
use krm_core::{Code, Finding, KubeObject};
use krm_fields::duplicates::is_for_a_cluster;
use krm_fields::kptfiles::{FileKey, file_beside, file_of};
use krm_package::Package;
use krm_package::loose::read_config;
use krm_package::paths::join;

/// A fault for each such kustomization among the items, or beside them on disk.
pub(crate) fn faults(package: &Package, items: &[KubeObject]) -> Vec<Finding> {
    let unread = unread_kustomizations(package, items);
    let all = items
        .iter()
        .filter(|item| item.is_kustomization())
        .chain(&unread);
    all.filter_map(|kustomization| what_needs_kustomize(kustomization, items))
        .collect()
}

/// The kustomizations beside the resources that a package's reader passes over, for their name or
/// for a .krmignore. kubectl and deployers find them all the same.
fn unread_kustomizations(package: &Package, items: &[KubeObject]) -> Vec<KubeObject> {
    let Some(root) = package.root() else {
        return Vec::new();
    };
    let mut by_folder = BTreeMap::new();
    for item in items {
        let path = package.path_of(item);
        by_folder
            .entry(
                path.rsplit_once('/')
                    .map_or("", |(folder, _)| folder)
                    .to_owned(),
            )
            .or_insert(item);
    }
    let mut found = Vec::new();
    for (folder, neighbour) in by_folder {
        for name in ["kustomization.yaml", "kustomization.yml", "Kustomization"] {
            let path = join(&folder, name);
            let is_unread = package.file(&path).is_none() && root.join(&path).is_file();
            if is_unread && let Ok(mut kustomization) = read_config(package.shown(&path).as_ref()) {
                kustomization.take_place_of(neighbour);
                kustomization.set_path(&file_beside(neighbour, name).1);
                found.push(kustomization);
            }
        }
    }
    found
}

/// The first field of a kustomization that makes kustomize build something other than the files.
fn what_needs_kustomize(kustomization: &KubeObject, items: &[KubeObject]) -> Option<Finding> {
    const EDITS: [&str; 19] = [
        "bases",
        "commonAnnotations",
        "commonLabels",
        "components",
        "configMapGenerator",
        "generators",
        "helmCharts",
        "images",
        "labels",
        "namePrefix",
        "nameSuffix",
        "patches",
        "patchesJson6902",
        "patchesStrategicMerge",
        "replacements",
        "replicas",
        "secretGenerator",
        "transformers",
        "vars",
    ];
    let files: HashSet<FileKey<'_>> = items.iter().map(file_of).collect();
    let is_read = |entry: NodeRef<'_>| {
        files.contains(&file_beside(
            kustomization,
            entry.text().unwrap_or_default(),
        ))
    };
    let would_move = |namespace: &str| {
        let mut resources = items
            .iter()
            .filter(|item| is_for_a_cluster(item) && item.is_namespaced());
        resources.any(|item| item.namespace() != Some(namespace))
    };
    let (key, _) = kustomization
        .root()
        .fields()
        .find(|&(key, value)| match key {
            _ if value.is_null() || value.text().map_or(value.is_empty(), str::is_empty) => false,
            "resources" => !value.items().all(is_read),
            "namespace" => value.text().is_some_and(would_move),
            _ => EDITS.contains(&key),
        })?;
    let what = match key {
        "resources" => "names a folder or a file outside these resources".to_owned(),
        _ => format!("has `{key}`"),
    };
    let message = format!(
        "this kustomization {what}, so only kustomize can build the folder; render in place and deploy with `kubectl apply -k`"
    );
    let mut fault = Finding::fault(Code::NeedsKustomize, message);
    fault.at(kustomization, [key]);
    Some(fault)
}
