//! What a cluster should get. A deployer that prunes deletes whatever is left out, so the output is
//! complete or there is none.

use std::collections::HashSet;

use krm_core::annotations::LOCAL_CONFIG;
use krm_core::host::flatten_lists;
use krm_core::yaml::{Document, NodeRef, Path};
use krm_core::{Code, Finding, KubeObject, Severity};
use krm_fields::duplicates::{self, is_for_a_cluster};
use krm_fields::kptfiles::{FileKey, config_files, file_beside, file_of};

use super::Run;

const APPLY_TIME_MUTATION: &str = "config.kubernetes.io/apply-time-mutation";

impl Run<'_> {
    /// Drops what is meant only for tools, and reports what a deployer would get wrong. The Kptfiles
    /// stay until the output is printed, since they say what is allowed.
    pub(super) fn keep_what_is_for_a_cluster(&mut self, config_file: Option<&str>) {
        let flat = flatten_lists(self.set.items.to_vec(), |_| true);
        let Some(all) = self.or_fail(Code::CannotWrite, flat) else {
            return;
        };
        let kptfiles = all.iter().filter(|item| item.is_kptfile());
        let configs: HashSet<_> = kptfiles
            .flat_map(config_files)
            .map(|(_, file)| file)
            .collect();
        let (mut kept, mut findings) = (Vec::new(), Vec::new());
        for item in &all {
            // kpt and kustomize take any other value for true, even an empty one.
            let local_config = item.annotation(LOCAL_CONFIG);
            let is_config = configs.contains(&file_of(item))
                || config_file.is_some() && item.file() == config_file;
            if item.is_kptfile() {
                kept.push(item.clone());
            } else if item.is_kustomization() {
                findings.extend(what_needs_kustomize(item, &all));
            } else if item.is("fn.kpt.dev", "ApplyTimeMutation") {
                findings.push(unfilled(item, "spec".into()));
            } else if !is_for_a_cluster(item) || local_config.is_some_and(|value| value != "false")
            {
                continue;
            } else if is_config && local_config.is_none() {
                let message = format!(
                    "left out, since it is a step's config; to deploy it, annotate it with `{LOCAL_CONFIG}: \"false\"`"
                );
                findings
                    .push_mut(Finding::new(Severity::Info, message))
                    .coded(Code::LeftOut)
                    .about(item);
            } else {
                if waits_for_a_mutation(item) {
                    findings.push(unfilled(
                        item,
                        ["metadata", "annotations", APPLY_TIME_MUTATION].into(),
                    ));
                }
                kept.push(item.clone());
            }
        }
        findings.extend(rivals(&kept).map(|(_, finding)| finding));
        for finding in findings {
            self.judge_and_report(finding, self.allowed, None);
        }
        self.set.items = kept.into();
    }
}

/// A fault for each resource that has the identity of a different one, with the positions of the two.
pub(super) fn rivals(items: &[KubeObject]) -> impl Iterator<Item = ([usize; 2], Finding)> {
    let differing = duplicates::among(items)
        .into_iter()
        .filter(|each| each.differs);
    differing.map(|each| {
        let (first, item) = (&items[each.first], &items[each.position]);
        let file = first.root().source_name().or(first.file()).unwrap_or("the input");
        let message = format!(
            "{file} has another {} `{}` with other data, and a cluster would keep only the last; rename one, or delete it",
            item.kind(),
            item.name()
        );
        let mut fault = Finding::fault(Code::DuplicateResource, message);
        fault.unless_allowed_by(first).at(item, "metadata.name");
        ([each.first, each.position], fault)
    })
}

/// The fault of a resource that no package holds.
pub(super) fn in_no_package(item: &KubeObject) -> Finding {
    let message = "this resource is in no package, so the output would lack it; put a Kptfile in its folder, or list it in .krmignore";
    let mut fault = Finding::fault(Code::NoPackage, message);
    fault.about(item);
    fault
}

/// A substitution is filled in once its token is gone. One without a token leaves no trace.
fn waits_for_a_mutation(item: &KubeObject) -> bool {
    let Some(annotation) = item.annotation(APPLY_TIME_MUTATION) else {
        return false;
    };
    let mut rest = item.clone();
    rest.remove_annotation(APPLY_TIME_MUTATION);
    let (Ok(substitutions), Ok(text)) = (Document::parse(annotation), rest.to_yaml()) else {
        return true;
    };
    let mut tokens = substitutions
        .root()
        .items()
        .map(|each| each.get("token").and_then(NodeRef::as_str));
    tokens.any(|token| token.is_none_or(|token| text.contains(token)))
}

fn unfilled(item: &KubeObject, field: Path) -> Finding {
    let message = "only `kpt live apply` fills in an apply-time-mutation; deploy with that, or write the value into the field and remove the mutation";
    let mut fault = Finding::fault(Code::UnfilledMutation, message);
    fault.at(item, field);
    fault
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

/// The resources in an order in which one apply succeeds. A resource that is there twice comes once.
pub(super) fn in_order_of_applying(items: &[KubeObject]) -> Vec<KubeObject> {
    let repeats = duplicates::among(items)
        .into_iter()
        .filter(|each| !each.differs);
    let repeats: HashSet<_> = repeats.map(|each| each.position).collect();
    let numbered = items.iter().enumerate();
    let wanted =
        numbered.filter(|(position, item)| !repeats.contains(position) && !item.is_kptfile());
    let mut resources: Vec<_> = wanted.map(|(_, item)| item.clone()).collect();
    resources.sort_by_cached_key(turn_of);
    resources
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Turn {
    Namespaces,
    Definitions,
    /// What an API server consults when it admits a pod or a claim.
    ClassesAndLimits,
    Accounts,
    Roles,
    Bindings,
    ConfigAndStorage,
    Others,
    /// Once these are there, requests fail until the pods behind them run.
    ApiServices,
    Admission,
}

fn turn_of(item: &KubeObject) -> Turn {
    match (item.group(), item.kind()) {
        ("", "Namespace") => Turn::Namespaces,
        ("apiextensions.k8s.io", "CustomResourceDefinition") => Turn::Definitions,
        ("", "ResourceQuota" | "LimitRange") | ("storage.k8s.io", "CSIDriver") => {
            Turn::ClassesAndLimits
        }
        (group, kind) if group.ends_with(".k8s.io") && kind.ends_with("Class") => {
            Turn::ClassesAndLimits
        }
        ("", "ServiceAccount") => Turn::Accounts,
        ("rbac.authorization.k8s.io", "Role" | "ClusterRole") => Turn::Roles,
        ("rbac.authorization.k8s.io", _) => Turn::Bindings,
        ("", "ConfigMap" | "Secret" | "PersistentVolume" | "PersistentVolumeClaim") => {
            Turn::ConfigAndStorage
        }
        ("apiregistration.k8s.io", "APIService") => Turn::ApiServices,
        ("admissionregistration.k8s.io", _) => Turn::Admission,
        _ => Turn::Others,
    }
}
