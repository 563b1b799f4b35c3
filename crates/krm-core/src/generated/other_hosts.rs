//! What a generator does about records when its host, such as kpt or Porch, knows nothing of them.

use krm_yaml::{NodeRef, Step};

use super::OwnPackage;
use super::claim::Claim;
use super::fields::{Difference, differences, name_fields};
use super::fingerprint::Fingerprint;
use super::record::{Origin, Record, pipeline_hash};
use crate::{Code, Finding, KubeObject, Result, Severity};

/// Keeps the records of a function's output true, so that `krm` will not take this run for a hand edit.
///
/// The generator sees neither the files nor what later steps do. So it can seldom be sure of an
/// edit, and its own records are drafts. A new resource gets one if `records_new`.
pub fn hand_over(
    items: &mut [KubeObject],
    config: Option<&KubeObject>,
    records_new: bool,
) -> Result<Vec<Finding>> {
    let mut findings = Vec::new();
    if !items.iter().any(Claim::is_on) {
        return Ok(findings);
    }
    let pipeline = pipeline_hash(config, items);
    let is_first = is_first_step(config, items);
    for item in items {
        let Some(claimed) = item.claimed.take() else {
            continue;
        };
        let record = claimed.found.as_ref().and_then(Record::of);
        match (&claimed.claim, &claimed.found, &record) {
            (Claim::Kept | Claim::Released, ..) => continue,
            (Claim::Adopted(advice), Some(found), _) => {
                findings.extend(refuse_adoption(found, Some(item), advice));
            }
            (_, Some(found), Some(record)) if !record.is_draft => {
                let later_steps_wrote = record.data.digest() != record.origin.output;
                let is_alone = is_first && !later_steps_wrote && record.origin.pipeline == pipeline;
                findings.extend(report_edits(found, item, record, is_alone));
            }
            _ => {}
        }
        let origin = Origin::of(item, pipeline);
        let needs_a_draft = match &record {
            // The same steps will make the same data of the same output.
            Some(record) => record.origin != origin,
            None => records_new && claimed.found.is_none(),
        };
        if needs_a_draft {
            let draft = Record {
                data: Fingerprint::of(item),
                origin,
                step: record.and_then(|record| record.step),
                is_draft: true,
            };
            draft.write(item)?;
        }
    }
    Ok(findings)
}

/// The error for a resource without an owner, if taking it over would change its data.
pub fn refuse_adoption(
    found: &KubeObject,
    outcome: Option<&KubeObject>,
    advice: &str,
) -> Option<Finding> {
    let changes = differences(found, outcome);
    let path = &changes.first()?.path;
    let message = format!(
        "a generator makes this resource too, and would change {}; {advice}",
        name_fields(&changes)
    );
    let mut finding = Finding::new(Severity::Error, message);
    finding.coded(Code::NotGenerated).at(found, path);
    Some(finding)
}

/// Whether the generator is known to get the resources as their files have them.
fn is_first_step(config: Option<&KubeObject>, items: &[KubeObject]) -> bool {
    let none = KubeObject::new("", "", "");
    let config = config.unwrap_or(&none);
    let package = OwnPackage::of(config, items);
    let own_items = || items.iter().filter(|item| package.has(item));
    let kptfile = own_items().find(|item| item.is_kptfile());
    let Some(steps) = kptfile.and_then(|kptfile| kptfile.at("pipeline.mutators")) else {
        return false;
    };
    let first_path = steps.item(0).and_then(|step| step.get("configPath"));
    let is_first_config = |path: &str| {
        own_items().any(|item| {
            item.file() == Some(path.trim_start_matches("./"))
                && (item.kind(), item.name()) == (config.kind(), config.name())
        })
    };
    steps.items().count() == 1
        || first_path
            .and_then(NodeRef::text)
            .is_some_and(is_first_config)
}

/// `is_alone` says that no other step of the package writes to the resource.
fn report_edits(
    found: &KubeObject,
    made: &KubeObject,
    record: &Record,
    is_alone: bool,
) -> Option<Finding> {
    let undone = record
        .data
        .undone_edits(found, differences(found, Some(made)));
    let (path, fields) = (&undone.first()?.path, name_fields(&undone));
    // A package above is out of sight, and its steps often write names and labels.
    let is_metadata = |field: &Difference| field.path.steps().contains(&Step::from("metadata"));
    let is_certain =
        is_alone && record.data.locates_edits(found) && !undone.iter().all(is_metadata);
    let (severity, code, message) = if is_certain {
        let message = format!(
            "this resource is generated, and the run would undo a hand edit of {fields}; put the \
             change in the generator's source or in a later step, or delete the file, and run \
             `krm render`"
        );
        (Severity::Error, Code::HandEdit, message)
    } else {
        let message = format!(
            "this overwrites {fields}, which may have been edited by hand; `krm render` can tell, \
             and would stop"
        );
        (Severity::Warning, Code::PossibleEdit, message)
    };
    let mut finding = Finding::new(severity, message);
    finding.coded(code).at(found, path);
    Some(finding)
}
