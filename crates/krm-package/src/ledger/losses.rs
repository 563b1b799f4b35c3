//! What a run would lose of a generated resource.

use krm_core::annotations::GENERATED_BY;
use krm_core::host::generated::{
    Claim, Difference, RECORD_START, Record, differences, name_fields, refuse_adoption,
};
use krm_core::yaml::Step;
use krm_core::{Code, Finding, KubeObject, Severity};

use super::guesses::{possible_edit, with_draft, without_record};
use super::{Entry, Occasion};

const HASH_DIGITS: &str = "gh2k456789mbcdtf";
pub(super) const WAYS_OUT: &str = "put the change in the generator's source or in a later step, or delete the \
                        file to have it generated again";

/// For a resource that the run ends with as `outcome`.
pub(super) fn by_change(entry: &Entry, outcome: &KubeObject) -> Option<Finding> {
    let on_disk = entry.on_disk.as_ref().filter(|it| *it != outcome)?;
    let changes = differences(on_disk, Some(outcome));
    let claim = entry.made.as_ref().map(|made| &made.claim);
    match (claim, &entry.record) {
        (Some(Claim::Adopted(advice)), _) => refuse_adoption(on_disk, Some(outcome), advice),
        (Some(Claim::TakenOver), _) => None,
        (_, None) => without_record(on_disk, outcome, changes, entry.made.as_ref()?),
        (_, Some(record)) if record.is_draft => {
            with_draft(on_disk, outcome, changes, record, entry.made.as_ref()?)
        }
        (_, Some(record)) => with_record(on_disk, outcome, changes, record),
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

/// With too many edits to locate, every change may undo one, except that of a hash.
fn with_record(
    on_disk: &KubeObject,
    outcome: &KubeObject,
    mut changes: Vec<Difference>,
    record: &Record,
) -> Option<Finding> {
    if record.data.locates_edits(on_disk) {
        return hand_edit(on_disk, &record.data.undone_edits(on_disk, changes));
    }
    changes.retain(|change| !is_new_hash(change, on_disk, outcome));
    let message = format!(
        "this resource is generated, and has too many hand edits to tell whether the change of {} \
         would undo one; put the edits in the generator's source or in a later step, and then undo \
         them here or delete the file",
        name_fields(&changes)
    );
    at_first(Code::HandEdit, Severity::Error, message, on_disk, &changes)
}

/// Whether a change only follows other data: it is of a checksum, or of kustomize's hash in a name.
pub(super) fn is_new_hash(change: &Difference, on_disk: &KubeObject, outcome: &KubeObject) -> bool {
    let [Some(old), Some(new)] = [on_disk, outcome].map(|it| it.follow(&change.path)?.text())
    else {
        return false;
    };
    if let [.., Step::Key(parent), Step::Key(key)] = change.path.steps()
        && parent == "annotations"
    {
        return key.contains("checksum");
    }
    let is_hash = |part: &str| part.len() == 10 && part.chars().all(|c| HASH_DIGITS.contains(c));
    let (old, new) = (
        Vec::from_iter(old.split('-')),
        Vec::from_iter(new.split('-')),
    );
    let mut pairs = old.iter().zip(&new);
    old.len() > 1
        && old.len() == new.len()
        && pairs.all(|(old, new)| old == new || is_hash(old) && is_hash(new))
}

pub(super) fn hand_edit(on_disk: &KubeObject, fields: &[Difference]) -> Option<Finding> {
    let message = format!(
        "this resource is generated, and the run would undo a hand edit of {}; {WAYS_OUT}",
        name_fields(fields)
    );
    at_first(Code::HandEdit, Severity::Error, message, on_disk, fields)
}

/// There is no finding if there are no fields.
pub(super) fn at_first(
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
