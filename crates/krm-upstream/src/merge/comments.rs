//! Merging the comments of a field, apart from its value.

use std::collections::HashSet;

use krm_core::Severity;
use krm_core::yaml::{Entry, EntryRef};

use super::values::{Merger, Sides, Slot, quoted};
use crate::records::is_record;

const BOTH_CHANGED: &str = "both sides changed the comment of this field, so it now has both";

fn head_of(slot: Slot<'_>) -> Option<String> {
    slot.entry.filter(|_| !slot.lends_its_head)?.head_comment()
}

fn line_of(slot: Slot<'_>) -> Option<String> {
    slot.entry?
        .line_comment()
        .map(|comment| comment.trim_end().to_owned())
}

fn is_setter(comment: &str) -> bool {
    comment.contains("kpt-set:")
}

enum Choice {
    Local,
    Upstream(Option<String>),
    Both { own: String, new: String },
}

fn choose(sides: Sides<'_>, comment_of: fn(Slot<'_>) -> Option<String>) -> Choice {
    let [base, local, upstream] =
        [sides.base, sides.local, sides.upstream].map(|it| it.and_then(comment_of));
    match (local, upstream) {
        (own, new) if new == base || new == own => Choice::Local,
        (own, new) if own == base => Choice::Upstream(new),
        (Some(own), Some(new)) => Choice::Both { own, new },
        (Some(_), None) => Choice::Local,
        (None, new) => Choice::Upstream(new),
    }
}

/// Gives `merged`, which has the local comments, those that upstream changed. Returns whether it changed.
pub(super) fn merge(merger: &mut Merger<'_>, sides: Sides<'_>, merged: &mut Entry) -> bool {
    let own_head = sides.local.and_then(head_of);
    let mut head = match choose(sides, head_of) {
        Choice::Local => own_head.clone(),
        Choice::Upstream(new) => new,
        Choice::Both { own, new } => {
            let base = sides.base.and_then(head_of).unwrap_or_default();
            let has = |text: &str, line: &str| text.lines().any(|it| it == line);
            let news = new
                .lines()
                .filter(|line| has(&own, line) || !has(&base, line));
            let owns = own
                .lines()
                .filter(|line| !has(&new, line) && !has(&base, line));
            if owns.clone().any(|line| !is_record(line)) {
                merger.note(Severity::Warning, BOTH_CHANGED);
            }
            Some(Vec::from_iter(news.chain(owns)).join("\n"))
        }
    };
    let line = match choose(sides, line_of) {
        Choice::Local => None,
        Choice::Upstream(new) => Some(new),
        Choice::Both { own, new } if is_record(&own) && is_record(&new) => Some(Some(new)),
        Choice::Both { own, new } if is_setter(&own) && is_setter(&new) => {
            let base = sides.base.and_then(line_of).unwrap_or_default();
            let values = [&base, &own, &new].map(|text| quoted(text));
            merger
                .conflict_of("both sides changed the setter of this field", values)
                .then_some(Some(new))
        }
        Choice::Both { own, new } => {
            merger.note(Severity::Warning, BOTH_CHANGED);
            // Tools read a setter or a record only on the field's own line.
            let (beside, above) = if is_setter(&new) || is_record(&new) {
                (new, own)
            } else {
                (own, new)
            };
            head = Some(Vec::from_iter(head.into_iter().chain([above])).join("\n"));
            Some(Some(beside))
        }
    };
    if let Some(line) = &line {
        merged.set_line_comment(line.as_deref());
    }
    if head != own_head {
        merged.set_head_comment(head.as_deref());
    }
    line.is_some() || head != own_head
}

/// Whether the local version holds a comment that neither base has.
pub(super) fn are_added(sides: Sides<'_>) -> bool {
    let comments_in = |side: Option<Slot<'_>>| {
        let mut found = HashSet::new();
        side.and_then(|it| it.entry)
            .inspect(|&entry| collect(entry, &mut found));
        found
    };
    let mut own = comments_in(sides.local);
    own.retain(|comment| !is_record(comment));
    !own.is_empty() && !own.is_subset(&(&comments_in(sides.base) | &comments_in(sides.rendered)))
}

fn collect(entry: EntryRef<'_>, found: &mut HashSet<String>) {
    let head = entry.head_comment().unwrap_or_default();
    found.extend(
        head.lines()
            .chain(entry.line_comment())
            .map(|line| line.trim().to_owned()),
    );
    if !entry.value().is_alias() {
        entry
            .value()
            .entries()
            .for_each(|child| collect(child, found));
    }
}
