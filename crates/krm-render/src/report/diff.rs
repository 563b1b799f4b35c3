//! Unified diffs that `patch` can apply, without the data of Secrets.

use std::fmt::Write;
use std::ops::Range;
use std::time::{Duration, Instant};

use krm_core::KubeObject;
use krm_core::secrets::{Secrets, mask_versions};
use krm_package::{Change, File, Package};
use similar::{Algorithm, DiffOp, DiffTag};

use crate::checks::compare::edited_pairs;

/// After this, the diff is still right but no longer the shortest.
const MAX_SEARCH: Duration = Duration::from_secs(2);
const CONTEXT_LINES: usize = 3;

/// A unified diff of each resource that differs, without the data of Secrets.
pub(crate) fn of_items(
    package: &Package,
    before: &[KubeObject],
    after: &[KubeObject],
    secrets: &Secrets,
) -> String {
    let diff = |pair: [Option<&KubeObject>; 2]| {
        let item = pair[1].or(pair[0])?;
        let file = quoted(&package.shown(&package.path_of(item)));
        let name = format!("{file} {}", item.reference());
        let [old, new] = pair.map(|item| item?.to_yaml().ok());
        Some(unified(&name, old.as_deref(), new.as_deref(), secrets))
    };
    edited_pairs(before, after).filter_map(diff).collect()
}

/// A unified diff of files. `patch -p0` applies it, except where the data of Secrets is hidden.
pub(crate) fn of_files(package: &Package, changes: &[Change], secrets: &Secrets) -> String {
    let diff = |change: &Change| {
        let old = package.file(&change.path).map(File::text);
        let name = quoted(&package.shown(&change.path));
        unified(&name, old.as_deref(), change.text.as_deref(), secrets)
    };
    changes.iter().map(diff).collect()
}

/// A unified diff of one file, without the data of Secrets. `None` is a file that does not exist.
pub fn diff_of_file(name: &str, old: Option<&str>, new: Option<&str>, secrets: &Secrets) -> String {
    unified(&quoted(name), old, new, secrets)
}

/// A file's name as git writes it in a diff. Without quotes, `patch` ends a name at a space.
fn quoted(name: &str) -> String {
    if !name.contains(|c: char| c.is_control() || matches!(c, ' ' | '"' | '\\')) {
        return name.to_owned();
    }
    let mut quoted = String::from('"');
    for character in name.chars() {
        match character {
            '"' | '\\' => quoted.extend(['\\', character]),
            _ if character.is_control() => {
                let bytes = character.to_string().into_bytes();
                quoted.extend(bytes.iter().map(|byte| format!("\\{byte:03o}")));
            }
            _ => quoted.push(character),
        }
    }
    quoted + "\""
}

/// `None` is a file that does not exist.
fn unified(name: &str, old: Option<&str>, new: Option<&str>, secrets: &Secrets) -> String {
    let header = |text: Option<&str>| if text.is_some() { name } else { "/dev/null" };
    let mut diff = format!("--- {}\n+++ {}\n", header(old), header(new));

    // Lines are compared before other values are hidden, so that a changed value still shows.
    let [old, new] = mask_versions(old.unwrap_or_default(), new.unwrap_or_default());
    let deadline = Some(Instant::now() + MAX_SEARCH);
    let edits = similar::capture_diff_slices_deadline(
        Algorithm::Myers,
        &lines(&old),
        &lines(&new),
        deadline,
    );
    let (old, new) = (secrets.hide_in_file(&old), secrets.hide_in_file(&new));
    let (old, new) = (lines(&old), lines(&new));
    let hunks = similar::group_diff_ops(edits, CONTEXT_LINES);
    for hunk in &hunks {
        write_hunk(hunk, &old, &new, &mut diff);
    }
    if hunks.is_empty() {
        String::new()
    } else {
        diff
    }
}

fn lines(text: &str) -> Vec<&str> {
    text.split_inclusive('\n').collect()
}

fn write_hunk(hunk: &[DiffOp], old: &[&str], new: &[&str], diff: &mut String) {
    let span = |range_of: fn(&DiffOp) -> Range<usize>| {
        let ranges = hunk.iter().map(range_of);
        let start = ranges.clone().map(|range| range.start).min().unwrap_or(0);
        match ranges.map(|range| range.len()).sum() {
            0 => format!("{start},0"),
            1 => format!("{}", start + 1),
            length => format!("{},{length}", start + 1),
        }
    };
    let (removed, added) = (span(DiffOp::old_range), span(DiffOp::new_range));
    _ = writeln!(diff, "@@ -{removed} +{added} @@");
    let mut write_lines = |sign: char, lines: &[&str]| {
        for line in lines {
            _ = write!(diff, "{sign}{line}");
            if !line.ends_with('\n') {
                diff.push_str("\n\\ No newline at end of file\n");
            }
        }
    };
    for edit in hunk {
        if edit.tag() == DiffTag::Equal {
            write_lines(' ', &old[edit.old_range()]);
        } else {
            write_lines('-', &old[edit.old_range()]);
            write_lines('+', &new[edit.new_range()]);
        }
    }
}
