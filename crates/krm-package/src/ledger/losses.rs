//! What a run would lose of a generated resource, and how sure that is.

use krm_core::annotations::GENERATED_BY;
use krm_core::host::generated::{
    Claim, Difference, Origin, RECORD_START, Record, differences, name_fields, refuse_adoption,
};
use krm_core::{Code, Finding, KubeObject, Severity};

use super::{Entry, Made, Occasion};

const WAYS_OUT: &str = "put the change in the generator's source or in a later step, or delete the \
                        file to have it generated again";

/// For a resource that the run ends with as `outcome`.
pub(super) fn by_change(entry: &Entry, outcome: &KubeObject) -> Option<Finding> {
    let on_disk = entry.on_disk.as_ref().filter(|it| *it != outcome)?;
    let changes = differences(on_disk, Some(outcome));
    let claim = entry.made.as_ref().map(|made| &made.claim);
    match (claim, &entry.record) {
        (Some(Claim::Adopted(advice)), _) => refuse_adoption(on_disk, Some(outcome), advice),
        (Some(Claim::TakenOver), _) => None,
        (_, None) => without_record(on_disk, outcome, &changes),
        (_, Some(record)) if record.is_draft => {
            with_draft(on_disk, outcome, changes, record, entry.made.as_ref()?)
        }
        (_, Some(record)) => hand_edit(on_disk, &record.data.undone_edits(on_disk, changes)),
    }
}

/// For a resource that the run has removed.
pub(super) fn by_removal(entry: &Entry, occasion: Occasion<'_>) -> Option<Finding> {
    let on_disk = entry.on_disk.as_ref()?;
    if let Some(Claim::Adopted(advice)) = entry.made.as_ref().map(|made| &made.claim) {
        return refuse_adoption(on_disk, None, advice);
    }
    let record = entry.record.as_ref()?;
    let how_to_keep = match on_disk.annotation(GENERATED_BY) {
        Some(_) => {
            format!("remove its comment `{RECORD_START}` and its annotation `{GENERATED_BY}`")
        }
        None => format!("remove its comment `{RECORD_START}`"),
    };
    let file = on_disk.file().unwrap_or_default();
    if on_disk.is("resourcemanager.cnrm.cloud.google.com", "Folder")
        && matches!(occasion, Occasion::Render { .. })
    {
        let message = format!(
            "this Folder is no longer generated, and removing it would delete the cloud folder; \
             if you mean that, delete it from {file}, and to keep it, {how_to_keep}"
        );
        let mut finding = Finding::new(Severity::Error, message);
        finding.coded(Code::DeletesCloudFolder).about(on_disk);
        return Some(finding);
    }
    let edits = record
        .data
        .undone_edits(on_disk, differences(on_disk, None));
    if record.is_draft {
        return possible_edit(on_disk, &edits);
    }
    let message = format!(
        "this resource is no longer generated, but removing it would lose a hand edit of {}; \
         delete it from {file}, or to keep it, {how_to_keep}",
        name_fields(&edits)
    );
    at_first(Code::HandEdit, Severity::Error, message, on_disk, &edits)
}

/// A draft lacks what later steps wrote under the other host, which therefore looks like an edit.
fn with_draft(
    on_disk: &KubeObject,
    outcome: &KubeObject,
    changes: Vec<Difference>,
    draft: &Record,
    made: &Made,
) -> Option<Finding> {
    if draft.origin == made.origin {
        // The other host had the same source and the same steps, so it wrote this outcome.
        return hand_edit(on_disk, &changes);
    }
    let undone = draft.data.undone_edits(on_disk, changes);
    let has_same_steps = draft.origin.pipeline == made.origin.pipeline;
    let later_steps_wrote = Origin::of(outcome, made.origin.pipeline) != made.origin;
    if has_same_steps && !later_steps_wrote {
        return hand_edit(on_disk, &undone);
    }
    possible_edit(on_disk, &undone)
}

/// An older release wrote no record. A change is then taken for the source's, unless it has the shape
/// of an edit.
fn without_record(
    on_disk: &KubeObject,
    outcome: &KubeObject,
    changes: &[Difference],
) -> Option<Finding> {
    let removals = changes.iter().filter(|change| change.is_removal).count();
    let only_loses_fields = removals == changes.len();
    // Such a field can be all that protects something in a cloud, as a deletion policy does.
    let loses_a_cloud_setting = removals > 0 && on_disk.group().ends_with(".cnrm.cloud.google.com");
    if !only_loses_fields && !loses_a_cloud_setting && !belies_its_hash(on_disk, outcome) {
        return possible_edit(on_disk, changes);
    }
    let message = format!(
        "this generated resource has no fingerprint yet, and the run would undo what looks like a \
         hand edit of {}; {WAYS_OUT}",
        name_fields(changes)
    );
    at_first(Code::HandEdit, Severity::Error, message, on_disk, changes)
}

/// A ConfigMap whose name keeps its hash has the source that it had, so other data is not from there.
fn belies_its_hash(on_disk: &KubeObject, outcome: &KubeObject) -> bool {
    // Only generate-configmap's marks have three parts, of which the last is the name without the hash.
    let mark = on_disk.annotation(GENERATED_BY).unwrap_or_default();
    let [_, _, base_name] = mark.split('/').collect::<Vec<_>>()[..] else {
        return false;
    };
    on_disk.is("", "ConfigMap")
        && on_disk.name().contains(&format!("{base_name}-"))
        && on_disk.name() == outcome.name()
        && on_disk.at("data") != outcome.at("data")
}

fn hand_edit(on_disk: &KubeObject, fields: &[Difference]) -> Option<Finding> {
    let message = format!(
        "this resource is generated, and the run would undo a hand edit of {}; {WAYS_OUT}",
        name_fields(fields)
    );
    at_first(Code::HandEdit, Severity::Error, message, on_disk, fields)
}

fn possible_edit(on_disk: &KubeObject, fields: &[Difference]) -> Option<Finding> {
    let message = format!(
        "this run changes {}; an older release or another tool rendered the resource last, so check \
         that none of these was edited by hand",
        name_fields(fields)
    );
    at_first(
        Code::PossibleEdit,
        Severity::Warning,
        message,
        on_disk,
        fields,
    )
}

/// There is no finding if there are no fields.
fn at_first(
    code: Code,
    severity: Severity,
    message: String,
    on_disk: &KubeObject,
    fields: &[Difference],
) -> Option<Finding> {
    let mut finding = Finding::new(severity, message);
    finding.coded(code).at(on_disk, &fields.first()?.path);
    Some(finding)
}
