//! Merging sequences that have no keys, such as the lines of a text, as git does.

use std::hash::Hash;
use std::ops::Range;
use std::time::{Duration, Instant};

use krm_package::snapshot::{Blob, Snapshot};
use similar::{Algorithm, DiffTag};

/// After this, a comparison is still right, but its hunks are larger.
const MAX_SEARCH: Duration = Duration::from_secs(5);

/// A stretch of the base, with what it has become on each side.
pub(super) struct Region {
    pub(super) base: Range<usize>,
    pub(super) local: Range<usize>,
    pub(super) upstream: Range<usize>,
}

/// Each stretch of `old` that differs, with the stretch of `new` in its place.
fn hunks<T: Eq + Hash + Ord>(old: &[T], new: &[T]) -> Vec<(Range<usize>, Range<usize>)> {
    let edits = similar::capture_diff_slices_deadline(
        Algorithm::Myers,
        old,
        new,
        Some(Instant::now() + MAX_SEARCH),
    );
    let (mut found, mut old_at, mut new_at) = (Vec::new(), 0, 0);
    for edit in edits.iter().filter(|edit| edit.tag() == DiffTag::Equal) {
        found.push((
            old_at..edit.old_range().start,
            new_at..edit.new_range().start,
        ));
        (old_at, new_at) = (edit.old_range().end, edit.new_range().end);
    }
    found.push((old_at..old.len(), new_at..new.len()));
    found.retain(|(old, new)| !old.is_empty() || !new.is_empty());
    found
}

/// Cuts the three versions into regions. Changes of the two sides share one if they overlap, if both
/// insert at one place, or if they touch and `joins_neighbours`.
pub(super) fn regions<T: Eq + Hash + Ord>(
    [base, local, upstream]: [&[T]; 3],
    joins_neighbours: bool,
) -> Vec<Region> {
    let mut all = Vec::new();
    for (side, version) in [local, upstream].into_iter().enumerate() {
        all.extend(
            hunks(base, version)
                .into_iter()
                .map(|(old, new)| (old, side, new.len())),
        );
    }
    all.sort_by_key(|(old, ..)| (old.start, old.end));
    let (mut regions, mut all) = (Vec::<Region>::new(), all.into_iter().peekable());
    let mut push = |base: Range<usize>, growth: [isize; 2]| {
        let starts = regions
            .last()
            .map_or([0, 0], |last| [last.local.end, last.upstream.end]);
        let [local, upstream] = [0, 1].map(|side| {
            starts[side]..(starts[side] + base.len()).saturating_add_signed(growth[side])
        });
        regions.push(Region {
            base,
            local,
            upstream,
        });
    };
    let mut done = 0;
    while let Some(mut span) = all.peek().map(|(first, ..)| first.clone()) {
        push(done..span.start, [0, 0]);
        let mut growth = [0, 0];
        while let Some((old, side, length)) = all.next_if(|(old, ..)| {
            old.start < span.end || *old == span || joins_neighbours && old.start == span.end
        }) {
            span.end = span.end.max(old.end);
            growth[side] += length.cast_signed() - old.len().cast_signed();
        }
        done = span.end;
        push(span, growth);
    }
    push(done..base.len(), [0, 0]);
    regions
}

fn lines_of(text: &str) -> Vec<&str> {
    text.split_inclusive('\n').collect()
}

/// Merges the base, local and upstream versions of a text. `upstream_wins` is told of each conflict,
/// with its local line and its three texts.
pub(super) fn merge(
    versions: [&str; 3],
    mut upstream_wins: impl FnMut(usize, [String; 3]) -> bool,
) -> String {
    let [base, local, upstream] = versions.map(lines_of);
    let mut merged = String::new();
    for region in regions([&base, &local, &upstream], true) {
        let line = region.local.start + 1;
        let (old, own, new) = (
            &base[region.base],
            &local[region.local],
            &upstream[region.upstream],
        );
        let takes_new = old != new
            && own != new
            && (own == old || upstream_wins(line, [old, own, new].map(<[_]>::concat)));
        merged.extend(if takes_new { new } else { own }.iter().copied());
    }
    merged
}

/// The files of `ours`, with git's markers around each place in which `theirs` differs.
pub(super) fn with_markers(mut ours: Snapshot, theirs: &Snapshot) -> Snapshot {
    for path in theirs.keys() {
        ours.entry(path.clone()).or_default();
    }
    for (path, blob) in &mut ours {
        let (Some(own), Some(other)) = (blob.text(), theirs.get(path).map_or(Some(""), Blob::text))
        else {
            continue;
        };
        let (own, other) = (lines_of(own), lines_of(other));
        let whole = |lines: &[&str]| match lines.concat() {
            text if text.is_empty() || text.ends_with('\n') => text,
            text => text + "\n",
        };
        let (mut text, mut done) = (String::new(), 0);
        for (old, new) in hunks(&own, &other) {
            text += &own[done..old.start].concat();
            done = old.end;
            text += &format!(
                "<<<<<<< local\n{}=======\n{}>>>>>>> upstream\n",
                whole(&own[old]),
                whole(&other[new])
            );
        }
        *blob = blob.with_text(text + &own[done..].concat());
    }
    ours
}
