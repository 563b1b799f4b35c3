//! A subpackage that one side has removed goes as a whole. Without its Kptfile, a file that was left
//! of it would become its parent's.

use krm_core::{Error, Finding, Severity};
use krm_package::KPTFILE;
use krm_package::paths::join;
use krm_package::snapshot::{Snapshot, folders_above};

use super::{REMOVED_LOCALLY, Referee, Versions};

/// Takes the leftovers of removed subpackages out of the merged files.
pub(super) fn drop_leftovers(versions: Versions<'_>, files: &mut Snapshot, referee: &mut Referee) {
    let was_removed_from = |side: &Snapshot, folder: &str| {
        let start = format!("{folder}/");
        let next = side.range(start.clone()..).next();
        !folder.is_empty()
            && versions.base.contains_key(&join(folder, KPTFILE))
            && next.is_none_or(|(path, _)| !path.starts_with(&start))
    };
    files.retain(|path, blob| {
        let is_gone_from = |side| folders_above(path).any(|folder| was_removed_from(side, folder));
        let finding = |message| {
            Finding::from(Error::in_source_file(
                message,
                &join(versions.folder, path),
                1,
                1,
            ))
        };
        if versions.base.contains_key(path) {
            true
        } else if is_gone_from(versions.local) {
            let mut note = finding(REMOVED_LOCALLY);
            note.severity = Severity::Info;
            referee.note(note);
            false
        } else if is_gone_from(versions.upstream) {
            versions.rendered.get(path) != Some(blob)
                && !referee.conflict(finding(
                    "upstream removed the subpackage to which this file was added",
                ))
        } else {
            true
        }
    });
}
