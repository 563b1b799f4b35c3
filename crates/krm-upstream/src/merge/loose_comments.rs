//! The comments of a file that may belong to no resource, such as its header.

use krm_core::yaml::Stream;
use krm_core::{Error, Finding};
use krm_package::paths::join;
use krm_package::snapshot::{Blob, Snapshot};

use super::{Referee, Versions};
use crate::records::is_record;

/// The lines of comment that a person has added to a file.
pub(super) fn added<'a>(versions: Versions<'a>, path: &str) -> Vec<&'a str> {
    let [base, rendered, local] = [versions.base, versions.rendered, versions.local]
        .map(|files| files.get(path).and_then(Blob::text).unwrap_or_default());
    let lines = local
        .lines()
        .map(str::trim)
        .filter(|line| line.starts_with('#') && !is_record(line));
    lines
        .filter(|line| !base.contains(line) && !rendered.contains(line))
        .collect()
}

/// A file that goes with such comments in it is a conflict. If local wins, the file keeps just those.
pub(super) fn guard(
    versions: Versions<'_>,
    path: &str,
    files: &mut Snapshot,
    referee: &mut Referee,
) {
    if files.contains_key(path) {
        return;
    }
    let mut lost = added(versions, path);
    lost.retain(|line| {
        !files
            .values()
            .filter_map(Blob::text)
            .any(|text| text.contains(line))
    });
    let message = "upstream removed or renamed this file, to which a comment was added locally";
    if !lost.is_empty()
        && !referee.conflict(Finding::from(Error::in_source_file(
            message,
            &join(versions.folder, path),
            1,
            1,
        )))
    {
        files.insert(path.to_owned(), (lost.join("\n") + "\n").into());
    }
}

/// Whether a YAML file differs from the base only in its layout, as it does once kpt has fetched it.
pub(super) fn is_only_reformatted(versions: Versions<'_>, path: &str) -> bool {
    let read = |files: &Snapshot| {
        let text = files.get(path)?.text()?;
        let comments = Vec::from_iter(
            text.lines()
                .filter_map(|line| Some(line[line.find('#')?..].trim().to_owned())),
        );
        Some((
            Vec::from_iter(
                Stream::parse(text)
                    .ok()?
                    .documents()
                    .iter()
                    .map(|it| it.root().to_node()),
            ),
            comments,
        ))
    };
    (path.ends_with(".yaml") || path.ends_with(".yml"))
        && read(versions.local).is_some_and(|local| read(versions.base) == Some(local))
}
