//! What can be known of hand edits where a resource has no record, or only a draft.

use krm_core::host::generated::{Claim, Difference, Record, differences, name_fields};
use krm_core::secrets::{is_sensitive, shown};
use krm_core::yaml::Step;
use krm_core::{Code, Finding, KubeObject, Severity};

use super::Made;
use super::losses::{WAYS_OUT, at_first, hand_edit, is_new_hash};

/// A draft lacks what later steps wrote under the other host, which therefore looks like an edit.
pub(super) fn with_draft(
    on_disk: &KubeObject,
    outcome: &KubeObject,
    mut changes: Vec<Difference>,
    draft: &Record,
    made: &Made,
) -> Option<Finding> {
    if draft.origin == made.origin {
        // The other host had the same source and the same steps, so it wrote this outcome.
        return hand_edit(on_disk, &changes);
    }
    changes.retain(|change| !is_new_hash(change, on_disk, outcome));
    // The later steps probably wrote then what they write now.
    let completed = draft.data.following(&made.output, outcome);
    let undone = completed.undone_edits(on_disk, draft.data.undone_edits(on_disk, changes));
    let later = differences(&made.output, Some(outcome));
    let has_same_steps = draft.origin.pipeline == made.origin.pipeline;
    if has_same_steps
        && (later.is_empty() || completed.locates_edits(on_disk))
        && let Some(error) = hand_edit(on_disk, &apart_from(&undone, &later))
    {
        return Some(error);
    }
    possible_edit(on_disk, &undone)
}

/// An older release wrote no record. A change is then taken for the source's, unless it has the shape
/// of an edit.
pub(super) fn without_record(
    on_disk: &KubeObject,
    outcome: &KubeObject,
    mut changes: Vec<Difference>,
    made: &Made,
) -> Option<Finding> {
    if let Claim::MadeOverHashed { fits } = made.claim {
        changes.retain(|change| !is_new_hash(change, on_disk, outcome));
        if fits {
            changes.retain(|change| !is_in_data(change));
        } else if let Some(error) = against_its_hash(on_disk, outcome, &changes, made) {
            return Some(error);
        }
    }
    let removals = changes.iter().filter(|change| change.is_removal).count();
    let only_loses_fields = removals == changes.len();
    // Such a field can be all that protects something in a cloud, as a deletion policy does.
    let loses_a_cloud_setting = removals > 0 && on_disk.group().ends_with(".cnrm.cloud.google.com");
    if !only_loses_fields && !loses_a_cloud_setting {
        return possible_edit(on_disk, &changes);
    }
    let message = format!(
        "this generated resource has no fingerprint yet, and the run would undo what looks like a \
         hand edit of {}; {WAYS_OUT}",
        name_fields(&changes)
    );
    at_first(Code::HandEdit, Severity::Error, message, on_disk, &changes)
}

/// For a ConfigMap whose data does not have the hash in its name.
fn against_its_hash(
    on_disk: &KubeObject,
    outcome: &KubeObject,
    changes: &[Difference],
    made: &Made,
) -> Option<Finding> {
    let later = differences(&made.output, Some(outcome));
    let has_same_source = on_disk.name() == outcome.name();
    if later.iter().any(is_in_data) && !has_same_source {
        // A later step explains the hash, and the source the changes.
        return None;
    }
    let mut fields = apart_from(changes, &later);
    fields.retain(is_in_data);
    let message = format!(
        "the hash in the name shows a hand edit of this ConfigMap's data, and the run would change \
         {}; {WAYS_OUT}",
        name_fields(&fields)
    );
    at_first(Code::HandEdit, Severity::Error, message, on_disk, &fields)
}

fn is_in_data(field: &Difference) -> bool {
    matches!(field.path.steps(), [Step::Key(key), ..] if key == "data" || key == "binaryData")
}

fn apart_from(fields: &[Difference], others: &[Difference]) -> Vec<Difference> {
    let is_apart = |field: &&Difference| others.iter().all(|other| other.path != field.path);
    fields.iter().filter(is_apart).cloned().collect()
}

/// The warning has the values that are about to go, so that an edit can be put back.
pub(super) fn possible_edit(on_disk: &KubeObject, fields: &[Difference]) -> Option<Finding> {
    const MOST_NAMED: usize = 10;
    let mut named = Vec::new();
    for Difference { path, .. } in fields.iter().take(MOST_NAMED) {
        let name = path.to_string();
        let is_hidden = is_sensitive(on_disk, [name.as_str()]);
        named.push(match on_disk.follow(path).and_then(|it| it.text()) {
            Some(value) => format!("`{name}` (was {:?})", shown(value, is_hidden)),
            None => format!("`{name}`"),
        });
    }
    if fields.len() > MOST_NAMED {
        named.push(format!("and {} more", fields.len() - MOST_NAMED));
    }
    let message = format!(
        "this run changes {}; an older release or another tool rendered the resource last, so check \
         that none of these was edited by hand",
        named.join(", ")
    );
    at_first(
        Code::PossibleEdit,
        Severity::Warning,
        message,
        on_disk,
        fields,
    )
}
