//! Finding the links that a render has broken, and the step that broke each.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use krm_core::{Finding, KubeObject, Severity};
use krm_fields::links::{Broken, Dangling};

use crate::Code;
use crate::job::Run;
use crate::pipeline::step::{Record, Step};
use crate::pipeline::working_set::{Edit, Items};

impl Run<'_> {
    /// Warns of each link that a step broke and no later step repaired. `start` is all resources as
    /// they were read.
    pub(crate) fn check_links(&mut self, start: &Items) {
        if self.set.edits.is_empty() {
            return;
        }
        for (record, warning) in
            broken_links(&self.set.edits, start, &self.set.items, &self.records)
        {
            let step = Rc::clone(&self.records[record].step);
            self.report(Code::BrokenLink, &warning, Some(&step));
        }
    }
}

/// Each warning, with the position of its step among the records.
fn broken_links(
    edits: &[Edit],
    start: &Items,
    end: &Items,
    records: &[Record],
) -> Vec<(usize, Finding)> {
    let dangling = Dangling::of(end);
    let mut found: Vec<(usize, Broken)> = Vec::new();
    for edit in edits.iter().rev() {
        let broken = dangling.broken_by(&edit.before, &edit.after);
        found.extend(broken.into_iter().map(|link| (edit.record, link)));
    }
    // A subpackage's pipeline does not see the links that cross the border of its package.
    let package_of = |edit: &Edit| &records[edit.record].step.folder;
    if edits.iter().any(|edit| !package_of(edit).is_empty()) {
        let broken = dangling.broken_by(start, end);
        if !broken.is_empty() {
            let editors = Editors::of(edits);
            for link in broken {
                let record = editors.of_link(&start[link.old_target], &start[link.old_source]);
                found.extend(record.map(|record| (record, link)));
            }
        }
    }
    let mut seen = HashSet::new();
    found.retain(|(_, link)| seen.insert((link.source, link.path.clone(), link.message.clone())));
    let mut warned = HashMap::new();
    found.retain(|(record, link)| {
        let fields = warned
            .entry(*record)
            .or_insert_with(|| warned_fields(&records[*record]));
        !is_among(fields, &end[link.source], link)
    });
    found.sort_by_key(|(record, link)| (*record, link.source));
    let warning = |(record, link): (usize, Broken)| {
        let step = &records[record].step;
        let message = format!("{}, after {}", link.message, describe(step));
        let mut finding = Finding::new(Severity::Warning, message);
        finding.at(&end[link.source], link.path);
        (record, finding)
    };
    found.into_iter().map(warning).collect()
}

/// A pipeline can have two steps with one image, so the step's place in its Kptfile is given too.
fn describe(step: &Step) -> String {
    let name = step.name();
    match &step.reference.location {
        Some(place) => format!("the step `{name}` at {place}"),
        None => format!("the step `{name}`"),
    }
}

/// The file, the index and the field of each warning that a step gave itself.
fn warned_fields(record: &Record) -> HashSet<(&str, usize, &str)> {
    let warnings = record.results.iter();
    warnings
        .filter(|result| result.severity == Severity::Warning)
        .filter_map(|result| {
            let file = result.file.as_ref()?;
            Some((&*file.path, file.index, &*result.field.as_ref()?.path))
        })
        .collect()
}

/// Whether a warning names the link's field, or the namespace beside it.
fn is_among(warned: &HashSet<(&str, usize, &str)>, source: &KubeObject, link: &Broken) -> bool {
    let (file, index) = (
        source.file().unwrap_or_default(),
        source.index().unwrap_or(0),
    );
    let mut map = link.path.clone();
    map.pop();
    [link.path.to_string(), map.with("namespace").to_string()]
        .iter()
        .any(|field| warned.contains(&(file, index, field.as_str())))
}

type Place<'a> = (Option<&'a str>, Option<&'a str>, Option<usize>);

/// Which step changed each resource first, by the place of the resource.
#[derive(Default)]
struct Editors<'a> {
    /// The step that removed, renamed or moved it.
    of_identity: HashMap<Place<'a>, usize>,
    of_anything: HashMap<Place<'a>, usize>,
}

impl<'a> Editors<'a> {
    fn of(edits: &'a [Edit]) -> Self {
        let mut editors = Self::default();
        for &Edit {
            record,
            ref before,
            ref after,
        } in edits.iter().rev()
        {
            let after: HashMap<_, _> = after.iter().map(|item| (item.place(), item)).collect();
            for old in before.iter() {
                let new = after.get(&old.place());
                if new.is_none_or(|new| new.reference() != old.reference()) {
                    editors.of_identity.insert(old.place(), record);
                } else if new != Some(&old) {
                    editors.of_anything.insert(old.place(), record);
                }
            }
        }
        editors
    }

    fn of_link(&self, target: &'a KubeObject, source: &'a KubeObject) -> Option<usize> {
        [&self.of_identity, &self.of_anything]
            .into_iter()
            .find_map(|steps| steps.get(&target.place()).or(steps.get(&source.place())))
            .copied()
    }
}
