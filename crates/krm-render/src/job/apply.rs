//! What a cluster should get. A deployer that prunes deletes whatever is left out, so the output is
//! complete or there is none.

use std::cell::LazyCell;
use std::collections::HashSet;

use krm_core::annotations::LOCAL_CONFIG;
use krm_core::host::flatten_lists;
use krm_core::yaml::{Document, NodeRef, Path};
use krm_core::{Code, Finding, KubeObject, Result, Severity};
use krm_fields::duplicates::{self, is_for_a_cluster};
use krm_fields::kptfiles::config_paths;
use krm_fields::links::Links;
use krm_package::Package;
use krm_package::paths::clean;

use super::Run;
use crate::checks::kustomizations;

const APPLY_TIME_MUTATION: &str = "config.kubernetes.io/apply-time-mutation";

impl Run<'_> {
    /// Drops what is meant only for tools, and reports what a deployer would get wrong. The Kptfiles
    /// stay until the output is printed, since they say what is allowed.
    pub(super) fn keep_what_is_for_a_cluster(
        &mut self,
        package: &Package,
        config_file: Option<&str>,
    ) {
        let flat = flatten_lists(self.set.items.to_vec(), |_| true);
        let Some(all) = self.or_fail(Code::CannotWrite, flat) else {
            return;
        };
        let configs = config_files(package, &all);
        let (mut kept, mut left_out) = (Vec::new(), Vec::new());
        let mut findings = kustomizations::faults(package, &all);
        for (position, item) in all.iter().enumerate() {
            // kpt and kustomize take an empty value for true.
            let local_config = item.annotation(LOCAL_CONFIG);
            let is_config = configs.contains(&package.path_of(item))
                || config_file.is_some() && item.file() == config_file;
            if item.is_kptfile() {
                kept.push(item.clone());
            } else if item.is("fn.kpt.dev", "ApplyTimeMutation") {
                findings.push(unfilled(item, "spec".into()));
            } else if !is_for_a_cluster(item) {
                continue;
            } else if local_config == Some("") {
                left_out.push(position);
            } else if is_config && local_config.is_none() {
                left_out.push(position);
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
        findings.extend(links_to_what_is_left_out(&all, &left_out));
        findings.extend(rivals(&kept).map(|(_, finding)| finding));
        for finding in findings {
            self.judge_and_report(finding, self.allowed, None);
        }
        self.set.items = kept.into();
    }
}

/// The files that the Kptfiles name as configs, from the root.
fn config_files(package: &Package, items: &[KubeObject]) -> HashSet<String> {
    let mut files = HashSet::new();
    for kptfile in items.iter().filter(|item| item.is_kptfile()) {
        let beside = |(_, path)| clean(&format!("{}/../{path}", package.path_of(kptfile)));
        files.extend(config_paths(kptfile).into_iter().filter_map(beside));
    }
    files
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

/// The fault of a resource that no package holds, or of a file there that cannot be read.
pub(super) fn in_no_package(loose: Result<KubeObject>) -> Option<Finding> {
    const LACKING: &str = "is in no package, so the output would lack it; put a Kptfile in its folder, or list it in .krmignore";
    match loose {
        Ok(item) if is_for_a_cluster(&item) => {
            let mut fault = Finding::fault(Code::NoPackage, format!("this resource {LACKING}"));
            fault.about(&item);
            Some(fault)
        }
        Ok(_) => None,
        Err(error) => Some(Finding::fault(
            Code::NoPackage,
            format!("{error}; this file {LACKING}"),
        )),
    }
}

/// A fault for each reference from a printed resource to one that is left out.
fn links_to_what_is_left_out(all: &[KubeObject], left_out: &[usize]) -> Vec<Finding> {
    let (links, mut faults) = (LazyCell::new(|| Links::of(all)), Vec::new());
    for &target in left_out {
        for reference in links.pointing_at(target) {
            if reference.is_certain()
                && !left_out.contains(&reference.source)
                && is_for_a_cluster(&all[reference.source])
            {
                let message = format!(
                    "this field needs the {} `{}`, which is left out as a config; annotate that with `{LOCAL_CONFIG}: \"false\"`",
                    all[target].kind(),
                    all[target].name()
                );
                let fault = faults.push_mut(Finding::fault(Code::BrokenLink, message));
                fault
                    .unless_allowed_by(&all[target])
                    .at(&all[reference.source], reference.path());
            }
        }
    }
    faults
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
