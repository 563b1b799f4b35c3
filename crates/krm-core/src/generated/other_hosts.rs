//! What a generator does about records when its host, such as kpt or Porch, knows nothing of them.

use super::claim::Claim;
use super::fields::{differences, name_fields};
use super::fingerprint::Fingerprint;
use super::record::{Origin, Record, pipeline_hash};
use crate::{Code, Finding, KubeObject, Result, Severity};

/// Keeps the records of a function's output true, so that `krm` will not take this run for a hand edit.
///
/// The generator sees neither the files nor what later steps do. So it only warns of an edit, and
/// its own records are drafts. A new resource gets one if `records_new`.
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
                findings.extend(warn_of_edits(found, item, record));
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

fn warn_of_edits(found: &KubeObject, made: &KubeObject, record: &Record) -> Option<Finding> {
    let undone = record
        .data
        .undone_edits(found, differences(found, Some(made)));
    let path = &undone.first()?.path;
    let message = format!(
        "this overwrites {}, which may have been edited by hand; `krm render` can tell, and would stop",
        name_fields(&undone)
    );
    let mut finding = Finding::new(Severity::Warning, message);
    finding.coded(Code::PossibleEdit).at(found, path);
    Some(finding)
}
